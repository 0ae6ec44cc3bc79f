"""augbayes compare"""

from typing import Annotated

from augbayes.cli.cost_options import CostsGiven, Positive, read_costs
from augbayes.cli.data_options import reads_data
from augbayes.cli.design_options import Folds, Groups, Repeats, Test, Time, WeightKind, Weights, read_folds
from augbayes.cli.model_options import MODELS_HELP, BinningName, Bins, Missing, model_names, model_settings
from augbayes.cli.options import EngineName, Jobs, Json, Out, Rope, Scheduler, Seed, argument, choice, flag
from augbayes.cli.output import emit
from augbayes.tables.options import Reading


@reads_data
def compare(
    data: Annotated[
        list[str], argument("DATA...", "Files, folders that each hold one table, bundled sets, or openml:ID.")
    ],
    *,
    models: Annotated[
        list[str] | None,
        flag(
            "--model -m",
            "NAME",
            f"Once for each model: {MODELS_HELP} logistic and forest are rivals from scikit-learn. "
            "By default, nb and tan.",
        ),
    ] = None,
    folds: Folds = "10",
    repeats: Repeats = 1,
    seed: Seed = 0,
    groups: Groups = None,
    time: Time = None,
    test: Test = None,
    metric: Annotated[
        str | None,
        choice(
            "--metric",
            "NAME",
            "The verdict's metric: accuracy, balanced_accuracy, brier, log_loss, auc, "
            "average_precision, precision, recall, f1 or cost.  [default: accuracy; with --costs, cost]",
        ),
    ] = None,
    rope: Rope = 0.01,
    positive: Positive = None,
    costs: CostsGiven = None,
    learning_curve: Annotated[
        bool, flag("--learning-curve", None, "Also train on fewer rows, and say where the lead changes.")
    ] = False,
    bias_variance: Annotated[
        bool, flag("--bias-variance", None, "Also split the error into bias and variance. Needs --repeats.")
    ] = False,
    weights: Weights = None,
    weight_kind: WeightKind = None,
    missing: Missing = None,
    binning: BinningName = None,
    bins: Bins = None,
    rival_columns: Annotated[
        str, choice("--rival-columns", "auto|one-hot|codes|table", "How the rivals get text and categories.")
    ] = "auto",
    engine: EngineName = "native",
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    out: Out = None,
    json: Json = False,
    reading: Reading,
) -> None:
    """Cross-validate classifiers, and test whether they differ.

    With several data sets and --out, an interrupted run goes on from the sets that it finished.
    """
    from augbayes.base.workers import Workers
    from augbayes.evaluation.protocol import Validation
    from augbayes.report.pages.compare import page
    from augbayes.studies.compare.plan import make_plan
    from augbayes.studies.compare.running import compare_data
    from augbayes.studies.resume import resuming

    plan = make_plan(
        model_names(models) or ["nb", "tan"],
        folds=read_folds(folds),
        repeats=repeats,
        seed=seed,
        metric=metric,
        rope=rope,
        positive=positive,
        costs=read_costs(costs),
        learning_curve=learning_curve,
        bias_variance=bias_variance,
        rival_columns=rival_columns,
        engine=engine,
        validation=Validation(groups, time, test, weight_kind=weight_kind),
        **model_settings(missing, binning, bins),
    )
    with resuming(out if len(data) > 1 else None) as store:
        emit(compare_data(data, reading, weights, plan, Workers(jobs, scheduler), store), page, out, json)
