"""What every reader gives."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from augbayes.base import limits
from augbayes.base.borrowed import column_arrays
from augbayes.base.errors import AugbayesError, listed, notify, unknown
from augbayes.base.text import TEXT
from augbayes.tables.columns import Array, Kind, column_labels
from augbayes.tables.names import counterparts
from augbayes.tables.numerals import among, holds_numbers, mark_of

MISSING_TEXTS = ("", "?")
UNNAMED = "unnamed"


@dataclass(frozen=True)
class Marks:
    """What the first rows tell of the decimal mark.

    `votes` has each column's numbers that need a point, less those that need a comma. The `doubtful` columns
    hold numbers such as 1,234. `expect_point` is the custom of this kind of file.
    """

    expect_point: bool
    votes: Mapping[str, int]
    doubtful: frozenset[str]


@dataclass(frozen=True)
class Cells:
    """Columns as the file holds them. `rows` has the position of each row in the file, from 0.

    Text is an Arrow array, since wrapping thousands for pandas takes as long as parsing them. A `typed` file
    gives its columns' types, and may declare some `numeric`, its `target`, its `weights` and columns that
    are `unused`. In other files every column is text, and only R's bare NA is null. If `row_names`, the
    first column has R's. `loose_levels` were gathered from the cells and not declared, as a factor's are.

    `stored` has a Parquet file's columns in their exact types, for passing them on unchanged. Where codes
    have labels, `columns` has either the codes or the labels, and `other_forms` the other.

    `decimal` is the mark of numbers held as text, or None if that is open. It is `settled` unless only custom
    speaks for it, and has `marks` behind it unless it was given. `number_cells` has the texts of each column
    that a workbook stores as numbers, whose mark is a point.
    """

    source: str
    columns: dict[str, Any]
    rows: pd.Index
    typed: bool = False
    numeric: frozenset[str] = frozenset()
    target: str | None = None
    weights: str | None = None
    unused: frozenset[str] = frozenset()
    row_names: bool = False
    loose_levels: bool = False
    stored: Mapping[str, pa.Array] = field(default_factory=dict)
    other_forms: Mapping[str, Array] = field(default_factory=dict)
    decimal: str | None = "."
    settled: bool = True
    marks: Marks | None = None
    number_cells: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.rows)

    def column(self, name: str, kind: Kind) -> Any:
        """In the form that suits the kind, where the file has two."""
        other = self.other_forms.get(name)
        if other is not None and kind == ("numeric" if holds_numbers(other) else "categorical"):
            return other
        return self.columns[name]

    def series(self, name: str) -> pd.Series:
        return pd.Series(self._in_pandas(name), self.rows, name=name, copy=False)

    @property
    def frame(self) -> pd.DataFrame:
        return self.verbatim(self.columns)

    def verbatim(self, names: Iterable[str]) -> pd.DataFrame:
        """These columns as the file has them, so that 007 stays 007."""
        exact = pd.arrays.ArrowExtensionArray
        columns = {
            name: exact(self.stored[name]) if name in self.stored else self._in_pandas(name) for name in names
        }
        return pd.DataFrame(columns, self.rows, copy=False)

    def _in_pandas(self, name: str) -> Array:
        cells = self.columns[name]
        if not isinstance(cells, pa.Array):
            return cells
        return TEXT.__from_arrow__(cells.fill_null("NA") if cells.null_count and not self.typed else cells)

    def take(self, positions: np.ndarray | slice) -> "Cells":
        def part(cells: Any) -> Any:
            return cells[positions] if isinstance(positions, slice) else cells.take(positions)

        def parts(columns: Mapping[str, Any]) -> dict[str, Any]:
            return {name: part(cells) for name, cells in columns.items()}

        return replace(
            self,
            columns=parts(self.columns),
            rows=part(self.rows),
            stored=parts(self.stored),
            other_forms=parts(self.other_forms),
        )

    def rows_like(self, texts: Iterable[str]) -> np.ndarray:
        """Whether each row starts with these texts, but for spaces."""
        alike = np.ones(len(self), bool)
        for cells, text in zip(self.columns.values(), texts, strict=False):
            alike &= among(pc.utf8_trim_whitespace(cells), [text, f"\ufeff{text}"])
            if not alike.any():
                break
        return alike

    def renamed(self, new: Mapping[str, str]) -> "Cells":
        def names(old: Collection[str]) -> frozenset[str]:
            return frozenset(new.get(name, name) for name in old)

        def keyed(old: Mapping[str, Any]) -> dict[str, Any]:
            return {new.get(name, name): value for name, value in old.items()}

        marks = self.marks
        return replace(
            self,
            columns=keyed(self.columns),
            stored=keyed(self.stored),
            other_forms=keyed(self.other_forms),
            numeric=names(self.numeric),
            target=self.target and new.get(self.target, self.target),
            weights=self.weights and new.get(self.weights, self.weights),
            unused=names(self.unused),
            marks=marks and Marks(marks.expect_point, keyed(marks.votes), names(marks.doubtful)),
            number_cells=keyed(self.number_cells),
        )

    def using(self, names: Collection[str | None]) -> "Cells":
        """With the decimal mark that these columns show, so that an unused column decides nothing."""
        if (marks := self.marks) is None:
            return self
        votes = {name: marks.votes.get(name, 0) for name in names if name is not None}
        shown = mark_of(sum(votes.values()))
        doubt = any(not votes[name] for name in marks.doubtful.intersection(votes))
        if doubt and shown == "." and not marks.expect_point:
            shown = None  # The custom of the file speaks against the other columns.
        custom = "." if marks.expect_point and not doubt else None
        return replace(self, decimal=shown or custom, settled=shown is not None)


def typed_cells(source: str, frame: pd.DataFrame, **declared: Any) -> Cells:
    """Of a file that gives its columns' types."""
    columns = {
        name: in_arrow(cells) if _is_text(cells) else cells
        for name, cells in zip(column_labels(frame), column_arrays(frame), strict=True)
    }
    return Cells(source, columns, pd.RangeIndex(len(frame)), typed=True, **declared)


def joined_cells(blocks: Sequence[Cells]) -> Cells:
    """The blocks of one file as one. They give up their columns, so that no cell is held twice."""
    first, *others = blocks
    if not others:
        return first
    columns = {
        name: _end_to_end([block.columns.pop(name) for block in blocks]) for name in list(first.columns)
    }
    stored = {name: pa.chunked_array([block.stored[name] for block in blocks]) for name in first.stored}
    return replace(
        first, columns=columns, rows=first.rows.append([block.rows for block in others]), stored=stored
    )


def _end_to_end(parts: list[Any]) -> Any:
    if isinstance(parts[0], pa.Array):
        return pa.concat_arrays(parts)
    joined = pd.concat(map(pd.Series, parts))
    # Blocks of Parquet may list different levels, and joining those gives plain values.
    joined = joined.astype("category") if isinstance(parts[0], pd.Categorical) else joined
    return next(column_arrays(joined.to_frame()))


def _is_text(cells: Array) -> bool:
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
        notify(f"{source}: read the largest {kind}, {largest!r}. For {listed(others)}, give --sheet.")
    return largest


def checked_names(source: str, names: Sequence[object]) -> list[str]:
    check_width(source, len(names))
    checked = [str(name).strip() or f"{UNNAMED}_{position + 1}" for position, name in enumerate(names)]
    if repeated := [name for name, times in Counter(checked).items() if times > 1]:
        raise AugbayesError(
            f"{source} has more than one column named {listed(repeated)}. Rename them, or give --names."
        )
    return checked
