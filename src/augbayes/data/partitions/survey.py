"""The first pass: the types, levels and classes that the partitions hold between them."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, Protocol

import numpy as np
import pandas as pd

from augbayes.base.errors import held_notices
from augbayes.data.coding import has_missing
from augbayes.data.columns import (
    FEW_VALUES,
    Column,
    check_level_count,
    column_position,
    level_codes,
    read_features,
    read_labels,
    sorted_levels,
)

_MOST_NOTICES = 10


@dataclass(frozen=True, eq=False)
class Chunk:
    """Some rows as a source gives them. `notes` are by column; `unlabelled` rows have been left out."""

    X: pd.DataFrame
    y: pd.Series
    weights: np.ndarray | None = None
    notes: Mapping[str, str] = field(default_factory=dict)
    unlabelled: int = 0


@dataclass(frozen=True)
class Seen:
    """A column so far: whether some blocks held `measurements`, the `codes` of those with a few whole
    numbers, and the `levels` of those that were surely nominal."""

    measurements: bool = False
    codes: frozenset[int] = frozenset()
    levels: tuple[Any, ...] = ()
    missing: int = 0

    @property
    def is_mixed(self) -> bool:
        return bool(self.levels and (self.measurements or self.codes))

    def joined(self, other: "Seen", name: str) -> "Seen":
        codes, levels = self.codes | other.codes, self.levels or other.levels
        if other.levels and other.levels != levels:  # An order holds only if every block declares it.
            levels = sorted_levels({*levels, *other.levels})
            check_level_count(name, len(levels))
        measurements = self.measurements or other.measurements or len(codes) > FEW_VALUES
        return Seen(
            measurements, frozenset() if measurements else codes, levels, self.missing + other.missing
        )

    def column(self, name: str) -> Column:
        return Column(name, None if self.measurements else once_each(self.levels or sorted(self.codes)))


def once_each(values: Any) -> tuple[Any, ...]:
    """Where one partition holds the number 1 and another the text "1", only the text is kept."""
    as_text = level_codes(values, [value for value in values if isinstance(value, str)])
    return tuple(
        value for value, code in zip(values, as_text, strict=True) if isinstance(value, str) or code < 0
    )


class Source(Protocol):
    """How to read a partition. It travels to the workers, so it holds no rows."""

    @property
    def numeric(self) -> tuple[str, ...]: ...

    @property
    def categorical(self) -> tuple[str, ...]: ...

    @property
    def keeps_order(self) -> bool:
        """Whether a partition's rows come in the same order each time it is read."""

    def chunks(self, part: Any) -> Iterator[Chunk]: ...

    def settled(self, mixed: Mapping[str, Seen]) -> "Source":
        """With one type for each column that held numbers in some blocks and text in others."""

    def typed(self, columns: tuple[Column, ...]) -> "Source":
        """For the later passes, which know the columns."""


def named_columns(chosen: Any, names: list[str]) -> tuple[str, ...]:
    """An estimator's `numeric` or `categorical`, as names."""
    given = () if chosen is None else [chosen] if isinstance(chosen, str | int) else chosen
    return tuple(names[column_position(column, names)] for column in given)


@dataclass(frozen=True, eq=False)
class Survey:
    """`class_rows` counts the rows of each class, in each partition."""

    seen: Mapping[str, Seen] = field(default_factory=dict)
    class_rows: tuple[Counter[Any], ...] = ()
    class_types: frozenset[str] = frozenset()
    weight: float = 0.0
    weight_range: tuple[float, float] = (np.inf, 0.0)
    unlabelled: int = 0
    notes: Mapping[str, str] = field(default_factory=dict)
    notices: tuple[str, ...] = ()

    def __add__(self, other: "Survey") -> "Survey":
        nothing, ranges = Seen(), (self.weight_range, other.weight_range)
        return Survey(
            {
                name: self.seen.get(name, nothing).joined(other.seen.get(name, nothing), name)
                for name in self.seen or other.seen
            },
            self.class_rows + other.class_rows,
            self.class_types | other.class_types,
            self.weight + other.weight,
            (min(low for low, _ in ranges), max(high for _, high in ranges)),
            self.unlabelled + other.unlabelled,
            {**other.notes, **self.notes},
            tuple(dict.fromkeys(self.notices + other.notices))[:_MOST_NOTICES],
        )


def survey_part(source: Source, part: Any, position: int) -> Survey:
    class_rows: Counter[Any] = Counter()
    with held_notices() as notices:
        surveys = (_survey_chunk(source, chunk, class_rows) for chunk in source.chunks(part))
        whole = reduce(Survey.__add__, surveys, Survey())
    return whole + Survey(class_rows=(class_rows,), notices=tuple(notices))


def _survey_chunk(source: Source, chunk: Chunk, class_rows: Counter[Any]) -> Survey:
    """Adds the chunk's rows to `class_rows`."""
    if chunk.y.empty:
        return Survey(unlabelled=chunk.unlabelled)
    classes, labels = read_labels(chunk.y)
    class_rows.update(dict(zip(classes.tolist(), np.bincount(labels).tolist(), strict=True)))
    weights = np.ones(len(labels)) if chunk.weights is None else chunk.weights
    # A row of weight zero gives no column a level.
    frame = chunk.X if weights.all() else chunk.X.iloc[weights > 0]
    features = read_features(frame, source.numeric, source.categorical)
    declared = [isinstance(dtype, pd.CategoricalDtype) for dtype in frame.dtypes]
    return Survey(
        {
            column.name: _seen(column, values, surely or column.name in source.categorical)
            for column, values, surely in zip(features.columns, features.values, declared, strict=True)
        },
        class_types=frozenset([str(chunk.y.dtype)]),
        weight=float(weights.sum()),
        weight_range=(float(weights.min()), float(weights.max())),
        unlabelled=chunk.unlabelled,
        notes=chunk.notes,
    )


def _seen(column: Column, values: np.ndarray, surely_nominal: bool) -> Seen:
    missing = 0
    if has_missing(values):
        missing = int(np.count_nonzero(np.isnan(values) if column.levels is None else values < 0))
    if column.levels is None:
        return Seen(measurements=True, missing=missing)
    if not surely_nominal and all(type(level) is int for level in column.levels):
        return Seen(codes=frozenset(column.levels), missing=missing)
    return Seen(levels=column.levels, missing=missing)
