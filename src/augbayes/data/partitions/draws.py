"""Seeded choices that each block makes for itself: its rows' folds, and its part of a sample."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from augbayes.data.partitions.table import Block

_SAMPLE_STREAM, _FOLD_STREAM = range(2)


@dataclass(frozen=True, eq=False)
class Dealer:
    """Deals each class's shuffled rows round the folds, going on where the block before left off."""

    class_rows: np.ndarray
    folds: int
    seed: int
    repeat: int

    @property
    def fold_rows(self) -> np.ndarray:
        each, spare = divmod(int(self.class_rows.sum()), self.folds)
        return each + (np.arange(self.folds) < spare)

    def fold_of(self, block: Block) -> np.ndarray:
        order = _shuffled(block, self.seed, _FOLD_STREAM + self.repeat)
        order = order[np.argsort(block.labels[order], kind="stable")]
        own = np.bincount(block.labels, minlength=len(self.class_rows))
        skipped = (self.class_rows.cumsum() - self.class_rows) + block.earlier - (own.cumsum() - own)
        fold_of = np.empty(len(order), np.min_scalar_type(-self.folds))
        fold_of[order] = (np.arange(len(order)) + np.repeat(skipped, own)) % self.folds
        return fold_of


def sampled(block: Block, wanted: int, rows: int, seed: int) -> np.ndarray:
    """The block's share, in row order, of a sample of `wanted` of the table's `rows`."""
    start, stop = block.start, block.start + len(block.labels)
    return np.sort(_shuffled(block, seed, _SAMPLE_STREAM)[: stop * wanted // rows - start * wanted // rows])


def _shuffled(block: Block, seed: int, stream: int) -> np.ndarray:
    order = np.random.default_rng([seed, stream, block.start]).permutation(len(block.labels))
    if block.in_fixed_order:
        return order
    # A row must draw the same lot in every pass, wherever in the block it turns up.
    columns = [*block.features.values, block.labels, *([] if block.weights is None else [block.weights])]
    hashes = pd.util.hash_pandas_object(pd.DataFrame(dict(enumerate(columns)), copy=False), index=False)
    return np.argsort(hashes.to_numpy(), kind="stable")[order]
