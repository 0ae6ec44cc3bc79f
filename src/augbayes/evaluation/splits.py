"""Which rows are held out together. Splits are data, so every model sees the same ones."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np

from augbayes.base.errors import AugbayesError


@dataclass(frozen=True, eq=False)
class Splits:
    """fold_of[repeat, row] is the fold, from 0, in which the row is held out."""

    fold_of: np.ndarray
    folds: int


def stratified(labels: np.ndarray, folds: int, repeats: int, seed: int) -> Splits:
    """Deal each class's shuffled rows round the folds.

    Unlike scikit-learn's splitter, this also works when every class is rarer than the folds.
    """
    check_folds(folds, len(labels))
    if not isinstance(repeats, Integral) or repeats < 1:
        raise AugbayesError(f"repeats is {repeats!r}. Give a whole number, 1 or more.")
    if not isinstance(seed, Integral) or seed < 0:
        raise AugbayesError(f"The seed is {seed!r}. Give a whole number, 0 or more.")
    generator = np.random.default_rng(seed)
    fold_of = np.empty((repeats, len(labels)), np.int16 if folds < 2**15 else np.int32)
    for repeat in fold_of:
        shuffled = generator.permutation(len(labels))
        repeat[shuffled[np.argsort(np.asarray(labels)[shuffled], kind="stable")]] = (
            np.arange(len(labels)) % folds
        )
    return Splits(fold_of, folds)


def leave_one_out(rows: int) -> Splits:
    return contiguous(rows, rows)


def contiguous(rows: int, folds: int) -> Splits:
    """Runs of rows in file order, the larger first."""
    check_folds(folds, rows)
    lengths = rows // folds + (np.arange(folds) < rows % folds)
    return Splits(np.repeat(np.arange(folds), lengths)[None], folds)


def check_folds(folds: int, rows: int) -> None:
    if rows < 2:
        raise AugbayesError("Cross-validation needs at least two rows. Give it more data.")
    if not isinstance(folds, Integral) or not 2 <= folds <= rows:
        raise AugbayesError(
            f"{rows:,} rows cannot be split into {folds!r} folds. Give from 2 to {rows:,} folds."
        )
