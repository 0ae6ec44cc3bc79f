"""A table's rows as a network sees them: codes and numbers, with any weights and experiments."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from augbayes.base.errors import AugbayesError, check_choice, check_integer, listed, option
from augbayes.base.limits import LEVELS
from augbayes.base.notices import notify
from augbayes.columns.bins import bins_of, quantile_cuts
from augbayes.columns.cell_values import read_columns
from augbayes.columns.column_type import ColumnType, OnUnseen
from augbayes.columns.features import Features, parse_features
from augbayes.columns.levels import check_level_count, distinct_values, spelled_codes
from augbayes.columns.roles import WEIGHT, Role
from augbayes.columns.sample import MISSING, Sample, code_type, with_missing_as
from augbayes.io.cells import Cells, column_labels
from augbayes.io.column_names import find_column
from augbayes.io.frames import one_for_each_row
from augbayes.io.grammar.missing import is_missing_text
from augbayes.io.grammar.numbers import holds_numbers
from augbayes.io.options import Reading, reading_of
from augbayes.networks.io.text_formats import original_levels, original_names
from augbayes.networks.nodes import cuts_of, is_numeric, levels_of, node_position, node_sizes
from augbayes.table.coding import Binning, Coding
from augbayes.table.description import columns_table
from augbayes.table.opener import open_columns
from augbayes.table.schema import names_in
from augbayes.table.source import Source, find_source
from augbayes.table.weights import check_some_weight, checked_weights, kind_of_weights, weight_sums


@dataclass(frozen=True, eq=False)
class NodeRows:
    source: Source
    reading: Reading
    roles: Mapping[str, Role]
    coding: Coding
    sample: Sample

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.coding.columns]

    @property
    def nodes(self) -> list[Hashable]:
        """The names as the user's frame has them, which need not be text."""
        given = self.source.head.given
        labels = {} if given is None else {str(label): label for label in column_labels(given)}
        return [labels.get(name, name) for name in self.names]

    def description(self) -> pd.DataFrame:
        missing = (np.count_nonzero(self.sample.missing(node)) for node in range(len(self.names)))
        return columns_table(self.roles, {column.name: column for column in self.coding.columns}, missing)


def node_rows(
    frame: Any,
    names: Sequence[str] | None = None,
    earlier: Coding | None = None,
    needs_levels: bool = False,
    one_kind: bool = False,
    /,
    numbers: str | None = None,
    bins: int | None = None,
    sample_weight: Any = None,
    weight_kind: str | None = None,
    experiments: Any = None,
    **options: Any,
) -> NodeRows:
    """Of the `names`, or else all columns that can be nodes. An `earlier` coding's levels are kept.

    A method that takes columns of only `one_kind` needs levels if any column has them. The keywords are
    those of `learn_network`.
    """
    check_choice("way to treat numbers", "bins" if numbers is None else numbers, ("gaussian", "bins"))
    check_integer("bins", Binning.bins if bins is None else bins, 2, LEVELS)
    if bins is not None and numbers == "gaussian":
        raise AugbayesError(f"Gaussian nodes have no bins. Give {option('numbers', 'bins')}.")
    reading, special = reading_of(options), {WEIGHT: sample_weight, "experiments": experiments}
    special = {role: name for role, name in special.items() if isinstance(name, str)}
    if earlier is None:
        others = replace(reading, drop=(*reading.drop, *special.values()))
        source, features, roles = open_columns(frame, others, names)
    else:
        source, roles = find_source(frame, reading, {}), {}
        coding, sample = _widened(source.head, earlier, reading)
        features = Features(coding.columns, sample.columns)
    cells = source.head
    weights = _weights(cells, sample_weight, weight_kind, features, reading)
    if earlier is None:
        numeric = [column.name for column in features.columns if column.levels is None]
        needs_levels |= one_kind and any(column.levels for column in features.columns)
        if numeric and needs_levels and numbers is None and bins is None:
            text = f"This method needs levels, so numbers were put in quantile bins: {listed(numeric, 5)}."
            notify(text, columns=numeric, option="numbers")
            numbers = "bins"
        coding = _coding(features, Binning.bins if bins is None and numbers == "bins" else bins, weights)
        sample = _checked(coding, coding.codes(features))
    sample = replace(sample, weights=weights, experiments=_experiments(cells, experiments, coding, sample))
    roles = {**roles, **{find_column(name, cells.columns): Role(role) for role, name in special.items()}}
    sample = sample if weights is None else sample.take(np.flatnonzero(weights))
    return NodeRows(source, reading, roles, coding, sample)


def _coding(features: Features, bins: int | None, weights: np.ndarray | None) -> Coding:
    """With no class to supervise MDL, any bins are quantiles."""
    cuts = tuple(
        None if bins is None or column.levels is not None else quantile_cuts(values, bins, weights)
        for column, values in zip(features.columns, features.values, strict=True)
    )
    return Coding(features.columns, cuts, (False,) * len(cuts))


def _checked(coding: Coding, columns: Sequence[np.ndarray]) -> Sample:
    sizes = node_sizes(coding)
    numbers = {at: np.asarray(own, float) for at, own in enumerate(columns) if not sizes[at]}
    if endless := [coding.columns[at].name for at, own in numbers.items() if np.isinf(own).any()]:
        raise AugbayesError(
            f"A Gaussian node cannot be infinite, as {listed(endless)} is. Blank those cells, or give "
            f"{option('numbers', 'bins')}."
        )
    return Sample(tuple(numbers.get(at, own) for at, own in enumerate(columns)), sizes)


def node_columns(cells: Cells, nodes: Sequence[str], takes_names: bool = True) -> list[str]:
    """What the cells call each node, whose name a network file may have had to change."""
    own = {} if set(nodes) <= set(cells.columns) else original_names(list(cells.columns))
    return names_in(
        cells, [node if own.get(node, node) in nodes else own[node] for node in nodes], takes_names
    )


def _as_spelled(levels: tuple[Any, ...], cells: Cells, name: str) -> tuple[Any, ...]:
    if holds_numbers(column := cells.column(name, "categorical")):
        return levels
    if own := original_levels(levels, distinct_values(column)[0]):
        notify(
            f"In {name!r}, took {listed(own.values(), 5)} for the network's {listed(own, 5)}.", columns=[name]
        )
    return tuple(own.get(level, level) for level in levels)


def rows_in(cells: Cells, coding: Coding, on_unseen: OnUnseen, reading: Reading = Reading()) -> Sample:
    """Rows in a network's own codes. A node with bins takes numbers, or the bins' labels."""
    names, columns = node_columns(cells, [column.name for column in coding.columns]), []
    for node, (name, column) in enumerate(zip(names, coding.columns, strict=True)):
        levels, takes_numbers = tuple(levels_of(coding, node)), is_numeric(coding, node)
        if cuts_of(coding, node) is not None:
            found = [] if holds_numbers(own := cells.column(name, None)) else distinct_values(own)[0]
            spans = {f"({v.left:g}, {v.right:g}]": v for v in found if isinstance(v, pd.Interval)}
            levels = tuple(spans.get(level, level) for level in levels)
            takes_numbers = max(spelled_codes(found, levels), default=MISSING) == MISSING
        elif not takes_numbers:
            levels = _as_spelled(levels, cells, name)
        own_levels, na = None if takes_numbers else levels, (*column.na, *reading.na)
        columns.append(replace(column, levels=own_levels, ordered=False, na=na))
    values = list(parse_features(cells, columns, names, on_unseen).values)
    for node, size in enumerate(node_sizes(coding)):
        if columns[node].levels is None and (cuts := cuts_of(coding, node)) is not None:
            values[node] = bins_of(values[node], cuts, 0, MISSING).astype(code_type(size))
        if coding.missing_level[node]:
            values[node] = with_missing_as(values[node], size - 1)
    return _checked(coding, values)


def _widened(cells: Cells, coding: Coding, reading: Reading) -> tuple[Coding, Sample]:
    """Levels that the network lacks go after its own."""
    new: dict[str, Sequence[Any]] = {}
    sample = rows_in(cells, coding, lambda column, values, _: new.update({column.name: values}), reading)
    if not new:
        return coding, sample

    def widened(column: ColumnType) -> ColumnType:
        added = new[name := column.name]
        if column.levels is None:
            raise AugbayesError(f"{name!r} has no bin {listed(added, 5)}. Give numbers.")
        check_level_count(name, len(levels := (*column.levels, *added)))
        notify(f"{name!r} gains the new levels {listed(added, 5)}.", "unseen", [name])
        return replace(column, levels=levels, ordered=False)

    columns = tuple(widened(column) if column.name in new else column for column in coding.columns)
    coding = replace(coding, columns=columns)
    return coding, rows_in(cells, coding, lambda *_: None, reading)


def _weights(cells: Cells, given: Any, kind: Any, features: Features, reading: Reading) -> np.ndarray | None:
    weights = None
    if isinstance(given := cells.weights if given is None else given, str):
        name = find_column(given, cells.columns)
        weights = checked_weights(read_columns(cells, {name: "numeric"}, reading.na)[name].array)
    elif given is not None:
        weights = checked_weights(one_for_each_row(given, "sample_weight", len(cells)))
    sums, others = weight_sums(weights), Features(features.columns[:-1], features.values[:-1])
    scale = sums.scale(kind_of_weights(kind, sums, others, features.values[-1]))
    if weights is None:
        return None
    check_some_weight(sums.total)
    return weights * scale


def _experiments(cells: Cells, given: Any, coding: Coding, sample: Sample) -> np.ndarray | None:
    """[node, row]. A node whose value is missing is taken to follow its table."""
    if given is None:
        return None
    names = [column.name for column in coding.columns]
    marks = np.zeros((len(names), sample.rows), bool)
    if isinstance(given, Mapping):
        for name, rows in given.items():
            own = pd.Series(one_for_each_row(rows, "experiments", sample.rows)).infer_objects()
            if own.dtype.kind != "b":
                raise AugbayesError(f"{option('experiments')} needs True or False for {name!r} in each row.")
            marks[node_position(name, names)] = own
    elif isinstance(given, str):
        found, codes = distinct_values(cells.column(find_column(given, cells.columns), "categorical"))
        for code, text in enumerate(map(str, found)):
            for name in [text] if text in names else filter(None, map(str.strip, text.split(","))):
                if name in names or not is_missing_text(name):
                    marks[node_position(name, names)] |= codes == code
    else:
        raise AugbayesError(f"Give {option('experiments')} the name of a column, or a dict of nodes.")
    return marks & ~np.array([sample.missing(node) for node in range(len(names))])
