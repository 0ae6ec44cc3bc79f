"""Pictures of a fitted model and of its explanations, and its view in a notebook."""

from collections import defaultdict
from collections.abc import Collection
from html import escape
from math import comb, prod
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from augbayes.base.errors import AugbayesError, notify
from augbayes.models.auto.learner import PooledNetworks
from augbayes.models.auto.pool import Pool
from augbayes.models.averaged import SummedNetworks
from augbayes.models.conditional_gaussian import ConditionalGaussian
from augbayes.models.costs import cheapest
from augbayes.models.explanation import LEADING_COLUMNS, explanation, sides_of
from augbayes.models.forms import LOG_OF_ZERO, Networks
from augbayes.models.learners.hnb import HiddenParents
from augbayes.models.learners.wanbia import WeightedNaive
from augbayes.models.model import Model
from augbayes.models.one_dependence import OneDependence
from augbayes.networks.graph import Arc, arcs_of, under_class
from augbayes.networks.network import AnyCPT, Fitted, SparseCPT, rows_at
from augbayes.report.drawing.contributions import Explained, contributions_figure
from augbayes.report.drawing.networks import network_figure
from augbayes.report.drawing.style import data_uri, shortened
from augbayes.tables.columns import Features

PLOTTED_ROWS = 6
_DRAWN_FEATURES, _PAIRS = 60, 10
_TABLES, _TABLE_ROWS, _TABLE_COLUMNS = 30, 24, 12


def explanation_figure(
    model: Model, features: Features, index: pd.Index, toward: int | None = None
) -> Figure:
    if not features.rows:
        raise AugbayesError("There are no rows to plot. Give at least one.")
    if features.rows > PLOTTED_ROWS:
        notify(f"The plot shows the first {PLOTTED_ROWS} rows.")
    features, index = features.take(slice(PLOTTED_ROWS)), index[:PLOTTED_ROWS]
    table = explanation(model, features, index, toward)
    probabilities = model.probabilities(features)
    certainty = probabilities[np.arange(features.rows), cheapest(probabilities, model.costs)]
    parts = table.iloc[:, len(LEADING_COLUMNS) - 1 :].to_numpy()
    rows = []
    for row, (predicted, runner_up) in enumerate(zip(table.iloc[:, 0], table.iloc[:, 1], strict=True)):
        title = f"Row {shortened(index[row], 12)}: {shortened(predicted, 16)}, p = {certainty[row]:.3f}"
        cells = [_cell(features, position, row) for position in range(len(model.schema.columns))]
        sides = (str(predicted), str(runner_up)) if toward is None else sides_of(model, toward)
        rows.append(Explained(title, *sides, cells, parts[row, 1:], parts[row, 0]))
    return contributions_figure(rows, decisive=-LOG_OF_ZERO / 100)


def _cell(features: Features, position: int, row: int) -> str:
    column, value = features.columns[position], features.values[position][row]
    if np.isnan(value) if column.levels is None else value < 0:
        return f"{shortened(column.name, 20)} unknown"
    shown = f"{value:.6g}" if column.levels is None else column.levels[value]
    return f"{shortened(column.name, 20)} = {shortened(shown, 14)}"


def model_html(model: Model, heading: str) -> str:
    """The size of this is bounded, whatever that of the model."""
    schema = model.schema
    features, target = len(schema.columns), schema.names[-1]
    blocks = [
        f"<p><code>{escape(shortened(heading, 300))}</code></p>",
        _note(
            f"Predicts {shortened(target, 60)} ({len(schema.classes):,} classes) from {features:,} features."
        ),
    ]
    form = model.form
    if isinstance(form, Networks):
        blocks += _network_blocks(model.labelled(form.members[0], form.coding), len(form.members))
    elif isinstance(form, SummedNetworks):
        blocks += _summed_blocks(model, form)
    elif isinstance(form, WeightedNaive):
        blocks += _network_blocks(model.labelled(form.naive, form.coding), 1)
        blocks.append(_details("The weights", {"feature": schema.feature_names, "weight": form.weights}))
    elif isinstance(form, HiddenParents):
        blocks += _hidden_blocks(schema.names, form.weights)
    elif isinstance(form, ConditionalGaussian):
        blocks += _gaussian_blocks(model, form)
    elif isinstance(form, PooledNetworks):
        blocks += _pool_blocks(model.schema.names, form.pool)
    # These classes keep a notebook from reading text between two $ as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(blocks)}</div>'


def _note(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def _network_blocks(named: Fitted, members: int) -> list[str]:
    network, coding = named
    *tables, prior = network.tables
    idle = [variable for variable, size in enumerate(network.sizes) if size == 1]
    return [
        _note(f"A mixture of {members:,} networks, of which this is the first.") * (members > 1),
        _picture(tuple(column.name for column in coding.columns), arcs_of(network.parents), idle),
        *(_table(named, table) for table in (prior, *tables[:_TABLES])),
        _note(f"And {len(tables) - _TABLES:,} more tables.") * (len(tables) > _TABLES),
    ]


def _summed_blocks(model: Model, form: SummedNetworks) -> list[str]:
    features, order = len(model.schema.columns), 1 if form.two is None else 2
    if order == 1 and isinstance(form.tables, OneDependence):
        return _network_blocks(model.labelled(form.tables.first_member(), form.coding), features)
    first = tuple(tuple(range(min(child, order))) for child in range(features))
    return [
        _note(f"A mixture of {comb(features, order):,} networks, of which this is the first."),
        _picture(model.schema.names, arcs_of(under_class(first))),
    ]


def _hidden_blocks(names: tuple[str, ...], weights: np.ndarray) -> list[str]:
    heaviest = tuple((int(own.argmax()),) * bool(own.any()) for own in weights)
    parents = [names[own[0]] if own else "" for own in heaviest]
    return [
        _note("Each feature has the class as a parent, and a hidden one that blends all the other features."),
        _picture(names, arcs_of(under_class(((),) * len(weights)))),
        _details(
            "The largest weights", {"feature": names[:-1], "parent": parents, "weight": weights.max(axis=1)}
        ),
    ]


def _gaussian_blocks(model: Model, form: ConditionalGaussian) -> list[str]:
    names, numeric = model.schema.names, {each.child: each for each in form.gaussians}
    named = model.labelled(form.network, form.coding)
    blocks = [_picture(names, arcs_of(under_class(form.parents))), _table(named, form.network.tables[-1])]
    for child, parents in enumerate(form.parents[:_TABLES]):
        if child not in numeric:
            blocks.append(_table(named, form.network.tables[child]))
        elif numeric[child].scale < np.inf:
            levels, classes = np.divmod(np.arange(numeric[child].variances.size), len(model.schema.classes))
            given = {names[-1]: model.schema.classes[classes]}
            given |= {
                names[own]: np.array(form.coding.labels(own))[levels] for own in parents if own not in numeric
            }
            title = f"{names[child]} given {', '.join(names[own] for own in (-1, *parents))}"
            blocks.append(_details(title, given | form.coefficients(child)))
    return blocks


def _details(title: str, columns: dict[str, Any]) -> str:
    frame = pd.DataFrame(columns)
    shown = frame.head(_DRAWN_FEATURES).map(
        lambda cell: cell if isinstance(cell, float) else shortened(cell, 40)
    )
    cut = _note(f"{len(shown)} of {len(frame):,} rows.") * (len(shown) < len(frame))
    return f"<details><summary>{escape(shortened(title, 120))}</summary>{_html(shown)}{cut}</details>"


def _pool_blocks(names: tuple[str, ...], pool: Pool) -> list[str]:
    """The members hold weighted logs, not probabilities, so their shares are shown instead."""
    members = [
        {"member": kind, "share": share, "arcs between features": len(member.arcs())}
        for kind, own in (("binned", pool.discrete), ("Gaussian", pool.gaussian), ("trees", pool.trees))
        for share, member in own
    ]
    held: dict[Arc, float] = defaultdict(float)
    for share, member in pool.discrete:
        for arc in member.arcs():
            held[min(arc), max(arc)] += share
    pairs = {
        (names[a], names[b]): held[a, b] for a, b in sorted(held, key=held.__getitem__, reverse=True)[:_PAIRS]
    }
    nodes = dict.fromkeys(name for pair in pairs for name in pair)
    blocks = [_note(f"A mixture of {len(members)} members.")]
    if pairs:
        about = "These are the pairs of features that its binned members join most; thicker is more often."
        about += " Its Gaussian members and its trees are not drawn." * bool(pool.gaussian or pool.trees)
        figure = network_figure(nodes, pairs, widths=pairs.values(), undirected=pairs, dashed=False)
        blocks += [_note(about), _image(figure)]
    return [*blocks, f"<details><summary>The members</summary>{_html(pd.DataFrame(members))}</details>"]


def _picture(names: tuple[str, ...], arcs: list[Arc], idle: Collection[int] = ()) -> str:
    *features, target = names
    nodes = [*features[:_DRAWN_FEATURES], target]
    named = [(names[parent], names[child]) for parent, child in arcs]
    drawn = [arc for arc in named if set(arc) <= set(nodes)]
    empty = [arc for arc in drawn if target not in arc and any(names[each] in arc for each in idle)]
    key = _note("A dotted orange arc joins a column of one bin, and so carries nothing.") * bool(empty)
    cut = _note(f"Only the first {_DRAWN_FEATURES} features are drawn; arcs_ lists every arc.")
    return (
        _image(network_figure(nodes, drawn, target=target, doubtful=empty))
        + key
        + cut * (len(nodes) < len(names))
    )


def _image(figure: Figure) -> str:
    return f'<img alt="The network" style="max-width: 100%" src="{data_uri(figure)}">'


def _html(frame: pd.DataFrame) -> str:
    return frame.to_html(index=False, border=0, float_format="{:.3g}".format)


def _table(named: Fitted, table: AnyCPT) -> str:
    network, coding = named
    sizes, names = network.sizes, [shortened(column.name, 40) for column in coding.columns]
    labels = {variable: coding.labels(variable) for variable in (*table.parents, table.child)}
    shape = [sizes[parent] for parent in table.parents]
    # Most rows of a sparse table only repeat its fallback.
    keys = (
        table.keys[:_TABLE_ROWS] if isinstance(table, SparseCPT) else np.arange(min(prod(shape), _TABLE_ROWS))
    )
    cells = rows_at(table, keys, table.parents, sizes)[:, :_TABLE_COLUMNS]
    codes = np.unravel_index(keys, shape) if shape else ()
    given = [
        pd.Series([shortened(labels[parent][code], 40) for code in own], name=names[parent])
        for parent, own in zip(table.parents, codes, strict=True)
    ]
    levels = [shortened(label, 40) for label in labels[table.child][:_TABLE_COLUMNS]]
    frame = pd.concat([*given, pd.DataFrame(cells, columns=levels)], axis=1)
    parents = ", ".join(names[parent] for parent in table.parents)
    title = f"P({names[table.child]}{' | ' if parents else ''}{parents})"
    whole = prod(shape), sizes[table.child]
    cut = f"{len(cells)} of {whole[0]:,} rows and {len(levels)} of {whole[1]:,} levels."
    body = _html(frame) + _note(cut) * (cells.shape != whole)
    return f"<details><summary>{escape(title)}</summary>{body}</details>"
