"""A function of a model's features, applied lazily to a folder or a Dask DataFrame."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from augbayes.base.cluster import need_dask
from augbayes.tables.columns import Features, blank_row
from augbayes.tables.new_rows import new_rows
from augbayes.tables.options import Reading
from augbayes.tables.schema import Schema
from augbayes.tables.sources.folders import part_files

RowFunction = Callable[[Features, pd.Index], pd.DataFrame | pd.Series]


def map_rows(function: RowFunction, X: Any, schema: Schema) -> Any:
    """A Dask DataFrame or Series with X's partitions and index. A folder's index starts anew in each file."""
    need_dask("Data in partitions")
    import dask.dataframe as dd
    from dask.dataframe.utils import make_meta

    meta = function(blank_row(schema.columns), pd.RangeIndex(1)).iloc[:0]
    if isinstance(X, str | os.PathLike):
        return dd.from_map(partial(_of_file, function, schema, meta), part_files(X), meta=meta)
    schema.aligned(pd.DataFrame(np.nan, index=[0], columns=X.columns))  # An absent column is refused at once.
    meta = meta.set_axis(make_meta(X).index)
    return X.map_partitions(partial(_of_frame, function, schema, meta), meta=meta)


def _of_frame(function: RowFunction, schema: Schema, meta: Any, frame: pd.DataFrame) -> Any:
    return function(schema.features_of(frame), frame.index) if len(frame) else meta


def _of_file(function: RowFunction, schema: Schema, meta: Any, file: Path) -> Any:
    blocks = (rows for rows in new_rows(str(file), Reading(), schema) if rows.features.rows)
    return pd.concat([function(rows.features, rows.cells.rows) for rows in blocks] or [meta])
