"""The training rows of each fold, arranged so that folds share their counting."""

from functools import cached_property

import numpy as np

from augbayes.classifiers.training import Rows
from augbayes.core.counts import Counts
from augbayes.data.coding import Binning, Coding
from augbayes.data.columns import Column, Features


class Partition:
    """One repeat's split of the rows. They are sorted by fold, so each held-out part is one range."""

    def __init__(self, rows: Rows, fold_of: np.ndarray, folds: int) -> None:
        self.rows, self.fold_of = rows, fold_of
        self.sorted = rows.take(np.argsort(fold_of, kind="stable"))
        self.edges = [0, *np.bincount(fold_of, minlength=folds).cumsum().tolist()]


class Fold:
    """The `Training` of one fold. Levels are those of all the rows; bins are learned from its own."""

    def __init__(self, partition: Partition, fold: int) -> None:
        self._partition, self._fold = partition, fold
        self._start, self._stop = partition.edges[fold : fold + 2]
        self._stores: dict[Binning, tuple[Coding, Counts]] = {}

    @property
    def columns(self) -> tuple[Column, ...]:
        return self._partition.rows.columns

    @property
    def classes(self) -> np.ndarray:
        return self._partition.rows.classes

    @property
    def held_out(self) -> Features:
        return self._partition.sorted.features.take(slice(self._start, self._stop))

    @cached_property
    def rows(self) -> Rows:
        kept, weights = self._partition.fold_of != self._fold, self._partition.rows.weights
        return self._partition.rows.take(np.flatnonzero(kept if weights is None else kept & (weights > 0)))

    def counted(self, binning: Binning, jobs: int | None = None) -> tuple[Coding, Counts]:
        # Bins differ from fold to fold. Subtracting weights would leave rounding dust in empty cells.
        if self._partition.rows.weights is not None or any(column.levels is None for column in self.columns):
            return self.rows.counted(binning, jobs)
        if binning not in self._stores:
            coding, whole = self._partition.sorted.counted(binning, jobs)
            self._stores[binning] = coding, whole.without(self._start, self._stop)
        return self._stores[binning]
