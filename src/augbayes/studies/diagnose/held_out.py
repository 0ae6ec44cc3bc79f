"""Cross-validate NB and TAN, and find what each of TAN's arcs does to the held-out log loss."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import cast

import numpy as np
from scipy.special import softmax

from augbayes.base.workers import Workers, run_tasks
from augbayes.classifiers.fitted import Networks
from augbayes.classifiers.naive_bayes import NaiveBayes
from augbayes.classifiers.tan import TAN
from augbayes.classifiers.training import Rows, Training
from augbayes.core.graph import Arc
from augbayes.core.inference import Inference, posterior
from augbayes.core.network import Network
from augbayes.evaluation.folds import Fold, Partition
from augbayes.evaluation.splits import Splits
from augbayes.evaluation.sums import measure

# Held-out rows are taken in blocks of about this many (row, feature, class) cells.
_BLOCK_CELLS = 2_000_000


@dataclass(frozen=True)
class FoldResult:
    """`gains` maps each arc of the fold's own tree to the rise in log loss when that arc alone is removed."""

    rows: int
    metrics: dict[str, dict[str, float]]
    gains: dict[Arc, float]


def learn(model: TAN, training: Training) -> tuple[Networks, Networks]:
    """NB with the model's settings, and the model itself."""
    settings = model.get_params()
    naive = NaiveBayes(**{name: settings[name] for name in NaiveBayes().get_params()})
    return cast(Networks, naive._learn(training)), cast(Networks, model._learn(training))


def run_folds(rows: Rows, model: TAN, splits: Splits, workers: Workers) -> list[FoldResult]:
    """In order of repeat, then fold. Bins and the tree are learned again in every fold."""
    partitions = [Partition(rows, fold_of, splits.folds) for fold_of in splits.fold_of]

    def run(task: tuple[int, int]) -> FoldResult:
        repeat, number = task
        fold = Fold(partitions[repeat], number)
        labels = rows.labels[splits.fold_of[repeat] == number]
        naive, tree = learn(model, fold)
        predicted = {"nb": naive.probabilities(fold.held_out), "tan": tree.probabilities(fold.held_out)}
        codes = np.array(tree.coding.codes(fold.held_out))
        gains = arc_gains(naive.members[0], tree.members[0], tree.arcs(), codes, labels)
        metrics = {name: measure(labels, probabilities) for name, probabilities in predicted.items()}
        return FoldResult(len(labels), metrics, dict(zip(tree.arcs(), gains.tolist(), strict=True)))

    tasks = list(product(range(len(partitions)), range(splits.folds)))
    return list(run_tasks(run, tasks, workers, "Cross-validating", threads=True))


def arc_gains(
    naive: Network, tree: Network, arcs: Sequence[Arc], codes: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """For each arc: the log loss of `tree` with the child's table taken from `naive`, less that of `tree`."""
    target, classes = len(codes), tree.sizes[-1]
    with_arcs, without = Inference(tree, target), Inference(naive, target)
    has_zeros = any(not table.probabilities.all() for table in tree.tables[:-1])
    gains = np.zeros(len(arcs))
    step = max(1, _BLOCK_CELLS // (target * classes))
    for start in range(0, len(labels), step):
        block, truth = codes[:, start : start + step], labels[start : start + step]
        predicted = with_arcs.posterior(list(block))
        loss = measure(truth, predicted)["log_loss"]
        filled = list(np.maximum(block, 0))
        with np.errstate(divide="ignore", invalid="ignore"):
            logs, changes = np.log(predicted), without.terms(filled) - with_arcs.terms(filled)
            for index, (parent, child) in enumerate(arcs):
                # Where both ends are known the arc is one factor of the posterior, and can be divided out.
                pruned = softmax(logs + changes[:, child], axis=1)
                anew = (block[parent] < 0) | (block[child] < 0) | has_zeros
                if anew.any():
                    tables = (*tree.tables[:child], naive.tables[child], *tree.tables[child + 1 :])
                    pruned[anew] = posterior(Network(tree.sizes, tables), target, list(block[:, anew]))
                gains[index] += len(truth) * (measure(truth, pruned)["log_loss"] - loss)
    # Rounding error would give a sign to an arc that changes nothing.
    return np.round(gains / len(labels), 12)
