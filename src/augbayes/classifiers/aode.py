"""Averaged one-dependence estimators."""

from dataclasses import dataclass

from augbayes.classifiers.fitted import Fitted, SummedNetworks
from augbayes.classifiers.incremental import IncrementalClassifier
from augbayes.core.counts import Counts, Query, pair_queries
from augbayes.core.one_dependence import one_dependence
from augbayes.data.coding import Coding
from augbayes.engines.choice import native_only


@dataclass(eq=False, repr=False, kw_only=True)
class AODE(IncrementalClassifier):
    """Averaged one-dependence estimators (Webb, Boughton and Wang, 2005).

    Each feature in turn is a parent of all the others, and the joint probabilities are averaged.
    It takes the parameters of `NaiveBayes`.
    """

    def _from_counts(self, coding: Coding, counts: Counts) -> Fitted:
        engine = native_only(self.engine, "AODE")
        counts.crosses(self._queries(len(counts.sizes)))
        [naive] = self._estimated(counts, [[()] * len(coding.columns)], engine)
        return SummedNetworks(coding, one_dependence(counts, naive, self._smoothing()))

    def _queries(self, variables: int) -> list[Query]:
        return pair_queries(variables)
