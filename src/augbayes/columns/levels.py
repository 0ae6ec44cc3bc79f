"""The levels of a column: their codes, and their spellings. A file holds text where a frame held numbers."""

import datetime as dt
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from augbayes.base import limits
from augbayes.base.errors import AugbayesError
from augbayes.base.jit import kernel
from augbayes.base.text import TEXT
from augbayes.columns.case import caseless, differ_in_case
from augbayes.columns.number_columns import ZERO_FRACTION
from augbayes.columns.sample import MISSING, code_type
from augbayes.columns.vocabulary import plain_text
from augbayes.io.cells import Array, as_list
from augbayes.io.grammar.dates import iso_moment
from augbayes.io.grammar.missing import is_missing_text
from augbayes.io.grammar.numbers import LARGEST_EXACT, as_written, parse_numbers

# On fewer rows, numpy recodes a column so fast that a kernel is not worth compiling.
_LONG_COLUMN = 10_000


def level_codes(values: Sequence[Any], levels: Sequence[Any]) -> list[int]:
    """Each value's position among the levels, or -1. The number 1 and the text "1" find each other."""
    by_value = {level: code for code, level in enumerate(levels)}
    by_text = {as_written(level): code for code, level in enumerate(levels)}
    return [by_value.get(value, by_text.get(as_written(value), MISSING)) for value in values]


def spelled_codes(
    values: Sequence[Any], levels: Sequence[Any], decimal: str = ".", any_case: bool = True
) -> list[int]:
    """Like `level_codes`, but a value also finds the one level that it is another spelling of."""
    codes = level_codes(values, levels)
    if MISSING not in codes:
        return codes
    fold = caseless if any_case and not differ_in_case(levels) else str
    texts, meanings = _readings(levels, ".")
    by_text, by_meaning = _sole_positions(map(fold, texts)), _sole_positions(meanings)

    def find(value: Any, text: str, meaning: Hashable) -> int:
        if (code := by_text.get(fold(text))) is not None:
            return MISSING if is_missing_text(value) and text != texts[code] else code
        code = by_meaning.get(meaning, MISSING)
        if code >= 0 and isinstance(value, str) and isinstance(levels[code], str):
            # 07 and 7 are different codes. But 7.0 is how pandas writes 7 in a column with gaps.
            return code if ZERO_FRACTION.sub("", text) == ZERO_FRACTION.sub("", texts[code]) else MISSING
        return code

    found = zip(values, *_readings(values, decimal), strict=True)
    return [find(*each) if code == MISSING else code for code, each in zip(codes, found, strict=True)]


def _readings(values: Sequence[Any], decimal: str) -> tuple[list[str], list[Hashable]]:
    """Each value as plain text, and as the number or the moment that it is or spells, if any."""

    def meaning(value: Any, text: str, number: float) -> Hashable:
        if isinstance(value, str):  # Long codes would merge as floats.
            return number if abs(number) < LARGEST_EXACT else iso_moment(text)
        if isinstance(value, dt.date):
            return pd.Timestamp(value)
        return None if isinstance(value, bool) else value

    texts = [as_written(" ".join(plain_text(str(value)).split())) for value in values]
    return texts, list(map(meaning, values, texts, parse_numbers(texts, decimal).tolist()))


def _sole_positions(keys: Iterable[Hashable]) -> dict[Hashable, int]:
    """A key that comes twice has the position -1."""
    found: dict[Hashable, int] = {}
    for position, key in enumerate(keys):
        found[key] = MISSING if key in found or key is None else position
    return found


def nearest_codes(values: Sequence[Any], levels: Sequence[int], decimal: str) -> np.ndarray:
    """The level nearest to each value that is a number, or the lower of two."""
    texts = (each if isinstance(each, str) else str(each).replace(".", decimal) for each in values)
    numbers = parse_numbers(list(map(plain_text, texts)), decimal)
    ends = np.array(levels, np.float64)
    return np.where(np.isnan(numbers), MISSING, ((ends[1:] + ends[:-1]) / 2).searchsorted(numbers))


def distinct_values(cells: Array) -> tuple[list[Any], np.ndarray]:
    """The values, and each row's position among them, which is -1 if it is missing."""
    if isinstance(cells, pd.Categorical):
        return as_list(cells.categories), cells.codes
    if isinstance(cells, pa.Array):
        encoded = cells.dictionary_encode()
        return encoded.dictionary.to_pylist(), encoded.indices.fill_null(MISSING).to_numpy()
    try:
        codes, found = pd.factorize(cells) if isinstance(cells, np.ndarray) else cells.factorize()
    except (TypeError, NotImplementedError):  # Cells such as lists cannot be hashed, so they go by text.
        codes, found = pd.factorize(pd.Series(cells).astype(TEXT))
    values = (pd.Index(found) if found.dtype.kind in "Mm" else found).tolist()
    return [value.item() if isinstance(value, np.generic) else value for value in values], codes


def sorted_order(values: list[Any]) -> list[int]:
    try:
        return sorted(range(len(values)), key=values.__getitem__)
    except TypeError:  # Mixed types.
        return sorted(range(len(values)), key=lambda position: str(values[position]))


def recode(codes: np.ndarray, new_code: list[int], size: int) -> np.ndarray:
    if new_code == list(range(len(new_code))):
        return np.ascontiguousarray(codes, dtype=code_type(size))
    # A missing value has the code -1, which indexes the extra entry at the end.
    table = np.array([*new_code, MISSING], dtype=code_type(size))
    return table.take(codes) if len(codes) < _LONG_COLUMN else _looked_up(table, codes)


@kernel
def _looked_up(table: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """table[codes], without the widened copy of the codes that numpy makes."""
    found = np.empty(len(codes), table.dtype)
    for row in range(len(codes)):
        found[row] = table[codes[row]]
    return found


def check_level_count(name: str, count: int) -> None:
    if count > limits.LEVELS:
        raise AugbayesError(
            f"Column {name!r} has {count:,} levels and the limit is {limits.LEVELS:,}. "
            "Drop it, group its rare levels, or read it as numeric."
        )


def joined_levels(name: str, ours: tuple[Any, ...], theirs: tuple[Any, ...]) -> tuple[Any, ...]:
    """The levels of two sets of rows together.

    An order is kept if it covers both, or else they are sorted.
    """
    added = [level for level, code in zip(theirs, level_codes(theirs, ours), strict=True) if code < 0]
    if not added or not ours:
        return ours or theirs
    both = [*ours, *added]
    check_level_count(name, len(both))
    return theirs if len(theirs) == len(both) else tuple(both[at] for at in sorted_order(both))


def occurring(codes: np.ndarray, size: int) -> np.ndarray:
    """Whether each level has a row. The first rows usually show them all."""
    found = np.zeros(size + 1, bool)  # The last is for missing.
    found[codes[:1000]] = True
    if len(codes) > 1000 and not found[:-1].all():
        found[codes] = True
    return found[:-1]


def declares_levels(cells: pd.Categorical) -> bool:
    """Whether it says more than its values do: an order, or a level that no row has."""
    in_order = cells.categories.is_monotonic_increasing
    return bool(cells.ordered or not in_order or not occurring(cells.codes, len(cells.categories)).all())
