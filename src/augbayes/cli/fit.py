"""augbayes fit"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from augbayes.base.errors import AugbayesError, notify, plural
from augbayes.cli.cost_options import CostsGiven, read_costs
from augbayes.cli.data_options import reads_data
from augbayes.cli.design_options import WeightKind, Weights
from augbayes.cli.guard import output_file
from augbayes.cli.model_options import MODELS_HELP, BinningName, Bins, Missing, model_names, model_settings
from augbayes.cli.options import Data, EngineName, Jobs, Seed, flag
from augbayes.cli.output import tell
from augbayes.tables.options import Reading


@reads_data
def fit(
    data: Data,
    *,
    out: Annotated[Path, flag("--out -o", "MODEL", "The model file to write.")],
    models: Annotated[list[str] | None, flag("--model -m", "NAME", f"{MODELS_HELP} By default, tan.")] = None,
    costs: CostsGiven = None,
    weights: Weights = None,
    weight_kind: WeightKind = None,
    missing: Missing = None,
    binning: BinningName = None,
    bins: Bins = None,
    engine: EngineName = "native",
    seed: Seed = 0,
    jobs: Jobs = 1,
    reading: Reading,
) -> None:
    """Fit a classifier to all the rows, and save it."""
    model, *others = model_names(models) or ["tan"]
    if others:
        raise AugbayesError("A model file holds one model. Give -m once.")
    out = output_file(out)

    from augbayes.base.workers import Workers
    from augbayes.models.fitting import fit_table, table_for
    from augbayes.models.registry import make_learner
    from augbayes.models.storage.model_file import write_model
    from augbayes.report.pages.compare import columns_grid
    from augbayes.report.terminal import print_grid
    from augbayes.tables.sources.choice import open_data

    settings = model_settings(missing, binning, bins)
    learner = make_learner(
        model, engine, seed, n_jobs=Workers(jobs).jobs, costs=read_costs(costs), **settings
    )
    if settings.keys() - learner.parameters.keys():
        notify(f"--missing, --binning and --bins do not apply to {learner.title}, so they are ignored.")
    source = replace(open_data(data, reading, weights, learner.types), weight_kind=weight_kind)
    with table_for(learner, source) as table:
        fitted, _ = fit_table(learner, table)
    # The cores of this machine are no setting of the model.
    write_model(fitted, learner.using(n_jobs=None), out)
    print_grid(columns_grid(table.description()))
    features, classes = plural(len(table.schema.columns), "feature"), len(table.schema.classes)
    tell(f"Wrote {out}: {model}, with {features} and {classes:,} classes.")
