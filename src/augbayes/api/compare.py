"""Compare classifiers by cross-validation, and test scores that came from elsewhere."""

import os
from collections.abc import Mapping
from functools import partial
from typing import Any

import pandas as pd

from augbayes.api.results import Comparison, Result
from augbayes.base.errors import AugbayesError, about
from augbayes.base.keywords import naming_keywords
from augbayes.base.workers import Workers
from augbayes.evaluation.contenders import Rival
from augbayes.evaluation.protocol import Validation
from augbayes.models.costs import Costs
from augbayes.models.learner import Learner
from augbayes.report.pages import significance as significance_page
from augbayes.studies.compare import running
from augbayes.studies.compare.plan import Models, make_plan
from augbayes.studies.significance import significance_study
from augbayes.studies.study import Study
from augbayes.tables.inputs import is_streamed
from augbayes.tables.reading import read_table
from augbayes.tables.sources.choice import source_of
from augbayes.tables.sources.frames import Keys, frame_source
from augbayes.tables.sources.source import Source


class _Default(str):
    """A default that can be told from the same value when a caller gives it."""


_ACCURACY = _Default("accuracy")


@naming_keywords
def compare(
    X: Any,
    y: Any = None,
    models: Models = ("nb", "tan"),
    *,
    folds: int | str = 10,
    repeats: int = 1,
    seed: int = 0,
    groups: Any = None,
    time: Any = None,
    test: Any = None,
    cv: Any = None,
    sample_weight: Any = None,
    weight_kind: str | None = None,
    metric: str = _ACCURACY,
    rope: float = 0.01,
    positive: Any = None,
    costs: Costs = None,
    learning_curve: bool = False,
    bias_variance: bool = False,
    rival_columns: str | Mapping[str, str] = "auto",
    engine: str = "native",
    n_jobs: int | None = None,
    scheduler: str | None = None,
) -> Comparison:
    """Cross-validate classifiers on the same splits, and test their differences.

    Parameters
    ----------
    X, y
        The features and the class. Or X alone, mapping the names of data sets to (X, y) or (X, y, weights).
        y may be the name of a column of X, which is then no feature. X may be a Dask DataFrame or the path
        of a folder, and the result's `predictions` are then a lazy Dask DataFrame.
    models
        Names such as "tan", "kdb:k=2", "logistic" or "forest", or a mapping from your own names to those or
        to any scikit-learn classifiers. The majority class is added as a baseline.
    folds, repeats, seed
        Stratified folds. `folds="loo"` leaves out one row, or one group, at a time.
    groups
        Hold out whole groups, such as patients: a column's name, which is then no feature, or an array.
    time
        Train on the past only, and test on `folds` later periods: a column's name, or dates or numbers.
    test
        Train on all of X, and test on (X, y) or (X, y, weights), or on a table or file that holds the class.
    cv
        Any scikit-learn splitter, which is given the `groups`, or (train, test) pairs of row positions.
    sample_weight
        A weight for each row, or the name of a column. It is used both to fit and to score.
    weight_kind
        "frequency" if a weight counts copies of its row, or "survey" if each row was observed once.
    metric
        What the verdict is about: accuracy, balanced_accuracy, brier, log_loss, auc, average_precision,
        precision, recall, f1 or cost. By default it is accuracy or, given costs, cost.
    rope
        The Bayesian test takes differences smaller than this, in the metric's own unit, for equivalence.
    positive
        The class that average precision, precision, recall, F1 and the curves are about. By default it is the
        rarer of two classes; among more, each metric is the mean over the classes.
    costs
        The cost of missing each class, such as {"bad": 10}, where a class that is not named costs 1. Or a
        DataFrame with a row for each true class and a column for each prediction. Every model's labels then
        minimise expected cost, and the summary has the `cost` per row.
    learning_curve
        Also train on ever smaller samples of each split's training rows, and say where the lead changes.
    bias_variance
        Also split each model's error rate into Kohavi and Wolpert's bias and variance. Each row must be
        tested several times, as with `folds=2, repeats=10`.
    rival_columns
        How scikit-learn classifiers get text and categories: "one-hot", as whole-number "codes", or in the
        "table" as it is. "auto" chooses for each, and the report says what it chose. A mapping from the
        names of models sets it for those alone.
    engine
        native, bnlearn or auto, for the models that are given by name.
    n_jobs
        Cores to use. Any number gives the same result.
    scheduler
        The address of a Dask scheduler, to which the work is sent.

    Returns
    -------
    Comparison
        The `summary`, `tests`, `folds`, `predictions` and `verdict`.

    References
    ----------
    Nadeau, C. and Bengio, Y. (2003). Inference for the generalization error. Machine Learning 52.

    Demsar, J. (2006). Statistical comparisons of classifiers over multiple data sets. JMLR 7.

    Kohavi, R. and Wolpert, D. (1996). Bias plus variance decomposition for zero-one loss functions. ICML.

    Examples
    --------
    >>> import augbayes
    >>> result = augbayes.compare(*augbayes.load_dataset("car"), models=["nb", "tan"])
    >>> print(result.verdict)
    TAN is 9.0 points more accurate than NB ...
    """
    plan = make_plan(
        models,
        folds=folds,
        repeats=repeats,
        seed=seed,
        metric=None if metric is _ACCURACY else metric,
        rope=rope,
        positive=positive,
        costs=costs,
        validation=Validation(groups, time, test, cv, weight_kind),
        learning_curve=learning_curve,
        bias_variance=bias_variance,
        rival_columns=rival_columns,
        engine=engine,
        adapt=_contender,
    )
    workers, types = Workers(n_jobs, scheduler), next(iter(plan.models.values())).types
    keys = plan.validation.keys
    if isinstance(X, Mapping) or (y is None and not is_streamed(X)):
        results = running.evaluate_many(
            _sources(X, y, sample_weight, keys), plan, workers, None, predictions=True
        )
        tables = running.study_of_many(results, plan).tables
        predictions = [own["predictions"] for own in results.values()]
        return Comparison(tables, partial(Study, tables), partial(pd.concat, predictions, ignore_index=True))
    source = source_of(X, y, sample_weight, types, keys=keys)
    found, record = running.evaluate(source, plan, workers, networks=True)
    return Comparison(
        found,
        partial(running.study_of_one, source.name, plan, found, record),
        partial(record.predictions, source.name),
    )


@naming_keywords
def significance(
    scores: Any,
    *,
    metric: str | None = None,
    rows: str | None = None,
    folds: int | None = None,
    repeats: int | None = None,
    rope: float = 0.01,
) -> Result:
    """Test the differences between models that any tool scored on the same folds.

    Parameters
    ----------
    scores
        A DataFrame, a mapping or the path of a file, with a column for each model and a row for each fold.
        Columns named fold, repeat or dataset describe the design.
    metric
        What the scores are: accuracy (the default), balanced_accuracy, error, brier, log_loss, auc,
        average_precision, precision, recall, f1 or cost. For anything else, "score" if higher is better and
        "loss" if lower is.
    rows
        What a row is: "folds" (the default), "datasets" or independent "replicates".
    folds, repeats
        The folds in one repeat, or the number of repeats, where the table does not show them.
    rope
        The Bayesian test takes differences smaller than this for equivalence.

    Returns
    -------
    Result
        The `summary`, `tests` and `verdict`.

    References
    ----------
    Nadeau, C. and Bengio, Y. (2003). Inference for the generalization error. Machine Learning 52.

    Examples
    --------
    >>> import augbayes
    >>> scores = {"old": [0.80, 0.82, 0.79, 0.81, 0.80], "new": [0.90, 0.93, 0.90, 0.90, 0.91]}
    >>> augbayes.significance(scores).verdict
    'new is 10.4 points more accurate than old ...'
    """
    if isinstance(scores, str | os.PathLike):
        scores = read_table(scores)
    try:
        table = pd.DataFrame(scores)
    except (TypeError, ValueError):
        raise AugbayesError(
            "Give the scores as a table with a column per model, all of one length."
        ) from None
    if any(table.index.names):
        table = table.reset_index(allow_duplicates=True)
    elif pd.api.types.is_string_dtype(table.index):
        table = table.reset_index(names="index", allow_duplicates=True)
    study = significance_study(table, metric=metric, rows=rows, folds=folds, repeats=repeats, rope=rope)
    return Result(study.tables, partial(Study, study.tables), significance_page.page)


def _contender(name: str, estimator: Any, seed: int) -> Learner | Rival:
    # Models that are given by name need no scikit-learn, which is slow to import.
    from augbayes.estimators.faces import as_contender

    return as_contender(name, estimator, seed)


def _sources(sets: Any, y: Any, sample_weight: Any, keys: Keys) -> list[Source]:
    parts = list(sets.values()) if isinstance(sets, Mapping) else []
    if not parts or not all(isinstance(part, tuple | list) and len(part) in (2, 3) for part in parts):
        raise AugbayesError("Give X and y, or a dict that maps the name of each data set to (X, y).")
    if y is not None:
        raise AugbayesError("With several data sets, each has its own y. Give the models as models=[...].")
    if sample_weight is not None:
        raise AugbayesError("With several data sets, give each its own weights, as (X, y, weights).")
    sources = []
    for name, part in sets.items():
        with about(name):
            X, y, weights = (*part, None)[:3]
            sources.append(frame_source(X, y, weights, str(name), keys))
    return sources
