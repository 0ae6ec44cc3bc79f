"""Search for and score a network over all the columns of a table."""

from collections.abc import Hashable

import pandas as pd

from augbayes.base.errors import AugbayesError
from augbayes.core.graph import arcs_of, parents_of
from augbayes.core.row_counts import RowCounts
from augbayes.core.scores import Score
from augbayes.core.search import Search
from augbayes.data.coding import Encoded, encode_frame
from augbayes.data.columns import column_labels
from augbayes.engines.choice import get_engine
from augbayes.studies.encoding import tell_coding
from augbayes.studies.structures import Structure, read_arcs


def hill_climb(
    frame: pd.DataFrame,
    score: str = "bic",
    engine: str = "native",
    *,
    iss: float = 1.0,
    tabu: int = 0,
    whitelist: Structure | None = None,
    blacklist: Structure | None = None,
    max_parents: int | None = None,
) -> list[tuple[Hashable, Hashable]]:
    """Learn a network as bnlearn's `hc` does, and return its arcs as (parent, child) column names.

    `score` is "loglik", "k2", "bde", "aic" or "bic", and `iss` is the imaginary sample size of "bde".
    `tabu` above 0 makes it a tabu search with a list of that length. Arcs in `whitelist` are always
    present, and those in `blacklist` never. The order of the columns settles ties.

    Numeric columns are put in five quantile bins, and missing is a level; both give a warning.
    """
    goal, chosen, encoded = Score(score, iss), get_engine(engine), _encode(frame)
    lists = read_arcs(whitelist, encoded.names), read_arcs(blacklist, encoded.names)
    parents = chosen.climb(
        RowCounts(encoded.sample), Search(goal, tabu, *lists, max_parents), len(encoded.names)
    )
    labels = column_labels(frame)
    return [(labels[parent], labels[child]) for parent, child in arcs_of(parents)]


def score(
    arcs: Structure, frame: pd.DataFrame, method: str = "bde", iss: float = 1.0, engine: str = "native"
) -> float:
    """The score of a network over all the columns, as bnlearn defines it: natural logs, higher is better.

    `arcs` is a list of (parent, child) names, a bnlearn model string such as "[a][b|a]", or the path of a
    BIF file or of a list of arcs. The methods, and the treatment of columns, are those of `hill_climb`.
    """
    goal, chosen, encoded = Score(method, iss), get_engine(engine), _encode(frame)
    parents = parents_of(read_arcs(arcs, encoded.names), len(encoded.names))
    return float(chosen.score(RowCounts(encoded.sample), parents, goal).sum())


def _encode(frame: pd.DataFrame) -> Encoded:
    if not isinstance(frame, pd.DataFrame):
        raise AugbayesError("The data is not a table in memory. Give a pandas DataFrame.")
    encoded = encode_frame(frame)
    tell_coding(encoded, "quantile")
    return encoded
