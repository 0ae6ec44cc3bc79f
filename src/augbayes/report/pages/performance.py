"""How well models do on labelled rows: their metrics, curves, costs, calibration and confusion."""

from collections.abc import Sequence

import pandas as pd

from augbayes.base.errors import listed
from augbayes.evaluation.metrics import METRICS, OF_POSITIVE, describe
from augbayes.report.format import formatter, heading, seconds
from augbayes.report.page import Figures, Grid, Picture, Section
from augbayes.studies.study import Tables
from augbayes.studies.verdicts import BASELINE, shown

_MOST_CLASSES_PRICED = 12
figures = Figures("augbayes.report.pages.performance_figures")


def best(values: pd.Series, metric: str) -> float:
    return values.min() if describe(metric).lower_is_better else values.max()


def positive_of(summary: pd.DataFrame) -> str:
    """The positive class in quotes, or nothing."""
    return listed(name[:30] for name in summary.positive.dropna()[:1]) if "positive" in summary else ""


def summary_grids(summary: pd.DataFrame, note: str) -> list[Grid]:
    """The metrics over all classes, with any cost first, and then those of the positive class."""
    apart = [metric for metric in OF_POSITIVE if metric in summary]
    overall = [
        metric for metric in dict.fromkeys(["cost", *METRICS]) if metric in summary and metric not in apart
    ]
    cells, strong = metric_cells(summary, overall)
    cells["Fit time"] = summary.fit_seconds.map(seconds)
    if "cost" in summary:
        note += " Labels minimise expected cost, so majority gives every row the one cheapest label."
    note += " Fit time is a fold's median; work that models share is charged to the first."
    grids = [Grid(cells, note=note, strong=strong)]
    if not apart:
        return grids
    if positive := positive_of(summary):
        caption = f"Finding {positive}"
        note = (
            f"Precision is the share of the rows labelled {positive} that are so. Recall is the share found."
        )
    elif "positive" in summary:
        caption = "Means over the classes"
        note = "--positive (positive= in Python) names one class, and adds its curves."
    else:
        caption = "Finding each set's positive class"
        note = "Where a set has none, the mean over its classes."
    cells, strong = metric_cells(summary, apart)
    return [*grids, Grid(cells, caption, note, strong=strong)]


def metric_cells(summary: pd.DataFrame, metrics: Sequence[str]) -> tuple[pd.DataFrame, list[tuple[int, str]]]:
    """A row for each model, and the cells that are best in their column."""
    cells, strong = {"Model": summary.model.map(shown)}, []
    for metric in metrics:
        name, show = heading(metric), formatter(metric)
        cells[name], leading = summary[metric].map(show), show(best(summary[metric], metric))
        strong += [(position, name) for position, text in enumerate(cells[name]) if text == leading]
    return pd.DataFrame(cells), strong


def sections(tables: Tables) -> list[Section]:
    summary, positive = tables["summary"], positive_of(tables["summary"])
    drawn = {
        name: tables[name][tables[name].model != BASELINE]
        for name in ("curves", "calibration", "confusion")
        if name in tables
    }
    classes = list(dict.fromkeys([*tables["confusion"].truth, *tables["confusion"].label]))
    curves, costs = [], _costs(tables, classes)
    if "curves" in drawn:
        caption = (
            f"Rows are flagged from the highest probability of {positive} down. A dot marks where a model's "
            "own labels stop, and a dashed line is what chance would give."
        )
        marks = _operating_points(drawn["confusion"], summary.positive.iloc[0])
        curves.append(Picture(lambda: figures.curves_figure(drawn["curves"], marks, positive), caption))
    if "cost" in drawn.get("curves", ()):
        caption = (
            f"The cost of labelling a row {positive} when its probability reaches the cut-off. A dot marks a "
            "model's own labels. If its curve is lowest far from the dot, its probabilities are off."
        )
        spent = marks.join(summary.set_index("model").cost)
        baseline = summary.cost[summary.model == BASELINE].item()
        costs.append(
            Picture(lambda: figures.cost_figure(drawn["curves"], spent, baseline, positive), caption)
        )
    calibration = Picture(
        lambda: figures.calibration_figure(drawn["calibration"], positive or "the likeliest class"),
        "Probabilities that can be taken at face value lie on the diagonal. Each dot holds a tenth of the "
        "rows, or more where they tie.",
    )
    confusion = Picture(
        lambda: figures.confusion_figure(drawn["confusion"], classes),
        "Rows, by weight if weights were given and averaged over any repeats. "
        "The shade is the share of the true class.",
    )
    return [
        Section(f"Finding {positive}", curves),
        Section("Cost", costs),
        Section("Calibration", [calibration]),
        Section("Confusion", [confusion]),
    ]


def _costs(tables: Tables, classes: list[str]) -> list[Grid | Picture]:
    if "mistake_costs" not in tables or len(classes) > _MOST_CLASSES_PRICED:
        return []
    costs = tables["mistake_costs"].pivot(index="truth", columns="label", values="cost")
    names = list(dict.fromkeys([*classes, *costs.index, *costs.columns]))
    cells = costs.reindex(index=names, columns=names).fillna(0).map("{:,.10g}".format)
    cells = cells.rename(columns="Labelled {!r}".format).reset_index(names="True class")
    return [Grid(cells, "What each label costs")]


def _operating_points(confusion: pd.DataFrame, positive: str) -> pd.DataFrame:
    """Where each model's own labels lie on the curves."""
    inside, flagged = confusion.truth == positive, confusion.label == positive

    def share(part: pd.Series, whole: pd.Series | bool) -> pd.Series:
        top, bottom = (
            (confusion.weight * rows).groupby(confusion.model).sum() for rows in (part & whole, whole)
        )
        return top / bottom

    return pd.DataFrame(
        {
            "flagged": share(flagged, True),
            "recall": share(flagged, inside),
            "precision": share(inside, flagged),
            "false_positive_rate": share(flagged, ~inside),
        }
    )
