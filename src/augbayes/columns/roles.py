"""What each column is for. Identifiers, dates and nested values are no features, unless given a type."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from augbayes.base.errors import option
from augbayes.base.notices import Notice
from augbayes.columns.cell_values import Values, as_floats
from augbayes.columns.number_columns import FEW_VALUES
from augbayes.io.cells import UNNAMED, Array
from augbayes.io.grammar.dates import is_date
from augbayes.io.grammar.numbers import are_whole, holds_numbers

FEATURE, CLASS, WEIGHT, GROUPS, TIME = "feature", "class", "weight", "groups", "time"
IDENTIFIER, DATE, UNUSED = "identifier", "date", "left out"

_NEARLY_ALL = 0.9
_LEAST_SERIAL, _MANY_ROWS = 1_000, 100
_SAMPLE_LEVELS, _FIRST_ROWS = 200, 200
_IDENTIFIER_NAME = re.compile(
    rf"(?i:(.*[\W_])?(id|uuid|identifier)|id[\W_].*|index|row[\W_]?(num|number|names?)?|{UNNAMED}[\W_]+\d+)"
    r"|.*[a-z](Id|ID)"
)
_NUMBERED = r"(no|nr|nbr|num|number|code|key|ref|#)\.?"
_SUBJECT = (
    "patient|subject|subj|participant|person|individual|respondent|customer|client|user|account|member|"
    "student|employee|household|animal|donor|speaker|writer|cluster|batch|session|device|molecule|mrn"
)
_SUBJECT_KEY = rf"({_SUBJECT})[\W_]?({_NUMBERED}|id|name)?|pid|uid|ptid|usubjid"
_SUBJECT_NAME = re.compile(_SUBJECT_KEY, re.IGNORECASE)
_SERIAL_NAME = re.compile(
    rf"(?i:(.*[\W_])?({_NUMBERED}|serial|sku|ssn|phone)|{_SUBJECT_KEY}|(order|invoice)(no|id|num))"
    r"|.*[a-z](No|Nr|Nbr|Num|Number|Code|Key|Ref)\.?"
)
_DATE_NAME = re.compile(r"(?i:(.*[\W_])?(date|dob)([\W_].*)?)|.*[a-z]Date")
# Spreadsheets number the days: these are 1927 to 2064, and 2009 to 2031. Salaries may lie in either.
_ANY_DAYS = (10_000, 60_000)
_RECENT_DAYS = (40_000, 48_000)


class Role(NamedTuple):
    name: str = FEATURE
    notes: tuple[Notice, ...] = ()


_PLAIN_FEATURE = Role()


def left_out(role: str, why: str, remedy: str = "categorical") -> Role:
    return Role(role, (Notice(f"left out as {why}; {option(remedy)} keeps it", "left out", option=remedy),))


def role_of(name: str, cells: Values, alone: bool = False) -> Role:
    """Of a column that the user has given no type. One that is `alone` is all there is to learn from."""
    array = cells.array
    if holds_numbers(array):
        is_declared = isinstance(array.dtype, pd.Float64Dtype)
        return _PLAIN_FEATURE if is_declared else _role_of_numbers(name, array, alone)
    if array.dtype.kind in "Mm" or isinstance(array.dtype, pd.PeriodDtype):
        return left_out(DATE, "dates")
    levels, codes = cells.distinct
    is_plain = isinstance(array, pd.Categorical) or all(map(pd.api.types.is_hashable, array[:_FIRST_ROWS]))
    if not is_plain or array.dtype.kind == "c":
        return left_out(UNUSED, "neither text nor numbers")
    shown = levels[:_SAMPLE_LEVELS]
    some_dates = any(map(is_date, shown[: 1 + len(shown) // 10]))
    if some_dates and sum(map(is_date, shown)) > _NEARLY_ALL * len(shown):
        return left_out(DATE, "dates")
    is_few = len(levels) <= FEW_VALUES and not names_a_key(name)
    # Most columns have no blank in their first rows, and so show at once that their values repeat.
    is_few = is_few or (2 * len(levels) <= len(codes) and -1 not in codes[: 2 * len(levels)].tolist())
    if is_few or 2 * len(levels) <= (rows := int(np.count_nonzero(codes >= 0))):
        return _PLAIN_FEATURE
    distinct = int(np.count_nonzero(np.bincount(codes[codes >= 0])))
    if _named_identifier(name, rows, distinct):
        return left_out(IDENTIFIER, "an identifier")
    if distinct > max(_NEARLY_ALL * rows, FEW_VALUES):
        return left_out(IDENTIFIER, "text in which nearly every value differs")
    return _PLAIN_FEATURE


def _role_of_numbers(name: str, array: Array, alone: bool) -> Role:
    """Measurements seldom repeat either, so numbers identify rows only by counting them or by their name."""
    first = known_numbers(array[:_FIRST_ROWS])
    could_be_dates = first.min(initial=np.inf) >= _ANY_DAYS[0]
    could_count = len(set(first.tolist())) == len(first)
    if not (could_be_dates or could_count or _IDENTIFIER_NAME.fullmatch(name)) or not are_whole(first):
        return _PLAIN_FEATURE
    if not len(numbers := known_numbers(array)) or not are_whole(numbers):
        return _PLAIN_FEATURE
    rows, distinct, least, most = len(numbers), len(pd.unique(numbers)), numbers.min(), numbers.max()
    if distinct > FEW_VALUES and _DATE_NAME.fullmatch(name) and _ANY_DAYS[0] <= least <= most <= _ANY_DAYS[1]:
        return left_out(DATE, "a spreadsheet's numbers for dates", "numeric")
    if distinct > FEW_VALUES and _are_dates_as_digits(numbers):
        return left_out(DATE, "dates", "numeric")
    unique = FEW_VALUES < distinct == rows
    # Shuffled, a short run that starts elsewhere is as likely a measurement, such as a temperature.
    is_run = unique and most == least + rows - 1
    counts = is_run and (least in (0, 1) or least >= _LEAST_SERIAL or (np.diff(numbers) == 1).all())
    serial = unique and least >= _LEAST_SERIAL and _SERIAL_NAME.fullmatch(name)
    if serial or (counts and not alone) or _named_identifier(name, rows, distinct):
        return left_out(IDENTIFIER, "an identifier", "numeric")
    if distinct > FEW_VALUES and _RECENT_DAYS[0] <= least <= most <= _RECENT_DAYS[1]:
        return _doubt("a spreadsheet's numbers for dates")
    # Many long numbers of one width could still be amounts.
    is_long = unique and rows >= _MANY_ROWS and least >= 1e6 and len(f"{least:.0f}") == len(f"{most:.0f}")
    return _doubt("identifiers") if is_long else _PLAIN_FEATURE


def _doubt(what: str) -> Role:
    text = f"kept as numbers; if they are {what}, give {option('drop')}"
    return Role(FEATURE, (Notice(text, "doubt", option="drop"),))


def known_numbers(array: Array) -> np.ndarray:
    numbers = as_floats(array)
    return numbers[~np.isnan(numbers)]


def _are_dates_as_digits(numbers: np.ndarray) -> bool:
    """As in 20240331."""
    year, month, day = numbers // 10_000, numbers // 100 % 100, numbers % 100
    parts = (year, 1900, 2099), (month, 1, 12), (day, 1, 31)
    return all(least <= part.min() and part.max() <= most for part, least, most in parts)


def _named_identifier(name: str, rows: int, distinct: int) -> bool:
    seldom_repeats = distinct == rows > 2 or distinct > max(rows / 2, FEW_VALUES)
    return seldom_repeats and bool(_IDENTIFIER_NAME.fullmatch(name))


@lru_cache(maxsize=4096)
def names_a_key(name: str) -> bool:
    """Whether the name is that of an identifier, or of something that can have several rows."""
    return bool(_IDENTIFIER_NAME.fullmatch(name) or names_a_subject(name))


def names_a_subject(name: str) -> bool:
    return bool(_SUBJECT_NAME.fullmatch(name))


def names_a_serial(name: str) -> bool:
    return bool(_SERIAL_NAME.fullmatch(name))
