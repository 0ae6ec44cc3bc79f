"""Rows to predict, read from a file against a model's columns, a block at a time."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from augbayes.base.errors import AugbayesError, listed, notify, plural
from augbayes.tables.catalogue import bundled_cells, bundled_data
from augbayes.tables.columns import Column, Features, blank_row, is_missing, match_features
from augbayes.tables.formats.cells import Cells
from augbayes.tables.names import counterparts
from augbayes.tables.numerals import Notation
from augbayes.tables.options import Reading
from augbayes.tables.reading import read_chunks, tidy_blocks, typed_columns
from augbayes.tables.schema import Schema
from augbayes.tables.sources.folders import is_folder, part_files, with_columns
from augbayes.tables.spellings import as_written

_BLOCK_CELLS = 2_000_000
_MOST_BLOCK_ROWS = 100_000
_EXAMPLES = 5
# In this many rows, a column with no value is more likely a mistake than chance.
_TELLING_ROWS = 10


@dataclass(frozen=True)
class NewRows:
    """The `features` of some `cells`. `spare` names the columns that the model does not use."""

    features: Features
    cells: Cells
    spare: Sequence[str]

    @property
    def carried(self) -> pd.DataFrame:
        return self.cells.verbatim(self.spare)


@dataclass
class _Oddities:
    """Gathered over the whole file, so that each is told once."""

    unseen_rows: Counter[str] = field(default_factory=Counter)
    examples: dict[str, list[str]] = field(default_factory=dict)
    empty_rows: int = 0
    all_missing: list[str] = field(default_factory=list)
    rows: int = 0

    def count_unseen(self, column: Column, values: Sequence[Any], rows: int) -> None:
        self.unseen_rows[column.name] += rows
        examples = [*self.examples.get(column.name, ()), *map(as_written, values)]
        self.examples[column.name] = list(dict.fromkeys(examples))[: _EXAMPLES + 1]

    def count_gaps(self, features: Features) -> None:
        # A column that had no values in training is not expected to have any now.
        pairs = zip(features.columns, features.values, strict=True)
        if gaps := {column.name: is_missing(values) for column, values in pairs if column.levels != ()}:
            self.all_missing = [
                name for name in (self.all_missing if self.rows else gaps) if gaps[name].all()
            ]
            self.empty_rows += int(np.all(list(gaps.values()), axis=0).sum())
            self.rows += features.rows

    def tell(self, source: str) -> None:
        for name, rows in self.unseen_rows.items():
            examples = self.examples[name]
            shown = listed(examples[:_EXAMPLES]) + " and others" * (len(examples) > _EXAMPLES)
            where = plural(rows, "row")
            notify(f"Column {name!r} holds {shown}, never seen in training: taken as unknown in {where}.")
        if self.all_missing and self.rows >= _TELLING_ROWS:
            notify(f"{source} has no usable value in {listed(self.all_missing)}. Check that this is meant.")
        if self.empty_rows:
            notify(
                f"{source}: kept {plural(self.empty_rows, 'row')} in which every feature is empty or unknown."
            )


def new_rows(data: str, reading: Reading, schema: Schema, tidy: bool = False) -> Iterator[NewRows]:
    """At least one block. `data` is a file, a folder or a bundled set.

    Empty rows and totals stay, so that predictions line up with the file, unless it is to be `tidy`.
    """
    reading, oddities = replace(reading, na=(*schema.na, *reading.na)), _Oddities()
    size = min(_BLOCK_CELLS // (len(schema.columns) + len(schema.classes)), _MOST_BLOCK_ROWS)
    bundled = bundled_data(data)
    files = part_files(data) if is_folder(data) else [data]
    of_files = (read_chunks(file, reading, size) for file in files)
    blocks = chain.from_iterable(
        [[bundled_cells(bundled)]] if bundled else map(tidy_blocks, of_files) if tidy else of_files
    )
    first = next(blocks)
    names, found = list(first.columns), _file_names(first, schema.feature_names, schema.named)
    used = set(found.values())
    spare = [name for name in names if name not in used]
    in_file = [Column(found[column.name], column.levels) for column in schema.columns]
    notations = [
        Notation(found.get(each.column, ""), each.decimal, each.per_cent, each.grouped)
        for each in schema.notations
    ]
    for cells in (with_columns(cells, names) for cells in chain([first], blocks)):
        if len(cells):
            typed = typed_columns(cells, in_file, reading.na, notations)
            features = match_features(typed, in_file, oddities.count_unseen)
        else:
            features = blank_row(in_file).take(slice(0))
        oddities.count_gaps(features)
        yield NewRows(replace(features, columns=schema.columns), cells, spare)
    oddities.tell(data if is_folder(data) else first.source)


def _file_names(cells: Cells, names: Sequence[str], named: bool) -> dict[str, str]:
    """The file's name for each of the model's columns."""
    found = counterparts(names, cells.columns)
    if len(found) == len(names):
        return found
    if not named and not found and len(cells.columns) == len(names):
        notify(f"The model was fitted without column names, so those of {cells.source} go by position.")
        return dict(zip(names, cells.columns, strict=True))
    absent, used = [name for name in names if name not in found], set(found.values())
    others = [name for name in cells.columns if name not in used]
    raise AugbayesError(
        f"{cells.source} lacks the model's column{'s' * (len(absent) > 1)} {listed(absent, 5)}"
        + (f", but has {listed(others, 5)}" if others else "")
        + ". Rename or add what is needed (cells may be empty), or give --names."
    )
