"""The first pass over a streamed source: the types, levels and classes that its chunks hold between them."""

from collections import Counter
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import partial
from operator import add
from typing import Any

import numpy as np
import pandas as pd

from augbayes.base.cluster import merged
from augbayes.base.errors import AugbayesError, held_notices, notify
from augbayes.tables.class_texts import Meanings
from augbayes.tables.columns import FEW_VALUES, Column, Types, read_features, read_labels
from augbayes.tables.inputs import check_some_weight
from augbayes.tables.rows import Rows
from augbayes.tables.schema import joined_classes
from augbayes.tables.sources.source import Chunk, Reader, Source
from augbayes.tables.spellings import spelled_codes
from augbayes.tables.weights import WeightSums, weight_sums

_MOST_NOTICES = 10
_HEAD_ROWS, _HEAD_CELLS = 20_000, 1_000_000


@dataclass(frozen=True)
class ColumnSummary:
    """What a column held so far: `measurements` in some chunk, the `codes` of chunks with only a few whole
    numbers, and the `levels` of chunks that were surely nominal."""

    name: str
    measurements: bool = False
    codes: frozenset[int] = frozenset()
    levels: tuple[Any, ...] = ()
    ordered: bool = False

    def __add__(self, other: "ColumnSummary") -> "ColumnSummary":
        codes = self.codes | other.codes
        measurements = self.measurements or other.measurements or len(codes) > FEW_VALUES
        ordered = self.ordered if self.levels else other.ordered
        joined = Column(self.name, self.levels, ordered).with_levels(other.levels)
        codes = frozenset() if measurements else codes
        return ColumnSummary(self.name, measurements, codes, joined.levels or (), joined.ordered)

    @property
    def mixed_values(self) -> list[Any]:
        """If the column held both text and numbers, its text and examples of its numbers.

        Otherwise nothing.
        """
        numbers = range(1, FEW_VALUES + 2) if self.measurements else sorted(self.codes)
        return [*self.levels, *numbers] if self.levels and numbers else []

    def column(self) -> Column:
        levels = None if self.measurements else self.levels or tuple(sorted(self.codes))
        return Column(self.name, levels, self.ordered if self.levels else bool(levels))


@dataclass(frozen=True, eq=False)
class Survey:
    """Surveys of consecutive rows add up. `class_rows` counts the rows of each class, in each part.

    `lengths` counts all the rows of each part, with or without a class. `head` has the first rows.
    """

    columns: tuple[ColumnSummary, ...] = ()
    missing: Any = 0
    classes: tuple[np.ndarray, ...] = ()
    class_rows: tuple[Counter[Any], ...] = ()
    weight: float = 0.0
    weight_range: tuple[float, float] = (np.inf, 0.0)
    unlabelled: int = 0
    notes: Mapping[str, str] = field(default_factory=dict)
    notices: tuple[str, ...] = ()
    weights: WeightSums = field(default_factory=WeightSums)
    lengths: tuple[int, ...] = ()
    head: tuple[Chunk, ...] = ()
    meanings: Meanings = frozenset()

    def __add__(self, other: "Survey") -> "Survey":
        classes, ranges = self.classes + other.classes, self.weight_range + other.weight_range
        return Survey(
            tuple(map(add, self.columns, other.columns)) or self.columns or other.columns,
            self.missing + other.missing,
            (joined_classes(*classes),) if len(classes) > 1 else classes,
            self.class_rows + other.class_rows,
            self.weight + other.weight,
            (min(ranges[::2]), max(ranges[1::2])),
            self.unlabelled + other.unlabelled,
            {**other.notes, **self.notes},
            tuple(dict.fromkeys(self.notices + other.notices))[:_MOST_NOTICES],
            self.weights + other.weights,
            self.lengths + other.lengths,
            _first_rows(self.head + other.head),
            self.meanings | other.meanings,
        )

    def class_labels(self) -> np.ndarray:
        """Where some parts hold numbers and others text, all the classes are text."""
        [classes] = self.classes
        texts = [label for label in classes if isinstance(label, str)]
        if len(texts) in (0, len(classes)):
            return classes
        others = [
            str(label)
            for label, code in zip(classes, spelled_codes(classes.tolist(), texts), strict=True)
            if code < 0
        ]
        return read_labels(pd.Series([*texts, *others]))[0]


def head_rows(columns: int) -> int:
    """How many of a table's first rows are looked through for traps."""
    return min(_HEAD_ROWS, _HEAD_CELLS // columns)


def _first_rows(chunks: tuple[Chunk, ...]) -> tuple[Chunk, ...]:
    kept, room = [], head_rows(chunks[0].X.shape[1]) if chunks else 0
    for chunk in chunks:
        if room > 0:
            # A copy lets go of the other rows.
            kept.append(chunk if len(chunk.y) <= room else deepcopy(chunk.first(room)))
            room -= len(chunk.y)
    return tuple(kept)


def typed_rows(reader: Reader, chunk: Chunk, types: Types) -> Rows:
    """A chunk, with the types and levels that it shows by itself. Rows of weight zero are left out."""
    (classes, labels), frame, weights = chunk.class_codes, chunk.X, chunk.weights
    if weights is not None and not weights.all():
        frame, labels, weights = frame.iloc[weights > 0], labels[weights > 0], weights[weights > 0]
    return Rows(read_features(frame, *types, reader.kinds), labels, classes, weights)


def survey_source(source: Source, types: Types) -> tuple[Reader, Survey]:
    """Also returns the reader, once it has one type for each column whose chunks disagreed."""
    reader = source.reader
    survey = merged(partial(_survey_part, reader, types), add, source.parts)
    if (agreed := reader.with_agreed_classes(survey.meanings)) is not reader:
        reader, survey = agreed, merged(partial(_survey_part, agreed, types), add, source.parts)
    if mixed := {
        each.name: reader.kind_of_mixed(each.name, each.mixed_values)
        for each in survey.columns
        if each.mixed_values
    }:
        reader = replace(reader, kinds={**reader.kinds, **mixed})
        survey = merged(partial(_survey_part, reader, types), add, source.parts)
    for notice in survey.notices:
        notify(notice)
    if not survey.columns:
        raise AugbayesError(f"{reader.label} has no rows with a class. Give at least one.")
    check_some_weight(survey.weight)
    rows = sum(counted.total() for counted in survey.class_rows)
    return reader.conclude(survey.class_labels(), rows, survey.notes, survey.unlabelled), survey


def _survey_part(reader: Reader, types: Types, part: Any, position: int) -> Survey:
    survey, class_rows, length = Survey(), Counter[Any](), 0
    with held_notices() as notices:
        for chunk in reader.chunks(part):
            survey += Survey(unlabelled=chunk.unlabelled, notes=chunk.notes, meanings=chunk.meanings)
            length = max(length, chunk.end)
            if len(chunk.y):
                classes, labels = chunk.class_codes
                class_rows.update(dict(zip(classes.tolist(), np.bincount(labels).tolist(), strict=True)))
                survey += _survey_rows(typed_rows(reader, chunk, types), chunk.weights)
                survey += Survey(weights=weight_sums(chunk.weights, labels, classes), head=(chunk,))
    return survey + Survey(
        class_rows=(class_rows,),
        lengths=(length,),
        notices=tuple(each for each in notices if each not in reader.told),
    )


def _survey_rows(rows: Rows, weights: np.ndarray | None) -> Survey:
    columns = tuple(
        ColumnSummary(column.name, codes=frozenset(column.levels or ()))
        if column.name in rows.features.tentative
        else ColumnSummary(
            column.name, column.levels is None, levels=column.levels or (), ordered=column.ordered
        )
        for column in rows.features.columns
    )
    weights = np.ones(len(rows)) if weights is None else weights
    return Survey(
        columns, rows.missing_cells(), (rows.classes,), (), weights.sum(), (weights.min(), weights.max())
    )
