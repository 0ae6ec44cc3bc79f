"""Typed columns and their values: as the training rows show them, and as later rows are read by them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter, methodcaller
from typing import Any

import numpy as np

from augbayes.base.errors import AugbayesError, listed, plural
from augbayes.base.notices import notify
from augbayes.columns.cell_values import Values, read_columns, tell_notes
from augbayes.columns.column_type import ColumnType, OnUnseen
from augbayes.columns.sample import MISSING
from augbayes.columns.units import ENOUGH_VALUES, are_far, rounded, sizes_in
from augbayes.io.cells import Cells
from augbayes.io.grammar.numbers import Notation, as_written, parse_numbers

EXAMPLES = 5


@dataclass(frozen=True, eq=False)
class Features:
    """Codes (-1 if missing) for each nominal column, and floats (NaN if missing) for each numeric one."""

    columns: tuple[ColumnType, ...]
    values: tuple[np.ndarray, ...]

    @property
    def rows(self) -> int:
        return len(self.values[0])

    @property
    def nbytes(self) -> int:
        return sum(own.nbytes for own in self.values)

    def take(self, index: np.ndarray | slice) -> "Features":
        # numpy's `take` is twice as quick as indexing.
        pick = itemgetter(index) if isinstance(index, slice) else methodcaller("take", index)
        return Features(self.columns, tuple(map(pick, self.values)))


def joined_features(parts: Sequence[Features]) -> Features:
    values = zip(*(part.values for part in parts), strict=True)
    return Features(parts[0].columns, tuple(map(np.concatenate, values)))


def blank_row(columns: Sequence[ColumnType]) -> Features:
    """One row in which nothing is known. Results for it show the columns and types of any result."""
    values = (np.full(1, np.nan if column.levels is None else np.int8(MISSING)) for column in columns)
    return Features(tuple(columns), tuple(values))


def is_missing(values: np.ndarray) -> np.ndarray:
    return np.isnan(values) if values.dtype.kind == "f" else values == MISSING


def infer_features(read: Mapping[str, Values], na: tuple[str, ...] = ()) -> Features:
    columns = tuple(ColumnType.infer(name, cells, na) for name, cells in read.items())
    return Features(columns, tuple(column.parse(read[column.name]) for column in columns))


def note_unseen(column: ColumnType, values: Sequence[Any], rows: int) -> None:
    shown = listed(map(as_written, values[:EXAMPLES])) + " and others" * (len(values) > EXAMPLES)
    numbers = ~np.isnan(parse_numbers([str(value).strip() for value in values])) & column.takes_nearest
    fate = " or as ".join(["the nearest count"] * int(numbers.any()) + ["missing"] * (not numbers.all()))
    text = f"Column {column.name!r} holds {shown}, never seen in training: taken as {fate}"
    notify(f"{text} in {plural(rows, 'row')}.", "unseen", [column.name])


def check_units(features: Features, refuse: bool = True) -> Features:
    """A few numbers far from those of training may be outliers, so they get only a notice."""
    for column, values in zip(features.columns, features.values, strict=True):
        if column.sizes and are_far(sizes := sizes_in(values), column.sizes):
            ranges = (rounded(sizes[0], sizes[-1]), column.sizes)
            new, old = (f"{low:,.15g} to {high:,.15g}" for low, high in ranges)
            text = f"Column {column.name!r} has values of about {new} in size, but training had {old}."
            if refuse and len(np.unique(sizes)) >= ENOUGH_VALUES:
                raise AugbayesError(f"{text} Convert it to the unit of training, or fit on rows like these.")
            notify(f"{text} Check its unit.", "doubt", [column.name])
    return features


def parse_features(
    cells: Cells,
    columns: Sequence[ColumnType],
    names: Sequence[str] | None = None,
    on_unseen: OnUnseen | None = note_unseen,
) -> Features:
    """`names` are what the cells call the columns, where that differs."""
    named = dict(zip(names or [column.name for column in columns], columns, strict=True))
    cells, read = cells.using(named), dict[str, Values]()
    numeric = {name: column for name, column in named.items() if column.levels is None}
    for na in {column.na for column in numeric.values()}:
        known = {name: column.notation for name, column in numeric.items() if column.na == na}
        read |= read_columns(cells, dict.fromkeys(known, "numeric"), na, known, named)
    tell_notes(cells.source, {name: values.notes for name, values in read.items() if values.notes})
    for name, column in named.items():
        if name not in read:
            numbered = name in cells.other_forms and str not in map(type, column.levels or ())
            array = cells.column(name, "numeric" if numbered else "categorical")
            read[name] = Values(array, notation=Notation(cells.decimal))
    values = (column.parse(read.pop(name), on_unseen) for name, column in named.items())
    return Features(tuple(columns), tuple(values))
