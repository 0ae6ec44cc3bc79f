"""The types that a split's training rows give the columns, so that its test rows cannot change a model."""

from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd

from augbayes.columns.cell_values import Values, are_codes
from augbayes.columns.column_type import ColumnType
from augbayes.columns.features import Features
from augbayes.columns.levels import declares_levels, occurring
from augbayes.columns.number_columns import FEW_VALUES
from augbayes.table.rows import Split
from augbayes.table.table import HeldTable

# Most columns are settled by this many rows, spread over the table.
_SAMPLE_ROWS, _FIRST_NUMBERS = 2048, 64


class SplitTypes:
    def __init__(self, table: HeldTable) -> None:
        self._block, self._read = table.block, table.read
        columns, values = table.schema.columns, table.block.features.values
        self._sample = np.arange(0, table.rows, max(1, table.rows // _SAMPLE_ROWS))
        self._nominal = [at for at, column in enumerate(columns) if column.levels]
        inferred = [not table.read[column.name].kind for column in columns]
        self._numeric = [at for at, column in enumerate(columns) if column.levels is None and inferred[at]]
        # Each nominal column has a cell for missing, and then one for each level.
        self._starts = np.cumsum([0, *(len(columns[at].levels or ()) + 1 for at in self._nominal)])
        codes = np.array([values[at][self._sample] for at in self._nominal], np.intp)
        self._cells = np.ascontiguousarray(codes.reshape(-1, len(self._sample)).T + 1 + self._starts[:-1])
        self._declared: dict[int, bool] = {}
        # No split that holds out fewer rows than this can take a level away, or leave only a few numbers.
        self._counts = counts = np.bincount(self._cells.ravel(), minlength=self._starts[-1])
        spare = [len(np.unique(values[at][self._sample])) - 1 - FEW_VALUES for at in self._numeric]
        self._harmless = min([*np.delete(counts, self._starts[:-1]).tolist(), *spare], default=table.rows)

    def features(self, split: Split) -> Features | None:
        """All the table's rows under the split's types, or None if those are the table's own."""
        if split.train is None and self._block.weights is None and len(split.test) < self._harmless:
            return None
        features, trains = self._block.features, np.zeros(len(self._block), bool)
        if split.train is None and self._block.weights is None:
            trains[:], trains[split.test] = True, False
        else:
            weights = split.training_weights(self._block)
            trains[split.training_rows(len(trains))] = True if weights is None else weights > 0
        seen = (
            np.bincount(self._cells[~trains[self._sample]].ravel(), minlength=self._starts[-1]) < self._counts
        )
        seen[self._starts[:-1]] = True
        doubted = np.unique(self._starts.searchsorted(np.flatnonzero(~seen), "right") - 1).tolist()
        changed = {at: self._fewer_levels(at, trains) for at in map(self._nominal.__getitem__, doubted)}
        first = self._sample[trains[self._sample]][:_FIRST_NUMBERS]
        few = [at for at in self._numeric if are_codes(features.values[at][first])]
        changed |= {at: self._as_codes(at, trains) for at in few}
        columns, values = list(features.columns), list(features.values)
        for at, column in changed.items():
            if column is not None:
                columns[at], values[at] = column, column.parse(self._read[column.name])
        return Features(tuple(columns), tuple(values)) if any(changed.values()) else None

    def _fewer_levels(self, at: int, trains: np.ndarray) -> ColumnType | None:
        column, codes = self._block.features.columns[at], self._block.features.values[at]
        if at not in self._declared:
            cells = self._read[column.name].array
            self._declared[at] = isinstance(cells, pd.Categorical) and declares_levels(cells)
        if self._declared[at] or (seen := occurring(codes[trains], len(column.levels or ()))).all():
            return None
        levels = tuple(compress(column.levels or (), seen))
        return replace(column, levels=levels, ordered=column.ordered and bool(levels))

    def _as_codes(self, at: int, trains: np.ndarray) -> ColumnType | None:
        column, numbers = self._block.features.columns[at], self._block.features.values[at]
        own = ColumnType.infer(column.name, Values(numbers[trains], notation=column.notation), column.na)
        return None if own.levels is None else own
