"""Cross-validation of several models on the same folds. It keeps every held-out probability."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from augbayes.base.workers import SERIAL, Workers, run_tasks
from augbayes.classifiers.base import BayesClassifier
from augbayes.classifiers.inputs import as_frame, class_codes, row_weights
from augbayes.classifiers.training import Rows
from augbayes.data.columns import read_features
from augbayes.data.weights import check_weighted_folds
from augbayes.evaluation.folds import Fold, Partition
from augbayes.evaluation.rivals import Rival
from augbayes.evaluation.splits import Splits


@dataclass(frozen=True, eq=False)
class HeldOut:
    """For each model: probabilities[repeat, row, class], and seconds[repeat, fold].

    Counting that models share is charged to the first that needs it.
    """

    classes: np.ndarray
    truth: np.ndarray
    weights: np.ndarray | None
    splits: Splits
    probabilities: dict[str, np.ndarray]
    fit_seconds: dict[str, np.ndarray]
    predict_seconds: dict[str, np.ndarray]


class _Outcome(NamedTuple):
    probabilities: np.ndarray
    fit_seconds: float
    predict_seconds: float


def cross_validate(
    X: Any,
    y: Any,
    models: Mapping[str, Any],
    splits: Splits,
    *,
    sample_weight: Any = None,
    workers: Workers = SERIAL,
    seed: int = 0,
) -> HeldOut:
    """`seed` goes to scikit-learn models that have none of their own."""
    run = _FoldRun(X, y, models, splits, sample_weight, seed)
    repeats, rows = splits.fold_of.shape
    record = HeldOut(
        run.classes,
        run.truth,
        run.weights,
        splits,
        {name: np.empty((repeats, rows, len(run.classes))) for name in models},
        {name: np.empty((repeats, splits.folds)) for name in models},
        {name: np.empty((repeats, splits.folds)) for name in models},
    )
    tasks = list(product(range(repeats), range(splits.folds)))
    results = run_tasks(run, tasks, workers, "Cross-validating", threads=True)
    for (repeat, fold), (test, outcomes) in zip(tasks, results, strict=True):
        for name, outcome in outcomes.items():
            record.probabilities[name][repeat, test] = outcome.probabilities
            record.fit_seconds[name][repeat, fold] = outcome.fit_seconds
            record.predict_seconds[name][repeat, fold] = outcome.predict_seconds
    return record


class _FoldRun:
    """Fits and applies every model in one fold."""

    def __init__(
        self, X: Any, y: Any, models: Mapping[str, Any], splits: Splits, sample_weight: Any, seed: int
    ) -> None:
        frame = as_frame(X)
        self.classes, self.truth = class_codes(y, len(frame))
        self.weights = row_weights(sample_weight, len(frame))
        if self.weights is not None:
            check_weighted_folds(min(len(np.unique(own[self.weights > 0])) for own in splits.fold_of))
        self._splits = splits
        self._models: dict[str, Any] = {
            name: model if _shares_counts(model) else Rival(name, model, frame, seed)
            for name, model in models.items()
        }
        ours = {_types(model): model for model in models.values() if _shares_counts(model)}
        self._rows = {
            types: Rows(
                read_features(frame, model.numeric, model.categorical), self.truth, self.classes, self.weights
            )
            for types, model in ours.items()
        }
        self._latest: tuple[int, dict[str, Partition]] = -1, {}

    def __call__(self, task: tuple[int, int]) -> tuple[np.ndarray, dict[str, _Outcome]]:
        repeat, fold = task
        fold_of = self._splits.fold_of[repeat]
        test = np.flatnonzero(fold_of == fold)
        folds = {types: Fold(partition, fold) for types, partition in self._partitions(repeat).items()}
        outcomes = {}
        for name, model in self._models.items():
            began = time.perf_counter()
            if isinstance(model, BayesClassifier):
                training = folds[_types(model)]
                predict = partial(model._learn(training).probabilities, training.held_out, model.n_jobs)
            else:
                train = np.flatnonzero(fold_of != fold)
                predict = partial(model.fit(train, self.truth, self.classes, self.weights), test)
            fitted = time.perf_counter()
            outcomes[name] = _Outcome(predict(), fitted - began, time.perf_counter() - fitted)
        return test, outcomes

    def _partitions(self, repeat: int) -> dict[str, Partition]:
        latest = self._latest
        if latest[0] != repeat:
            fold_of, folds = self._splits.fold_of[repeat], self._splits.folds
            self._latest = latest = (
                repeat,
                {types: Partition(rows, fold_of, folds) for types, rows in self._rows.items()},
            )
        return latest[1]


def _shares_counts(model: Any) -> bool:
    """Whether it is one of ours, and not a subclass with a fit or predictions of its own."""
    methods = ("fit", "predict_proba")
    return all(getattr(type(model), name, None) is getattr(BayesClassifier, name) for name in methods)


def _types(model: BayesClassifier) -> str:
    """Models that override the same column types read the table once between them."""
    return repr([np.array(chosen, dtype=object).tolist() for chosen in (model.numeric, model.categorical)])
