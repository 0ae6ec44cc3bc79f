"""How dates are written: which texts are dates, and the moments that they stand for."""

import datetime as dt
import re

import numpy as np
import pandas as pd

from augbayes.base.errors import AugbayesError, listed, plural
from augbayes.base.notices import notify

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
# Looking ahead for a digit clears most words at once.
_DATE = re.compile(rf"(?i)(?=\D*+\d)([a-z]+,? )?({'|'.join(_CALENDAR_DAYS)})(,?[ T]\d{{1,2}}:\d{{2}}.*)?")
_YEAR_LAST = r"^(?:[^\W\d]+,? )?(\d{1,2})([-/.])(\d{1,2})[-/.](\d{4}|\d{2})(?!\d)"
# These two look like numbers, whose order is not that of time.
_MONTH_AND_YEAR = re.compile(r"(0?[1-9]|1[0-2])\.?((?:19|20)\d\d)")
_PACKED_DATE = re.compile(r"([0-3]?\d)([0-3]\d)((?:19|20)\d\d)")
# A month with a day or a short year, as in Jan-21, 21-Jan and 01/21.
_TWO_PARTS = r"^([^\W\d]{3,9}|\d{1,2})[-/.' ]*([^\W\d]{3,9}|\d{1,2})$"
_MONTHS = 12
_FIRST_SECOND, _LAST_SECOND = np.array(["0001-01-01", "9999-12-31T23:59:59"], "M8[s]").astype(float)
DAY_SECONDS = 86_400


def is_date(level: object) -> bool:
    is_number = isinstance(level, (int, float))
    return not is_number and (isinstance(level, dt.date) or bool(_DATE.fullmatch(str(level))))


def iso_moment(text: str) -> dt.datetime | None:
    """Of a single date, which has no others to show its order of day and month."""
    try:
        return dt.datetime.fromisoformat(text) if is_date(text) else None
    except ValueError:
        return None


def moments(seconds: np.ndarray, origin: str = "1970-01-01") -> pd.Series:
    """The times so many seconds after the `origin`. Those outside the years 1 to 9999 are missing."""
    seconds = seconds + (np.datetime64(origin) - np.datetime64(0, "s")).astype(float)
    known = (seconds >= _FIRST_SECOND) & (seconds <= _LAST_SECOND)
    if beyond := int((~known & ~np.isnan(seconds)).sum()):
        notify(f"Read {plural(beyond, 'date')} outside the years 1 to 9999 as missing.")
    return pd.Series(np.rint(np.where(known, seconds, 0) * 1e6).astype(np.int64).view("M8[us]")).where(known)


def read_times(texts: np.ndarray, name: str) -> pd.Series:
    """Numbers or dates, from all the distinct texts of a column, since one of them may settle the rest."""
    given = pd.Series(texts, dtype=object)
    # Serial numbers, such as a spreadsheet's day 42001, differ only in the digits that would be the year.
    varied = any(text[:-4] != texts[0][:-4] for text in texts)
    if varied and all(map(_MONTH_AND_YEAR.fullmatch, texts)):
        given = given.str.replace(_MONTH_AND_YEAR, r"\2-\1", regex=True)
    elif varied and all(map(_PACKED_DATE.fullmatch, texts)):
        given = given.str.replace(_PACKED_DATE, r"\1/\2/\3", regex=True)
    elif (numbers := pd.to_numeric(given, errors="coerce")).notna().all():
        return numbers
    times = pd.to_datetime(given, format="ISO8601", errors="coerce", utc=True)
    if times.notna().all():
        return times.dt.tz_localize(None)
    rest = given[times.isna()]
    if len(partial := rest[rest.str.match(_TWO_PARTS) & rest.str.contains(r"\d")]):
        raise AugbayesError(
            f"{name!r} holds {listed(partial, 3)}, which could be a month and a year, or a month and a day. "
            "Write the whole year, as in 2024-03 or 2024-03-31."
        )
    parts = rest.str.extract(_YEAR_LAST).dropna()
    first, second = parts[0].astype(int), parts[2].astype(int)
    day_first, month_first = (first > _MONTHS).any(), (second > _MONTHS).any()
    if day_first and month_first:
        both = listed([rest[first.idxmax()], rest[second.idxmax()]])
        raise AugbayesError(f"{name!r} has dates in two orders: {both}. Write them as 2024-03-31.")

    def read(**order: bool) -> pd.Series:
        # A month's or a weekday's name alone would be given a year, and a date with no year is put in year 1.
        dated = rest.where(rest.str.contains(r"\d"))
        found = pd.to_datetime(dated, format="mixed", errors="coerce", utc=True, **order)
        if (unread := ~(found.dt.year > 1)).any():
            raise AugbayesError(
                f"{name!r} holds {listed(rest[unread], 3)}, which cannot be put in order of time. "
                "Give dates, such as 2024-03-31, or numbers."
            )
        return pd.concat([times.dropna().dt.as_unit("us"), found.dt.as_unit("us")]).sort_index()

    ours = read(dayfirst=bool(day_first))
    # In 24-03-31 the year could be at either end.
    either, part = (parts[1] == "-") & (parts[3].str.len() == 2) & (first <= 31), "year"
    if not (either.any() or day_first or month_first):
        either, part = first != second, "day"
    if either.any():
        doubt = f"The dates in {name!r} read two ways: {rest[either.idxmax()]!r} may begin with the {part}."
        if not ours.rank().equals(read(**{f"{part}first": True}).rank()):
            raise AugbayesError(f"{doubt} Write them as 2024-03-31.")
        notify(f"{doubt} Both ways put the rows in the same order.")
    return ours.dt.tz_localize(None)
