"""Find columns by the names that a user types, or that another file gives them."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence

from augbayes.base.errors import AugbayesError, listed, unknown
from augbayes.tables.columns import Kind
from augbayes.tables.options import Reading

ALL = "all"


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def find_column(typed: str, columns: Collection[str]) -> str:
    """The column that a user means: by its exact name, or else in any letter case."""
    if typed in columns:
        return typed
    matches = [name for name in columns if folded(name) == folded(typed)]
    if len(matches) > 1:
        raise AugbayesError(f"{typed!r} could be the column {listed(matches)}. Type its exact name.")
    if not matches:
        raise unknown("column", typed, list(columns))
    return matches[0]


def counterparts(ours: Collection[str], theirs: Collection[str]) -> dict[str, str]:
    """Their name for each of ours that they have. Letter case may differ, where that leaves no doubt."""
    exact = set(ours) & set(theirs)
    times = Counter(folded(name) for name in (*ours, *theirs) if name not in exact)
    alike = {folded(name): name for name in theirs if name not in exact and times[folded(name)] == 2}
    found = {name: name if name in exact else alike.get(folded(name)) for name in ours}
    return {name: other for name, other in found.items() if other is not None}


def chosen_kinds(columns: Collection[str], reading: Reading) -> dict[str, Kind]:
    """Each column that is not dropped, with the type that the user has set, if any."""
    numeric, categorical, dropped = (
        _find_columns(typed, columns) for typed in (reading.numeric, reading.categorical, reading.drop)
    )
    if both := numeric & categorical:
        raise AugbayesError(f"{listed(sorted(both))} cannot be both --numeric and --categorical. Choose one.")
    if ALL in dropped and ALL not in columns:
        raise unknown("column", ALL, list(columns))
    chosen: dict[str, Kind] = dict.fromkeys(numeric, "numeric")
    chosen |= dict.fromkeys(categorical, "categorical")
    rest = None if ALL in columns else chosen.get(ALL)
    return {name: chosen.get(name, rest) for name in columns if name not in dropped}


def _find_columns(typed: Sequence[str], columns: Collection[str]) -> set[str]:
    """Each text is one column's name or, failing that, a list with commas."""
    whole = set(map(folded, columns if typed else ()))
    parts = [part for text in typed for part in ([text] if folded(text) in whole else text.split(","))]
    return {ALL if part == ALL and ALL not in whole else find_column(part, columns) for part in parts if part}
