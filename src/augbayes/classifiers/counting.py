"""The settings and steps shared by the models that are a function of count tables."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from augbayes.base.errors import check_choice, notify
from augbayes.classifiers.base import BayesClassifier
from augbayes.classifiers.fitted import Fitted, Networks
from augbayes.classifiers.training import Training
from augbayes.core.counts import Counts, Scope, single_queries
from augbayes.core.network import Network, Table
from augbayes.core.smoothing import UNSMOOTHED, Smoothing
from augbayes.data.coding import Binning, Coding
from augbayes.engines.choice import get_engine
from augbayes.engines.interface import Engine

# Each feature's parents among the features; None for a feature that the model leaves out.
Structure = Sequence[Scope | None]


@dataclass(eq=False, repr=False, kw_only=True)
class CountingClassifier(BayesClassifier):
    """A model supplies `_structures`. The settings are described in `NaiveBayes`."""

    alpha: float = 1.0
    smoothing: str = "alpha"
    prior: str = "empirical"
    binning: str = "mdl"
    bins: int = 5
    missing: str = "marginalize"

    def _structures(self, counts: Counts, names: Sequence[str], engine: Engine) -> Sequence[Structure]:
        """One structure, or several whose posteriors are averaged."""
        raise NotImplementedError

    def _learn(self, training: Training) -> Fitted:
        return self._from_counts(*training.counted(self._binning(), self.n_jobs))

    def _from_counts(self, coding: Coding, counts: Counts) -> Fitted:
        return Networks(coding, self._networks(counts, [column.name for column in coding.columns]))

    def _networks(self, counts: Counts, names: Sequence[str]) -> tuple[Network, ...]:
        engine = get_engine(self.engine)
        return self._estimated(counts, self._structures(counts, names, engine), engine)

    def _estimated(
        self, counts: Counts, structures: Sequence[Structure], engine: Engine
    ) -> tuple[Network, ...]:
        target, classes = len(counts.sizes) - 1, counts.sizes[-1]
        counts.crosses(
            single_queries(len(counts.sizes))
        )  # One pass answers every table without a feature parent.
        members = [
            [(child, () if own is None else (target, *own)) for child, own in enumerate(structure)]
            for structure in structures
        ]
        families = list(dict.fromkeys(family for member in members for family in member))
        tables = dict(zip(families, engine.estimate(counts, families, self._smoothing()), strict=True))
        smoothing = self._prior_smoothing()
        uniform = Table(target, (), np.full(classes, 1 / classes))
        prior = uniform if smoothing is None else engine.estimate(counts, [(target, ())], smoothing)[0]
        return tuple(Network(counts.sizes, (*map(tables.__getitem__, member), prior)) for member in members)

    def _binning(self) -> Binning:
        return Binning(self.binning, self.bins, self.missing)

    def _smoothing(self) -> Smoothing:
        return Smoothing(self.smoothing, self.alpha)

    def _prior_smoothing(self) -> Smoothing | None:
        """None for a uniform prior. BDeu is a prior over the whole network, so it covers the class too."""
        check_choice("class prior", self.prior, ("empirical", "uniform"))
        if self.prior == "uniform":
            return None
        return self._smoothing() if self.smoothing == "bdeu" else UNSMOOTHED


def note_native_structure(engine: Engine, learner: str) -> None:
    if engine.name != "native":
        notify(
            f"bnlearn has no {learner} learner: the native engine chooses the arcs, and R fits the tables."
        )
