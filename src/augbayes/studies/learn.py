"""The tables of a learned network."""

from collections.abc import Mapping, Sequence
from math import prod
from typing import Any

import pandas as pd

from augbayes.base.errors import plural
from augbayes.counts.rows import RowCounts
from augbayes.engines.interface import Engine
from augbayes.networks.graph import Parents
from augbayes.networks.scores.nodes import node_scores
from augbayes.networks.scores.registry import Score
from augbayes.networks.search import Search
from augbayes.studies.study import Study, Tables, run_table
from augbayes.studies.verdicts import verdict_table
from augbayes.tables.sample import Sample


def arc_table(
    arcs: Sequence[tuple], undirected: Sequence[tuple], cpdag: Sequence[tuple], strength: pd.DataFrame | None
) -> pd.DataFrame:
    loose, equivalent = set(undirected), set(cpdag)
    rows = [(*arc, arc not in loose, arc[::-1] not in equivalent) for arc in arcs]
    kinds = {"from": "str", "to": "str", "directed": bool, "compelled": bool}
    table = pd.DataFrame(rows, columns=list(kinds)).astype(kinds)
    if strength is None:
        return table
    return table.merge(strength).sort_values("strength", ascending=False, kind="stable")


def node_table(names: Sequence[str], sample: Sample, parents: Parents, score: Score) -> pd.DataFrame:
    """Each node's parents, size and terms: of BIC, and of the search's own score if that is native."""
    counts, families = RowCounts(sample).missing_as_level(), list(enumerate(parents))
    sizes, scores = sample.sizes, [Score(), *[score] * score.in_native]
    return pd.DataFrame(
        {
            "node": names,
            "parents": [", ".join(names[parent] for parent in own) for own in parents],
            "levels": sizes,
            "parameters": [(sizes[child] - 1) * prod(sizes[v] for v in own) for child, own in families],
            **{each.name: node_scores(counts, families, each) for each in scores},
        }
    )


def learn_study(tables: Tables, search: Search, engine: Engine, facts: Mapping[str, Any]) -> Study:
    """`facts` has the data set and its rows and, where known, replicates, threshold and shd."""
    arcs, nodes = tables["arcs"], tables["nodes"]
    found = f"{plural(len(arcs), 'arc')} among {plural(len(nodes), 'node')}"
    verdict = [f"{search.title} finds {found}, with a BIC of {nodes.bic.sum():.2f}."]
    if "strength" in tables:
        needed = f"above {facts['threshold']:.3g}" if facts["threshold"] < 1 else "1"
        verdict = [
            f"Averaged over {plural(facts['replicates'], 'resample')}, {verdict[0]}",
            f"An arc is kept if its strength is {needed}.",
        ]
    if loose := int((~arcs.directed).sum()):
        verdict.append(
            f"The graph leaves {plural(loose, 'edge')} undirected. The table shows how each was fitted."
        )
    if reversible := int((arcs.directed & ~arcs.compelled).sum()):
        verdict.append(
            f"Equivalent networks reverse {reversible:,} of the arcs, so do not read those as causes."
        )
    if "shd" in facts:
        verdict.append(f"Its structural Hamming distance from the given network is {facts['shd']:,}.")
    settings: dict[str, Any] = {"algorithm": search.algorithm}
    if search.uses_score:
        settings |= {name: getattr(search, name) for name in ("max_parents", "tabu_length", "restarts")}
        settings |= {"score": search.score.name, "iss": search.score.iss}
    if search.uses_tests:
        settings |= {"test": search.test, "alpha": search.alpha}
    run = run_table(engine.name, search.seed, engine.versions(), **facts, **settings)
    return Study({"run": run, "verdict": verdict_table(verdict), **tables})
