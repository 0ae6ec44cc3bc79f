"""augbayes learn"""

from pathlib import Path
from typing import Annotated, Any

from augbayes.base.errors import AugbayesError
from augbayes.cli.data_options import reads_table
from augbayes.cli.export import FORMATS, network_file, write_network_file
from augbayes.cli.options import REPORT_HELP, EngineName, HeldData, Jobs, Json, Scheduler, Seed, choice, flag
from augbayes.cli.output import emit
from augbayes.cli.search_options import Blacklist, Iss, MaxParents, ScoreName, Tabu, Whitelist
from augbayes.tables.options import Reading

_ALGORITHM = (
    "hc, tabu or order. With R, also pc.stable, gs, iamb, fast.iamb, inter.iamb, iamb.fdr, mmpc, "
    "si.hiton.pc, hpc, mmhc, rsmax2, h2pc, chow.liu and aracne."
)
_TEST = "The independence test: mi, mi-adf, mi-sh, mc-mi, smc-mi, sp-mi, x2, x2-adf, mc-x2, smc-x2 or sp-x2."
_SMOOTHING = "For the tables: bdeu, alpha, m-estimate, hierarchical or none."
_OUT = f"Write the network: {FORMATS}. Repeatable."


@reads_table
def learn(
    data: HeldData,
    reading: Reading,
    algorithm: Annotated[str, choice("--algorithm -a", "NAME", _ALGORITHM)] = "hc",
    score: ScoreName = "bic",
    iss: Iss = 1.0,
    test: Annotated[str, choice("--test", "NAME", _TEST)] = "mi",
    alpha: Annotated[float, flag("--alpha", "P", "The significance level of those tests.")] = 0.05,
    whitelist: Whitelist = None,
    blacklist: Blacklist = None,
    max_parents: MaxParents = None,
    tabu: Tabu = 0,
    start: Annotated[str | None, flag("--start", "ARCS", "The graph that the search begins with.")] = None,
    restarts: Annotated[int, flag("--restarts", "N", "Search again this many times.")] = 0,
    perturb: Annotated[int, flag("--perturb", "N", "Random moves before each restart of hc.")] = 10,
    newdata: Annotated[str | None, flag("--newdata", "FILE", "The rows for pred-loglik.")] = None,
    smoothing: Annotated[str, choice("--smoothing", "NAME", _SMOOTHING)] = "bdeu",
    bootstrap: Annotated[int, flag("--bootstrap", "N", "Average over this many resamples.", min=0)] = 0,
    threshold: Annotated[
        float | None, flag("--threshold", "P", "Keep the arcs that are stronger than this.", min=0, max=1)
    ] = None,
    truth: Annotated[str | None, flag("--truth", "ARCS", "Give the distance from this network.")] = None,
    engine: EngineName = "native",
    seed: Seed = 0,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    out: Annotated[list[Path] | None, flag("--out -o", "FILE", _OUT)] = None,
    report: Annotated[Path | None, flag("--report", "DIR", REPORT_HELP)] = None,
    json: Json = False,
) -> None:
    """Learn a network over all the columns, with no class.

    With --bootstrap, it also says how sure each arc is. ARCS is text such as 'a->b, b->c' or '[a][b|a]', or
    a file.
    """
    from augbayes.api.networks import learning
    from augbayes.api.strength import ArcStrength
    from augbayes.base.workers import Workers
    from augbayes.estimators.network import network_of_graph
    from augbayes.networks.arcs import describe
    from augbayes.report.pages.learn import page
    from augbayes.studies.learn import arc_table, learn_study, node_table
    from augbayes.tables.sources.choice import whole_table

    if threshold is not None and not bootstrap:
        raise AugbayesError("--threshold cuts bootstrap strengths. Give --bootstrap too.")
    files, workers = [network_file(path) for path in out or ()], Workers(jobs, scheduler)
    name, frame = whole_table(data, reading)
    names = list(frame.columns)
    lists = {
        kind: [pair for text in given or () for pair in describe(text, names).pairs]
        for kind, given in (("whitelist", whitelist), ("blacklist", blacklist))
    }
    problem = learning(
        frame,
        algorithm=algorithm,
        score=score,
        engine=engine,
        iss=iss,
        test=test,
        alpha=alpha,
        **lists,
        max_parents=max_parents,
        tabu=tabu,
        start=start,
        restarts=restarts,
        perturb=perturb,
        newdata=None if newdata is None else whole_table(newdata, reading, screened=False)[1],
        smoothing=smoothing,
        seed=seed,
    )
    if truth is not None:  # A wrong file is refused before the work.
        network_of_graph(names, []).shd(truth)
    tables: dict[str, Any] = {}
    facts: dict[str, Any] = {"dataset": name, "rows": len(frame)}
    if bootstrap:
        strength = ArcStrength(problem, bootstrap, workers)
        facts["replicates"] = bootstrap
        facts["threshold"] = strength.threshold if threshold is None else threshold
        network, tables["strength"] = strength.network(threshold), strength.table
    else:
        network = problem.learned()
    if truth is not None:
        facts["shd"] = network.shd(truth)
    tables["arcs"] = arc_table(network.arcs, network.undirected, network.cpdag(), tables.get("strength"))
    tables["nodes"] = node_table(names, problem.sample, network._parents, problem.search.score)
    emit(learn_study(tables, problem.search, problem.engine, facts), page, report, json)
    for path in files:
        write_network_file(network, path)
