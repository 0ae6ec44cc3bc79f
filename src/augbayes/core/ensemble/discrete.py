"""A member over binned features: a random k-dependence network with a weight on each back-off step."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from augbayes.core.ensemble import chains
from augbayes.core.ensemble.cases import Cases, Draw
from augbayes.core.ensemble.chains import CHILD, CONTEXTS, PARENT, SIZE, START
from augbayes.core.ensemble.grid import Bins, Cells
from augbayes.core.ensemble.recipe import Recipe
from augbayes.core.ensemble.structure import Survey
from augbayes.core.ensemble.weights import Precisions, fit_weights, strongest_rivals
from augbayes.core.graph import Arc

_START_WEIGHT = 0.6
_RIVALS = 3
# Each member fits its weights on part of the rows, so that members err differently.
_WEIGHING_SHARE = 0.6
_MOST_BINS = 32
# However few the rows, a table may have this many cells; all of a member's last steps, this many entries.
_LEAST_CELLS = 256
_MEMBER_ENTRIES = 1 << 20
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
        return np.flatnonzero(np.diff(self.layout[:, CHILD], append=-1))

    def bins(self, coded: np.ndarray) -> np.ndarray:
        return chains.recode(coded, self.offsets, self.child_bins)

    def locate(self, coded: np.ndarray) -> np.ndarray:
        as_parents = chains.recode(coded, self.offsets, self.parent_bins)
        return chains.locate(self.layout, self.bins(coded), as_parents)

    def blocks(self, coded: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """Runs of rows and their cells, few enough to stay in cache."""
        size = max(_BLOCK_CELLS // (len(self.layout) + 1), 64)
        for start in range(0, coded.shape[1], size):
            rows = slice(start, start + size)
            yield rows, self.locate(np.ascontiguousarray(coded[:, rows]))


@dataclass(frozen=True, eq=False)
class DiscreteMember:
    """table[cell, class] is the weighted log factor of a feature."""

    shape: Shape
    table: np.ndarray

    def scores(self, coded: np.ndarray) -> np.ndarray:
        """[row, class]"""
        sums = [chains.look_up(self.table, cells, self.shape.ends) for _, cells in self.shape.blocks(coded)]
        return np.concatenate(sums)

    def add_terms(self, coded: np.ndarray, share: float, terms: np.ndarray) -> None:
        """Add to terms[row, feature, class]."""
        ends = self.shape.ends
        found = self.table[self.shape.locate(coded)[ends].T]
        terms[:, self.shape.layout[ends, CHILD]] += share * found.astype(np.float64)

    def arcs(self) -> list[Arc]:
        return [(parent, child) for child, parent, *_ in self.shape.layout.tolist() if parent >= 0]


def draw_shape(
    cases: Cases, cells: Cells, survey: Survey, recipe: Recipe, generator: np.random.Generator
) -> Shape:
    as_child = cells.random_bins(np.clip(np.cbrt(cases.total), 4, _MOST_BINS), recipe.mdl_chance, generator)
    as_parent = cells.random_bins(recipe.parent_bins, recipe.mdl_chance, generator)
    entries = max(recipe.entries_per_row * cases.total, _LEAST_CELLS * cases.n_classes)
    most_cells = int(min(entries, _MEMBER_ENTRIES / len(survey.linked)) / cases.n_classes)
    steps = survey.draw_steps(as_child.sizes, as_parent.sizes, recipe.parents, most_cells, generator)
    return lay_out(cells.offsets, as_child, as_parent, steps)


def lay_out(offsets: np.ndarray, as_child: Bins, as_parent: Bins, steps: np.ndarray) -> Shape:
    """`steps` has rows of (child, parent), as a layout begins."""
    rows, contexts, start = [], 1, 1
    sizes, parent_sizes = as_child.sizes.tolist(), as_parent.sizes.tolist()
    for child, parent in steps.tolist():
        contexts = 1 if parent < 0 else contexts * parent_sizes[parent]
        rows.append((child, parent, sizes[child], contexts, start))
        start += (sizes[child] + 1) * contexts
    return Shape(offsets, as_child.of_cell, as_parent.of_cell, np.array(rows, np.int64).reshape(-1, 5))


class Estimates:
    """The smoothed tables of one shape, as `logs`, and what they would be without a given training row."""

    def __init__(self, shape: Shape, cases: Cases, coded: np.ndarray, strength: float) -> None:
        self._shape, self._cases, self._coded, self._strength = shape, cases, coded, strength
        layout = shape.layout
        size = (layout[:, START] + (layout[:, SIZE] + 1) * layout[:, CONTEXTS]).max(initial=1)
        self._counts = np.zeros((size, cases.n_classes))
        for rows, cells in shape.blocks(coded):
            chains.tally(cells, shape.ends, cases.labels[rows], cases.weights[rows], self._counts)
        chains.marginalise(layout, self._counts)
        probabilities, self._frequencies = chains.smooth(layout, self._counts, strength)
        self.logs = _log_in_place(probabilities)

    def left_out(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """cells[step, row], and the log probability there under the row's own class."""
        coded = self._coded.take(rows, axis=1)
        cells = self._shape.locate(coded)
        own = chains.left_out(
            self._shape.layout,
            self._counts,
            self._frequencies,
            self._strength,
            cells,
            self._shape.bins(coded),
            self._cases.labels[rows],
            self._cases.units[rows],
        )
        return cells, _log_in_place(own)


def _log_in_place(probabilities: np.ndarray) -> np.ndarray:
    # Huge weights can take a probability below the smallest float32.
    return np.log(np.maximum(probabilities, np.float32(1e-36), out=probabilities), out=probabilities)


def learn_discrete(
    shape: Shape,
    cases: Cases,
    coded: np.ndarray,
    log_prior: np.ndarray,
    pooling: Draw,
    recipe: Recipe,
    generator: np.random.Generator,
) -> tuple[DiscreteMember, np.ndarray]:
    """The member, and its leave-one-out scores[row, class] of the pooling rows."""
    layout, estimates = shape.layout, Estimates(shape, cases, coded, recipe.back_off)
    first = layout[:, PARENT] < 0
    depths = np.arange(len(layout)) - np.flatnonzero(first)[np.cumsum(first) - 1]

    draw = cases.draw(min(recipe.weighing_rows, _WEIGHING_SHARE * cases.total), generator)
    cells, own = estimates.left_out(draw.rows)
    unweighted = _START_WEIGHT * chains.look_up(estimates.logs, cells, shape.ends) + log_prior
    rivals = strongest_rivals(unweighted, draw.labels, _RIVALS)
    weights = fit_weights(
        chains.step_gaps(layout, estimates.logs, cells, own, rivals),
        rivals,
        draw,
        log_prior,
        np.full(len(layout), _START_WEIGHT),
        depths,
        Precisions(shared=1.0, group=4.0, own=recipe.shrinkage),
        recipe.weighing_steps,
    )
    member = DiscreteMember(shape, chains.weigh_steps(layout, estimates.logs, weights))

    cells, own = estimates.left_out(pooling.rows)
    scores = chains.look_up(member.table, cells, shape.ends)
    # A step's log probability counts with its own weight, and against the next step's.
    net = weights - np.append(np.where(first, 0, weights)[1:], np.float32(0))
    scores[np.arange(len(scores)), pooling.labels] = np.einsum("s,sr->r", net, own)
    return member, scores
