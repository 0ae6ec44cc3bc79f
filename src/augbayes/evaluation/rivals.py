"""Fit any scikit-learn classifier on a table that may hold text and missing values."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone, is_regressor
from sklearn.compose import ColumnTransformer
from sklearn.naive_bayes import CategoricalNB
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from augbayes.base.errors import AugbayesError, notify
from augbayes.core.network import check_cells
from augbayes.data.columns import level_codes, read_features
from augbayes.data.sample import with_missing_as


class Rival:
    """A classifier that is fitted through its own `fit`, with its input.

    One that starts by preparing its own columns gets the table as it is. Any other gets numbers as
    they are, text and categories one-hot with missing as a level, and, if it cannot take missing
    numbers, the training median in their place.
    """

    def __init__(self, name: str, estimator: Any, frame: pd.DataFrame, seed: int) -> None:
        usable = (
            not isinstance(estimator, type) and hasattr(estimator, "fit") and hasattr(estimator, "predict")
        )
        if not usable or (isinstance(estimator, BaseEstimator) and is_regressor(estimator)):
            raise AugbayesError(f"Model {name!r} is not a classifier. Give one, or a name such as 'tan'.")
        self._name, self._estimator = name, clone(estimator)
        settings = self._estimator.get_params()
        unseeded = [key for key in settings if key.endswith("random_state") and settings[key] is None]
        self._estimator.set_params(**dict.fromkeys(unseeded, seed))
        if all(map(_reads_tables, _first_steps(estimator))):
            self._input, self._imputes = frame, False
        else:
            self._input = _numbers(frame, one_hot=not isinstance(estimator, CategoricalNB))
            self._imputes = self._input.isna().any(axis=None) and not _takes_nan(estimator)
        if isinstance(estimator, CategoricalNB) and estimator.min_categories is None:
            # Or it fails on a level that only the held-out rows have.
            self._estimator.set_params(min_categories=self._input.max().fillna(0).to_numpy(int) + 1)
        if not hasattr(estimator, "predict_proba"):
            notify(f"Model {name!r} gives no probabilities, so each of its predictions counts as certain.")
        elif hasattr(estimator, "threshold") or hasattr(estimator, "thresholds"):
            notify(f"Model {name!r} is scored by its most probable class, not by its own threshold.")

    def fit(
        self, train: np.ndarray, truth: np.ndarray, classes: np.ndarray, weights: np.ndarray | None
    ) -> Callable[[np.ndarray], np.ndarray]:
        """Returns a function from row numbers to probabilities[row, class]."""
        model, training = clone(self._estimator), self._input.take(train)
        medians = training.median().fillna(0) if self._imputes else None

        def filled(rows: pd.DataFrame) -> pd.DataFrame:
            return rows if medians is None else rows.fillna(medians)

        options = {} if weights is None else {self._weight_argument(): weights[train]}
        with self._failing_by_name():
            model.fit(filled(training), classes[truth[train]], **options)

        def predict(test: np.ndarray) -> np.ndarray:
            rows, probabilities = filled(self._input.take(test)), np.zeros((len(test), len(classes)))
            with self._failing_by_name():
                if hasattr(model, "predict_proba"):
                    probabilities[:, _codes(model.classes_, classes)] = model.predict_proba(rows)
                else:
                    probabilities[np.arange(len(test)), _codes(model.predict(rows), classes)] = 1.0
            return probabilities

        return predict

    @contextmanager
    def _failing_by_name(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, IndexError) as error:
            raise AugbayesError(f"Model {self._name!r} failed in a fold: {error}".splitlines()[0]) from error

    def _weight_argument(self) -> str:
        prefix, last = "", self._estimator
        while isinstance(last, Pipeline):
            prefix, last = f"{prefix}{last.steps[-1][0]}__", last.steps[-1][1]
        if not has_fit_parameter(last, "sample_weight"):
            raise AugbayesError(
                f"Model {self._name!r} takes no sample weights. Leave out the model or the weights."
            )
        return f"{prefix}sample_weight"


def _codes(labels: Any, classes: np.ndarray) -> list[int]:
    codes = level_codes(np.ravel(labels).tolist(), classes.tolist())
    if min(codes) < 0:
        raise ValueError("it predicts something other than the classes.")
    return codes


def _steps(pipeline: Pipeline) -> list[Any]:
    return [step for _, step in pipeline.steps if step not in (None, "passthrough")]


def _first_steps(estimator: Any) -> list[Any]:
    """What meets the table first, inside any pipelines, searches and ensembles."""
    if isinstance(estimator, Pipeline):
        return _first_steps(_steps(estimator)[0])
    inner = [member for _, member in getattr(estimator, "estimators", ()) if member != "drop"]
    if getattr(estimator, "estimator", None) is not None:
        inner = [estimator.estimator]
    return [step for member in inner for step in _first_steps(member)] or [estimator]


def _reads_tables(step: Any) -> bool:
    tags = get_tags(step).input_tags if isinstance(step, BaseEstimator) else None
    if isinstance(step, ColumnTransformer) or (tags is not None and tags.string):
        return True
    # The user's own transformers may expect the user's own table.
    is_own = not type(step).__module__.startswith("sklearn.") or hasattr(step, "func")
    return hasattr(step, "transform") and (is_own or (tags is not None and tags.categorical))


def _takes_nan(estimator: Any) -> bool:
    if not isinstance(estimator, Pipeline):
        return isinstance(estimator, BaseEstimator) and get_tags(estimator).input_tags.allow_nan
    # A scaler lets missing values through, so every step up to an imputer has to take them.
    return all(
        map(_takes_nan, takewhile(lambda step: not hasattr(step, "missing_values"), _steps(estimator)))
    )


def _numbers(frame: pd.DataFrame, one_hot: bool) -> pd.DataFrame:
    """A column that stays one column keeps its name."""
    frame = frame.infer_objects()
    features = read_features(
        frame, numeric=[name for name, kind in frame.dtypes.items() if kind.kind in "iuf"]
    )
    width = sum(len(column.levels or ()) + 1 if one_hot else 1 for column in features.columns)
    check_cells(features.rows * width, "One-hot input for a scikit-learn model")
    parts, names = [], []
    for column, values in zip(features.columns, features.values, strict=True):
        if column.levels is not None:
            values = with_missing_as(values, len(column.levels))
            values = values[:, None] == np.unique(values) if one_hot else values
        parts.append(values)
        names += [column.name] if values.ndim == 1 else [f"{column.name}={i}" for i in range(values.shape[1])]
    return pd.DataFrame(np.column_stack(parts).astype(np.float64), columns=names, copy=False)
