"""The class column of a file: what each of its texts means, which must not depend on the block."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from augbayes.base import limits
from augbayes.base.errors import AugbayesError
from augbayes.base.text import TEXT
from augbayes.tables.columns import Kind
from augbayes.tables.formats.cells import Cells
from augbayes.tables.numerals import are_whole, holds_numbers
from augbayes.tables.values import kind_of_class, read_values

# Pairs of a cell's text and the class that it was read as, which is None if it was read as missing.
Meanings = frozenset[tuple[str, Any]]
# A column with more texts is about to be refused for its number of classes.
_MOST_TEXTS = 10 * limits.CLASSES


def as_classes(y: pd.Series) -> pd.Series:
    """Whole numbers stay numbers, and other values become text."""
    if isinstance(y.dtype, pd.CategoricalDtype):
        return y.cat.remove_unused_categories()
    if y.dtype.kind == "b":
        return y.astype(bool)
    is_whole = holds_numbers(y) and are_whole(y.to_numpy())
    return y.astype("int64") if is_whole else y.astype(TEXT).astype("category")


def meanings_of(texts: pa.Array, y: pd.Series) -> Meanings:
    """`y` has what each of the `texts` was read as."""
    encoded = texts.dictionary_encode("encode")
    if len(encoded.dictionary) > _MOST_TEXTS:
        return frozenset()
    rows = np.empty(len(encoded.dictionary), np.intp)
    rows[encoded.indices.to_numpy()] = np.arange(len(texts))
    found = y.iloc[rows].set_axis(pd.Index(encoded.dictionary.to_pylist(), object))
    classes = as_classes(found.dropna()).to_dict()
    return frozenset((text, classes.get(text)) for text in found.index if text is not None)


def joint_meanings(
    source: str, name: str, texts: Collection[str], kind: Kind, na: Sequence[str], decimal: str | None
) -> tuple[Meanings, str]:
    """As one file with all these texts would be read, and the note on that."""
    column = pa.array(sorted(texts), pa.large_string())
    cells = Cells(source, {name: column}, pd.RangeIndex(len(column)), decimal=decimal)
    try:
        read = read_values(cells, name, kind_of_class(cells, name, kind, na), na)
    except AugbayesError:  # A word is rare among the distinct texts, but was common in some block.
        read = read_values(cells, name, "categorical", na)
    return meanings_of(column, pd.Series(read.array)), "" if read.merged else read.note
