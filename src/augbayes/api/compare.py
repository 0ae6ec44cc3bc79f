"""Compare classifiers by cross-validation, and test scores that came from elsewhere."""

import os
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pandas as pd

from augbayes.base.errors import AugbayesError
from augbayes.base.workers import Workers
from augbayes.data.partitions import is_partitioned
from augbayes.studies.compare import running
from augbayes.studies.compare.plan import Models, make_plan
from augbayes.studies.compare.running import Problem
from augbayes.studies.significance import significance_study
from augbayes.studies.study import Study


class Result:
    """`summary` and `tests` are DataFrames. Printed, or in a notebook, a result shows its report."""

    def __init__(self, tables: Mapping[str, pd.DataFrame], complete: Callable[[], Study]) -> None:
        self.summary, self.tests = tables["summary"], tables["tests"]
        self._complete = complete

    @cached_property
    def _study(self) -> Study:
        return self._complete()

    @property
    def verdict(self) -> str:
        """What the tests show, in plain words."""
        return "\n".join(self._study.tables["verdict"].text)

    def to_latex(self) -> str:
        """The report's tables, for the booktabs package."""
        from augbayes.report.views import to_latex

        return to_latex(self._study)

    def write_report(self, folder: str | os.PathLike[str]) -> Path:
        """Write report.html, tables.tex and a CSV file for each table. Return the report's path."""
        from augbayes.report.views import write_study

        return write_study(self._study, Path(folder).expanduser())

    def _repr_html_(self) -> str:
        from augbayes.report.views import to_html

        return to_html(self._study, fragment=True)

    def __repr__(self) -> str:
        return f"{self.verdict}\n\n{self.summary.to_string(index=False, float_format='{:.4f}'.format)}"


class Comparison(Result):
    """Also has `folds`, each model's metrics in each fold, and `predictions`."""

    def __init__(
        self,
        tables: Mapping[str, pd.DataFrame],
        complete: Callable[[], Study],
        predict: Callable[[], pd.DataFrame],
    ) -> None:
        super().__init__(tables, complete)
        self.folds = tables["folds"]
        self._predict = predict

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """Each model's held-out label for each row and repeat, and a column p_<class> for each class."""
        return self._predict()


def compare(
    X: Any,
    y: Any = None,
    models: Models = ("nb", "tan"),
    *,
    folds: int | str = 10,
    repeats: int = 1,
    seed: int = 0,
    sample_weight: Any = None,
    metric: str = "accuracy",
    rope: float = 0.01,
    engine: str = "native",
    n_jobs: int | None = None,
) -> Comparison:
    """Cross-validate classifiers on the same stratified folds, and test their differences.

    Parameters
    ----------
    X, y
        The features and the class. Or X alone, mapping the names of data sets to (X, y) or (X, y, weights).
        For a Dask DataFrame or the path of a folder, y and the weights may be names of columns, and the
        result's `predictions` are a lazy Dask DataFrame.
    models
        Names such as "tan" or "kdb:k=2", or a mapping from your own names to those or to any scikit-learn
        classifiers. The majority class is added as a baseline.
    folds, repeats, seed
        The design. `folds="loo"` leaves out one row at a time.
    sample_weight
        A weight for each row, used both to fit and to score.
    metric
        What the verdict is about: accuracy, balanced_accuracy, brier, log_loss or auc.
    rope
        The Bayesian test takes differences smaller than this, in the metric's own unit, for equivalence.
    engine
        native, bnlearn or auto, for the models that are given by name.
    n_jobs
        Cores to use. Any number gives the same result.
    """
    plan = make_plan(models, folds=folds, repeats=repeats, seed=seed, metric=metric, rope=rope, engine=engine)
    workers = Workers(n_jobs)
    if is_partitioned(X):
        from augbayes.studies.compare import partitioned

        done = partitioned.evaluate(Problem("data", X, y, sample_weight), plan, workers)
        return Comparison(done.tables, done.study, done.predictions)
    if y is None:
        results = running.evaluate_many(_problems(X, sample_weight), plan, workers, None, predictions=True)
        study = running.study_of_many(results, plan)
        predictions = [tables["predictions"] for tables in results.values()]
        stack = partial(pd.concat, predictions, ignore_index=True)
        return Comparison(study.tables, partial(Study, study.kind, study.tables), stack)
    # The report's networks are fitted later, if at all; by then the caller may have changed the table.
    X, y = (part.copy(deep=False) if isinstance(part, pd.DataFrame | pd.Series) else part for part in (X, y))
    problem = Problem("data", X, y, sample_weight)
    tables, held_out = running.evaluate(problem, plan, workers)
    return Comparison(
        tables,
        partial(running.study_of_one, problem, plan, tables, held_out),
        partial(running.predictions_table, held_out, problem.name),
    )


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
        A DataFrame or a mapping, with a column for each model and a row for each fold. Columns named
        fold, repeat or dataset describe the design.
    metric
        What the scores are: accuracy (the default), balanced_accuracy, error, brier, log_loss or auc.
        For anything else, "score" if higher is better and "loss" if lower is.
    rows
        What a row is: "folds" (the default), "datasets" or independent "replicates".
    folds, repeats
        The folds in one repeat, or the number of repeats, where the table does not show them.
    rope
        The Bayesian test takes differences smaller than this for equivalence.
    """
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
    return Result(study.tables, partial(Study, study.kind, study.tables))


def _problems(sets: Any, sample_weight: Any) -> list[Problem]:
    parts = list(sets.values()) if isinstance(sets, Mapping) else []
    if not parts or not all(isinstance(part, tuple | list) and len(part) in (2, 3) for part in parts):
        raise AugbayesError("Give X and y, or a dict that maps the name of each data set to (X, y).")
    if sample_weight is not None:
        raise AugbayesError("With several data sets, give each its own weights, as (X, y, weights).")
    return [Problem(str(name), *part) for name, part in sets.items()]
