"""The whole reproduction: one task for each of the paper's six data sets."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from augbayes.base.workers import SERIAL, Workers
from augbayes.classifiers.registry import make_model
from augbayes.core.graph import parents_of
from augbayes.core.row_counts import RowCounts
from augbayes.data.catalogue import load_dataset
from augbayes.engines.choice import get_engine
from augbayes.evaluation.paired import paired_tests
from augbayes.evaluation.significance import as_table
from augbayes.studies.crosscheck import crosscheck_table
from augbayes.studies.encoding import encode_with_class, under_class
from augbayes.studies.ong import published
from augbayes.studies.ong.protocols import FOLDS, Accuracy, paper_protocol, sound_protocol
from augbayes.studies.ong.scores import score_rows
from augbayes.studies.ong.verdict import NEAR, NOT_REPRODUCED, WITHIN_A_POINT, findings
from augbayes.studies.pgmpy_scores import PgmpyScores
from augbayes.studies.resume import Tables, run_resumable
from augbayes.studies.study import Study, run_table
from augbayes.studies.verdicts import verdict_table

Arcs = Mapping[str, Sequence[tuple[str, str]]]
# By protocol, then by model.
Results = Mapping[str, Mapping[str, Accuracy]]


def reproduce_ong(
    engine: str, seed: int, repeats: int, workers: Workers = SERIAL, store: Path | None = None
) -> Study:
    """`store` keeps finished data sets, from which an interrupted run goes on."""
    chosen = get_engine(engine)
    settings = {"engine": chosen.name, "seed": seed, "repeats": repeats}
    parts = run_resumable(
        partial(_one_set, engine=chosen.name, seed=seed, repeats=repeats),
        {name: name for name in published.DATASETS},
        workers,
        "Ong's data sets",
        store=store,
        settings=settings,
    )
    order = ("datasets", "accuracy", "tests", "scores", "crosscheck", "features", "arcs", "folds")
    tables = {name: _stacked(parts, name) for name in order}
    run = run_table(
        chosen.name, seed, chosen.versions() | {"pgmpy": PgmpyScores.version()}, folds=FOLDS, repeats=repeats
    )
    return Study("ong", {"run": run, "verdict": verdict_table(findings(tables)), **tables})


def _stacked(parts: Mapping[str, Tables], table: str) -> pd.DataFrame:
    by_set = [(name, tables[table].to_dict("records")) for name, tables in parts.items()]
    return pd.DataFrame([{"dataset": name, **row} for name, rows in by_set for row in rows])


def _one_set(name: str, engine: str, seed: int, repeats: int) -> Tables:
    X, y = load_dataset(name)
    used = slice(published.FIRST_ROW_USED.get(name, 0), None)
    X_used, y_used = X.iloc[used], y.iloc[used]
    arcs = {model: make_model(model, engine=engine).fit(X_used, y_used).arcs_ for model in ("hc", "tan")}
    arcs["nb"] = []
    results = {
        "paper": paper_protocol(X_used, y_used, arcs, engine),
        "sound": sound_protocol(X, y, engine, seed, repeats),
    }
    pairs = [("hc", "nb"), ("tan", "nb")]
    by_fold = {model: accuracy.by_fold for model, accuracy in results["sound"].items()}
    tests = paired_tests(by_fold, "accuracy", pairs=pairs, folds=FOLDS, fold_rows=len(y) / FOLDS)
    printed = published.DATASETS[name]
    shape = {"rows": len(X), "features": X.shape[1], "classes": y.nunique(), "arcs": len(arcs["hc"])}
    beside = {f"published_{what}": getattr(printed, what) for what in shape}
    return {
        "datasets": pd.DataFrame([shape | {"rows_used_by_paper": len(X_used)} | beside]),
        "accuracy": pd.DataFrame(_accuracy_rows(name, results)),
        "tests": as_table([{"protocol": "sound", **row} for row in tests]),
        "scores": pd.DataFrame(_score_rows(name, X_used, y_used, arcs, engine)),
        "crosscheck": crosscheck_table({name: (X_used, y_used)}, with_bnlearn=engine == "bnlearn"),
        "features": pd.DataFrame({"feature": X.columns}),
        "arcs": pd.DataFrame(
            [(m, *arc) for m in arcs for arc in arcs[m]], columns=["model", "parent", "child"]
        ),
        "folds": pd.DataFrame(_fold_rows(results)),
    }


def _accuracy_rows(name: str, results: Results) -> Iterator[dict[str, Any]]:
    for protocol, by_model in results.items():
        for model, accuracy in by_model.items():
            ours, printed = accuracy.overall, published.ACCURACY.get((name, model), np.nan)
            status = None
            if protocol == "paper" and not np.isnan(printed):
                status = WITHIN_A_POINT if abs(ours - printed) <= NEAR else NOT_REPRODUCED
            yield {
                "model": model,
                "protocol": protocol,
                "accuracy": ours,
                "published": printed,
                "status": status,
            }


def _fold_rows(results: Results) -> Iterator[dict[str, Any]]:
    for protocol, by_model in results.items():
        for model, accuracy in by_model.items():
            for (repeat, fold), value in np.ndenumerate(accuracy.by_fold):
                yield {
                    "protocol": protocol,
                    "model": model,
                    "repeat": repeat,
                    "fold": fold,
                    "accuracy": value,
                }


def _score_rows(
    name: str, X: pd.DataFrame, y: pd.Series, arcs: Arcs, engine: str
) -> Iterator[dict[str, Any]]:
    counts = RowCounts(encode_with_class(X, y).sample)
    for model in ("nb", "hc"):
        if printed := published.SCORES.get((name, model)):
            parents = parents_of([tuple(map(X.columns.get_loc, arc)) for arc in arcs[model]], X.shape[1])
            yield from (
                {"model": model, **row}
                for row in score_rows(counts, under_class(parents), printed, get_engine(engine))
            )
