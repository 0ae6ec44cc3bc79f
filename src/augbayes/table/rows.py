"""Labelled rows in memory, and a Split of them into training rows and test rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from augbayes.columns.features import Features, is_missing, joined_features
from augbayes.table.reader import Chunk


@dataclass(frozen=True, eq=False)
class Rows:
    """`labels` are positions in `classes`."""

    features: Features
    labels: np.ndarray
    classes: np.ndarray
    weights: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def row_weights(self) -> np.ndarray:
        """One for each row, even where none were given."""
        return np.ones(len(self)) if self.weights is None else self.weights

    def class_sizes(self) -> np.ndarray:
        return np.bincount(self.labels, self.weights, len(self.classes))

    def take(self, index: np.ndarray | slice) -> "Rows":
        weights = None if self.weights is None else self.weights[index]
        return Rows(self.features.take(index), self.labels[index], self.classes, weights)

    def copy(self) -> "Rows":
        features = Features(self.features.columns, tuple(own.copy() for own in self.features.values))
        return Rows(features, self.labels.copy(), self.classes, self.weights)

    def scaled(self, scale: float) -> Self:
        return self if self.weights is None else replace(self, weights=self.weights * scale)

    def with_weight(self) -> "Rows":
        """Without the rows of weight zero, which are as good as absent."""
        return self if self.weights is None or self.weights.all() else self.take(np.flatnonzero(self.weights))

    def missing_cells(self) -> np.ndarray:
        """How many values each feature lacks."""
        return np.array([np.count_nonzero(is_missing(values)) for values in self.features.values])

    def missing_by_class(self) -> np.ndarray:
        """[feature, class]: the weight of the rows that lack each feature. Last comes that of all rows."""
        only_classes = replace(self, features=Features((), ()))
        lacking = (only_classes.take(np.flatnonzero(is_missing(own))) for own in self.features.values)
        return np.array([rows.class_sizes() for rows in (*lacking, self)], np.float64)


@dataclass(frozen=True, eq=False, kw_only=True)
class Block(Rows):
    """Consecutive rows of a table. `earlier` counts the rows of each class that come before them.

    A block that is not `in_fixed_order` has the same rows each time it is read, but perhaps in another order.
    `origin` is the chunk that it was read from, and `offset` the number of rows in earlier parts.
    """

    earlier: np.ndarray
    in_fixed_order: bool = True
    origin: Chunk | None = None
    offset: int = 0

    def key(self, name: str) -> pd.Series:
        assert self.origin is not None
        return self.origin.cells.series(name)

    @property
    def start(self) -> int:
        return int(self.earlier.sum())

    def shuffled(self, seed: int, stream: int) -> np.ndarray:
        """A random order of the rows, in which each row has the same place in every pass over the table."""
        order = np.random.default_rng([seed, stream, self.start]).permutation(len(self))
        if self.in_fixed_order:
            return order
        # Sorting by a hash of each row puts the rows in one order, however they arrived.
        columns = [*self.features.values, self.labels]
        columns += [] if self.weights is None or (self.weights == 1).all() else [self.weights]
        hashes = pd.util.hash_pandas_object(pd.DataFrame(dict(enumerate(columns)), copy=False), index=False)
        return np.argsort(hashes.to_numpy(), kind="stable")[order]


def first_block(features: Features, labels: np.ndarray, classes: np.ndarray, chunk: Chunk) -> Block:
    return Block(features, labels, classes, chunk.weights, earlier=np.zeros(len(classes), int), origin=chunk)


@dataclass(frozen=True, eq=False)
class Split:
    """Positions within a block. A `train` of None is every row that is not tested.

    Where a row stands for copies, a test row trains too, less the weight `withheld`. It is `scored` by that
    weight, or else by all of its own.
    """

    test: np.ndarray
    train: np.ndarray | None = None
    withheld: np.ndarray | None = None
    scored: np.ndarray | None = None

    def training_rows(self, rows: int) -> np.ndarray:
        if self.withheld is not None:
            return np.arange(rows)
        return np.delete(np.arange(rows), self.test) if self.train is None else self.train

    def training_weights(self, block: Rows) -> np.ndarray | None:
        """Of the `training_rows`."""
        if self.withheld is None:
            return None if block.weights is None else block.weights[self.training_rows(len(block))]
        weights = block.row_weights.copy()
        weights[self.test] -= self.withheld
        return weights

    def training(self, block: Rows) -> Rows:
        rows = block.take(self.training_rows(len(block)))
        return rows if self.withheld is None else replace(rows, weights=self.training_weights(block))

    def tested(self, block: Rows) -> Rows:
        rows = block.take(self.test)
        return rows if self.scored is None else replace(rows, weights=self.scored)


ALL_ROWS = Split(np.empty(0, np.intp))


def joined_rows(parts: Sequence[Rows]) -> Rows:
    features = joined_features([rows.features for rows in parts])
    is_weighted = any(rows.weights is not None for rows in parts)
    weights = np.concatenate([rows.row_weights for rows in parts]) if is_weighted else None
    return Rows(features, np.concatenate([rows.labels for rows in parts]), parts[0].classes, weights)
