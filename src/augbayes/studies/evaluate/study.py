"""Score one fitted model on labelled rows, beside the majority class."""

import time
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from augbayes.base.errors import AugbayesError, listed, notify
from augbayes.evaluation.held_out import HeldOut
from augbayes.evaluation.intervals import intervals
from augbayes.evaluation.stakes import Stakes
from augbayes.evaluation.sums import exact_sums
from augbayes.models.costs import Costs, class_position, cost_matrix, costs_text, rarer_of_two
from augbayes.models.learner import Learner
from augbayes.models.model import Model
from augbayes.studies.compare.curves import curve_tables
from augbayes.studies.compare.tables import tables_of
from augbayes.studies.design_tests import one_split_tests
from augbayes.studies.evaluate.drift import are_training_rows, drift_table
from augbayes.studies.evaluate.learned import learned_tables, reliance, scorecard_start
from augbayes.studies.evaluate.verdict import sentences
from augbayes.studies.study import Study, run_table, with_dataset
from augbayes.studies.verdicts import BASELINE, chance_note, usual_metric, verdict_table
from augbayes.tables.rows import Rows
from augbayes.tables.weights import FREQUENCY, weight_sums

_ROPE = 0.01
_MOST_COPIES = 2_000_000


def evaluation_study(
    model: Model,
    learner: Learner,
    rows: Rows,
    dataset: str,
    *,
    positive: Any,
    costs: Costs,
    weight_kind: str | None = None,
) -> Study:
    """`costs` take the place of the model's own, both to choose the labels and to score them."""
    seen = model.summary is not None and are_training_rows(model.summary, rows)
    weight_sums(rows.weights, rows.labels, rows.classes).scale(weight_kind)  # Refuses a kind that is wrong.
    rows = _repeated(rows) if weight_kind == FREQUENCY else rows
    if len(rows) < 3:
        raise AugbayesError("So few rows cannot show how good a model is. Give more labelled rows.")
    if learner.name == BASELINE:
        raise AugbayesError("The majority class is the baseline of every report. Give another model.")
    costs = learner.costs if costs is None else costs
    held_out = _held_out(model, learner, rows, positive, costs)
    sums, labels = exact_sums(held_out), np.array([str(label) for label in rows.classes.tolist()])
    if len(present := labels[sums.weight[0] > 0]) < 2:
        notify(
            f"Every row is of the class {listed(present)}, so nothing shows how well the model ranks them."
        )
    tables = tables_of(sums, dataset, labels.tolist(), one_split_tests(held_out, usual_metric(costs), _ROPE))
    del tables["folds"], tables["summary"]["fit_seconds"]
    tables["intervals"] = with_dataset(pd.DataFrame(intervals(held_out, sums)), dataset)
    tables |= curve_tables(sums, held_out, dataset)
    tables |= learned_tables(model, rows, sums.positive)
    if model.summary is not None:
        tables["drift"] = drift_table(model.summary, rows, model.schema.names[-1])
    about: dict[str, Any] = {"model": repr(learner.using(costs=None)), "costs": costs_text(costs) or None}
    about["scorecard_start"] = scorecard_start(model, sums.positive)
    said = [*sentences(tables, seen), *reliance(tables["importance"])]
    if learner.name == "tan" and learner.settings.tree == "chow-liu" and tables["arcs"].directed.all():
        said.append(chance_note(tables["arcs"], is_tree=True))
    verdict = verdict_table(filter(None, said))
    run = run_table("native", None, **about, target=model.schema.target)
    return Study({"run": run, "verdict": verdict, **tables})


def _repeated(rows: Rows) -> Rows:
    assert rows.weights is not None
    if (total := rows.weights.sum()) > _MOST_COPIES:
        raise AugbayesError(
            f"The weights count {total:,.0f} rows, and evaluate takes up to {_MOST_COPIES:,}. Give a sample."
        )
    return replace(rows.take(np.repeat(np.arange(len(rows)), rows.weights.astype(np.intp))), weights=None)


def _held_out(model: Model, learner: Learner, rows: Rows, positive: Any, costs: Costs) -> HeldOut:
    began = time.perf_counter()
    probabilities = model.probabilities(rows.features, learner.settings.n_jobs)
    seconds = np.array([[time.perf_counter() - began], [0.0]])
    prior = model.form.prior if model.summary is None else model.summary.by_variable()[-1]
    both = {learner.name: probabilities, BASELINE: np.tile(prior, (len(rows), 1))}
    new_classes = ((0, 0), (0, len(rows.classes) - len(prior)))
    # The training rows say which class is the rarer, so that each new batch is judged on the same one.
    chosen = class_position(positive, rows.classes, "positive")
    if chosen is None and np.ptp(prior):
        chosen = rarer_of_two(prior)
    return HeldOut(
        classes=rows.classes,
        folds=1,
        edges=np.array([0, len(rows)]),
        rows=np.arange(len(rows)),
        truth=rows.labels,
        weights=rows.weights,
        probabilities={name: np.pad(each, new_classes) for name, each in both.items()},
        fit_seconds=0 * seconds,
        predict_seconds=seconds,
        stakes=Stakes(chosen, cost_matrix(costs, rows.classes)),
    )
