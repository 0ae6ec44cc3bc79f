"""Held-out probabilities, reduced to small sums from which every metric and test follows.

Sums over separate rows add up, so partitions of a table can be scored apart and merged.
"""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING

import numpy as np

from augbayes.base.jit import kernel
from augbayes.evaluation.ranking import concordance

if TYPE_CHECKING:
    from augbayes.evaluation.cross_validation import HeldOut

CALIBRATION_BINS = 10
# scikit-learn's floor, which keeps the log loss of a confident mistake finite.
_LEAST_PROBABILITY = float(np.finfo(np.float64).eps)


@dataclass(frozen=True)
class Sums:
    """Weighted sums. A split is one fold of one repeat; splits are in order of repeat, then fold."""

    models: tuple[str, ...]
    folds: int
    weighted: bool
    rows: np.ndarray  # [split]
    weight: np.ndarray  # [split, class]
    right: np.ndarray  # [model, split, class]
    squared_error: np.ndarray  # [model, split]; halved for two classes, as in scikit-learn
    surprise: np.ndarray  # [model, split]
    # Pairs of rows, one in the class and one outside it. Folds of one row form a single group.
    pairs: np.ndarray  # [group, class]
    ordered_pairs: np.ndarray  # [model, group, class]
    confusion: np.ndarray  # [model, truth, label]
    calibration: np.ndarray  # [model, bin, (weight, predicted, observed)]
    only_right: np.ndarray  # [model that is right, model that is wrong]: rows of the first repeat
    fit_seconds: np.ndarray  # [model, split]
    predict_seconds: np.ndarray  # [model, split]

    def __add__(self, other: Sums) -> Sums:
        arrays = [field.name for field in fields(self) if isinstance(getattr(self, field.name), np.ndarray)]
        added = {name: getattr(self, name) + getattr(other, name) for name in arrays}
        return replace(self, weighted=self.weighted or other.weighted, **added)

    @property
    def repeats(self) -> int:
        return len(self.rows) // self.folds

    @property
    def leaves_one_out(self) -> bool:
        return bool(self.rows.max() == 1)

    def by_fold(self, metric: str) -> dict[str, np.ndarray]:
        """Each model's value in each split; NaN where a split cannot give one."""
        if self.leaves_one_out and metric in ("balanced_accuracy", "auc"):
            return {model: np.full(len(self.rows), np.nan) for model in self.models}
        return dict(zip(self.models, self._values(metric), strict=True))

    def balanced_shares(self) -> dict[str, np.ndarray]:
        """Each split's part in the overall balanced accuracy, scaled so that their mean is that accuracy."""
        recalls = _ratio(self.right * len(self.rows), self.weight.sum(axis=0))
        return dict(zip(self.models, _mean_of_known(recalls), strict=True))

    def overall(self, metric: str) -> dict[str, float]:
        """Each model's value over all held-out rows. AUC is the mean of the folds' values."""
        if metric == "auc":
            values = _mean_of_known(self._values(metric))
        else:
            pooled = replace(
                self,
                weight=self.weight.sum(axis=0, keepdims=True),
                right=self.right.sum(axis=1, keepdims=True),
                squared_error=self.squared_error.sum(axis=1, keepdims=True),
                surprise=self.surprise.sum(axis=1, keepdims=True),
            )
            values = pooled._values(metric)[:, 0]
        return dict(zip(self.models, values.tolist(), strict=True))

    def _values(self, metric: str) -> np.ndarray:
        weight = self.weight.sum(axis=1)
        match metric:
            case "accuracy":
                return _ratio(self.right.sum(axis=2), weight)
            case "balanced_accuracy":
                return _mean_of_known(_ratio(self.right, self.weight))
            case "brier":
                return _ratio(self.squared_error, weight)
            case "log_loss":
                return _ratio(self.surprise, weight)
            case "auc":
                return _mean_of_known(_ratio(self.ordered_pairs, self.pairs))
        raise KeyError(metric)


def sum_up(held_out: HeldOut) -> Sums:
    """The sums of a record. Its rows may be any part of a table's rows."""
    models = tuple(held_out.probabilities)
    fold_of, folds = held_out.splits.fold_of, held_out.splits.folds
    repeats, rows = fold_of.shape
    classes, splits = len(held_out.classes), repeats * folds
    truth = np.ascontiguousarray(held_out.truth, dtype=np.intp)
    weights = np.ones(rows) if held_out.weights is None else np.array(held_out.weights, dtype=np.float64)
    split_of = fold_of + folds * np.arange(repeats, dtype=np.intp)[:, None]

    right = np.zeros((len(models), splits, classes))
    losses = np.zeros((len(models), splits, 2))
    confusion = np.zeros((len(models), classes, classes))
    calibration = np.zeros((len(models), CALIBRATION_BINS, 3))
    is_right = np.empty((len(models), repeats, rows), dtype=np.bool_)
    for m, model in enumerate(models):
        probabilities = np.ascontiguousarray(held_out.probabilities[model], dtype=np.float64)
        totals = (right[m], losses[m], confusion[m], calibration[m], is_right[m])
        _add_rows(probabilities, truth, weights, split_of, *totals)

    sizes = np.bincount(split_of.ravel(), minlength=splits)
    weight = np.bincount((split_of * classes + truth).ravel(), np.tile(weights, repeats), splits * classes)
    groups = (np.zeros_like(fold_of), 1) if folds == rows and sizes.max() == 1 else (fold_of, folds)
    pairs, ordered = concordance(list(held_out.probabilities.values()), truth, held_out.weights, *groups)
    first = is_right[:, 0]
    return Sums(
        models=models,
        folds=folds,
        weighted=bool(weights.min() != weights.max()) if rows else False,
        rows=sizes,
        weight=weight.reshape(splits, classes),
        right=right,
        squared_error=losses[..., 0],
        surprise=losses[..., 1],
        pairs=pairs,
        ordered_pairs=ordered,
        confusion=confusion,
        calibration=calibration,
        only_right=np.array([[np.count_nonzero(a > b) for b in first] for a in first]),
        fit_seconds=np.array([held_out.fit_seconds[model].ravel() for model in models]),
        predict_seconds=np.array([held_out.predict_seconds[model].ravel() for model in models]),
    )


def measure(truth: np.ndarray, probabilities: np.ndarray) -> dict[str, float]:
    """Accuracy, Brier score and log loss on one test set, from class codes and [row, class] probabilities."""
    rows, classes = probabilities.shape
    right, losses = np.zeros((1, classes)), np.zeros((1, 2))
    _add_rows(
        np.ascontiguousarray(probabilities, dtype=np.float64)[None],
        np.ascontiguousarray(truth, dtype=np.intp),
        np.ones(rows),
        np.zeros((1, rows), dtype=np.intp),
        right,
        losses,
        np.zeros((classes, classes)),
        np.zeros((CALIBRATION_BINS, 3)),
        np.empty((1, rows), dtype=np.bool_),
    )
    brier, log_loss = (losses[0] / rows).tolist()
    return {"accuracy": float(right.sum()) / rows, "brier": brier, "log_loss": log_loss}


@kernel
def _add_rows(
    probabilities: np.ndarray,
    truth: np.ndarray,
    weights: np.ndarray,
    split_of: np.ndarray,
    right: np.ndarray,
    losses: np.ndarray,
    confusion: np.ndarray,
    calibration: np.ndarray,
    is_right: np.ndarray,
) -> None:
    repeats, rows, classes = probabilities.shape
    for repeat in range(repeats):
        for row in range(rows):
            actual, weight, split = truth[row], weights[row], split_of[repeat, row]
            label, highest, squared_error = 0, -1.0, 0.0
            for c in range(classes):
                p = probabilities[repeat, row, c]
                squared_error += (p - (c == actual)) ** 2
                if p > highest:
                    label, highest = c, p
            is_right[repeat, row] = label == actual
            right[split, actual] += weight * (label == actual)
            losses[split, 0] += weight * (squared_error / 2 if classes == 2 else squared_error)
            losses[split, 1] -= weight * np.log(max(probabilities[repeat, row, actual], _LEAST_PROBABILITY))
            confusion[actual, label] += weight
            # Of two classes the second one's probability is calibrated; of more, the chosen one's.
            watched = 1 if classes == 2 else label
            p = probabilities[repeat, row, watched]
            place = max(0, min(int(p * CALIBRATION_BINS), CALIBRATION_BINS - 1))
            calibration[place, 0] += weight
            calibration[place, 1] += weight * p
            calibration[place, 2] += weight * (actual == watched)


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return np.divide(top, bottom, out=np.full(top.shape, np.nan), where=bottom > 0)


def _mean_of_known(values: np.ndarray) -> np.ndarray:
    return _ratio(np.nansum(values, axis=-1), np.count_nonzero(~np.isnan(values), axis=-1))
