"""Learning from batches, for the learners that need only counts of single features or of pairs."""

from dataclasses import replace
from math import prod
from operator import or_
from typing import Any

import numpy as np
import pandas as pd

from augbayes.base.errors import AugbayesError, listed
from augbayes.columns.cell_values import are_codes
from augbayes.columns.features import Features
from augbayes.columns.levels import level_codes, recode
from augbayes.columns.sample import Sample
from augbayes.counts.rows import RowCounts
from augbayes.counts.store import Counts, Query
from augbayes.counts.tally import Tally
from augbayes.io.grammar.missing import words_among_text
from augbayes.io.options import Reading
from augbayes.models.augmented import counted
from augbayes.models.learner import Learner, needs_memory
from augbayes.models.training.shared_block import SharedBlock
from augbayes.models.training.split_training import BlockTraining, Training
from augbayes.table.coding import Binning, Coding, Cuts, given_cuts
from augbayes.table.opener import open_table
from augbayes.table.rows import Rows, joined_rows
from augbayes.table.schema import Schema
from augbayes.table.table import HeldTable, held
from augbayes.table.weights import SURVEY, weight_sums

# The rows themselves are kept until there are this many, so that small batches do not settle the bins.
EARLY_ROWS = 10_000


class Batches(Training):
    """The rows so far, as their counts or, while those would take more room, as their codes.

    While there are `early` rows, each batch learns the coding anew from them all, and the `scale`
    of the weights.
    """

    def __init__(
        self, schema: Schema, coding: Coding, kept: Tally | Sample, scale: float, early: Rows | None = None
    ) -> None:
        super().__init__(schema)
        self.coding, self._kept, self._scale, self._early = coding, kept, scale, early

    @property
    def rows(self) -> Rows:
        raise needs_memory("This model")

    @property
    def class_sizes(self) -> np.ndarray:
        return self._count(Binning(), None)[1].table((len(self.coding.columns),))

    def is_constant(self, feature: int) -> bool:
        if self._early is not None:
            return BlockTraining(self.schema, SharedBlock(self._early)).is_constant(feature)
        return self.schema.columns[feature].levels is not None and super().is_constant(feature)

    def _count(self, binning: Binning, jobs: int | None) -> tuple[Coding, Counts]:
        return self.coding, self._kept if isinstance(self._kept, Tally) else RowCounts(self._kept, jobs)

    def plus(
        self, learner: Learner, X: pd.DataFrame, y: Any, weights: Any, classes: np.ndarray | None
    ) -> "Batches":
        """Add rows whose columns are in the schema's order. They may bring new levels and classes."""
        assert learner.queries is not None
        old, settings, names = self.schema, learner.settings, self.schema.feature_names
        nominal = [column.name for column in old.columns if column.levels is not None]
        # Naming a column as nominal would make a level of #N/A, which the first batch took for missing.
        levels = {level for column in old.columns for level in column.levels or ()}
        reading = Reading(na=tuple(word for word in words_among_text(has_nulls=True) if word not in levels))
        X = X.set_axis(names, axis=1)
        table = held(
            open_table(X, y, weights, reading=reading, types=(old.numeric, nominal), any_classes=True)
        )
        schema = old.widened(table.schema if classes is None else table.schema.with_classes(classes))
        _check_types(old, schema, learner)
        block = unscaled(table, schema)
        if self._early is not None:
            return early_batches(learner, schema, [_under(self._early, schema), block])
        self._check_classes(block, settings.cuts)
        batch = BlockTraining(schema, SharedBlock(block.scaled(self._scale)))
        gaps = batch.missing_levels("category") if settings.missing == "category" else (False,) * len(names)
        coding = Coding(schema.columns, self.coding.cuts, tuple(map(or_, self.coding.missing_level, gaps)))
        new_codes = [_new_codes(self.coding, coding, index) for index in range(len(names))]
        new_codes.append(np.array(level_codes(old.classes.tolist(), schema.classes.tolist())))
        counts = batch.counts_under(coding, settings.n_jobs)
        if isinstance(self._kept, Tally):
            return Batches(schema, coding, self._kept.plus(counts, new_codes), self._scale)
        joined = RowCounts(_joined(self._kept, new_codes, counts.sample), settings.n_jobs)
        return Batches(schema, coding, _smaller(joined, learner.queries(len(names) + 1)), self._scale)

    def _check_classes(self, rows: Rows, cuts: Cuts) -> None:
        known = set(self.schema.classes[self.class_sizes > 0])
        new = [label for label in rows.classes[np.unique(rows.with_weight().labels)] if label not in known]
        if new and len(self.schema.numeric) > len(given_cuts(cuts, self.schema.columns)):
            raise AugbayesError(
                f"The bins were settled on rows that lacked the class {listed(new, 3)}. "
                "Shuffle the rows, or give cuts for each numeric column."
            )


def unscaled(table: HeldTable, schema: Schema) -> Rows:
    """With the weights as they were given, since one scale must serve all the batches."""
    return _under(replace(table.block, weights=table.head.weights), schema)


def early_batches(learner: Learner, schema: Schema, parts: list[Rows]) -> Batches:
    """As one fit of all the parts."""
    rows = joined_rows(parts)
    sums = weight_sums(rows.weights)
    scale = sums.scale(None if sums.whole else SURVEY)
    batches = first_batch(learner, BlockTraining(schema, SharedBlock(rows.scaled(scale))), scale, rows)
    assert batches is not None
    return batches


def first_batch(
    learner: Learner, training: Training, scale: float = 1.0, rows: Rows | None = None
) -> Batches | None:
    """What must be kept for more rows to be added. None where the learner cannot take more."""
    if learner.queries is None or learner.settings.engine != "native":
        return None
    coding, counts = counted(training, learner.settings)
    if not isinstance(counts, RowCounts) and learner.is_sparse and learner.is_sparse(counts):
        # The rows are elsewhere, and whole tables would take far more memory than the model does.
        return None
    early = rows if rows is not None and len(rows) < EARLY_ROWS else None
    kept = _smaller(counts, learner.queries(len(counts.sizes)))
    return Batches(training.schema, coding, kept, scale, early)


def _smaller(counts: Counts, queries: list[Query]) -> Tally | Sample:
    if isinstance(counts, RowCounts):
        sample = counts.sample
        # A code takes at most two bytes, and a count eight.
        if sample.rows * len(sample.sizes) < 4 * sum(prod(counts.shape(query)) for query in queries):
            # The matrix is a copy, whereas the columns may be those of the user's own Categoricals.
            weights = None if sample.weights is None else sample.weights.copy()
            return Sample(tuple(sample.matrix), sample.sizes, weights)
    return Tally.of(counts, queries)


def _joined(old: Sample, new_codes: list[np.ndarray], new: Sample) -> Sample:
    columns = (
        np.concatenate([recode(ours, codes.tolist(), size), theirs])
        for codes, size, ours, theirs in zip(new_codes, new.sizes, old.columns, new.columns, strict=True)
    )
    weights = [np.ones(part.rows) if part.weights is None else part.weights for part in (old, new)]
    weighted = old.weights is not None or new.weights is not None
    return Sample(tuple(columns), new.sizes, np.concatenate(weights) if weighted else None)


def _under(rows: Rows, schema: Schema) -> Rows:
    """The same rows, coded by a schema with more levels or classes."""

    def recoded(codes: np.ndarray, old: Any, new: Any) -> np.ndarray:
        return codes if old is None else recode(codes, level_codes(old, new), len(new))

    columns = zip(rows.features.values, rows.features.columns, schema.columns, strict=True)
    values = tuple(recoded(codes, old.levels, new.levels) for codes, old, new in columns)
    labels = recoded(rows.labels, rows.classes.tolist(), schema.classes.tolist())
    return Rows(Features(schema.columns, values), labels, schema.classes, rows.weights)


def _check_types(old: Schema, new: Schema, learner: Learner) -> None:
    """The first batch may have held too few of a column's numbers to show that it is numeric."""
    if learner.settings.categorical is not None:
        return
    for before, after in zip(old.columns, new.columns, strict=True):
        grew = before.levels != after.levels and (before.ordered or not before.levels)
        numbers = grew and all(type(level) in (int, float) for level in after.levels or ())
        if numbers and not are_codes(np.array(after.levels)):
            raise AugbayesError(
                f"The first batch gave {after.name!r} levels, but later ones show it to be numeric. "
                "Name it in numeric or categorical, or start with a larger batch."
            )


def _new_codes(old: Coding, new: Coding, index: int) -> np.ndarray:
    levels = old.columns[index].levels
    if levels is None:
        return np.arange(old.sizes[index])
    codes = level_codes(levels, new.columns[index].levels or ())
    return np.array([*codes, new.sizes[index] - 1] if old.missing_level[index] else codes or [0])
