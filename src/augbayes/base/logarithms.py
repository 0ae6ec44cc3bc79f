"""n log n, in bits. Entropies are sums of these, and a look-up is quicker than a logarithm."""

from functools import cache

import numpy as np


@cache
def n_log_n_table() -> np.ndarray:
    counts = np.arange(2.0**17)
    return counts * np.log2(counts.clip(1))
