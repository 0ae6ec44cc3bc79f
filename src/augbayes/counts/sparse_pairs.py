"""The information of pairs whose tables would be mostly empty. Filling those would take longer than counting.

Within one class few levels occur, and their bitsets are short. So each is crossed with all the later ones in
the nearest cache, and the counts are summed up at once.
"""

import numpy as np

from augbayes.base.jit import filling_kernel, inlined
from augbayes.base.logarithms import n_log_n_table
from augbayes.counts.store import Counts
from augbayes.counts.vectors import (
    LANES,
    LINE,
    bits_from,
    cross_columns,
    lined_words,
    matches,
    popcount,
)

# The mean cells in a pair's table, and the rows for each cell, at which this pays. A byte holds a code.
_FEWEST_CELLS, _MOST_ROWS, _MOST_LEVELS = 1000, 8, 126
# A histogram takes as long for one row, and for one cell, as crossing this many bits.
_BITS_PER_ROW, _BITS_PER_CELL = 750, 3000
# The words that are crossed at a time, which stay in the nearest cache.
_BLOCK = 4096


def are_sparse(counts: Counts) -> bool:
    """The counts are of rows in memory."""
    (*features, classes), rows = counts.sizes, counts.rows
    cells = classes * (sum(features) / len(features)) ** 2
    if cells < _FEWEST_CELLS or rows > cells * _MOST_ROWS or max(features) > _MOST_LEVELS:
        return False
    if cells * rows / classes > _BITS_PER_ROW * rows + _BITS_PER_CELL * cells:
        return False
    return rows < len(n_log_n_table()) and counts.is_complete and counts.sample.weights is None


def information_of_rows(counts: Counts) -> np.ndarray:
    """Above the diagonal, in bits: I(a; b | c) = H(a, c) + H(b, c) - H(a, b, c) - H(c), for the class c."""
    sample, n_log_n, levels = counts.sample, n_log_n_table(), counts.offsets[-2] + LANES
    rows = counts.table((len(sample.sizes) - 1,)).astype(np.intp)
    codes = np.empty((len(sample.sizes) - 1, sample.rows + 64), np.int8)
    _sort_by_class(sample.matrix, rows.cumsum(), np.empty(sample.rows, np.uint32), codes)
    tile, sums = lined_words(rows.max() // 64 + 1, levels), np.zeros((len(codes), len(codes)))
    owners, crossed = np.empty(levels, np.uint64), lined_words(max(sample.sizes[:-1]), levels)
    _add_pairs(codes, counts.size_array, rows, n_log_n, tile, owners, crossed, sums)
    alone = sums.diagonal()
    return (sums - alone - alone[:, None] + n_log_n[rows].sum()) / sample.rows


@filling_kernel
def _sort_by_class(matrix: np.ndarray, ends: np.ndarray, order: np.ndarray, codes: np.ndarray) -> None:
    for row in range(len(order)):
        label = np.uint64(matrix[-1, row])
        ends[label] -= 1
        order[np.uint64(ends[label])] = row
    for feature in range(len(codes)):
        source, target = matrix[feature], codes[feature]
        for row in range(len(order)):
            target[row] = source[order[row]]


@filling_kernel
def _add_pairs(
    codes: np.ndarray,
    sizes: np.ndarray,
    class_rows: np.ndarray,
    n_log_n: np.ndarray,
    tile: np.ndarray,
    owners: np.ndarray,
    crossed: np.ndarray,
    sums: np.ndarray,
) -> None:
    """sums[a, b], for b from a on, is n log n over that pair's cells. The codes are in order of class."""
    start = 0
    for rows in class_rows:
        # words[word, level] has the bitsets of the levels, and `owners` their features. One row adds 0.
        words, found = tile[: (rows + 63) // 64], 0
        for feature in range(len(codes)):
            for level in range(sizes[feature]):
                total = 0
                for word in range(len(words)):
                    bits = matches(codes[feature], start + word * 64, level) & ~bits_from(rows - word * 64)
                    words[word, found], total = bits, total + popcount(bits)
                sums[feature, feature] += n_log_n[total]
                owners[found], found = feature, found + (total > 1)
        step = (_BLOCK // LANES // (len(words) + 1) + 1) * LANES
        for begin in range(0, found, step):
            _add_block(words, owners, begin, min(begin + step, found), n_log_n, crossed, sums)
        start += rows


@inlined
def _add_block(
    words: np.ndarray,
    owners: np.ndarray,
    begin: int,
    end: int,
    n_log_n: np.ndarray,
    crossed: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Cross the levels from `begin` up to `end` with those of each earlier feature."""
    first = after = 0
    while owners[first] < owners[end - 1]:
        while owners[after] == owners[first]:
            after += 1
        low = max(begin, after // LINE * LINE)
        own = crossed[: after - first]
        for level in range(len(own)):
            for start in range(low, end, LANES):
                cross_columns(words, first + level, start, own[level])
        for other in range(np.uint64(max(begin, after)), np.uint64(end)):
            total = 0.0
            for level in range(len(own)):
                total += n_log_n[own[level, other]]
            sums[owners[first], owners[other]] += total
        first = after
