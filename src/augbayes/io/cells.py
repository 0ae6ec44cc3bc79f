"""What every reader gives."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from augbayes.base import limits
from augbayes.base.errors import AugbayesError, listed, option, unknown
from augbayes.base.notices import notify
from augbayes.base.private_apis import column_arrays
from augbayes.base.text import TEXT
from augbayes.io.column_names import counterparts
from augbayes.io.grammar.missing import BLANKS, words_among_text
from augbayes.io.grammar.numbers import among, as_written, holds_numbers, mark_of, parse_numbers
from augbayes.io.options import Kind, Reading

Array: TypeAlias = np.ndarray | pd.api.extensions.ExtensionArray | pd.Series
UNNAMED = "unnamed"


@dataclass(frozen=True)
class Cells:
    """Columns as the file holds them. `rows` has the position of each row in the file, from 0.

    Text is an Arrow array, since wrapping thousands for pandas takes as long as parsing them. A `typed` file
    gives its columns' types, and may declare some `numeric`, its `target`, its `weights` and columns that
    are `unused`. In other files every column is text, and only R's bare NA is null. The `index` columns
    come first, and name the rows. In a `quoted` file every text is in quotes, so only a bare NA is missing.

    `stored` has a Parquet file's columns in their exact types, for passing them on unchanged. Where codes
    have labels, `columns` has either the codes or the labels, and `other_forms` the other.

    `decimal` is the mark of numbers held as text, or None if that is open. Unless it was given, it follows
    the `votes`: each column's first numbers that need a point, less those that need a comma. `custom` is the
    usual mark in this kind of file. `number_cells` has the texts of each column that a workbook stores as
    numbers, whose mark is a point. `given` is the user's DataFrame, if the cells are its own.
    """

    source: str
    columns: dict[str, Any] = field(default_factory=dict)
    rows: pd.Index = field(default_factory=lambda: pd.RangeIndex(0))
    typed: bool = False
    numeric: frozenset[str] = frozenset()
    target: str | None = None
    weights: str | None = None
    unused: frozenset[str] = frozenset()
    index: tuple[str, ...] = ()
    quoted: bool = False
    stored: dict[str, Array] = field(default_factory=dict)
    other_forms: dict[str, Array] = field(default_factory=dict)
    decimal: str | None = None
    votes: Mapping[str | None, int] = field(default_factory=dict)
    custom: str | None = None
    number_cells: Mapping[str, Sequence[str]] = field(default_factory=dict)
    given: pd.DataFrame | None = None

    def __len__(self) -> int:
        return len(self.rows)

    def missing_words(self, kind: Kind) -> tuple[str, ...]:
        return words_among_text(self.typed or self.quoted, kind == "categorical")

    def column(self, name: str, kind: Kind) -> Any:
        """In the form that suits the kind, where the file has two."""
        other = self.other_forms.get(name)
        if other is not None and kind == ("numeric" if holds_numbers(other) else "categorical"):
            return other
        return self.columns[name]

    def series(self, name: str) -> pd.Series:
        return pd.Series(self._in_pandas(self.columns[name]), self.rows, name=name, copy=False)

    @property
    def frame(self) -> pd.DataFrame:
        return self.verbatim(self.columns)

    def verbatim(self, names: Iterable[str]) -> pd.DataFrame:
        """These columns as the file has them, so that 007 stays 007."""
        columns = {name: self._in_pandas(self.stored.get(name, self.columns[name])) for name in names}
        return pd.DataFrame(columns, self.rows, copy=False)

    def _in_pandas(self, cells: Any) -> Array:
        if not isinstance(cells, pa.Array):
            return cells
        return TEXT.__from_arrow__(cells.fill_null("NA") if cells.null_count and not self.typed else cells)

    def take(self, positions: np.ndarray | slice) -> "Cells":
        def part(cells: Any) -> Any:
            if isinstance(cells, dict):
                return {name: part(own) for name, own in cells.items()}
            return cells[positions] if isinstance(positions, slice) else cells.take(positions)

        given = None if self.given is None else self.given.iloc[positions]
        columns, rows, stored, forms = map(part, (self.columns, self.rows, self.stored, self.other_forms))
        return replace(self, columns=columns, rows=rows, stored=stored, other_forms=forms, given=given)

    def rows_like(self, texts: Iterable[str]) -> np.ndarray:
        """Whether each row starts with these texts, but for spaces."""
        alike = np.ones(len(self), bool)
        for cells, text in zip(self.columns.values(), texts, strict=False):
            alike &= among(pc.utf8_trim_whitespace(cells), [text, f"\ufeff{text}"])
            if not alike.any():
                break
        return alike

    def using(self, names: Collection[str | None]) -> "Cells":
        """With the decimal mark that these columns show, so that an unused column decides nothing."""
        if not self.votes:
            return self
        return replace(self, decimal=mark_of(sum(self.votes.get(name, 0) for name in names)))


def typed_cells(source: str, frame: pd.DataFrame, **declared: Any) -> Cells:
    """Of a source that gives its columns' types."""
    columns = dict(zip(column_labels(frame), map(_text_in_arrow, column_arrays(frame)), strict=True))
    return Cells(source, columns, pd.RangeIndex(len(frame)), typed=True, **declared)


def without_blank_levels(cells: Array) -> Array:
    """R makes a level even of an empty cell, and so does a dictionary of Parquet's."""
    if not isinstance(cells, pd.Categorical):
        return cells
    return cells.remove_categories([level for level in cells.categories if str(level).strip() in BLANKS])


def joined_cells(blocks: Sequence[Cells]) -> Cells:
    """Blocks as one, with their rows counted on from file to file.

    They give up their columns, so that no cell is held twice.
    """
    filled = [block for block in blocks if len(block)] or blocks[:1]
    if len(filled) == 1:
        return filled[0]
    if {".", ","} <= {block.decimal for block in filled}:
        filled = [_with_points(block) if block.decimal == "," else block for block in filled]
    rows, votes = filled[0].rows[:0], Counter[str | None]()
    for _, (first, *others) in groupby(filled, lambda block: block.source):
        own = first.rows.append([each.rows for each in others])
        rows = rows.append(own + rows[-1] + 1) if len(rows) else own
        votes.update(first.votes)

    def joined(parts: list[dict[str, Any]]) -> dict[str, Any]:
        shared = [name for name in parts[0] if all(name in part for part in parts)]
        return {name: _end_to_end([part.pop(name) for part in parts]) for name in shared}

    columns, stored = joined([each.columns for each in filled]), joined([each.stored for each in filled])
    forms = joined([each.other_forms for each in filled])
    whole = replace(filled[0], columns=columns, rows=rows, stored=stored, other_forms=forms, votes=votes)
    return whole.using(columns)


def _with_points(cells: Cells) -> Cells:
    """A file that has decimal commas, rewritten to join files that have points."""
    for name, texts in cells.columns.items():
        pointed = pc.replace_substring(pc.replace_substring(texts, ".", ""), ",", ".")
        cells.columns[name] = pc.if_else(np.isnan(parse_numbers(texts, ",")), texts, pointed)
    return replace(cells, votes={name: -count for name, count in cells.votes.items()})


def _end_to_end(parts: list[Any]) -> Any:
    if all(isinstance(part, pa.Array) for part in parts):
        return pa.concat_arrays(parts)
    series = [pd.Series(TEXT.__from_arrow__(part) if isinstance(part, pa.Array) else part) for part in parts]
    if len({each.dtype for each in series}) > 1:
        # A block with no value in a column may give it any type.
        known = next((each for each in series if each.notna().any()), series[0])
        joined = pd.concat(each if each.notna().any() else known[:0].reindex(each.index) for each in series)
        # Blocks of Parquet may list different levels, and joining those gives plain values.
        if known.dtype == "category":
            return joined.astype("category").array
        if joined.dtype == object:
            return in_arrow(joined.map(as_written, na_action="ignore"))
        series = [joined]
    return _text_in_arrow(next(column_arrays(pd.concat(series, ignore_index=True).to_frame())))


def _text_in_arrow(cells: Array) -> Any:
    return in_arrow(cells) if is_text(cells) else cells


def is_text(cells: Array) -> bool:
    return isinstance(cells.dtype, pd.StringDtype) or (
        cells.dtype == object and pd.api.types.infer_dtype(cells) == "string"
    )


def in_arrow(texts: Array) -> pa.Array:
    return pd.array(texts, TEXT).__arrow_array__().cast(pa.large_string()).combine_chunks()


def check_width(source: str, width: int) -> None:
    if width > limits.COLUMNS:
        raise AugbayesError(f"{source} has {width:,} columns. Keep at most {limits.COLUMNS:,}.")


def chosen_table(
    source: str, kind: str, names: Sequence[str], size: Callable[[str], int], wanted: str | None
) -> str:
    """Of a file that holds several: the one that is `wanted`, in any letter case, or else the largest."""
    if wanted is not None:
        if found := counterparts([wanted], names):
            return found[wanted]
        raise unknown(kind, wanted, names)
    sizes = {name: size(name) for name in names}
    largest = max(names, key=sizes.__getitem__)
    if others := [name for name in names if sizes[name] and name != largest]:
        notify(
            f"{source}: read the largest {kind}, {largest!r}. For {listed(others)}, give {option('sheet')}."
        )
    return largest


def checked_names(source: str, names: Sequence[object]) -> list[str]:
    check_width(source, len(names))
    checked = [str(name).strip() or f"{UNNAMED}_{position + 1}" for position, name in enumerate(names)]
    if repeated := [name for name, times in Counter(checked).items() if times > 1]:
        raise AugbayesError(
            f"{source} has more than one column named {listed(repeated)}. Rename them, or give "
            f"{option('names')}."
        )
    return checked


def column_labels(frame: pd.DataFrame) -> list[Any]:
    return as_list(frame.columns)


def as_list(index: pd.Index) -> list[Any]:
    """Python's own values, as a model file gives them back."""
    # Through Arrow, text takes a tenth of the time that it takes through pandas.
    if isinstance(index.dtype, pd.StringDtype) and isinstance(index.array, pd.arrays.ArrowStringArray):
        return index.array.__arrow_array__().to_pylist()
    values = index.tolist()
    is_plain = index.dtype.kind != "O"
    return values if is_plain else [each.item() if isinstance(each, np.generic) else each for each in values]


def with_decimal(cells: Cells, reading: Reading) -> Cells:
    return replace(cells, decimal=reading.decimal, votes={}) if reading.decimal else cells
