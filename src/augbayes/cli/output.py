"""Results go to standard output, and everything else to standard error."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from augbayes.studies.study import Study


def emit(study: Study, out: Path | None, json: bool) -> None:
    from augbayes.report.views import print_study, to_json, write_study

    try:
        if json:
            print(to_json(study), flush=True)
        else:
            print_study(study)
    except (BrokenPipeError, SystemExit):  # rich turns the first into the second.
        # The pipe's reader, such as head, has left. The command still has its files to finish.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if out is not None:
        tell(f"Wrote {write_study(study, out)} and the tables beside it.")


def tell(message: str) -> None:
    """One line on standard error."""
    print(" ".join(message.splitlines()), file=sys.stderr)
