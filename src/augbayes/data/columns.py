"""Give each column of a frame a type and levels, and read later rows against them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from augbayes.base import limits
from augbayes.base.errors import AugbayesError, listed, notify, unknown
from augbayes.base.jit import kernel
from augbayes.data.sample import MISSING, code_type
from augbayes.data.spellings import respelled_codes

# Whole numbers with at most this many distinct values are taken as codes for levels.
FEW_VALUES = 10

_KINDS = {
    **dict.fromkeys(("integer", "floating", "mixed-integer-float", "integer-na", "decimal"), "number"),
    **dict.fromkeys(("datetime64", "datetime", "date", "timedelta64", "timedelta"), "dates or times"),
    "complex": "complex numbers",
}
# With more levels than this, and one for every other row, a column is hardly nominal.
_SUSPECT_LEVELS = 50

Array: TypeAlias = np.ndarray | pd.api.extensions.ExtensionArray | pd.Series


@dataclass(frozen=True)
class Column:
    """`levels` is None for a numeric column."""

    name: str
    levels: tuple[Any, ...] | None


@dataclass(frozen=True, eq=False)
class Features:
    """Codes (-1 if missing) for each nominal column, and floats (NaN if missing) for each numeric one."""

    columns: tuple[Column, ...]
    values: tuple[np.ndarray, ...]

    @property
    def rows(self) -> int:
        return len(self.values[0])

    def take(self, index: np.ndarray | slice) -> "Features":
        return Features(self.columns, tuple(values[index] for values in self.values))


def is_nominal(cells: Array) -> bool:
    if _kind(cells) == "number" and cells.dtype.kind not in "iuf":
        cells = _numbers(cells, "")
    if cells.dtype.kind not in "iuf":
        return True
    # The first rows settle most numeric columns without a pass over the rest.
    return _few_whole_numbers(cells.take(np.arange(min(200, len(cells))))) and _few_whole_numbers(cells)


def _kind(cells: Array) -> str:
    """Whether the cells are numbers, something that must be converted first, or else levels."""
    if isinstance(cells.dtype, pd.CategoricalDtype | pd.StringDtype):
        return "levels"
    return _KINDS.get(pd.api.types.infer_dtype(cells), "levels")


def _few_whole_numbers(cells: Array) -> bool:
    distinct = pd.unique(cells)
    distinct = distinct[pd.notna(distinct)]
    return len(distinct) <= FEW_VALUES and all(float(value).is_integer() for value in distinct)


def column_labels(frame: pd.DataFrame) -> list[Any]:
    labels = frame.columns
    return _as_list(labels if isinstance(labels, pd.MultiIndex) else labels.array)


def _as_list(values: Any) -> list[Any]:
    # Through Arrow, text takes a tenth of the time that it takes through pandas.
    is_arrow = isinstance(values, pd.arrays.ArrowStringArray)
    return values.__arrow_array__().to_pylist() if is_arrow else values.tolist()


def _column_arrays(frame: pd.DataFrame) -> Iterator[Array]:
    # The public way builds a Series for each column, which on a small table takes longer than a fit.
    return frame._iter_column_arrays()


def read_features(
    frame: pd.DataFrame, numeric: Collection[Any] | None = None, categorical: Collection[Any] | None = None
) -> Features:
    """Learn types and levels. `frame.attrs["numeric"]` carries the numeric columns that a file declared."""
    names = _column_names(frame)
    as_numbers, as_levels = _chosen(numeric, names), _chosen(categorical, names)
    if both := as_numbers & as_levels:
        raise AugbayesError(f"{listed(sorted(both))} cannot be both numeric and categorical. Choose one.")
    declared = set(map(str, frame.attrs.get("numeric", ())))
    columns, values = [], []
    for name, cells in zip(names, _column_arrays(frame), strict=True):
        if name in as_numbers or (name in declared and name not in as_levels and cells.dtype.kind in "iuf"):
            nominal = False
        elif name not in as_levels and (kind := _kind(cells)) not in ("number", "levels"):
            raise AugbayesError(f"Column {name!r} holds {kind}. Turn it into numbers or levels, or drop it.")
        else:
            nominal = name in as_levels or is_nominal(cells)
        levels, read = _levels_and_codes(cells, name) if nominal else (None, _numbers(cells, name))
        inferred = name not in as_levels and not isinstance(cells, pd.Categorical)
        if inferred and len(levels or ()) > max(_SUSPECT_LEVELS, len(cells) / 2):
            notify(
                f"Column {name!r} is read as nominal, but most rows have a level of their own. "
                "Drop it if it is an identifier; if it holds numbers, name it in numeric=."
            )
        columns.append(Column(name, levels))
        values.append(read)
    return Features(tuple(columns), tuple(values))


def match_features(frame: pd.DataFrame, columns: Sequence[Column]) -> Features:
    """Read new rows, whose columns are in the order of `columns`. Never-seen values become missing."""
    values = [
        _numbers(cells, column.name) if column.levels is None else _known_codes(cells, column)
        for column, cells in zip(columns, _column_arrays(frame), strict=True)
    ]
    return Features(tuple(columns), tuple(values))


def read_labels(y: Any) -> tuple[np.ndarray, np.ndarray]:
    """The classes that occur, sorted and with their own type, and each row's code."""
    cells = y.array if isinstance(y, pd.Series) else y if hasattr(y, "dtype") else np.array(y, dtype=object)
    found, codes = _distinct(cells)
    if codes.min(initial=0) < 0:
        raise AugbayesError(f"{(codes < 0).sum():,} rows have no class. Leave them out or fill them in.")
    if len(found) > limits.CLASSES:
        found, codes = _distinct(np.asarray(cells))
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
    return {names[column_position(column, names)] for column in given}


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


def _distinct(cells: Array) -> tuple[list[Any], np.ndarray]:
    if isinstance(cells, pd.Categorical):
        return _as_list(cells.categories.array), cells.codes
    try:
        codes, found = pd.factorize(cells)
    except (TypeError, NotImplementedError):  # Cells such as lists cannot be hashed, so they go by text.
        codes, found = pd.factorize(pd.Series(cells).astype("str"))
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
    # The extra entry is the one that a code of -1 finds.
    return _looked_up(np.array([*new_code, MISSING], dtype=code_type(size)), codes)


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
    found, codes = _distinct(cells)
    check_level_count(name, len(found))
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return tuple(found), np.ascontiguousarray(codes)
    # A missing value turns a column of integers into floats; its levels are still integers.
    found = [int(value) if isinstance(value, float) and value.is_integer() else value for value in found]
    order = _sorted_order(found)
    return tuple(found[code] for code in order), recode(codes, _positions(order, len(found)), len(found))


def level_codes(values: Sequence[Any], levels: Sequence[Any]) -> list[int]:
    """Each value's position among the levels, or -1. The number 1 and the text "1" find each other."""
    by_value = {level: code for code, level in enumerate(levels)}
    by_text = {_text(level): code for code, level in enumerate(levels)}
    return [by_value.get(value, by_text.get(_text(value), MISSING)) for value in values]


def _text(value: Any) -> str:
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    return text.lower() if text.lower() in ("true", "false") else text


def _known_codes(cells: Array, column: Column) -> np.ndarray:
    levels = column.levels or ()
    found, codes = _distinct(cells)
    if tuple(found) == levels:
        return np.ascontiguousarray(codes, dtype=code_type(len(levels)))
    new_code = respelled_codes(found, levels, level_codes(found, levels))
    if MISSING in new_code:
        occurring = set(pd.unique(codes).tolist())
        unseen = [found[old] for old, new in enumerate(new_code) if new == MISSING and old in occurring]
        if unseen:
            notify(
                f"Column {column.name!r} holds {listed(unseen, 5)}, never seen in training: taken as unknown."
            )
    return recode(codes, new_code, len(levels))
