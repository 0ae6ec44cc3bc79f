"""AutoBayes: one strong default with nothing to tune."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax, softmax
from sklearn.utils import check_random_state

from augbayes.base.workers import on_threads
from augbayes.classifiers.base import BayesClassifier
from augbayes.classifiers.fitted import Fitted, Vote
from augbayes.classifiers.training import Training
from augbayes.core.ensemble.cases import gather_cases
from augbayes.core.ensemble.pool import Pool, learn_pool
from augbayes.core.ensemble.recipe import Recipe
from augbayes.core.graph import Arc
from augbayes.data.columns import Features
from augbayes.engines.choice import native_only

_BLOCK_ROWS = 1 << 14


@dataclass(frozen=True, eq=False)
class PooledNetworks:
    """The members' log factors are added, so they vote as one."""

    pool: Pool

    def probabilities(self, features: Features, jobs: int | None = None) -> np.ndarray:
        blocks = [
            features.take(slice(row, row + _BLOCK_ROWS)) for row in range(0, features.rows, _BLOCK_ROWS)
        ]
        return np.concatenate(
            on_threads(lambda block: softmax(self.pool.scores(block), axis=1), blocks, jobs)
        )

    def votes(self, features: Features) -> Iterator[Vote]:
        terms = self.pool.terms(features)
        yield Vote(log_softmax(terms.sum(axis=1), axis=1), terms)

    def arcs(self) -> list[Arc]:
        return self.pool.arcs()


@dataclass(eq=False, repr=False, kw_only=True)
class AutoBayes(BayesClassifier):
    """An ensemble of Bayesian network classifiers that weighs its own factors.

    Fourteen random k-dependence networks, each with its own bins, are joined by two linear Gaussian
    networks over the numeric columns. Every factor's weight is fitted on held-out predictions. The
    log odds stay a sum with one term for each feature, which `explain` gives.

    A whole sample weight is the same as repeating the row. Other weights say how much each row matters,
    and are scaled to average one.

    Parameters
    ----------
    random_state : int, default=0
        Seeds the structures and bins.
    numeric, categorical : list of column names or positions, optional
        Override the types that the columns would be given.
    engine : "native" or "auto", default="native"
        bnlearn has no such model.
    n_jobs : int, optional
        Threads. The result is the same for any number.
    """

    random_state: int | None = 0

    _recipe = Recipe()

    def _learn(self, training: Training) -> Fitted:
        native_only(self.engine, "AutoBayes")
        rows = training.rows
        cases = gather_cases(rows.features, rows.labels, len(rows.classes), rows.weights)
        generator = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        return PooledNetworks(learn_pool(cases, self._recipe, generator, self.n_jobs))
