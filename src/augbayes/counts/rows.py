"""Count stores over rows in memory: all of them, or runs such as folds and one thread's share."""

import weakref
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, reduce
from itertools import pairwise
from math import prod
from operator import methodcaller

import numpy as np

from augbayes.base.workers import Workers, on_threads
from augbayes.columns.sample import Sample
from augbayes.counts.bitsets import MOST_LEVELS, WORDS_PER_ROW, Bitsets, count_bitsets, pack
from augbayes.counts.histograms import configuration_keys, count_histogram
from augbayes.counts.store import Counts, Query, Scope, SparseCounts

# One histogram increment takes as long as the AND and popcount of about this many words.
_WORDS_PER_INCREMENT = 10
# Below this many rows, or cells, bitsets save too little to pay for packing them and compiling their kernels.
_PACKED_ROWS, _PACKED_CELLS = 400, 50_000
_THREADED_ROWS = 200_000
_LONG_ROWS = 50_000
# Many queries go through about this many rows at a time, whose bitsets then stay in the last cache.
_SHARE_ROWS = 750_000
# Transposing the bitsets pays for itself on a wide query with this many configurations.
_MANY_CONFIGURATIONS = 9
_NO_ROWS = np.empty((0, 0), np.uint64)
_NO_COUNTS = np.empty((0, 0))
_NO_WEIGHTS = np.empty(0)


class RowCounts(Counts):
    def __init__(self, sample: Sample, jobs: int | None = None) -> None:
        super().__init__(sample.sizes)
        self._rows = sample
        self._edges, self._runs, self._length = np.array([0, sample.rows]), 1, sample.rows
        self._jobs = Workers(jobs).local_count
        self._unpacked = [variable for variable, size in enumerate(sample.sizes) if size > MOST_LEVELS]
        is_large = sample.rows >= max(_PACKED_ROWS, _PACKED_CELLS / len(sample.sizes))
        self._may_pack = is_large and sample.weights is None
        self._packed_levels = sum(size for size in sample.sizes if size <= MOST_LEVELS)

    @cached_property
    def total(self) -> float:
        return self._rows.rows if self._rows.weights is None else float(self._rows.weights.sum())

    @property
    def rows(self) -> float:
        return self._rows.rows

    @property
    def sample(self) -> Sample:
        return self._rows

    @cached_property
    def is_complete(self) -> bool:
        # A long table is counted anyway, which saves a pass over it.
        is_short = self._rows.rows < _LONG_ROWS
        return (is_short and bool(self._rows.matrix.min(initial=0) >= 0)) or super().is_complete

    @cached_property
    def _bitsets(self) -> Bitsets:
        return pack(self._rows, self._jobs if self._rows.rows >= _THREADED_ROWS else 1)

    @cached_property
    def _completed(self) -> "RowCounts | None":
        completed = self._rows.missing_as_level()
        return None if completed is self._rows else RowCounts(completed, self._jobs)

    def missing_as_level(self) -> "RowCounts":
        return self._completed or self

    def _prefers_bitsets(self, query: Query, shape: tuple[int, ...]) -> bool:
        given, low, high = query
        if not self._may_pack:
            return False
        if high - low == 1 and self._length < _LONG_ROWS and "_bitsets" not in vars(self):
            return False  # One table does not pay for packing them all.
        if self._unpacked and any(low <= variable < high or variable in given for variable in self._unpacked):
            return False
        rows, configurations, levels = self._length / self._runs, shape[0] / self._runs, shape[1]
        one_pass = configurations * (rows / 64 + 16)
        counting = one_pass * (levels - (high - low))
        if self._by_rows(given, shape):
            counting = min(counting, WORDS_PER_ROW * (rows * (2 + levels // 64) + configurations * levels))
        # Building the configurations' bitsets takes about four passes.
        return 4 * one_pass + counting <= _WORDS_PER_INCREMENT * rows * (high - low + len(given))

    def _by_rows(self, given: Scope, shape: tuple[int, ...]) -> bool:
        if given == (len(self.sizes) - 1,):  # Naive Bayes asks nothing else, so it would not pay.
            return False
        return shape[0] >= _MANY_CONFIGURATIONS * self._runs and 4 * shape[1] > self._packed_levels

    def _count(self, queries: Sequence[Query]) -> Iterable[np.ndarray]:
        is_long = len(queries) > 2 and self._length >= 2 * _SHARE_ROWS
        in_shares = is_long and all(self._prefers_bitsets(query, self.shape(query)) for query in queries)
        if not in_shares and (self._jobs == 1 or self._length < _THREADED_ROWS):
            return map(self._count_one, queries, self._zeros(queries))
        if self._rows.weights is not None:
            # Threads take different queries, not different rows, so that sums of weights keep their order.
            tasks = list(zip(queries, self._zeros(queries), strict=True))
            return on_threads(lambda task: self._count_one(*task), tasks, self._jobs)
        # What the threads share is built first, or each would build its own.
        if packed := [query for query in queries if self._prefers_bitsets(query, self.shape(query))]:
            by_rows = any(self._by_rows(query.given, self.shape(query)) for query in packed)
            _ = self._bitsets.rows if by_rows else self._bitsets
        answers = on_threads(methodcaller("crosses", queries), self._shares, self._jobs)
        return [reduce(np.add, parts) for parts in zip(*answers, strict=True)]

    @cached_property
    def _shares(self) -> list["Runs"]:
        shares = self._jobs if self._jobs > 1 else self._length // _SHARE_ROWS
        edges = np.linspace(self._edges[0], self._edges[-1], shares + 1).astype(int).tolist()
        return [Runs(self, self._edges.clip(start, stop)) for start, stop in pairwise(edges)]

    def _zeros(self, queries: Sequence[Query]) -> Iterator[np.ndarray]:
        """Cut from one array: the system hands over many middling ones page by page, slower than counting."""
        shapes = list(map(self.shape, queries))
        room, start = np.empty(sum(map(prod, shapes))), 0
        for height, width in shapes:
            counts = room[start : (start := start + height * width)]
            counts.fill(0.0)  # Just before it is used, which brings it into the cache.
            yield counts.reshape(height, width)

    def fill(self, scopes: Sequence[Scope], tables: Sequence[np.ndarray]) -> None:
        if any(self._crosses) or self._length >= _LONG_ROWS:
            super().fill(scopes, tables)
            return
        # With no earlier counts to build on, counting in place saves a copy.
        for scope, table in zip(scopes, tables, strict=True):
            table.fill(0.0)
            self._count_one(Query(scope[:-1], scope[-1], scope[-1] + 1), table.reshape(-1, table.shape[-1]))

    def _count_one(self, query: Query, counts: np.ndarray) -> np.ndarray:
        given, low, high = query
        if self._prefers_bitsets(query, shape := counts.shape):
            bits, coarse = self._bitsets, None
            if given and bits.complete[given[-1]]:
                coarse = self.known(Query(given[:-1], low, high))
            coarse = _NO_COUNTS if coarse is None else np.ascontiguousarray(coarse)
            rows = bits.rows if self._by_rows(given, shape) else _NO_ROWS
            where = (np.array(given, np.int64), low, high, self._edges)
            count_bitsets(bits.words, rows, bits.first, bits.complete, *where, coarse, counts)
        else:
            weights = _NO_WEIGHTS if self._rows.weights is None else self._rows.weights
            own, (given, low, high) = self._columns_for(query)
            where = (np.array(given, np.int64), low, high, self._edges)
            sizes = self.size_array if own is self._rows else np.array(own.sizes)
            count_histogram(own.matrix, sizes, weights, *where, counts)
        return counts

    def _columns_for(self, query: Query) -> tuple[Sample, Query]:
        """A narrow query on a long table copies only its own columns, and is renumbered to match."""
        if self._length < _LONG_ROWS or 4 * (len(query.given) + query.high - query.low) > len(self.sizes):
            return self._rows, query
        variables = (*query.given, *range(query.low, query.high))
        return self._rows.of(variables), Query(
            tuple(range(len(query.given))), len(query.given), len(variables)
        )

    def _count_cells(self, scopes: Sequence[Scope]) -> list[SparseCounts]:
        return on_threads(self._sort_cells, scopes, self._jobs)

    def _sort_cells(self, scope: Scope) -> SparseCounts:
        of_row = configuration_keys(self._rows.matrix, self.size_array, scope)
        present = of_row >= 0
        keys, cell = np.unique(of_row[present], return_inverse=True)
        weights = None if self._rows.weights is None else self._rows.weights[present]
        return SparseCounts(keys, np.bincount(cell, weights).astype(np.float64))


class Runs(RowCounts):
    """Runs of an unweighted store's rows, counted from its bitsets. Run i is edges[i] to edges[i + 1].

    An answer holds each run's counts below the last's, as if the run were the first given variable.
    """

    def __init__(self, whole: RowCounts, edges: np.ndarray, jobs: int | None = None) -> None:
        super().__init__(whole.sample, jobs)
        # A proxy, so that a store and its shares do not keep each other, and their bitsets, alive.
        self._whole = weakref.proxy(whole)
        self._edges, self._runs, self._length = edges, len(edges) - 1, int(edges[-1] - edges[0])
        self._may_pack &= self._length >= _PACKED_ROWS * self._runs

    @cached_property
    def _bitsets(self) -> Bitsets:
        return self._whole._bitsets

    def shape(self, query: Query) -> tuple[int, int]:
        configurations, levels = super().shape(query)
        return self._runs * configurations, levels
