"""augbayes export"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from zipfile import is_zipfile

import augbayes
from augbayes.cli.guard import output_file
from augbayes.cli.options.common import argument, flag, split
from augbayes.cli.options.models import ModelFile
from augbayes.cli.output import deliver, tell

if TYPE_CHECKING:
    from augbayes.estimators.network import Network

FORMATS = ".bif, .net, .xml, .rds for R, .dot, .txt for a model string, .svg, .png or .pdf"
_PICTURES = (".svg", ".png", ".pdf")
_ENDINGS = (".bif", ".net", ".xml", ".xmlbif", ".bifxml", ".rds", ".dot", ".gv", ".txt", *_PICTURES)


def export(
    model: Annotated[Path, argument("MODEL", "A model file, or a network file.")],
    out: Annotated[Path, flag("--out -o", "FILE", f"It ends in .sql, {FORMATS}.")],
    table: Annotated[
        str | None, flag("--table", "NAME", "The table that the SQL reads. By default, data.")
    ] = None,
    keep: Annotated[list[str] | None, flag("--keep", "A,B", "Columns for the SQL to select too.")] = None,
) -> None:
    """Write a model as SQL, a network file or a picture.

    Where the format cannot hold a name or a level, a CSV file beside it gives the mapping.
    """
    out = output_file(out, (".sql", *_ENDINGS))

    from augbayes.estimators.network import network_of_model
    from augbayes.models.storage.model_file import read_model
    from augbayes.models.use.sql.select import wants_sql, write_sql

    if wants_sql(out, table, keep or None):
        write_sql(read_model(model)[0], out, table, split(keep or ()))
        tell(f"Wrote {out}.")
    elif is_model_file(model):
        write_network_file(network_of_model(read_model(model)[0]), network_file(out))
    else:
        write_network_file(augbayes.read_network(model), network_file(out))


def scorecard(
    model: ModelFile,
    points: Annotated[float, flag("--points", "X", "The score at which the odds are --odds.")] = 600,
    odds: Annotated[float, flag("--odds", "X", "The odds against the class at risk, at that score.")] = 50,
    double: Annotated[float, flag("--double", "X", "The points that double those odds.")] = 20,
    toward: Annotated[
        str | None, flag("--toward", "CLASS", "The class at risk. By default, the rarer.")
    ] = None,
    out: Annotated[
        Path | None, flag("--out -o", "FILE", "Write every digit to a .csv or .xlsx file.")
    ] = None,
    plot: Annotated[Path | None, flag("--plot", "FILE", "Draw it, as .svg, .png or .pdf.")] = None,
) -> None:
    """Give naive Bayes or WANBIA as points to add up."""
    out, plot = out and output_file(out, (".csv", ".xlsx")), plot and output_file(plot, _PICTURES, "--plot")

    from augbayes.models.explain.explanation import class_toward
    from augbayes.models.storage.model_file import read_model
    from augbayes.models.use.scorecard import scorecard
    from augbayes.report.drawing.style import save_figure
    from augbayes.report.model_views import scorecard_figure
    from augbayes.report.output.terminal import print_grid
    from augbayes.report.sections.performance import scorecard_grid

    fitted, _ = read_model(model)
    card = scorecard(fitted, points, odds, double, class_toward(fitted, toward))
    print_grid(scorecard_grid(card))
    if out is not None:
        deliver([card], out)
    if plot is not None:
        save_figure(scorecard_figure(card), plot)
        tell(f"Wrote {plot}.")


def is_model_file(path: Path) -> bool:
    return path.suffix == ".augbayes" or is_zipfile(path.expanduser())


def network_file(path: Path) -> Path:
    """Check, before the work, that the file and the mapping beside it can be written."""
    path = output_file(path, _ENDINGS)
    output_file(_beside(path))
    return path


def write_network_file(network: "Network", path: Path) -> None:
    from augbayes.networks.io.export import changes_names
    from augbayes.report.output.records import write_csv

    mapping, beside = network._write(path), _beside(path)
    tell(f"Wrote {path}.")
    # A mapping left by an earlier export would be wrong for this one.
    if changes_names(mapping) or beside.exists():
        write_csv(mapping, beside)
        tell(f"Wrote {beside}, which maps the model's names to those in the file.")


def _beside(path: Path) -> Path:
    return path.with_name(f"{path.name}.names.csv")
