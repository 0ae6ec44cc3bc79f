"""A member over binned features: a random k-dependence network with a weight on each back-off step."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from augbayes.models.auto import chains
from augbayes.models.auto.chains import CHILD, CONTEXTS, PARENT, SIZE
from augbayes.models.auto.distinct_rows import Cases, Draw
from augbayes.models.auto.quantiser import CellLayout, recode
from augbayes.models.auto.recipe import Material
from augbayes.models.auto.weights import Prior, fit_weights, strongest_rivals
from augbayes.networks.graph import Arc

_START_WEIGHT = 0.6
_RIVALS = 3
_MOST_BINS = 32
# A table may always have _LEAST_CELLS cells. A member's largest tables share _MEMBER_ENTRIES entries.
_LEAST_CELLS = 600
_MEMBER_ENTRIES = 1 << 20
# In a wide table each feature gets fewer parents, to keep a member near this many arcs.
_MEMBER_ARCS = 256
_BLOCK_CELLS = 1 << 18


@dataclass(frozen=True, eq=False)
class Shape:
    """A member's bins and arcs, which place each row in the tables. `chains` describes the layout."""

    offsets: np.ndarray
    child_bins: np.ndarray
    parent_bins: np.ndarray
    layout: np.ndarray

    @cached_property
    def ends(self) -> np.ndarray:
        """The last step of each chain."""
        is_last = np.ones(len(self.layout), bool)
        is_last[:-1] = self.layout[1:, PARENT] < 0
        return is_last.nonzero()[0]

    @property
    def depths(self) -> np.ndarray:
        """The number of parents in each step."""
        children = self.layout[:, CHILD]
        return np.arange(len(children)) - children.searchsorted(children)

    def bins(self, coded: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each feature as a child and as a parent."""
        as_child = recode(coded, rows, self.offsets, self.child_bins)
        return as_child, recode(coded, rows, self.offsets, self.parent_bins)

    def locate(self, coded: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """cells[step, row]"""
        cells = np.empty((len(self.layout), len(rows)), np.int32)
        chains.locate(self.layout, *self.bins(coded, rows), np.empty(len(rows), np.int32), cells)
        return cells

    def look_up(self, table: np.ndarray, cells: np.ndarray) -> np.ndarray:
        """sums[row, class] over the chains."""
        sums = np.zeros((cells.shape[1], table.shape[1]))
        chains.add_ends(table, cells, self.ends, sums)
        return sums

    def made_monotone(self, table: np.ndarray, cells: CellLayout) -> np.ndarray:
        """The nearest table[cell, class] in which each monotone feature's odds go only its way."""
        if not cells.signs.any():
            return table
        from scipy.optimize import isotonic_regression

        table = table.copy()
        for child, *_, start in self.layout[cells.signs[self.layout[:, CHILD]] != 0].tolist():
            own = np.arange(*self.offsets[child : child + 2])
            own = own[~np.isnan(cells.means[own])]
            mass = np.bincount(self.child_bins[own], cells.shares[own])
            numbers = table[start : start + len(mass)]
            odds = isotonic_regression(
                np.diff(numbers)[:, 0], weights=mass, increasing=cells.signs[child] > 0
            )
            numbers[:] = np.outer(odds.x, [-0.5, 0.5])
        return table

    def blocks(self, rows: int) -> Iterator[np.ndarray]:
        """Runs of rows short enough for their cells to stay in cache."""
        size = max(_BLOCK_CELLS // (len(self.layout) + 1), 256)
        return (np.arange(start, min(start + size, rows)) for start in range(0, rows, size))


@dataclass(frozen=True, eq=False)
class DiscreteMember:
    """table[cell, class] is the weighted log factor of a feature."""

    shape: Shape
    table: np.ndarray

    def scores(self, coded: np.ndarray) -> np.ndarray:
        """[row, class]"""
        shape = self.shape
        blocks = (shape.locate(coded, rows) for rows in shape.blocks(coded.shape[1]))
        return np.concatenate([shape.look_up(self.table, cells) for cells in blocks])

    def add_terms(self, coded: np.ndarray, share: float, terms: np.ndarray) -> None:
        """Add to terms[row, feature, class]."""
        ends = self.shape.ends
        found = self.table[self.shape.locate(coded, np.arange(len(terms)))[ends].T]
        terms[:, self.shape.layout[ends, CHILD]] += share * found.astype(np.float64)

    def shifted(self, scores: np.ndarray, information: np.ndarray) -> "DiscreteMember":
        """With scores[class] added, which the known features bring in proportion to their information."""
        layout, table = self.shape.layout, self.table.copy()
        own = information[layout[:, CHILD]]
        parts = np.outer(own / own[self.shape.ends].sum(), scores).astype(np.float32)
        table[1:] += parts.repeat((layout[:, SIZE] + 1) * layout[:, CONTEXTS], axis=0)
        return DiscreteMember(self.shape, table)

    def arcs(self) -> list[Arc]:
        return [(parent, child) for child, parent, *_ in self.shape.layout.tolist() if parent >= 0]


def _most_bins(cases: Cases) -> float:
    return min(max(cases.total ** (1 / 3), 4), _MOST_BINS)


def draw_shape(material: Material, turn: int, generator: np.random.Generator) -> Shape:
    cases, cells, affinities, recipe = material.cases, material.cells, material.affinities, material.recipe
    as_child = cells.varied_bins(2, _most_bins(cases), turn)
    as_parent = cells.varied_bins(2, recipe.parent_bins, -1 - turn)
    entries = max(recipe.entries_per_row * cases.total, _LEAST_CELLS * cases.n_classes)
    linked = max(len(affinities.linked), 1)
    most_cells = int(min(entries, _MEMBER_ENTRIES / linked) / cases.n_classes)
    most_parents = min(recipe.parents, max(_MEMBER_ARCS // linked, 2))
    parents = affinities.draw_parents(as_child.sizes, as_parent.sizes, most_parents, most_cells, generator)
    sizes = as_child.sizes * np.bincount(cells.used, minlength=len(parents))
    layout = chains.lay_out(parents, sizes, as_parent.sizes)
    return Shape(cells.offsets, as_child.of_cell, as_parent.of_cell, layout)


class Estimates:
    """The smoothed tables of one shape, as `logs`, and what they would be without a given training row."""

    def __init__(self, shape: Shape, material: Material) -> None:
        cases, cells, recipe, layout = material.cases, material.cells, material.recipe, shape.layout
        self._shape, self._cases, self._coded = shape, cases, material.coded
        # float32 counts one by one up to 2 ** 24.
        precision = np.float32 if cases.total < 2**24 else np.float64
        counts = np.zeros((chains.cell_count(layout), cases.n_classes), precision)
        self._counts = counts.ravel(), cases.n_classes
        for rows in shape.blocks(len(cases.labels)):
            own = cases.labels[rows], cases.weights[rows], np.empty(len(rows), np.uint32)
            chains.tally(layout, shape.ends, *shape.bins(self._coded, rows), *own, *self._counts)
        chains.marginalise(layout, *self._counts)
        thin = np.float32(recipe.thin / cases.n_classes)
        shares, strengths = chains.frequencies(layout, counts), (np.float32(recipe.back_off), thin)
        self._prior, smoothed = (shares, *strengths), shares[:, None].repeat(cases.n_classes, axis=1)
        chains.smooth(layout, *self._counts, *strengths, smoothed.ravel())
        self.logs = shape.made_monotone(np.log(smoothed, out=smoothed), cells)
        self._correction = self.logs - smoothed if cells.signs.any() else None

    def left_out(self, draw: Draw) -> tuple[np.ndarray, np.ndarray]:
        """cells[step, row], and the log probability there under the row's own class."""
        cells = self._shape.locate(self._coded, draw.rows)
        units = self._cases.units[draw.rows].astype(np.float32)
        own, work = np.empty(cells.shape, np.float32), np.empty((3, len(units)), np.float32)
        chains.left_out(self._shape.layout, *self._counts, *self._prior, cells, draw.labels, units, work, own)
        np.log(own, out=own)
        return cells, own if self._correction is None else own + self._correction[cells, draw.labels]

    def gaps(self, cells: np.ndarray, own: np.ndarray, rivals: np.ndarray) -> np.ndarray:
        """[step, rival, row], from `left_out`."""
        gaps, so_far = np.empty((len(cells), *rivals.shape), np.float32), np.empty(rivals.shape, np.float32)
        chains.step_gaps(self._shape.layout, self.logs, cells, own, rivals, so_far, gaps)
        return gaps

    def weighted(self, weights: np.ndarray) -> np.ndarray:
        """The table of a member whose steps have these weights."""
        table = np.zeros_like(self.logs)
        chains.weigh_steps(self._shape.layout, self.logs.ravel(), table.shape[1], weights, table.ravel())
        return table


def learn_alone(material: Material) -> DiscreteMember:
    """Each feature's table given the class alone, with no weight."""
    cells, columns = material.cells, len(material.coded)
    of_cell, sizes = cells.bins(np.full(columns, 2 * _most_bins(material.cases)), np.zeros(columns))
    layout = chains.lay_out(np.empty((columns, 0), np.int64), sizes, sizes)
    shape = Shape(cells.offsets, of_cell, of_cell, layout)
    return DiscreteMember(shape, Estimates(shape, material).logs)


def learn_discrete(
    shape: Shape, material: Material, draw: Draw, pooling: Draw
) -> tuple[DiscreteMember, np.ndarray]:
    """The member with weights fitted on `draw`, and its leave-one-out scores[row, class] of `pooling`."""
    layout, log_prior, recipe = shape.layout, material.log_prior, material.recipe
    estimates = Estimates(shape, material)
    cells, own = estimates.left_out(draw)
    rivals = strongest_rivals(
        lambda: _START_WEIGHT * shape.look_up(estimates.logs, cells), log_prior, draw.labels, _RIVALS
    )
    prior = Prior(np.full(len(layout), _START_WEIGHT), shape.depths, (1.0, 4.0, recipe.shrinkage))
    gaps = estimates.gaps(cells, own, rivals)
    weights = fit_weights(gaps, rivals, draw, log_prior, prior, recipe.weighing_steps)
    member = DiscreteMember(shape, estimates.weighted(weights))

    # Each step adds its change from the step before, so a log probability has its weight less the next one's.
    net = weights.copy()
    net[:-1] -= weights[1:] * (layout[1:, PARENT] >= 0)
    scores = np.empty((len(pooling.rows), len(log_prior)))
    for rows in shape.blocks(len(scores)):
        cells, own = estimates.left_out(pooling.take(rows))
        scores[rows] = shape.look_up(member.table, cells)
        scores[rows, pooling.labels[rows]] = np.einsum("s,sr->r", net, own)
    return member, scores
