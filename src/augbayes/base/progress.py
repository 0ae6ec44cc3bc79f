"""Progress bars on standard error, shown only in a terminal and only for work that lasts."""

import sys
import time
from collections.abc import Iterable, Iterator
from threading import Lock
from typing import TypeVar

T = TypeVar("T")

_QUIET_SECONDS = 0.5
_one_bar = Lock()


def track(steps: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Yield the steps. Of nested loops, the outermost with more than one step gets the bar."""
    if total == 1 or not sys.stderr.isatty() or not _one_bar.acquire(blocking=False):
        yield from steps
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = bar.add_task(escape(description), total=total)
    began = time.monotonic()
    try:
        for step in steps:
            if time.monotonic() - began > _QUIET_SECONDS:
                bar.start()
            yield step
            bar.advance(task)
    finally:
        if bar.live.is_started:
            bar.stop()
        _one_bar.release()
