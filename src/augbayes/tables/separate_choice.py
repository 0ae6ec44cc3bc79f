"""From what a user gives as a test set to its Source."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from augbayes.base.errors import AugbayesError, held_notices
from augbayes.tables.columns import INFERRED
from augbayes.tables.options import Reading
from augbayes.tables.separate import files_like, weights_column
from augbayes.tables.sources.choice import source_of
from augbayes.tables.sources.files import FileReader, streamed_source
from augbayes.tables.sources.source import Source


def with_test(source: Source, test: Any, keys: Mapping[str, Any]) -> Source:
    """`test` is (X, y) or (X, y, weights); or a table, file or folder that holds the class too."""
    if test is None:
        return source
    if not all(map(pd.api.types.is_scalar, keys.values())):
        raise AugbayesError("With a test set, give groups as the name of a column that both tables have.")
    X, *rest = test if isinstance(test, tuple | list) and len(test) in (2, 3) else [test]
    y, weights = (*rest, None)[:2] if rest else (source.reader.target, None)
    if isinstance(X, str | os.PathLike):
        if not Path(X).expanduser().exists():
            raise AugbayesError(f"There is no test file or folder {str(X)!r}. Check the path.")
        reader = source.reader
        if not isinstance(reader, FileReader) or y != reader.target or weights is not None:
            if not isinstance(y, str):
                raise AugbayesError("With a test file, name its class: give test=(path, name of the column).")
            with held_notices():  # The training rows, and not this reading, decide which columns are used.
                reader = streamed_source(X, "test", Reading(target=y), weights, INFERRED, keys).reader
            reader = replace(reader, weights=weights or source.reader.weights or reader.weights)
        assert isinstance(reader, FileReader)
        return replace(source, test=files_like(X, reader))
    if not rest and (y is None or y not in getattr(X, "columns", ())):
        raise AugbayesError("Give test as (X, y), or as a table that has the class under the same name.")
    if weights is None and (named := source.reader.weights) is not None:
        weights = weights_column(named, getattr(X, "columns", ()))
    try:
        return replace(source, test=source_of(X, y, weights, name="test", keys=keys))
    except AugbayesError as error:
        raise AugbayesError(f"The test set: {error}") from error
