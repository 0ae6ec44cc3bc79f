"""Columns that a classifier cannot learn from: identifiers, dates and nested values."""

import re

import pandas as pd

from augbayes.data.columns import FEW_VALUES
from augbayes.data.formats.cells import UNNAMED
from augbayes.data.values import holds_numbers

_NEARLY_ALL = 0.9
_SAMPLE_LEVELS = 200
_IDENTIFIER_NAME = re.compile(
    rf"(?i:(.*[\W_])?(id|uuid|identifier)|id[\W_].*|index|row[\W_]?(num|number|names?)?|{UNNAMED}[\W_]+\d+)"
    r"|.*[a-z](Id|ID)"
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
_DATE = rf"(?i)([a-z]+,? )?({'|'.join(_CALENDAR_DAYS)})(,?[ T]\d{{1,2}}:\d{{2}}.*)?"


def reason_to_leave_out(name: str, series: pd.Series) -> str | None:
    present = series.dropna()
    if present.empty:
        return None
    if series.dtype == object:
        return "left out as neither text nor numbers; --categorical keeps it"
    if _holds_dates(present):
        return "left out as dates; --categorical keeps it"
    if _identifies_rows(name, present):
        flag = "--numeric" if holds_numbers(series) else "--categorical"
        return f"left out as an identifier; {flag} keeps it"
    return None


def _holds_dates(present: pd.Series) -> bool:
    if not isinstance(present.dtype, pd.CategoricalDtype):
        return present.dtype.kind in "Mm"
    levels = present.cat.categories[:_SAMPLE_LEVELS].astype("str")
    return bool(levels.str.fullmatch(_DATE).mean() >= _NEARLY_ALL)


def _identifies_rows(name: str, present: pd.Series) -> bool:
    """Text that hardly repeats; or whole numbers that count the rows, or whose name says so."""
    if holds_numbers(present) and not (present % 1 == 0).all():
        return False
    rows, distinct = len(present), present.nunique()
    if _IDENTIFIER_NAME.fullmatch(name) and (distinct == rows > 2 or distinct > max(rows / 2, FEW_VALUES)):
        return True
    if distinct <= FEW_VALUES or distinct < _NEARLY_ALL * rows:
        return False
    return not holds_numbers(present) or bool(distinct == rows == present.max() - present.min() + 1)
