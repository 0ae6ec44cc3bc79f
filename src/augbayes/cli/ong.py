"""augbayes reproduce ong"""

from augbayes.base.workers import Workers
from augbayes.cli.options import EngineName, Jobs, Json, Out, Repeats, Scheduler, Seed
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
    from augbayes.studies.ong.run import reproduce_ong
    from augbayes.studies.resume import resuming

    with resuming(out) as store:
        emit(reproduce_ong(engine, seed, repeats, workers, store), out, json)
