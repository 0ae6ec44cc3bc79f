"""Fit a learner to all the rows of a table."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from augbayes.base.workers import Workers
from augbayes.models.augmented import binning_of
from augbayes.models.batches import Batches, first_batch
from augbayes.models.learner import Learner
from augbayes.models.model import Model
from augbayes.models.shared_block import SharedBlock
from augbayes.models.streaming import Passes
from augbayes.models.summary import summary_of_counts, summary_of_rows
from augbayes.models.training import BlockTraining, Training, note_unnamed_weights
from augbayes.tables.sources.source import Source
from augbayes.tables.table import HeldTable, Table, open_table


def all_rows(table: Table) -> Training:
    if isinstance(table, HeldTable):
        return BlockTraining(table.schema, SharedBlock(table.block))
    return Passes(table).trainings[0]


@contextmanager
def table_for(learner: Learner, source: Source) -> Iterator[Table]:
    """The source as the learner reads it. Within the block, passes over it use the learner's jobs."""
    learner.check_source(source, learner.title)
    with source.computing(Workers(learner.settings.n_jobs)):
        table = open_table(source, learner.types)
        if not learner.needs_rows:
            note_unnamed_weights(table)
        yield table


def fit_table(learner: Learner, table: Table) -> tuple[Model, Batches | None]:
    """The model, and what it needs in order to take more rows later."""
    if learner.retype and isinstance(table, HeldTable):
        block = replace(table.block, features=learner.retype(table.block.features))
        table = replace(table, schema=replace(table.schema, columns=block.features.columns), block=block)
    training = all_rows(table)
    # This comes first because it asks for every count at once, which on a streamed table is one pass.
    batches = first_batch(learner, training)
    model = learner(training)
    if table.schema.numeric or learner.needs_rows:
        summary = summary_of_rows(training.rows, table.rows)
    else:
        # The learner has counted these already.
        summary = summary_of_counts(*training.counted(binning_of(learner.settings)), table.rows)
    return replace(model, summary=summary), batches


def fit_batches(learner: Learner, batches: Batches, rows: int) -> Model:
    summary = summary_of_counts(*batches.counted(binning_of(learner.settings)), rows)
    return replace(learner(batches), summary=summary)
