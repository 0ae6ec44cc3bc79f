"""The scikit-learn face that every model shares."""

import os
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from augbayes.base.errors import AugbayesError, notify
from augbayes.classifiers.explanation import explanation
from augbayes.classifiers.export import changes_names, export_network, pgmpy_network
from augbayes.classifiers.fitted import Fitted
from augbayes.classifiers.inputs import as_frame, by_name
from augbayes.classifiers.learned import Learned
from augbayes.classifiers.training import Training, read_rows
from augbayes.data.columns import Column, Features, match_features
from augbayes.data.partitions import is_partitioned
from augbayes.data.spellings import without_markers

if TYPE_CHECKING:
    from matplotlib.figure import Figure


# A dataclass writes the constructor that scikit-learn asks for: one that only stores the settings.
@dataclass(eq=False, repr=False, kw_only=True)
class BayesClassifier(ClassifierMixin, BaseEstimator):
    """A model supplies `_learn`. Cross-validation calls that directly, so that models share their counts."""

    numeric: Sequence[str | int] | None = None
    categorical: Sequence[str | int] | None = None
    engine: str = "native"
    n_jobs: int | None = None
    # The name of the class, and the texts that were read as missing in the training file.
    _origin = (None, ())  # type: tuple[str | None, tuple[str, ...]]

    def _learn(self, training: Training) -> Fitted:
        raise NotImplementedError

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from a DataFrame or array. A weight counts as that many copies of its row.

        X may also be a Dask DataFrame or the path of a folder, with y and the weights as names of columns.
        """
        if is_partitioned(X):
            from augbayes.classifiers.partitioned import fit_partitioned

            fit_partitioned(self, X, y, sample_weight)
            return self
        self._fit(read_rows(X, y, sample_weight, self.numeric, self.categorical), has_names(X))
        self._origin = origin_of(X, y)
        return self

    def _fit(self, training: Training, named: bool) -> Self:
        return self._adopt(self._learn(training), training.columns, training.classes, named)

    def _adopt(self, fitted: Fitted, columns: tuple[Column, ...], classes: np.ndarray, named: bool) -> Self:
        """Take on a fitted state. If `named`, later frames are matched by their column names."""
        self._fitted, self._columns = fitted, columns
        self.classes_, self.n_features_in_ = classes, len(columns)
        self.__dict__.pop("feature_names_in_", None)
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
        """The probability of each of `classes_`, for each row. For partitions, a lazy Dask DataFrame."""
        if is_partitioned(X):
            return self._lazily(_probability_frame, X)
        features = self._features(X)
        return self._fitted.probabilities(features, self.n_jobs)

    def predict_log_proba(self, X: Any) -> np.ndarray:
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class of each row; the first one on a tie."""
        if is_partitioned(X):
            return self._lazily(_label_series, X)
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def explain(self, X: Any) -> pd.DataFrame:
        """For each row: `predicted`, `runner_up`, the natural `log_odds` between them, and its parts.

        The parts are `prior` and a column for each feature. They sum to `log_odds`.
        """
        if is_partitioned(X):
            return self._lazily(type(self).explain, X)
        features = self._features(X)
        index = X.index if isinstance(X, pd.DataFrame) else pd.RangeIndex(features.rows)
        return explanation(self._fitted, features, self.classes_, index)

    def plot_explanation(self, X: Any) -> "Figure":
        """A matplotlib figure of `explain` for the first six rows."""
        from augbayes.classifiers.views import explanation_figure

        features = self._features(X)
        index = X.index if isinstance(X, pd.DataFrame) else pd.RangeIndex(features.rows)
        return explanation_figure(self._learned(), features, index)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to one file, for `augbayes.load_model` and `augbayes predict`."""
        from augbayes.classifiers.loading import save_model

        save_model(self, path)

    def export(self, path: str | os.PathLike[str]) -> pd.DataFrame:
        """Write a single network as BIF (.bif), DOT (.dot) or a bnlearn model string (.txt).

        Returns what the file calls each column and, in BIF, each level.
        """
        mapping = export_network(self._learned(), path)
        if changes_names(mapping):
            notify("The format cannot hold every name. The table that export returns gives the new ones.")
        return mapping

    def to_pgmpy(self) -> Any:
        """A single network as pgmpy's DiscreteBayesianNetwork. The states of bins are Intervals."""
        return pgmpy_network(self._learned())

    def _html_repr(self) -> str:
        """scikit-learn calls this for a notebook's view."""
        if not hasattr(self, "classes_"):
            return super()._html_repr()
        from augbayes.classifiers.views import model_html

        return model_html(self._learned(), repr(self))

    def _learned(self) -> Learned:
        check_is_fitted(self)
        named = hasattr(self, "feature_names_in_")
        return Learned(self._fitted, self._columns, self.classes_, named, *self._origin)

    def _lazily(self, function: Any, X: Any) -> Any:
        from augbayes.data.partitions.lazy import map_rows

        check_is_fitted(self)
        # The copy keeps this fit, even if the model is fitted again before the result is computed.
        return map_rows(partial(function, copy(self)), X, self._columns, self._origin[1])

    def _features(self, X: Any) -> Features:
        return match_features(without_markers(self._aligned(X), self._origin[1]), self._columns)

    def _aligned(self, X: Any) -> pd.DataFrame:
        """X with the columns of training, in their order."""
        if not hasattr(self, "classes_"):
            check_is_fitted(self)
        frame = as_frame(X)
        names = [column.name for column in self._columns]
        # Labels that are not text, such as numbers, count as names only where they are the same ones.
        named = hasattr(self, "feature_names_in_") and has_names(X)
        if named or (frame is X and set(names) == set(map(str, frame))):
            return by_name(frame, names)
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


def origin_of(X: Any, y: Any) -> tuple[str | None, tuple[str, ...]]:
    """`X.attrs["na"]` carries the markers of missing values that a file was read with."""
    name, na = getattr(y, "name", None), getattr(X, "attrs", {}).get("na", ())
    return None if name is None else str(name), tuple(map(str, na))


def _probability_frame(model: BayesClassifier, frame: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(model.predict_proba(frame), frame.index, model.classes_, copy=False)


def _label_series(model: BayesClassifier, frame: pd.DataFrame) -> pd.Series:
    return pd.Series(model.predict(frame), frame.index, pd.Series(model.classes_).dtype, "predicted")


def has_names(X: Any) -> bool:
    labels = getattr(X, "column_names" if isinstance(X, pa.Table) else "columns", ())
    return any(isinstance(label, str) for label in labels)
