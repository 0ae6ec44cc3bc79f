"""From counts to conditional probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, prod
from numbers import Real
from typing import Any

import numpy as np

from augbayes.base.errors import AugbayesError, check_choice
from augbayes.base.jit import summing_kernel
from augbayes.base.limits import check_cells
from augbayes.counts.store import Counts, Scope
from augbayes.networks.network import CPT, AnyCPT, SparseCPT, rows_at

Family = tuple[int, Scope]

METHODS = ("alpha", "bdeu", "none", "hierarchical", "m-estimate")
# The strengths that a table chooses among.
_STRENGTHS = 2.0 ** np.arange(21)


@dataclass(frozen=True)
class Smoothing:
    """Every method is (n + mass * prior) / (N + mass) for a distribution with N rows, n of them in the cell.

    alpha: `strength` rows are added to each cell.
    bdeu: `strength` rows are spread over the whole table.
    m-estimate: `strength` rows are spread over each distribution.
    hierarchical: `strength` rows follow the estimate made without the last parent. With a strength of
        "auto", each table takes the one under which its counts are most likely.
    none: maximum likelihood, and uniform where no row has the parents' values.
    """

    method: str = "alpha"
    strength: float | str = 1.0

    def __post_init__(self) -> None:
        check_choice("smoothing method", self.method, METHODS)
        if not self.adapts and not (isinstance(self.strength, Real) and 0 <= self.strength < inf):
            raise AugbayesError(
                f"The smoothing strength (alpha) is {self.strength!r}. Give a number, 0 or more, "
                "or 'auto' with smoothing='hierarchical'."
            )

    @property
    def adapts(self) -> bool:
        return self.backs_off and isinstance(self.strength, str) and self.strength == "auto"

    @property
    def backs_off(self) -> bool:
        return self.method == "hierarchical"

    def mass(self, configurations: int | np.ndarray, levels: int | np.ndarray) -> float | np.ndarray:
        """A search that scores many tables takes a strength of "auto" for 1."""
        strength = 1.0 if self.adapts else float(self.strength)
        if self.method == "alpha":
            return strength * levels
        if self.method == "bdeu":
            return strength / configurations
        return 0.0 if self.method == "none" else strength


UNSMOOTHED = Smoothing("none")


def blend(
    cell: np.ndarray, total: np.ndarray, mass: float | np.ndarray, prior: float | np.ndarray
) -> np.ndarray:
    # Where there are no rows and no mass, a mass of one gives the prior.
    mass = mass if isinstance(mass, float) and mass > 0 else np.where(total + mass > 0, mass, 1.0)
    return (cell + mass * prior) / (total + mass)


def estimate_tables(counts: Counts, families: Sequence[Family], smoothing: Smoothing) -> list[AnyCPT]:
    """A table for each (child, parents). Hierarchical smoothing drops the parents from last to first."""
    chains = [_chain(child, parents, smoothing) for child, parents in families]
    scopes = [scope for chain in chains for scope in chain]
    dense = [scope for scope in scopes if counts.is_dense(scope)]
    sparse = [scope for scope in scopes if not counts.is_dense(scope)]
    occurring = dict(zip(sparse, counts.observed(sparse), strict=True)) if sparse else {}
    cells = dict(zip(dense, counts.tables(dense), strict=True)) if smoothing.backs_off else {}
    ready = {} if smoothing.backs_off else _smoothed_together(counts, dense, smoothing)

    def estimate(scope: Scope, coarser: AnyCPT | None) -> AnyCPT:
        parents, child, levels = scope[:-1], scope[-1], counts.sizes[scope[-1]]

        def smoothed(table: np.ndarray, prior: float | np.ndarray) -> np.ndarray:
            totals = table.sum(axis=-1, keepdims=True)
            if smoothing.adapts:
                return blend(table, totals, likeliest_mass(table, totals, prior), prior)
            return blend(table, totals, smoothing.mass(counts.configurations(parents), levels), prior)

        if scope in cells:
            prior = 1 / levels if coarser is None else coarser.probabilities[..., None, :]
            return CPT(child, parents, smoothed(cells[scope], prior))
        keys, rows = occurring[scope]
        fallback = coarser or CPT(child, (), np.full(levels, 1 / levels))
        priors = rows_at(fallback, keys, parents, counts.sizes)
        return SparseCPT(child, parents, keys, smoothed(rows, priors), fallback)

    tables = []
    for first, *finer in chains:
        table = ready.get(first) or estimate(first, None)
        for scope in finer:
            table = estimate(scope, table)
        tables.append(table)
    return tables


def _smoothed_together(counts: Counts, scopes: list[Scope], smoothing: Smoothing) -> dict[Scope, CPT]:
    """The tables are laid end to end, since a call takes longer than the arithmetic of a small one."""
    shapes = [[counts.sizes[variable] for variable in scope] for scope in scopes]
    check_cells(cells := sum(map(prod, shapes)), "The count tables")
    flat, runs, end, tables = np.empty(cells), list[Any](), 0, []
    for shape in shapes:
        start, end, levels = end, end + prod(shape), shape[-1]
        tables.append(flat[start:end].reshape(shape))
        runs += end, levels, smoothing.mass((end - start) // levels, levels)
    counts.fill(scopes, tables)
    _blend_evenly(flat, np.array(runs, np.float64).reshape(-1, 3))
    return {scope: CPT(scope[-1], scope[:-1], table) for scope, table in zip(scopes, tables, strict=True)}


@summing_kernel
def _blend_evenly(cells: np.ndarray, tables: np.ndarray) -> None:
    """`blend` with a uniform prior, in place. Each row of `tables` has one's end, levels and mass."""
    start = 0
    for table in range(len(tables)):
        while start < tables[table, 0]:
            own, total = cells[start : start + int(tables[table, 1])], 0.0
            for level in range(len(own)):
                total += own[level]
            mass = tables[table, 2] if total + tables[table, 2] > 0 else 1.0
            for level in range(len(own)):
                own[level] = (own[level] + mass * (1 / len(own))) / (total + mass)
            start += len(own)


def likeliest_mass(table: np.ndarray, totals: np.ndarray, prior: float | np.ndarray) -> float:
    """Empirical Bayes: the mass of the Dirichlet about `prior` that gives the counts most likelihood."""
    from scipy.special import gammaln

    occur = (table > 0) & (np.asarray(prior) > 0)
    cells, shares, totals = table[occur], np.broadcast_to(prior, table.shape)[occur], totals[totals > 0]
    # A large table's likelihood is worked out for one mass at a time, to save memory.
    parts = np.split(_STRENGTHS[:, None], 1 if len(cells) < 10_000 else len(_STRENGTHS))
    likelihoods = np.concatenate(
        [
            (gammaln(cells + mass * shares) - gammaln(mass * shares)).sum(axis=1)
            - (gammaln(totals + mass) - gammaln(mass)).sum(axis=1)
            for mass in parts
        ]
    )
    # Where the counts cannot tell, as with one row in each distribution, the strongest is the safest.
    return float(_STRENGTHS[likelihoods >= likelihoods.max() - 1e-3][-1])


def _chain(child: int, parents: Scope, smoothing: Smoothing) -> list[Scope]:
    if not smoothing.backs_off:
        return [(*parents, child)]
    return [(*parents[:depth], child) for depth in range(len(parents) + 1)]
