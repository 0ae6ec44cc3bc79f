"""What learning leaves behind. Each form holds only arrays and plain values, so that it can be saved."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np
from scipy.special import logsumexp

from augbayes.core.graph import Arc, arcs_of
from augbayes.core.inference import Inference
from augbayes.core.network import Network
from augbayes.core.one_dependence import OneDependence
from augbayes.data.coding import Coding
from augbayes.data.columns import Features

# Stands for the log of zero in an explanation, so that its sums stay finite.
LOG_OF_ZERO = -10_000.0


class Vote(NamedTuple):
    """One member's part in a prediction. The model's probabilities are proportional to the sum of exp(log).

    `log` is [row, class]. `terms` is [row, each feature and then the prior, class], and sums to `log`
    but for a constant in each row.
    """

    log: np.ndarray
    terms: np.ndarray


class Fitted(Protocol):
    def probabilities(self, features: Features, jobs: int | None = None) -> np.ndarray:
        """[row, class]"""

    def votes(self, features: Features) -> Iterator[Vote]: ...

    def arcs(self) -> list[Arc]:
        """The arcs between features, over all members."""


@dataclass(frozen=True, eq=False)
class Networks:
    """One network, or the mean posterior of several. The class is the last variable, and has no parents."""

    coding: Coding
    members: tuple[Network, ...]

    @cached_property
    def _inferences(self) -> list[Inference]:
        return [Inference(member, len(member.sizes) - 1) for member in self.members]

    def probabilities(self, features: Features, jobs: int | None = None) -> np.ndarray:
        codes = self.coding.codes(features)
        first, *others = self._inferences
        total = first.posterior(codes, jobs)
        for inference in others:
            total += inference.posterior(codes, jobs)
        return total / len(self.members) if others else total

    def votes(self, features: Features) -> Iterator[Vote]:
        codes = self.coding.codes(features)
        return (_posterior_vote(inference.terms(codes)) for inference in self._inferences)

    def arcs(self) -> list[Arc]:
        arcs = (arc for member in self.members for arc in arcs_of(member.parents))
        return [arc for arc in dict.fromkeys(arcs) if arc[0] < len(self.coding.columns)]


@dataclass(frozen=True, eq=False)
class SummedNetworks:
    """AODE, whose members' joint probabilities are summed."""

    coding: Coding
    tables: OneDependence

    def probabilities(self, features: Features, jobs: int | None = None) -> np.ndarray:
        return self.tables.posterior(self.coding.codes(features), jobs)

    def votes(self, features: Features) -> Iterator[Vote]:
        codes = self.coding.codes(features)
        unanswered = np.isnan(self.tables.answers(codes)[:, :1])
        for parent in range(len(codes)):
            terms = np.maximum(Inference(self.tables.member(parent), len(codes)).terms(codes), LOG_OF_ZERO)
            absent = unanswered | self.tables.sits_out(parent, codes[parent])[:, None]
            yield Vote(terms.sum(axis=1) + LOG_OF_ZERO * absent, terms)
        naive = _posterior_vote(Inference(self.tables.naive, len(codes)).terms(codes))
        yield Vote(naive.log + 100 * LOG_OF_ZERO * ~unanswered, naive.terms)

    def arcs(self) -> list[Arc]:
        features = range(len(self.coding.columns))
        return [(parent, child) for parent in features for child in features if parent != child]


def _posterior_vote(terms: np.ndarray) -> Vote:
    impossible = np.isneginf(terms.sum(axis=1)).all(axis=1)
    terms[impossible, :-1] = 0.0  # Such a row is given the prior.
    terms = np.maximum(terms, LOG_OF_ZERO)
    joint = terms.sum(axis=1)
    return Vote(joint - logsumexp(joint, axis=1, keepdims=True), terms)
