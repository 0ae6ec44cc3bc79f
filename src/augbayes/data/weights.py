"""Weights of rows."""

from typing import Any

import numpy as np

from augbayes.base.errors import AugbayesError


def checked_weights(given: Any) -> np.ndarray:
    """A copy, as floats."""
    try:
        weights = np.array(np.asarray(given), dtype=np.float64)
    except (TypeError, ValueError):
        raise AugbayesError("Some weights are not numbers. Give each row a weight of 0 or more.") from None
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise AugbayesError(
            "Some weights are missing, negative or infinite. Give each row a weight of 0 or more."
        )
    return weights


def check_some_weight(total: float) -> None:
    if not total:
        raise AugbayesError("Every weight is zero. Give at least one row a weight above zero.")


def check_weighted_folds(folds_with_weight: int) -> None:
    if folds_with_weight < 2:
        raise AugbayesError(
            "All the weight lies in one fold, which leaves nothing to train on. Check the weights."
        )
