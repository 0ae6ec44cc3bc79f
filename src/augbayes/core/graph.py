"""Directed acyclic graphs over variables 0 to n - 1, held as each variable's parents."""

from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter

import numpy as np

from augbayes.base.errors import AugbayesError
from augbayes.data.columns import column_position

Arc = tuple[int, int]
NamedArcs = Sequence[tuple[str | int, str | int]]
Parents = tuple[tuple[int, ...], ...]


def arcs_of(parents: Parents) -> list[Arc]:
    return [(parent, child) for child, own in enumerate(parents) for parent in own]


def parents_of(arcs: Iterable[Arc], variables: int) -> Parents:
    found: list[set[int]] = [set() for _ in range(variables)]
    for parent, child in arcs:
        found[child].add(parent)
    parents = tuple(tuple(sorted(own)) for own in found)
    topological_order(parents)
    return parents


def topological_order(parents: Parents) -> list[int]:
    try:
        return list(TopologicalSorter(dict(enumerate(parents))).static_order())
    except CycleError:
        raise AugbayesError("The arcs form a cycle. Remove or reverse one of them.") from None


def numbered_arcs(arcs: NamedArcs | None, names: Sequence[str]) -> tuple[Arc, ...]:
    """From pairs, or from a DataFrame with a column of parents and one of children."""
    numbered = []
    for arc in () if arcs is None else arcs.to_numpy() if hasattr(arcs, "to_numpy") else arcs:
        if not isinstance(arc, tuple | list | np.ndarray) or len(arc) != 2:
            raise AugbayesError(f"{arc!r} is not an arc. Give a list of (parent, child) pairs.")
        numbered.append((column_position(arc[0], names), column_position(arc[1], names)))
    return tuple(numbered)
