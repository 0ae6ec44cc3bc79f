"""Naive Bayes."""

from collections.abc import Sequence
from dataclasses import dataclass

from augbayes.classifiers.counting import Structure
from augbayes.classifiers.incremental import IncrementalClassifier
from augbayes.core.counts import Counts, Query, single_queries
from augbayes.engines.interface import Engine


@dataclass(eq=False, repr=False, kw_only=True)
class NaiveBayes(IncrementalClassifier):
    """Naive Bayes: the class is the only parent of each feature.

    Parameters
    ----------
    alpha : float, default=1.0
        The strength of the smoothing, in rows.
    smoothing : {"alpha", "bdeu", "hierarchical", "none"}, default="alpha"
        Add `alpha` to each cell; spread it over each table; spend it on the estimate made with one
        parent fewer; or use maximum likelihood.
    prior : {"empirical", "uniform"}, default="empirical"
        The class prior.
    binning : {"mdl", "quantile"}, default="mdl"
        How numeric columns are cut into bins.
    bins : int, default=5
        The number of quantile bins.
    missing : {"marginalize", "category"}, default="marginalize"
        Sum missing values out, or make missing a level.
    numeric, categorical : list of names or positions, default=None
        Columns whose type is not to be inferred.
    engine : {"native", "bnlearn", "auto"}, default="native"
        What learns the arcs and tables.
    n_jobs : int, default=None
        Threads. The result is the same for any number.
    """

    def _structures(self, counts: Counts, names: Sequence[str], engine: Engine) -> Sequence[Structure]:
        return [[()] * len(names)]

    def _queries(self, variables: int) -> list[Query]:
        return single_queries(variables)
