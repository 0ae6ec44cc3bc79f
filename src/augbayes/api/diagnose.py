"""Explain why naive Bayes and TAN differ on a table."""

from typing import Any

from augbayes.api.results import Diagnosis
from augbayes.base.keywords import naming_keywords
from augbayes.base.workers import Workers
from augbayes.evaluation.protocol import Validation
from augbayes.models.learner import Learner
from augbayes.models.registry import make_learner
from augbayes.studies.diagnose.study import diagnosis
from augbayes.tables.columns import INFERRED
from augbayes.tables.sources.choice import source_of


@naming_keywords
def diagnose(
    X: Any,
    y: Any,
    model: Any = "tan",
    *,
    folds: int | str = 10,
    repeats: int = 3,
    seed: int = 0,
    groups: Any = None,
    time: Any = None,
    test: Any = None,
    cv: Any = None,
    sample_weight: Any = None,
    weight_kind: str | None = None,
    n_jobs: int | None = None,
) -> Diagnosis:
    """Say whether to use naive Bayes or TAN on this data, and because of which columns.

    Parameters
    ----------
    X, y
        The features and the class, as in `compare`.
    model
        The TAN to examine, such as `TAN(missing="category")` or "tan:alpha=0.5". NB gets the same settings.
    folds, repeats, seed
        The stratified cross-validation on which the verdict rests.
    groups, time, test, cv
        Another design, as in `compare`. With time, test or cv the splits are fixed, and are not repeated.
    sample_weight, weight_kind
        A weight for each row, and what kind they are, as in `compare`.
    n_jobs
        Cores to use. Any number gives the same result.

    Returns
    -------
    Diagnosis
        The `recommendation`, the `verdict` and the evidence for them.

    References
    ----------
    Wojcik, T. (2023). What explains the difference between naive Bayesian classifiers and tree-augmented
    Bayesian network classifiers. MSc thesis, Utrecht University.

    Examples
    --------
    >>> import augbayes
    >>> augbayes.diagnose(*augbayes.load_dataset("car")).recommendation
    'tan'
    """
    tan = _learner(model, seed)
    validation, workers = Validation(groups, time, test, cv, weight_kind), Workers(n_jobs)
    source = source_of(X, y, sample_weight, tan.types if tan else INFERRED, keys=validation.keys)
    return Diagnosis(
        diagnosis(
            source, tan, folds=folds, repeats=repeats, seed=seed, workers=workers, validation=validation
        )
    )


def _learner(model: Any, seed: int) -> Learner | None:
    if isinstance(model, str):
        return make_learner(model, seed=seed)
    # A model that is given by name needs no scikit-learn, which is slow to import.
    from augbayes.estimators.base import BayesClassifier

    return model._learner() if isinstance(model, BayesClassifier) else None
