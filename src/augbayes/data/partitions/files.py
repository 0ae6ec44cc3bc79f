"""A folder of files as a source of rows. Each file is a partition, streamed in blocks."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from augbayes.base.errors import AugbayesError, held_notices, listed, notify
from augbayes.data.catalogue import bundled_name
from augbayes.data.columns import FEW_VALUES, Column
from augbayes.data.folder import table_files
from augbayes.data.formats.cells import Cells
from augbayes.data.options import Reading
from augbayes.data.partitions.survey import Chunk, Seen, named_columns
from augbayes.data.reading import chosen_kinds, find_column, read_chunks, surely_numeric, typed_columns
from augbayes.data.screening import reason_to_leave_out
from augbayes.data.values import Kind, holds_numbers, kind_of_class, read_values
from augbayes.data.weights import checked_weights

_BLOCK_ROWS = 100_000
_SCREENED_ROWS = 20_000


def is_folder(source: str) -> bool:
    """Of DATA on the command line. A bundled set comes before a folder of its name, such as an --out."""
    return Path(source).expanduser().is_dir() and not bundled_name(source)


def part_files(source: str | os.PathLike[str]) -> list[Path]:
    """The files of a folder in the order of their rows, part-2 before part-10. A file stands for itself."""
    path = Path(source).expanduser().resolve()
    if path.is_file():
        return [path]
    if path.is_dir() and (inner := [each.name for each in _subfolders(path)]):
        raise AugbayesError(
            f"{str(source)!r} holds the folders {listed(inner, 3)}. Put the files side by side, "
            "or in Python pass a Dask DataFrame."
        )
    files = table_files(path)
    # Spark writes a file of no bytes for a partition of no rows.
    return sorted([file for file in files if file.stat().st_size] or files, key=_in_natural_order)


def _subfolders(folder: Path) -> list[Path]:
    return sorted(each for each in folder.iterdir() if each.is_dir() and not each.name.startswith((".", "_")))


def _in_natural_order(path: Path) -> list[str | int]:
    return [int(text) if odd % 2 else text for odd, text in enumerate(re.split(r"([0-9]+)", path.name))]


@dataclass(frozen=True, eq=False)
class FileSource:
    """`names` are every file's columns, `kinds` the features, and `left_out` the reasons for the rest."""

    reading: Reading
    names: tuple[str, ...]
    target: str
    weights: str | None
    kinds: Mapping[str, Kind]
    class_kind: Kind
    left_out: Mapping[str, str]
    numeric: tuple[str, ...]
    typed_files: bool
    columns: tuple[Column, ...] | None = None
    categorical: tuple[str, ...] = ()
    keeps_order: bool = True

    def chunks(self, part: Path) -> Iterator[Chunk]:
        for cells in _blocks(part, self.reading, self.names):
            y = read_values(cells, self.target, self.class_kind, self.reading.na).series.dropna()
            unlabelled = len(cells.frame) - len(y)
            yield self._chunk(
                replace(cells, frame=cells.frame.loc[y.index]) if unlabelled else cells, y, unlabelled
            )

    def _chunk(self, cells: Cells, y: pd.Series, unlabelled: int) -> Chunk:
        if y.empty:
            return Chunk(pd.DataFrame(), y, unlabelled=unlabelled)
        na, weights = self.reading.na, None
        if self.weights is not None:
            weights = checked_weights(read_values(cells, self.weights, "numeric", na).series)
        # A missing class makes the others floats.
        y = y.astype("int64") if y.dtype.kind == "f" and (y % 1 == 0).all() else y
        if self.columns is not None:
            return Chunk(typed_columns(cells, self.columns, na), y, weights)
        read = {name: read_values(cells, name, kind, na) for name, kind in self.kinds.items()}
        X = pd.DataFrame({name: values.series for name, values in read.items()}, copy=False)
        return Chunk(X, y, weights, {name: each.note for name, each in read.items() if each.note}, unlabelled)

    def settled(self, mixed: Mapping[str, Seen]) -> "FileSource":
        kinds = {
            name: "categorical" if self.typed_files else _kind(name, seen) for name, seen in mixed.items()
        }
        if texts := [name for name, kind in kinds.items() if kind == "categorical"]:
            notify(f"Read {listed(texts)} as text: some files hold numbers there, and others text.")
        return replace(self, kinds={**self.kinds, **kinds})

    def typed(self, columns: tuple[Column, ...]) -> "FileSource":
        return replace(self, columns=columns)


def _kind(name: str, seen: Seen) -> Kind:
    """As one file with all these cells would be read. A block of nothing but NA, for one, is not text."""
    numbers = range(1, FEW_VALUES + 2) if seen.measurements else sorted(seen.codes)
    cells = Cells("", pd.DataFrame({name: [*map(str, seen.levels), *map(str, numbers)]}))
    try:
        return "numeric" if holds_numbers(read_values(cells, name, None, ()).series) else "categorical"
    except AugbayesError:  # A stray among numbers. Reading them as numbers will name its file and row.
        return "numeric"


def _blocks(file: Path, reading: Reading, names: tuple[str, ...], rows: int = _BLOCK_ROWS) -> Iterator[Cells]:
    for cells in read_chunks(file, reading, rows):
        if odd := sorted(set(cells.frame) ^ set(names)):
            raise AugbayesError(
                f"{file.name} and the first file differ in the columns {listed(odd)}. "
                "A folder is read as one table, so give each file the same columns."
            )
        yield cells


def folder_chunks(folder: str, reading: Reading, rows: int) -> Iterator[Cells]:
    """The blocks of each file in turn, with the first file's order of columns."""
    files = part_files(folder)
    names = _names_in(files[0], reading)
    for cells in (cells for file in files for cells in _blocks(file, reading, names, rows)):
        stored = None if cells.stored is None else cells.stored[list(names)]
        yield replace(cells, frame=cells.frame[list(names)], stored=stored)


def _names_in(file: Path, reading: Reading) -> tuple[str, ...]:
    with held_notices():
        return tuple(next(read_chunks(file, reading)).frame)


def file_source(
    files: list[Path], reading: Reading, weights: str | None, numeric: Any, categorical: Any
) -> FileSource:
    """The class and the columns to leave out are settled from the first rows.

    `numeric` and `categorical` are an estimator's, and overrule the reading.
    """
    with held_notices():
        head = _first_blocks(files, reading)
    names = tuple(head[0].frame)
    kinds = chosen_kinds(names, reading)
    if not kinds:
        raise AugbayesError("Every column is dropped. Name fewer in --drop.")
    weights = None if weights is None else find_column(weights, names)
    if reading.target is None:
        *_, target = [name for name in kinds if name != weights] or kinds
        last = "last column" if target == list(kinds)[-1] else "column before the weights"
        notify(f"Took the {last}, {target!r}, as the class. For another, give --target.")
    elif (target := find_column(reading.target, names)) not in kinds:
        raise AugbayesError(f"{target!r} is the class, so it cannot be dropped. Take it out of --drop.")
    class_kind = kind_of_class(head[0], target, kinds.pop(target), reading.na)
    if weights is not None and kinds.pop(weights, "absent") == "absent":
        raise AugbayesError(
            f"{weights!r} cannot be the weights and also the class, or dropped. Check --target."
        )
    features = list(kinds)
    kinds.update(dict.fromkeys(named_columns(numeric, features), "numeric"))
    kinds.update(dict.fromkeys(named_columns(categorical, features), "categorical"))
    reasons = {name: _screened(name, head, reading) for name, kind in kinds.items() if kind is None}
    left_out = {name: reason for name, reason in reasons.items() if reason}
    kinds = {name: kind for name, kind in kinds.items() if name not in left_out}
    if not kinds:
        raise AugbayesError(f"There is no feature beside {target!r}. Check --separator and --drop.")
    numbers = tuple(sorted(surely_numeric(head[0], kinds)))
    return FileSource(reading, names, target, weights, kinds, class_kind, left_out, numbers, head[-1].typed)


def _first_blocks(files: list[Path], reading: Reading) -> list[Cells]:
    names = _names_in(files[0], reading)
    head, wanted = [], _SCREENED_ROWS
    for cells in (cells for file in files for cells in _blocks(file, reading, names)):
        head.append(replace(cells, frame=cells.frame.iloc[:wanted]))
        if (wanted := wanted - len(cells.frame)) <= 0:
            break
    return head


def _screened(name: str, head: list[Cells], reading: Reading) -> str | None:
    try:
        read = [read_values(cells, name, None, reading.na).series.dropna() for cells in head]
    except AugbayesError:  # The pass over all the rows reports it, unless it lies in a row with no class.
        return None
    if not (read := [series for series in read if len(series)]):
        return None
    joined = pd.concat(read)
    if any(isinstance(series.dtype, pd.CategoricalDtype) for series in read):
        joined = joined.astype("str").astype("category")
    return reason_to_leave_out(name, joined)
