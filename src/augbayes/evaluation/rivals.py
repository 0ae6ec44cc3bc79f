"""Fit any scikit-learn classifier on a table that may hold text and missing values."""

from collections.abc import Callable
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from augbayes.base.errors import AugbayesError, notify
from augbayes.core.network import check_cells
from augbayes.data.columns import level_codes, read_features
from augbayes.data.sample import with_missing_as


class Rival:
    """A classifier that is not ours, with its input.

    One that starts by preparing its own columns gets the table as it is. Any other gets numbers as
    they are, text and categories one-hot with missing as a level, and, if it cannot take missing
    numbers, the training median in their place.
    """

    def __init__(self, name: str, estimator: Any, frame: pd.DataFrame, seed: int) -> None:
        if isinstance(estimator, type) or not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
            raise AugbayesError(
                f"Model {name!r} is not a classifier. Give a name such as 'tan', or an estimator."
            )
        self._name, self._estimator = name, clone(estimator)
        unseeded = [
            key
            for key, value in self._estimator.get_params().items()
            if key.rpartition("__")[2] == "random_state" and value is None
        ]
        self._estimator.set_params(**dict.fromkeys(unseeded, seed))
        first = _first_step(estimator)
        tags = get_tags(first).input_tags if isinstance(first, BaseEstimator) else None
        prepares = hasattr(first, "transform") and (tags is None or tags.categorical or not _is_stock(first))
        if prepares or isinstance(first, ColumnTransformer) or (tags is not None and tags.string):
            self._input, self._imputes = frame, False
        else:
            self._input = _numbers(frame, one_hot=tags is None or not tags.categorical)
            self._imputes = bool(np.isnan(self._input).any()) and not _takes_nan(estimator)
        if not hasattr(estimator, "predict_proba"):
            notify(f"Model {name!r} gives no probabilities, so each of its predictions counts as certain.")

    def fit(
        self, train: np.ndarray, truth: np.ndarray, classes: np.ndarray, weights: np.ndarray | None
    ) -> Callable[[np.ndarray], np.ndarray]:
        """Returns a function from row numbers to probabilities[row, class]."""
        model, rows = clone(self._estimator), self._input.take(train, axis=0)
        imputer = (
            SimpleImputer(strategy="median", keep_empty_features=True).fit(rows) if self._imputes else None
        )
        options = {} if weights is None else {self._weight_argument(): weights[train]}
        try:
            model.fit(imputer.transform(rows) if imputer else rows, classes[truth[train]], **options)
        except ValueError as error:
            raise AugbayesError(
                f"Model {self._name!r} could not be fitted: {error}".splitlines()[0]
            ) from error

        def predict(test: np.ndarray) -> np.ndarray:
            held_out = self._input.take(test, axis=0)
            held_out = imputer.transform(held_out) if imputer else held_out
            if not hasattr(model, "predict_proba"):
                return np.eye(len(classes))[level_codes(model.predict(held_out).tolist(), classes.tolist())]
            probabilities = np.zeros((len(test), len(classes)))
            probabilities[:, level_codes(model.classes_.tolist(), classes.tolist())] = model.predict_proba(
                held_out
            )
            return probabilities

        return predict

    def _weight_argument(self) -> str:
        prefix, last = "", self._estimator
        while isinstance(last, Pipeline):
            prefix, last = f"{prefix}{last.steps[-1][0]}__", last.steps[-1][1]
        if not has_fit_parameter(last, "sample_weight"):
            raise AugbayesError(
                f"Model {self._name!r} takes no sample weights. Leave out the model or the weights."
            )
        return f"{prefix}sample_weight"


def _first_step(estimator: Any) -> Any:
    if isinstance(estimator, Pipeline):
        return _first_step(estimator.steps[0][1])
    is_search = hasattr(estimator, "refit") and hasattr(estimator, "estimator")
    return _first_step(estimator.estimator) if is_search else estimator


def _takes_nan(estimator: Any) -> bool:
    if not isinstance(estimator, Pipeline):
        return isinstance(estimator, BaseEstimator) and get_tags(estimator).input_tags.allow_nan
    # A scaler lets missing values through, so every step up to an imputer has to take them.
    steps = takewhile(lambda step: not hasattr(step, "missing_values"), estimator.named_steps.values())
    return all(map(_takes_nan, steps))


def _is_stock(step: Any) -> bool:
    """Whether a step is scikit-learn's own. The user's own steps may expect the user's own table."""
    return type(step).__module__.startswith("sklearn.") and not hasattr(step, "func")


def _numbers(frame: pd.DataFrame, one_hot: bool) -> np.ndarray:
    frame = frame.infer_objects()
    features = read_features(
        frame, numeric=[name for name, kind in frame.dtypes.items() if kind.kind in "iuf"]
    )
    width = sum(len(column.levels or ()) + 1 if one_hot else 1 for column in features.columns)
    check_cells(features.rows * width, "One-hot input for a scikit-learn model")
    parts = []
    for column, values in zip(features.columns, features.values, strict=True):
        if column.levels is not None:
            values = with_missing_as(values, len(column.levels))
            values = values[:, None] == np.unique(values) if one_hot else values
        parts.append(values)
    return np.column_stack(parts).astype(np.float64)
