"""A Table: one schema, and blocks of rows under it. A table in memory has one block."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from augbayes.base.cluster import for_each, merged
from augbayes.base.errors import AugbayesError, held_notices
from augbayes.tables.columns import INFERRED, Column, Features, Types, blank_row, match_features, recode
from augbayes.tables.rows import Block
from augbayes.tables.sample import Sample
from augbayes.tables.schema import Schema
from augbayes.tables.sources.source import Chunk, Reader, Source, joined_chunks
from augbayes.tables.spellings import spelled_codes
from augbayes.tables.survey import Survey, head_rows, survey_source, typed_rows
from augbayes.tables.weights import WeightSums, weight_sums

R = TypeVar("R")

_CHANGED = (
    "The rows changed between two passes over them. Leave the files alone meanwhile, "
    "and persist a DataFrame that is made at random."
)


@dataclass(frozen=True, eq=False)
class Table(ABC):
    source: Source
    schema: Schema

    @property
    @abstractmethod
    def class_rows(self) -> np.ndarray:
        """The number of rows in each class."""

    @property
    @abstractmethod
    def missing(self) -> np.ndarray:
        """The number of missing cells in each feature."""

    @property
    @abstractmethod
    def weight_range(self) -> tuple[float, float]:
        """The least and the greatest weight of a row."""

    @property
    @abstractmethod
    def weights(self) -> WeightSums:
        """Of the weights as they were given. Blocks have them times `weight_scale`."""

    @property
    @abstractmethod
    def head(self) -> Chunk:
        """The first rows, as the source gives them."""

    @property
    def weight_scale(self) -> float:
        return self.weights.scale(self.source.weight_kind)

    @abstractmethod
    def scan(self, function: Callable[[Block], R], merge: Callable[[R, R], R]) -> R:
        """One pass: the function of each block, merged in row order. Both must pickle."""

    @property
    def rows(self) -> int:
        return int(self.class_rows.sum())

    def description(self) -> pd.DataFrame | None:
        """A row for each column of a file: its role, type, levels and missing cells, and any note."""
        return self.source.reader.describe(self.schema, lambda: self.missing)


@dataclass(frozen=True, eq=False)
class HeldTable(Table):
    """Rows in memory."""

    block: Block

    @cached_property
    def class_rows(self) -> np.ndarray:
        return np.bincount(self.block.labels, minlength=len(self.schema.classes))

    @cached_property
    def missing(self) -> np.ndarray:
        return self.block.with_weight().missing_cells()

    @cached_property
    def weight_range(self) -> tuple[float, float]:
        weights = self.block.weights
        return (1.0, 1.0) if weights is None else (weights.min(), weights.max())

    @cached_property
    def weights(self) -> WeightSums:
        given = self.source.parts[0].weights if self.source.parts else None
        return weight_sums(given, self.block.labels, self.schema.classes)

    @property
    def rows(self) -> int:
        return len(self.block.labels)

    @property
    def head(self) -> Chunk:
        chunk, rows = self.source.parts[0], head_rows(len(self.schema.columns))
        return chunk if self.rows <= rows else chunk.first(rows)

    def scan(self, function: Callable[[Block], R], merge: Callable[[R, R], R]) -> R:
        return function(self.block)

    def under(self, schema: Schema) -> "HeldTable":
        """The same rows, coded by a schema with more levels or classes."""
        block = _decoded(schema, self.source.parts[0], np.zeros(len(schema.classes), int))
        return HeldTable(self.source, schema, replace(block, weights=self.block.weights))

    def within(self, wider: Schema) -> "HeldTable":
        """With the types and levels of the table that these rows came from, wherever those fit."""
        known, tentative = {column.name: column for column in wider.columns}, self.block.features.tentative

        def fitting(own: Column) -> Column:
            other = known.get(own.name, own)
            if other.levels is None or own.levels is None:
                return other if own.name in tentative else own
            return other if set(own.levels) <= set(other.levels) else own

        classes = wider.classes if set(self.schema.classes) <= set(wider.classes) else self.schema.classes
        return self.under(
            replace(self.schema, columns=tuple(map(fitting, self.schema.columns)), classes=classes)
        )


@dataclass(frozen=True, eq=False)
class StreamedTable(Table):
    """Rows that are read anew in each pass, a part on each of Dask's workers."""

    survey: Survey

    @cached_property
    def _decoder(self) -> "_Decoder":
        known = self.schema.classes.tolist()
        class_rows = np.zeros((len(self.source.parts), len(known)), np.int64)
        for row, counted in zip(class_rows, self.survey.class_rows, strict=True):
            np.add.at(row, spelled_codes(list(counted), known), list(counted.values()))
        return _Decoder(
            self.source.reader,
            self.schema,
            class_rows,
            np.cumsum([0, *self.survey.lengths]),
            self.weight_scale,
        )

    @property
    def class_rows(self) -> np.ndarray:
        return self._decoder.class_rows.sum(axis=0)

    @property
    def missing(self) -> np.ndarray:
        return self.survey.missing

    @property
    def weight_range(self) -> tuple[float, float]:
        return self.survey.weight_range

    @property
    def weights(self) -> WeightSums:
        return self.survey.weights

    @property
    def head(self) -> Chunk:
        return joined_chunks(self.survey.head)

    def scan(self, function: Callable[[Block], R], merge: Callable[[R, R], R]) -> R:
        filled = np.flatnonzero(self._decoder.class_rows.any(axis=1)).tolist()
        each = partial(_scan_part, self._decoder, filled, function, merge)
        return merged(each, merge, [self.source.parts[position] for position in filled])

    def lazy_frame(self, function: Callable[[Block], pd.DataFrame]) -> Any:
        """The function of each block, as a Dask DataFrame. Nothing is read until it is computed."""
        import dask.dataframe as dd

        schema = self.schema
        blank = Block(
            blank_row(schema.columns),
            np.zeros(1, np.int8),
            schema.classes,
            earlier=0 * self.class_rows,
            origin=self.survey.head[0].first(1),
        )
        meta = function(blank).iloc[:0]
        parts = for_each(partial(_part_frame, self._decoder, function, meta), self.source.parts)
        return dd.from_delayed(parts, meta=meta, verify_meta=False)


def open_table(source: Source, types: Types = INFERRED) -> Table:
    if source.in_memory:
        return held_table(source, types)
    reader, survey = survey_source(source, types)
    columns = tuple(summary.column() for summary in survey.columns)
    return StreamedTable(
        replace(source, reader=reader), _schema(reader, columns, survey.class_labels()), survey
    )


def held_table(source: Source, types: Types = INFERRED) -> HeldTable:
    if not source.in_memory:
        raise AugbayesError("This needs a table in memory. Give one file, or a pandas DataFrame.")
    [chunk] = source.parts
    rows = typed_rows(source.reader, chunk, types)
    weights = chunk.weights
    if source.weight_kind is not None:
        scale = weight_sums(rows.weights, rows.labels, rows.classes).scale(source.weight_kind)
        weights = None if weights is None else weights * scale
    block = Block(
        rows.features,
        rows.labels,
        rows.classes,
        weights,
        earlier=np.zeros(len(rows.classes), int),
        origin=chunk,
    )
    table = HeldTable(source, _schema(source.reader, rows.features.columns, rows.classes), block)
    # Rows of weight zero give no column a level, but they keep their place in the table.
    return table if len(rows) == len(chunk.X) else table.under(table.schema)


def table_of_sample(sample: Sample, names: Sequence[str]) -> HeldTable:
    """Coded rows, such as those drawn from a network. The last variable is the class."""
    *sizes, classes = sample.sizes
    columns = tuple(Column(name, tuple(range(size))) for name, size in zip(names, sizes, strict=True))
    block = Block(
        Features(columns, sample.columns[:-1]),
        sample.columns[-1],
        np.arange(classes),
        earlier=np.zeros(classes, int),
    )
    return HeldTable(Source("sample", Reader(), ()), Schema(columns, block.classes), block)


def _schema(reader: Reader, columns: tuple[Column, ...], classes: np.ndarray) -> Schema:
    names = {column.name for column in columns}
    notations = tuple(each for each in reader.notations if each.column in names)
    return Schema(columns, classes, reader.named, reader.target, reader.na, notations)


def _decoded(schema: Schema, chunk: Chunk, earlier: np.ndarray, in_fixed_order: bool = True) -> Block:
    found, codes = chunk.class_codes
    known = spelled_codes(found.tolist(), schema.classes.tolist())
    if min(known) < 0:
        raise AugbayesError(_CHANGED)
    features, labels = (
        match_features(chunk.X, schema.columns, None),
        recode(codes, known, len(schema.classes)),
    )
    return Block(
        features,
        labels,
        schema.classes,
        chunk.weights,
        earlier=earlier,
        in_fixed_order=in_fixed_order,
        origin=chunk,
    )


@dataclass(frozen=True, eq=False)
class _Decoder:
    """From a part to its blocks. It travels to the workers. `class_rows` is [part, class]."""

    reader: Reader
    schema: Schema
    class_rows: np.ndarray
    offsets: np.ndarray
    weight_scale: float

    def blocks(self, part: Any, position: int) -> Iterator[Block]:
        earlier = self.class_rows[:position].sum(axis=0)
        after = earlier + self.class_rows[position]
        for chunk in self.reader.chunks(part, self.schema.columns):
            if len(chunk.y):
                block = _decoded(self.schema, chunk, earlier, self.reader.keeps_order)
                weights = None if block.weights is None else block.weights * self.weight_scale
                yield replace(block, weights=weights, offset=int(self.offsets[position]))
                earlier = earlier + np.bincount(block.labels, minlength=len(earlier))
        if (earlier != after).any():
            raise AugbayesError(_CHANGED)


def _scan_part(
    decoder: _Decoder,
    positions: list[int],
    function: Callable[[Block], R],
    merge: Callable[[R, R], R],
    part: Any,
    index: int,
) -> R:
    with held_notices():  # The survey has given them.
        return reduce(merge, map(function, decoder.blocks(part, positions[index])))


def _part_frame(
    decoder: _Decoder, function: Callable[[Block], pd.DataFrame], meta: pd.DataFrame, part: Any, position: int
) -> pd.DataFrame:
    with held_notices():
        return pd.concat(list(map(function, decoder.blocks(part, position))) or [meta], ignore_index=True)
