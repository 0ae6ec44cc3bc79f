"""From log scores to class probabilities, a cache-sized chunk of rows at a time."""

from collections.abc import Callable, Sequence

import numpy as np

from augbayes.base.jit import kernel
from augbayes.base.workers import on_threads
from augbayes.data.sample import stack_codes

_CHUNK_CODES = 1 << 20
# Log scores this close differ only by the order in which they were summed.
_TIE = 1e-12


def score_in_chunks(
    score: Callable[[np.ndarray, np.ndarray], None],
    columns: Sequence[np.ndarray],
    sizes: Sequence[int],
    classes: int,
    jobs: int | None = None,
) -> np.ndarray:
    """Have `score(codes[variable, row], out[row, class])` fill in the result."""
    result = np.empty((len(columns[0]), classes))
    step = max(_CHUNK_CODES // len(columns), 1024)

    def fill(start: int) -> None:
        score(
            stack_codes([column[start : start + step] for column in columns], sizes),
            result[start : start + step],
        )

    on_threads(fill, range(0, len(result), step), jobs)
    return result


@kernel
def normalise(scores: np.ndarray, prior: np.ndarray) -> None:
    """Turn each row of log scores into probabilities. A row impossible in every class gets the prior."""
    classes = scores.shape[1]
    for row in range(len(scores)):
        best = scores[row, 0]
        for label in range(1, classes):
            best = max(best, scores[row, label])
        total = 0.0
        for label in range(classes):
            gap = scores[row, label] - best
            scores[row, label] = prior[label] if best == -np.inf else 1.0 if gap > -_TIE else np.exp(gap)
            total += scores[row, label]
        for label in range(classes):
            scores[row, label] /= total
