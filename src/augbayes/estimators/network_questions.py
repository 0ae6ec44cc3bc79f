"""The part of the public Network that answers questions."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from augbayes.base.errors import AugbayesError, check_integer, listed, plural
from augbayes.base.limits import check_cells
from augbayes.base.notices import notify
from augbayes.columns.column_type import ColumnType
from augbayes.columns.levels import distinct_values, level_codes
from augbayes.columns.sample import Sample
from augbayes.estimators.network_graph import NetworkGraph
from augbayes.io.frames import as_frame, is_path
from augbayes.io.grammar.missing import is_missing_text
from augbayes.io.options import Reading
from augbayes.networks.inference.completing import imputed, log_likelihoods
from augbayes.networks.inference.questions import Question
from augbayes.networks.node_rows import node_columns, rows_in
from augbayes.networks.nodes import cuts_of, is_numeric, is_several, levels_of, limit_of, said_of, values_of
from augbayes.table.coding import Coding
from augbayes.table.reading import table_of
from augbayes.table.source import find_source

Said = Mapping[Any, Any] | None


class NetworkQuestions(NetworkGraph):
    def query(
        self, node: Hashable, given: Said = None, do: Said = None, *, seed: int | None = 0
    ) -> pd.Series:
        """Give a node's distribution. It is exact, unless a warning gives the error of sampling.

        Parameters
        ----------
        node : name
        given : dict, optional
            What is known of some nodes: a value, a list of levels, or a range such as (2, None).
            A number finds its bin, and None is unknown.
        do : dict, optional
            Values that are set from outside, and so say nothing of their nodes' causes.
        seed : int or None, default=0
            For any sampling.

        Returns
        -------
        Series
            A probability for each level, or a numeric node's mean and sd.
        """
        question, at, coding = self._question(given, do, seed), self._position(node), self._tables()[1]
        if at in question.known:
            raise AugbayesError(
                f"{self._names[at]!r} is both asked about and given. Leave it out of the evidence."
            )
        labels = ["mean", "sd"] if is_numeric(coding, at) else levels_of(coding, at)
        name = "value" if is_numeric(coding, at) else "probability"
        return pd.Series(question.distribution(at), pd.Index(labels, name=self.nodes[at]), name=name)

    def probability(self, event: Said, given: Said = None, do: Said = None, *, seed: int | None = 0) -> float:
        """Give the probability that several things hold together.

        Parameters
        ----------
        event : dict
            For some nodes, a level, a list of levels, or a range as a pair. None leaves an end open.
        given, do, seed
            As in `query`.

        Returns
        -------
        float
        """
        coding = self._tables()[1]
        limits = {node: limit_of(coding, node, value) for node, value in said_of(coding, event, "the event")}
        return self._question(given, do, seed).probability(limits)

    def most_probable(
        self, given: Said = None, do: Said = None, *, seed: int | None = 0
    ) -> dict[Hashable, Any]:
        """Give the levels of all the other nodes that are most probable together.

        Parameters
        ----------
        given, do, seed
            As in `query`.

        Returns
        -------
        dict
            A numeric node has its mean, given those levels.
        """
        coding = self._tables()[1]
        return {
            self.nodes[at]: float(value) if is_numeric(coding, at) else levels_of(coding, at)[int(value)]
            for at, value in self._question(given, do, seed).most_probable().items()
        }

    def sample(self, rows: int, seed: int | None = 0, *, given: Said = None, do: Said = None) -> pd.DataFrame:
        """Draw independent rows.

        Parameters
        ----------
        rows : int
        seed : int or None, default=0
            The same seed gives the same rows.
        given, do
            As in `query`.

        Returns
        -------
        DataFrame
            A Categorical for each discrete node.
        """
        question, coding = self._question(given, do, seed), self._tables()[1]
        check_integer("rows", rows, 0)
        check_cells(rows * sum(1 / 8 if size else 1 for size in question.network.sizes), "The sample")
        columns = [
            own
            if is_numeric(coding, at)
            else pd.Categorical.from_codes(own, levels_of(coding, at), coding.columns[at].ordered)
            for at, own in enumerate(question.sample(rows).columns)
        ]
        return pd.DataFrame(dict(zip(self.nodes, columns, strict=True)))

    def impute(self, frame: Any, *, seed: int | None = 0) -> pd.DataFrame:
        """Fill each missing cell with its most probable level, or its mean, given the rest of its row.

        Parameters
        ----------
        frame : DataFrame or path
            It has a column for each node.
        seed : int or None, default=0

        Returns
        -------
        DataFrame
            A copy. Other columns, and cells that hold a value, are as they were.
        """
        network, coding = self._tables()
        frame, labels, sample, unseen = self._rows(frame, seed, "taken as unknown")
        filled, frame = imputed(network, sample, seed), frame.copy()
        for at, label in enumerate(labels):
            gaps = (sample.missing(at) | frame[label].isna().to_numpy()) & ~unseen[at]
            if gaps.any() and coding.columns[at].levels != () and not coding.missing_level[at]:
                held = ~gaps & ~unseen[at]
                frame[label] = _filled(frame[label], gaps, held, filled.columns[at], coding, at)
        return frame

    def log_likelihood(self, frame: Any, *, seed: int | None = 0) -> pd.Series:
        """Give the log of each row's probability, or density, with its missing cells summed out.

        Parameters
        ----------
        frame, seed
            As in `impute`.

        Returns
        -------
        Series
        """
        frame, _, sample, unseen = self._rows(frame, seed, "the probability is 0")
        logs = np.where(unseen.any(axis=0), -np.inf, log_likelihoods(self._tables()[0], sample, seed))
        return pd.Series(logs, frame.index, name="log_likelihood")

    def _question(self, given: Said, do: Said, seed: int | None) -> Question:
        network, coding = self._tables()
        check_integer("seed", 0 if seed is None else seed, 0)
        said, done = dict(said_of(coding, given, "the evidence")), dict(said_of(coding, do, "do"))
        limits = {at: limit_of(coding, at, said.pop(at)) for at in list(said) if is_several(said[at])}
        if several := [self.nodes[node] for node in done if is_several(done[node])]:
            raise AugbayesError(f"do sets {listed(several)} to several values. Give one.")
        known, forced = values_of(coding, said), values_of(coding, done)
        if both := [self.nodes[node] for node in forced if node in known or node in limits]:
            raise AugbayesError(f"{listed(both)} is both given and set by do. Choose one.")
        return Question(network, known, limits, seed).doing(forced)

    def _rows(
        self, frame: Any, seed: int | None, fate: str
    ) -> tuple[pd.DataFrame, list[Any], Sample, np.ndarray]:
        """The frame, its label for each node, its codes, and [node, row]: whether a level is unknown."""
        check_integer("seed", 0 if seed is None else seed, 0)
        cells = find_source(frame, Reading(), {}).head
        names = node_columns(cells, self._names, takes_names=False)
        unseen = np.zeros((len(self.nodes), len(cells)), bool)
        columns = zip(names, self._tables()[1].columns, strict=True)
        like_gaps = tuple(name for name, column in columns if any(map(is_missing_text, column.levels or ())))
        frame = table_of(cells, Reading(categorical=like_gaps)) if is_path(frame) else as_frame(frame)
        own = dict(zip(cells.columns, frame.columns, strict=True)) if cells.given is not None else {}

        def note(column: ColumnType, values: Sequence[Any], rows: int) -> None:
            at = self._position(column.name)
            found, codes = distinct_values(cells.column(names[at], "categorical"))
            unseen[at] = np.isin(codes, level_codes(values, found))
            text = f"{column.name!r} has no level {listed(values, 5)}, in {plural(rows, 'row')}: {fate}."
            notify(text, "unseen", [column.name])

        return frame, [own.get(name, name) for name in names], rows_in(cells, self._tables()[1], note), unseen


def _filled(
    column: pd.Series, gaps: np.ndarray, held: np.ndarray, values: np.ndarray, coding: Coding, node: int
) -> pd.Series:
    """A level is spelled as the column spells it. Among numbers a bin is its median, or else its edge."""
    if is_numeric(coding, node):
        return column.astype(float if is_numeric_dtype(column) else object).mask(gaps, values).infer_objects()
    known, spelled = column[held].groupby(values[held]), dict(enumerate(levels_of(coding, node)))
    if (cuts := cuts_of(coding, node)) is not None and is_numeric_dtype(column) and len(known):
        spelled = dict(enumerate([*cuts, np.nextafter(cuts.max(initial=-np.inf), np.inf)]))
        spelled |= known.quantile(interpolation="lower").to_dict()
    else:
        spelled |= known.first().to_dict()
    cells = column.to_numpy(object, copy=True)
    cells[gaps] = [spelled[code] for code in values[gaps].tolist()]
    whole = pd.Series(cells, column.index).infer_objects()
    if isinstance(column.dtype, pd.CategoricalDtype):
        added = whole[~whole.isin(column.cat.categories)].unique()
        return whole.astype(column.cat.add_categories(added).dtype)
    return whole.astype(column.dtype) if set(values[gaps].tolist()) <= set(known.groups) else whole
