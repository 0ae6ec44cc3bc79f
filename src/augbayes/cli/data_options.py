"""The flags that say how DATA is read, added to a command by a decorator."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, signature
from typing import Annotated, Any

from augbayes.cli.options import flag
from augbayes.tables.options import Reading

Command = Callable[..., None]

_TARGET = {"target": (str, flag("--target -t", "COLUMN", "The class. By default, the last column."))}
_COLUMN_FLAGS = {
    "numeric": (list[str], flag("--numeric", "A,B", "Read these columns, or 'all', as numbers.")),
    "categorical": (list[str], flag("--categorical", "A,B", "Read these columns, or 'all', as levels.")),
    "drop": (list[str], flag("--drop", "A,B", "Leave these columns out.")),
}
_FILE_FLAGS = {
    "na": (list[str], flag("--na", "A,B", "Values that mean missing, besides ? and empty cells.")),
    "header": (bool, flag("--header/--no-header", None, "Whether the first row names the columns.")),
    "names": (list[str], flag("--names", "A,B", "A name for each column, in order.")),
    "separator": (str, flag("--separator", "CHAR", "One character, 'tab' or 'space'.")),
    "quotes": (bool, flag("--quotes/--no-quotes", None, "Whether quotes enclose cells, or are plain text.")),
    "decimal": (str, flag("--decimal", "CHAR", "The decimal mark: '.' or ','.")),
    "encoding": (str, flag("--encoding", "NAME", "Such as cp1252. By default, UTF-8.")),
    "sheet": (str, flag("--sheet", "NAME", "The sheet of a workbook, or the data frame of an .RData file.")),
}
# These split at commas here. Columns split later, once it is known whether a name holds a comma.
_SPLIT_AT_COMMAS = ("na", "names")


def reads_data(command: Command) -> Command:
    """Replace the command's `reading: Reading` parameter by all the reading flags."""
    return _with_flags(command, _TARGET | _COLUMN_FLAGS | _FILE_FLAGS)


def reads_table(command: Command) -> Command:
    """Like `reads_data`, for a command that has no class."""
    return _with_flags(command, _COLUMN_FLAGS | _FILE_FLAGS)


def reads_rows(command: Command) -> Command:
    """Like `reads_data`, for a command whose model already fixes the columns and their types."""
    return _with_flags(command, _FILE_FLAGS)


def _with_flags(command: Command, flags: dict[str, tuple[Any, Any]]) -> Command:
    @wraps(command)
    def with_reading(**arguments: Any) -> None:
        given = {name: arguments.pop(name) for name in flags}
        chosen = {name: _field(name, value) for name, value in given.items() if value is not None}
        command(**arguments, reading=Reading(**chosen))

    own = signature(command, eval_str=True)
    parameters = [parameter for parameter in own.parameters.values() if parameter.name != "reading"]
    parameters += [
        Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind | None, option])
        for name, (kind, option) in flags.items()
    ]
    with_reading.__signature__ = own.replace(parameters=parameters)  # type: ignore[attr-defined]
    with_reading.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return with_reading


def _field(name: str, value: Any) -> Any:
    if name in _SPLIT_AT_COMMAS:
        return tuple(part.strip() for given in value for part in given.split(","))
    return tuple(value) if isinstance(value, list) else value
