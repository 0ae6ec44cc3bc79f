"""Naive Bayes with arcs between the features found by hill climbing."""

from collections.abc import Sequence
from dataclasses import dataclass

from augbayes.classifiers.counting import CountingClassifier, Structure
from augbayes.core.counts import Counts
from augbayes.core.graph import NamedArcs, numbered_arcs, parents_of
from augbayes.core.scores import Score
from augbayes.core.search import Search
from augbayes.engines.interface import Engine


@dataclass(eq=False, repr=False, kw_only=True)
class HillClimbedNB(CountingClassifier):
    """Ong's model: hill climbing on the features alone, and then an arc from the class to each.

    It takes the parameters of `NaiveBayes`, and these.

    Parameters
    ----------
    criterion : {"bic", "aic", "bde", "k2", "loglik"}, default="bic"
        The score that the search climbs.
    iss : float, default=1.0
        The imaginary sample size of "bde".
    tabu : int, default=0
        The length of the tabu list; 0 is plain hill climbing.
    whitelist, blacklist : list of (parent, child), default=None
        Arcs that must, or must not, be present.
    max_parents : int, default=None
        The most feature parents that the search gives a feature.
    arcs : list of (parent, child), default=None
        Use these arcs, and do not search.
    """

    criterion: str = "bic"
    iss: float = 1.0
    tabu: int = 0
    whitelist: NamedArcs | None = None
    blacklist: NamedArcs | None = None
    max_parents: int | None = None
    arcs: NamedArcs | None = None

    def _structures(self, counts: Counts, names: Sequence[str], engine: Engine) -> Sequence[Structure]:
        if self.arcs is not None:
            return [parents_of(numbered_arcs(self.arcs, names), len(names))]
        lists = numbered_arcs(self.whitelist, names), numbered_arcs(self.blacklist, names)
        search = Search(Score(self.criterion, self.iss), self.tabu, *lists, self.max_parents)
        return [engine.climb(counts, search, len(names))]
