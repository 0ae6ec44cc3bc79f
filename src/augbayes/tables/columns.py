"""Give each column of a frame a type and levels, and read later rows against them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from operator import itemgetter, methodcaller
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from augbayes.base import limits
from augbayes.base.borrowed import column_arrays
from augbayes.base.errors import AugbayesError, listed, notify, unknown
from augbayes.base.jit import kernel
from augbayes.base.text import TEXT
from augbayes.tables.sample import MISSING, code_type
from augbayes.tables.spellings import level_codes, spelled_codes

# Whole numbers with at most this many distinct values are taken as codes for levels.
FEW_VALUES = 10
# On fewer rows, numpy recodes a column so fast that a kernel is not worth compiling.
_LONG_COLUMN = 10_000
_FIRST_ROWS = 200

_CONTENTS = {
    **dict.fromkeys(("integer", "floating", "mixed-integer-float", "integer-na", "decimal"), "number"),
    **dict.fromkeys(("datetime64", "datetime", "date", "timedelta64", "timedelta"), "dates or times"),
    "complex": "complex numbers",
}
# A column with more levels than this, and over half as many levels as rows, is probably an identifier.
_SUSPECT_LEVELS = 50

Array: TypeAlias = np.ndarray | pd.api.extensions.ExtensionArray | pd.Series
# An estimator's `numeric` and `categorical`.
Types = tuple[Any, Any]
INFERRED: Types = (None, None)
# A type that the user or the file has given a column. None leaves it to be inferred.
Kind = Literal["numeric", "categorical"] | None


@dataclass(frozen=True)
class Column:
    """`levels` is None for a numeric column.

    If `ordered`, the levels run from low to high: the source says so, or they are a few whole numbers.
    """

    name: str
    levels: tuple[Any, ...] | None
    ordered: bool = False

    def with_levels(self, more: tuple[Any, ...]) -> "Column":
        """It stays ordered only if its levels keep their order among the new ones."""
        ours = self.levels or ()
        levels = joined_levels(self.name, ours, more)
        places = level_codes(ours, levels)
        placed = levels in (ours, more) or all(type(level) is int for level in levels)
        return Column(self.name, levels, self.ordered and placed and places == sorted(places))


@dataclass(frozen=True, eq=False)
class Features:
    """Codes (-1 if missing) for each nominal column, and floats (NaN if missing) for each numeric one.

    The `tentative` columns are nominal only because they hold few whole numbers. More rows could change that.
    """

    columns: tuple[Column, ...]
    values: tuple[np.ndarray, ...]
    tentative: frozenset[str] = frozenset()

    @property
    def rows(self) -> int:
        return len(self.values[0])

    def take(self, index: np.ndarray | slice) -> "Features":
        # numpy's `take` is twice as quick as indexing.
        pick = itemgetter(index) if isinstance(index, slice) else methodcaller("take", index)
        return Features(self.columns, tuple(map(pick, self.values)))


def blank_row(columns: Sequence[Column]) -> Features:
    """One row in which nothing is known. Results for it show the columns and types of any result."""
    values = (np.full(1, np.nan if column.levels is None else np.int8(MISSING)) for column in columns)
    return Features(tuple(columns), tuple(values))


def is_missing(values: np.ndarray) -> np.ndarray:
    return np.isnan(values) if values.dtype.kind == "f" else values == MISSING


def declared_numeric(series: pd.Series) -> pd.Series:
    """The numbers in pandas' Float64, which is always read as numeric and survives merges and slices."""
    return series.astype("Float64")


def is_nominal(cells: Array) -> bool:
    if isinstance(cells.dtype, pd.Float64Dtype):
        return False
    if cells.dtype.kind not in "iuf":
        return _content(cells) != "number" or is_nominal(_numbers(cells, ""))
    # The first rows settle most columns without a pass over the rest.
    return _are_codes(cells[:_FIRST_ROWS]) and (len(cells) <= _FIRST_ROWS or _are_codes(pd.unique(cells)))


def _content(cells: Array) -> str:
    """Whether the cells are numbers, something that must be converted first, or else levels."""
    if isinstance(cells.dtype, pd.CategoricalDtype | pd.StringDtype):
        return "levels"
    return _CONTENTS.get(pd.api.types.infer_dtype(cells), "levels")


def _are_codes(cells: Array) -> bool:
    numbers = np.asarray(cells, float)
    distinct = set(numbers[~np.isnan(numbers)].tolist())
    return len(distinct) <= FEW_VALUES and all(map(float.is_integer, distinct))


def column_labels(frame: pd.DataFrame) -> list[Any]:
    labels = frame.columns
    return _as_list(labels if isinstance(labels, pd.MultiIndex) else labels.array)


def _as_list(values: Any) -> list[Any]:
    # Through Arrow, text takes a tenth of the time that it takes through pandas.
    is_arrow = isinstance(values, pd.arrays.ArrowStringArray)
    return values.__arrow_array__().to_pylist() if is_arrow else values.tolist()


def read_features(
    frame: pd.DataFrame,
    numeric: Any = None,
    categorical: Any = None,
    declared: Mapping[str, Kind] | None = None,
) -> Features:
    """Give each column a type and levels. `numeric` and `categorical` overrule what the source `declared`."""
    names = _column_names(frame)
    kinds = {**(declared or {}), **overridden_kinds(names, numeric, categorical)}
    columns, values, tentative = [], [], set()
    for name, cells in zip(names, column_arrays(frame), strict=True):
        kind = kinds.get(name) or ("categorical" if isinstance(cells, pd.Categorical) else None)
        if kind is None and (content := _content(cells)) not in ("number", "levels"):
            raise AugbayesError(
                f"Column {name!r} holds {content}. Turn it into numbers or levels, or drop it."
                + f" To train on the past only, give compare time={name!r}." * content.startswith("dates")
            )
        nominal = is_nominal(cells) if kind is None else kind == "categorical"
        levels, read = _levels_and_codes(cells, name) if nominal else (None, _numbers(cells, name))
        if kind is None and levels is not None:
            if mostly_distinct(len(levels), len(cells)):
                notify(
                    f"Column {name!r} is read as nominal, but most rows have a level of their own. "
                    "Drop it if it is an identifier; if it holds numbers, name it in numeric=."
                )
            if all(type(level) is int for level in levels):
                tentative.add(name)
        ordered = name in tentative or (nominal and bool(getattr(cells.dtype, "ordered", False)))
        columns.append(Column(name, levels, ordered and bool(levels)))
        values.append(read)
    return Features(tuple(columns), tuple(values), frozenset(tentative))


def mostly_distinct(levels: int, rows: int) -> bool:
    return levels > max(_SUSPECT_LEVELS, rows / 2)


def overridden_kinds(names: list[str], numeric: Any, categorical: Any) -> dict[str, Kind]:
    """The types set by an estimator's `numeric` and `categorical`."""
    if numeric is None and categorical is None:
        return {}
    as_numbers, as_levels = _chosen(numeric, names), _chosen(categorical, names)
    if both := as_numbers & as_levels:
        raise AugbayesError(f"{listed(sorted(both))} cannot be both numeric and categorical. Choose one.")
    return {name: "numeric" if name in as_numbers else "categorical" for name in as_numbers | as_levels}


def note_unseen(column: Column, values: Sequence[Any], rows: int) -> None:
    notify(f"Column {column.name!r} holds {listed(values, 5)}, never seen in training: taken as unknown.")


def match_features(
    frame: pd.DataFrame,
    columns: Sequence[Column],
    on_unseen: Callable[[Column, Sequence[Any], int], None] | None = note_unseen,
) -> Features:
    """Read new rows, whose columns are in the order of `columns`.

    Values that are not among the levels become missing. `on_unseen` is given them, and their number of rows.
    """
    values = []
    for column, cells in zip(columns, column_arrays(frame), strict=True):
        if column.levels is None:
            values.append(_numbers(cells, column.name))
            continue
        found, codes = distinct_values(cells)
        if tuple(found) == column.levels:
            values.append(np.ascontiguousarray(codes, dtype=code_type(len(found))))
            continue
        new_code = spelled_codes(found, column.levels)
        values.append(recode(codes, new_code, len(column.levels)))
        if on_unseen and MISSING in new_code and len(lost := codes[(values[-1] < 0) & (codes >= 0)]):
            on_unseen(column, [found[code] for code in pd.unique(lost)], len(lost))
    return Features(tuple(columns), tuple(values))


def read_labels(y: Any) -> tuple[np.ndarray, np.ndarray]:
    """The classes that occur, sorted and with their own type, and each row's code."""
    cells = y.array if isinstance(y, pd.Series) else y if hasattr(y, "dtype") else np.array(y, dtype=object)
    found, codes = distinct_values(cells)
    if codes.min(initial=0) < 0:
        raise AugbayesError(f"{(codes < 0).sum():,} rows have no class. Leave them out or fill them in.")
    if len(found) > limits.CLASSES:
        found, codes = distinct_values(np.asarray(cells))
    if len(found) > limits.CLASSES:
        raise AugbayesError(
            f"The target has {len(found):,} classes and the limit is {limits.CLASSES:,}. "
            "Choose another target, or group its values."
        )
    codes = codes.astype(code_type(len(found)), copy=False)
    early = set(codes[:1000].tolist())
    used = [code for code in range(len(found)) if code in early or (codes == code).any()]
    order = [used[position] for position in _sorted_order([found[code] for code in used])]
    classes = np.fromiter((found[code] for code in order), dtype=object)
    plain = getattr(y, "dtype", None)
    if isinstance(plain, np.dtype) and plain.kind != "O":
        classes = classes.astype(plain)
    elif not all(isinstance(label, str) for label in classes):
        classes = pd.Series(classes).infer_objects().to_numpy()
    return classes, recode(codes, _positions(order, len(found)), len(order))


def _column_names(frame: pd.DataFrame) -> list[str]:
    names = [str(name) for name in column_labels(frame)]
    if len(names) > limits.COLUMNS:
        raise AugbayesError(
            f"The table has {len(names):,} columns and the limit is {limits.COLUMNS:,}. Select fewer."
        )
    if len(set(names)) < len(names):
        twice = pd.Index(names)[pd.Index(names).duplicated()].unique()
        raise AugbayesError(f"More than one column is named {listed(twice)}. Give each its own name.")
    return names


def column_position(column: Any, names: Sequence[str]) -> int:
    """Of a column given by name or, failing that, by position."""
    if str(column) in names:
        return names.index(str(column))
    if isinstance(column, int | np.integer) and not isinstance(column, bool) and 0 <= column < len(names):
        return int(column)
    raise unknown("column", column, names)


def _chosen(wanted: Collection[Any] | None, names: list[str]) -> set[str]:
    """Columns given by name, by position or by a mask."""
    given = [] if wanted is None else list(wanted) if pd.api.types.is_list_like(wanted) else [wanted]
    if len(given) == len(names) and all(isinstance(flag, bool | np.bool_) for flag in given):
        return set(compress(names, given))
    known = set(names)
    return {str(each) if str(each) in known else names[column_position(each, names)] for each in given}


def _numbers(cells: Array, name: str) -> np.ndarray:
    if cells.dtype.kind not in "biuf":
        given = pd.Series(cells).astype(object)
        parsed = pd.to_numeric(given, errors="coerce")
        text = given[parsed.isna() & given.notna()]
        if len(text):
            raise AugbayesError(
                f"Column {name!r} is numeric but holds {listed(text.unique(), 3)}. "
                "Correct those values or mark them as missing."
            )
        cells = parsed
    plain = cells if isinstance(cells, np.ndarray) else cells.to_numpy(dtype=np.float64, na_value=np.nan)
    return np.ascontiguousarray(plain, dtype=np.float64)


def distinct_values(cells: Array) -> tuple[list[Any], np.ndarray]:
    """The values, and each row's position among them, which is -1 if it is missing."""
    if isinstance(cells, pd.Categorical):
        return _as_list(cells.categories.array), cells.codes
    try:
        codes, found = pd.factorize(cells) if isinstance(cells, np.ndarray) else cells.factorize()
    except (TypeError, NotImplementedError):  # Cells such as lists cannot be hashed, so they go by text.
        codes, found = pd.factorize(pd.Series(cells).astype(TEXT))
    return [value.item() if isinstance(value, np.generic) else value for value in found.tolist()], codes


def _sorted_order(values: list[Any]) -> list[int]:
    try:
        return sorted(range(len(values)), key=values.__getitem__)
    except TypeError:  # Mixed types.
        return sorted(range(len(values)), key=lambda position: str(values[position]))


def sorted_levels(values: Collection[Any]) -> tuple[Any, ...]:
    found = list(values)
    return tuple(found[position] for position in _sorted_order(found))


def _positions(order: list[int], size: int) -> list[int]:
    positions = [MISSING] * size
    for position, code in enumerate(order):
        positions[code] = position
    return positions


def recode(codes: np.ndarray, new_code: list[int], size: int) -> np.ndarray:
    if new_code == list(range(len(new_code))):
        return np.ascontiguousarray(codes, dtype=code_type(size))
    # A missing value has the code -1, which indexes the extra entry at the end.
    table = np.array([*new_code, MISSING], dtype=code_type(size))
    return table.take(codes) if len(codes) < _LONG_COLUMN else _looked_up(table, codes)


@kernel
def _looked_up(table: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """table[codes], without the widened copy of the codes that numpy makes."""
    found = np.empty(len(codes), table.dtype)
    for row in range(len(codes)):
        found[row] = table[codes[row]]
    return found


def check_level_count(name: str, count: int) -> None:
    if count > limits.LEVELS:
        raise AugbayesError(
            f"Column {name!r} has {count:,} levels and the limit is {limits.LEVELS:,}. "
            "Drop it, group its rare levels, or read it as numeric."
        )


def _levels_and_codes(cells: Array, name: str) -> tuple[tuple[Any, ...], np.ndarray]:
    found, codes = distinct_values(cells)
    check_level_count(name, len(found))
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return tuple(found), np.ascontiguousarray(codes)
    # A missing value turns a column of integers into floats; its levels are still integers.
    found = [int(value) if isinstance(value, float) and value.is_integer() else value for value in found]
    order = _sorted_order(found)
    return tuple(found[code] for code in order), recode(codes, _positions(order, len(found)), len(found))


def joined_levels(name: str, ours: tuple[Any, ...], theirs: tuple[Any, ...]) -> tuple[Any, ...]:
    """The levels of two sets of rows together.

    An order is kept if it covers both, or else they are sorted.
    """
    added = [level for level, code in zip(theirs, level_codes(theirs, ours), strict=True) if code < 0]
    if not added or not ours:
        return ours or theirs
    check_level_count(name, len(ours) + len(added))
    return theirs if len(theirs) == len(ours) + len(added) else sorted_levels([*ours, *added])
