"""Run a diagnosis and gather its tables."""

from typing import Any

import numpy as np
import pandas as pd

from augbayes.base.errors import AugbayesError, listed
from augbayes.base.workers import Workers
from augbayes.classifiers.registry import make_model
from augbayes.classifiers.tan import TAN
from augbayes.classifiers.training import read_rows
from augbayes.engines.choice import get_engine
from augbayes.evaluation.paired import paired_tests
from augbayes.evaluation.significance import as_table
from augbayes.evaluation.splits import stratified
from augbayes.studies.diagnose import tables
from augbayes.studies.diagnose.held_out import FoldResult, learn, run_folds
from augbayes.studies.diagnose.verdict import verdict_table
from augbayes.studies.study import Study, run_table


def diagnosis(
    X: Any,
    y: Any,
    model: Any,
    *,
    folds: int,
    repeats: int,
    seed: int,
    workers: Workers,
    name: str | None = None,
) -> Study:
    """`model` is a TAN or its name. NB gets the same settings."""
    tan = make_model(model, seed=seed) if isinstance(model, str) else model
    if not isinstance(tan, TAN) or tan.tree == "averaged":
        raise AugbayesError(
            "A diagnosis needs a TAN with one tree, such as tan:alpha=0.5. For others, use compare."
        )
    rows = read_rows(X, y, None, tan.numeric, tan.categorical)
    if len(rows.classes) < 2:
        raise AugbayesError(
            f"Every row has the class {listed(rows.classes)}. Choose a target with two or more."
        )
    results = run_folds(rows, tan, stratified(rows.labels, folds, repeats, seed), workers)

    _, fitted = learn(tan, rows)
    _, counts = rows.counted(tan._binning())
    tree, arcs, names = fitted.members[0], fitted.arcs(), [column.name for column in rows.columns]
    bits, chance = tables.dependence(counts, seed)
    summary, tests = tables.summary_table(results, tree), _tests(results, folds)
    found = {
        "summary": summary,
        "tests": tests,
        "information": tables.information_table(summary, tests, rows.labels),
        "dependencies": tables.dependencies_table(bits, chance, names, arcs),
        "arcs": tables.arcs_table(results, bits, names, arcs),
        "features": tables.features_table(counts, tree, names),
    }
    engine = get_engine(tan.engine)
    about = {
        "dataset": name,
        "target": getattr(y, "name", None),
        "rows": len(rows.labels),
        "classes": len(rows.classes),
    }
    run = run_table(
        engine.name, seed, engine.versions(), **about, model=repr(tan), folds=folds, repeats=repeats
    )
    return Study("diagnose", {"run": run, "verdict": verdict_table(found), **found})


def _tests(results: list[FoldResult], folds: int) -> pd.DataFrame:
    rows = []
    fold_rows = float(np.mean([result.rows for result in results]))
    for metric in results[0].metrics["nb"]:
        scores = {
            model: np.array([result.metrics[model][metric] for result in results]) for model in ("nb", "tan")
        }
        rows += paired_tests(scores, metric, folds=folds, fold_rows=fold_rows)
    return as_table([row for row in rows if row["test"] == "corrected-t"])
