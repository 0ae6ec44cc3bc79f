"""Tree-augmented naive Bayes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.utils import check_random_state

from augbayes.base.errors import check_choice
from augbayes.classifiers.counting import Structure, note_native_structure
from augbayes.classifiers.incremental import IncrementalClassifier
from augbayes.core.counts import Counts, Query, pair_queries
from augbayes.core.graph import Parents
from augbayes.core.information import conditional_information
from augbayes.core.trees import rooted, spanning_forest, spanning_tree
from augbayes.data.columns import column_position
from augbayes.engines.interface import Engine


@dataclass(eq=False, repr=False, kw_only=True)
class TAN(IncrementalClassifier):
    """Tree-augmented naive Bayes (Friedman, Geiger and Goldszmidt, 1997).

    It takes the parameters of `NaiveBayes`, and these.

    Parameters
    ----------
    tree : {"chow-liu", "forest", "averaged", "random"}, default="chow-liu"
        The tree with most conditional mutual information; the forest with the best BIC; the mean
        posterior of the Chow-Liu tree over every root; or an arbitrary tree, as a control.
    root : name or position, default=None
        The feature that arcs point away from. The first, if None.
    random_state : int, default=0
        Seeds the random tree.
    """

    tree: str = "chow-liu"
    root: str | int | None = None
    random_state: int | None = 0

    def _structures(self, counts: Counts, names: Sequence[str], engine: Engine) -> Sequence[Structure]:
        check_choice("kind of tree", self.tree, ("chow-liu", "forest", "averaged", "random"))
        root = 0 if self.root is None else column_position(self.root, names)
        if self.tree == "random":
            weights = np.triu(check_random_state(self.random_state).random((len(names), len(names))), 1)
            return [spanning_tree(weights + weights.T, root)]
        if self.tree == "forest":
            note_native_structure(engine, "forest TAN")
            return [spanning_forest(_bic_gains(counts), root)]
        tree = _chow_liu(counts, root, engine)
        return [rooted(tree, root) for root in range(len(names))] if self.tree == "averaged" else [tree]

    def _queries(self, variables: int) -> list[Query]:
        return pair_queries(variables)


def _chow_liu(counts: Counts, root: int, engine: Engine) -> Parents:
    """The engine's tree, but a constant column, which ties with all, never comes between two others."""
    varies = [size > 1 for size in counts.sizes[:-1]]
    top = root if varies[root] or not any(varies) else varies.index(True)
    tree = engine.tree(counts, top)

    def parent(child: int) -> int:
        [above] = tree[child] if varies[child] else [top]
        while above != top and not varies[above]:
            [above] = tree[above]
        return above

    return rooted(tuple(() if child == top else (parent(child),) for child in range(len(tree))), root)


def _bic_gains(counts: Counts) -> np.ndarray:
    """What an arc between each pair of features would add to the BIC of naive Bayes."""
    free = np.array(counts.sizes[:-1]) - 1
    parameters = counts.sizes[-1] * np.outer(free, free)
    return counts.total * np.log(2) * conditional_information(counts) - parameters * np.log(counts.total) / 2
