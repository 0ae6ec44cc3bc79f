"""Tables larger than memory: a Dask DataFrame or a folder of files, read a block of rows at a time."""

import os
from typing import Any


def is_partitioned(X: Any) -> bool:
    """Whether X is a path or a Dask DataFrame, found without importing Dask."""
    return isinstance(X, str | os.PathLike) or (
        hasattr(type(X), "to_delayed") and hasattr(type(X), "columns")
    )
