"""The scikit-learn face that every learner shares."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn import get_config
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, estimator_html_repr
from sklearn.utils.validation import check_is_fitted

from augbayes.base.errors import AugbayesError
from augbayes.base.keywords import naming_keywords
from augbayes.estimators.network import Network, network_of_model
from augbayes.models.batches import Batches
from augbayes.models.costs import cost_matrix
from augbayes.models.effects import effects, importance
from augbayes.models.explanation import class_toward, explanation
from augbayes.models.fitting import fit_table, table_for
from augbayes.models.learner import Learner
from augbayes.models.model import Model
from augbayes.models.reasons import reasons
from augbayes.tables.columns import Features, column_position
from augbayes.tables.inputs import class_codes, is_streamed, row_weights
from augbayes.tables.labelled_rows import labelled_rows
from augbayes.tables.lazy import map_rows
from augbayes.tables.schema import Schema
from augbayes.tables.sources.choice import source_of
from augbayes.tables.table import HeldTable

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class BayesClassifier(ClassifierMixin, BaseEstimator):
    """A subclass names its `_kind` of learner, and inherits that learner's settings as its parameters."""

    _kind: ClassVar[Learner]
    # In `compare`, the schema of the whole table that this estimator's training rows are taken from.
    _whole: Schema | None = None

    @naming_keywords
    def fit(self, X: Any, y: Any, sample_weight: Any = None, *, weight_kind: str | None = None) -> Self:
        """Learn from labelled rows.

        Parameters
        ----------
        X : DataFrame, array, Dask DataFrame or path of a folder
            The features. Text, numbers and missing values are taken as they come.
        y : array-like or name of a column
            The class of each row. A column that is named here, or for the weights, is no feature.
        sample_weight : array-like or name of a column, optional
            A weight counts as that many copies of its row.
        weight_kind : {"frequency", "survey"}, optional
            Survey weights are first scaled to the effective number of rows, so their unit does not matter.

        Returns
        -------
        self
        """
        learner = self._learner()
        source = replace(source_of(X, y, sample_weight, learner.types), weight_kind=weight_kind)
        with table_for(learner, source) as table:
            if self._whole is not None and isinstance(table, HeldTable):
                table = table.within(self._whole)
            return self._adopt(*fit_table(learner, table))

    @property
    def arcs_(self) -> list[tuple[str, str]]:
        """The arcs between features, as (parent, child) names. The class is a parent of the features."""
        return self._fitted().named_arcs()

    @property
    def network_(self) -> Network:
        """The `Network` over the features and the class. A mixture of networks has none."""
        return network_of_model(self._fitted())

    def predict_proba(self, X: Any) -> np.ndarray:
        """Give the probability of each class.

        Parameters
        ----------
        X : DataFrame, array, Dask DataFrame or path of a folder
            A DataFrame's columns are found by name.

        Returns
        -------
        ndarray of shape (rows, classes)
            In the order of `classes_`. For Dask or a folder, a lazy Dask DataFrame.
        """
        return self._by_class(Model.probabilities, X)

    def predict_log_proba(self, X: Any) -> np.ndarray:
        """Give the natural log of each probability, which stays finite where that would round to zero.

        Parameters
        ----------
        X : DataFrame, array, Dask DataFrame or path of a folder

        Returns
        -------
        ndarray of shape (rows, classes)
        """
        return self._by_class(Model.log_probabilities, X)

    def predict(self, X: Any) -> np.ndarray:
        """Give each row's most probable class or, with `costs`, its cheapest. The first wins a tie.

        Parameters
        ----------
        X : DataFrame, array, Dask DataFrame or path of a folder

        Returns
        -------
        ndarray of shape (rows,)
            For Dask or a folder, a lazy Dask Series.
        """
        model = self._fitted()
        if is_streamed(X):
            return map_rows(partial(_label_series, model), X, model.schema)
        return model.labels(self.predict_proba(X))

    @naming_keywords
    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Give the accuracy on labelled rows.

        Parameters
        ----------
        X, y, sample_weight
            As in `fit`, but the rows must fit in memory.

        Returns
        -------
        float
        """
        model = self._fitted()
        if isinstance(y, str) or isinstance(sample_weight, str):
            rows = labelled_rows(X, y, sample_weight, model.schema)
            predicted = model.labels(model.probabilities(rows.features, self.n_jobs))
            classes, labels, weights = rows.classes, rows.labels, rows.weights
        else:
            predicted = np.asarray(self.predict(X))
            classes, labels = class_codes(y, len(predicted))
            weights = row_weights(sample_weight, len(predicted))
        return float(np.average(classes.astype(object)[labels] == predicted.astype(object), weights=weights))

    def explain(self, X: Any, toward: Any = None) -> pd.DataFrame:
        """Split each row's log odds among the features.

        Parameters
        ----------
        X : DataFrame, array, Dask DataFrame or path of a folder
        toward : class, optional
            Explain the odds of this class against all the others, so that a sign means the same in every row.
            By default the odds are those of each row's predicted class against its runner-up.

        Returns
        -------
        DataFrame
            For each row: `predicted`, `runner_up`, the natural `log_odds`, and its parts.
            The parts are `prior` and a column for each feature. They sum to `log_odds`.

        Examples
        --------
        >>> import augbayes
        >>> X, y = augbayes.load_dataset("vote")
        >>> table = augbayes.NaiveBayes().fit(X, y).explain(X, toward="republican")
        >>> bool(((table["log_odds"] > 0) == (table["predicted"] == "republican")).all())
        True
        """
        return self._toward(explanation, X, toward)

    def reasons(self, X: Any, toward: Any = None) -> pd.DataFrame:
        """Put each row's three largest parts of `explain` into words.

        Parameters
        ----------
        X, toward
            As in `explain`.

        Returns
        -------
        DataFrame
            `reason_1` to `reason_3`. Only what favours the class is a reason, so a row may have fewer.

        Examples
        --------
        >>> import augbayes
        >>> X, y = augbayes.load_dataset("vote")
        >>> augbayes.NaiveBayes().fit(X, y).reasons(X)["reason_1"][0]
        'physician-fee-freeze is y (... times the odds of republican)'
        """
        return self._toward(reasons, X, toward)

    def importance(self, X: Any) -> pd.Series:
        """Rank the features by how far they move the log odds of these rows.

        Parameters
        ----------
        X : DataFrame, array, Dask DataFrame or path of a folder
            The rows must fit in memory.

        Returns
        -------
        Series
            The mean size of each feature's part in `explain`, largest first.

        Examples
        --------
        >>> import augbayes
        >>> X, y = augbayes.load_dataset("vote")
        >>> augbayes.NaiveBayes().fit(X, y).importance(X).index[0]
        'physician-fee-freeze'
        """
        return importance(self._fitted(), self._gathered(X))

    def effects(self, feature: Any, X: Any, toward: Any = None) -> pd.DataFrame:
        """Give the risk along one feature, while the other features stay as they are in these rows.

        Parameters
        ----------
        feature : name or position
        X : DataFrame, array, Dask DataFrame or path of a folder
            The rows must fit in memory.
        toward : class, optional
            The class whose risk is given. By default it is the rarer of two, or each of more in turn.

        Returns
        -------
        DataFrame
            For each `value`, which is a level or a range of numbers: the `rows` of X that have it, the mean
            `risk` if every row had it, and the `points` that knowing it adds to the log odds. A range runs
            from `above` to `up_to`, and is tried `at` one number. For naive Bayes and WANBIA the points are
            an exact scorecard.

        Examples
        --------
        >>> import augbayes
        >>> X, y = augbayes.load_dataset("vote")
        >>> table = augbayes.NaiveBayes().fit(X, y).effects("crime", X)
        >>> table["value"].tolist(), table["rows"].tolist()
        (['n', 'y', '(missing)'], [170, 248, 17])
        """
        model = self._fitted()
        position = column_position(feature, model.schema.feature_names)
        return effects(model, self._gathered(X), position, class_toward(model, toward))

    def plot_explanation(self, X: Any, toward: Any = None) -> "Figure":
        """Draw `explain` for the first six rows.

        Parameters
        ----------
        X : DataFrame or array
        toward : class, optional
            As in `explain`.

        Returns
        -------
        matplotlib.figure.Figure
        """
        from augbayes.report.model_views import explanation_figure

        model = self._fitted()
        return explanation_figure(model, *self._indexed(X), class_toward(model, toward))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to one file, for `augbayes.load_model` and `augbayes predict`.

        Later releases go on reading this file. A pickle comes with no such promise.

        Parameters
        ----------
        path : str or path
        """
        from augbayes.models.storage.model_file import write_model

        model = self._fitted()
        if "_kind" not in vars(type(self)):
            raise AugbayesError(
                f"A model file cannot keep the subclass {type(self).__name__}. Use joblib.dump."
            )
        write_model(model, self._learner(), path)

    def export(self, path: str | os.PathLike[str]) -> pd.DataFrame:
        """Write a single network for another program.

        Parameters
        ----------
        path : str or path
            It ends in .bif, .rds for R, .dot for Graphviz, .txt for a model string, .svg, .png or .pdf.

        Returns
        -------
        DataFrame
            What the file calls each column and, in BIF, each level.
        """
        return self.network_.export(path)

    def to_pgmpy(self) -> Any:
        """Convert a single network to pgmpy.

        Returns
        -------
        pgmpy.models.DiscreteBayesianNetwork
            The states of a binned column are Intervals.
        """
        return self.network_.to_pgmpy()

    def _repr_html_(self) -> str:
        """A notebook shows a fitted model's network, and scikit-learn's diagram of an unfitted one."""
        if not hasattr(self, "classes_"):
            return estimator_html_repr(self)
        from augbayes.report.model_views import model_html

        return model_html(self._model, repr(self))

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        html = {"text/html": self._repr_html_()} if get_config()["display"] == "diagram" else {}
        return {"text/plain": repr(self), **html}

    def _learner(self) -> Learner:
        return self._kind.using(**{name: getattr(self, name) for name in vars(self._kind.settings)})

    def _plain_learner(self) -> Learner | None:
        methods = ("fit", "predict_proba")
        unchanged = all(getattr(type(self), name) is getattr(BayesClassifier, name) for name in methods)
        return self._learner() if unchanged else None

    def _adopt(self, model: Model, batches: Batches | None = None) -> Self:
        self._model, self._batches, schema = model, batches, model.schema
        self.classes_, self.n_features_in_ = schema.classes, len(schema.columns)
        self.__dict__.pop("feature_names_in_", None)
        if schema.named:
            self.feature_names_in_ = np.array(schema.feature_names, dtype=object)
        return self

    def _fitted(self) -> Model:
        if not hasattr(self, "classes_"):
            check_is_fitted(self)
        if self.costs is None and self._model.costs is None:
            return self._model
        # Costs change nothing that was learned, so they can be set after the fit.
        return replace(self._model, costs=cost_matrix(self.costs, self.classes_))

    def _features(self, X: Any) -> Features:
        return self._fitted().schema.features_of(X, type(self).__name__)

    def _indexed(self, X: Any) -> tuple[Features, pd.Index]:
        features = self._features(X)
        return features, X.index if isinstance(X, pd.DataFrame) else pd.RangeIndex(features.rows)

    def _toward(self, function: Callable[..., pd.DataFrame], X: Any, toward: Any) -> pd.DataFrame:
        model = self._fitted()
        bound = partial(function, model, toward=class_toward(model, toward))
        return map_rows(bound, X, model.schema) if is_streamed(X) else bound(*self._indexed(X))

    def _gathered(self, X: Any) -> Features:
        if not is_streamed(X):
            return self._features(X)
        schema = self._fitted().schema
        frame = map_rows(_value_frame, X, schema).compute()
        return Features(schema.columns, tuple(values.to_numpy() for _, values in frame.items()))

    def _by_class(self, method: Callable[..., np.ndarray], X: Any) -> np.ndarray:
        model = self._fitted()
        if is_streamed(X):
            return map_rows(partial(_class_frame, method, model), X, model.schema)
        return method(model, self._features(X), self.n_jobs)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def _class_frame(
    method: Callable[..., np.ndarray], model: Model, features: Features, index: pd.Index
) -> pd.DataFrame:
    return pd.DataFrame(method(model, features), index, model.schema.classes, copy=False)


def _value_frame(features: Features, index: pd.Index) -> pd.DataFrame:
    return pd.DataFrame(dict(enumerate(features.values)), index)


def _label_series(model: Model, features: Features, index: pd.Index) -> pd.Series:
    labels = model.labels(model.probabilities(features))
    return pd.Series(labels, index, pd.Series(model.schema.classes).dtype, "predicted")
