"""Count stores over rows that are elsewhere. Each request is a pass over them, merged block by block."""

from collections.abc import Callable, Sequence
from math import prod
from operator import methodcaller
from typing import Any, Protocol

import numpy as np

from augbayes.core.counts import Counts, Observed, Query, Scope
from augbayes.core.network import check_cells
from augbayes.data.sample import Sample

# A store's answers to one request: arrays of counts, or Observed tables.
Answers = list[Any]


class Passes(Protocol):
    """The rows behind several stores, such as the training rows of each fold."""

    def ask(self, request: Callable[[Counts], Answers]) -> list[Answers]:
        """For each store, the request's answers on its rows."""

    def sample(self, store: int) -> Sample: ...

    def missing_as_level(self, store: int) -> Counts: ...


def add_answers(ours: Answers, theirs: Answers) -> Answers:
    return [_added(a, b) if isinstance(a, Observed) else a + b for a, b in zip(ours, theirs, strict=True)]


def _added(ours: Observed, theirs: Observed) -> Observed:
    keys = np.union1d(ours.keys, theirs.keys)
    check_cells(len(keys) * ours.counts.shape[1], "A table")
    counts = np.zeros((len(keys), ours.counts.shape[1]))
    for part in (ours, theirs):
        counts[np.searchsorted(keys, part.keys)] += part.counts
    return Observed(keys, counts)


def merged_stores(passes: Passes, sizes: Sequence[Scope], totals: Sequence[float]) -> list[Counts]:
    """What one store is asked is counted for all of them, as the others will mostly ask the same."""
    stores: list[Counts] = []
    answers: dict[Any, tuple[Any, ...]] = {}
    for own, total in zip(sizes, totals, strict=True):
        stores.append(_Merged(own, total, passes, stores, answers))
    return stores


class _Merged(Counts):
    def __init__(
        self,
        sizes: Scope,
        total: float,
        passes: Passes,
        stores: list[Counts],
        answers: dict[Any, tuple[Any, ...]],
    ) -> None:
        super().__init__(sizes, total)
        self._passes, self._stores, self._shared = passes, stores, answers
        self._position = len(stores)

    @property
    def sample(self) -> Sample:
        return self._passes.sample(self._position)

    def missing_as_level(self) -> Counts:
        return self._passes.missing_as_level(self._position)

    def _count(self, queries: Sequence[Query]) -> list[np.ndarray]:
        if wanted := [query for query in queries if query not in self._shared]:
            cells = sum(prod(store.shape(query)) for store in self._stores for query in wanted)
            check_cells(cells, "The count tables of all the folds")
            self._ask(wanted, methodcaller("crosses", wanted))
        return [self._shared[query][self._position] for query in queries]

    def _count_observed(self, scopes: Sequence[Scope]) -> list[Observed]:
        if wanted := [scope for scope in scopes if scope not in self._shared]:
            self._ask(wanted, methodcaller("observed", wanted))
        return [self._shared[scope][self._position] for scope in scopes]

    def _ask(self, wanted: Sequence[Any], request: Callable[[Counts], Answers]) -> None:
        self._shared.update(zip(wanted, zip(*self._passes.ask(request), strict=True), strict=True))
