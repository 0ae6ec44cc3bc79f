"""Columns that a classifier cannot learn from: identifiers, dates and nested values."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from augbayes.base.text import TEXT
from augbayes.tables.columns import FEW_VALUES, Array
from augbayes.tables.formats.cells import UNNAMED
from augbayes.tables.numerals import are_whole, holds_numbers, parse_numbers

IDENTIFIER, DATES = "identifier", "dates"
UNUSED_NOTE = "left out, as the file says; --categorical or --numeric keeps it"

_NEARLY_ALL = 0.9
_LEAST_SERIAL, _MANY_ROWS = 1_000, 100
_SAMPLE_LEVELS = 200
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
_DAY = r"\d{1,2}(st|nd|rd|th)?"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_YEAR = r"(\d{2}|\d{4})"
_CALENDAR_DAYS = (
    r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}",
    r"\d{1,2}[-/.]\d{1,2}[-/.]\d{4}",
    r"\d{1,2}/\d{1,2}/\d{2}",
    r"\d{2}[-.]\d{2}[-.]\d{2}",
    rf"{_DAY}\.?[- ]{_MONTH},?[- ]{_YEAR}",
    rf"{_MONTH} {_DAY},? {_YEAR}",
)
_DATE = re.compile(rf"(?i)([a-z]+,? )?({'|'.join(_CALENDAR_DAYS)})(,?[ T]\d{{1,2}}:\d{{2}}.*)?")
_DATE_NAME = re.compile(r"(?i:(.*[\W_])?(date|dob)([\W_].*)?)|.*[a-z]Date")
# Spreadsheets number the days: these are 1927 to 2064, and 2009 to 2031. Salaries may lie in either.
_ANY_DAYS = (10_000, 60_000)
_RECENT_DAYS = (40_000, 48_000)


class Unfit(NamedTuple):
    """`kind` is IDENTIFIER, DATES or neither. The command line's `remedy` keeps the column."""

    kind: str
    what: str
    remedy: str = "--categorical keeps it"

    @property
    def note(self) -> str:
        return f"left out as {self.what}; {self.remedy}"


def unfit(name: str, cells: Array) -> Unfit | None:
    """Text comes as a Categorical."""
    if holds_numbers(cells):
        return _unfit_numbers(name, _known_numbers(cells))
    if cells.dtype.kind in "Mm":
        return Unfit(DATES, "dates")
    if not isinstance(cells, pd.Categorical):
        nested = pd.api.types.is_object_dtype(cells) and pd.notna(cells).any()
        return Unfit("nested", "neither text nor numbers") if nested else None
    levels, codes = np.asarray(cells.categories, object)[:_SAMPLE_LEVELS], cells.codes
    if sum(map(is_date, levels)) > _NEARLY_ALL * len(levels):
        return Unfit(DATES, "dates")
    codes = codes[codes >= 0]
    rows, distinct = len(codes), int(np.count_nonzero(np.bincount(codes)))
    if _named_identifier(name, rows, distinct):
        return Unfit(IDENTIFIER, "an identifier")
    if distinct > max(_NEARLY_ALL * rows, FEW_VALUES):
        texts = list(map(str, levels))
        numerals = any(np.isfinite(parse_numbers(texts, mark)).all() for mark in ".,")
        found = Unfit(IDENTIFIER, "text in which nearly every value differs")
        return found._replace(remedy="--numeric reads it as numbers") if numerals else found
    return None


def is_date(level: object) -> bool:
    return bool(_DATE.fullmatch(str(level)))


def identifies_rows(name: str, cells: pd.Series) -> bool:
    """Of a column that the user has dropped, and that was therefore never read."""
    if names_a_key(name):
        return True
    texts = cells.astype(TEXT)
    return len(texts) > FEW_VALUES and texts.is_unique and not texts.str.fullmatch(r"-?\d*[.,]\d+.*").any()


def names_a_key(name: str) -> bool:
    """Whether the name is that of an identifier, or of something that can have several rows."""
    return bool(_IDENTIFIER_NAME.fullmatch(name) or _SUBJECT_NAME.fullmatch(name))


def are_dates_as_digits(numbers: np.ndarray) -> bool:
    """As in 20240331."""
    month, day = numbers // 100 % 100, numbers % 100
    valid = (numbers > 19e6) & (numbers < 21e6) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)
    return len(numbers) > FEW_VALUES and bool(valid.all()) and are_whole(numbers)


def doubt_about_keeping(cells: Array) -> str:
    if holds_numbers(cells) and _could_be_days(_known_numbers(cells), *_RECENT_DAYS):
        return "kept as numbers; if they are a spreadsheet's numbers for dates, give --drop"
    return ""


def _known_numbers(cells: Array) -> np.ndarray:
    numbers = np.asarray(cells, float)
    return numbers[~np.isnan(numbers)]


def _could_be_days(numbers: np.ndarray, first_day: int, last_day: int) -> bool:
    within = len(numbers) > 0 and first_day <= numbers.min() and numbers.max() <= last_day
    return bool(within and are_whole(numbers) and len(pd.unique(numbers)) > FEW_VALUES)


def _unfit_numbers(name: str, numbers: np.ndarray) -> Unfit | None:
    """Measurements seldom repeat either, so numbers identify rows only by counting them or by their name."""
    if not len(numbers) or (numbers != np.rint(numbers)).any():
        return None
    rows, distinct, least, most = len(numbers), len(np.unique(numbers)), numbers.min(), numbers.max()
    if _DATE_NAME.fullmatch(name) and _could_be_days(numbers, *_ANY_DAYS):
        return Unfit(DATES, "a spreadsheet's numbers for dates", "--numeric keeps it")
    unique = FEW_VALUES < distinct == rows
    serial = unique and least >= _LEAST_SERIAL and _SERIAL_NAME.fullmatch(name)
    if serial or (unique and most == least + rows - 1) or _named_identifier(name, rows, distinct):
        return Unfit(IDENTIFIER, "an identifier", "--numeric keeps it")
    return None


def look_like_serials(numbers: np.ndarray) -> bool:
    """Many long whole numbers of one width that never repeat. They could still be amounts."""
    if len(numbers) < _MANY_ROWS or not 1e6 <= numbers.min() <= numbers.max() < 10 * numbers.min():
        return False
    one_width = len(f"{numbers.min():.0f}") == len(f"{numbers.max():.0f}")
    return one_width and are_whole(numbers) and len(pd.unique(numbers)) == len(numbers)


def _named_identifier(name: str, rows: int, distinct: int) -> bool:
    seldom_repeats = distinct == rows > 2 or distinct > max(rows / 2, FEW_VALUES)
    return seldom_repeats and bool(_IDENTIFIER_NAME.fullmatch(name))
