"""How often a model ranks a row of a class above a row outside it: the sums behind AUC."""

from collections.abc import Sequence

import numpy as np

from augbayes.base.jit import kernel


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
        return _merge(np.sort(scores[inside]), np.sort(scores[outside]), None, None)
    inside, outside = (rows[np.argsort(scores[rows])] for rows in (inside, outside))
    return _merge(scores[inside], scores[outside], weights[inside], weights[outside])


@kernel
def _merge(
    own: np.ndarray, rivals: np.ndarray, own_weights: np.ndarray | None, rival_weights: np.ndarray | None
) -> float:
    """Walk two sorted lists, keeping the weight of the rivals below each own score, and not above it."""
    total = below = not_above = 0.0
    lower = upper = 0
    for i in range(len(own)):
        while lower < len(rivals) and rivals[lower] < own[i]:
            below += 1.0 if rival_weights is None else rival_weights[lower]
            lower += 1
        while upper < len(rivals) and rivals[upper] <= own[i]:
            not_above += 1.0 if rival_weights is None else rival_weights[upper]
            upper += 1
        total += (below + not_above) * (1.0 if own_weights is None else own_weights[i])
    return total / 2
