"""Table 2: accuracy by ten-fold cross-validation, done in two ways."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from augbayes.classifiers.hill_climbed import HillClimbedNB
from augbayes.classifiers.registry import make_model
from augbayes.data.columns import read_labels
from augbayes.evaluation.cross_validation import cross_validate
from augbayes.evaluation.splits import Splits, contiguous, stratified

FOLDS = 10
MODELS = ("majority", "nb", "hc", "tan")


class Accuracy(NamedTuple):
    overall: float
    by_fold: np.ndarray  # [repeat, fold]


def paper_protocol(
    X: pd.DataFrame, y: pd.Series, arcs: Mapping[str, Sequence[tuple[str, str]]], engine: str
) -> dict[str, Accuracy]:
    """Our best reading of the paper: folds in file order, no smoothing, a uniform class prior.

    `arcs` were learned once from all the rows, so each test fold has had a say in them.
    """
    models = {"majority": make_model("majority")} | {
        name: HillClimbedNB(arcs=list(arcs[name]), smoothing="none", prior="uniform", engine=engine)
        for name in MODELS[1:]
    }
    splits = contiguous(len(y), FOLDS)
    # Unsmoothed tables make ties common. As codes, the classes keep UCI's order, and the first wins a tie.
    folds = {name: _by_fold(hits, splits) for name, hits in _hits(X, y.cat.codes, models, splits).items()}
    return {name: Accuracy(by_fold.mean(), by_fold) for name, by_fold in folds.items()}


def sound_protocol(
    X: pd.DataFrame, y: pd.Series, engine: str, seed: int, repeats: int
) -> dict[str, Accuracy]:
    """Shuffled stratified folds, add-one smoothing, and arcs learned afresh inside each fold."""
    models = {name: make_model(name, engine=engine) for name in MODELS}
    splits = stratified(read_labels(y)[1], FOLDS, repeats, seed)
    # Over rows, not folds: on 15 rows, a mean over folds would count some rows twice as much as others.
    return {
        name: Accuracy(hits.mean(), _by_fold(hits, splits))
        for name, hits in _hits(X, y, models, splits).items()
    }


def _hits(X: pd.DataFrame, y: pd.Series, models: Mapping[str, Any], splits: Splits) -> dict[str, np.ndarray]:
    """For each model, whether it got each row right in each repeat."""
    held_out = cross_validate(X, y, models, splits)
    return {name: held_out.probabilities[name].argmax(axis=2) == held_out.truth for name in models}


def _by_fold(hits: np.ndarray, splits: Splits) -> np.ndarray:
    repeats = zip(splits.fold_of, hits, strict=True)
    return np.array([np.bincount(fold_of, right) / np.bincount(fold_of) for fold_of, right in repeats])
