"""A Model: a schema, and frozen arrays that give log joints. Every prediction follows from those."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd

from augbayes.base.workers import on_threads
from augbayes.models.costs import cheapest
from augbayes.models.summary import Summary
from augbayes.networks.graph import Arc
from augbayes.networks.network import CodedNetwork, Fitted
from augbayes.networks.posteriors import log_probabilities_of, normalise
from augbayes.tables.coding import Coding
from augbayes.tables.columns import Column, Features
from augbayes.tables.schema import Schema

# Rows are predicted in chunks of about this many cells. With smaller ones, threads wait for each other.
_CHUNK_CELLS = 1 << 20


class Vote(NamedTuple):
    """One member's part in a prediction. The model's probabilities are proportional to the sum of exp(log).

    `log` is [row, class]. `terms` is [row, each feature and then the prior, class], and sums to `log`
    but for a constant in each row.
    """

    log: np.ndarray
    terms: np.ndarray


class Form(Protocol):
    """The arrays of one kind of model. They are plain values, so that they can be saved."""

    @property
    def prior(self) -> np.ndarray:
        """The probabilities of a row that is impossible in every class."""

    def log_joints(self, features: Features) -> np.ndarray:
        """[class, row]: log P(class, row), but for a constant in each row."""

    def votes(self, features: Features) -> Iterator[Vote]:
        """The log joints split by member and by feature."""

    def arcs(self) -> list[Arc]:
        """The arcs between features, over all members."""

    def single_network(self) -> tuple[CodedNetwork, Coding] | None:
        """None for a mixture of networks."""


@dataclass(frozen=True, eq=False)
class Model:
    schema: Schema
    form: Form
    costs: np.ndarray | None = None  # [truth, label]
    # Only a model that is fitted to be kept has this, and not one from a file of version 1.
    summary: Summary | None = None

    def probabilities(self, features: Features, jobs: int | None = None) -> np.ndarray:
        """[row, class]"""

        def fill(scores: np.ndarray, out: np.ndarray) -> None:
            normalise(scores, self.form.prior, out)

        return self._from_log_joints(fill, features, jobs)

    def log_probabilities(self, features: Features, jobs: int | None = None) -> np.ndarray:
        def fill(scores: np.ndarray, out: np.ndarray) -> None:
            out[:] = log_probabilities_of(scores, self.form.prior)

        return self._from_log_joints(fill, features, jobs)

    def labels(self, probabilities: np.ndarray) -> np.ndarray:
        """Each row's class of least expected cost or, without costs, its likeliest."""
        return self.schema.classes[cheapest(probabilities, self.costs)]

    def named_arcs(self) -> list[tuple[str, str]]:
        names = self.schema.feature_names
        return [(names[parent], names[child]) for parent, child in self.form.arcs()]

    def labelled(self, network: CodedNetwork, coding: Coding) -> Fitted:
        """With the class as the coding's last column."""
        target = Column(self.schema.names[-1], tuple(pd.Series(self.schema.classes)))
        return network, Coding(
            (*coding.columns, target), (*coding.cuts, None), (*coding.missing_level, False)
        )

    def _from_log_joints(
        self, fill: Callable[[np.ndarray, np.ndarray], None], features: Features, jobs: int | None
    ) -> np.ndarray:
        result = np.empty((features.rows, len(self.schema.classes)))
        step = max(_CHUNK_CELLS // max(len(features.columns), 32), 4096)
        chunks = [slice(start, start + step) for start in range(0, features.rows, step)]
        on_threads(lambda rows: fill(self.form.log_joints(features.take(rows)), result[rows]), chunks, jobs)
        return result
