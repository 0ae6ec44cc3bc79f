"""Columns as the nodes of a network: their levels, the evidence about them, and their rows as codes."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from math import isnan
from typing import Any

import numpy as np
import pandas as pd

from augbayes.base.errors import AugbayesError, listed, unknown
from augbayes.tables.coding import Coding, code_frame, note_scored_coding
from augbayes.tables.columns import match_features
from augbayes.tables.inputs import by_name
from augbayes.tables.names import find_column
from augbayes.tables.sample import MISSING, Sample
from augbayes.tables.spellings import spelled_codes

_EDGE = r"-?(?:inf|[\d.]+(?:e[-+]?\d+)?)"
# A bin's label, and the same as BIF holds it.
_BIN = re.compile(rf"(?:\(|from_)?({_EDGE})(?:, |_to_)({_EDGE})\]?")


def node_position(node: Any, names: Sequence[str]) -> int:
    try:
        return names.index(find_column(str(node), names))
    except AugbayesError:
        raise unknown("node", node, names) from None


def levels_of(coding: Coding, node: int) -> list[Any]:
    """A nominal column's own values, and labels for bins and for missing."""
    own = coding.columns[node].levels or ()
    return [*own, *coding.labels(node)[len(own) :]]


def level_of(coding: Coding, node: int, value: Any) -> int | None:
    """The code of a value, a bin's label or a number in a bin. None stands for unknown."""
    levels, cuts, name = levels_of(coding, node), coding.cuts[node], coding.columns[node].name
    if not pd.api.types.is_hashable(value):
        raise AugbayesError(f"{name!r} is given a {type(value).__name__}. Give it one value.")
    if pd.isna(value):
        return len(levels) - 1 if coding.missing_level[node] else None
    if (code := spelled_codes([value], levels)[0]) != MISSING:
        return code
    cuts = _cuts_named(levels) if cuts is None else cuts
    if cuts is not None and not isnan(number := pd.to_numeric(str(value), errors="coerce")):
        return int(np.searchsorted(cuts, number))
    if cuts is not None:
        raise AugbayesError(
            f"{name!r} is given {str(value)!r}. Give a number, or a bin: {listed(levels, 12)}."
        )
    raise AugbayesError(f"{name!r} has no level {str(value)!r}. Choose from {listed(levels, 12)}.")


def _cuts_named(levels: Sequence[Any]) -> np.ndarray | None:
    """A network file keeps its bins only as labels, which run in order over all numbers.

    A level for missing may follow them, or the spare state that BIF gives a node of one bin.
    """
    bins = list(takewhile(bool, map(_BIN.fullmatch, map(str, levels))))
    lows, highs = ([found[end] for found in bins if found] for end in (1, 2))
    if [*lows, "inf"] != ["-inf", *highs]:
        return None
    return pd.to_numeric(lows[1:], errors="coerce")


def coded_nodes(
    frame: pd.DataFrame,
    names: Sequence[str] | None = None,
    earlier: Coding | None = None,
    scored: bool = True,
) -> tuple[Coding, Sample]:
    """The named columns, or all. Numbers keep the bins of an `earlier` coding, and levels are the frame's."""
    if names is not None and isinstance(frame, pd.DataFrame):
        frame = by_name(frame, names)
    coding, sample = code_frame(frame)
    columns, cuts, codes = list(coding.columns), list(coding.cuts), list(sample.columns)
    for node, kept in enumerate(earlier.cuts if earlier else ()):
        if earlier and kept is not None and frame.iloc[:, node].dtype.kind in "iuf":
            own = Coding((earlier.columns[node],), (kept,), (False,))
            columns[node], cuts[node] = own.columns[0], kept
            [codes[node]] = own.codes(match_features(frame.iloc[:, [node]], own.columns))
    # Only what is new is told: the bins that were not kept, and gaps where they count as a level.
    told = [
        old if old is new else replace(new, levels=())
        for old, new in zip(coding.columns, columns, strict=True)
    ]
    note_scored_coding(
        replace(coding, columns=tuple(told)), sample if scored else sample.take(slice(0)), "quantile"
    )
    coding = replace(coding, columns=tuple(columns), cuts=tuple(cuts))
    return coding, Sample(tuple(codes), coding.sizes)


def coded_new_rows(frame: pd.DataFrame, coding: Coding, earlier: Sample) -> Sample:
    """Other rows in the codes of `earlier`, with missing as a level wherever those rows have it."""
    gaps = replace(coding, missing_level=tuple(not complete for complete in earlier.complete))
    if not isinstance(frame, pd.DataFrame) or frame.empty:
        raise AugbayesError("newdata is not a table with rows. Give a DataFrame.")
    own = by_name(frame, [column.name for column in coding.columns])
    sample = Sample(gaps.codes(match_features(own, coding.columns, None)), gaps.sizes)
    if unknown_in := [name for name, complete in zip(own, sample.complete, strict=True) if not complete]:
        raise AugbayesError(f"newdata has gaps or new levels in {listed(unknown_in)}. Leave those rows out.")
    return sample
