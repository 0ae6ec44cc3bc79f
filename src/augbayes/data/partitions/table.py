"""A surveyed table in partitions, and passes over its rows."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial, reduce
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from augbayes.base.cluster import merged
from augbayes.base.errors import AugbayesError, held_notices, notify
from augbayes.data.columns import Column, Features, level_codes, match_features, read_labels, recode
from augbayes.data.options import Reading
from augbayes.data.partitions.files import FileSource, file_source, part_files
from augbayes.data.partitions.frames import frame_parts
from augbayes.data.partitions.survey import Source, Survey, once_each, survey_part
from augbayes.data.reading import tell_notes
from augbayes.data.weights import check_some_weight

R = TypeVar("R")

_CHANGED = (
    "The rows changed between two passes over them. Leave the files alone meanwhile, "
    "and persist a DataFrame that is made at random."
)


@dataclass(frozen=True, eq=False)
class Block:
    """Consecutive rows, coded. `earlier` counts the rows of each class that come before it in the table."""

    features: Features
    labels: np.ndarray
    weights: np.ndarray | None
    earlier: np.ndarray
    in_fixed_order: bool

    @property
    def start(self) -> int:
        return int(self.earlier.sum())


@dataclass(frozen=True, eq=False)
class Decoder:
    """From a partition to its blocks. `class_rows` is [partition, class]."""

    source: Source
    columns: tuple[Column, ...]
    classes: np.ndarray
    class_rows: np.ndarray

    def blocks(self, part: Any, position: int) -> Iterator[Block]:
        earlier = self.class_rows[:position].sum(axis=0)
        after = earlier + self.class_rows[position]
        for chunk in self.source.chunks(part):
            if chunk.y.empty:
                continue
            found, codes = read_labels(chunk.y)
            known = level_codes(found.tolist(), self.classes.tolist())
            if min(known) < 0:
                raise AugbayesError(_CHANGED)
            labels, features = recode(codes, known, len(self.classes)), match_features(chunk.X, self.columns)
            yield Block(features, labels, chunk.weights, earlier, self.source.keeps_order)
            earlier = earlier + np.bincount(labels, minlength=len(earlier))
        if (earlier != after).any():
            raise AugbayesError(_CHANGED)


@dataclass(frozen=True, eq=False)
class Partitioned:
    """`parts` are files or delayed frames. `named` tells whether the features have names of their own."""

    parts: list[Any]
    decoder: Decoder
    survey: Survey
    target: Any
    named: bool

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.decoder.columns

    @property
    def classes(self) -> np.ndarray:
        return self.decoder.classes

    @property
    def class_rows(self) -> np.ndarray:
        return self.decoder.class_rows.sum(axis=0)

    @property
    def rows(self) -> int:
        return int(self.class_rows.sum())

    def scan(self, function: Callable[[Block], R], merge: Callable[[R, R], R]) -> R:
        """One pass: the function of each block, merged in row order. Both must pickle."""
        filled = np.flatnonzero(self.decoder.class_rows.any(axis=1)).tolist()
        each = partial(_scan_part, self.decoder, filled, function, merge)
        return merged(each, merge, [self.parts[position] for position in filled])


def _scan_part(
    decoder: Decoder,
    positions: list[int],
    function: Callable[[Block], R],
    merge: Callable[[R, R], R],
    part: Any,
    index: int,
) -> R:
    with held_notices():  # The survey has given them.
        return reduce(merge, map(function, decoder.blocks(part, positions[index])))


def open_partitioned(
    X: Any,
    y: Any,
    weights: Any = None,
    numeric: Any = None,
    categorical: Any = None,
    reading: Reading | None = None,
) -> Partitioned:
    """Survey a Dask DataFrame, or the files at a path. A `reading` may stand in for the name of the class."""
    if not isinstance(X, str | os.PathLike):
        source, parts = frame_parts(X, y, weights, numeric, categorical)
        named = any(isinstance(name, str) for name in source.names)
        return Partitioned(parts, *_surveyed(source, parts, "X"), getattr(y, "name", y), named)
    if not isinstance(weights, str | None) or not (isinstance(y, str) or reading):
        raise AugbayesError("With a folder, give y, and any weights, as the name of a column.")
    files = part_files(X)
    folder = file_source(files, reading or Reading(target=y), weights, numeric, categorical)
    return Partitioned(files, *_surveyed(folder, files, Path(X).resolve().name), folder.target, True)


def _surveyed(source: Source, parts: list[Any], name: str) -> tuple[Decoder, Survey]:
    survey = merged(partial(survey_part, source), Survey.__add__, parts)
    if mixed := {column: seen for column, seen in survey.seen.items() if seen.is_mixed}:
        source = source.settled(mixed)
        survey = merged(partial(survey_part, source), Survey.__add__, parts)
    for notice in survey.notices:
        notify(notice)
    tell_notes(name, {**survey.notes, **(source.left_out if isinstance(source, FileSource) else {})})
    if survey.unlabelled:
        notify(f"{name}: left out {survey.unlabelled:,} row{'s' * (survey.unlabelled > 1)} with no class.")
    if not survey.seen:
        raise AugbayesError(f"{name} has no rows with a class. Give at least one.")
    check_some_weight(survey.weight)
    columns = tuple(seen.column(column) for column, seen in survey.seen.items())
    classes = _classes(survey)
    known, class_rows = classes.tolist(), np.zeros((len(parts), len(classes)), np.int64)
    for row, counted in zip(class_rows, survey.class_rows, strict=True):
        np.add.at(row, level_codes(list(counted), known), list(counted.values()))
    return Decoder(source.typed(columns), columns, classes, class_rows), survey


def _classes(survey: Survey) -> np.ndarray:
    found = once_each(list(dict.fromkeys(label for counted in survey.class_rows for label in counted)))
    if any(isinstance(label, str) for label in found):
        return read_labels(pd.Series(list(map(str, found))))[0]
    first, *others = survey.class_types
    classes = read_labels(pd.Series(found, dtype=None if others or first == "category" else first))[0]
    if classes.dtype.kind == "f" and first != "category" and (classes % 1).any():
        raise AugbayesError("Unknown label type: the target is continuous. Group its values into classes.")
    return classes


def described(table: Partitioned) -> pd.DataFrame | None:
    """How each column of the files was read, as for a single file. None for a DataFrame."""
    source = table.decoder.source
    if not isinstance(source, FileSource):
        return None
    rows = {name: ("left out", "", None, None, source.left_out.get(name, "dropped")) for name in source.names}
    used: dict[str, tuple[Any, ...]] = {source.target: ("class", "nominal", len(table.classes), 0, "")}
    if source.weights is not None:
        used[source.weights] = ("weight", "numeric", None, 0, "")
    for column in table.columns:
        kind = ("numeric", None) if column.levels is None else ("nominal", len(column.levels))
        note = table.survey.notes.get(column.name, "")
        used[column.name] = ("feature", *kind, table.survey.seen[column.name].missing, note)
    frame = pd.DataFrame(
        [(name, *row) for name, row in (rows | used).items()],
        columns=["column", "role", "type", "levels", "missing", "note"],
    )
    return frame.astype({"levels": "Int64", "missing": "Int64"})
