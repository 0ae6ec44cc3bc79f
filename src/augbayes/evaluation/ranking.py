"""How often a model ranks a row of a class above a row outside it: the sums behind AUC."""

from collections.abc import Sequence

import numpy as np


def concordance(
    probabilities: Sequence[np.ndarray],
    truth: np.ndarray,
    weights: np.ndarray | None,
    fold_of: np.ndarray,
    folds: int,
) -> tuple[np.ndarray, np.ndarray]:
    """The weight of all pairs [split, class], and of those in the right order [model, split, class].

    Each class stands against the rest; of two classes, only the second does. A tie counts half.
    """
    repeats, _, classes = probabilities[0].shape
    pairs = np.zeros((repeats * folds, classes))
    ordered = np.zeros((len(probabilities), *pairs.shape))
    for repeat in range(repeats):
        cell = fold_of[repeat].astype(np.intp) * classes + truth
        # A narrow type gets numpy's radix sort.
        order = np.argsort(cell.astype(np.min_scalar_type(folds * classes)), kind="stable")
        starts = np.concatenate([[0], np.bincount(cell, minlength=folds * classes).cumsum()])
        for fold in range(folds):
            edges = starts[fold * classes : (fold + 1) * classes + 1]
            for c in range(1 if classes == 2 else 0, classes):
                inside = order[edges[c] : edges[c + 1]]
                if len(inside) == 0:
                    continue
                outside = np.concatenate([order[edges[0] : edges[c]], order[edges[c + 1] : edges[-1]]])
                split = repeat * folds + fold
                if weights is None:
                    pairs[split, c] = len(inside) * len(outside)
                else:
                    pairs[split, c] = weights[inside].sum() * weights[outside].sum()
                for m, model in enumerate(probabilities):
                    ordered[m, split, c] = _ordered(model[repeat, :, c], inside, outside, weights)
    return pairs, ordered


def _ordered(
    scores: np.ndarray, inside: np.ndarray, outside: np.ndarray, weights: np.ndarray | None
) -> float:
    if weights is None:
        rivals, own = np.sort(scores[outside]), np.sort(scores[inside])
        return float(rivals.searchsorted(own, "left").sum() + rivals.searchsorted(own, "right").sum()) / 2
    outside = outside[np.argsort(scores[outside])]
    rivals, own = scores[outside], scores[inside]
    below = np.concatenate([[0.0], weights[outside].cumsum()])
    beaten = below[rivals.searchsorted(own, "left")] + below[rivals.searchsorted(own, "right")]
    return float(weights[inside] @ beaten) / 2
