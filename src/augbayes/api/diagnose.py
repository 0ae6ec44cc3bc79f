"""Explain why naive Bayes and TAN differ on a table."""

from functools import partial
from typing import Any

from augbayes.api.compare import Result
from augbayes.base.workers import Workers
from augbayes.studies.diagnose.study import diagnosis
from augbayes.studies.study import Study


class Diagnosis(Result):
    """Also has `recommendation` ("nb", "tan" or "no difference") and four DataFrames.

    `dependencies` has the class-conditional mutual information of each pair of features, `arcs` what each
    of TAN's arcs gains, `features` how thin its tables are, and `information` the bits that NB loses.
    """

    def __init__(self, study: Study) -> None:
        super().__init__(study.tables, partial(Study, study.kind, study.tables))
        tables = study.tables
        self.recommendation: str = tables["verdict"]["recommendation"].iloc[0]
        self.dependencies, self.arcs = tables["dependencies"], tables["arcs"]
        self.features, self.information = tables["features"], tables["information"]


def diagnose(
    X: Any,
    y: Any,
    model: Any = "tan",
    *,
    folds: int = 10,
    repeats: int = 3,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Diagnosis:
    """Say whether to use naive Bayes or TAN on this data, and because of which columns.

    Parameters
    ----------
    X, y
        The features and the class.
    model
        The TAN to examine, such as `TAN(missing="category")` or "tan:alpha=0.5". NB gets the same settings.
    folds, repeats, seed
        The stratified cross-validation on which the verdict rests.
    n_jobs
        Cores to use. Any number gives the same result.
    """
    return Diagnosis(diagnosis(X, y, model, folds=folds, repeats=repeats, seed=seed, workers=Workers(n_jobs)))
