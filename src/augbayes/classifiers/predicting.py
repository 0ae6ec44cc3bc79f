"""The table that `augbayes predict` writes for a block of rows."""

import numpy as np
import pandas as pd

from augbayes.classifiers.explanation import explanation
from augbayes.classifiers.learned import Learned, free_name
from augbayes.data.columns import Features
from augbayes.data.new_rows import NewRows
from augbayes.data.sample import MISSING

_BLOCK_CELLS = 2_000_000
_MOST_BLOCK_ROWS = 100_000


def block_rows(model: Learned) -> int:
    return min(_BLOCK_CELLS // (len(model.columns) + len(model.classes)), _MOST_BLOCK_ROWS)


def prediction_table(model: Learned, rows: NewRows, explain: bool, jobs: int | None) -> pd.DataFrame:
    """The carried columns, `predicted`, `p_` and each class, and then any explanation.

    The file's columns keep their names; one of ours that would repeat a name gains underscores.
    """
    index, classes = rows.carried.index, model.classes
    if not rows.features.rows:
        # The columns and their types are those of any row, such as one with nothing known.
        unknown = tuple(np.full(1, np.nan if column.levels is None else MISSING) for column in model.columns)
        blank = NewRows(Features(model.columns, unknown), rows.carried.reindex([0]))
        return prediction_table(model, blank, explain, jobs)[:0]
    probabilities = model.fitted.probabilities(rows.features, jobs)
    ours = [("predicted", classes[probabilities.argmax(axis=1)])]
    ours += zip((f"p_{label}" for label in classes), probabilities.T, strict=True)
    if explain:
        ours += explanation(model.fitted, rows.features, classes, index).iloc[:, 1:].items()
    table = dict(rows.carried.items())
    features = {column.name for column in model.columns} if explain else set()
    for position, (name, values) in enumerate(ours):
        is_feature = position >= len(ours) - len(features)
        table[free_name(name, table.keys() | (set() if is_feature else features))] = values
    return pd.DataFrame(table, index=index)
