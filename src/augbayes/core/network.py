"""Bayesian networks over coded variables: the type of learned models and of known truths alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

import numpy as np

from augbayes.base import limits
from augbayes.base.errors import AugbayesError
from augbayes.core.graph import Parents


def check_cells(cells: float, what: str) -> None:
    if cells > limits.TABLE_CELLS:
        raise AugbayesError(
            f"{what} would need {cells:,.0f} cells and the limit is {limits.TABLE_CELLS:,}. "
            "Drop or group the columns with the most levels, or use fewer columns or parents."
        )


@dataclass(frozen=True, eq=False)
class Table:
    """P(child | parents), shaped (*parent sizes, child size)."""

    child: int
    parents: tuple[int, ...]
    probabilities: np.ndarray

    def dense(self, sizes: Sequence[int]) -> "Table":
        return self


@dataclass(frozen=True, eq=False)
class SparseTable:
    """A row of P(child | parents) for each parent configuration that was observed.

    `keys` are those configurations' sorted positions in the dense table. Any other configuration
    reads `fallback`, whose parents are the first few of these.
    """

    child: int
    parents: tuple[int, ...]
    keys: np.ndarray
    probabilities: np.ndarray
    fallback: "Table | SparseTable"

    def dense(self, sizes: Sequence[int]) -> Table:
        shape = [sizes[variable] for variable in (*self.parents, self.child)]
        check_cells(prod(shape), "A full table")
        rows = rows_at(self.fallback, np.arange(prod(shape[:-1])), self.parents, sizes)
        rows[self.keys] = self.probabilities
        return Table(self.child, self.parents, rows.reshape(shape))


AnyTable = Table | SparseTable


def rows_at(table: AnyTable, keys: np.ndarray, parents: tuple[int, ...], sizes: Sequence[int]) -> np.ndarray:
    """The table's distributions at configurations of `parents`, which begin with its own."""
    own = keys // prod(sizes[parent] for parent in parents[len(table.parents) :])
    if isinstance(table, Table):
        return table.probabilities.reshape(-1, sizes[table.child])[own]
    rows = rows_at(table.fallback, own, table.parents, sizes)
    stored = np.isin(own, table.keys)
    rows[stored] = table.probabilities[np.searchsorted(table.keys, own[stored])]
    return rows


@dataclass(frozen=True, eq=False)
class Network:
    """`tables[i]` is the table of variable i."""

    sizes: tuple[int, ...]
    tables: tuple[AnyTable, ...]

    @property
    def parents(self) -> Parents:
        return tuple(table.parents for table in self.tables)
