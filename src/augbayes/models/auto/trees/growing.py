"""The kernel that grows one decision tree on gradients.

A row's gradient, curvature and count are packed into one integer, with 24, 24 and 16 bits, so a histogram
costs one addition for each cell of the data, and its sums are exact.
"""

from typing import Any

import numpy as np
from numpy import float32, int64, uint32, uintp

from augbayes.base.jit import filling_kernel, inlined
from augbayes.models.auto.trees.steps import (
    CENTRES,
    COLUMNS,
    DEPTH,
    FIRST,
    HIGH,
    LOW,
    NODES,
    SLOPES,
    SLOTS,
    WIDTH,
)

# Weights must be scaled so that the gradients, and the curvatures, of all rows sum to no more than this.
FULL_SCALE = 2**22
SLANTED_BINS = 64
_STEEPEST = 64
_LEAST_ROWS, _LEAST_SLANTED_ROWS = 5, 30
_FAR = 2**30
# The rows of `trends`, which has a column for each slot of a slanted test.
_GAIN, _SLOPE, _COLUMN, _CENTRE = range(4)


@filling_kernel
def grow(
    bins: np.ndarray,
    starts: np.ndarray,
    slanted: np.ndarray,
    tests: np.ndarray,
    first_tests: np.ndarray,
    turnout: float,
    labels: np.ndarray,
    weights: np.ndarray,
    probabilities: np.ndarray,
    ridge: float,
    chance: np.ndarray,
    rows: np.ndarray,
    work: np.ndarray,
    sums: np.ndarray,
    trends: np.ndarray,
    nodes: np.ndarray,
) -> int:
    """Fill in `nodes`, which start as leaves, from the given `rows`, and return how many there are.

    Column i has the cells from starts[i] on in `sums`, and the tests from first_tests[i] on. A test is (the
    cell before the first that passes, the last that passes). A node looks at a share `turnout` of the
    columns. `chance` holds uniform random numbers. `work`, `sums` and `trends` are scratch.
    """
    packed, spare, players, begins, ends, depths = work[0], work[1], work[2], work[3], work[4], work[5]
    begins[0], ends[0], depths[0] = 0, len(rows), 0
    # The last node is never part of a tree, so slanted tests are drafted there.
    count, columns, draft = 1, bins.shape[1], nodes[NODES - 1]
    for node in range(NODES):
        if node >= count or depths[node] == DEPTH or ends[node] - begins[node] < 2 * _LEAST_ROWS:
            continue
        own, luck = rows[begins[node] : ends[node]], chance[node * (columns + 4) :]
        # Some columns sit out, and the rest are favoured a little at random, so that the trees differ.
        playing = 0
        for column in range(columns):
            players[playing] = column
            playing += luck[column] < turnout
        # Of two classes, a test serves both alike, so the root's numbers hold for every node.
        if node == 0 or probabilities.shape[1] > 2:
            label = _neediest_class(own, labels, probabilities, luck[columns:])
            _pack(own, label, labels, weights, probabilities, packed)
        whole = _add_up(bins, starts, own, packed, players[:playing], sums)
        for slot in range(SLOTS):
            trends[_GAIN, slot] = trends[_SLOPE, slot] = 0

        best = least = ridge * float32(1e-3)
        for column in players[:playing]:
            start, stop = starts[column], starts[column + 1]
            if slanted[column] and len(own) >= _LEAST_SLANTED_ROWS:
                _note_trend(sums[start:stop], column, whole, ridge, trends)
            # Few rows cannot tell neighbouring cuts apart.
            every_cut = len(own) > 200 or stop - start <= 20 or not slanted[column]
            stride = 1 if every_cut else 2 if len(own) > 50 else 4
            sums[start - 1] = 0
            for cell in range(start, stop):
                sums[uintp(cell)] += sums[uintp(cell - 1)]
            favour, unsplit = float32(4) + luck[column] / turnout, _unsplit(whole, ridge)
            for test in range(first_tests[column] + node % stride, first_tests[column + 1], stride):
                before, last = tests[uintp(test), 0], tests[uintp(test), 1]
                gain = (_split(sums[last] - sums[before], whole, ridge) - unsplit) * favour
                if gain > best:
                    best, nodes[node, LOW], nodes[node, HIGH] = gain, before + 1 - start, last - start
                    for slot in range(SLOTS):
                        nodes[node, COLUMNS + slot], nodes[node, SLOPES + slot] = column, slot == 0
        if _draft_slopes(trends, draft):
            gain = _draft_cut(bins, own, packed, whole, ridge, spare, sums, draft) * float32(4.2)
            for field in range(LOW, WIDTH if gain > best else 0):
                nodes[node, field] = draft[field]
            best = max(best, gain)
        if best > least:
            nodes[node, FIRST] = count
            begins[count], ends[count + 1] = begins[node], ends[node]
            ends[count] = begins[count + 1] = begins[node] + _partition(nodes, uint32(node), bins, own, spare)
            depths[count] = depths[count + 1] = depths[node] + 1
            count += 2
    return count


@inlined
def _neediest_class(rows: np.ndarray, labels: np.ndarray, probabilities: np.ndarray, luck: np.ndarray) -> int:
    """A node serves one class: that of the worst predicted among a few of its rows."""
    label, worst = labels[0], float32(2)
    for draw in range(3):
        row = rows[int(luck[draw] * (len(rows) - 0.5))]
        if probabilities[row, labels[row]] < worst:
            label, worst = labels[row], probabilities[row, labels[row]]
    return label


@inlined
def _pack(
    rows: np.ndarray,
    label: int,
    labels: np.ndarray,
    weights: np.ndarray,
    probabilities: np.ndarray,
    packed: np.ndarray,
) -> None:
    """Fill in each row's packed number."""
    for index in range(len(rows)):
        row = rows[index]
        p, weight = probabilities[row, label], weights[row]
        gradient = int64(np.rint(weight * (float32(labels[row] == label) - p)))
        packed[row] = (gradient << 40) + (int64(np.rint(weight * p * (float32(1) - p))) << 16) + 1


@inlined
def _add_up(
    bins: np.ndarray,
    starts: np.ndarray,
    rows: np.ndarray,
    packed: np.ndarray,
    columns: np.ndarray,
    sums: np.ndarray,
) -> int:
    """Fill in the sum of the packed numbers in each cell, and return that of all."""
    whole = 0
    for cell in range(len(sums)):
        sums[cell] = 0
    for index in range(len(rows)):
        row, one = rows[index], packed[rows[index]]
        whole += one
        for position in range(len(columns)):
            column = uintp(columns[position])
            sums[uintp(starts[column] + bins[row, column])] += one
    return whole


@inlined
def _gradient(packed: int) -> Any:
    return float32(packed >> 40)


@inlined
def _curvature(packed: int) -> Any:
    return float32((packed >> 16) & 0xFFFFFF)


@inlined
def _unsplit(whole: int, ridge: float) -> float:
    """Twice the fall in loss from a Newton step."""
    return _gradient(whole) * _gradient(whole) / (_curvature(whole) + ridge)


@inlined
def _split(inside: int, whole: int, ridge: float) -> float:
    """The same from a step on each side, or 0 if a side has too few rows."""
    outside = whole - inside
    a, b = _gradient(inside), _gradient(outside)
    c, d = _curvature(inside) + ridge, _curvature(outside) + ridge
    enough = min(inside & 0xFFFF, outside & 0xFFFF) >= _LEAST_ROWS
    return (a * a * d + b * b * c) / (c * d) * float32(enough)


@inlined
def _note_trend(sums: np.ndarray, column: int, whole: int, ridge: float, trends: np.ndarray) -> None:
    """Keep the column if it is among those along which a straight line gains most."""
    rise, first, second = 0, 0, 0
    for x in range(len(sums)):
        curvature = (sums[x] >> 16) & 0xFFFFFF
        rise, first, second = rise + x * (sums[x] >> 40), first + x * curvature, second + x * x * curvature
    centre = first / (_curvature(whole) + 1e-9)
    covariance = rise - centre * _gradient(whole)
    slope = covariance / (second - centre * first + ridge * len(sums) * len(sums) / 48)
    weakest = 0
    for slot in range(SLOTS):
        weakest = slot if trends[_GAIN, slot] < trends[_GAIN, weakest] else weakest
    if slope * covariance > trends[_GAIN, weakest]:
        trends[_GAIN, weakest], trends[_SLOPE, weakest] = slope * covariance, slope
        trends[_COLUMN, weakest], trends[_CENTRE, weakest] = column, centre


@inlined
def _draft_slopes(trends: np.ndarray, draft: np.ndarray) -> bool:
    """Round the slopes to whole numbers, if there are at least two."""
    steepest, used = 0, 0
    for slot in range(SLOTS):
        steepest = slot if abs(trends[_SLOPE, slot]) > abs(trends[_SLOPE, steepest]) else steepest
        used += trends[_GAIN, slot] > 0
    for slot in range(SLOTS if used > 1 else 0):
        draft[SLOPES + slot] = np.rint(trends[_SLOPE, slot] / abs(trends[_SLOPE, steepest]) * _STEEPEST)
        own = slot if draft[SLOPES + slot] else steepest
        draft[COLUMNS + slot], draft[CENTRES + slot] = trends[_COLUMN, own], trends[_CENTRE, own] + 0.5
    return used > 1


@inlined
def _draft_cut(
    bins: np.ndarray,
    rows: np.ndarray,
    packed: np.ndarray,
    whole: int,
    ridge: float,
    totals: np.ndarray,
    sums: np.ndarray,
    draft: np.ndarray,
) -> float:
    """Cut the weighted sum of the draft's columns where that gains most, and return the gain."""
    low, high = _FAR, -_FAR
    for index in range(len(rows)):
        total = 0
        for slot in range(SLOTS):
            total += draft[SLOPES + slot] * bins[rows[index], uint32(draft[COLUMNS + slot])]
        totals[index], low, high = total, min(low, total), max(high, total)
    shift = 0
    while (high - low) >> shift >= SLANTED_BINS:
        shift += 1
    for cell in range(SLANTED_BINS):
        sums[cell] = 0
    for index in range(len(rows)):
        sums[uintp((totals[index] - low) >> shift)] += packed[rows[index]]
    inside, best = 0, float32(0)
    for cell in range(SLANTED_BINS):
        inside += sums[cell]
        gain = _split(inside, whole, ridge)
        if gain > best:
            best, draft[LOW], draft[HIGH] = gain, -_FAR, low + ((cell + 1) << shift) - 1
    return best - _unsplit(whole, ridge)


@inlined
def _partition(nodes: np.ndarray, node: Any, bins: np.ndarray, rows: np.ndarray, spare: np.ndarray) -> int:
    """Put the rows that fail the node's test first, and return their number."""
    kept, moved = 0, 0
    # `_draft_cut` has left the weighted sums of a slanted test in `spare`.
    single, column = nodes[node, LOW] > -_FAR, uint32(nodes[node, COLUMNS])
    low, high = nodes[node, LOW], nodes[node, HIGH]
    for index in range(len(rows)):
        row = rows[index]
        total = bins[row, column] if single else spare[index]
        passes = int((low <= total) & (total <= high))
        rows[kept], spare[moved] = row, row
        kept, moved = kept + 1 - passes, moved + passes
    for index in range(moved):
        rows[kept + index] = spare[index]
    return kept
