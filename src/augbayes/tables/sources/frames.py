"""DataFrames as sources: one in memory, or Dask's partitions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from augbayes.base.errors import AugbayesError, unknown
from augbayes.tables.columns import Column
from augbayes.tables.inputs import as_frame, by_name, checked_weights, has_names, row_weights
from augbayes.tables.numerals import notations_in
from augbayes.tables.sources.source import Chunk, Reader, Source

# The groups and the time, by role: each is the name of a column, or a value for each row.
Keys = Mapping[str, Any] | None


def frame_source(X: Any, y: Any, weights: Any = None, name: str = "data", keys: Keys = None) -> Source:
    """`y`, `weights` and each of the `keys` may be the name of a column, which is then no feature."""
    frame, keys = as_frame(X), keys or {}
    carried = {role: _key_column(frame, role, given) for role, given in keys.items()}
    # A number is no name here, since scikit-learn takes one as the weight of every row.
    names = [each for each in (y, weights) if isinstance(each, str)]
    weights_name = weights if isinstance(weights, str) else None
    y, weights = (_named_column(frame, each) if isinstance(each, str) else each for each in (y, weights))
    taken = names + [given for given in keys.values() if _names_column(frame, given)]
    features = as_frame(frame.drop(columns=taken)) if taken else frame
    reader = Reader(
        target=_name_of(y),
        weights=weights_name,
        named=has_names(X),
        # read_table leaves its markers of missing values on the frame, for a model to apply to new rows.
        na=tuple(map(str, frame.attrs.get("na", ()))),
        notations=notations_in(frame.attrs),
        roles={role: str(column.name) for role, column in carried.items()},
    )
    beside = pd.DataFrame({str(each.name): each.array for each in carried.values()}) if carried else None
    return Source(name, reader, [Chunk(features, y, row_weights(weights, len(frame)), keys=beside)])


def _names_column(frame: Any, given: Any) -> bool:
    return pd.api.types.is_scalar(given) and given in frame.columns


def _named_column(frame: pd.DataFrame, given: Any) -> Any:
    """The column that `given` names. Anything but a name is left as it is."""
    if _names_column(frame, given):
        return by_name(frame, [str(given)]).iloc[:, 0]
    if isinstance(given, str):
        raise unknown("column", given, list(frame.columns))
    return given


def _key_column(frame: pd.DataFrame, role: str, given: Any) -> pd.Series:
    if pd.api.types.is_scalar(given) and given not in frame.columns and given in frame.index.names:
        given = frame.index.get_level_values(given)
    given = _named_column(frame, given)
    if np.ndim(given) != 1 or len(given) != len(frame):
        raise AugbayesError(
            f"Give {role} as the name of one column, or as a value for each of the {len(frame):,} rows."
        )
    return pd.Series(given).rename(_name_of(given) or role)


@dataclass(frozen=True, eq=False, kw_only=True)
class _PartitionReader(Reader):
    """A partition holds the features, then the class, the weights if `weighted`, and the keys."""

    weighted: bool

    def chunks(self, part: pd.DataFrame, columns: Sequence[Column] | None = None) -> Iterator[Chunk]:
        target = part.shape[1] - 1 - self.weighted - len(self.roles)
        if part.iloc[:, target].isna().any():  # One partition cannot tell how many.
            raise AugbayesError("Some rows have no class. Leave them out or fill them in.")
        weights = checked_weights(part.iloc[:, target + 1]) if self.weighted else None
        keys = (
            part.iloc[:, -len(self.roles) :].set_axis(list(self.roles.values()), axis=1)
            if self.roles
            else None
        )
        yield Chunk(part.iloc[:, :target], part.iloc[:, target], weights, keys=keys)


def dask_source(X: Any, y: Any, weights: Any, name: str, keys: Keys = None) -> Source:
    """`y`, `weights` and the `keys` are Dask Series with X's partitions, or the names of columns of X."""
    given = {"y": y} if weights is None else {"y": y, "sample_weight": weights}
    given |= keys or {}
    series = [_series(X, role, value) for role, value in given.items()]
    roles = {
        role: _name_of(each) or role for role, each in zip(given, series, strict=True) if role in (keys or ())
    }
    taken = [value for value in given.values() if pd.api.types.is_scalar(value)]
    features = X.drop(columns=taken) if taken else X
    if not len(features.columns):
        raise AugbayesError("X has no column beside the class. Give at least one feature.")
    # One graph for all, so that each partition is read once in a pass.
    meta = pd.DataFrame(columns=range(len(features.columns) + len(series)))
    joined = features.map_partitions(_side_by_side, *series, meta=meta, enforce_metadata=False)
    # After a shuffle or a join, Dask promises a partition's rows but not their order.
    reader = _PartitionReader(
        target=_name_of(series[0]),
        weights=weights if isinstance(weights, str) else None,
        named=has_names(features),
        keeps_order=False,
        weighted=weights is not None,
        roles=roles,
    )
    return Source(name, reader, joined.to_delayed())


def _name_of(y: Any) -> str | None:
    name = getattr(y, "name", None)
    return None if name is None else str(name)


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
