"""Run a plan on one data set or many, and gather the tables into a study."""

import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from augbayes.base.errors import AugbayesError, listed, notify
from augbayes.base.workers import SERIAL, Workers
from augbayes.classifiers.hill_climbed import HillClimbedNB
from augbayes.classifiers.inputs import as_frame, class_codes
from augbayes.classifiers.kdb import KDB
from augbayes.classifiers.tan import TAN
from augbayes.evaluation.cross_validation import HeldOut, cross_validate
from augbayes.evaluation.splits import leave_one_out, stratified
from augbayes.evaluation.sums import sum_up
from augbayes.studies import verdicts
from augbayes.studies.compare.plan import LEAVE_ONE_OUT, Plan
from augbayes.studies.compare.tables import across_sets, tables_of
from augbayes.studies.resume import Tables, digest, run_resumable
from augbayes.studies.study import Study


@dataclass(frozen=True)
class Problem:
    """A data set in memory, so that a worker needs no file. `columns` says how a file's columns were read."""

    name: str
    X: Any
    y: Any
    weights: Any = None
    columns: pd.DataFrame | None = None


def evaluate(problem: Problem, plan: Plan, workers: Workers) -> tuple[Tables, HeldOut]:
    classes, labels = class_codes(problem.y, len(as_frame(problem.X)))
    check_classes(classes)
    if plan.folds == LEAVE_ONE_OUT:
        splits = leave_one_out(len(labels))
    else:
        splits = stratified(labels, int(plan.folds), plan.repeats, plan.seed)
        note_rare(classes[np.bincount(labels) < splits.folds])
    held_out = cross_validate(
        problem.X,
        problem.y,
        plan.models,
        splits,
        sample_weight=problem.weights,
        workers=workers,
        seed=plan.seed,
    )
    tables = tables_of(sum_up(held_out), problem.name, held_out.classes.tolist(), plan.metric, plan.rope)
    if problem.columns is not None:
        tables["columns"] = labelled(problem.columns, problem.name)
    return tables, held_out


def check_classes(classes: np.ndarray) -> None:
    if len(classes) < 2:
        raise AugbayesError(
            f"There is only one class, {listed(classes)}, so there is nothing to predict. Check the target."
        )


def note_rare(rare: np.ndarray) -> None:
    if len(rare):
        notify(f"Classes with fewer rows than there are folds are absent from some folds: {listed(rare, 3)}.")


def study_of_one(problem: Problem, plan: Plan, tables: Tables, held_out: HeldOut) -> Study:
    """The evaluation with all that only a report needs: the verdict, networks and every prediction."""
    arcs = arcs_table(problem.name, plan, lambda model: model.fit(problem.X, problem.y, problem.weights))
    more = {"arcs": arcs, "predictions": predictions_table(held_out, problem.name)}
    return study_of(plan, getattr(problem.y, "name", None), tables | more)


def study_of(plan: Plan, target: Any, tables: Tables) -> Study:
    verdict = verdicts.verdict_table(verdict_on_one(tables, plan))
    return Study("compare", {"run": plan.run_table(target=target), "verdict": verdict, **tables})


def verdict_on_one(tables: Tables, plan: Plan) -> list[str]:
    ranking = verdicts.best_first(tables["summary"].set_index("model")[plan.metric].to_dict(), plan.metric)
    return verdicts.on_one_set(tables["tests"], ranking, plan.metric, plan.rope)


def predictions_table(held_out: HeldOut, dataset: str) -> pd.DataFrame:
    """A row for each model, repeat and row of data. `row` is a position in the data, counted from 0."""
    models, (repeats, rows) = list(held_out.probabilities), held_out.splits.fold_of.shape
    probabilities = np.concatenate(
        [each.reshape(repeats * rows, -1) for each in held_out.probabilities.values()]
    )
    model, repeat, row = np.indices((len(models), repeats, rows)).reshape(3, -1)
    classes = pd.Index(held_out.classes)
    return pd.DataFrame(
        {
            "dataset": dataset,
            "model": pd.Index(models).take(model),
            "row": row,
            "repeat": repeat,
            "fold": held_out.splits.fold_of[repeat, row].astype(np.int64),
            "truth": classes.take(held_out.truth[row]),
            "label": classes.take(probabilities.argmax(axis=1)),
            **{f"p_{label}": probabilities[:, c] for c, label in enumerate(classes)},
        }
    )


def evaluate_many(
    problems: Sequence[Problem], plan: Plan, workers: Workers, store: Path | None, *, predictions: bool
) -> dict[str, Tables]:
    """Each data set's tables. With a store, an interrupted run keeps its finished sets."""
    return run_resumable(
        partial(_evaluate_apart, plan, predictions),
        {problem.name: problem for problem in problems},
        workers,
        "Data sets",
        store=store,
        settings=kept_settings(plan, predictions),
        fingerprint=_fingerprint,
    )


def kept_settings(plan: Plan, predictions: bool) -> dict[str, Any]:
    """What must not change when a study is resumed."""
    return {"engine": plan.engine, "seed": plan.seed, **plan.settings, "predictions": predictions}


def study_of_many(results: Mapping[str, Tables], plan: Plan) -> Study:
    """`tests` compares the models over the sets, and `dataset_tests` within each."""
    names = [name for name in next(iter(results.values())) if name != "predictions"]
    stacked = {
        name: pd.concat([each[name] for each in results.values()], ignore_index=True) for name in names
    }
    stacked["dataset_tests"] = stacked.pop("tests")
    across = across_sets(stacked["summary"])
    sentences = []
    if len(results) > 1:
        ranks = across["ranks"].set_index("model")[plan.metric].sort_values(kind="stable")
        sentences += verdicts.on_many_sets(across["tests"], list(ranks.index), plan.metric)
    if len(results) < verdicts.FEWEST_SETS:
        sentences += [f"{name}: {verdict_on_one(tables, plan)[0]}" for name, tables in results.items()]
    whole = {"run": plan.run_table(), "verdict": verdicts.verdict_table(sentences)}
    whole |= {"summary": stacked.pop("summary"), **across, **stacked}
    # Each set has its own classes, hence its own columns. The number keeps the file names apart.
    for number, (name, tables) in enumerate(results.items(), start=1):
        if "predictions" in tables:
            whole[f"predictions_{number}_{re.sub(r'[^A-Za-z0-9.-]+', '_', name)[:60]}"] = tables[
                "predictions"
            ]
    return Study("compare", whole)


@contextmanager
def about(dataset: str) -> Iterator[None]:
    """Make the notices and errors of a block name the data set that they concern."""
    caught: list[warnings.WarningMessage] = []
    try:
        with warnings.catch_warnings(record=True) as caught:
            yield
    except AugbayesError as error:
        raise AugbayesError(f"{dataset}: {error}") from error
    finally:
        for category, text in dict.fromkeys((each.category, str(each.message)) for each in caught):
            warnings.warn(f"{dataset}: {text}", category, stacklevel=3)


def _evaluate_apart(plan: Plan, predictions: bool, problem: Problem) -> Tables:
    with about(problem.name):
        tables, held_out = evaluate(problem, plan, SERIAL)
    return tables | ({"predictions": predictions_table(held_out, problem.name)} if predictions else {})


def _fingerprint(problem: Problem) -> str:
    rest = [pd.DataFrame(part) for part in (problem.y, problem.weights) if part is not None]
    return digest(problem.X, *rest)


def labelled(table: pd.DataFrame, dataset: str) -> pd.DataFrame:
    return table.assign(dataset=dataset)[["dataset", *table.columns]]


def arcs_table(dataset: str, plan: Plan, fit: Callable[[Any], Any]) -> pd.DataFrame:
    """The arcs between features in each of our single-network models, fitted on all rows."""
    rows = []
    for name, model in plan.models.items():
        if isinstance(model, TAN | HillClimbedNB | KDB) and getattr(model, "tree", None) != "averaged":
            rows += [(dataset, name, str(parent), str(child)) for parent, child in fit(clone(model)).arcs_]
    return pd.DataFrame(rows, columns=["dataset", "model", "parent", "child"])
