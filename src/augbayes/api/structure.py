"""Search for and score a network over all the columns of a table."""

from collections.abc import Hashable

import pandas as pd

from augbayes.counts.rows import RowCounts
from augbayes.counts.store import Counts
from augbayes.engines.choice import get_engine
from augbayes.networks.arcs import GivenArcs, read_arcs
from augbayes.networks.graph import arcs_of, parents_of
from augbayes.networks.scores.registry import GivenScore, Score
from augbayes.networks.search import Search
from augbayes.tables.columns import column_labels
from augbayes.tables.nodes import coded_nodes


def hill_climb(
    frame: pd.DataFrame,
    score: GivenScore = "bic",
    engine: str = "native",
    *,
    iss: float = 1.0,
    tabu: int = 0,
    whitelist: GivenArcs | None = None,
    blacklist: GivenArcs | None = None,
    max_parents: int | None = None,
) -> list[tuple[Hashable, Hashable]]:
    """Learn the arcs of a network over all the columns, as bnlearn's `hc` does.

    Numeric columns are put in five quantile bins, and missing is a level. Both give a warning.
    `learn_network` does the same search and others, and also fits the tables.

    Parameters
    ----------
    frame : DataFrame
        The order of the columns settles ties.
    score : str or callable, default="bic"
        Any score of `learn_network`.
    engine : {"native", "bnlearn", "auto"}, default="native"
    iss : float, default=1.0
        The imaginary sample size of "bde" and "bds".
    tabu : int, default=0
        Above 0, a tabu search with a list of this length.
    whitelist, blacklist : arcs, optional
        Arcs that must, or must not, be present, in any form that `score` takes.
    max_parents : int, optional

    Returns
    -------
    list of (parent, child)
        The arcs, by column name.

    References
    ----------
    Scutari, M. (2010). Learning Bayesian networks with the bnlearn R package. Journal of Statistical
    Software 35.

    Examples
    --------
    >>> import augbayes, pandas as pd
    >>> augbayes.hill_climb(pd.DataFrame({"rain": [0, 1] * 10, "wet": [0, 1] * 10}))
    [('rain', 'wet')]
    """
    goal, chosen, (counts, names) = Score(score, iss), get_engine(engine), _coded(frame)
    lists = read_arcs(whitelist, names), read_arcs(blacklist, names, banned=True)
    parents = chosen.climb(counts, Search(goal, tabu, *lists, max_parents), len(names))
    labels = column_labels(frame)
    return [(labels[parent], labels[child]) for parent, child in arcs_of(parents)]


def score(
    arcs: GivenArcs, frame: pd.DataFrame, method: GivenScore = "bde", iss: float = 1.0, engine: str = "native"
) -> float:
    """Score a network over all the columns, as bnlearn does. Columns are treated as in `hill_climb`.

    Parameters
    ----------
    arcs : list of (parent, child), DataFrame, str, path or Network
        Pairs, text such as "a->b, b->c", a bnlearn model string such as "[a][b|a]", or a file.
    frame : DataFrame
    method : str or callable, default="bde"
        Any score of `learn_network`. Give "bic" for the score that `hill_climb` and `Network.score` take by
        default.
    iss : float, default=1.0
        The imaginary sample size of "bde" and "bds".
    engine : {"native", "bnlearn", "auto"}, default="native"

    Returns
    -------
    float
        In natural logs. Higher is better.

    References
    ----------
    Heckerman, D., Geiger, D. and Chickering, D. (1995). Learning Bayesian networks: the combination of
    knowledge and statistical data. Machine Learning 20.

    Examples
    --------
    >>> import augbayes, pandas as pd
    >>> round(augbayes.score("rain->wet", pd.DataFrame({"rain": [0, 1], "wet": [0, 1]}), "loglik"), 3)
    -1.386
    """
    goal, chosen, (counts, names) = Score(method, iss), get_engine(engine), _coded(frame)
    return float(chosen.score(counts, parents_of(read_arcs(arcs, names), len(names)), goal).sum())


def _coded(frame: pd.DataFrame) -> tuple[Counts, list[str]]:
    coding, sample = coded_nodes(frame)
    return RowCounts(sample), [column.name for column in coding.columns]
