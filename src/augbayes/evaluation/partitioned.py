"""Cross-validation on a table in partitions. Workers send back counts and sums, never their predictions."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy.special import logit

from augbayes.classifiers.fitted import Fitted
from augbayes.classifiers.majority import Majority
from augbayes.classifiers.naive_bayes import NaiveBayes
from augbayes.classifiers.partitioned import Trainings
from augbayes.data.partitions.draws import Dealer
from augbayes.data.partitions.table import Block, Partitioned
from augbayes.evaluation.cross_validation import HeldOut
from augbayes.evaluation.splits import Splits, check_folds
from augbayes.evaluation.sums import Sums, sum_up

# AUC ranks rows across partitions, so it comes from histograms of their scores, which add up.
_MOST_SCORE_BINS = 4096
_FEWEST_SCORE_BINS = 64
_HISTOGRAM_CELLS = 1 << 22
# The bins are even in asinh(log odds), in which this covers every probability that a float can hold.
_SCORE_RANGE = 7.4


@dataclass(frozen=True, eq=False)
class FoldModels:
    """Each model's `fitted[repeat][fold]` and `fit_seconds[repeat, fold]`."""

    classes: np.ndarray
    dealers: list[Dealer]
    fitted: dict[str, list[list[Fitted]]]
    fit_seconds: dict[str, np.ndarray]

    def held_out(self, block: Block) -> HeldOut:
        """The record of one block. Its fit times are zero, so that records add up."""
        splits = Splits(np.array([dealer.fold_of(block) for dealer in self.dealers]), self.dealers[0].folds)
        shape = (len(self.dealers), splits.folds)
        probabilities = {name: np.empty((*splits.fold_of.shape, len(self.classes))) for name in self.fitted}
        unused, seconds = ({name: np.zeros(shape) for name in self.fitted} for _ in range(2))
        for repeat, fold in np.ndindex(shape):
            if len(test := np.flatnonzero(splits.fold_of[repeat] == fold)):
                features = block.features.take(test)
                for name, fitted in self.fitted.items():
                    began = time.perf_counter()
                    probabilities[name][repeat, test] = fitted[repeat][fold].probabilities(features)
                    seconds[name][repeat, fold] = time.perf_counter() - began
        return HeldOut(self.classes, block.labels, block.weights, splits, probabilities, unused, seconds)


def fit_folds(
    table: Partitioned, models: Mapping[str, Any], folds: int, repeats: int, seed: int
) -> FoldModels:
    """The folds of a repeat share their passes, and so each is charged an equal part of the time."""
    check_folds(folds, table.rows)
    dealers = [Dealer(table.class_rows, folds, seed, repeat) for repeat in range(repeats)]
    record = FoldModels(
        table.classes,
        dealers,
        {name: [] for name in models},
        {name: np.empty((repeats, folds)) for name in models},
    )
    for dealer in dealers:
        trainings = Trainings(table, dealer, seed)
        # The simplest go last, when the pass for the others has counted all that they need.
        for name in sorted(models, key=lambda name: isinstance(models[name], NaiveBayes | Majority)):
            began = time.perf_counter()
            record.fitted[name].append([models[name]._learn(trainings[fold]) for fold in range(folds)])
            record.fit_seconds[name][dealer.repeat] = (time.perf_counter() - began) / folds
    return record


def score_folds(table: Partitioned, models: FoldModels) -> Sums:
    """One pass scores every model in every fold of every repeat."""
    sums, histograms = table.scan(partial(_scored, models), _added)
    outside, inside = histograms[..., 0, :], histograms[..., 1, :]
    pairs, ordered = np.zeros_like(sums.weight), np.zeros_like(sums.right)
    ranked = _ranked(len(table.classes))
    pairs[:, ranked] = inside[0].sum(axis=-1) * outside[0].sum(axis=-1)
    ordered[..., ranked] = (inside * (outside.cumsum(axis=-1) - outside / 2)).sum(axis=-1)
    lightest, heaviest = table.survey.weight_range
    return replace(
        sums,
        weighted=lightest != heaviest,
        pairs=pairs,
        ordered_pairs=ordered,
        fit_seconds=np.array([seconds.ravel() for seconds in models.fit_seconds.values()]),
    )


def _ranked(classes: int) -> list[int]:
    """Each class stands against the rest; of two classes, only the second does."""
    return [1] if classes == 2 else list(range(classes))


def _scored(models: FoldModels, block: Block) -> tuple[Sums, np.ndarray]:
    held_out = models.held_out(block)
    # Pairs within one block are of no use.
    return replace(sum_up(held_out), pairs=np.empty(0), ordered_pairs=np.empty(0)), _histograms(held_out)


def _added(ours: tuple[Sums, np.ndarray], theirs: tuple[Sums, np.ndarray]) -> tuple[Sums, np.ndarray]:
    return ours[0] + theirs[0], ours[1] + theirs[1]


def _histograms(held_out: HeldOut) -> np.ndarray:
    """Weight by [model, split, ranked class, outside or inside the class, bin of its probability]."""
    fold_of, folds, ranked = held_out.splits.fold_of, held_out.splits.folds, _ranked(len(held_out.classes))
    shape = (len(held_out.probabilities), len(fold_of), folds, len(ranked), 2)
    bins = int(np.clip(_HISTOGRAM_CELLS // np.prod(shape), _FEWEST_SCORE_BINS, _MOST_SCORE_BINS))
    histograms = np.empty((*shape, bins))
    for model, probabilities in enumerate(held_out.probabilities.values()):
        for repeat, place in np.ndindex(len(fold_of), len(ranked)):
            score = np.arcsinh(logit(probabilities[repeat, :, ranked[place]].clip(0, 1))) / _SCORE_RANGE
            in_bin = (score * (bins // 2)).round().clip(-(bins // 2), (bins - 1) // 2).astype(
                np.intp
            ) + bins // 2
            cell = (fold_of[repeat].astype(np.intp) * 2 + (held_out.truth == ranked[place])) * bins + in_bin
            counted = np.bincount(cell, held_out.weights, folds * 2 * bins)
            histograms[model, repeat, :, place] = counted.reshape(folds, 2, bins)
    return histograms.reshape(len(histograms), -1, len(ranked), 2, bins)
