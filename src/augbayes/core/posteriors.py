"""From log scores to class probabilities, a cache-sized chunk of rows at a time.

Scores are held as [class, row], so that every loop runs along the rows and is vectorised.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

from augbayes.base.jit import inlined, kernel
from augbayes.base.workers import on_threads
from augbayes.data.sample import stack_codes

_CHUNK_CODES = 1 << 19
_BLOCK = 512
# Log scores this close differ only by the order in which they were summed.
_TIE = 1e-12
_TAYLOR = tuple(1 / math.factorial(power) for power in range(13, -1, -1))
# ln 2 in two parts, the first with so few bits that its multiples are exact.
_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10
# Adding this rounds a float to a whole number, which then stands in its lowest bits.
_ROUNDER = 1.5 * 2**52


def in_chunks(
    log_scores: Callable[[np.ndarray], np.ndarray],
    columns: Sequence[np.ndarray],
    sizes: Sequence[int],
    prior: np.ndarray,
    jobs: int | None = None,
) -> np.ndarray:
    """probabilities[row, class], from a function that maps codes[variable, row] to scores[class, row]."""
    result = np.empty((len(columns[0]), len(prior)))
    step = max(_CHUNK_CODES // len(columns), 4096)

    def fill(start: int) -> None:
        codes = stack_codes([column[start : start + step] for column in columns], sizes)
        normalise(log_scores(codes), prior, result[start : start + step])

    on_threads(fill, range(0, len(result), step), jobs)
    return result


@inlined
def add_logs(a: float, b: float) -> float:
    low, high = min(a, b), max(a, b)
    return high if low == -np.inf else high + np.log1p(np.exp(low - high))


@inlined
def exp_of_gap(gap: float) -> float:
    """exp(gap) for gap <= 0, to the last bit or two. Unlike the C library's, it can be vectorised."""
    rounded = gap * (1 / math.log(2)) + _ROUNDER
    twos = rounded - _ROUNDER
    rest = gap - twos * _LN2_HIGH - twos * _LN2_LOW
    series = 0.0
    for coefficient in _TAYLOR:
        series = series * rest + coefficient
    scale = np.int64((np.float64(rounded).view(np.int64) + 1023) << 52).view(np.float64)
    return series * scale if gap > -708.0 else 0.0


@kernel
def normalise(scores: np.ndarray, prior: np.ndarray, probabilities: np.ndarray) -> None:
    """Fill probabilities[row, class]; `scores` is used up. A row impossible in every class gets the prior."""
    best, total = np.empty(_BLOCK), np.empty(_BLOCK)
    for begin in range(0, scores.shape[1], _BLOCK):
        length = min(_BLOCK, scores.shape[1] - begin)
        for row in range(length):
            best[row], total[row] = -np.inf, 0.0
        for label in range(len(scores)):
            own = scores[label, begin:]
            for row in range(length):
                best[row] = own[row] if own[row] > best[row] else best[row]
        for label in range(len(scores)):
            own, fallback = scores[label, begin:], prior[label]
            for row in range(length):
                gap = own[row] - best[row]
                share = exp_of_gap(0.0 if gap > -_TIE else gap)
                own[row] = fallback if best[row] == -np.inf else share
                total[row] += own[row]
        for label in range(len(scores)):
            own, out = scores[label, begin:], probabilities[begin:, label]
            for row in range(length):
                own[row] /= total[row]
            for row in range(length):
                out[row] = own[row]
