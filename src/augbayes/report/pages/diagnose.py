"""The page that explains why NB and TAN differ on a table."""

import pandas as pd

from augbayes.report.format import fixed, percent, whole
from augbayes.report.page import Figures, Grid, Page, Picture, Section, Text, network_picture
from augbayes.report.pages.compare import columns_section
from augbayes.report.pages.design import design_section, of_target, on, protocol, trap_section
from augbayes.report.pages.performance import metric_cells
from augbayes.studies.diagnose.tables import DIAGNOSED_METRICS, THIN_CELL
from augbayes.studies.study import Study, Tables
from augbayes.studies.verdicts import chance_note

_MOST_PAIRS, _MOST_ARCS, _MOST_FEATURES = 8, 16, 8
_MOST_MAPPED, _MOST_BARS = 60, 30
figures = Figures("augbayes.report.pages.diagnose_figures")


def page(study: Study) -> Page:
    tables, run = _without_idle_features(study.tables), study.tables["run"].iloc[0]
    return Page(
        f"NB or TAN{on(run['dataset'])}?",
        list(tables["verdict"].text),
        [
            trap_section(tables),
            Section("Held-out results", [_summary(tables)]),
            Section("Dependence within the classes", _dependence(tables)),
            Section("What TAN's arcs gain", _arcs(tables, run)),
            Section("How thin TAN's tables are", _thinness(tables["features"])),
            design_section(tables, run),
            columns_section(tables),
        ],
        subtitle=f"{run['rows']:,} rows, {run['classes']} classes{of_target(run)}. {protocol(run)}",
    )


def _without_idle_features(tables: Tables) -> Tables:
    """A feature of one level hangs anywhere in the tree, and would only crowd the page."""
    features, pairs, arcs = tables["features"], tables["dependencies"], tables["arcs"]
    used = features[features.levels > 1]
    return {
        **tables,
        "features": used,
        "dependencies": pairs[pairs.a.isin(used.feature) & pairs.b.isin(used.feature)],
        "arcs": arcs[arcs.parent.isin(used.feature) & arcs.child.isin(used.feature)],
    }


def _summary(tables: Tables) -> Grid:
    summary, information = tables["summary"], tables["information"].iloc[0]
    cells, strong = metric_cells(summary, DIAGNOSED_METRICS)
    cells["Bits recovered"] = summary.model.map(information).map(fixed)
    cells["Parameters"] = summary.parameters.map(whole)
    note = (
        "Lower is better for Brier score and log loss. A model recovers the entropy of the class, "
        f"{fixed(information.class_entropy)} bits, less its own log loss in bits."
    )
    return Grid(cells, note=note, strong=strong)


def _dependence(tables: Tables) -> list[Grid | Picture]:
    pairs, names = tables["dependencies"], list(tables["features"].feature)
    if pairs.empty:
        return []
    caption = "Mutual information given the class, which NB takes to be zero. A dot marks an arc of TAN."
    if len(names) > _MOST_MAPPED:
        strongest = set(pd.unique(pairs[["a", "b"]].to_numpy().ravel())[:_MOST_MAPPED])
        caption += f" These are the {len(strongest)} most dependent of {len(names):,} features."
        names = [name for name in names if name in strongest]
    top = pairs.head(_MOST_PAIRS)
    cells = {
        "Column": top.a,
        "With": top.b,
        "Bits": top.cmi.map(fixed),
        "Chance": top.chance.map(fixed),
        "Arc": top.in_tree.map({True: "yes", False: "no"}),
    }
    note = "Chance is the same measure after shuffling each column within the classes."
    return [
        Picture(lambda: figures.heat_map(pairs, names), caption),
        Grid(pd.DataFrame(cells), "The strongest dependencies", note),
    ]


def _arcs(tables: Tables, run: pd.Series) -> list[Grid | Picture | Text]:
    arcs = tables["arcs"]
    if arcs.empty:
        return []
    listed, drawn = _largest(arcs, _MOST_ARCS), _largest(arcs, _MOST_BARS).dropna(subset="log_loss_gain")
    cells = {
        "Parent": listed.parent,
        "Child": listed.child,
        "Bits": listed.cmi.map(fixed),
        "Gain": listed.log_loss_gain.map(lambda gain: fixed(gain, 4, signed=True)),
        "Folds %": listed.chosen.map(lambda share: percent(share, 0)),
    }
    note = (
        "The gain is the rise in held-out log loss when that arc alone is removed, averaged over "
        "the folds whose tree held it. Arcs overlap in what they do, so the gains need not add up."
    )
    blocks: list[Grid | Picture | Text] = [Grid(pd.DataFrame(cells), f"Arcs{_part(listed, arcs)}", note)]
    if len(drawn):
        caption = f"Orange arcs help TAN, and blue ones hurt it{_part(drawn, arcs)}."
        blocks.insert(0, Picture(lambda: figures.gains(drawn), caption))
    caption = "The arcs between features in TAN, fitted on all rows. The thicker the arc, the more bits."
    blocks.append(network_picture(None, arcs, caption, widths=arcs.cmi))
    if arcs.at_chance.any():
        blocks.append(Text(chance_note(arcs, "forest" not in run["model"])))
    return blocks


def _largest(arcs: pd.DataFrame, most: int) -> pd.DataFrame:
    return arcs.loc[arcs.log_loss_gain.abs().fillna(0).nlargest(most).index.sort_values()]


def _part(some: pd.DataFrame, arcs: pd.DataFrame) -> str:
    return f": the {len(some)} of {len(arcs):,} that matter most" if len(some) < len(arcs) else ""


def _thinness(features: pd.DataFrame) -> list[Grid]:
    if features.empty:
        return []
    top = features.sort_values(["thin_rows", "rows_per_cell"], ascending=[False, True]).head(_MOST_FEATURES)
    cells = {
        "Feature": top.feature,
        "Cells": top.cells.map(whole),
        "Rows a cell": top.rows_per_cell.map(lambda rows: fixed(rows, 1)),
        "Empty %": top.empty_cells.map(percent),
        "Thin %": top.thin_rows.map(percent),
        "In NB %": top.thin_rows_nb.map(percent),
    }
    caption = f"The thinnest {len(top)} of {len(features):,} tables" if len(top) < len(features) else ""
    return [Grid(pd.DataFrame(cells), caption, f"Thin is the share of rows in cells of under {THIN_CELL}.")]
