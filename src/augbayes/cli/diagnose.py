"""augbayes diagnose"""

from typing import Annotated

from augbayes.cli.data_options import reads_data
from augbayes.cli.design_options import Folds, Groups, Repeats, Test, Time, WeightKind, Weights, read_folds
from augbayes.cli.options import Data, Jobs, Json, Out, Seed, flag
from augbayes.cli.output import emit
from augbayes.tables.options import Reading


@reads_data
def diagnose(
    data: Data,
    *,
    model: Annotated[
        str, flag("--model -m", "NAME", "TAN with any settings, as in tan:missing=category. NB shares them.")
    ] = "tan",
    folds: Folds = "10",
    repeats: Repeats = 3,
    seed: Seed = 0,
    groups: Groups = None,
    time: Time = None,
    test: Test = None,
    weights: Weights = None,
    weight_kind: WeightKind = None,
    jobs: Jobs = 1,
    out: Out = None,
    json: Json = False,
    reading: Reading,
) -> None:
    """Say whether naive Bayes or TAN suits your data, and why.

    Shows which columns depend on each other, what each of TAN's arcs gains, and how thin its tables are.
    """
    from augbayes.base.workers import Workers
    from augbayes.evaluation.protocol import Validation
    from augbayes.models.registry import make_learner
    from augbayes.report.pages.diagnose import page
    from augbayes.studies.diagnose.study import diagnosis
    from augbayes.tables.sources.choice import open_data

    tan, workers = make_learner(model, seed=seed), Workers(jobs)
    validation = Validation(groups, time, test, weight_kind=weight_kind)
    source = open_data(data, reading, weights, tan.types, validation.keys)
    study = diagnosis(
        source,
        tan,
        folds=read_folds(folds),
        repeats=repeats,
        seed=seed,
        workers=workers,
        validation=validation,
        name=source.name,
    )
    emit(study, page, out, json)
