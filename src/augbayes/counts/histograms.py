"""Counting row by row: for weights, many levels or many configurations."""

from collections.abc import Sequence

import numpy as np

from augbayes.base.jit import filling_kernel, inlined
from augbayes.counts.vectors import use_widest_vectors

# Two bytes can count a block's rows.
_BLOCK = 32_768
# With more cells than this for each row, clearing and copying narrow counters would cost more than they save.
_NARROW_CELLS = 2


def configuration_keys(matrix: np.ndarray, sizes: np.ndarray, given: Sequence[int]) -> np.ndarray:
    """Each row's position among the configurations of `given`, or -1 if it misses one of them."""
    keys = np.empty(matrix.shape[1], np.int64)
    _fill_keys(matrix, sizes, np.array(given, np.int64), 0, keys)
    return keys


@filling_kernel
def _fill_keys(
    matrix: np.ndarray, sizes: np.ndarray, given: np.ndarray, start: int, keys: np.ndarray
) -> None:
    for row in range(len(keys)):
        keys[row] = 0
    for variable in given:
        codes, size = matrix[variable, start:], sizes[variable]
        for row in range(len(keys)):
            keys[row] = -1 if (codes[row] | keys[row]) < 0 else keys[row] * size + codes[row]


def count_histogram(
    matrix: np.ndarray,
    sizes: np.ndarray,
    weights: np.ndarray,
    given: np.ndarray,
    low: int,
    high: int,
    edges: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Fill counts[run of rows and configuration of `given`, level of variables low to high].

    Empty weights mean ones.
    """
    room = min(_BLOCK, matrix.shape[1])
    keys = np.empty(room, np.int16 if len(counts) < 2**15 else np.int64)
    narrow = np.empty((1 + _NARROW_CELLS) * room, np.uint16)
    _count(matrix, sizes, weights, given, low, high, edges, keys, narrow, counts)


@filling_kernel
def _count(
    matrix: np.ndarray,
    sizes: np.ndarray,
    weights: np.ndarray,
    given: np.ndarray,
    low: int,
    high: int,
    edges: np.ndarray,
    room: np.ndarray,
    narrow: np.ndarray,
    counts: np.ndarray,
) -> None:
    use_widest_vectors()
    height = len(counts) // (len(edges) - 1)
    for run in range(len(edges) - 1):
        for begin in range(edges[run], edges[run + 1], _BLOCK):
            keys, column = room[: edges[run + 1] - begin], 0
            _fill_keys(matrix, sizes, given, begin, keys)
            for variable in range(low, high):
                codes, size, own = matrix[variable, begin:], sizes[variable], counts[run * height :]
                if not len(weights) and (height + 1) * (size + 1) <= _NARROW_CELLS * len(keys):
                    _add_narrowly(keys, codes, height, size, narrow, column, own)
                else:
                    for row in range(len(keys)):
                        if (codes[row] | keys[row]) >= 0:
                            mass = weights[begin + row] if len(weights) else 1.0
                            own[np.uint64(keys[row]), np.uint64(column + codes[row])] += mass
                column += size


@inlined
def _add_narrowly(
    keys: np.ndarray,
    codes: np.ndarray,
    height: int,
    size: int,
    room: np.ndarray,
    column: int,
    counts: np.ndarray,
) -> None:
    """Narrow counters stay in the nearest cache. Their first row and column take what is missing."""
    cells, narrow = room[: len(keys)], room[len(keys) :]
    for cell in range((height + 1) * (size + 1)):
        narrow[cell] = 0
    for row in range(len(keys)):
        cells[row] = (keys[row] + 1) * (size + 1) + codes[row] + 1
    for row in range(len(keys)):
        narrow[cells[row]] += 1
    for key in range(height):
        source, target = narrow[(key + 1) * (size + 1) + 1 :], counts[key, column:]
        for level in range(size):
            target[level] += source[level]
