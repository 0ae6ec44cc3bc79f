"""What a model that is to be kept notes of its training rows."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from augbayes.base.notices import held_notices
from augbayes.columns.features import Features
from augbayes.counts.rows import RowCounts
from augbayes.counts.store import Query
from augbayes.models.augmented import binning_of
from augbayes.models.forms.form import BinnedForm
from augbayes.models.learner import Learner
from augbayes.models.model import Model
from augbayes.models.row_marks import marks_of
from augbayes.models.training.batches import Batches
from augbayes.models.training.misfit import misfit_of, misfit_sample
from augbayes.models.training.shared_block import SharedBlock
from augbayes.models.training.split_training import BlockTraining, Training
from augbayes.models.training_summary import (
    RISK_ROWS,
    Summary,
    risk_shares,
    spread_sample,
    summary_of_counts,
    summary_of_rows,
)
from augbayes.table.coding import DEFAULT_BINNING, Binning, coded_rows
from augbayes.table.rows import Rows

# Of more classes, the sample holds too few rows of each to show its risk moving.
_MOST_WATCHED = 10
# Up to this size, the summary would take much of a fit's time, and a copy of the rows takes none.
_FEW_BYTES = 1 << 19


def summarised_model(learner: Learner, training: Training, rows: int) -> Model:
    model = learner(training)
    # Batches hold nothing but counts.
    needs_rows = not isinstance(training, Batches) and bool(model.schema.numeric or learner.needs_rows)
    binning = DEFAULT_BINNING if learner.needs_rows else binning_of(learner.settings)
    if isinstance(training, BlockTraining) and training.block.features.nbytes <= _FEW_BYTES:
        copied = BlockTraining(model.schema, SharedBlock(training.rows.copy()))
        return replace(model, summary_or_work=lambda: _counted(model, copied, binning, rows, needs_rows)())
    return replace(model, summary_or_work=_counted(model, training, binning, rows, needs_rows))


def _counted(
    model: Model, training: Training, binning: Binning, rows: int, needs_rows: bool
) -> Callable[[], Summary]:
    """Does what needs all the rows. What is left needs only samples of them, so it can wait."""
    if needs_rows:
        summary = summary_of_rows(training.rows, rows)
    else:
        summary = summary_of_counts(*training.counted(binning), rows)
    if model.form.is_additive and isinstance(model.form, BinnedForm):
        coding, counts = training.counted(binning)
        if coding.sizes != model.form.coding.sizes:
            counts = RowCounts(coded_rows(training.rows, model.form.coding))
        last = len(coding.columns)
        by_class = counts.cross(Query((last,), 0, last)), counts.cross(Query((), last, last + 1)).T
        summary = replace(summary, tallies=np.hstack(by_class, dtype=np.float64))
    # A streamed table is not read once more for this alone.
    if not (needs_rows or isinstance(training, BlockTraining)):
        return lambda: summary
    known, watched, tested = training.rows, None, None
    marks, chance = marks_of(known.features) if len(known) == rows else (None, 0.0)
    if len(known.classes) <= _MOST_WATCHED:
        watched = known.features.take(spread_sample(known, RISK_ROWS))
    if len(known.classes) == 2 and (model.form.is_additive or model.form.single_network()):
        tested = misfit_sample(known)
    return partial(_predicted, model, replace(summary, marks=marks, chance=chance), watched, tested)


def _predicted(model: Model, summary: Summary, watched: Features | None, tested: Rows | None) -> Summary:
    with held_notices():
        risks = None if watched is None else risk_shares(model.probabilities(watched, 1))
        misfit = None if tested is None else misfit_of(model, tested, summary.coding)
    return replace(summary, risks=risks, misfit=misfit)
