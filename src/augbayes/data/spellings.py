"""One value as other programs spell it: a file holds text where a frame held numbers, booleans or dates."""

import datetime as dt
import unicodedata
from collections.abc import Hashable, Sequence
from numbers import Real
from typing import Any

import pandas as pd

from augbayes.data.sample import MISSING

_BOOLEANS = {"true": True, "false": False}


def respelled_codes(values: Sequence[Any], levels: Sequence[Any], codes: Sequence[int]) -> list[int]:
    """`codes`, with each value that found no level given the one level that it is a spelling of, if any."""
    if MISSING not in codes:
        return list(codes)
    meant: dict[Hashable, int] = {}
    for code, level in enumerate(levels):
        for meaning in _meanings(level):
            meant[meaning] = MISSING if meaning in meant else code
    # Two texts, such as 07 and 7, are different codes even if they are the same number.
    not_text = {key: code for key, code in meant.items() if not isinstance(levels[code], str)}

    def find(value: Any) -> int:
        plain, *parsed = _meanings(value)
        others = not_text if isinstance(value, str) else meant
        return meant.get(plain, others.get(parsed[0], MISSING) if parsed else MISSING)

    return [find(value) if code == MISSING else code for value, code in zip(values, codes, strict=True)]


def without_markers(frame: pd.DataFrame, na: Sequence[str]) -> pd.DataFrame:
    """Cells that hold one of the texts in `na`, or the number that it spells, become missing."""
    if not na:
        return frame
    markers = [*na, *pd.to_numeric(pd.Series(na), errors="coerce").dropna()]
    marked = frame.apply(lambda column: column.isin(na if column.dtype.kind == "b" else markers))
    return frame.mask(marked.to_numpy())


def _meanings(value: Any) -> list[Any]:
    """What the value is, and for text, what it would be read as."""
    if isinstance(value, bool):
        return [("boolean", value)]
    if isinstance(value, dt.date):
        return [pd.Timestamp(value)]
    if not isinstance(value, str):
        return [value if isinstance(value, Real) else str(value)]
    text = unicodedata.normalize("NFC", " ".join(value.split()))
    if text.lower() in _BOOLEANS:
        return [("boolean", _BOOLEANS[text.lower()])]
    for parse in (int, float, dt.datetime.fromisoformat):
        try:
            return [text, parse(text)]
        except ValueError:
            continue
    return [text]
