"""The scikit-learn face that every model shares."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from augbayes.base.errors import AugbayesError
from augbayes.classifiers.explanation import explanation
from augbayes.classifiers.fitted import Fitted
from augbayes.classifiers.inputs import as_frame, by_name
from augbayes.classifiers.training import Training, read_rows
from augbayes.data.columns import Column, Features, match_features


# A dataclass writes the constructor that scikit-learn asks for: one that only stores the settings.
@dataclass(eq=False, repr=False, kw_only=True)
class BayesClassifier(ClassifierMixin, BaseEstimator):
    """A model supplies `_learn`. Cross-validation calls that directly, so that models share their counts."""

    numeric: Sequence[str | int] | None = None
    categorical: Sequence[str | int] | None = None
    engine: str = "native"
    n_jobs: int | None = None

    def _learn(self, training: Training) -> Fitted:
        raise NotImplementedError

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from a DataFrame or array. A weight counts as that many copies of its row."""
        return self._fit(read_rows(X, y, sample_weight, self.numeric, self.categorical), has_names(X))

    def _fit(self, training: Training, named: bool) -> Self:
        return self._adopt(self._learn(training), training.columns, training.classes, named)

    def _adopt(self, fitted: Fitted, columns: tuple[Column, ...], classes: np.ndarray, named: bool) -> Self:
        """Take on a fitted state. If `named`, later frames are matched by their column names."""
        self._fitted, self._columns = fitted, columns
        self.classes_, self.n_features_in_ = classes, len(columns)
        vars(self).pop("feature_names_in_", None)
        if named:
            self.feature_names_in_ = np.array([column.name for column in columns], dtype=object)
        return self

    @property
    def arcs_(self) -> list[tuple[str, str]]:
        """The arcs between features, as (parent, child) names. The class is a parent of the features."""
        check_is_fitted(self)
        return [
            (self._columns[parent].name, self._columns[child].name) for parent, child in self._fitted.arcs()
        ]

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each of `classes_`, for each row."""
        features = self._features(X)
        return self._fitted.probabilities(features, self.n_jobs)

    def predict_log_proba(self, X: Any) -> np.ndarray:
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class of each row; the first one on a tie."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def explain(self, X: Any) -> pd.DataFrame:
        """For each row: `predicted`, `runner_up`, the natural `log_odds` between them, and its parts.

        The parts are `prior` and a column for each feature. They sum to `log_odds`.
        """
        features = self._features(X)
        index = X.index if isinstance(X, pd.DataFrame) else pd.RangeIndex(features.rows)
        return explanation(self._fitted, features, self.classes_, index)

    def _features(self, X: Any) -> Features:
        return match_features(self._aligned(X), self._columns)

    def _aligned(self, X: Any) -> pd.DataFrame:
        """X with the columns of training, in their order."""
        check_is_fitted(self)
        frame = as_frame(X)
        if hasattr(self, "feature_names_in_") and has_names(X):
            return by_name(frame, [column.name for column in self._columns])
        if frame.shape[1] != self.n_features_in_:
            raise AugbayesError(
                f"X has {frame.shape[1]} features, but {type(self).__name__} "
                f"is expecting {self.n_features_in_} features as input."
            )
        return frame

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def has_names(X: Any) -> bool:
    return any(isinstance(name, str) for name in getattr(X, "columns", ()))
