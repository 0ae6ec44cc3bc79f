"""augbayes reproduce uci"""

from pathlib import Path
from typing import Annotated

import typer

from augbayes.cli.compare import model_names
from augbayes.cli.options import EngineName, Jobs, Json, Out, Repeats, Scheduler, Seed
from augbayes.cli.output import emit


def uci(
    data_dir: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="A folder with more of the table's sets, each file named after its set."
        ),
    ] = None,
    only: Annotated[list[str] | None, typer.Option(metavar="A,B", help="Run these sets alone.")] = None,
    models: Annotated[
        list[str] | None,
        typer.Option("--model", "-m", metavar="NAME", help="A model to run beside nb and tan."),
    ] = None,
    repeats: Repeats = 1,
    seed: Seed = 0,
    engine: EngineName = "native",
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    out: Out = None,
    json: Json = False,
) -> None:
    """NB against TAN on the UCI sets of Wojcik's Table 1, under one protocol."""
    from augbayes.base.workers import Workers
    from augbayes.studies.resume import resuming
    from augbayes.studies.uci import uci_study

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
        emit(study, out, json)
