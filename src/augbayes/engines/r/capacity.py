"""Refuse work that would stall R. bnlearn holds every table in full, however few of its cells are used."""

from collections.abc import Iterable, Sequence
from math import prod

from augbayes.core.counts import Counts
from augbayes.core.search import Search
from augbayes.engines.native import NativeEngine
from augbayes.engines.r.errors import RCapacityError

# Cells in one table, or in all the tables that a search tries for one node in one step.
R_CELLS = 100_000_000


def check_families(sizes: Sequence[int], families: Iterable[tuple[int, Sequence[int]]]) -> None:
    for child, parents in families:
        _check(sizes[child] * prod(sizes[parent] for parent in parents))


def check_tree(sizes: Sequence[int]) -> None:
    *features, classes = sizes
    if len(features) > 1:
        _check(classes * max(features) ** 2)


def check_search(counts: Counts, search: Search, nodes: int) -> None:
    """Where tables could grow too large, a native search, which is quick and takes the same path, tells."""
    sizes = [int(size) for size in counts.sizes[:nodes]]
    _check(max(sizes) * (sum(sizes) - max(sizes)))
    # A penalty on parameters keeps a table no larger than about the number of rows.
    penalised = search.score.method in ("aic", "bic") and not search.whitelist
    largest = max(sizes) * max(counts.total, 1) if penalised else prod(sizes)
    if min(largest, prod(sizes)) * sum(sizes) <= R_CELLS:
        return
    for child, parents in enumerate(NativeEngine().climb(counts, search, nodes)):
        family = [sizes[variable] for variable in (child, *parents)]
        full = search.max_parents is not None and len(parents) >= search.max_parents
        _check(prod(family) * (1 if full else max(sum(sizes) - sum(family), 1)))


def _check(cells: int) -> None:
    if cells > R_CELLS:
        raise RCapacityError(
            f"bnlearn would need tables of more than {R_CELLS:,} cells. Drop the columns with many levels, "
            "allow fewer parents, or choose the native engine."
        )
