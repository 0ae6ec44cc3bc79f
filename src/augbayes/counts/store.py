"""The count store. Scores, information and probabilities all read counts from here, never rows.

A row is left out of each table that holds a variable it misses.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate
from math import prod
from typing import Any, NamedTuple

import numpy as np

from augbayes.base.errors import AugbayesError
from augbayes.base.limits import check_cells
from augbayes.columns.sample import Sample

Scope = tuple[int, ...]

# A table with more cells than this keeps only the parent configurations that occur.
DENSE_CELLS = 1 << 20


class Query(NamedTuple):
    """Every configuration of `given`, crossed with every level of each of the variables low to high - 1."""

    given: Scope
    low: int
    high: int


class SparseCounts(NamedTuple):
    """The sorted positions, in a scope's full table, of the cells that occur, and their counts."""

    keys: np.ndarray
    counts: np.ndarray


class Observed(NamedTuple):
    """The sorted positions of the configurations that occur, and for each a row of counts by level."""

    keys: np.ndarray
    counts: np.ndarray


class Counts(ABC):
    """Answers queries, and remembers each answer, so that models share their counting."""

    def __init__(self, sizes: Scope) -> None:
        self.sizes = sizes
        self.offsets = tuple(accumulate(sizes, initial=0))
        self._crosses: dict[Scope, list[tuple[Query, np.ndarray]]] = {}
        self._cells: dict[Scope, SparseCounts] = {}

    @property
    @abstractmethod
    def total(self) -> float:
        """The number of rows, or the sum of their weights."""

    @property
    def rows(self) -> float:
        """The number of rows, where that is known apart from their weights."""
        return self.total

    @property
    @abstractmethod
    def sample(self) -> Sample:
        """The rows behind the counts or, where they do not fit in memory, a random part of them."""

    @cached_property
    def held_shares(self) -> np.ndarray:
        """For each variable, the share of the rows that have it. It is exactly 1 where all do."""
        held = np.add.reduceat(self.cross(Query((), 0, len(self.sizes)))[0], self.offsets[:-1])
        return np.where(held > held[-1] * (1 - 1e-9), 1.0, held / held[-1])

    @cached_property
    def is_complete(self) -> bool:
        return bool(self.held_shares.min() == 1)

    @abstractmethod
    def missing_as_level(self) -> "Counts":
        """The counts of the same rows, with one more level for each variable that has missing values."""

    @abstractmethod
    def _count(self, queries: Sequence[Query]) -> Iterable[np.ndarray]:
        """Count what is not remembered. Each answer is stored as it is yielded, so later ones can use it."""

    @abstractmethod
    def _count_cells(self, scopes: Sequence[Scope]) -> list[SparseCounts]: ...

    @cached_property
    def size_array(self) -> np.ndarray:
        return np.array(self.sizes)

    def configurations(self, scope: Iterable[int]) -> int:
        return prod(map(self.sizes.__getitem__, scope))

    def shape(self, query: Query) -> tuple[int, int]:
        given, low, high = query
        configurations = 1
        for variable in given:
            configurations *= self.sizes[variable]
        return configurations, self.offsets[high] - self.offsets[low]

    def known(self, query: Query) -> np.ndarray | None:
        given, low, high = query
        for (_, first, last), counts in self._crosses.get(given, ()):
            if first == low and high == last:
                return counts
            if first <= low and high <= last:
                origin = self.offsets[first]
                return counts[:, self.offsets[low] - origin : self.offsets[high] - origin]
        return None

    def crosses(self, queries: Sequence[Query]) -> list[np.ndarray]:
        """Answer several queries with one request to the source. Do not write to the answers."""
        answers: dict[Query, Any] = {query: self.known(query) for query in queries}
        if wanted := [query for query, answer in answers.items() if answer is None]:
            check_cells(sum(map(prod, map(self.shape, wanted))), "The count tables")
            for query, counts in zip(wanted, self._count(wanted), strict=True):
                answers[query] = self._remember(query, counts)
        return [answers[query] for query in queries]

    def cross(self, query: Query) -> np.ndarray:
        if (answer := self.known(query)) is not None:
            return answer
        check_cells(prod(self.shape(query)), "The count tables")
        [answer] = self._count([query])
        return self._remember(query, answer)

    def cross_each(self, variables: int) -> None:
        """Cross each of the first variables with them all, in one request that counts each pair once."""
        queries = [Query((variable,), variable, variables) for variable in range(variables)]
        square, edges = np.empty((self.offsets[variables],) * 2), self.offsets
        for at, counts in enumerate(self.crosses([Query((), 0, variables), *queries])[1:]):
            own, later = slice(edges[at], edges[at + 1]), slice(edges[at], None)
            square[own, later], square[later, own] = counts, counts.T
            if self.known(whole := Query((at,), 0, variables)) is None:
                self._remember(whole, square[own])

    def _remember(self, query: Query, counts: np.ndarray) -> np.ndarray:
        self._crosses.setdefault(query.given, []).append((query, counts))
        return counts

    def forget(self) -> None:
        """Free the remembered answers."""
        self._crosses.clear()
        self._cells.clear()

    def tables(self, scopes: Sequence[Scope]) -> list[np.ndarray]:
        """The joint counts of each scope, with an axis for each of its variables."""
        plans = [_plan(scope, len(self.sizes) - 1) for scope in scopes]
        size = self.sizes.__getitem__
        return [
            counts.reshape(*map(size, order)).transpose(axes)
            for (_, order, axes), counts in zip(plans, self.crosses([plan[0] for plan in plans]), strict=True)
        ]

    def fill(self, scopes: Sequence[Scope], tables: Sequence[np.ndarray]) -> None:
        """Write each scope's counts to the caller's own table."""
        for table, counts in zip(tables, self.tables(scopes), strict=True):
            table[...] = counts

    def table(self, scope: Scope) -> np.ndarray:
        return self.tables([tuple(scope)])[0]

    def is_dense(self, scope: Scope) -> bool:
        return len(scope) == 1 or self.configurations(scope) <= DENSE_CELLS

    def cells(self, scopes: Sequence[Scope], sort: bool = False) -> list[SparseCounts]:
        """Each scope's table without its empty cells, so that it never outgrows the rows.

        Small tables are counted whole and remembered, unless `sort` says that there are too many of them.
        """
        wanted = [scope for scope in dict.fromkeys(scopes) if scope not in self._cells]
        if any(self.configurations(scope) >= 2**62 for scope in wanted):
            raise AugbayesError("A variable has too many parents to index their values. Allow fewer parents.")
        last = len(self.sizes) - 1
        small = [
            s for s in wanted if (self.is_dense(s) and not sort) or self.known(_plan(s, last)[0]) is not None
        ]
        found = {scope: _occurring(table) for scope, table in zip(small, self.tables(small), strict=True)}
        if large := [scope for scope in wanted if scope not in found]:
            self._cells.update(zip(large, self._count_cells(large), strict=True))
        return [found[scope] if scope in found else self._cells[scope] for scope in scopes]

    def observed(self, scopes: Sequence[Scope]) -> list[Observed]:
        """For each scope, the counts of its last variable where the others take values that occur."""
        pairs = zip(scopes, self.cells(scopes), strict=True)
        return [_by_configuration(cells, self.sizes[scope[-1]]) for scope, cells in pairs]


@lru_cache(maxsize=4096)
def _plan(scope: Scope, last: int) -> tuple[Query, Scope, Scope]:
    """The query that holds a scope's table, its variables in order, and the axis of each of the scope's."""
    # Every scope is asked for in one order, with the class first, so it can reuse the counts of pairs.
    order = tuple(sorted(scope, key=lambda variable: -1 if variable == last else variable))
    return Query(order[:-1], order[-1], order[-1] + 1), order, tuple(map(order.index, scope))


def _occurring(table: np.ndarray) -> SparseCounts:
    flat = table.ravel()
    keys = np.flatnonzero(flat)
    return SparseCounts(keys, flat[keys])


def _by_configuration(cells: SparseCounts, levels: int) -> Observed:
    keys, row = np.unique(cells.keys // levels, return_inverse=True)
    check_cells(len(keys) * levels, "A table")
    counts = np.zeros((len(keys), levels))
    counts[row, cells.keys % levels] = cells.counts
    return Observed(keys, counts)


def single_queries(variables: int) -> list[Query]:
    """Each variable alone, and then each with the class, which is the last variable."""
    return [Query((), 0, variables), Query((variables - 1,), 0, variables)]


def pair_queries(variables: int) -> list[Query]:
    """The single queries, and then the class and each feature with every later feature."""
    target = variables - 1
    pairs = [Query((target, feature), feature + 1, target) for feature in range(target - 1)]
    return single_queries(variables) + pairs
