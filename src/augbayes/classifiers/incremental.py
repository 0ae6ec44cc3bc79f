"""partial_fit, for the models that need only counts of single features or of pairs."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.metaestimators import available_if

from augbayes.base.errors import AugbayesError, listed, notify
from augbayes.classifiers.base import has_names, origin_of
from augbayes.classifiers.counting import CountingClassifier
from augbayes.classifiers.inputs import class_codes
from augbayes.classifiers.training import Rows, Training, read_rows
from augbayes.core.counts import Query
from augbayes.core.tallies import Tally
from augbayes.data.coding import Coding, has_missing
from augbayes.data.columns import (
    Column,
    Features,
    check_level_count,
    level_codes,
    read_labels,
    recode,
    sorted_levels,
)
from augbayes.data.spellings import without_markers


def _counts_natively(model: CountingClassifier) -> bool:
    if model.engine != "native":
        raise AttributeError("bnlearn cannot add rows to a fit. Use engine='native' for partial_fit.")
    return True


@dataclass(eq=False, repr=False, kw_only=True)
class IncrementalClassifier(CountingClassifier):
    def _queries(self, variables: int) -> list[Query]:
        """All that the model asks of its counts."""
        raise NotImplementedError

    def _fit(self, training: Training, named: bool) -> Self:
        super()._fit(training, named)
        self._so_far = None
        if self.engine == "native":  # The counts are kept, so that partial_fit can go on from here.
            coding, counts = training.counted(self._binning(), self.n_jobs)
            self._so_far = coding, Tally.of(counts, self._queries(len(counts.sizes)))
        return self

    @available_if(_counts_natively)
    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Add a batch of rows. On nominal data the result is that of one fit on all the batches.

        The first batch settles which columns are numeric, and their bins. Later ones may bring new
        levels and classes; `classes` names some in advance.
        """
        declared = [] if classes is None else [class_codes(classes, len(classes))[0]]
        if not hasattr(self, "classes_"):
            self._origin = origin_of(X, y)
            rows = _with_classes(read_rows(X, y, sample_weight, self.numeric, self.categorical), declared)
            coding, counts = rows.counted(self._binning(), self.n_jobs)
            _note_unsettled(coding)
            tally, named = Tally.of(counts, self._queries(len(counts.sizes))), has_names(X)
        else:
            rows, coding, tally = self._added(X, y, sample_weight, declared)
            named = hasattr(self, "feature_names_in_")
        self._adopt(self._from_counts(coding, tally), coding.columns, rows.classes, named)
        self._so_far = coding, tally
        return self

    def _added(
        self, X: Any, y: Any, sample_weight: Any, declared: list[np.ndarray]
    ) -> tuple[Rows, Coding, Tally]:
        so_far = getattr(self, "_so_far", None)
        if so_far is None:
            raise AugbayesError(
                "This model has not kept its counts. Fit it anew, using partial_fit throughout."
            )
        old, tally = so_far
        frame = without_markers(self._aligned(X), self._origin[1])
        frame = frame.set_axis([column.name for column in old.columns], axis=1)
        numeric = [column.name for column in old.columns if column.levels is None]
        nominal = [column.name for column in old.columns if column.levels is not None]
        rows = _with_classes(read_rows(frame, y, sample_weight, numeric, nominal), [*declared, self.classes_])
        rows = replace(rows, features=_with_levels(rows.features, old.columns))
        missing_level = tuple(
            had or (self.missing == "category" and has_missing(values))
            for had, values in zip(old.missing_level, rows.features.values, strict=True)
        )
        coding = Coding(rows.columns, old.cuts, missing_level)
        new_codes = [_new_codes(old, coding, index) for index in range(len(old.columns))]
        new_codes.append(np.array(level_codes(self.classes_.tolist(), rows.classes.tolist())))
        return rows, coding, tally.plus(rows.counts_under(coding, self.n_jobs), new_codes)


def _note_unsettled(coding: Coding) -> None:
    pairs = zip(coding.columns, coding.cuts, strict=True)
    if idle := [
        column.name for column, cuts in pairs if not len(column.levels or () if cuts is None else cuts)
    ]:
        notify(
            f"The first batch settles types and bins, and it gives {listed(idle, 3)} no values or no cuts. "
            "Start with a larger, shuffled batch."
        )


def _with_classes(rows: Rows, others: list[np.ndarray]) -> Rows:
    every = pd.concat([pd.Series(classes) for classes in (rows.classes, *others)])
    classes, codes = read_labels(every)
    if len(set(map(str, classes))) < len(classes):
        raise AugbayesError("The classes are numbers in one batch and text in another. Give them one type.")
    return replace(rows, labels=codes[rows.labels], classes=classes)


def _with_levels(features: Features, earlier: tuple[Column, ...]) -> Features:
    """The batch, coded by the levels of all the batches so far."""
    columns, values = [], []
    for old, new, own in zip(earlier, features.columns, features.values, strict=True):
        if old.levels is not None and new.levels is not None:
            known = level_codes(new.levels, old.levels)
            if fresh := [level for level, code in zip(new.levels, known, strict=True) if code < 0]:
                check_level_count(old.name, len(old.levels) + len(fresh))
                old = Column(old.name, sorted_levels([*old.levels, *fresh]))
            levels = old.levels or ()
            own = recode(own, level_codes(new.levels, levels), len(levels))
        columns.append(old)
        values.append(own)
    return Features(tuple(columns), tuple(values))


def _new_codes(old: Coding, new: Coding, index: int) -> np.ndarray:
    levels = old.columns[index].levels
    if levels is None:
        return np.arange(old.sizes[index])
    codes = level_codes(levels, new.columns[index].levels or ())
    return np.array([*codes, new.sizes[index] - 1] if old.missing_level[index] else codes or [0])
