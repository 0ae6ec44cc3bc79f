"""What one column's cells mean: numbers, levels or missing. Each distinct cell is looked at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from pandas.api.types import is_float_dtype, is_integer_dtype, is_string_dtype

from augbayes.base.errors import AugbayesError
from augbayes.data.columns import FEW_VALUES
from augbayes.data.formats.cells import MISSING, Cells
from augbayes.data.numerals import decimal_mark, parse_numbers

Kind = Literal["numeric", "categorical"] | None

# What programs write for a missing number. Beside any numbers these are missing; beside text they are levels.
_NOT_A_NUMBER = ("na", "n/a", "n.a.", "nan", "null", "<na>", "\\n", "#n/a", "#div/0!", "#value!", "#num!")
# These could be a level beside a few whole numbers, as in None, 1, 2, but not beside measurements.
_NO_MEASUREMENT = ("none", "missing", "-", "--", "–", "—", ".")
_MOSTLY = 0.8
_FEW_STRAYS = 5
_LARGEST_EXACT = 2**53


@dataclass(frozen=True)
class Values:
    """`note` tells of a choice that the user may want to change."""

    series: pd.Series
    note: str = ""


def holds_numbers(series: pd.Series) -> bool:
    return is_float_dtype(series.dtype) or is_integer_dtype(series.dtype)


def read_values(cells: Cells, name: str, kind: Kind, na: Sequence[str]) -> Values:
    """With no `kind`, text that is all numbers becomes numbers, and other text becomes a Categorical."""
    column = cells.frame[name]
    if holds_numbers(column):
        column = _without(column, parse_numbers(pd.Series(na, dtype="str"))) if na else column
        return Values(_numbers_as_levels(column) if kind == "categorical" else column)
    declared = isinstance(column.dtype, pd.CategoricalDtype)
    if kind != "numeric" and declared:
        levels = column.cat.categories
        return Values(column.cat.remove_categories(levels[levels.astype("str").isin(na)]) if na else column)
    if kind != "numeric" and not (isinstance(column.dtype, pd.StringDtype) or is_string_dtype(column)):
        return Values(column.astype("str").astype("category") if kind else column)

    codes, distinct = pd.factorize(column.astype("str").fillna(""))
    texts = _trimmed(pd.Series(distinct, dtype="str"))
    texts = texts.mask(texts.isin([*MISSING, *na]))
    if kind == "numeric" or (kind is None and not cells.typed):
        numbers, note = _as_numbers(cells, name, texts, codes, forced=kind == "numeric")
        if numbers is not None:
            series = pd.Series(numbers[codes], index=column.index)
            if na:
                series = _without(series, parse_numbers(pd.Series(na, dtype="str")))
            return Values(_whole_if_possible(series), note)
    else:
        note = ""
    levels = pd.Categorical(texts)
    return Values(pd.Series(levels.take(codes), index=column.index), note or _doubt_about(levels.categories))


def _trimmed(texts: pd.Series) -> pd.Series:
    # A quote that follows a space, as in `a, "b"`, is one that the parser has left in place.
    late_quote = texts.str.startswith(' "') & texts.str.endswith('"')
    return (texts.mask(late_quote, texts.str.slice(2, -1)) if late_quote.any() else texts).str.strip()


def _without(numbers: pd.Series, missing: np.ndarray) -> pd.Series:
    return numbers.mask(numbers.isin(missing))


def _whole_if_possible(numbers: pd.Series) -> pd.Series:
    return numbers.astype("int64") if _are_whole(numbers.to_numpy()) else numbers


def _are_whole(numbers: np.ndarray) -> bool:
    return bool(np.all((numbers == np.rint(numbers)) & (np.abs(numbers) <= _LARGEST_EXACT)))


def _numbers_as_levels(numbers: pd.Series) -> pd.Series:
    levels = numbers.astype("category")
    return levels.cat.rename_categories(_whole_if_possible(levels.cat.categories.to_series()).tolist())


def _as_numbers(
    cells: Cells, name: str, texts: pd.Series, codes: np.ndarray, forced: bool
) -> tuple[np.ndarray | None, str]:
    """The value of each distinct text, or None if the column is not one of numbers; and a note."""
    decimal = cells.decimal or decimal_mark(texts)
    numbers = parse_numbers(texts, decimal or ".")
    is_number = ~np.isnan(numbers)
    if not (forced or is_number.any() or texts.isna().all()):
        return None, ""
    measured = forced or is_number.sum() > FEW_VALUES or not _are_whole(numbers[is_number])
    words = texts[~is_number].dropna()
    absent = words.str.lower().isin(_NOT_A_NUMBER + _NO_MEASUREMENT if measured else _NOT_A_NUMBER)
    strays = words[~absent]

    def refusal(texts: pd.Series, problem: str) -> AugbayesError:
        row = cells.frame.index[np.argmax(codes == texts.index[0])] + 1
        return AugbayesError(
            f"{cells.source}: {name!r} has {texts.iloc[0][:40]!r} in data row {row:,}, {problem}"
        )

    if len(strays):
        if forced:
            raise refusal(strays, "which is not a number. Mend it, or name it with --na.")
        times = np.bincount(codes, minlength=len(texts))
        if not measured or times[is_number].sum() < _MOSTLY * (
            times[is_number].sum() + times[strays.index].sum()
        ):
            return None, "read as text, since only some cells are numbers" if measured else ""
        if len(strays) > _FEW_STRAYS:
            return None, "read as text, since only some cells are numbers"
        raise refusal(strays, "among numbers. Mend it, name it with --na, or give --categorical.")
    if decimal is None and len(marked := texts[is_number & texts.str.contains("[.,]")]):
        raise refusal(marked, "whose mark may part decimals or thousands. Give --decimal '.' or ','.")
    if not forced and _are_codes(texts[is_number], numbers[is_number]):
        return None, "read as text, to keep leading zeros or long codes whole; --numeric reads numbers"
    return numbers, f"read {words.iloc[0]!r} among numbers as missing" if len(words) else ""


def _are_codes(texts: pd.Series, numbers: np.ndarray) -> bool:
    """Such as 007. Old files also pad quantities with zeros, but only a quantity is ever 000."""
    if not len(texts) or not texts.str.isdigit().all():
        return False
    return bool(numbers.max() > _LARGEST_EXACT or (texts.str.startswith("0").any() and numbers.min() > 0))


def _doubt_about(levels: pd.Index) -> str:
    folded = levels.str.lower()
    if len(spelled := levels[folded.isin(_NOT_A_NUMBER)]):
        return f"kept {spelled[0]!r} as a level; if it means missing, give --na {spelled[0]}"
    if len(twice := folded[folded.duplicated()]):
        first, second, *_ = levels[folded == twice[0]]
        return f"kept {first[:30]!r} and {second[:30]!r} as different levels"
    return ""
