"""The page of a comparison on one data set, or on many."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from augbayes.base.errors import listed, plural
from augbayes.evaluation.metrics import METRICS
from augbayes.evaluation.protocol import has_fixed_splits
from augbayes.evaluation.significance import LEVEL
from augbayes.report.format import formatter, heading, whole
from augbayes.report.page import Grid, Page, Picture, Section, Text, network_picture
from augbayes.report.pages import evidence, learning, performance
from augbayes.report.pages.design import design_section, of_target, on, protocol, trap_section
from augbayes.studies.study import Study, Tables
from augbayes.studies.verdicts import BASELINE, baseline_name, chance_note, deciding, shown

_MOST_COLUMNS_LISTED = 60
_HOW_READ = "How the columns were read"
_LOWER_IS_BETTER = "Lower is better for Brier score and log loss."


def page(study: Study) -> Page:
    tables, run = study.tables, study.tables["run"].iloc[0]
    verdict, names = list(tables["verdict"].text), tables["summary"].dataset.unique()
    if "dataset_tests" in tables:
        title, subtitle = f"Classifiers compared on {plural(len(names), 'data set')}", protocol(run)
        sections = [*sections_over_sets(tables), *learning.sections(tables), _columns_by_set(tables)]
    else:
        first, tested = tables["summary"].iloc[0], " tested" if has_fixed_splits(run) else ""
        title, sections = f"Classifiers compared{on(names[0])}", _sections_of_one(tables, run)
        subtitle = f"{first.rows:,} rows{tested}, {first.classes} classes{of_target(run)}. {protocol(run)}"
    return Page(title, verdict, [trap_section(tables), *sections, _rival_columns(tables)], subtitle=subtitle)


def _sections_of_one(tables: Tables, run: Mapping[str, Any]) -> list[Section]:
    metric, tests, folds = run["metric"], tables["tests"], tables["folds"]
    note = f"Each row was scored by a model that had not seen it. {_LOWER_IS_BETTER}"
    if run["folds"] == "loo" and "groups" not in run:
        note += " AUC pools the rows, which leave-one-out biases downwards."
    with_baseline = tests.b == BASELINE
    alone = with_baseline.all()
    between = tests if alone else tests[~with_baseline]
    folds_tell = run["folds"] != "loo" and len(tables["splits"]) > 1
    folds = folds[((folds.model != BASELINE) | alone) & folds_tell]
    scores = folds.pivot(index=["repeat", "fold"], columns="model", values=metric)[folds.model.unique()]
    more = [evidence.other_metrics_grid(between, metric)]
    if not alone:
        more += evidence.paired_grids(tests[with_baseline], metric, f"the {baseline_name(tests, metric)}")
    results = performance.summary_grids(tables["summary"], note)
    return [
        Section("Results", [*results, evidence.paired_picture(scores, between, metric)]),
        Section("Significance", evidence.paired_grids(between, metric)),
        *learning.sections(tables),
        *performance.sections(tables),
        Section("Features that go together", _networks(tables["arcs"]), terminal=False),
        design_section(tables, run),
        Section("Other tests", more, terminal=False),
        columns_section(tables),
    ]


def sections_over_sets(tables: Tables) -> list[Section]:
    metric, summary, tests = tables["run"].metric.item(), tables["summary"], tables["tests"]
    # A mean over only some of the sets would not be comparable with the others.
    known = [name for name in (*METRICS, "fit_seconds") if name in summary and summary[name].notna().all()]
    means = summary.groupby("model", sort=False, as_index=False)[known].mean()
    results: list[Grid | Picture] = [*performance.summary_grids(means, _LOWER_IS_BETTER)]
    significance = []
    if not tests.empty:
        ranks = tables["ranks"].set_index("model")[metric].sort_values(kind="stable")
        scores = summary.pivot(index="dataset", columns="model", values=metric)
        results += evidence.rank_pictures(ranks.to_dict(), tests, metric)
        results += evidence.leader_pictures(scores[ranks.index], metric)
        wanted = tests[tests.metric.isin([metric, "brier"]) & ((tests.b != BASELINE) | (len(ranks) == 1))]
        significance.append(evidence.wilcoxon_grid(wanted))
    return [
        Section("Means over the data sets", results),
        Section("Significance", significance),
        Section("Each data set", [_by_set_grid(summary, tables["dataset_tests"], metric)]),
    ]


def _by_set_grid(summary: pd.DataFrame, tests: pd.DataFrame, metric: str) -> Grid:
    found = deciding(tests, metric).query(f"p_holm < {LEVEL}")
    apart = {(row.dataset, frozenset((row.a, row.b))) for row in found.itertuples()}
    rows, strong = [], []
    for position, (dataset, results) in enumerate(summary.groupby("dataset", sort=False)):
        values = results.set_index("model")[metric]
        row = {
            "Data set": dataset,
            "Rows": whole(results.rows.iloc[0]),
            "Classes": whole(results.classes.iloc[0]),
        }
        for model, value in values.items():
            is_best = value == performance.best(values, metric)
            clear = is_best and all(
                (dataset, frozenset((model, other))) in apart for other in values.index.drop(model)
            )
            row[shown(model)] = ("* " if clear else "") + formatter(metric)(value)
            strong += [(position, shown(model))] if is_best else []
        rows.append(row)
    note = "* Significantly ahead of every other model on that set, after Holm's correction."
    return Grid(pd.DataFrame(rows), heading(metric), note, strong=strong)


def _networks(every: pd.DataFrame) -> list[Text | Picture]:
    """The class is left out, since in some models it is not a parent of every feature."""
    blocks: list[Text | Picture] = []
    for model, arcs in every.groupby("model", sort=False):
        caption = (
            f"The arcs between features in {shown(model)}, fitted on all rows; each split learned its own. "
            "The thicker the arc, the more closely the two go together within a class."
        )
        blocks.append(network_picture(None, arcs, caption, widths=arcs.association))
        if note := chance_note(arcs, model.partition(":")[0] == "tan" and "forest" not in model):
            blocks.append(Text(note))
    return blocks


def columns_section(tables: Tables) -> Section:
    return Section(_HOW_READ, [columns_grid(tables["columns"])] if "columns" in tables else [])


def columns_grid(columns: pd.DataFrame) -> Grid:
    """In a wide table, the class and the columns with a note keep their place."""
    usual = (columns.role == "feature") & (columns.note == "")
    rows = columns.loc[usual.sort_values(kind="stable").index[:_MOST_COLUMNS_LISTED].sort_values()]
    cells = {"Column": rows.column, "Role": rows.role, "Type": rows.type}
    cells |= {
        "Levels": rows.levels.astype(float).map(whole),
        "Missing": rows.missing.astype(float).map(whole),
    }
    note = "Override with --numeric, --categorical, --drop and --na."
    if len(rows) < len(columns):
        note = f"And {len(columns) - len(rows):,} more; --out lists them all in columns.csv. {note}"
    return Grid(pd.DataFrame(cells | ({"Note": rows.note} if rows.note.any() else {})), note=note)


def _rival_columns(tables: Tables) -> Section:
    grids = []
    if "rivals" in tables:
        rivals = tables["rivals"].drop_duplicates(["model", "preparation"])
        cells = {"Model": rivals.model.map(shown), "Its columns": rivals.preparation}
        note = "Choose with --rival-columns, or rival_columns in Python: one-hot, codes or table."
        grids.append(Grid(pd.DataFrame(cells), note=note))
    return Section("How each rival's columns were prepared", grids)


def _columns_by_set(tables: Tables) -> Section:
    if "columns" not in tables:
        return Section(_HOW_READ, [])
    rows = []
    for dataset, columns in tables["columns"].groupby("dataset", sort=False):
        features = columns[columns.role == "feature"]
        rows.append(
            {
                "Data set": dataset,
                "Class": columns.column[columns.role == "class"].item(),
                "Nominal": whole((features.type == "nominal").sum()),
                "Numeric": whole((features.type == "numeric").sum()),
                "Missing cells": whole(features.missing.sum()),
                "Left out": listed(columns.column[columns.role == "left out"], 3),
            }
        )
    return Section(_HOW_READ, [Grid(pd.DataFrame(rows), note="--out lists every column in columns.csv.")])
