"""augbayes reproduce ong, wojcik and uci"""

from pathlib import Path
from typing import Annotated

from augbayes.base.workers import Workers
from augbayes.cli.design_options import Repeats
from augbayes.cli.model_options import model_names
from augbayes.cli.options import EngineName, Jobs, Json, Out, Scheduler, Seed, choice, flag
from augbayes.cli.output import emit


def ong(
    engine: EngineName = "auto",
    seed: Seed = 0,
    repeats: Repeats = 5,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    out: Out = None,
    json: Json = False,
) -> None:
    """Ong's paper on naive Bayes with learned arcs.

    Prints its Tables 1 to 3 beside ours, tests its claims, and checks bnlearn against the native engine.
    """
    workers = Workers(jobs, scheduler)
    from augbayes.papers.ong.page import page
    from augbayes.papers.ong.run import reproduce_ong
    from augbayes.studies.resume import resuming

    with resuming(out) as store:
        emit(reproduce_ong(engine, seed, repeats, workers, store), page, out, json)


def wojcik(
    only: Annotated[
        list[str] | None,
        flag(
            "--only",
            "A,B",
            "Run just these experiments: independent, nb, tan, random-0.1, random-0.5, random-0.7, "
            "random-0.9, leaf, middle, boosted, alarm, child, insurance. The thesis's open questions run "
            "only when named: priors, information, more-real.",
        ),
    ] = None,
    replicates: Annotated[
        int | None, flag("--replicates", "N", "For each experiment. By default, the thesis's 50, 100 or 500.")
    ] = None,
    rows: Annotated[int, flag("--rows", "N", "Rows in a replicate; a tenth are held out.")] = 2000,
    draw: Annotated[
        str | None,
        choice(
            "--draw",
            "uniform|normalized",
            "How random tables are drawn. By default, as fits each experiment's published figures.",
        ),
    ] = None,
    alpha: Annotated[float, flag("--alpha", "X", "Add this to every count of the tables.")] = 0.0,
    seed: Seed = 0,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    out: Out = None,
    json: Json = False,
) -> None:
    """Wojcik's simulations of naive Bayes against TAN.

    Samples networks whose true posterior is known, and tests the thesis's conclusions. With --out, an
    interrupted run goes on from the experiments that it finished.
    """
    workers = Workers(jobs, scheduler)
    from augbayes.papers.wojcik.page import page
    from augbayes.papers.wojcik.replicate import Simulation
    from augbayes.papers.wojcik.study import reproduce_wojcik
    from augbayes.studies.resume import resuming

    names = [name for given in only or () for name in given.lower().replace(",", " ").split()]
    with resuming(out) as store:
        study = reproduce_wojcik(
            Simulation(rows, seed, alpha),
            only=names,
            replicates=replicates,
            draw=draw,
            workers=workers,
            store=store,
        )
        emit(study, page, out, json)


def uci(
    data_dir: Annotated[
        Path | None, flag("--data-dir", "DIR", "A folder with more of the sets, in files named after them.")
    ] = None,
    only: Annotated[list[str] | None, flag("--only", "A,B", "Run just these sets.")] = None,
    models: Annotated[
        list[str] | None,
        flag("--model -m", "NAME", "A model to run beside nb and tan, named as in compare."),
    ] = None,
    repeats: Repeats = 1,
    seed: Seed = 0,
    engine: EngineName = "native",
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    out: Out = None,
    json: Json = False,
) -> None:
    """NB against TAN on the UCI sets of Wojcik's Table 1."""
    from augbayes.papers.uci.page import page
    from augbayes.papers.uci.study import uci_study
    from augbayes.studies.resume import resuming

    with resuming(out) as store:
        study = uci_study(
            data_dir=data_dir,
            only=[name.strip() for given in only or () for name in given.split(",")],
            models=model_names(models),
            repeats=repeats,
            seed=seed,
            engine=engine,
            workers=Workers(jobs, scheduler),
            store=store,
        )
        emit(study, page, out, json)
