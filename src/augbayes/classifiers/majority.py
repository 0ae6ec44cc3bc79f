"""The baseline that every model should beat."""

from collections.abc import Sequence
from dataclasses import dataclass

from augbayes.classifiers.counting import CountingClassifier, Structure
from augbayes.core.counts import Counts
from augbayes.engines.interface import Engine


@dataclass(eq=False, repr=False, kw_only=True)
class Majority(CountingClassifier):
    """Gives every row the class frequencies of training, and so predicts the commonest class."""

    def _structures(self, counts: Counts, names: Sequence[str], engine: Engine) -> Sequence[Structure]:
        return [[None] * len(names)]
