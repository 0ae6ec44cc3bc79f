"""Mutual information in bits, from unsmoothed counts. The class is the last variable."""

from collections.abc import Sequence

import numpy as np

from augbayes.base.jit import filling_kernel
from augbayes.counts.folds import FoldCounts
from augbayes.counts.rows import RowCounts
from augbayes.counts.sparse_pairs import are_sparse, information_of_rows
from augbayes.counts.store import Counts, Query, Scope, pair_queries, single_queries

_COLUMN = np.uint64(2**32 - 1)
# Another way to sum moves a result by far less than this.
_TIE = 1e-10
_MOST_TIED = 0.3


def mutual_information(joint: np.ndarray) -> float:
    """Of the two axes of a table of counts or probabilities."""
    return float(_information(np.array(joint, np.float64, order="C"), 1, np.array([joint.shape[1]]))[0])


def class_information(counts: Counts) -> np.ndarray:
    """I(feature; class) for each feature."""
    by_class = np.ascontiguousarray(counts.crosses(single_queries(len(counts.sizes)))[1])
    return _information(by_class, 1, np.array(counts.sizes[:-1]))


def pair_counts(counts: Counts) -> list[np.ndarray]:
    """For each feature but the last: counts[class and its level, level of a later feature]."""
    return counts.crosses(pair_queries(len(counts.sizes)))[2:]


def conditional_information(counts: Counts) -> np.ndarray:
    """I(a; b | class) for each pair of features, over the rows that hold both."""
    *features, classes = counts.sizes
    is_sparse = isinstance(counts, RowCounts | FoldCounts) and are_sparse(counts)
    if is_sparse and (bits := _of_sparse_pairs(counts)) is not None:
        return bits
    if isinstance(counts, FoldCounts) and (shared := counts.of_each_fold(_of_stacked_pairs)) is not None:
        return shared.copy()
    upper = np.zeros((len(features), len(features)))
    for feature, block in enumerate(pair_counts(counts)):
        later = counts.size_array[feature + 1 : -1]
        upper[feature, feature + 1 :] = _information(np.ascontiguousarray(block), classes, later)
    return upper + upper.T


def _of_sparse_pairs(counts: Counts) -> np.ndarray | None:
    """Rounding decides between tied weights, so those come from whole tables. None if many are tied."""
    upper, target = information_of_rows(counts), len(counts.sizes) - 1
    upper *= (is_pair := np.arange(target)[:, None] < np.arange(target))
    ordered = np.sort(np.append(upper[is_pair], 0))
    if (close := ordered[1:] - ordered[:-1] <= _TIE).any():
        tied = np.argwhere(is_pair & np.isin(upper, [ordered[1:][close], ordered[:-1][close]]))
        if len(tied) > _MOST_TIED * len(ordered):
            return None
        tables = counts.crosses([Query((target, a), b, b + 1) for a, b in tied.tolist()])
        for (a, b), table in zip(tied, map(np.ascontiguousarray, tables), strict=True):
            [upper[a, b]] = _information(table, counts.sizes[-1], counts.size_array[b : b + 1])
    return upper + upper.T


def _of_stacked_pairs(sizes: Scope, blocks: Sequence[np.ndarray]) -> np.ndarray:
    """From blocks[feature][fold]. The folds stand side by side, as further features would."""
    upper = np.zeros((len(blocks[0]), len(sizes) - 1, len(sizes) - 1))
    for feature, stack in enumerate(blocks):
        block, later = stack.transpose(1, 0, 2).reshape(stack.shape[1], -1), sizes[feature + 1 : -1]
        bits = _information(np.ascontiguousarray(block), sizes[-1], np.array(later * len(stack)))
        upper[:, feature, feature + 1 :] = bits.reshape(len(stack), -1)
    return upper + upper.transpose(0, 2, 1)


def _information(block: np.ndarray, strata: int, sizes: np.ndarray) -> np.ndarray:
    """Within strata of rows, the information between the rows and each run of columns of the given sizes."""
    terms, room = np.zeros((2, len(sizes))), block.size // strata + 1
    _add_terms(block, len(block) // strata, sizes, np.empty((3, room)), np.empty(room, np.uint64), terms)
    return terms[0]


@filling_kernel
def _add_terms(
    block: np.ndarray, height: int, sizes: np.ndarray, work: np.ndarray, places: np.ndarray, sums: np.ndarray
) -> None:
    terms, totals, row_sums, column_sums, cells = sums[0], sums[1], work[0], work[1], work[2]
    # Most cells of a large table are empty, in no order that a branch could predict, so the rest are listed.
    for top in range(0, len(block), height):
        left = 0
        for index in range(len(sizes)):
            found, size = np.uint64(0), sizes[index]
            for row in range(height):
                row_sum = 0.0
                for column in range(size):
                    cell = block[np.uint64(top + row), np.uint64(left + column)]
                    cells[found], places[found] = cell, row << 32 | column
                    found += np.uint64(cell > 0)
                    row_sum += cell
                row_sums[row] = row_sum
            for column in range(size):
                column_sums[column] = 0.0
            stratum, own = 0.0, terms[index]
            for entry in range(found):
                column_sums[places[entry] & _COLUMN] += cells[entry]
                stratum += cells[entry]
            for entry in range(found):
                expected = row_sums[places[entry] >> np.uint64(32)] * column_sums[places[entry] & _COLUMN]
                own += cells[entry] * np.log2(cells[entry] * stratum / expected)
            terms[index] = own
            totals[index] += stratum
            left += size
    for index in range(len(sizes)):
        terms[index] = max(terms[index] / totals[index], 0.0) if totals[index] > 0 else 0.0
