"""Check what callers pass as X, y and sample_weight. Only arrays and lists need scikit-learn's checks."""

import os
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from augbayes.base.errors import AugbayesError, listed
from augbayes.tables.columns import column_labels, read_labels


def is_streamed(X: Any) -> bool:
    """Whether X is a path or a Dask DataFrame, found without importing Dask."""
    return isinstance(X, str | os.PathLike) or (
        hasattr(type(X), "to_delayed") and hasattr(type(X), "columns")
    )


def has_names(X: Any) -> bool:
    if isinstance(X, pd.DataFrame):
        labels = column_labels(X)
    else:
        labels = getattr(X, "column_names" if isinstance(X, pa.Table) else "columns", [])
    return any(isinstance(label, str) for label in labels)


def as_frame(X: Any) -> pd.DataFrame:
    """The columns of an array are named x0, x1 and so on."""
    if is_streamed(X):
        raise AugbayesError("This needs a table in memory. Give a pandas DataFrame, or an array.")
    if not isinstance(X, pd.DataFrame) and hasattr(X, "to_pandas"):
        X = X.to_pandas()
    if isinstance(X, pd.DataFrame):
        if 0 in X.shape:
            raise AugbayesError(
                f"X has {X.shape[0]} rows and {X.shape[1]} columns. Give at least one of each."
            )
        return X
    from sklearn.utils.validation import check_array

    # Left to itself, numpy would turn every cell of a list of mixed rows into text.
    cells = np.array(X, dtype=object) if isinstance(X, list | tuple) else X
    if isinstance(X, np.ma.MaskedArray):
        cells = pd.DataFrame(X)
    array = check_array(cells, dtype=None, ensure_all_finite=False)
    array = array.astype(array.dtype.newbyteorder("="), copy=False)
    return pd.DataFrame(array, columns=[f"x{index}" for index in range(array.shape[1])], copy=False)


def by_name(frame: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """The named columns, in that order."""
    found = [str(name) for name in column_labels(frame)]
    if found == list(names):
        return frame
    position = {name: index for index, name in enumerate(found)}
    if absent := [name for name in names if name not in position]:
        raise AugbayesError(
            f"The model needs the columns {listed(absent)}. Add them; their cells may be empty."
        )
    times = Counter(found)
    if twice := [name for name in names if times[name] > 1]:
        raise AugbayesError(f"More than one column is named {listed(twice)}. Give each its own name.")
    return frame.iloc[:, [position[name] for name in names]]


def class_codes(y: Any, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each row's code."""
    if y is None:
        raise AugbayesError("A classifier requires y to be passed, but the target y is None.")
    if isinstance(y, str):
        raise AugbayesError(f"y is the text {y!r}. Give the column itself, and leave it out of X.")
    if not isinstance(y, pd.Series | pd.Categorical):
        from sklearn.utils.validation import column_or_1d

        y = column_or_1d(np.array(y, dtype=object) if isinstance(y, list | tuple) else y, warn=True)
    if len(y) != rows:
        raise AugbayesError(f"X has {rows:,} rows and y has {len(y):,}. Give one class for each row.")
    classes, codes = read_labels(y)
    fractions = classes.dtype.kind == "f" and not all(float(label).is_integer() for label in classes)
    if fractions and y.dtype != "category":
        raise AugbayesError("Unknown label type: the target is continuous. Group its values into classes.")
    return classes, codes


def row_weights(sample_weight: Any, rows: int) -> np.ndarray | None:
    """A weight counts as that many copies of its row."""
    if sample_weight is None:
        return None
    weights = checked_weights(sample_weight)
    if weights.shape != (rows,):
        raise AugbayesError(
            f"The weights have shape {weights.shape}. Give one for each of the {rows:,} rows."
        )
    check_some_weight(weights.sum())
    return weights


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
