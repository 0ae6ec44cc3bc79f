"""Labelled rows, read against the schema of a model that is already fitted."""

import os
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from augbayes.base.errors import AugbayesError, listed, notify, plural
from augbayes.tables.columns import Column, Features, read_labels
from augbayes.tables.inputs import check_some_weight, checked_weights, class_codes, is_streamed, row_weights
from augbayes.tables.names import find_column, folded
from augbayes.tables.new_rows import new_rows
from augbayes.tables.options import Reading
from augbayes.tables.reading import typed_columns
from augbayes.tables.rows import Rows
from augbayes.tables.schema import Schema
from augbayes.tables.spellings import spelled_codes


def labelled_rows(X: Any, y: Any, weights: Any, schema: Schema) -> Rows:
    """For the arguments of `evaluate`. `y` and the weights may be names of columns."""
    if isinstance(X, str | os.PathLike):
        if not isinstance(y, str | None) or not isinstance(weights, str | None):
            raise AugbayesError("With a path, give y, and any weights, as the name of a column.")
        return labelled_file(os.fspath(X), Reading(target=y), weights, schema)
    if is_streamed(X):
        import dask

        X, y, weights = dask.compute(X, y, weights)
    if isinstance(X, pd.DataFrame):
        if y is None and (y := schema.target) not in X:
            raise _no_classes("X", schema)
        y, weights = (
            X[find_column(each, list(map(str, X)))] if isinstance(each, str) else each
            for each in (y, weights)
        )
    features = schema.features_of(X)
    return _coded(features, *class_codes(y, features.rows), row_weights(weights, features.rows), schema)


def labelled_file(data: str, reading: Reading, weights: str | None, schema: Schema) -> Rows:
    """From a file, a folder or a bundled set. Only the codes and numbers are kept in memory."""
    blocks = (block for block in new_rows(data, reading, schema, tidy=True) if block.features.rows)
    if (first := next(blocks, None)) is None:
        raise AugbayesError(f"{data} has no rows. Give a table of labelled rows.")
    if weights:
        weights = find_column(weights, first.spare)
    elif weights := first.cells.weights if first.cells.weights in first.spare else None:
        notify(f"{data} gives its rows weights, so they count in every metric.")
    target = _class_column(data, reading.target, schema, [name for name in first.spare if name != weights])
    wanted = [
        Column(target, tuple(pd.Index(schema.classes).tolist())),
        *([Column(weights, None)] if weights else []),
    ]
    na, parts, frames = (*schema.na, *reading.na), [], []
    for block in chain([first], blocks):
        parts.append(block.features.values)
        frames.append(typed_columns(block.cells, wanted, na).astype(object))
    beside = pd.concat(frames)
    y = beside[target]
    known = np.flatnonzero(y.notna())
    if not len(known):
        raise AugbayesError(f"No row of {data} has a class in {target!r}. To label the rows, use predict.")
    if len(known) < len(y):
        notify(f"{data}: left out {plural(len(y) - len(known), 'row')} with no class.")
    values = zip(*parts, strict=True)
    features = Features(schema.columns, tuple(np.concatenate(each)[known] for each in values))
    given = None if weights is None else checked_weights(beside[weights].iloc[known])
    check_some_weight(1 if given is None else given.sum())
    return _coded(features, *read_labels(y.iloc[known]), given, schema)


def _class_column(data: str, target: str | None, schema: Schema, spare: Sequence[str]) -> str:
    if target is not None and target in schema.feature_names:
        raise AugbayesError(f"{target!r} is a feature of the model. Give the column of true classes.")
    if target is not None and spare:
        return find_column(target, spare)
    if schema.target is not None and folded(str(schema.target)) in map(folded, spare):
        return find_column(str(schema.target), spare)
    if schema.target is None and len(spare) == 1:
        notify(f"{data}: took {spare[0]!r} as the class. For another, give --target.")
        return spare[0]
    raise _no_classes(data, schema)


def _no_classes(data: str, schema: Schema) -> AugbayesError:
    named = "" if schema.target is None else f" {schema.target!r}"
    return AugbayesError(
        f"{data} has no column{named} of true classes. Name it with --target or, to label the rows, "
        "use predict."
    )


def _coded(
    features: Features, found: np.ndarray, codes: np.ndarray, weights: np.ndarray | None, schema: Schema
) -> Rows:
    """Classes that the model does not know come after its own."""
    classes = schema.classes
    places = np.array(spelled_codes(pd.Index(found).tolist(), pd.Index(classes).tolist()))
    if (new := places < 0).all():
        raise AugbayesError(
            f"The rows have the classes {listed(found, 4)}, but the model knows {listed(classes, 4)}. "
            "Give the column of true classes, written as in training."
        )
    if new.any():
        notify(
            f"The model never saw the class {listed(found[new], 4)}, so it is wrong in "
            f"{plural(int(new[codes].sum()), 'row')} whatever it says."
        )
        places[new] = len(classes) + np.arange(new.sum())
        classes = pd.Index(classes).astype(object).append(pd.Index(found[new], object)).to_numpy()
    return Rows(features, places[codes], classes, weights).with_weight()
