"""The only uses of other libraries' private interfaces.

Each has a test, which fails if the library changes.
"""

from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

# numba's option to compile without reference counting, which would cost more than a small inlined step.
WITHOUT_REFERENCE_COUNTS = {"_nrt": False}


def add_attribute(function: Any, attribute: str) -> None:
    """To a function of llvmlite's, which would refuse one that it does not list."""
    set.add(function.attributes, attribute)


def column_arrays(frame: Any) -> Iterator[Any]:
    """The array behind each column. Building a Series for each takes longer than a fit on a small table."""
    return frame._iter_column_arrays()


def levels_type(levels: Any) -> Any:
    """The CategoricalDtype of an Index that is known to be distinct. pandas' check of that is slow."""
    import pandas as pd

    return pd.CategoricalDtype._from_fastpath(levels, ordered=False)


def example_path(name: str) -> Path:
    """The BIF file of a network that pgmpy ships, such as `alarm`. Its own loader needs the internet."""
    return Path(str(distribution("pgmpy").locate_file(f"pgmpy/utils/example_models/{name}.bif.gz")))
