"""Grow trees on what the other members still get wrong, for as long as held-out rows gain."""

import numpy as np
from numpy.random import Generator

from augbayes.base.workers import on_threads
from augbayes.models.auto.recipe import Material
from augbayes.models.auto.trees.growing import FULL_SCALE, SLANTED_BINS, grow
from augbayes.models.auto.trees.member import TreeMember, tree_bins
from augbayes.models.auto.trees.steps import DEPTH, FIRST, LOW, NODES, SLOTS, WIDTH, go_down, take_step

_MOST_BINS, _MOST_LEVELS = 250.0, 32
_TREES_A_ROUND, _MOST_COLUMNS = 10, 256
# The learning rate starts at _RATE, and each tree adds _SPEEDING of that.
_RATE, _SPEEDING, _FASTEST_RATE = 0.04, 0.04, 0.3
# The curvature that a parent's value is worth to its children.
_RIDGE = 1.0
# While rows are held out, a row's chance of shaping a tree is _LEAST_CHANCE, plus twice its error.
_LEAST_CHANCE = 0.2
# In held-out log loss: what a round must gain for each row, and in all; and what trees must gain at all.
_ROW_TOLL, _ROUND_TOLL, _ENTRY_TOLL = 3e-4, 0.5, 2.0
# No gradient or curvature yet, and the bounds of a step.
_FRESH_SUMS = np.array([0, 0, -1, 1], np.float32)[:, None, None]
_LEAVES = np.zeros((NODES, WIDTH), np.int32)
_LEAVES[:, FIRST], _LEAVES[:, LOW] = np.arange(NODES), 1


class Booster:
    """One sequence of trees, with bins of its own, that never learns from the pooling rows of its `part`."""

    def __init__(
        self, material: Material, start: np.ndarray, parts: np.ndarray, part: int, generator: Generator
    ) -> None:
        from scipy.special import softmax

        cells, coded, draw, held = material.cells, material.coded, material.pooling, parts == part
        self._columns = columns = np.sort(material.affinities.ranked[:_MOST_COLUMNS])
        self._offsets, self._generator = cells.offsets, generator
        order = np.argsort(held, kind="stable")
        most = min(_MOST_BINS, 2 * len(order) ** 0.5)
        bins = cells.varied_bins(most, most, part)
        self._bin_of_cell, sizes = cells.commonest(bins, _MOST_LEVELS)
        sizes, ordered = sizes[columns], cells.ordered_bins(bins)[columns]
        self._bins = tree_bins(coded, draw.rows[order], columns, cells.offsets, self._bin_of_cell)
        self._signs = cells.signs[columns]
        self._starts = np.cumsum([1, *sizes])
        self._tests = _tests(self._starts, ordered)
        self._turnout = np.float32(min(3 / len(columns) ** 0.5, 0.8))
        self._slanted = (ordered == sizes) & (sizes > 2) & (self._signs == 0) & material.recipe.slanted
        self._labels = draw.labels[order].astype(np.uint32)
        self._weights, self._held_weights = np.split(draw.weights[order].astype(np.float32), [(~held).sum()])
        self._probabilities = softmax(start[order], axis=1).astype(np.float32)
        self._least_chance = _LEAST_CHANCE if held.any() else 1.0
        self._errors = 1 - self._probabilities[np.arange(len(order)), self._labels]
        self._trees: list[tuple[np.ndarray, np.ndarray]] = []
        self._scratch = (
            np.zeros((6, max(len(order), NODES, len(columns))), np.int64),
            np.zeros(max(self._starts[-1], SLANTED_BINS), np.int64),
            np.zeros((4, SLOTS)),
        )
        self._needed = max(len(self._weights), NODES * (len(columns) + 4))
        self._chance = generator.random(2 * self._needed, np.float32)

    def held_loss(self) -> float:
        rows = np.arange(len(self._weights), len(self._labels))
        own = self._probabilities[rows, self._labels[rows]]
        return -float((self._held_weights * np.log(own + 1e-12)).sum())

    def advance(self) -> float:
        """Add a round of trees. Noisy tables stop while the steps are small; clean ones get larger steps."""
        classes = self._probabilities.shape[1]
        whole = min(_RATE * (1 + len(self._trees) * _SPEEDING), _FASTEST_RATE)
        # Of two classes, each takes half of the step in their log odds.
        rate = np.float32(whole / 2 if classes == 2 else whole)
        for first, second in self._generator.integers(self._needed, size=(_TREES_A_ROUND, 2)).tolist():
            nodes = self._grown(self._chance[first:], self._chance[second:])
            at = np.zeros(len(self._labels), np.uint32)
            go_down(nodes, self._bins, DEPTH, at)
            values = np.zeros((len(nodes), classes), np.float32)
            sums = np.ones((4, *values.shape), np.float32) * _FRESH_SUMS
            outputs = sums, values, self._probabilities, self._errors
            take_step(nodes, at, self._labels, self._weights, rate, np.float32(_RIDGE), self._signs, *outputs)
            self._trees.append((nodes, values))
        return self.held_loss()

    def member(self, rounds: int) -> TreeMember:
        nodes, values = zip(*self._trees[: rounds * _TREES_A_ROUND], strict=True)
        trees = np.cumsum([0, *map(len, nodes)]), np.concatenate(nodes), np.concatenate(values)
        return TreeMember(self._columns, self._offsets, self._bin_of_cell, *trees)

    def _grown(self, for_rows: np.ndarray, for_nodes: np.ndarray) -> np.ndarray:
        """A tree's shape comes from a sample that favours badly predicted rows, weighted to undo that."""
        errors = self._errors[: len(self._weights)]
        chances = np.minimum(self._least_chance + 2 * errors, 1)
        rows = (for_rows[: len(errors)] < chances).nonzero()[0].astype(np.uint32)
        weights = self._weights / chances
        # No gradient or curvature exceeds its row's error, so this keeps every packed sum in range.
        scale = np.float32(FULL_SCALE / ((weights * (errors + 1e-6))[rows].sum() + 1))
        nodes = _LEAVES.copy()
        count = grow(
            self._bins,
            self._starts,
            self._slanted,
            *self._tests,
            self._turnout,
            self._labels,
            weights * scale,
            self._probabilities,
            np.float32(_RIDGE * scale),
            for_nodes,
            rows,
            *self._scratch,
            nodes,
        )
        return nodes[:count]


def _tests(starts: np.ndarray, ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Numbers up to a bin; from a bin on, which sends missing values the other way; and single levels."""
    sizes = np.diff(starts)
    column, cell = np.arange(len(sizes)).repeat(sizes), np.arange(starts[0], starts[-1])
    before, last = starts[column] - 1, (starts[:-1] + ordered - 1)[column]
    # The last level of two says nothing that the first does not.
    single = (ordered[column] == 0) & ((sizes[column] > 2) | (cell == before + 1))
    upward = (cell <= last) & (cell < starts[column + 1] - 1)
    downward = (cell <= last) & (cell > before + 1) & (ordered < sizes)[column]
    kinds = (upward, before, cell), (downward, cell - 1, last), (single, cell - 1, cell)
    tests = np.vstack([np.column_stack([column, low, high])[kept] for kept, low, high in kinds])
    tests = tests[np.argsort(tests[:, 0], kind="stable")].astype(np.uint32)
    return tests[:, 1:].copy(), tests[:, 0].searchsorted(np.arange(len(starts)))


def learn_trees(
    material: Material, start: np.ndarray, parts: np.ndarray, generators: list[Generator], jobs: int | None
) -> list[TreeMember]:
    """A member for each generator, from the pooling rows' scores at the `start`. Member i holds out the rows
    whose part is i. There are none if trees gain nothing."""
    boosters = [Booster(material, start, parts, part, own) for part, own in enumerate(generators)]
    toll = _ROW_TOLL * material.pooling.weights[parts < len(boosters)].sum() + _ROUND_TOLL
    losses = [sum(booster.held_loss() for booster in boosters)]
    for _ in range(material.recipe.rounds):
        loss = sum(on_threads(Booster.advance, boosters, jobs))
        if loss > losses[-1] - toll:
            break
        losses.append(loss)
    if losses[-1] > losses[0] - _ENTRY_TOLL:
        return []
    return [booster.member(len(losses) - 1) for booster in boosters]


def regrow_trees(
    material: Material, start: np.ndarray, like: TreeMember, generators: list[Generator], jobs: int | None
) -> list[TreeMember]:
    """A member for each generator, with as many trees as `like`, that learns from all the pooling rows."""
    rounds, no_part = (len(like.bounds) - 1) // _TREES_A_ROUND, np.full(len(start), -1)

    def regrow(turn: int) -> TreeMember:
        booster = Booster(material, start, no_part, turn, generators[turn])
        for _ in range(rounds):
            booster.advance()
        return booster.member(rounds)

    return on_threads(regrow, range(len(generators)), jobs)
