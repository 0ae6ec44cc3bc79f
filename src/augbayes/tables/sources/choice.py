"""From what a user gives as data to its Source."""

import os
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import pandas as pd

from augbayes.base.borrowed import column_arrays
from augbayes.base.errors import AugbayesError
from augbayes.tables.catalogue import CLASS_COLUMN, bundled_cells, bundled_data, bundled_names
from augbayes.tables.columns import INFERRED, Array, Types, column_labels
from augbayes.tables.formats.cells import Cells
from augbayes.tables.formats.choice import is_openml, name_and_ending
from augbayes.tables.inputs import is_streamed
from augbayes.tables.names import chosen_kinds
from augbayes.tables.options import Reading
from augbayes.tables.reading import all_cells, table_of
from augbayes.tables.screening import UNUSED_NOTE, unfit
from augbayes.tables.sources.files import held_source, streamed_source
from augbayes.tables.sources.folders import is_folder
from augbayes.tables.sources.frames import Keys, dask_source, frame_source
from augbayes.tables.sources.source import Source
from augbayes.tables.values import tell_notes


def source_of(
    X: Any, y: Any, weights: Any = None, types: Types = INFERRED, name: str = "data", keys: Keys = None
) -> Source:
    """For the arguments of `fit` and `compare`."""
    if not is_streamed(X):
        return frame_source(X, y, weights, name, keys)
    if not isinstance(X, str | os.PathLike):
        return dask_source(X, y, weights, name, keys)
    if not isinstance(y, str) or not all(
        isinstance(each, str | None) for each in (weights, *(keys or {}).values())
    ):
        raise AugbayesError(
            "With a folder, give y, and any weights, groups or time, as the name of a column."
        )
    return streamed_source(X, name, Reading(target=y), weights, types, keys)


def open_data(
    data: str, reading: Reading, weights: str | None = None, types: Types = INFERRED, keys: Keys = None
) -> Source:
    """For DATA on the command line: a file, a folder, a bundled set or openml:ID.

    Only a folder is streamed.
    """
    if is_folder(data):
        path = Path(data).expanduser()
        return streamed_source(path, path.resolve().name, reading, weights, types, keys)
    if name := bundled_data(data):
        return bundled_source(name, reading, weights, keys)
    return held_source(*_named_cells(data, reading), reading, weights, keys)


def whole_table(data: str, reading: Reading, screened: bool = True) -> tuple[str, pd.DataFrame]:
    """The name of DATA and its columns, for a command that has no class.

    If `screened`, it leaves out what could be no feature, unless the user has given that column a type.
    """
    if is_folder(data):
        raise AugbayesError(f"{data!r} is a folder. This command holds all its rows, so give it one file.")
    name, cells = (name, bundled_cells(name)) if (name := bundled_data(data)) else _named_cells(data, reading)
    frame = table_of(replace(cells, weights=None, unused=frozenset()), reading)
    kinds = chosen_kinds(cells.columns, reading)
    notes = {
        column: note
        for column, values in zip(column_labels(frame), column_arrays(frame), strict=True)
        if screened and kinds[column] is None and (note := _why_no_node(cells, column, values))
    }
    tell_notes(cells.source, notes)
    return name, frame.drop(columns=list(notes))


def _why_no_node(cells: Cells, column: str, values: Array) -> str:
    if column == cells.weights:
        return "left out, since a network takes no weights; the rows count equally"
    if column in cells.unused:
        return UNUSED_NOTE
    return reason.note if (reason := unfit(column, values)) else ""


def _named_cells(data: str, reading: Reading) -> tuple[str, Cells]:
    path = Path(data).expanduser()
    if is_openml(data):
        return data.lower(), all_cells(data, reading)
    if not path.exists():
        nearest = get_close_matches(data.lower(), bundled_names(), n=1)
        hint = f"Did you mean {nearest[0]!r}?" if nearest else "Check the path, or see `augbayes datasets`."
        raise AugbayesError(f"There is no file or bundled data set {data!r}. {hint}")
    return name_and_ending(path)[0], all_cells(path, reading)


def bundled_source(
    name: str, reading: Reading | None = None, weights: str | None = None, keys: Keys = None
) -> Source:
    reading = reading or Reading()
    return held_source(
        name, bundled_cells(name), replace(reading, target=reading.target or CLASS_COLUMN), weights, keys
    )
