"""A comparison on a Dask DataFrame or a folder of files, with the tables of one in memory."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from augbayes.base.cluster import computing_on, for_each
from augbayes.base.errors import AugbayesError, held_notices
from augbayes.base.workers import SERIAL, Workers
from augbayes.classifiers.partitioned import Trainings, check_counts_suffice
from augbayes.data.columns import Features
from augbayes.data.options import Reading
from augbayes.data.partitions.files import part_files
from augbayes.data.partitions.table import Block, Decoder, Partitioned, described, open_partitioned
from augbayes.evaluation.partitioned import FoldModels, fit_folds, score_folds
from augbayes.studies.compare import running
from augbayes.studies.compare.plan import LEAVE_ONE_OUT, Plan
from augbayes.studies.compare.running import Problem
from augbayes.studies.compare.tables import tables_of
from augbayes.studies.resume import Tables, run_resumable
from augbayes.studies.study import Study
from augbayes.studies.verdicts import BASELINE


@dataclass(frozen=True, eq=False)
class Evaluation:
    name: str
    plan: Plan
    workers: Workers
    table: Partitioned
    models: FoldModels
    tables: Tables

    def study(self) -> Study:
        """With the networks, fitted on all rows. It leaves out the predictions, which outweigh the data."""
        training = Trainings(self.table, seed=self.plan.seed)[0]
        with computing_on(self.workers):
            arcs = running.arcs_table(self.name, self.plan, lambda model: model._fit(training, True))
        return running.study_of(self.plan, self.table.target, {**self.tables, "arcs": arcs})

    def predictions(self) -> Any:
        """A Dask DataFrame. Nothing is read until it is computed."""
        import dask.dataframe as dd

        meta = _predicted(self.name, self.models, _blank_block(self.table)).iloc[:0]
        each = partial(_part_predictions, self.name, self.models, self.table.decoder, meta)
        return dd.from_delayed(for_each(each, self.table.parts), meta=meta, verify_meta=False)


def evaluate(problem: Problem, plan: Plan, workers: Workers, reading: Reading | None = None) -> Evaluation:
    """The problem's X is in partitions, and its y and weights may be the names of columns."""
    if plan.folds == LEAVE_ONE_OUT:
        raise AugbayesError("Leave-one-out needs the rows in memory. On partitions, give a number of folds.")
    for name, model in plan.models.items():
        check_counts_suffice(repr(name), model)
    with computing_on(workers):
        table = open_partitioned(problem.X, problem.y, problem.weights, *_column_types(plan.models), reading)
        running.check_classes(table.classes)
        models = fit_folds(table, plan.models, int(plan.folds), plan.repeats, plan.seed)
        running.note_rare(table.classes[table.class_rows < int(plan.folds)])
        sums = score_folds(table, models)
    tables = tables_of(sums, problem.name, table.classes.tolist(), plan.metric, plan.rope)
    if (columns := described(table)) is not None:
        tables["columns"] = running.labelled(columns, problem.name)
    return Evaluation(problem.name, plan, workers, table, models, tables)


def evaluate_folders(
    problems: Sequence[Problem], reading: Reading, plan: Plan, workers: Workers, store: Path | None
) -> dict[str, Tables]:
    """One folder after another, as each keeps all the workers busy."""

    def tables(problem: Problem) -> Tables:
        with running.about(problem.name):
            return evaluate(problem, plan, workers, reading).tables

    def fingerprint(problem: Problem) -> str:
        files = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in part_files(problem.X)]
        return ascii((files, reading, problem.weights))

    named, settings = {problem.name: problem for problem in problems}, running.kept_settings(plan, True)
    return run_resumable(
        tables, named, SERIAL, "Folders", store=store, settings=settings, fingerprint=fingerprint
    )


def _column_types(models: Mapping[str, Any]) -> tuple[Any, Any]:
    first, *others = (
        [np.array(chosen, dtype=object).tolist() for chosen in (model.numeric, model.categorical)]
        for name, model in models.items()
        if name != BASELINE
    )
    if any(other != first for other in others):
        raise AugbayesError(
            "Models share one reading of partitions. Give all the same numeric and categorical."
        )
    return first[0], first[1]


def _blank_block(table: Partitioned) -> Block:
    values = tuple(np.array([np.nan] if column.levels is None else [np.int8(-1)]) for column in table.columns)
    return Block(Features(table.columns, values), np.zeros(1, np.int8), None, 0 * table.class_rows, True)


def _predicted(name: str, models: FoldModels, block: Block) -> pd.DataFrame:
    predictions = running.predictions_table(models.held_out(block), name)
    return predictions.assign(row=predictions.row + block.start)


def _part_predictions(
    name: str, models: FoldModels, decoder: Decoder, meta: pd.DataFrame, part: Any, position: int
) -> pd.DataFrame:
    with held_notices():
        blocks = [_predicted(name, models, block) for block in decoder.blocks(part, position)]
    return pd.concat(blocks or [meta], ignore_index=True)
