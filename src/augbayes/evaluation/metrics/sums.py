"""Held-out probabilities, reduced to small sums from which every metric and test follows.

Sums over separate rows add up, so partitions of a table can be scored apart and merged.
"""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from augbayes.base.jit import filling_kernel
from augbayes.evaluation.held_out import HeldOut
from augbayes.evaluation.metrics.catalogue import METRICS, OF_OTHERS, OF_POSITIVE, OF_RANKING
from augbayes.evaluation.metrics.ranking import (
    binned_ranking,
    exact_ranking,
    fixed_histograms,
    fixed_profiles,
)
from augbayes.evaluation.positive_and_costs import Stakes
from augbayes.models.costs import rarer_of_two

# scikit-learn's floor, which keeps the log loss of a confident mistake finite.
_LEAST_PROBABILITY = float(np.finfo(np.float64).eps)
# The fields of `Sums` that begin with the axes [model, split], and that metrics read.
BY_SPLIT = ("right", "labelled", "cost", "squared_error", "log_loss")


@dataclass(frozen=True)
class Sums:
    """Weighted sums. A split is one fold of one repeat; splits are in order of repeat, then fold."""

    models: tuple[str, ...]
    folds: int
    weighted: bool
    stakes: Stakes
    rows: np.ndarray  # [split]
    weight: np.ndarray  # [split, class]
    right: np.ndarray  # [model, split, class]
    labelled: np.ndarray  # [model, split, class]: the weight that was given this label
    cost: np.ndarray  # [model, split]
    squared_error: np.ndarray  # [model, split]; halved for two classes, as in scikit-learn
    log_loss: np.ndarray  # [model, split]
    confusion: np.ndarray  # [model, truth, label]
    only_right: np.ndarray  # [model that is right, model that is wrong]: rows of the first repeat
    fit_seconds: np.ndarray  # [model, split]
    predict_seconds: np.ndarray  # [model, split]
    # A streamed table's scores, in fixed bins.
    histograms: Any = None
    profiles: Any = None
    # [model, split, class]. These are no sums, so they are set once all the rows are in.
    auc: Any = None
    average_precision: Any = None

    def __add__(self, other: "Sums") -> "Sums":
        arrays = [field.name for field in fields(self) if isinstance(getattr(self, field.name), np.ndarray)]
        added = {name: getattr(self, name) + getattr(other, name) for name in arrays}
        return replace(self, weighted=self.weighted or other.weighted, **added)

    @property
    def repeats(self) -> int:
        return len(self.rows) // self.folds

    @cached_property
    def leaves_one_out(self) -> bool:
        return bool(self.rows.max() == 1)

    @property
    def metrics(self) -> list[str]:
        return [name for name in METRICS if name != "cost" or self.stakes.costs is not None]

    @cached_property
    def positive(self) -> int | None:
        chosen = self.stakes.positive
        return rarer_of_two(self.weight.sum(axis=0)) if chosen is None else chosen

    def ranked(self) -> "Sums":
        """With AUC and average precision, once the `block_sums` of a whole table have been added up."""
        auc, precision = binned_ranking(self.histograms, self.positive)
        return replace(self, auc=auc, average_precision=precision, histograms=None)

    def by_fold(self, metric: str) -> dict[str, np.ndarray]:
        """Each model's value in each split; NaN where a split cannot give one."""
        if self.leaves_one_out and metric in ("balanced_accuracy", "auc", *OF_POSITIVE):
            return {model: np.full(len(self.rows), np.nan) for model in self.models}
        return dict(zip(self.models, self._values(metric), strict=True))

    def balanced_shares(self) -> dict[str, np.ndarray]:
        """Each split's part in the overall balanced accuracy, scaled so that their mean is that accuracy."""
        recalls = _ratio(self.right * len(self.rows), self.weight.sum(axis=0))
        return dict(zip(self.models, mean_of_known(recalls), strict=True))

    def overall(self, metric: str) -> dict[str, float]:
        """Each model's value over all held-out rows. The metrics of ranking are means over the folds."""
        if metric in OF_RANKING:
            values = mean_of_known(self._values(metric))
        else:
            values = self._pooled._values(metric)[:, 0]
        return dict(zip(self.models, values.tolist(), strict=True))

    @cached_property
    def _pooled(self) -> "Sums":
        totals = {name: getattr(self, name).sum(axis=1, keepdims=True) for name in BY_SPLIT}
        return replace(self, weight=self.weight.sum(axis=0, keepdims=True), **totals)

    def _values(self, metric: str) -> np.ndarray:
        weight = self.weight.sum(axis=1)
        match metric:
            case "accuracy":
                return _ratio(self.right.sum(axis=2), weight)
            case "balanced_accuracy":
                return mean_of_known(_ratio(self.right, self.weight))
            case "brier":
                return _ratio(self.squared_error, weight)
            case "log_loss" | "cost":
                return _ratio(getattr(self, metric), weight)
            case "auc" | "average_precision":
                return mean_of_known(getattr(self, metric))
            case "specificity" | "npv":
                shares = _ratio(*self._hits_among(metric))
                return mean_of_known(shares if self.positive is None else shares[..., [self.positive]])
        # As in scikit-learn, a share of nothing is 0.
        shares, positive = np.nan_to_num(_ratio(*self._hits_among(metric))), self.positive
        if positive is None:
            return mean_of_known(np.where(self.labelled + self.weight > 0, shares, np.nan))
        return np.where(self.weight[:, positive] > 0, shares[..., positive], np.nan)

    def _hits_among(self, metric: str) -> tuple[np.ndarray, np.ndarray]:
        """The top and bottom of a metric of one class, by [model, split, class]."""
        labelled, weight = self.labelled, self.weight[None]
        if metric in OF_POSITIVE:
            return self.right, {"precision": labelled, "recall": weight, "f1": (labelled + weight) / 2}[
                metric
            ]
        total = weight.sum(axis=2, keepdims=True)
        return total - weight - labelled + self.right, total - {"specificity": weight, "npv": labelled}[
            metric
        ]

    def share(self, metric: str) -> tuple[np.ndarray, np.ndarray] | None:
        """Each model's hits, and the rows that they are among, if the metric is such a plain share."""
        if metric == "accuracy":
            return self.right.sum(axis=(1, 2)), self.weight.sum()
        if self.positive is None or metric not in ("precision", "recall", *OF_OTHERS):
            return None
        hits, among = self._pooled._hits_among(metric)
        return hits[:, 0, self.positive], among[:, 0, self.positive]


def exact_sums(held_out: HeldOut) -> Sums:
    """Of a whole table in memory."""
    sums = sum_up(held_out)
    auc, precision = exact_ranking(held_out, sums.positive)
    return replace(sums, auc=auc, average_precision=precision)


def block_sums(held_out: HeldOut) -> Sums:
    """Of one block of a streamed table."""
    return replace(sum_up(held_out), histograms=fixed_histograms(held_out), profiles=fixed_profiles(held_out))


def sum_up(held_out: HeldOut) -> Sums:
    """The sums of any part of a table's rows."""
    models, classes, splits = tuple(held_out.probabilities), len(held_out.classes), len(held_out.edges) - 1
    truth, split = held_out.truth.astype(np.intp), held_out.split
    weights = np.ones(len(truth)) if held_out.weights is None else held_out.weights
    costs = np.zeros((classes, classes)) if held_out.stakes.costs is None else held_out.stakes.costs
    (right, labelled), first = np.zeros((2, len(models), splits, classes)), []
    losses, confusion = np.zeros((len(models), splits, 3)), np.zeros((len(models), classes, classes))
    for at, (model, probabilities) in enumerate(held_out.probabilities.items()):
        labels, totals = held_out.labels(model), (right[at], labelled[at], losses[at], confusion[at])
        _add_rows(probabilities, labels, truth, weights, costs, held_out.edges, *totals)
        first.append((labels == truth)[: held_out.edges[held_out.folds]])
    losses[[model in held_out.ranks_only for model in models], :, :2] = np.nan
    return Sums(
        models=models,
        folds=held_out.folds,
        weighted=bool(weights.min(initial=np.inf) < weights.max(initial=0)),
        stakes=held_out.stakes,
        rows=np.diff(held_out.edges),
        weight=np.bincount(split * classes + truth, weights, splits * classes).reshape(splits, classes),
        right=right,
        labelled=labelled,
        cost=losses[..., 2],
        squared_error=losses[..., 0],
        log_loss=losses[..., 1],
        confusion=confusion,
        only_right=np.array([[np.count_nonzero(a > b) for b in first] for a in first]),
        fit_seconds=held_out.fit_seconds,
        predict_seconds=held_out.predict_seconds,
    )


@filling_kernel
def _add_rows(
    probabilities: np.ndarray,
    labels: np.ndarray,
    truth: np.ndarray,
    weights: np.ndarray,
    costs: np.ndarray,
    edges: np.ndarray,
    right: np.ndarray,
    labelled: np.ndarray,
    losses: np.ndarray,
    confusion: np.ndarray,
) -> None:
    """Of one model. The `losses` of a split are squared, log and cost."""
    for split in range(len(edges) - 1):
        squared, log_loss, cost, product = 0.0, 0.0, 0.0, 1.0
        for row in range(np.uint64(edges[split]), np.uint64(edges[split + 1])):
            actual, label, weight = np.uint64(truth[row]), np.uint64(labels[row]), weights[row]
            own = 0.0
            for each in range(np.uint64(len(costs))):
                error = probabilities[row, each] - (each == actual)
                own += error * error
            right[split, actual] += weight * (label == actual)
            labelled[split, label] += weight
            confusion[actual, label] += weight
            squared += weight * own
            # Rows of weight one share a logarithm, for as long as their product is safe from underflow.
            chance = max(probabilities[row, actual], _LEAST_PROBABILITY)
            if weight == 1 and product > 1e-280:
                product *= chance
            elif weight == 1:
                log_loss, product = log_loss - np.log(product), chance
            else:
                log_loss -= weight * np.log(chance)
            cost += weight * costs[actual, label]
        losses[split, 0] = squared / 2 if len(costs) == 2 else squared
        losses[split, 1], losses[split, 2] = log_loss - np.log(product), cost


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return np.divide(top, bottom, out=np.full(top.shape, np.nan), where=bottom > 0)


def mean_of_known(values: np.ndarray) -> np.ndarray:
    known = ~np.isnan(values)
    return _ratio(values.sum(axis=-1, where=known), known.sum(axis=-1))
