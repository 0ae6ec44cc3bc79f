"""augbayes reproduce wojcik"""

from typing import Annotated

import typer

from augbayes.base.workers import Workers
from augbayes.cli.options import Jobs, Json, Out, Scheduler, Seed
from augbayes.cli.output import emit


def wojcik(
    only: Annotated[
        list[str] | None,
        typer.Option(
            metavar="A,B",
            help="Run just these experiments: independent, nb, tan, random-0.1, random-0.5, random-0.7, "
            "random-0.9, leaf, middle, boosted, alarm, child, insurance.",
        ),
    ] = None,
    replicates: Annotated[
        int | None,
        typer.Option(metavar="N", help="For every experiment. By default, the thesis's 50, 100 or 500."),
    ] = None,
    rows: Annotated[int, typer.Option(metavar="N", help="Rows in a replicate; a tenth are held out.")] = 2000,
    draw: Annotated[
        str | None,
        typer.Option(
            metavar="uniform|normalized",
            help="How random tables are drawn. By default, as fits each experiment's published figures.",
        ),
    ] = None,
    alpha: Annotated[float, typer.Option(metavar="X", help="Add this to every count of the tables.")] = 0.0,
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
    from augbayes.studies.resume import resuming
    from augbayes.studies.wojcik.replicate import Settings
    from augbayes.studies.wojcik.study import reproduce_wojcik

    names = [name for given in only or () for name in given.lower().replace(",", " ").split()]
    with resuming(out) as store:
        study = reproduce_wojcik(
            Settings(rows, seed, alpha),
            only=names,
            replicates=replicates,
            draw=draw and draw.lower(),
            workers=workers,
            store=store,
        )
        emit(study, out, json)
