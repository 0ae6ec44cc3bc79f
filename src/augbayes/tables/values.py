"""What the cells of a file's columns mean: numbers, levels or missing."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from augbayes.base.borrowed import levels_type
from augbayes.base.errors import AugbayesError, listed, notify
from augbayes.base.text import TEXT
from augbayes.tables.columns import Array, Kind
from augbayes.tables.formats.cells import MISSING_TEXTS, Cells, in_arrow
from augbayes.tables.numerals import Notation, are_whole, holds_numbers, parse_numbers
from augbayes.tables.plain_numbers import Plain, measurements, repeated_numbers
from augbayes.tables.quantities import (
    AS_MISSING,
    NOT_A_NUMBER,
    ZERO_FRACTION,
    Quantities,
    are_numerals,
    joined_notes,
    merged_texts,
    quantities,
)
from augbayes.tables.vocabulary import Distinct, Vocabulary

_SOME_LABELS = "kept the numbers, since only some have a label; if those mean missing, give them in --na"
_STORED_AS_TEXT = "kept as text, which is how the file stores these numbers; --numeric reads numbers"
_LEVELS_CHECKED = 1_000
# A call of Arrow costs as much as many cells, so columns of fewer rows than this are read in groups.
_SHORT_ROWS = 2_000
_GROUP_CELLS = 250_000


class Values(NamedTuple):
    """`note` tells of a choice that the user may want to change. `merged` is two texts read as one number."""

    array: Any
    note: str = ""
    merged: tuple[str, str] | None = None
    notation: Notation | None = None


def read_values(cells: Cells, name: str, kind: Kind, na: Sequence[str]) -> Values:
    return read_columns(cells, {name: kind}, na)[name]


def read_columns(
    cells: Cells,
    kinds: Mapping[str, Kind],
    na: Sequence[str],
    known: Mapping[str, Notation] | None = None,
    or_levels: Collection[str] = (),
) -> dict[str, Values]:
    """Where the kind is None, untyped text that is all numbers becomes numbers, and other text a Categorical.

    `known` has the notations of training. A column in `or_levels` becomes levels if it cannot be numbers.
    """
    known, read, texts = known or {}, {}, {}
    for name, kind in kinds.items():
        array = cells.column(name, kind)
        if isinstance(array, pa.Array):
            texts[name] = array
        elif (values := _typed_values(cells, name, array, kind, na)) is not None:
            read[name] = values
        else:
            texts[name] = in_arrow(pd.Series(array).astype(TEXT))

    mark = _mark_without_note(cells)
    plain = {name for name in texts if mark and kinds[name] != "categorical" and _fits(known.get(name), mark)}
    if mark == "." and not na:
        for names, stacked in _groups(texts, [name for name in texts if name in plain], len(cells)):
            read |= _plain_values(cells, names, plain, measurements(stacked, len(names)))
    for names, stacked in _groups(texts, [name for name in texts if name not in read], len(cells)):
        vocabulary = Vocabulary(stacked, len(names), na)
        if mark and len(names) > 1:
            read |= _plain_values(cells, names, plain, repeated_numbers(vocabulary, mark, na))
        for position, name in enumerate(names):
            if name in read:
                continue
            distinct = vocabulary.column(position)
            try:
                read[name] = _from_text(cells, name, distinct, kinds[name], na, known.get(name))
            except AugbayesError:
                if name not in or_levels:
                    raise
                read[name] = _as_levels(distinct)
    return {name: read[name] for name in kinds}


def notations_of(read: Mapping[str, Values]) -> tuple[Notation, ...]:
    return tuple(values.notation for values in read.values() if values.notation)


def tell_notes(source: str, notes: dict[str, str]) -> None:
    """One notice for all the columns that share a note."""
    sharing = defaultdict(list)
    for name, note in notes.items():
        if note:
            sharing[note].append(name)
    for note, names in sharing.items():
        notify(f"{source}, column{'s' * (len(names) > 1)} {listed(names)}: {note}.")


def kind_of_class(cells: Cells, name: str, chosen: Kind, na: Sequence[str]) -> Kind:
    """How to read the class, so that 1.1 and 1.10 are not one class unless the user says so."""
    if chosen is None and (merged := read_values(cells, name, None, na).merged):
        notify(
            f"{cells.source}: kept {merged[0]!r} and {merged[1]!r} of {name!r} as different classes. "
            "If they are one, give --numeric."
        )
        return "categorical"
    return "categorical" if chosen == "categorical" else None


def _typed_values(cells: Cells, name: str, array: Array, kind: Kind, na: Sequence[str]) -> Values | None:
    """Of a column that the file does not hold as text. None if it has to be read as text all the same."""
    if holds_numbers(array):
        if na and (marked := pd.Series(array).isin(parse_numbers(na))).any():
            array = pd.Series(array).mask(marked).values
        if kind == "categorical":
            return Values(_numbers_as_levels(array))
        return Values(array, _SOME_LABELS if kind is None and name in cells.other_forms else "")
    if kind != "numeric" and isinstance(array, pd.Categorical):
        return _stored_levels(array, na, cells.loose_levels)
    return Values(array) if kind is None else None


def _stored_levels(array: pd.Categorical, na: Sequence[str], loose: bool) -> Values:
    """They keep their spelling and order. R makes a level even of an empty cell."""
    if not (na or loose):
        return Values(array)
    texts, missing = list(map(str, array.categories.tolist())), {*na, *(MISSING_TEXTS if loose else ())}
    if lost := [place for place, text in enumerate(texts) if text in na or text.strip() in missing]:
        array = array.remove_categories(array.categories[lost])
    kept = [text for text in texts[:_LEVELS_CHECKED] if text.strip() not in missing]
    return Values(array, _doubt_about(kept) if loose else "")


def _groups(
    texts: Mapping[str, pa.Array], names: list[str], rows: int
) -> Iterator[tuple[list[str], pa.Array]]:
    """Some of the named columns at a time, with their cells end to end."""
    size = _GROUP_CELLS // max(rows, 1) if rows < _SHORT_ROWS else 1
    for group in (names[start : start + size] for start in range(0, len(names), size)):
        yield group, pa.concat_arrays([texts[name] for name in group])


def _mark_without_note(cells: Cells) -> str | None:
    """The decimal mark, if plain numbers may be read with it and nothing said."""
    surprising = cells.decimal == "," and cells.marks is not None and cells.marks.expect_point
    return None if cells.typed or surprising else cells.decimal


def _fits(known: Notation | None, mark: str) -> bool:
    return known is None or (not known.per_cent and known.decimal in (None, mark))


def _plain_values(
    cells: Cells, names: Sequence[str], wanted: Collection[str], found: Iterable[Plain]
) -> Iterator[tuple[str, Values]]:
    for position, numbers, marked, large, has_na in found:
        if (name := names[position]) in wanted:
            # A cell that a workbook stores as a number tells nothing of how numbers are written.
            shown = not cells.number_cells.get(name)
            notation = Notation(
                name, cells.decimal if marked and shown else None, False if large and shown else None
            )
            yield name, Values(numbers, AS_MISSING.format("NA") if has_na else "", notation=notation)


def _from_text(
    cells: Cells, name: str, distinct: Distinct, kind: Kind, na: Sequence[str], known: Notation | None
) -> Values:
    def as_numbers() -> tuple[Quantities, tuple[str, str] | None]:
        found = quantities(cells, name, distinct, kind == "numeric", known)
        if (numbers := found.numbers) is None:
            return found, None
        if na:
            numbers[np.isin(numbers, distinct.markers(na))] = np.nan
        note, merged = found.note, None if kind else merged_texts(distinct, numbers)
        if merged:
            told = f"read {merged[0]!r} and {merged[1]!r} as one number; --categorical keeps them apart"
            note = joined_notes(note, told)
        numbers = numbers.astype(np.int64) if are_whole(numbers) else numbers
        return Quantities(numbers, note, found.notation), merged

    if kind == "categorical":
        return _as_levels(distinct)
    if kind is None and cells.typed:
        return _as_levels(distinct, _STORED_AS_TEXT if are_numerals(distinct) else "")
    habits = known and (known.decimal, known.per_cent, known.grouped)
    found, merged = distinct.once((kind, habits, name in cells.number_cells and name), as_numbers)
    if found.numbers is not None and (way := found.notation):
        notation = Notation(name, way.decimal, way.per_cent, way.grouped)
        return Values(found.numbers[distinct.codes], found.note, merged, notation)
    # Whether a word among numbers is refused depends on the rows, and not only on the texts.
    return _as_levels(distinct, as_numbers()[0].note if found.mixed else found.note)


def _as_levels(distinct: Distinct, note: str = "") -> Values:
    def work() -> tuple[np.ndarray, pd.CategoricalDtype, str]:
        levels, places = distinct.levels()
        dtype = levels_type(pd.Index(TEXT.__from_arrow__(levels), copy=False))
        return places, dtype, _doubt_about(levels[:_LEVELS_CHECKED].to_pylist())

    places, dtype, doubt = distinct.once("levels", work)
    levels = pd.Categorical.from_codes(places[distinct.codes], dtype=dtype, validate=False)
    return Values(levels, note or doubt)


def _numbers_as_levels(numbers: Array) -> pd.Categorical:
    levels = pd.Series(numbers).astype("category").array
    found = levels.categories.to_numpy()
    return levels.rename_categories(found.astype(np.int64)) if are_whole(found) else levels


def _doubt_about(levels: list[str]) -> str:
    seen: dict[str, str] = {}
    for level in levels:
        folded = " ".join(unicodedata.normalize("NFKC", level).casefold().split())
        if folded in NOT_A_NUMBER:
            return f"kept {level!r} as a level; if it means missing, give --na {level}"
        if (alike := seen.setdefault(ZERO_FRACTION.sub("", folded).rstrip("."), level)) != level:
            return f"kept {alike[:30]!r} and {level[:30]!r} as different levels, though they look alike"
    return ""
