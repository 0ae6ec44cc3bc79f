"""augbayes crosscheck"""

import typer

from augbayes.cli.data_options import reads_data
from augbayes.cli.options import HeldData, Json, Out
from augbayes.cli.output import emit
from augbayes.tables.options import Reading


@reads_data
def crosscheck(data: HeldData, reading: Reading, out: Out = None, json: Json = False) -> None:
    """Check the native engine against bnlearn and pgmpy.

    Compares searches, scores, tables and posteriors on your data, and exits with status 1 if they disagree.
    pgmpy's known faults in K2 and BDeu are named, and do not count as disagreement.
    """
    from augbayes.report.pages.crosscheck import page
    from augbayes.studies.crosscheck import crosscheck as run_checks
    from augbayes.tables.sources.choice import open_data

    study = run_checks([open_data(data, reading)])
    emit(study, page, out, json)
    if not study.tables["crosscheck"].passed.all():
        raise typer.Exit(1)
