"""DATA on the command line: a table split into features and a class, with how each column was read."""

from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path

import pandas as pd

from augbayes.base import limits
from augbayes.base.errors import AugbayesError, listed, notify
from augbayes.data.catalogue import CLASS_COLUMN, bundled_name, bundled_names, load_dataset
from augbayes.data.columns import FEW_VALUES, is_nominal
from augbayes.data.formats.cells import Cells
from augbayes.data.formats.choice import is_openml, name_and_ending
from augbayes.data.options import Reading
from augbayes.data.reading import all_cells, as_frame, chosen_kinds, find_column, surely_numeric, tell_notes
from augbayes.data.screening import doubt_about_keeping, reason_to_leave_out
from augbayes.data.values import Kind, are_whole, holds_numbers, kind_of_class, read_values


@dataclass(frozen=True)
class Dataset:
    """`columns` has a row for each column of the source: column, role, type, levels, missing and note."""

    name: str
    X: pd.DataFrame
    y: pd.Series
    columns: pd.DataFrame


def open_dataset(source: str, reading: Reading, weights: str | None = None) -> Dataset:
    """`source` is a path, a bundled set's name or openml:ID. A file comes before a set of its name.

    The column named by `weights` is never the default class.
    """
    path = Path(source).expanduser()
    if is_openml(source):
        name, cells = source.lower(), all_cells(source, reading)
    elif not path.is_file() and (bundled := bundled_name(source)):
        name, cells = bundled, bundled_cells(bundled)
        reading = replace(reading, target=reading.target or CLASS_COLUMN)
    elif not path.exists():
        nearest = get_close_matches(str(source).lower(), bundled_names(), n=1)
        hint = f"Did you mean {nearest[0]!r}?" if nearest else "Check the path, or see `augbayes datasets`."
        raise AugbayesError(f"There is no file or bundled data set {str(source)!r}. {hint}")
    else:
        name, cells = name_and_ending(path)[0], all_cells(path, reading)
    return _split(name, cells, reading, weights)


def bundled_cells(name: str) -> Cells:
    X, y = load_dataset(name)
    return Cells(name, X.assign(**{CLASS_COLUMN: y}), typed=True, numeric=frozenset(X.attrs["numeric"]))


def _split(name: str, cells: Cells, reading: Reading, weights: str | None) -> Dataset:
    kinds = chosen_kinds(cells.frame.columns, reading)
    target = _target(cells, reading, kinds, weights)
    y = _classes(cells, target, kinds.pop(target), reading)
    # Rows with no class go first, so that a footnote in one cannot change a column's type.
    labelled = replace(cells, frame=cells.frame.loc[y.index]) if len(y) < len(cells.frame) else cells
    numeric = surely_numeric(cells, kinds)

    features, notes = {}, {}
    for column, kind in kinds.items():
        values = read_values(labelled, column, kind, reading.na)
        reason = None if kind else reason_to_leave_out(column, values.series)
        notes[column] = reason or values.note or ("" if kind else doubt_about_keeping(values.series))
        if not reason:
            features[column] = values.series
    tell_notes(cells.source, notes)
    if not features:
        raise AugbayesError(f"{cells.source} has no feature beside {target!r}. Check --separator and --drop.")

    described = [
        _described(column, y, "class", False, "")
        if column == target
        else _described(
            column, features.get(column), "feature", column in numeric, notes.get(column, "dropped")
        )
        for column in cells.frame
    ]
    columns = pd.DataFrame(described).astype({"levels": "Int64", "missing": "Int64"})
    return Dataset(name, as_frame(features, numeric, reading.na), y.reset_index(drop=True), columns)


def _target(cells: Cells, reading: Reading, kinds: dict[str, Kind], weights: str | None) -> str:
    if reading.target is not None:
        target = find_column(reading.target, cells.frame.columns)
        if target not in kinds:
            raise AugbayesError(f"{target!r} is the class, so it cannot be dropped. Take it out of --drop.")
        return target
    if not kinds:
        raise AugbayesError(f"Every column of {cells.source} is dropped. Name fewer in --drop.")
    *others, target = kinds
    last = "last column"
    if others and weights is not None and target == find_column(weights, cells.frame.columns):
        target, last = others[-1], "column before the weights"
    notify(f"{cells.source}: took the {last}, {target!r}, as the class. For another, give --target.")
    return target


def _classes(cells: Cells, target: str, kind: Kind, reading: Reading) -> pd.Series:
    """The class of each row that has one."""
    read = read_values(cells, target, kind_of_class(cells, target, kind, reading.na), reading.na)
    if not read.merged:  # Otherwise the user has asked for numbers.
        tell_notes(cells.source, {target: read.note})
    y = read.series.dropna().rename(target)
    y.attrs = {}
    what, distinct = f"The class {target!r} of {cells.source}", y.astype("str").nunique()
    if distinct < 2:
        held = f"only the value {listed(y[:1])}" if distinct else "no values"
        raise AugbayesError(f"{what} has {held}. Give a --target with two or more.")
    whole = holds_numbers(y) and are_whole(y.to_numpy())
    measured = kind != "categorical" and (distinct > len(y) / 2 or (holds_numbers(y) and not whole))
    many = f"{what} has {distinct:,} values in {len(y):,} rows"
    if distinct > limits.CLASSES or (distinct > FEW_VALUES and measured):
        raise AugbayesError(f"{many}. Group its values into classes, or give a --target that holds classes.")
    if distinct > FEW_VALUES and whole:
        notify(f"{many}, so it looks like a measurement. If it is one, group its values into classes.")
    if absent := len(cells.frame) - len(y):
        notify(f"{cells.source}: left out {absent:,} row{'s' * (absent > 1)} with no class.")
    if isinstance(y.dtype, pd.CategoricalDtype):
        return y.cat.remove_unused_categories()
    if y.dtype.kind == "b":
        return y.astype(bool)
    return y.astype("int64") if whole else y.astype("str").astype("category")


def _described(
    column: str, series: pd.Series | None, role: str, numeric: bool, note: str
) -> dict[str, object]:
    if series is None:
        return {
            "column": column,
            "role": "left out",
            "type": "",
            "levels": None,
            "missing": None,
            "note": note,
        }
    nominal = role == "class" or (not numeric and is_nominal(series))
    declared = isinstance(series.dtype, pd.CategoricalDtype)
    return {
        "column": column,
        "role": role,
        "type": "nominal" if nominal else "numeric",
        "levels": len(series.cat.categories) if declared else series.nunique() if nominal else None,
        "missing": int(series.isna().sum()),
        "note": note,
    }
