"""Training rows in a form that does not depend on their order, or on how repeats were written."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from augbayes.data.columns import Features

_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Draw(NamedTuple):
    """Some of the cases, with weights under which they stand for all."""

    rows: np.ndarray
    labels: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True, eq=False)
class Cases:
    """`units` is the part of each weight that is one observation, and that leave-one-out removes."""

    features: Features
    labels: np.ndarray
    weights: np.ndarray
    units: np.ndarray
    n_classes: int

    @cached_property
    def class_weights(self) -> np.ndarray:
        return np.bincount(self.labels, self.weights, self.n_classes)

    @property
    def total(self) -> float:
        return float(self.class_weights.sum())

    @cached_property
    def _chances(self) -> tuple[np.ndarray, np.ndarray]:
        """Each case's stretch of a line, as its end and its length for each unit of weight."""
        stretch = self.class_weights[self.labels] ** -0.5
        return np.cumsum(self.weights * stretch), stretch

    def draw(self, size: float, generator: np.random.Generator) -> Draw:
        """A stratified sample that favours rare classes, or every case if `size` covers them."""
        if size >= self.total:
            return Draw(np.arange(len(self.labels)), self.labels, self.weights)
        size = int(np.ceil(size))
        ends, stretch = self._chances
        points = (np.arange(size) + generator.random(size)) * (ends[-1] / size)
        rows, hits = np.unique(np.searchsorted(ends[:-1], points), return_counts=True)
        weights = hits / stretch[rows]
        return Draw(rows, self.labels[rows], weights * (size / weights.sum()))


def gather_cases(features: Features, labels: np.ndarray, n_classes: int, weights: np.ndarray | None) -> Cases:
    """Whole weights count copies of a row. Others say how much a row matters, and are scaled to average 1."""
    weights = np.ones(len(labels)) if weights is None else np.asarray(weights, np.float64)
    kept = np.flatnonzero(weights)
    keys, weights = _row_keys(features, labels)[kept], weights[kept]
    if (weights == np.rint(weights)).all():
        _, first, copy_of = np.unique(keys, return_index=True, return_inverse=True)
        rows, weights, units = kept[first], np.bincount(copy_of, weights), np.ones(len(first))
    else:
        order = np.lexsort((weights, keys))
        rows, weights = kept[order], weights[order] / weights.mean()
        units = weights
    return Cases(features.take(rows), labels[rows].astype(np.intp), weights, units, n_classes)


def _row_keys(features: Features, labels: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each row. Sorting by it brings copies together and shuffles the rest."""
    keys = np.ones(len(labels), np.uint64)
    for values in (*features.values, labels):
        if values.dtype.kind == "f":
            # Zero and NaN each have more than one bit pattern.
            keys ^= np.where(np.isnan(values), np.nan, values + 0.0).view(np.uint64)
        else:
            keys ^= values.astype(np.uint64)
        keys ^= keys >> 32
        keys *= _MIXER
        keys ^= keys >> 29
    return keys
