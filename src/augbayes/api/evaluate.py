"""The report on one fitted model."""

import os
from functools import partial
from pathlib import Path
from typing import Any

from augbayes.api.results import Result
from augbayes.base.errors import AugbayesError
from augbayes.base.keywords import naming_keywords
from augbayes.estimators.base import BayesClassifier
from augbayes.estimators.faces import load_model
from augbayes.models.costs import Costs
from augbayes.report.pages.evaluate import page
from augbayes.studies.evaluate.study import evaluation_study
from augbayes.studies.study import Study
from augbayes.tables.formats.choice import name_and_ending
from augbayes.tables.labelled_rows import labelled_rows


class Evaluation(Result):
    """The outcome of `evaluate`. It has all that a `Result` has.

    Attributes
    ----------
    intervals : DataFrame
        Each metric's `value`, and its 95% interval from `low` to `high`.
    drift : DataFrame or None
        For each column, how far it has shifted from the training rows, and whether it clearly `differs`.
        None for a model file that has no summary of its training rows.
    importance, effects : DataFrame
        The features by importance, and the risk along each beside what was `observed`.

    Examples
    --------
    >>> import augbayes
    >>> X, y = augbayes.load_dataset("vote")
    >>> model = augbayes.NaiveBayes().fit(X[::2], y[::2])
    >>> bool(augbayes.evaluate(model, X[1::2], y[1::2]).drift["differs"].any())
    False
    """

    def __init__(self, study: Study) -> None:
        super().__init__(study.tables, partial(Study, study.tables), page)
        self.intervals, self.drift = study.tables["intervals"], study.tables.get("drift")
        self.importance, self.effects = study.tables["importance"], study.tables["effects"]


@naming_keywords
def evaluate(
    model: BayesClassifier | str | os.PathLike[str],
    X: Any,
    y: Any = None,
    *,
    sample_weight: Any = None,
    weight_kind: str | None = None,
    positive: Any = None,
    costs: Costs = None,
) -> Evaluation:
    """Report how well a fitted model does on labelled rows that it has not seen.

    Parameters
    ----------
    model
        A fitted estimator of this package, or the path of a model file.
    X, y
        The features and the true class. `y` may name a column of X, and by default it is the column that the
        model learned. X may be a Dask DataFrame or the path of a file or folder, if its rows fit in memory.
    sample_weight
        A weight for each row, or the name of a column.
    weight_kind
        "frequency" if a weight counts copies of its row, or "survey", the default, if each row was observed
        once. The figures are the same, but the intervals and tests are not.
    positive
        The class to be found. By default it is the rarer of two in the training rows.
    costs
        As in `compare`. They take the place of the model's own.

    Returns
    -------
    Evaluation
        The `summary`, `intervals`, `tests` against the majority class, `drift` and `verdict`.

    References
    ----------
    Wilson, E. (1927). Probable inference, the law of succession, and statistical inference. JASA 22.

    Examples
    --------
    >>> import augbayes
    >>> X, y = augbayes.load_dataset("vote")
    >>> model = augbayes.TAN().fit(X[::2], y[::2])
    >>> print(augbayes.evaluate(model, X[1::2], y[1::2]).verdict)
    TAN labels ... of the rows correctly ...
    """
    model = load_model(model) if isinstance(model, str | os.PathLike) else model
    if not isinstance(model, BayesClassifier):
        raise AugbayesError(
            f"evaluate takes a fitted model of augbayes, not a {type(model).__name__}. "
            "For any other classifier, use compare with test=(X, y)."
        )
    if not hasattr(model, "classes_"):
        raise AugbayesError("The model is not fitted. Call its fit first or, to cross-validate, use compare.")
    fitted = model._fitted()
    name = name_and_ending(Path(X).resolve())[0] if isinstance(X, str | os.PathLike) else "data"
    rows = labelled_rows(X, y, sample_weight, fitted.schema)
    study = evaluation_study(
        fitted, model._learner(), rows, name, positive=positive, costs=costs, weight_kind=weight_kind
    )
    return Evaluation(study)
