"""Kernels for tables that back off parent by parent.

A feature with d parents has a chain of d + 1 tables, or steps: given the class, given the class and
its first parent, and so on. All of a member's steps lie in one array[cell, class]. Within a step the
cells run over the child's bin and then the context, in which the latest parent varies slowest. So a
step is copies of the shape of the one before, and every inner loop is contiguous.

Cell 0 holds zeros and stands for an unknown child.
"""

import numpy as np

from augbayes.base.jit import kernel

# The columns of a layout, which has a row for each step. PARENT is -1 in the first step of a chain.
CHILD, PARENT, SIZE, CONTEXTS, START = range(5)


@kernel
def recode(coded: np.ndarray, offsets: np.ndarray, bin_of_cell: np.ndarray) -> np.ndarray:
    """Fine cells to bins, both [column, row]."""
    bins = np.empty(coded.shape, np.int16)
    for column in range(len(coded)):
        own = bin_of_cell[offsets[column] :]
        for row in range(coded.shape[1]):
            bins[column, row] = own[np.uint16(coded[column, row])]
    return bins


@kernel
def locate(layout: np.ndarray, child_bins: np.ndarray, parent_bins: np.ndarray) -> np.ndarray:
    """cells[step, row]. From an unknown parent on, a row stays in the last cell that it reached."""
    rows = child_bins.shape[1]
    cells = np.empty((len(layout), rows), np.int32)
    contexts = np.empty(rows, np.int32)
    for step in range(len(layout)):
        child, found = child_bins[layout[step, CHILD]], cells[step]
        start, width = np.int32(layout[step, START]), np.int32(layout[step, CONTEXTS])
        if layout[step, PARENT] < 0:
            for row in range(rows):
                contexts[row] = 0 if child[row] >= 0 else -1
                found[row] = start + child[row] if child[row] >= 0 else 0
            continue
        parent, before = parent_bins[layout[step, PARENT]], cells[step - 1]
        stride = np.int32(layout[step - 1, CONTEXTS])
        for row in range(rows):
            known = (contexts[row] >= 0) & (parent[row] >= 0)
            contexts[row] = contexts[row] + parent[row] * stride if known else -1
        for row in range(rows):
            reached = before[row]
            found[row] = start + child[row] * width + contexts[row] if contexts[row] >= 0 else reached
    return cells


@kernel
def tally(
    cells: np.ndarray, ends: np.ndarray, labels: np.ndarray, weights: np.ndarray, counts: np.ndarray
) -> None:
    """Add rows to the last step of each chain."""
    for step in ends:
        for row in range(len(labels)):
            counts[np.uint32(cells[step, row]), np.uint32(labels[row])] += weights[row]


@kernel
def _add(target: np.ndarray, to: int, source: np.ndarray, at: int, length: int) -> None:
    target, source = target[to : to + length], source[at : at + length]
    for index in range(length):
        target[index] += source[index]


@kernel
def marginalise(layout: np.ndarray, counts: np.ndarray) -> None:
    """Fill in the earlier steps of each chain, and each step's totals, which follow its last bin."""
    flat, classes = counts.reshape(-1), counts.shape[1]
    for step in range(len(layout) - 1, -1, -1):
        size, start, width = (
            layout[step, SIZE],
            layout[step, START] * classes,
            layout[step, CONTEXTS] * classes,
        )
        for child in range(size):
            _add(flat, start + size * width, flat, start + child * width, width)
            if layout[step, PARENT] >= 0:
                block = layout[step - 1, CONTEXTS] * classes
                above = layout[step - 1, START] * classes + child * block
                for at in range(start + child * width, start + (child + 1) * width, block):
                    _add(flat, above, flat, at, block)


@kernel
def smooth(layout: np.ndarray, counts: np.ndarray, strength: float) -> tuple[np.ndarray, np.ndarray]:
    """p = (n + strength * p with a parent fewer) / (total + strength), down to the child's own frequencies.

    Returns p[cell, class], and those frequencies at the cells of first steps.
    """
    classes = counts.shape[1]
    probabilities, frequencies = np.ones(counts.shape, np.float32), np.zeros(len(counts))
    flat, smoothed = counts.reshape(-1), probabilities.reshape(-1)
    for step in range(len(layout)):
        size, start, width = layout[step, SIZE], layout[step, START], layout[step, CONTEXTS] * classes
        totals = flat[start * classes + size * width :]
        if layout[step, PARENT] < 0:
            total = totals[:classes].sum()
            for cell in range(start, start + size):
                frequencies[cell] = (counts[cell].sum() + 0.5) / (total + 0.5 * size)
                for label in range(classes):
                    pulled = counts[cell, label] + strength * frequencies[cell]
                    probabilities[cell, label] = pulled / (totals[label] + strength)
            continue
        block = layout[step - 1, CONTEXTS] * classes
        for child in range(size):
            above = smoothed[layout[step - 1, START] * classes + child * block :]
            for at in range(0, width, block):
                first = start * classes + child * width + at
                seen, out, of = flat[first:], smoothed[first:], totals[at:]
                for index in range(block):
                    out[index] = (seen[index] + strength * above[index]) / (of[index] + strength)
    return probabilities, frequencies


@kernel
def left_out(
    layout: np.ndarray,
    counts: np.ndarray,
    frequencies: np.ndarray,
    strength: float,
    cells: np.ndarray,
    child_bins: np.ndarray,
    labels: np.ndarray,
    units: np.ndarray,
) -> np.ndarray:
    """p[step, row] of training rows under their own class, with each row's unit taken out of the counts."""
    probabilities = np.empty(cells.shape, np.float32)
    for step in range(len(layout)):
        child, size, width = child_bins[layout[step, CHILD]], layout[step, SIZE], layout[step, CONTEXTS]
        first = layout[step, PARENT] < 0
        for row in range(len(labels)):
            cell, label = np.uint32(cells[step, row]), np.uint32(labels[row])
            above = frequencies[cell] if first else probabilities[step - 1, row]
            seen = max(counts[cell, label] - units[row], 0.0)
            total = max(counts[np.uint32(cell + (size - child[row]) * width), label] - units[row], 0.0)
            probabilities[step, row] = (seen + strength * above) / (total + strength)
    return probabilities


@kernel
def step_gaps(
    layout: np.ndarray, logs: np.ndarray, cells: np.ndarray, own: np.ndarray, rivals: np.ndarray
) -> np.ndarray:
    """gaps[step, rival, row]: what each step adds to the log odds of a rival class against the row's own."""
    gaps = np.empty((len(layout), len(rivals), cells.shape[1]), np.float32)
    for step in range(len(layout) - 1, -1, -1):
        for rival in range(len(rivals)):
            out = gaps[step, rival]
            for row in range(len(out)):
                out[row] = logs[np.uint32(cells[step, row]), np.uint32(rivals[rival, row])] - own[step, row]
            if step + 1 < len(layout) and layout[step + 1, PARENT] >= 0:
                later = gaps[step + 1, rival]
                for row in range(len(out)):
                    later[row] -= out[row]
    return gaps


@kernel
def weigh_steps(layout: np.ndarray, logs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each cell, the weighted sum of its chain's steps so far: all that a prediction looks up."""
    classes = logs.shape[1]
    scores = np.zeros(logs.shape, np.float32)
    flat, summed = logs.reshape(-1), scores.reshape(-1)
    for step in range(len(layout)):
        size, start, width = (
            layout[step, SIZE],
            layout[step, START] * classes,
            layout[step, CONTEXTS] * classes,
        )
        weight = weights[step]
        if layout[step, PARENT] < 0:
            for index in range(start, start + size * width):
                summed[index] = weight * flat[index]
            continue
        block = layout[step - 1, CONTEXTS] * classes
        for child in range(size):
            above = layout[step - 1, START] * classes + child * block
            log_above, sum_above = flat[above:], summed[above:]
            for at in range(start + child * width, start + (child + 1) * width, block):
                log, out = flat[at:], summed[at:]
                for index in range(block):
                    out[index] = sum_above[index] + weight * (log[index] - log_above[index])
    return scores


@kernel
def look_up(table: np.ndarray, cells: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """sums[row, class] over the chains."""
    sums = np.zeros((cells.shape[1], table.shape[1]))
    for step in ends:
        for row in range(len(sums)):
            cell = np.uint32(cells[step, row])
            for label in range(table.shape[1]):
                sums[row, label] += table[cell, label]
    return sums
