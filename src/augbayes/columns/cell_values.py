"""What the cells of columns mean, by their spelling alone: numbers, levels or missing."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from augbayes.base.errors import listed, option
from augbayes.base.notices import Notice, notify
from augbayes.base.private_apis import levels_type
from augbayes.base.text import TEXT
from augbayes.columns.case import caseless, note_on_case, one_case
from augbayes.columns.levels import distinct_values, level_codes, recode
from augbayes.columns.number_columns import FEW_VALUES, ZERO_FRACTION, NumberColumn, Quantities, as_missing
from augbayes.columns.plain_numbers import Plain, measurements, repeated_numbers
from augbayes.columns.vocabulary import Distinct, Vocabulary, plain_text
from augbayes.io.cells import Array, Cells, as_list, in_arrow, is_text
from augbayes.io.grammar.missing import MISSING_WORDS
from augbayes.io.grammar.numbers import Notation, are_whole, holds_numbers, parse_numbers
from augbayes.io.options import Kind

_LEVELS_CHECKED, _FIRST_ROWS = 1_000, 200
# A call of Arrow costs as much as many cells, so columns of fewer rows than this are read in groups.
_SHORT_ROWS = 2_000
_GROUP_CELLS = 250_000
_NUMBERS = ("integer", "floating", "mixed-integer-float", "integer-na", "decimal")
Notes = tuple[Notice, ...]


@dataclass(frozen=True, eq=False)
class Values:
    """One column's cells. Text has become numbers or a Categorical.

    `kind` is the type that the user or the source has set, and `notes` tell of choices that were made.
    """

    array: Any
    kind: Kind = None
    notes: Notes = ()
    notation: Notation = Notation()

    @cached_property
    def distinct(self) -> tuple[list[Any], np.ndarray]:
        return distinct_values(self.array)


def read_columns(
    cells: Cells,
    kinds: Mapping[str, Kind],
    na: Sequence[str],
    known: Mapping[str, Notation] | None = None,
    used: Collection[str | None] | None = None,
) -> dict[str, Values]:
    """`known` has the notations of training. The `used` columns, or else these, settle the decimal mark."""
    read, texts = {}, {}
    for name, kind in kinds.items():
        array = cells.column(name, kind)
        if isinstance(array, pa.Array):
            texts[name] = array
        elif (values := _typed_values(cells, name, array, kind, na)) is not None:
            read[name] = values
        else:
            texts[name] = in_arrow(array if is_text(array) else pd.Series(array).astype(TEXT))
    if not texts:
        return read
    declared = {name: kinds[name] or ("numeric" if name in cells.numeric else None) for name in texts}
    read |= _read_texts(cells.using(kinds if used is None else used), texts, declared, na, known or {})
    return {name: read[name] for name in kinds}


def _read_texts(
    cells: Cells,
    texts: Mapping[str, pa.Array],
    kinds: Mapping[str, Any],
    na: Sequence[str],
    known: Mapping[str, Notation],
) -> dict[str, Values]:
    """Columns of plain numbers take a short cut, if their decimal mark calls for no note."""
    mark = cells.decimal or (None if cells.custom == "," else ".")
    mark = None if mark == "," and cells.votes and cells.custom == "." else mark
    plain = {name for name in texts if kinds[name] != "categorical" and _fits(known.get(name), mark)}
    read: dict[str, Values] = {}

    def add_plain(names: Sequence[str], found: Iterable[Plain]) -> None:
        for position, numbers, marked, large, has_na in found:
            if (name := names[position]) in plain:
                shown = not cells.number_cells.get(name)
                notation = Notation(mark if marked and shown else None, False if large and shown else None)
                read[name] = Values(numbers, kinds[name], (as_missing("NA"),) * bool(has_na), notation)

    if mark == "." and not na:
        for names, stacked in _groups(texts, [name for name in texts if name in plain], len(cells)):
            add_plain(names, measurements(stacked, len(names)))
    for names, stacked in _groups(texts, [name for name in texts if name not in read], len(cells)):
        vocabulary = Vocabulary(stacked, len(names), na)
        if len(names) > 1:
            add_plain(names, repeated_numbers(vocabulary, mark))
        for position, name in enumerate(names):
            if name not in read:
                own = vocabulary.column(position)
                read[name] = _from_text(cells, name, own, kinds[name], known.get(name))
    return read


def tell_notes(source: str, notes: Mapping[str, Notes]) -> None:
    """One notice for all the columns that share a note."""
    sharing = defaultdict(list)
    for name, own in notes.items():
        for note in own:
            sharing[note].append(name)
    for note, names in sharing.items():
        text = f"{source}, column{'s' * (len(names) > 1)} {listed(names)}: {note}."
        notify(text, note.kind, names, note.option)


def as_floats(numbers: Array) -> np.ndarray:
    plain = numbers if isinstance(numbers, np.ndarray) else numbers.to_numpy(np.float64, na_value=np.nan)
    return np.ascontiguousarray(plain, dtype=np.float64)


def are_codes(numbers: Array) -> bool:
    """Whether they are a few whole numbers. The first rows settle most columns."""

    def few_and_whole(some: Array) -> bool:
        floats = as_floats(some)
        distinct = set(floats[~np.isnan(floats)].tolist())
        return len(distinct) <= FEW_VALUES and all(map(float.is_integer, distinct))

    is_short = len(numbers) <= _FIRST_ROWS
    return few_and_whole(numbers[:_FIRST_ROWS]) and (is_short or few_and_whole(pd.unique(numbers)))


def is_marked(values: Sequence[Any], na: Sequence[str]) -> np.ndarray:
    """Whether each value is one of the user's texts for missing, or the number that such a text spells."""
    if not na:
        return np.zeros(len(values), bool)
    markers = {*map(plain_text, na), *parse_numbers(na).tolist()}
    spelled = (plain_text(str(each)) if isinstance(each, str | bool) else each for each in values)
    return np.array([each in markers for each in spelled], bool)


def _typed_values(cells: Cells, name: str, array: Array, kind: Kind, na: Sequence[str]) -> Values | None:
    """Of a column that the source does not hold as text. None if it has to be read as text all the same."""
    if isinstance(array, pd.Categorical) and kind != "numeric":
        if na and (marked := is_marked(as_list(array.categories), na)).any():
            array = array.remove_categories(array.categories[marked])
        notes = _alike(list(map(str, array.categories[:_LEVELS_CHECKED]))) if cells.given is None else ()
        return Values(array, kind, notes)
    if array.dtype.kind == "m" and kind != "categorical":
        array, kind = pd.Series(array).dt.total_seconds().to_numpy(np.float64, na_value=np.nan), "numeric"
    content = pd.api.types.infer_dtype(array) if array.dtype.kind == "O" else None
    if content in (*_NUMBERS, "empty") or (kind == "numeric" and array.dtype.kind == "b"):
        array = pd.to_numeric(pd.Series(array).astype(object)).to_numpy()
        array = array if holds_numbers(array) else array.astype(float)
    if not holds_numbers(array):
        is_words = content in ("string", "mixed-integer") or array.dtype.kind == "U"
        return None if is_words or kind == "numeric" else Values(array, kind)
    if na and (marked := pd.Series(array).isin(parse_numbers(na))).any():
        array = pd.Series(array).mask(marked).values
    if kind == "categorical":
        levels = pd.Series(array).astype("category").array
        found = levels.categories.to_numpy()
        return Values(levels.rename_categories(found.astype(np.int64)) if are_whole(found) else levels, kind)
    notes = ()
    if kind is None and name in cells.other_forms:
        text = "kept the numbers, since only some have a label; if those mean missing, give them in"
        notes = (Notice(f"{text} {option('na')}", option="na"),)
    is_declared = name in cells.numeric or isinstance(array.dtype, pd.Float64Dtype)
    return Values(array, "numeric" if is_declared else kind, notes)


def _from_text(cells: Cells, name: str, distinct: Distinct, kind: Kind, known: Notation | None) -> Values:
    def as_numbers() -> Quantities:
        return NumberColumn(cells, name, distinct, known).read(forced=kind == "numeric")

    notes: Notes = ()
    if kind != "categorical":
        question = kind, known, name in cells.number_cells and name
        numbers, notes, notation = distinct.once(question, as_numbers)
        if numbers is not None:
            return Values(numbers[distinct.codes], kind, notes, notation)
        # Whether a word among numbers is refused depends on the rows, and not only on the texts.
        notes = notes and as_numbers().notes
    missing = cells.missing_words(kind)
    places, dtype, on_missing, alike = distinct.once(missing, lambda: _levels(distinct, missing))
    array = pd.Categorical.from_codes(places[distinct.codes], dtype=dtype, validate=False)
    if alike and not kind:
        array, alike = _in_one_case(array)
    return Values(array, kind, notes + on_missing + alike)


def _levels(distinct: Distinct, missing: tuple[str, ...]) -> tuple[np.ndarray, Any, Notes, Notes]:
    """Each text's place among the levels, their dtype, and notes on words for missing and on look-alikes."""
    lost, notes = distinct.among(missing), []
    if (words := distinct.among(MISSING_WORDS)).any():
        if lost.any():
            text = f"read {distinct.first(lost)!r} as missing; {option('categorical')} keeps it as a level"
            notes.append(Notice(text, option="categorical"))
        if (kept := words & ~lost).any():
            text = f"kept {(word := distinct.first(kept))!r} as a level; if it means missing, give"
            notes.append(Notice(f"{text} {option('na', word)}", option="na"))
    levels, places = distinct.levels(lost)
    dtype = levels_type(pd.Index(TEXT.__from_arrow__(levels), copy=False))
    return places, dtype, tuple(notes), _alike(levels[:_LEVELS_CHECKED].to_pylist())


def _in_one_case(array: pd.Categorical) -> tuple[pd.Categorical, Notes]:
    spellings = as_list(array.categories)
    merged = one_case(spellings, lambda: np.bincount(array.codes[array.codes >= 0]))
    levels = sorted(set(merged))
    codes = recode(array.codes, level_codes(merged, levels), len(levels))
    array = pd.Categorical.from_codes(codes, pd.Index(levels, TEXT))
    return array, note_on_case(spellings, merged) + _alike(levels[:_LEVELS_CHECKED])


def _alike(levels: list[str]) -> Notes:
    seen: dict[str, str] = {}
    for level in levels:
        if (alike := seen.setdefault(ZERO_FRACTION.sub("", caseless(level)), level)) != level:
            text = f"kept {alike[:30]!r} and {level[:30]!r} as different levels, though they look alike"
            return (Notice(text, "doubt"),)
    return ()


def _groups(
    texts: Mapping[str, pa.Array], names: list[str], rows: int
) -> Iterator[tuple[list[str], pa.Array]]:
    """Some of the named columns at a time, with their cells end to end."""
    size = _GROUP_CELLS // max(rows, 1) if rows < _SHORT_ROWS else 1
    for group in (names[start : start + size] for start in range(0, len(names), size)):
        yield group, pa.concat_arrays([texts[name] for name in group])


def _fits(known: Notation | None, mark: str | None) -> bool:
    return known is None or (not known.per_cent and known.decimal in (None, mark))
