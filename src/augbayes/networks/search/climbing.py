"""Greedy structure search, move for move as in bnlearn."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from augbayes.base.errors import AugbayesError
from augbayes.base.jit import filling_kernel, inlined
from augbayes.counts.store import DENSE_CELLS, Counts
from augbayes.networks.graph import Arc, Parents, arcs_of, parents_of
from augbayes.networks.scores.mixed import MixedNeighbours
from augbayes.networks.scores.nodes import Neighbours
from augbayes.networks.search.settings import Search

_EPSILON = float(np.finfo(np.float64).eps)
TOLERANCE = _EPSILON**0.5
_ADD, _DELETE, _REVERSE = range(3)
# The rows of the scratch of `_best_move`: two numbers for each node, and two rows for sorting the nodes.
_PARENTS, _CHILDREN, _WAITING, _ORDER = range(4)


class _Climber:
    """A graph, and what each possible move would do to its score."""

    def __init__(self, counts: Counts | MixedNeighbours, search: Search, nodes: int) -> None:
        self._neighbours = Neighbours(counts, nodes, search.score) if isinstance(counts, Counts) else counts
        self._least_gain = TOLERANCE
        self._limit = search.max_parents or nodes
        required, banned = _arc_matrix(search.whitelist, nodes), banned_arcs(search, counts.sizes[:nodes])
        # [kind, tail, head]: whether the rules let that move be made.
        self.legal = ~np.array([banned, required, banned.T])
        first = [arc for arc in search.first_arcs if required[arc] or not banned[arc]]
        self.arcs = _arc_matrix(first, nodes)
        # Parents stay in the order they came, so that a family's counts build on those before.
        self._parents = list(parents_of(first, nodes))
        self._terms = [0.0] * nodes
        self._changes = np.zeros((nodes, nodes))
        self._scratch = np.empty((nodes, nodes), np.int64), self.arcs.copy(), np.empty((4, nodes), np.int64)
        if isinstance(counts, Counts) and counts.offsets[nodes] ** 2 <= DENSE_CELLS:
            counts.cross_each(nodes)
        for node in range(nodes):
            self._rescore(node)

    @property
    def score(self) -> float:
        return float(np.sum(self._terms))

    @property
    def tolerance(self) -> float:
        # From about ten million rows, rounding alone would pass bnlearn's fixed tolerance.
        return max(self._least_gain, 16 * _EPSILON * -min(self._terms))

    @property
    def parents(self) -> Parents:
        return tuple(tuple(sorted(own)) for own in self._parents)

    def best_move(self, floor: float, legal: np.ndarray) -> tuple[int, int, int]:
        return _best_move(self.arcs, self._changes, legal, self._limit, floor, self.tolerance, *self._scratch)

    def apply(self, kind: int, tail: int, head: int) -> None:
        self._toggle(tail, head)
        if kind == _REVERSE:
            self._toggle(head, tail)

    def rise(self, kind: int, tail: int, head: int) -> None:
        """Make a move that should gain. Where rounding made it seem so, later ones must promise more."""
        before = self._terms[tail] + self._terms[head]
        self.apply(kind, tail, head)
        if self._terms[tail] + self._terms[head] <= before:
            self._least_gain *= 4

    def shake(self, random: np.random.Generator) -> None:
        """Make a legal move at random. Additions, deletions and reversals are equally likely."""
        gains = random.random(self.arcs.shape)
        # A reversal gains the sum of both directions' entries, and each other move its own.
        favoured = (~(self.arcs | self.arcs.T), self.arcs, self.arcs.T)[random.integers(3)]
        gains = np.where(favoured, gains + 2, -gains)
        legal, can_score = self.legal.copy(), np.isfinite(self._changes)
        legal[[_ADD, _REVERSE]] &= [can_score, can_score.T]
        move = _best_move(self.arcs, gains, legal, self._limit, -np.inf, TOLERANCE, *self._scratch)
        if move[0] >= 0:
            self.apply(*move)

    def ascend(self) -> None:
        while (move := self.best_move(0.0, self.legal))[0] >= 0:
            self.rise(*move)

    def go_to(self, parents: Parents) -> None:
        differing = {*arcs_of(parents)} ^ {*arcs_of(self.parents)}
        for tail, head in sorted(differing, key=lambda arc: ~self.arcs[arc]):
            self._toggle(tail, head)

    def _toggle(self, tail: int, head: int) -> None:
        own = self._parents[head]
        self._parents[head] = tuple(other for other in own if other != tail) if tail in own else (*own, tail)
        self.arcs[tail, head] = tail not in own
        self._rescore(head)

    def _rescore(self, node: int) -> None:
        scores = self._neighbours.scores(node, self._parents[node])
        self._terms[node] = own = scores.item(node)
        if own == -np.inf:
            raise AugbayesError(
                "The given arcs leave a node with parents that it cannot be scored on, as when a group of "
                "its rows is too small or does not vary. Require or start from fewer arcs."
            )
        self._changes[:, node] = scores - own


def climb(counts: Counts | MixedNeighbours, search: Search, nodes: int) -> Parents:
    """Search over the first `nodes` variables of complete data."""
    climber = _Climber(counts, search, nodes)
    if search.tabu_length:
        return _tabu_search(climber, search.tabu_length)
    climber.ascend()
    return _restarted(climber, search) if search.restarts else climber.parents


def _restarted(climber: _Climber, search: Search) -> Parents:
    best, best_score = climber.parents, climber.score
    random = np.random.default_rng(search.seed)
    for _ in range(search.restarts):
        climber.go_to(best)
        for _ in range(search.perturb):
            climber.shake(random)
        climber.ascend()
        if climber.score - best_score > climber.tolerance:
            best, best_score = climber.parents, climber.score
    return best


def banned_arcs(search: Search, sizes: Sequence[int]) -> np.ndarray:
    """[tail, head]: whether a search may not add the arc. A constant column has nothing to offer.

    A discrete node has no numeric parent.
    """
    constant, numeric, nodes = np.array(sizes) == 1, np.array(sizes) == 0, len(sizes)
    listed = _arc_matrix(search.blacklist, nodes) | _arc_matrix(search.whitelist, nodes).T
    return listed | constant | constant[:, None] | (numeric[:, None] & ~numeric)


def _tabu_search(climber: _Climber, length: int) -> Parents:
    """Go past an optimum, never back to a recent graph, until `length` losing moves find no better one."""
    # Each is held as the arcs in which it differs from the present graph.
    recent: deque[set[Arc]] = deque([set()], length)
    best, best_score, losses = climber.parents, climber.score, 0
    while True:
        legal = climber.legal.copy()
        for arcs in recent:
            if len(arcs) == 1:
                legal[:_REVERSE, *min(arcs)] = False
            elif len(arcs) == 2 and min(arcs)[::-1] in arcs:
                legal[_REVERSE, *min(arcs)] = legal[_REVERSE, *max(arcs)] = False
        if (move := climber.best_move(0.0, legal))[0] >= 0:
            climber.rise(*move)
        else:
            losses += 1
            move = climber.best_move(-np.inf, legal)
            if losses > length or move[0] < 0:
                return best
            climber.apply(*move)
        kind, tail, head = move
        for arcs in recent:
            arcs ^= {(tail, head), (head, tail)} if kind == _REVERSE else {(tail, head)}
        recent.append(set())
        if climber.score - best_score > climber.tolerance:
            best, best_score, losses = climber.parents, climber.score, 0


def _arc_matrix(arcs: Sequence[Arc], nodes: int) -> np.ndarray:
    matrix = np.zeros((nodes, nodes), np.bool_)
    for arc in arcs:
        matrix[arc] = True
    return matrix


@inlined
def _trace(arcs: np.ndarray, children: np.ndarray, lineage: np.ndarray, work: np.ndarray) -> None:
    """List each node's children, count its parents, and mark it and its ancestors in `lineage[node]`."""
    nodes, waiting, order, placed = len(arcs), work[_WAITING], work[_ORDER], 0
    for node in range(nodes):
        work[_PARENTS, node] = 0
    for tail in range(nodes):
        found = 0
        for head in range(nodes):
            children[tail, np.uint64(found)] = head
            found += arcs[tail, head]
        for head in range(nodes):
            work[_PARENTS, head] += arcs[tail, head]
            lineage[tail, head] = head == tail
        work[_CHILDREN, tail] = found
    for node in range(nodes):
        waiting[node], order[placed] = work[_PARENTS, node], node
        placed += waiting[node] == 0
    for tail in order:  # Grows while it is read: a node follows the last of its parents.
        for head in children[tail, : work[_CHILDREN, tail]]:
            for node in range(nodes):
                lineage[head, node] |= lineage[tail, node]
            waiting[head] -= 1
            if not waiting[head]:
                order[placed], placed = head, placed + 1


@inlined
def _any_above(gains: np.ndarray, barred: np.ndarray, least: float) -> bool:
    found = 0
    for index in range(len(gains)):
        found += (gains[index] > least) & ~barred[index]
    return found > 0


@filling_kernel
def _best_move(
    arcs: np.ndarray,
    changes: np.ndarray,
    legal: np.ndarray,
    max_parents: int,
    floor: float,
    tolerance: float,
    children: np.ndarray,
    lineage: np.ndarray,
    work: np.ndarray,
) -> tuple[int, int, int]:
    """(kind, tail, head) of the move that gains most, if it gains more than `floor`; else a kind of -1.

    Additions, then deletions, then reversals are scanned by tail and head, and a move takes over only
    if it is better by more than the tolerance. This order is what settles equivalent moves.
    """
    _trace(arcs, children, lineage, work)
    best, move = floor, (-1, -1, -1)
    for kind in range(3):
        for tail in range(len(arcs)):
            own = children[tail, : work[_CHILDREN, tail]]
            if kind == _ADD and not _any_above(changes[tail], lineage[tail], best):
                continue
            for index in range(len(arcs) if kind == _ADD else len(own)):
                head = index if kind == _ADD else own[index]
                gain = changes[tail, head] if abs(changes[tail, head]) >= tolerance else 0.0
                if kind == _REVERSE and abs(changes[head, tail]) >= tolerance:
                    gain += changes[head, tail]
                if not gain - best > tolerance:
                    continue
                allowed = legal[kind, tail, head]
                if kind == _ADD:
                    allowed &= work[_PARENTS, head] < max_parents and not arcs[tail, head]
                    allowed &= not lineage[tail, head]
                elif kind == _REVERSE:
                    allowed &= work[_PARENTS, tail] < max_parents
                    for other in own:
                        allowed &= other == head or not lineage[head, other]
                if allowed:
                    best, move = gain, (kind, tail, head)
    return move
