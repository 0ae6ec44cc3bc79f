"""The k-dependence Bayesian classifier."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral

from augbayes.base.errors import AugbayesError
from augbayes.classifiers.counting import CountingClassifier, Structure, note_native_structure
from augbayes.core.counts import Counts
from augbayes.core.dependence import dependence_structure, select_size
from augbayes.engines.interface import Engine

LARGEST_AUTOMATIC_K = 5


@dataclass(eq=False, repr=False)
class KDB(CountingClassifier):
    """The k-dependence Bayesian classifier (Sahami, 1996).

    It takes the parameters of `NaiveBayes`, and this.

    Parameters
    ----------
    k : int or "auto", default=2
        The most feature parents of a feature; 0 is naive Bayes. "auto" chooses k, up to 5, and how
        many of the most informative features to keep, by leave-one-out on the training rows.
    """

    k: int | str = 2

    def _structures(self, counts: Counts, names: Sequence[str], engine: Engine) -> Sequence[Structure]:
        if self.k != "auto" and (not isinstance(self.k, Integral) or self.k < 0):
            raise AugbayesError(f"k is {self.k!r}. Give a whole number, 0 or more, or 'auto'.")
        note_native_structure(engine, "KDB")
        if self.k != "auto":
            return [dependence_structure(counts, int(self.k))[1]]
        order, parents = dependence_structure(counts, LARGEST_AUTOMATIC_K)
        k, kept = select_size(counts, order, parents, self._smoothing(), self._prior_smoothing())
        chosen = set(order[:kept])
        return [[own[:k] if child in chosen else None for child, own in enumerate(parents)]]
