"""augbayes score"""

from typing import Annotated

from augbayes.cli.data_options import reads_data
from augbayes.cli.model_options import model_names
from augbayes.cli.options import EngineName, HeldData, Json, Out, Seed, flag
from augbayes.cli.output import emit
from augbayes.cli.search_options import Blacklist, Iss, MaxParents, ScoreName, Tabu, Whitelist
from augbayes.tables.options import Reading


@reads_data
def score(
    data: HeldData,
    reading: Reading,
    models: Annotated[
        list[str] | None,
        flag(
            "--model -m",
            "NAME",
            "Once for each model: any of fit's that is a single network, such as nb, tan, hc or kdb:k=2, or "
            "dag, a search over all columns.",
        ),
    ] = None,
    structures: Annotated[
        list[str] | None,
        flag("--structure", "ARCS", "Your own network: '[a][b|a]', 'a->b, a->c', or a file. Repeatable."),
    ] = None,
    iss: Iss = 1.0,
    method: ScoreName = "bic",
    tabu: Tabu = 0,
    whitelist: Whitelist = None,
    blacklist: Blacklist = None,
    max_parents: MaxParents = None,
    engine: EngineName = "auto",
    seed: Seed = 0,
    out: Out = None,
    json: Json = False,
) -> None:
    """Show the arcs and scores of networks, learned or your own.

    Gives log-likelihood, K2, BDe, AIC and BIC, in total and by node. With neither --model nor --structure,
    it scores nb, tan and hc. The options of the search steer hc and dag.
    """
    from augbayes.networks.scores.registry import Score
    from augbayes.networks.search import Search
    from augbayes.report.pages.score import page
    from augbayes.studies.score import ScoreRequest, score_networks
    from augbayes.tables.sources.choice import open_data

    search = Search(Score(method, iss), tabu, max_parents=max_parents)
    names = model_names(models) or ([] if structures else ["nb", "tan", "hc"])
    request = ScoreRequest(names, structures or (), search, whitelist or (), blacklist or (), seed)
    emit(score_networks(open_data(data, reading), request, engine), page, out, json)
