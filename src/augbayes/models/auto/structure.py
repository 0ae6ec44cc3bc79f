"""Draw k-dependence structures that favour informative features and strong dependencies."""

from dataclasses import dataclass

import numpy as np

from augbayes.base.jit import filling_kernel
from augbayes.models.auto.distinct_rows import Draw
from augbayes.models.auto.quantiser import CellLayout, recode

# Information is measured on a few bins, or on a column's commonest levels.
_AFFINITY_BINS = 4.0
_AFFINITY_LEVELS = 16
# Bounds on the work of measuring every pair. The least informative features get no arcs.
_MOST_LINKED = 256
_PAIR_CELLS = 8_000_000
# The powers of its class information with which a feature comes early, and is chosen as a parent.
_ORDER_POWER = 1.2
_PARENT_POWER = 0.4
_PARENT_NOISE = 0.7


@dataclass(frozen=True, eq=False)
class Affinities:
    """`relevance` is each feature's log information about the class, by which those in use are `ranked`.

    affinity[i, j] is the log of how much linked[i] wants linked[j] as a parent.
    """

    relevance: np.ndarray
    ranked: np.ndarray
    linked: np.ndarray
    affinity: np.ndarray

    def draw_parents(
        self,
        sizes: np.ndarray,
        parent_sizes: np.ndarray,
        most_parents: int,
        most_cells: int,
        generator: np.random.Generator,
    ) -> np.ndarray:
        """parents[feature] in the order taken, padded with -1."""
        # The largest of log weights plus Gumbel noise is a draw in proportion to the weights.
        earliness = _ORDER_POWER * self.relevance[self.linked] + generator.gumbel(size=len(self.linked))
        wishes = self.affinity + _PARENT_NOISE * generator.gumbel(size=self.affinity.shape)
        parents = np.full((len(sizes), most_parents), -1)
        _take_parents(self.linked, earliness, wishes, sizes, parent_sizes, most_cells, parents)
        return parents


def measure_affinities(cells: CellLayout, coded: np.ndarray, draw: Draw, n_classes: int) -> Affinities:
    columns = len(coded)
    bins = cells.bins(np.full(columns, _AFFINITY_BINS), np.zeros(columns))
    of_cell, sizes = cells.commonest(bins, _AFFINITY_LEVELS)
    codes = recode(coded, draw.rows, cells.offsets, of_cell)
    keys = (own.astype(np.intp) * n_classes + draw.labels for own in codes)
    tallies = np.array([np.bincount(own, draw.weights, _AFFINITY_LEVELS * n_classes) for own in keys])
    by_class = tallies.reshape(columns, -1, n_classes) / draw.weights.sum()
    information = (
        _bits(by_class).sum(axis=(1, 2))
        - _bits(by_class.sum(axis=2)).sum(axis=1)
        - _bits(by_class[0].sum(axis=0)).sum()
    )
    relevance = np.log(information.clip(0) + 1e-4)
    ranked = cells.used[np.argsort(-relevance[cells.used], kind="stable")]
    # A monotone feature has no arcs, so that all of its effect lies in one table.
    linked = ranked[cells.signs[ranked] == 0][:_MOST_LINKED]
    linked = linked[np.cumsum(sizes[linked]) ** 2 * n_classes <= 2 * _PAIR_CELLS]
    dependence = _dependence(codes[linked], sizes[linked], draw)
    affinity = np.log(dependence + 1 / len(draw.rows)) + _PARENT_POWER * relevance[linked]
    return Affinities(relevance, ranked, linked, affinity)


def _bits(shares: np.ndarray) -> np.ndarray:
    return shares * np.log2(np.maximum(shares, 1e-30))


def _dependence(codes: np.ndarray, sizes: np.ndarray, draw: Draw) -> np.ndarray:
    """I(a; b | class) for each pair. On so few rows a matrix product counts as fast as a kernel would."""
    # Sums of whole numbers are exact, however BLAS shares them among its threads.
    weights = np.ceil(draw.weights / draw.weights.mean() * 256).astype(np.float32)
    starts = np.cumsum(sizes) - sizes
    shares = weights.astype(np.float64) / weights.sum()
    indicators = np.zeros((len(shares), sizes.sum()), np.float32)
    indicators[np.arange(len(shares)), codes + starts[:, None]] = 1
    terms = np.zeros((sizes.sum(), sizes.sum()), np.float32)
    for label in np.unique(draw.labels):
        part = indicators[draw.labels == label]
        terms += _bits(part.T @ (part * weights[draw.labels == label, None]) / weights.sum())
    pairs = np.add.reduceat(np.add.reduceat(terms, starts, axis=1, dtype=float), starts)
    singles = pairs.diagonal()
    return (pairs - singles - singles[:, None] + _bits(np.bincount(draw.labels, shares)).sum()).clip(0)


@filling_kernel
def _take_parents(
    linked: np.ndarray,
    earliness: np.ndarray,
    wishes: np.ndarray,
    sizes: np.ndarray,
    parent_sizes: np.ndarray,
    most_cells: int,
    parents: np.ndarray,
) -> None:
    """Give each linked feature the earlier ones that it wants most and that keep its table small enough."""
    for index, child in enumerate(linked):
        cells = sizes[child]
        for depth in range(parents.shape[1] if cells > 1 else 0):
            best, strongest = -1, -np.inf
            for other, parent in enumerate(linked):
                fits = cells < cells * parent_sizes[parent] <= most_cells
                if wishes[index, other] > strongest and earliness[other] > earliness[index] and fits:
                    best, strongest = other, wishes[index, other]
            if best < 0:
                break
            parents[child, depth], wishes[index, best] = linked[best], -np.inf
            cells *= parent_sizes[linked[best]]
