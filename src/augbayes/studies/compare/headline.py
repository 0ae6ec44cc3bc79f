"""What must be said before the verdict: that its leader is of no use."""

from collections.abc import Mapping
from itertools import product
from math import isclose

import pandas as pd

from augbayes.base.errors import listed
from augbayes.evaluation.metrics import describe
from augbayes.evaluation.significance import LEVEL
from augbayes.studies.study import Tables
from augbayes.studies.verdicts import (
    BASELINE,
    OF_PROBABILITIES,
    baseline_name,
    best_first,
    leader_row,
    shown,
    t_sentence,
)

ASK_FOR_COSTS = (
    "To have a class found more often, give the cost of missing it with --costs (costs= in Python)."
)


def headline(tables: Tables, metric: str) -> list[str]:
    """No sentences if the leader finds every class and beats the baseline."""
    summary, tests = tables["summary"].set_index("model"), tables["tests"]
    leader = _ranking(summary, metric)[0]
    missed = classes_missed(tables, leader)
    idle = not _ahead(tests, leader, BASELINE, metric)
    if not (missed or idle):
        return []
    faults = [missed or _positives_found(tables, leader)]
    if idle:
        figures = " against ".join(map(describe(metric).in_prose, summary[metric][[leader, BASELINE]]))
        verb = "is not clearly" if _leads_baseline(summary, leader, metric) else "does no"
        faults.append(f"{verb} better than the {baseline_name(tests, metric)} ({figures})")
    leads = f", which leads on {describe(metric).label}," if len(summary) > 2 else ""
    warning = f"{shown(leader)}{leads} {', and '.join(filter(None, faults))}."
    pointer, *evidence = [""] if metric in OF_PROBABILITIES else _pointer(summary, tests)
    advice = [ASK_FOR_COSTS] if missed and "cost" not in summary else []
    return [f"{warning} {pointer}".strip(), *evidence, *advice]


def headline_of_many(results: Mapping[str, Tables], leader: str, metric: str) -> list[str]:
    """A sentence if the leader is of no use on most of the sets."""
    judged = {name: tables["summary"].set_index("model") for name, tables in results.items()}
    idle = [
        name
        for name, summary in judged.items()
        if not _leads_baseline(summary, leader, metric) or not summary.recall[leader]
    ]
    if 2 * len(idle) <= len(results):
        return []
    by_auc = " Judge by its probabilities, as with --metric auc (metric= in Python)."
    pointer = "" if metric in OF_PROBABILITIES else by_auc
    baseline = baseline_name(results[idle[0]]["tests"], metric)
    return [
        f"{shown(leader)}, which leads on {describe(metric).label}, does no better than the {baseline} "
        f"or never finds the positive class on {len(idle)} of the {len(results)} data sets: "
        f"{listed(idle, 3)}.{pointer}"
    ]


def _positives_found(tables: Tables, model: str) -> str:
    """Said only where it is under half of them."""
    confusion, positive = tables["confusion"], tables["summary"].positive.iloc[0]
    own = confusion[(confusion.model == model) & (confusion.truth == positive)]
    found, rows = own.weight[own.label == positive].sum(), own.weight.sum()
    stated = f"finds {found:,.0f} of the {rows:,.0f} {row_word(tables)}s of {listed([positive])}"
    return stated if 1 <= found < rows / 2 else ""


def row_word(tables: Tables) -> str:
    """What the figures of the table `confusion` count."""
    weight = tables["confusion"].groupby("model").weight.sum().iloc[0]
    return "row" if isclose(weight, tables["summary"].rows.iloc[0], abs_tol=1) else "weighted row"


def classes_missed(tables: Tables, model: str) -> str:
    """As in "finds none of the 517 rows of 'bad'", or nothing."""
    confusion, row = tables["confusion"], row_word(tables)
    own = confusion[confusion.model == model]
    weights = own.groupby("truth").weight.sum().drop(own.truth[own.truth == own.label])
    if weights.empty:
        return ""
    total, names = weights.sum(), listed(weights.sort_values(ascending=False, kind="stable").index, 3)
    if total == 1:
        return f"misses the only {row} of {names}"
    return f"finds none of the {total:,.0f} {row}s of {names}" if total > 1 else f"finds no row of {names}"


def _leads_baseline(summary: pd.DataFrame, model: str, metric: str) -> bool:
    lead = summary[metric][model] - summary[metric][BASELINE]
    return describe(metric).gain(lead) > 1e-12


def _pointer(summary: pd.DataFrame, tests: pd.DataFrame) -> list[str]:
    """To the first metric that parts the best model from another, or else from the baseline; and why."""
    for from_baseline, metric in product((False, True), OF_PROBABILITIES):
        best, *others = _ranking(summary, metric)
        # To be ahead of a bad model is nothing, if the baseline is as good.
        if not _ahead(tests, best, BASELINE, metric):
            continue
        for other in [BASELINE] if from_baseline else others:
            if _ahead(tests, best, other, metric):
                shows = "shows that something was learned" if from_baseline else "tells the models apart"
                how = f"--metric {metric}, or metric= in Python"
                pointer = f"Judge by {describe(metric).label} ({how}), which {shows}."
                return [pointer, t_sentence(leader_row(tests, best, other, metric))]
    best = _ranking(summary, "auc")[0]
    # Few folds and many models leave the corrected tests unable to see even a large lead.
    if (row := leader_row(tests, best, BASELINE, "auc")) and row["a"] == best and row["p_value"] < LEVEL:
        return [
            f"{shown(best)} has an AUC of {summary.auc[best]:.3f}, but that is not clear of chance once the "
            "number of models is allowed for. Compare fewer models, or test on more folds or rows."
        ]
    return ["The probabilities do not show that any model has learned something."]


def _ranking(summary: pd.DataFrame, metric: str) -> list[str]:
    return best_first(summary[metric].to_dict(), metric)


def _ahead(tests: pd.DataFrame, one: str, other: str, metric: str) -> bool:
    row = leader_row(tests, one, other, metric)
    return bool(row) and row["a"] == one and row["p_holm"] < LEVEL
