"""Fit positive weights of log factors by the conditional likelihood of held-out rows.

Each weight is its starting value times exp(shared + its group's + its own). Gaussian priors on the
three parts shrink the weights toward each other. A negative weight could exploit leave-one-out, in
which a row's own class always looks a little worse than it is.
"""

from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

import numpy as np

from augbayes.base.jit import inlined, summing_kernel
from augbayes.models.auto.descent import descend
from augbayes.models.auto.distinct_rows import Draw


class Prior(NamedTuple):
    """Each weight's start and group, and the precisions of the shared part, a group's, and a weight's own."""

    start: np.ndarray
    groups: np.ndarray
    precisions: tuple[float, float, float]


def strongest_rivals(
    evidence: Callable[[], np.ndarray], log_prior: np.ndarray, labels: np.ndarray, most: int
) -> np.ndarray:
    """rivals[rank, row]: the wrong classes that score highest, which carry nearly all of the loss.

    evidence()[row, class] is asked for only if there are more than `most`.
    """
    rows, classes = len(labels), len(log_prior)
    if classes <= most + 1:
        return (labels + np.arange(1, classes)[:, None]) % classes
    scores = evidence() + log_prior
    rivals = [labels]
    for _ in range(most):
        scores[np.arange(rows), rivals[-1]] = -np.inf
        rivals.append(scores.argmax(axis=1))
    return np.array(rivals[1:])


def gaps_to(terms: np.ndarray, labels: np.ndarray, rivals: np.ndarray) -> np.ndarray:
    """From terms[factor, row, class] to gaps[factor, rival, row]."""
    flat, first = terms.reshape(len(terms), -1), np.arange(len(labels)) * terms.shape[2]
    return (flat.take(first + rivals, axis=1) - flat.take(first + labels, axis=1)[:, None]).astype(np.float32)


def fit_weights(
    gaps: np.ndarray,
    rivals: np.ndarray,
    draw: Draw,
    log_prior: np.ndarray,
    prior: Prior,
    steps: int,
    tolerance: float = 1e-3,
) -> np.ndarray:
    """gaps[factor, rival, row] is what a factor adds to the log odds of a rival against the true class."""
    start, groups, precisions = prior
    if not gaps.size or not steps:
        return start.astype(np.float32)
    first_own = groups.max() + 2
    parts = np.zeros((3, len(groups)), np.intp)
    parts[1], parts[2] = 1 + groups, np.arange(first_own, first_own + len(groups))
    penalties = np.repeat(precisions, [1, first_own - 1, len(groups)])
    prior_gaps = (log_prior[rivals] - log_prior[draw.labels]).astype(np.float32)
    flat = np.ascontiguousarray(gaps).reshape(len(gaps), -1)
    problem = flat, draw.weights, start, parts, penalties

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        odds, gradient = prior_gaps.copy(), np.empty(len(point))
        return _loss(*problem, point, odds.reshape(-1), gradient), gradient

    def scales(loss: float) -> np.ndarray:
        # The loss has more curvature in a parameter that many factors share, so that one takes smaller steps.
        return 1 / (penalties + np.bincount(parts.ravel()) * (loss + 1) / (2 * len(groups)))

    before = np.inf
    for step, (point, loss) in enumerate(islice(descend(objective, scales, len(penalties)), steps + 1)):
        found = point
        if step > 3 and before - loss < tolerance * before:
            break
        before = loss
    return (start * np.exp(found[parts].sum(axis=0))).astype(np.float32)


@summing_kernel
def _loss(
    gaps: np.ndarray,
    row_weights: np.ndarray,
    start: np.ndarray,
    parts: np.ndarray,
    penalties: np.ndarray,
    point: np.ndarray,
    odds: np.ndarray,
    gradient: np.ndarray,
) -> float:
    """The penalised log loss at `point`; it also fills in the gradient. `odds` starts as the prior's gaps."""
    rows, loss = len(row_weights), 0.0
    for factor in range(len(gaps)):
        weight = _weight(start, parts, point, factor)
        for index in range(len(odds)):
            odds[index] += weight * gaps[factor, index]
    rivals = len(odds) // rows
    for row in range(rows):
        top = np.float32(0)
        for rival in range(rivals):
            top = max(top, odds[np.uintp(rival * rows + row)])
        total = np.exp(-top) if top > 0 else np.float32(1)
        for rival in range(rivals):
            at = np.uintp(rival * rows + row)
            # Most rivals are far behind, and skipping their exponentials saves much of the time.
            behind = odds[at] - top
            odds[at] = np.exp(behind) if behind > -10 else 0
            total += odds[at]
        loss += row_weights[row] * (top + np.log(total) if total > 1 else top)
        for rival in range(rivals):
            odds[np.uintp(rival * rows + row)] *= row_weights[row] / total
    for index in range(len(point)):
        gradient[index] = penalties[index] * point[index]
        loss += gradient[index] * point[index] / 2
    for factor in range(len(gaps)):
        slope = np.float32(0)
        for index in range(len(odds)):
            slope += odds[index] * gaps[factor, index]
        slope *= _weight(start, parts, point, factor)
        for part in range(3):
            gradient[parts[part, factor]] += slope
    return loss


@inlined
def _weight(start: np.ndarray, parts: np.ndarray, point: np.ndarray, factor: int) -> np.float32:
    exponent = point[parts[0, factor]] + point[parts[1, factor]] + point[parts[2, factor]]
    return np.float32(start[factor] * np.exp(exponent))
