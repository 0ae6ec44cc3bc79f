"""Count stores over rows that are elsewhere. Each request is a pass over them, merged block by block."""

from collections.abc import Callable, Sequence
from math import prod
from operator import methodcaller
from typing import Any, Protocol

import numpy as np

from augbayes.core.counts import Cells, Counts, Query, Scope
from augbayes.core.network import check_cells
from augbayes.data.sample import Sample

# A store's answers to one request: arrays of counts, or Cells.
Answers = list[Any]


class Passes(Protocol):
    """The rows behind several stores, such as the training rows of each fold."""

    def ask(self, request: Callable[[Counts], Answers]) -> list[Answers]:
        """For each store, the request's answers on its rows."""

    def sample(self, store: int) -> Sample: ...

    def missing_as_level(self, store: int) -> Counts: ...


def add_answers(ours: Answers, theirs: Answers) -> Answers:
    return [_added(a, b) if isinstance(a, Cells) else a + b for a, b in zip(ours, theirs, strict=True)]


def _added(ours: Cells, theirs: Cells) -> Cells:
    keys = np.union1d(ours.keys, theirs.keys)
    counts = np.zeros(len(keys))
    for part in (ours, theirs):
        counts[np.searchsorted(keys, part.keys)] += part.counts
    return Cells(keys, counts)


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

    def _count_cells(self, scopes: Sequence[Scope]) -> list[Cells]:
        if wanted := [scope for scope in scopes if scope not in self._shared]:
            self._ask(wanted, methodcaller("cells", wanted))
        return [self._shared[scope][self._position] for scope in scopes]

    def _ask(self, wanted: Sequence[Any], request: Callable[[Counts], Answers]) -> None:
        self._shared.update(zip(wanted, zip(*self._passes.ask(request), strict=True), strict=True))
