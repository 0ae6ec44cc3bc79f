"""Read a table from a file: whole, or a block of rows at a time."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, pairwise, repeat

import numpy as np
import pandas as pd

from augbayes.base.errors import AugbayesError, notify, plural
from augbayes.base.keywords import naming_keywords
from augbayes.base.text import TEXT
from augbayes.tables.columns import Array, Column, Kind, declared_numeric, is_nominal
from augbayes.tables.formats.cells import MISSING_TEXTS, UNNAMED, Cells, joined_cells
from augbayes.tables.formats.choice import read_cells
from augbayes.tables.names import chosen_kinds
from augbayes.tables.numerals import LARGEST_EXACT, Notation, among, are_whole, matches, notations_as_attrs
from augbayes.tables.options import Reading
from augbayes.tables.values import notations_of, read_columns, tell_notes
from augbayes.tables.vocabulary import plain_text

_MANY_COLUMNS = 100
_TOTALS = ("total", "totals", "grand total", "sum")


@naming_keywords
def read_table(
    path: str | os.PathLike[str],
    *,
    numeric: str | Sequence[str] = (),
    categorical: str | Sequence[str] = (),
    drop: str | Sequence[str] = (),
    na: str | Sequence[str] = (),
    header: bool | None = None,
    names: Sequence[str] = (),
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    quotes: bool | None = None,
) -> pd.DataFrame:
    """Read a table from a file, as the command line reads it.

    Parameters
    ----------
    path : str or path
        CSV, TSV, UCI's .data, ARFF, KEEL, Orange, Excel, Parquet, a file of R, SPSS, Stata or SAS, or
        "openml:ID". Text files may be compressed.
    numeric, categorical : str or list of str
        Columns whose type is not to be inferred, or "all".
    drop : str or list of str
        Columns to leave out.
    na : str or list of str
        Values that mean missing, besides `?` and empty cells.
    header : bool, optional
        Whether the first row names the columns.
    names : list of str
        A name for each column.
    separator, decimal, sheet : str, optional
        These are found from the file unless given.
    encoding : str, default="utf-8"
        The encoding of a text file.
    quotes : bool, optional
        Whether quotes enclose cells. If False, they are part of the text.

    Returns
    -------
    DataFrame
        Numbers are numbers, and text becomes Categoricals. A numeric column that a model would take for
        codes, because it holds only a few whole numbers, has the type Float64, which keeps it numeric.

    Examples
    --------
    >>> import augbayes, pathlib
    >>> _ = pathlib.Path("visits.csv").write_text("ward;dose\\nA;1,5\\nB;?\\nA;2,25\\n")
    >>> augbayes.read_table("visits.csv")["dose"].tolist()
    [1.5, nan, 2.25]
    """
    reading = Reading(
        numeric=_texts(numeric),
        categorical=_texts(categorical),
        drop=_texts(drop),
        na=_texts(na),
        header=header,
        names=_texts(names),
        separator=separator,
        decimal=decimal,
        encoding=encoding,
        sheet=sheet,
        quotes=quotes,
    )
    return table_of(all_cells(path, reading), reading)


def table_of(cells: Cells, reading: Reading) -> pd.DataFrame:
    """Every column that is not dropped, as numbers or levels. R's row names become the index."""
    kinds, first, row_names = chosen_kinds(cells.columns, reading), next(iter(cells.columns)), None
    if cells.row_names and first in kinds:
        del kinds[first]
        row_names = cells.series(first).astype(TEXT)
    read = read_columns(cells.using(kinds), kinds, reading.na)
    notes = {name: values.note for name, values in read.items()}
    notes |= dict.fromkeys(cells.unused.intersection(kinds), "the file marks this as no feature")
    notes |= {cells.weights: "holds the rows' weights, for sample_weight"} if cells.weights in kinds else {}
    tell_notes(cells.source, notes)
    columns = {name: values.array for name, values in read.items()}
    frame = typed_frame(columns, surely_numeric(cells, kinds), {name for name, kind in kinds.items() if kind})
    if row_names is not None and not row_names.str.isdecimal().all():
        frame.index = pd.Index(row_names.array)
    # A model fitted on the frame keeps these, to read new rows alike.
    frame.attrs |= {"na": list(reading.na)} if reading.na else {}
    frame.attrs |= notations_as_attrs(notations_of(read))
    return frame


def read_chunks(path: str | os.PathLike[str], reading: Reading, rows: int = 100_000) -> Iterator[Cells]:
    """Yield at most `rows` rows at a time, and at least once. Delimited text and Parquet are streamed.

    Each chunk holds the file's own cells, so 007 is still 007, and a row of empty cells is still a
    row. `typed_columns` gives the values that a model takes.
    """
    for cells in read_cells(path, reading):
        if len(cells) <= rows:
            yield cells
        else:
            yield from (cells.take(slice(start, start + rows)) for start in range(0, len(cells), rows))


def typed_columns(
    cells: Cells, columns: Sequence[Column], na: Sequence[str] = (), notations: Sequence[Notation] = ()
) -> pd.DataFrame:
    """A model's columns, found by name in a chunk and read as in training, whichever rows the chunk holds."""
    # Text among numbered levels is only a level that was never seen.
    numbered = {column.name for column in columns if _is_numbered(column)}

    def kind(column: Column) -> Kind:
        if column.levels is None or column.name in numbered:
            return "numeric"
        return None if cells.typed and column.name not in cells.other_forms else "categorical"

    kinds, trained = (
        {column.name: kind(column) for column in columns},
        {each.column: each for each in notations},
    )
    known = {name: trained.get(name) or Notation(name) for name in kinds}
    read = read_columns(cells.using(kinds), kinds, na, known, or_levels=numbered)
    notes = {name: values.note for name, values in read.items() if values.notation}
    arrays = {name: values.array for name, values in read.items()}
    for column in columns:
        if verbatim := _changed_by_reading(cells, column, na):
            name, raw = column.name, cells.series(column.name).astype(TEXT)
            arrays[name] = pd.Series(arrays[name], cells.rows).astype(object).mask(raw.isin(verbatim), raw)
            notes |= {name: "read NA as the level of that name"} if "NA" in verbatim else {}
    tell_notes(cells.source, notes)
    return pd.DataFrame(arrays, cells.rows, copy=False)


def _changed_by_reading(cells: Cells, column: Column, na: Sequence[str]) -> list[str]:
    """A model fitted on a frame can have levels such as "?", " a", or "NA", which is missing to R."""
    levels = [level for level in column.levels or () if isinstance(level, str) and level not in na]
    texts = cells.columns[column.name]
    bare_na = "NA" in levels and not cells.typed and texts.null_count and not among(texts, ["NA"]).any()
    lost = (*MISSING_TEXTS, "NA") if bare_na else MISSING_TEXTS
    return [level for level in levels if level in lost or level != plain_text(level)]


def _is_numbered(column: Column) -> bool:
    """Long codes are left as text, since they would merge as floats."""
    levels = column.levels
    return levels is not None and all(
        type(level) is float or (type(level) is int and abs(level) < LARGEST_EXACT) for level in levels
    )


def all_cells(path: str | os.PathLike[str], reading: Reading) -> Cells:
    """The whole file, tidied, as one block."""
    [cells] = tidy_blocks([joined_cells(list(read_cells(path, reading)))])
    if not (len(cells) and cells.columns):
        raise AugbayesError(f"{cells.source} has no rows of data. Give a table with a row for each case.")
    return cells


def tidy_blocks(blocks: Iterable[Cells]) -> Iterator[Cells]:
    """One file's blocks, less the empty rows, empty unnamed columns and totals that spreadsheets leave."""
    for cells, following in pairwise(chain(blocks, [None])):
        assert cells is not None
        if not cells.typed:
            cells = _without_empty_rows(_without_empty_columns(cells))
            cells = _without_totals(cells) if following is None else cells
        yield cells


def surely_numeric(cells: Cells, kinds: dict[str, Kind]) -> set[str]:
    """The columns that the user or the file calls numeric, however few their values."""
    return {name for name, kind in kinds.items() if kind == "numeric" or (not kind and name in cells.numeric)}


def typed_frame(
    columns: Mapping[str, Array], numeric: Collection[str], named: Collection[str] = ()
) -> pd.DataFrame:
    """A frame whose `numeric` columns stay numeric.

    Those that the user `named` do so in any subset of rows.
    """

    def typed(name: str, cells: Array) -> Array:
        at_risk = name in numeric and (
            is_nominal(cells) or (name in named and are_whole(pd.Series(cells).dropna().to_numpy(float)))
        )
        return declared_numeric(pd.Series(cells)).array if at_risk else cells

    return _frame_of({name: typed(name, cells) for name, cells in columns.items()})


def _frame_of(columns: Mapping[str, Array]) -> pd.DataFrame:
    """pandas takes many columns of one type of number far sooner as one array."""
    blocks, rest = [], dict(columns)
    for dtype in (np.float64, np.int64):
        alike = [name for name, each in columns.items() if type(each) is np.ndarray and each.dtype == dtype]
        if len(alike) > _MANY_COLUMNS:
            blocks.append(
                pd.DataFrame(np.array([rest.pop(name) for name in alike]).T, columns=alike, copy=False)
            )
    others = pd.DataFrame(rest, blocks[0].index if blocks else None, copy=False)
    return pd.concat([*blocks, others], axis=1)[list(columns)] if blocks else others


def _texts(given: str | Iterable[object]) -> tuple[str, ...]:
    return (
        tuple(map(str, given))
        if isinstance(given, Iterable) and not isinstance(given, str)
        else (str(given),)
    )


def _without_empty_columns(cells: Cells) -> Cells:
    columns = {
        name: texts
        for name, texts in cells.columns.items()
        if not (name.startswith(f"{UNNAMED}_") and matches(texts, r"^[\s\pZ]*$").all())
    }
    return replace(cells, columns=columns)


def _without_empty_rows(cells: Cells) -> Cells:
    if not (empty := cells.rows_like(repeat(""))).any():
        return cells
    notify(f"{cells.source}: skipped {plural(int(empty.sum()), 'empty row')}.")
    return cells.take(np.flatnonzero(~empty))


def _without_totals(cells: Cells) -> Cells:
    for texts in cells.columns.values() if len(cells) else ():
        last = texts[-1].as_py() or ""
        if last.strip(" :").casefold() in _TOTALS and among(texts, [last]).sum() == 1:
            notify(f"{cells.source}: skipped the last row, which holds totals ({last.strip()!r}).")
            return cells.take(slice(len(cells) - 1))
    return cells
