"""Options that several commands share. Each command gives its own default."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from augbayes.base.errors import AugbayesError, check_choice

_ENGINES = ("native", "bnlearn", "auto")


def writable_folder(folder: Path | None) -> Path | None:
    """Fail before the work starts, and leave nothing behind."""
    if folder is not None:
        folder = folder.expanduser()
        try:
            nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
            tempfile.TemporaryFile(dir=nearest).close()
        except OSError as error:
            raise AugbayesError(
                f"Cannot write in {str(folder)!r}: {error.strerror}. Give --out another folder."
            ) from None
    return folder


def _known_engine(name: str) -> str:
    check_choice("engine", name.lower(), _ENGINES)
    return name.lower()


Out = Annotated[
    Path | None,
    typer.Option(
        "--out",
        metavar="DIR",
        callback=writable_folder,
        help="Write report.html, a CSV file for each table and tables.tex to this folder.",
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print the tables as one JSON object.")]
Seed = Annotated[
    int,
    typer.Option("--seed", metavar="N", min=0, max=2**32 - 1, help="The same seed gives the same result."),
]
Repeats = Annotated[
    int, typer.Option("--repeats", metavar="N", min=1, help="Repeat the cross-validation, with new folds.")
]
Jobs = Annotated[int, typer.Option("--jobs", "-j", metavar="N", help="Cores to use; -1 for all.")]
Scheduler = Annotated[
    str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Send the work to this Dask scheduler.")
]
EngineName = Annotated[
    str,
    typer.Option(
        "--engine",
        metavar="|".join(_ENGINES),
        callback=_known_engine,
        help="auto takes R's bnlearn if it is installed, and otherwise native.",
    ),
]
