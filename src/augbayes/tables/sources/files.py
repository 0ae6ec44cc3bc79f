"""Files as a source: which column is the class, which are left out, and how each block's cells are read.

One file and a folder of files go through the same steps. The choices are made from the first blocks.
"""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from augbayes.base import limits
from augbayes.base.borrowed import column_arrays
from augbayes.base.errors import AugbayesError, held_notices, listed, notify, plural
from augbayes.base.text import TEXT
from augbayes.tables.class_texts import Meanings, as_classes, joint_meanings, meanings_of
from augbayes.tables.columns import FEW_VALUES, Array, Column, Kind, Types, overridden_kinds
from augbayes.tables.formats.cells import Cells
from augbayes.tables.inputs import checked_weights
from augbayes.tables.names import chosen_kinds, find_column
from augbayes.tables.numerals import agreed, are_whole, holds_numbers, parse_numbers
from augbayes.tables.options import Reading
from augbayes.tables.reading import read_chunks, surely_numeric, tidy_blocks, typed_columns
from augbayes.tables.schema import Schema
from augbayes.tables.screening import IDENTIFIER, UNUSED_NOTE, doubt_about_keeping, identifies_rows, unfit
from augbayes.tables.sources.folders import part_files, with_columns
from augbayes.tables.sources.frames import Keys
from augbayes.tables.sources.source import Chunk, Reader, Source
from augbayes.tables.values import Values, kind_of_class, notations_of, read_columns, read_values, tell_notes

_SCREENED_ROWS = 20_000


@dataclass(frozen=True, eq=False, kw_only=True)
class FileReader(Reader):
    """`names` are all the columns of a file, and `features` the type that the user gave each one that is
    kept. The `carried` columns become the keys.

    `chosen_class_kind` is the user's, and `decimal` the mark of the first rows. `classes` gives the class of
    each text, where blocks would otherwise read them differently.
    """

    reading: Reading
    names: tuple[str, ...]
    features: Mapping[str, Kind]
    class_kind: Kind
    chosen_class_kind: Kind
    decimal: str | None
    typed_files: bool
    classes: Mapping[str, Any] | None = None
    notes: Mapping[str, str] = field(default_factory=dict)
    carried: tuple[str, ...] = ()

    @property
    def used(self) -> list[str | None]:
        return [*self.features, self.target, self.weights]

    def chunks(self, part: Path, columns: Sequence[Column] | None = None) -> Iterator[Chunk]:
        for cells in tidy_blocks(read_chunks(part, self.reading)):
            yield self.chunk(with_columns(cells, self.names), columns)

    def chunk(self, cells: Cells, columns: Sequence[Column] | None = None) -> Chunk:
        na, target, rows = self.na, str(self.target), len(cells)
        cells = cells.using(self.used)
        if self.classes is None or cells.typed:
            read_class = read_values(cells, target, self.class_kind, na)
        else:
            texts = pd.Series(cells.columns[target].to_pylist(), dtype=object)
            read_class = Values(texts.map(self.classes).infer_objects().array)
        y = pd.Series(read_class.array, cells.rows, name=target)
        meanings = (
            meanings_of(cells.columns[target], y) if columns is None and not cells.typed else frozenset()
        )
        has_class, stop = y.notna().to_numpy(), int(cells.rows[-1]) + 1 if rows else 0
        y = y[has_class]
        if y.empty:
            return Chunk(pd.DataFrame(), y, unlabelled=rows, stop=stop, meanings=meanings)
        # Rows with no class go first, so that a footnote in one cannot change a column's type.
        cells = cells.take(np.flatnonzero(has_class)) if len(y) < rows else cells
        weights = None
        if self.weights is not None:
            weights = checked_weights(read_values(cells, self.weights, "numeric", na).array)
        chunk = partial(
            Chunk, unlabelled=rows - len(y), keys=self.keys(cells), rows=y.index.to_numpy(), stop=stop
        )
        if columns is not None:
            return chunk(typed_columns(cells, columns, na, self.notations), as_classes(y), weights)
        read = read_columns(
            cells, {name: self.kinds.get(name, kind) for name, kind in self.features.items()}, na
        )
        X = pd.DataFrame({name: values.array for name, values in read.items()}, y.index, copy=False)
        # Two spellings of a class are merged only where the user has asked for numbers, and so need no note.
        read |= {} if read_class.merged else {target: read_class}
        notes = {name: values.note for name, values in read.items() if values.note}
        return chunk(X, as_classes(y), weights, notes, notations=notations_of(read), meanings=meanings)

    def keys(self, cells: Cells) -> pd.DataFrame | None:
        return cells.verbatim(self.carried) if self.carried else None

    def kind_of_mixed(self, name: str, values: Sequence[Any]) -> Kind:
        """As one file with all these cells would be read. A block of nothing but NA, for one, is not text."""
        cells = Cells("", {name: pa.array(map(str, values), pa.large_string())}, pd.RangeIndex(len(values)))
        try:
            if not self.typed_files and holds_numbers(read_values(cells, name, None, ()).array):
                return "numeric"
        except AugbayesError:  # A word among numbers. Reading them as numbers will name its file and row.
            return "numeric"
        notify(f"Read {name!r} as text: some files hold numbers there, and others text.")
        return "categorical"

    def with_agreed_classes(self, meanings: Meanings) -> "FileReader":
        if not (texts := {text for text, _ in meanings}):
            return self
        target = str(self.target)
        with held_notices() as notices:
            joint, note = joint_meanings(
                self.label, target, texts, self.chosen_class_kind, self.na, self.decimal
            )
        if joint == meanings:
            return self
        for notice in notices if self.class_kind is None else ():
            notify(notice)
        return replace(self, classes=dict(joint), notes={**self.notes, target: note})

    def conclude(
        self, classes: np.ndarray, rows: int, notes: Mapping[str, str], unlabelled: int
    ) -> "FileReader":
        _check_classes(f"The class {self.target!r} of {self.label}", classes, rows, self.class_kind)
        if unlabelled:
            notify(f"{self.label}: left out {plural(unlabelled, 'row')} with no class.")
        used = {name: note for name, note in notes.items() if name in self.features or name == self.target}
        merged = {**self.notes, **used}
        tell_notes(self.label, {name: merged.get(name, "") for name in self.names})
        return replace(self, notes=merged)

    def describe(self, schema: Schema, missing: Callable[[], np.ndarray]) -> pd.DataFrame:
        rows: dict[Any, tuple[Any, ...]] = {
            name: ("left out", "", None, None, self.notes.get(name, "dropped")) for name in self.names
        }
        rows[self.target] = ("class", "nominal", len(schema.classes), 0, "")
        if self.weights is not None:
            rows[self.weights] = ("weight", "numeric", None, 0, "")
        rows |= {name: (role, "", None, 0, "") for role, name in self.roles.items()}
        for column, gaps in zip(schema.columns, missing().tolist(), strict=True):
            kind = ("numeric", None) if column.levels is None else ("nominal", len(column.levels))
            rows[column.name] = ("feature", *kind, gaps, self.notes.get(column.name, ""))
        heading = ["column", "role", "type", "levels", "missing", "note"]
        frame = pd.DataFrame([(name, *row) for name, row in rows.items()], columns=heading)
        return frame.astype({"levels": "Int64", "missing": "Int64"})


def held_source(name: str, cells: Cells, reading: Reading, weights: str | None, keys: Keys = None) -> Source:
    """A table that has been read whole, and stays in memory."""
    reader, [chunk] = _screened(_roles(cells.source, cells, reading, weights, keys), [cells])
    reader = reader.conclude(np.asarray(chunk.y.unique()), len(chunk.y), chunk.notes, chunk.unlabelled)
    X, carried = chunk.X.drop(columns=list(reader.left_out or ()), errors="ignore"), reader.keys(cells)
    return Source(
        name, reader, [replace(chunk, X=X, keys=None if carried is None else carried.loc[chunk.positions])]
    )


def streamed_source(
    path: str | os.PathLike[str],
    name: str,
    reading: Reading,
    weights: str | None,
    types: Types,
    keys: Keys = None,
) -> Source:
    """A folder or a file, read anew in each pass."""
    files, rows = part_files(path), 0
    head: list[Cells] = []
    with held_notices() as told:
        for cells in (cells for file in files for cells in tidy_blocks(read_chunks(file, reading))):
            head.append(with_columns(cells, list(head[0].columns)) if head else cells)
            if (rows := rows + len(cells)) >= _SCREENED_ROWS:
                break
    for notice in dict.fromkeys(told):
        notify(notice)
    first = next((cells for cells in head if len(cells)), head[0])
    reader = _roles(
        first.source if len(files) == 1 else Path(path).resolve().name, first, reading, weights, keys
    )
    overridden = overridden_kinds(list(reader.features), *types)
    reader = replace(
        reader, told=told, features={**reader.features, **overridden}, kinds={**reader.kinds, **overridden}
    )
    return Source(name, _screened(reader, head)[0], files)


def _roles(label: str, cells: Cells, reading: Reading, weights: str | None, keys: Keys) -> FileReader:
    """Choose the class, weights and keys. Every other column that is not dropped is a feature, so far."""
    names = tuple(cells.columns)
    roles = {role: find_column(str(name), names) for role, name in (keys or {}).items()}
    kinds = {name: kind for name, kind in chosen_kinds(names, reading).items() if name not in roles.values()}
    if not kinds:
        raise AugbayesError(f"Every column of {label} is dropped. Name fewer in --drop.")
    if weights is None and cells.weights in kinds and cells.weights != reading.target:
        weights = cells.weights
        notify(f"{label}: the file gives its rows weights. To ignore them, give --drop {weights}.")
    weights = None if weights is None else find_column(weights, names)
    if reading.target is None and cells.target in kinds:
        target = str(cells.target)
    elif reading.target is None:
        *_, target = [name for name in kinds if name != weights] or kinds
        last = "last column" if target == list(kinds)[-1] else "column before the weights"
        notify(f"{label}: took the {last}, {target!r}, as the class. For another, give --target.")
    elif (target := find_column(reading.target, names)) in roles.values():
        raise AugbayesError(f"{target!r} is the class, so it cannot be the groups or the time. Name another.")
    elif target not in kinds:
        raise AugbayesError(f"{target!r} is the class, so it cannot be dropped. Take it out of --drop.")
    class_kind = kind_of_class(cells, target, chosen_class_kind := kinds.pop(target), reading.na)
    if weights is not None and kinds.pop(weights, "absent") == "absent":
        raise AugbayesError(
            f"{weights!r} cannot be the weights and also the class, or dropped. Check --target."
        )
    unused = {name: UNUSED_NOTE for name, kind in kinds.items() if name in cells.unused and kind is None}
    kinds = {name: kind for name, kind in kinds.items() if name not in unused}
    declared: dict[str, Kind] = dict.fromkeys(surely_numeric(cells, kinds), "numeric")
    return FileReader(
        label=label,
        target=target,
        na=reading.na,
        kinds=declared,
        reading=reading,
        names=names,
        weights=weights,
        features=kinds,
        class_kind=class_kind,
        chosen_class_kind=chosen_class_kind,
        decimal=cells.decimal,
        typed_files=cells.typed,
        notes=unused,
        roles=roles,
        carried=tuple(roles.values()),
    )


def _screened(reader: FileReader, head: Sequence[Cells]) -> tuple[FileReader, list[Chunk]]:
    """Leave out identifiers and dates, unless the user has given them a type.

    Also returns the chunks read.
    """
    chunks, left_out = [reader.chunk(cells) for cells in head], {}
    features, notes = dict(reader.features), dict(reader.notes)
    columns = zip(*(column_arrays(chunk.X) for chunk in chunks if len(chunk.X)), strict=True)
    for (name, kind), parts in zip(reader.features.items(), columns, strict=False):
        if kind is not None:
            continue
        if reason := unfit(name, values := _stacked(parts)):
            del features[name]
            left_out[name] = reason.kind
        if note := reason.note if reason else doubt_about_keeping(values):
            notes[name] = note
    if not features:
        tell_notes(reader.label, notes)
        raise AugbayesError(
            f"{reader.label} has no feature beside {reader.target!r}. Check --separator and --drop."
        )
    used = set(reader.used)
    carried = tuple(
        name
        for name in reader.names
        if name in reader.carried
        or left_out.get(name) == IDENTIFIER
        or (name not in used and identifies_rows(name, head[0].series(name)))
    )
    kept = replace(reader, features=features, notes=notes, left_out=left_out, carried=carried)
    if any(cells.using(kept.used).decimal != cells.using(reader.used).decimal for cells in head):
        chunks = [kept.chunk(cells) for cells in head]
    return replace(kept, notations=agreed(each for chunk in chunks for each in chunk.notations)), chunks


def _stacked(arrays: Sequence[Array]) -> Array:
    if len(arrays) == 1:
        return arrays[0]
    parts = [part for part in (pd.Series(cells).dropna() for cells in arrays) if len(part)]
    if not parts:
        return arrays[0]
    joined = pd.concat(parts)
    has_levels = any(isinstance(part.dtype, pd.CategoricalDtype) for part in parts)
    return joined.astype(TEXT).astype("category").array if has_levels else joined


def _check_classes(what: str, classes: np.ndarray, rows: int, kind: Kind) -> None:
    """A class that is really a measurement would give a model, but a useless one."""
    if len(classes) < 2:
        held = f"only the value {listed(classes)}" if len(classes) else "no values"
        raise AugbayesError(f"{what} has {held}. Give a --target with two or more.")
    numbers = parse_numbers(list(map(str, classes)))
    fractions = np.isfinite(numbers).all() and not are_whole(numbers)
    measured = kind != "categorical" and (len(classes) > rows / 2 or fractions)
    many = f"{what} has {len(classes):,} values in {rows:,} rows"
    if len(classes) > limits.CLASSES or (len(classes) > FEW_VALUES and measured):
        raise AugbayesError(f"{many}. Group its values into classes, or give a --target that holds classes.")
    if len(classes) > FEW_VALUES and kind != "categorical" and classes.dtype.kind in "iu":
        notify(f"{many}, so it looks like a measurement. If it is one, group its values into classes.")
