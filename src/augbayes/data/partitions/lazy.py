"""A function of a model's columns, applied lazily to a table in partitions."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from augbayes.base.cluster import need_dask
from augbayes.data.columns import Column
from augbayes.data.options import Reading
from augbayes.data.partitions.files import part_files
from augbayes.data.reading import read_chunks, typed_columns

RowFunction = Callable[[pd.DataFrame], pd.DataFrame | pd.Series]


def map_rows(function: RowFunction, X: Any, columns: tuple[Column, ...], na: tuple[str, ...]) -> Any:
    """A Dask DataFrame or Series with X's partitions and index. A folder's index starts anew in each file."""
    need_dask("Data in partitions")
    import dask.dataframe as dd

    if isinstance(X, str | os.PathLike):
        meta = _shape_of(function, [column.name for column in columns])
        return dd.from_map(partial(_of_file, function, columns, na, meta), part_files(X), meta=meta)
    meta = _shape_of(function, X.columns).set_axis(X._meta.index)
    return X.map_partitions(partial(_of_frame, function, meta), meta=meta)


def _shape_of(function: RowFunction, names: Any) -> Any:
    """From a row of missing values, which also shows at once whether a column is absent."""
    return function(pd.DataFrame(np.nan, index=[0], columns=names)).iloc[:0]


def _of_frame(function: RowFunction, meta: Any, frame: pd.DataFrame) -> Any:
    return function(frame) if len(frame) else meta


def _of_file(
    function: RowFunction, columns: tuple[Column, ...], na: tuple[str, ...], meta: Any, file: Path
) -> Any:
    blocks = (cells for cells in read_chunks(file, Reading()) if len(cells.frame))
    return pd.concat([function(typed_columns(cells, columns, na)) for cells in blocks] or [meta])
