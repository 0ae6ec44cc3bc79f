"""A Dask DataFrame as a source of rows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from augbayes.base.errors import AugbayesError, unknown
from augbayes.data.columns import Column
from augbayes.data.partitions.survey import Chunk, Seen, named_columns
from augbayes.data.weights import checked_weights


@dataclass(frozen=True)
class FrameSource:
    """A partition holds the features, then the class and, if `weighted`, the weights."""

    names: tuple[Any, ...]
    numeric: tuple[str, ...]
    categorical: tuple[str, ...]
    weighted: bool
    # After a shuffle or a join, Dask promises a partition's rows but not their order.
    keeps_order: bool = False

    def chunks(self, part: pd.DataFrame) -> Iterator[Chunk]:
        target = part.shape[1] - 1 - self.weighted
        weights = checked_weights(part.iloc[:, -1]) if self.weighted else None
        yield Chunk(part.iloc[:, :target], part.iloc[:, target], weights)

    def settled(self, mixed: Mapping[str, Seen]) -> "FrameSource":
        return replace(self, categorical=(*self.categorical, *mixed))

    def typed(self, columns: tuple[Column, ...]) -> "FrameSource":
        return self


def frame_parts(
    X: Any, y: Any, weights: Any, numeric: Any, categorical: Any
) -> tuple[FrameSource, list[Any]]:
    """`y` and `weights` are Dask Series with X's partitions, or the names of columns of X."""
    given = {"y": y} if weights is None else {"y": y, "sample_weight": weights}
    series = [_series(X, name, value) for name, value in given.items()]
    taken = [value for value in given.values() if pd.api.types.is_scalar(value)]
    features = X.drop(columns=taken) if taken else X
    names = [str(name) for name in features.columns]
    if not names:
        raise AugbayesError("X has no column beside the class. Give at least one feature.")
    source = FrameSource(
        tuple(features.columns),
        named_columns(numeric, names),
        named_columns(categorical, names),
        weights is not None,
    )
    # One graph for all, so that each partition is read once in a pass.
    meta = pd.DataFrame(columns=range(len(names) + len(series)))
    joined = features.map_partitions(_side_by_side, *series, meta=meta, enforce_metadata=False)
    return source, joined.to_delayed()


def _series(X: Any, name: str, given: Any) -> Any:
    if given is not None and pd.api.types.is_scalar(given):
        if given not in X.columns:
            raise unknown("column", given, list(X.columns))
        return X[given]
    if not hasattr(given, "map_partitions") or given.ndim != 1:
        raise AugbayesError(
            f"With a Dask DataFrame, give {name} as a Dask Series or as the name of a column."
        )
    if given.npartitions != X.npartitions:
        raise AugbayesError(
            f"X has {X.npartitions:,} partitions and {name} has {given.npartitions:,}. "
            "Take both from one DataFrame."
        )
    return given


def _side_by_side(features: pd.DataFrame, *series: pd.Series) -> pd.DataFrame:
    if not all(each.index.equals(features.index) for each in series):
        raise AugbayesError(
            "The partitions of X do not hold the same rows as those of y or the weights. "
            "Take them from one DataFrame."
        )
    joined = features.copy(deep=False)
    for each in series:
        joined.insert(joined.shape[1], str(each.name), each.array, allow_duplicates=True)
    return joined
