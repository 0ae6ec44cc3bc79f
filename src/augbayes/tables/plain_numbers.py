"""Short cuts for columns of numbers that call for no note. The rules in `quantities` take all the others."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from augbayes.tables.numerals import LARGEST_EXACT, matches, parse_numbers
from augbayes.tables.quantities import FEW_CODES
from augbayes.tables.vocabulary import Vocabulary

# A column's position, its numbers, whether it shows a decimal mark, and whether any lies beyond -1 to 1.
Plain = tuple[int, np.ndarray, bool, bool]

_FIRST_ROWS, _ROWS_TO_SEE_CODES = 10, 1_000


def measurements(stacked: pa.Array, columns: int) -> Iterator[Plain]:
    """Fractions with a point. They seldom repeat, so looking for their distinct texts would not pay."""
    rows = len(stacked) // columns
    starts = np.arange(columns)[:, None] * rows
    head = stacked.take((starts + np.arange(min(rows, _FIRST_ROWS))).ravel())
    other, pointed = (matches(head, each).reshape(columns, -1) for each in (r"[^-+\d.eE]", r"\.\d"))
    chosen = np.flatnonzero(pointed.any(axis=1) & ~other.any(axis=1))
    if not len(chosen):
        return
    texts = stacked if len(chosen) == columns else stacked.take((starts[chosen] + np.arange(rows)).ravel())
    texts = pc.if_else(pc.equal(texts, ""), pa.scalar(None, texts.type), texts)
    try:
        parsed = texts.cast(pa.float64())
    except pa.ArrowInvalid:
        return
    if pc.any(pc.is_nan(parsed)).as_py():
        return
    numbers = parsed.to_numpy(zero_copy_only=False, writable=True).reshape(len(chosen), rows)
    # A few values may be codes that are written two ways.
    many = (np.diff(np.sort(numbers[:, :_ROWS_TO_SEE_CODES])) > 0).sum(axis=1) >= FEW_CODES
    fractions, large = (np.floor(numbers) < numbers).any(axis=1), (np.abs(numbers) > 1).any(axis=1)
    for place in np.flatnonzero(fractions & many).tolist():
        yield chosen[place], numbers[place], True, bool(large[place])


def repeated_numbers(vocabulary: Vocabulary, decimal: str, na: Sequence[str]) -> Iterator[Plain]:
    """Columns of numbers as programs write them, in which no number is written two ways."""
    texts = vocabulary.texts
    plain = matches(texts, rf"^-?(0|[1-9]\d{{0,14}})([{decimal}]\d+)?([eE][-+]?\d+)?$")
    values = parse_numbers(pc.if_else(plain, texts, None), decimal)
    plain = (plain & ~np.isin(values, parse_numbers(na))) | ~vocabulary.present
    chosen = np.flatnonzero(plain[vocabulary.codes].all(axis=1))
    codes, (ordered, is_new) = vocabulary.codes[chosen], vocabulary.ordered
    of_each_text = np.sort(np.where(is_new[chosen], values[ordered[chosen]], np.nan))
    two_ways = (of_each_text[:, 1:] == of_each_text[:, :-1]).any(axis=1)
    whole = ((values == np.rint(values)) & (np.abs(values) <= LARGEST_EXACT))[codes].all(axis=1)
    marked, large = (each[codes].any(axis=1) for each in (matches(texts, "[.,]"), np.abs(values) > 1))
    numbers = values[codes]
    for place in np.flatnonzero(~two_ways).tolist():
        own = numbers[place].astype(np.int64) if whole[place] else numbers[place]
        yield chosen[place], own, bool(marked[place]), bool(large[place])
