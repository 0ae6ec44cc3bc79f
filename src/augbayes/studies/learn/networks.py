"""Learn a network over all the columns of a table, or read one."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from inspect import signature
from pathlib import Path
from typing import Any

from pandas.api.types import is_list_like

from augbayes.base.errors import AugbayesError, check_choice, listed, option
from augbayes.base.notices import notify
from augbayes.columns.sample import Sample
from augbayes.engines.choice import get_engine
from augbayes.engines.interface import Engine
from augbayes.estimators.any_arcs import banned_arcs, best_graph, naming
from augbayes.estimators.network import Network, network_of_fitted, network_of_graph
from augbayes.io.options import Reading
from augbayes.networks.fitting.numeric_causes import numeric_causes
from augbayes.networks.graph import Arc, parents_of
from augbayes.networks.io.arcs import GivenArcs, describe, is_file, read_arcs
from augbayes.networks.node_rows import NodeRows, node_rows, rows_in
from augbayes.networks.nodes import node_position
from augbayes.networks.scores.registry import GivenScore, Score
from augbayes.networks.search.settings import PAIRWISE, Search
from augbayes.networks.smoothing import Smoothing
from augbayes.table.source import find_source


@dataclass(frozen=True, eq=False)
class Learning(NodeRows):
    """A table's rows, and how to learn a network from them."""

    search: Search
    smoothing: Smoothing
    engine: Engine

    def graph(self) -> list[Arc]:
        with naming(self.nodes):
            return best_graph(self.sample, self.search, self.engine)

    def fitted(self, graph: list[Arc]) -> Network:
        bare = network_of_graph(self.nodes, graph, banned_arcs(self.sample, self.search, graph))
        turned = [arc for arc in numeric_causes(graph, self.sample.sizes) if arc[::-1] not in graph]
        if found := [arc for arc in turned if arc[::-1] not in self.search.banned]:
            named = listed((f"{tail}->{head}" for tail, head in bare._named(found)), 5)
            notify(
                f"A logistic node fits better than the reverse arc for {named}. bnlearn has no such nodes: "
                f"{option('score', 'bic-cg')} keeps to its kind of network.",
                option="score",
            )
        return bare._estimated(self.coding, self.sample, self.smoothing, self.engine)


def learning(frame: Any, **given: Any) -> Learning:
    """From the arguments of `learn_network`. Each goes to the part that owns it and has its default."""
    for name in given:
        check_choice("setting", name, _settings())
    engine, iss = get_engine(given.pop("engine", "native")), given.pop("iss", Score.iss)
    smoothing = Smoothing(given.pop("smoothing", "bdeu"), iss)
    level = given.pop("level", Search.alpha)
    given["alpha"] = level if given.get("alpha") is None else given["alpha"]
    tiers, newdata = given.pop("tiers", None), given.pop("newdata", None)
    arcs = {name: given.pop(name, None) for name in ("whitelist", "blacklist", "start")}
    # The score decides how numbers are coded, so it comes first, and gets its new rows afterwards.
    score = Score(given.pop("score", None), iss, None if newdata is None else Sample((), ()))
    search = Search(score, **{name: given.pop(name) for name in Search.__annotations__ if name in given})
    rows = node_rows(frame, None, None, search.needs_levels, search.algorithm in PAIRWISE, **given)
    arcs = {name: read_arcs(own, rows.names, banned=name == "blacklist") for name, own in arcs.items()}
    arcs["blacklist"] += tuple(_against_tiers(tiers, rows.names))
    if newdata is not None:
        held_out = rows_in(find_source(newdata, rows.reading, {}).head, rows.coding, lambda *_: None)
        if gaps := [name for name, whole in zip(rows.names, held_out.complete, strict=True) if not whole]:
            raise AugbayesError(f"newdata has gaps or new levels in {listed(gaps)}. Leave those rows out.")
        score = replace(score, newdata=held_out)
    if newdata is not None or any(arcs.values()):
        search = replace(search, score=score, **arcs)
    return Learning(**vars(rows), search=search, smoothing=smoothing, engine=engine)


@cache
def _settings() -> list[str]:
    _, *settings, _ = signature(learn_network).parameters
    return [*settings, *vars(Reading())]


def _against_tiers(tiers: Any, names: Sequence[str]) -> list[Arc]:
    """The arcs from a later tier to an earlier one. A tier is a list of names, or text with commas."""
    if tiers is not None and not is_list_like(tiers, allow_sets=False):
        raise AugbayesError("Give tiers as a list of lists, such as [['age', 'sex'], ['dose'], ['harm']].")
    rank: dict[int, int] = {}
    for at, tier in enumerate(() if tiers is None else tiers):
        listing = [tier] if str(tier) in names else tier
        for name in listing if is_list_like(listing) else map(str.strip, str(tier).split(",")):
            if rank.setdefault(node_position(name, names), at) != at:
                raise AugbayesError(f"{name!r} is in two tiers. Put it in one.")
    return [(tail, head) for tail in rank for head in rank if rank[tail] > rank[head]]


def learn_network(
    frame: Any,
    algorithm: str = "hc",
    score: GivenScore | None = None,
    engine: str = "native",
    *,
    numbers: str | None = None,
    bins: int | None = None,
    tiers: Sequence[Any] | None = None,
    sample_weight: Any = None,
    weight_kind: str | None = None,
    experiments: Any = None,
    iss: float = 1.0,
    test: str = "mi",
    level: float = 0.05,
    alpha: float | None = None,
    whitelist: GivenArcs | None = None,
    blacklist: GivenArcs | None = None,
    max_parents: int | None = None,
    tabu: int = 0,
    start: GivenArcs | None = None,
    restarts: int = 0,
    perturb: int = 10,
    newdata: Any = None,
    smoothing: str = "bdeu",
    seed: int = 0,
    **reading: Any,
) -> Network:
    """Learn the arcs and the tables of a network over all the columns.

    Missing cells are no level: the search allows for them, and the tables come from EM. An algorithm or a
    score that only the other engine has runs there, with a warning.

    Parameters
    ----------
    frame : DataFrame or path
        Identifiers and dates are left out.
    algorithm : str, default="hc"
        "hc", "tabu" or "order", which is slower and comes closest to the truth. With R, also the
        constraint-based "pc.stable", "gs", "iamb", "fast.iamb", "inter.iamb", "iamb.fdr", "mmpc",
        "si.hiton.pc" and "hpc", the hybrid "mmhc", "rsmax2" and "h2pc", and "chow.liu" and "aracne".
    score : str or callable, optional
        "bic", "aic", "ebic" and "loglik" suit any columns; "bde", "bds", "k2", "fnml" and "qnml" levels; and
        "bge" numbers. With R, also "bdj", "bdla", "mbde", "nal", "pnal" and "pred-loglik". The default is
        "bic", but "ebic" for "order" on numbers alone, "qnml" for "order" on levels with gaps, and "pnal"
        for a hybrid with gaps. With a name such as "bic-cg", no discrete node gets a numeric parent. A
        function is given one family's counts, as an array [parent configuration, level], and returns its
        score: higher is better.
    engine : {"native", "bnlearn", "auto"}, default="native"
    numbers : {"gaussian", "bins"}, optional
        A numeric column is normal about a linear function of its parents, or is cut at its quantiles.
        By default it is cut only if `bins` is given, or for a score or a test that needs levels.
    bins : int, optional
        How many bins. The default is 5.
    tiers : list of lists of names, optional
        No arc leads from a later tier to an earlier one. Other nodes are free.
    sample_weight : array or name of a column, optional
    weight_kind : {"frequency", "survey"}, optional
        Whether a weight counts copies of its row. By default it does only in a frequency table.
    experiments : name of a column, or dict, optional
        Where a node was set from outside. Each cell of the column names such nodes, with commas between, or
        is blank. A dict gives some nodes True or False for each row.
    iss : float, default=1.0
        The imaginary sample size of "bde" and "bds", and the strength of the smoothing.
    test : str, default="mi"
        The independence test of a constraint-based or hybrid algorithm, by its name in bnlearn.
    level : float, default=0.05
        The significance level of those tests. `alpha`, its name in bnlearn, takes its place if given.
    whitelist, blacklist : arcs, optional
        Arcs that must, or must not, be present, in any form that `read_network` takes.
    max_parents : int, optional
    tabu : int, optional
        The length of the tabu list, which is 10 for "tabu".
    start : Network or arcs, optional
        Where "hc", "tabu" or "order" begins.
    restarts : int, default=0
        How often "hc" climbs again from its best network, or how many rounds "order" adds.
    perturb : int, default=10
        The random moves before each restart of "hc".
    newdata : DataFrame or path, optional
        The rows that "pred-loglik" predicts.
    smoothing : {"bdeu", "alpha", "m-estimate", "hierarchical", "none"}, default="bdeu"
        For the tables. The default is bnlearn's `bn.fit(method = "bayes")`.
    seed : int, default=0
        For "order", restarts and permutation tests.
    **reading
        The options of `read_table`.

    Returns
    -------
    Network

    References
    ----------
    Andrews, B., Ramsey, J., Sanchez-Romero, R., Camchong, J. and Kummerfeld, E. (2023). Fast scalable and
    accurate discovery of DAGs using the best order score search and grow-shrink trees. NeurIPS 36.

    Examples
    --------
    >>> import augbayes, pandas as pd
    >>> net = augbayes.learn_network(pd.DataFrame({"rain": [0, 1] * 10, "wet": [0, 1] * 10}))
    >>> net.arcs
    [('rain', 'wet')]
    >>> net.query("rain", {"wet": 1}).round(2).tolist()
    [0.02, 0.98]
    """
    given = locals()
    problem = learning(**given.pop("reading"), **given)
    return problem.fitted(problem.graph())


def read_network(path: GivenArcs) -> Network:
    """Read a network. This needs no R, and runs no code from the file.

    Parameters
    ----------
    path : path, str, list of (parent, child) or DataFrame
        A .bif, .net, .xml or .xdsl file, or an .rds or .rda file of a `bn.fit`, gives a network with its
        tables. These give only the arcs: a file of a `bn`, a model string such as "[a][b|a]", text such as
        "a->b, b->c", a text or CSV file of either, and pairs. An arc given both ways is an undirected edge.

    Returns
    -------
    Network

    Examples
    --------
    >>> import augbayes
    >>> augbayes.read_network("[rain][hose][wet|rain:hose]").arcs
    [('rain', 'wet'), ('hose', 'wet')]
    """
    if isinstance(path, Network):
        return path
    if isinstance(path, os.PathLike) and not is_file(Path(path).expanduser()):
        raise AugbayesError(f"There is no file {str(path)!r}. Check the path.")
    declared, pairs, fitted = describe(path)
    nodes = list({str(node): node for node in [*declared, *(end for pair in pairs for end in pair)]}.values())
    if not nodes:
        raise AugbayesError("The network has no nodes. Give at least one arc, or a model string.")
    place = {str(node): at for at, node in enumerate(nodes)}
    graph = {(place[str(tail)], place[str(head)]) for tail, head in pairs}
    if loops := [nodes[tail] for tail, head in graph if tail == head]:
        raise AugbayesError(f"An arc leads from {listed(loops)} to itself. Remove it.")
    parents_of((arc for arc in graph if arc[::-1] not in graph), len(nodes))  # This refuses a cycle.
    if fitted is None:
        return network_of_graph(nodes, sorted(graph))
    return network_of_fitted(nodes, fitted, graph)
