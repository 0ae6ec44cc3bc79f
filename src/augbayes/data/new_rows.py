"""Rows to predict, read from a file against a model's columns, a block at a time."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from augbayes.base.errors import AugbayesError, listed, notify
from augbayes.data.catalogue import bundled_name
from augbayes.data.columns import Column, Features, level_codes, match_features, recode
from augbayes.data.dataset import bundled_cells
from augbayes.data.formats.cells import MISSING as MISSING_TEXTS
from augbayes.data.formats.cells import Cells
from augbayes.data.options import Reading
from augbayes.data.partitions.files import folder_chunks, is_folder
from augbayes.data.reading import find_column, read_chunks, typed_columns
from augbayes.data.sample import MISSING
from augbayes.data.spellings import respelled_codes

_EXAMPLES = 5
# In this many rows, a column with no value is more likely a mistake than chance.
_TELLING_ROWS = 10


@dataclass(frozen=True)
class NewRows:
    """`carried` holds the columns that the model does not use, as the file has them."""

    features: Features
    carried: pd.DataFrame


@dataclass
class _Oddities:
    """Gathered over the whole file, so that each is told once."""

    unseen_rows: Counter[str] = field(default_factory=Counter)
    examples: defaultdict[str, list[Any]] = field(default_factory=lambda: defaultdict(list))
    empty_rows: int = 0
    all_missing: list[str] = field(default_factory=list)
    rows: int = 0

    def count_gaps(self, values: dict[str, np.ndarray]) -> None:
        if not values:
            return
        gaps = {
            name: np.isnan(own) if own.dtype.kind == "f" else own == MISSING for name, own in values.items()
        }
        empty = np.all(list(gaps.values()), axis=0)
        self.all_missing = [name for name in (self.all_missing if self.rows else gaps) if gaps[name].all()]
        self.empty_rows += int(empty.sum())
        self.rows += empty.size

    def tell(self, source: str) -> None:
        for name, rows in self.unseen_rows.items():
            examples = self.examples[name]
            shown = listed(examples[:_EXAMPLES]) + " and others" * (len(examples) > _EXAMPLES)
            notify(
                f"Column {name!r} holds {shown}, never seen in training: taken as unknown in {_rows(rows)}."
            )
        if self.all_missing and self.rows >= _TELLING_ROWS:
            notify(f"{source} has no usable value in {listed(self.all_missing)}. Check that this is meant.")
        if self.empty_rows:
            notify(f"{source}: kept {_rows(self.empty_rows)} in which every feature is empty or unknown.")


def new_rows(
    source: str, reading: Reading, columns: Sequence[Column], named: bool, rows: int
) -> Iterator[NewRows]:
    """At least one block, of at most `rows` rows. Columns that are not `named` may go by position."""
    bundled = None if Path(source).expanduser().is_file() else bundled_name(source)
    oddities, found = _Oddities(), None
    read = folder_chunks if is_folder(source) else read_chunks
    for cells in [bundled_cells(bundled)] if bundled else read(source, reading, rows):
        found = found or _file_names(cells, [column.name for column in columns], named)
        in_file = [replace(column, name=name) for column, name in zip(columns, found, strict=True)]
        values = [_values(cells, column, reading.na, oddities) for column in in_file]
        # A column that had no values in training is not expected to have any now.
        oddities.count_gaps(
            {column.name: own for column, own in zip(in_file, values, strict=True) if column.levels != ()}
        )
        stored = cells.frame if cells.stored is None else cells.stored.loc[cells.frame.index]
        yield NewRows(Features(tuple(columns), tuple(values)), stored.drop(columns=found))
    oddities.tell(source if is_folder(source) else cells.source)


def _file_names(cells: Cells, names: Sequence[str], named: bool) -> list[str]:
    """The file's name for each of the model's columns."""
    present, found = cells.frame.columns, {}
    taken = set(names) & set(present)
    spare = [name for name in present if name not in taken]
    for name in names:
        try:
            found[name] = name if name in taken else find_column(name, spare)
        except AugbayesError:
            continue
    if len(set(found.values())) == len(names):
        return list(found.values())
    if not named and not found and len(present) == len(names):
        notify(f"The model was fitted without column names, so those of {cells.source} go by position.")
        return list(present)
    twice = Counter(found.values())
    absent = [name for name in names if name not in found or twice[found[name]] > 1]
    others = [name for name in spare if name not in twice]
    raise AugbayesError(
        f"{cells.source} lacks the model's column{'s' * (len(absent) > 1)} {listed(absent, 5)}"
        + (f", but has {listed(others, 5)}" if others else "")
        + ". Rename or add what is needed (cells may be empty), or give --names."
    )


def _values(cells: Cells, column: Column, na: Sequence[str], oddities: _Oddities) -> np.ndarray:
    if cells.frame.empty:
        return np.empty(0)
    typed = typed_columns(cells, [column], na)
    if column.levels is None:
        return match_features(typed, [column]).values[0]
    series, levels = typed[column.name], column.levels
    found_codes, found = pd.factorize(series.astype("str") if series.dtype == object else series)
    values = found.tolist()
    codes = recode(found_codes, respelled_codes(values, levels, level_codes(values, levels)), len(levels))
    # A model fitted on a frame can have levels, such as "?" or " a", that the reader would change.
    verbatim = {
        level: code
        for code, level in enumerate(levels)
        if isinstance(level, str) and (level in MISSING_TEXTS or level != level.strip()) and level not in na
    }
    if verbatim:
        exact = cells.frame[column.name].astype("str").map(verbatim).to_numpy(float)
        codes = np.where(np.isnan(exact), codes, exact).astype(codes.dtype)
    unseen = found_codes[(codes == MISSING) & (found_codes != MISSING)]
    if len(unseen):
        oddities.unseen_rows[column.name] += len(unseen)
        examples = [*oddities.examples[column.name], *(values[code] for code in pd.unique(unseen))]
        oddities.examples[column.name] = list(dict.fromkeys(map(_as_written, examples)))[: _EXAMPLES + 1]
    return codes


def _as_written(value: Any) -> str:
    """A block with an empty cell holds its whole numbers as floats."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _rows(count: int) -> str:
    return f"{count:,} row{'s' * (count > 1)}"
