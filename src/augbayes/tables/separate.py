"""A separate test set. It is read by the training table's schema, so it decides nothing about a model."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import add
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from augbayes.base.cluster import merged
from augbayes.base.errors import AugbayesError, held_notices, listed, notify, plural
from augbayes.tables.columns import Column, match_features, recode
from augbayes.tables.inputs import check_some_weight
from augbayes.tables.names import counterparts
from augbayes.tables.numerals import holds_numbers
from augbayes.tables.reading import read_chunks, tidy_blocks
from augbayes.tables.rows import Block, joined_rows
from augbayes.tables.sources.files import FileReader
from augbayes.tables.sources.folders import part_files
from augbayes.tables.sources.source import Chunk, Reader, Source, joined_chunks
from augbayes.tables.spellings import spelled_codes
from augbayes.tables.table import HeldTable, Table


@dataclass(frozen=True, eq=False, kw_only=True)
class _TestFiles(Reader):
    """Reads files as the `training` files were read. They may have other unused columns, and no weights."""

    training: FileReader

    def chunks(self, part: Path, columns: Sequence[Column] | None = None) -> Iterator[Chunk]:
        reader = self.training
        needed = [*(column.name for column in columns or ()), reader.target, *reader.roles.values()]
        for cells in tidy_blocks(read_chunks(part, reader.reading)):
            found = counterparts(reader.names, cells.columns)
            cells = cells.renamed({theirs: ours for ours, theirs in found.items()})
            if absent := [name for name in needed if name not in cells.columns]:
                raise AugbayesError(
                    f"The test set {cells.source} lacks {listed(absent, 5)}. Give it the training columns."
                )
            # If the training file has that column too, the user has chosen what to do with it.
            if reader.weights not in cells.columns and cells.weights not in (None, *reader.names):
                weights = cells.weights
                notify(f"The test set {cells.source} gives its rows weights, so they count in every metric.")
            else:
                weights = reader.weights and weights_column(reader.weights, cells.columns)
            carried = tuple(name for name in reader.carried if name in cells.columns)
            yield replace(reader, weights=weights, carried=carried).chunk(cells, columns)


def weights_column(name: str, columns: Container[Any]) -> str | None:
    """The training rows' column of weights, if the test set has it too."""
    if name in columns:
        return name
    notify(f"The test set has no column {name!r}, so its rows count equally.")
    return None


def files_like(path: Any, training: FileReader) -> Source:
    return Source("test", _TestFiles(training=training, roles=training.roles), part_files(path))


def read_test(table: Table) -> Block:
    """The rows of the table's test set, in memory. They are numbered as if they followed the table's own."""
    test, schema = table.source.test, table.schema
    assert test is not None
    chunk = _whole(test, schema.columns)
    found, codes = chunk.class_codes
    known = spelled_codes(found.tolist(), schema.classes.tolist())
    if min(known) < 0:
        raise AugbayesError(
            f"The test set has the class {listed(found[np.less(known, 0)], 3)}, but the training rows have "
            f"only {listed(schema.classes, 5)}. Correct the spelling, or leave those rows out."
        )
    try:
        features = match_features(schema.aligned(chunk.X), schema.columns)
    except AugbayesError as error:
        raise AugbayesError(f"The test set does not match the training columns. {error}") from error
    weights = None if chunk.weights is None else chunk.weights * table.weight_scale
    labels = recode(codes, known, len(schema.classes))
    block = Block(features, labels, schema.classes, weights, earlier=table.class_rows, origin=chunk)
    class_rows = np.bincount(labels, minlength=len(schema.classes))
    if np.array_equal(class_rows, table.class_rows) and _digest(block) == table.scan(_digest, add):
        notify(
            "The test rows are the training rows, so every figure flatters the models. "
            "Give other rows, or leave out the test set to cross-validate."
        )
    return block


def _digest(block: Block) -> int:
    """A number that is the same for the same rows, in any order and however they are parted."""
    cells = pd.DataFrame(np.column_stack([*block.features.values, block.labels]), dtype=float)
    return sum(pd.util.hash_pandas_object(cells, index=False).tolist())


def followed_by(table: HeldTable, test: Block) -> HeldTable:
    """One table of the training rows and then the test rows, for a split to part again."""
    assert test.origin is not None
    ours, own = table.source.parts[0].X, table.block
    theirs = table.schema.aligned(test.origin.X)
    stacked = {
        place: _stacked(ours.iloc[:, place], theirs.iloc[:, place], column, values)
        for place, (column, values) in enumerate(zip(table.schema.columns, test.features.values, strict=True))
    }
    if own.weights is not None or test.weights is not None:
        own, test = (
            replace(each, weights=np.ones(len(each))) if each.weights is None else each
            for each in (own, test)
        )
    rows = joined_rows([own, test])
    chunk = Chunk(
        pd.DataFrame(stacked).set_axis(ours.columns, axis=1), rows.classes[rows.labels], rows.weights
    )
    block = Block(rows.features, rows.labels, rows.classes, rows.weights, earlier=own.earlier)
    return replace(table, source=replace(table.source, parts=[chunk], test=None), block=block)


def _stacked(ours: pd.Series, theirs: pd.Series, column: Column, values: np.ndarray) -> pd.Series:
    """A column for rivals, in the training rows' own type and levels."""
    if isinstance(ours.dtype, pd.CategoricalDtype) and column.levels is not None:
        theirs = pd.Series(pd.Categorical.from_codes(values, dtype=ours.dtype))
    elif theirs.dtype != ours.dtype and not (holds_numbers(ours) and holds_numbers(theirs)):
        theirs = pd.Series(values) if column.levels is None else pd.Series(column.levels).reindex(values)
    return pd.concat([ours, theirs], ignore_index=True)


def _whole(test: Source, columns: Sequence[Column]) -> Chunk:
    if test.in_memory:
        return test.parts[0]
    each = partial(_read_part, test.reader, columns)
    with held_notices() as notices:
        in_files = isinstance(test.reader, _TestFiles)
        parts = [each(part, 0)[0] for part in test.parts] if in_files else merged(each, add, test.parts)
    for notice in dict.fromkeys(notices):
        notify(notice)
    if unlabelled := sum(chunk.unlabelled for part in parts for chunk in part):
        notify(f"The test set: left out {plural(unlabelled, 'row')} with no class.")
    firsts = np.cumsum([0, *(max((chunk.end for chunk in part), default=0) for part in parts)])
    placed = [(chunk, first) for part, first in zip(parts, firsts, strict=False) for chunk in part]
    if not (placed := [(chunk, first) for chunk, first in placed if len(chunk.y)]):
        raise AugbayesError("The test set has no rows with a class. Give it the class of each row.")
    whole = joined_chunks([chunk for chunk, _ in placed])
    if whole.weights is not None:
        check_some_weight(whole.weights.sum())
    return replace(whole, rows=np.concatenate([first + chunk.positions for chunk, first in placed]))


def _read_part(reader: Reader, columns: Sequence[Column], part: Any, position: int) -> list[list[Chunk]]:
    return [list(reader.chunks(part, columns))]
