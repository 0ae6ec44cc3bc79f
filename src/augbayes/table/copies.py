"""Copies of a row that chance cannot explain. A model that has seen one knows the answer for the others.

Where few combinations of values are likely, rows are alike by chance. But then many rows are also nearly
alike, which is not so where a table was stacked, joined or resampled.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from augbayes.base.jit import filling_kernel, read_only
from augbayes.columns.groups import chance_of_agreeing
from augbayes.table.rows import Rows

# Fewer copies than this share of the rows cannot move a score by a point.
_LEAST_SHARE, _FEWEST_COPIES = 0.01, 5
# Chance explains the copies if more of them than this also have a near miss.
_NEAR_MISSES = 0.25
# Two rows are a near miss if the columns in which they differ would all agree this often by chance.
_NEARLY = 1 / 200
_MOST_ASKED, _MOST_PAIRS, _FIRST_ROWS = 100, 1_000_000, 2_000
# Fewer distinct rows show nothing. The counts of more are not all multiples of one number by chance.
_FEWEST_DISTINCT = 20


def copy_codes(rows: Rows) -> np.ndarray | None:
    """A code for each row that only its copies share, or None if chance explains the rows that are alike."""
    numbers = next((values for values in rows.features.values if values.dtype.kind == "f"), None)
    if numbers is not None and (np.diff(np.sort(numbers)) > 0).all():
        return None
    codes = pd.factorize(row_hashes(rows))[0]
    sizes = np.bincount(codes)
    if _are_many(len(rows) - len(sizes), len(rows)) and not alike_by_chance(rows, codes, sizes > 1):
        return codes
    if len(sizes) < _FEWEST_DISTINCT or (times := np.gcd.reduce(sizes)) == 1:
        return None
    # The whole table is there several times, and any further likeness is chance.
    return np.argsort(np.argsort(codes, kind="stable")) // times


def copied_from_training(rows: Rows, start: int) -> np.ndarray:
    """Which rows from `start` on are copies of earlier ones, beyond chance."""
    codes = pd.factorize(row_hashes(rows))[0]
    copied = codes[start:] <= codes[:start].max(initial=-1)
    asked = np.bincount(codes[start:][copied], minlength=codes.max() + 1) > 0
    return copied & (_are_many(copied.sum(), len(copied)) and not alike_by_chance(rows, codes, asked))


def alike_by_chance(rows: Rows, codes: np.ndarray, asked: np.ndarray) -> bool:
    """Whether many of the `asked` codes have a near miss among the other rows.

    The `codes` number the distinct rows as they first come.
    """
    kept = np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))
    if len(kept) < _FEWEST_DISTINCT:
        return True
    own = kept[asked]
    own = own[:: 1 + len(own) // np.clip(_MOST_PAIRS // len(kept), 4, _MOST_ASKED)]
    columns, near = (*rows.features.values, rows.labels), np.zeros(len(own), bool)
    costs = [-np.log(max(chance_of_agreeing(values[kept[:_FIRST_ROWS]]), 1e-30)) for values in columns]
    # Where near misses are common, the first rows show enough of them.
    for others in (kept[:_FIRST_ROWS], kept[_FIRST_ROWS:]):
        surprise = np.where(own[:, None] == others, np.float32(np.inf), np.float32(0))
        for values, cost in zip(columns, costs, strict=True):
            _add_where_unlike(surprise, _bits(values[own]), _bits(values[others]), np.float32(cost))
        near |= (surprise <= -np.log(_NEARLY)).any(axis=1)
        if near.sum() > _NEAR_MISSES * len(own):
            return True
    return False


@filling_kernel
def _add_where_unlike(totals: np.ndarray, ours: np.ndarray, others: np.ndarray, cost: np.float32) -> None:
    for one in range(len(ours)):
        line, value = totals[one], ours[one]
        for other in range(len(others)):
            line[other] += cost if others[other] != value else np.float32(0)


def row_hashes(rows: Rows) -> np.ndarray:
    """Of the features and the class."""
    return hashes_of([*rows.features.values, rows.labels])


def hashes_of(columns: Sequence[np.ndarray]) -> np.ndarray:
    """One for each row. Model files depend on these, so they must never change."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    for values in columns:
        _stir(hashes, _bits(values))
    return hashes


def _bits(values: np.ndarray) -> np.ndarray:
    """Whole numbers that are equal just where the values are, or where both are missing."""
    if values.dtype.kind == "f":
        values = np.where(np.isnan(values), np.inf, values + 0.0).view(f"i{values.itemsize}")
    return read_only(values)


@filling_kernel
def _stir(hashes: np.ndarray, values: np.ndarray) -> None:
    for row in range(len(hashes)):
        mixed = (hashes[row] + np.uint64(np.int64(values[row]) + 2)) * np.uint64(0x9E3779B97F4A7C15)
        hashes[row] = (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)


def _are_many(copies: int, rows: int) -> bool:
    return copies >= max(_FEWEST_COPIES, _LEAST_SHARE * rows)
