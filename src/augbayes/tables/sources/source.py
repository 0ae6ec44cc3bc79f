"""A Source: some parts, and a reader that turns each part into chunks of rows."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from augbayes.base.cluster import computing_on
from augbayes.base.workers import Workers
from augbayes.tables.class_texts import Meanings
from augbayes.tables.columns import Column, Kind
from augbayes.tables.inputs import class_codes
from augbayes.tables.numerals import Notation
from augbayes.tables.schema import Schema


@dataclass(frozen=True, eq=False)
class Chunk:
    """Some rows as a source gives them. `notes` are by column, and `unlabelled` rows have been left out.

    `keys` has the columns that are carried beside the features. `rows` has each row's position in its file,
    in which the chunk stops before `stop`. `meanings` says how a file's texts of the class were read.
    """

    X: pd.DataFrame
    y: Any
    weights: np.ndarray | None = None
    notes: Mapping[str, str] = field(default_factory=dict)
    unlabelled: int = 0
    keys: pd.DataFrame | None = None
    rows: np.ndarray | None = None
    stop: int | None = None
    notations: tuple[Notation, ...] = ()
    meanings: Meanings = frozenset()

    @property
    def positions(self) -> np.ndarray:
        return np.arange(len(self.y)) if self.rows is None else self.rows

    @property
    def end(self) -> int:
        return len(self.y) if self.stop is None else self.stop

    def first(self, rows: int) -> "Chunk":
        """Without their weights."""
        keys = None if self.keys is None else self.keys.iloc[:rows]
        classes, labels = self.class_codes
        y = self.y.iloc[:rows] if isinstance(self.y, pd.Series) else pd.Series(classes[labels[:rows]])
        return Chunk(self.X.iloc[:rows], y, keys=keys)

    @cached_property
    def class_codes(self) -> tuple[np.ndarray, np.ndarray]:
        """The classes that occur, and each row's position among them."""
        return class_codes(self.y, len(self.X))


@dataclass(frozen=True, eq=False, kw_only=True)
class Reader:
    """How to read a part. It travels to the workers, so it holds no rows.

    Messages call the data `label`. `kinds` has the types that the source declares, and `told` the notices
    that the user has already had. `target`, `named`, `na` and `notations` go into the schema. `roles` names
    the keys that hold the groups and the time. `left_out` says what each column is that the reader found
    unfit.
    """

    label: str = "X"
    target: str | None = None
    # The column of weights, if they were given by name.
    weights: str | None = None
    named: bool = True
    na: tuple[str, ...] = ()
    notations: tuple[Notation, ...] = ()
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    told: Collection[str] = ()
    # Whether a part's rows come in the same order each time it is read.
    keeps_order: bool = True
    roles: Mapping[str, str] = field(default_factory=dict)
    left_out: Mapping[str, str] | None = None

    def chunks(self, part: Any, columns: Sequence[Column] | None = None) -> Iterator[Chunk]:
        """`columns` are given once the types are known."""
        yield part

    def kind_of_mixed(self, name: str, values: Sequence[Any]) -> Kind:
        """The type of a column with numbers in some chunks and text in others, from examples of both."""
        return "categorical"

    def with_agreed_classes(self, meanings: Meanings) -> "Reader":
        """Itself, unless the chunks read the class otherwise than one table would have."""
        return self

    def conclude(self, classes: np.ndarray, rows: int, notes: Mapping[str, str], unlabelled: int) -> "Reader":
        """Check and report what only the whole table shows."""
        return self

    def describe(self, schema: Schema, missing: Callable[[], np.ndarray]) -> pd.DataFrame | None:
        """How each column was read, where the reader made choices for the user."""
        return None


@dataclass(frozen=True, eq=False)
class Source:
    """A source `in_memory` has one part, which is its only chunk. Results call the data set `name`.

    `test` is a separate test set, and `weight_kind` what the user has said of the weights.
    """

    name: str
    reader: Reader
    parts: Sequence[Any]
    test: "Source | None" = None
    weight_kind: str | None = None

    @property
    def in_memory(self) -> bool:
        return all(isinstance(part, Chunk) for part in self.parts)

    def computing(self, workers: Workers) -> AbstractContextManager[None]:
        """Passes over the parts run on these workers within the block."""
        return (
            nullcontext()
            if self.in_memory
            else computing_on(workers.scheduler, workers.jobs and workers.local_count)
        )


def joined_chunks(chunks: Sequence[Chunk]) -> Chunk:
    def joined(parts: list[Any]) -> Any:
        return None if any(part is None for part in parts) else pd.concat(parts, ignore_index=True)

    weights = None
    if any(chunk.weights is not None for chunk in chunks):
        weights = np.concatenate([np.ones(len(c.y)) if c.weights is None else c.weights for c in chunks])
    X, y, keys = (joined([getattr(chunk, name) for chunk in chunks]) for name in ("X", "y", "keys"))
    return Chunk(X, y, weights, keys=keys)
