"""Messages name an option by its flag. Someone who calls from Python is told its keyword too."""

import os
import re
from collections.abc import Callable, Collection
from functools import wraps
from inspect import signature
from typing import ParamSpec, TypeVar

from augbayes.base.errors import AugbayesError, worded

P = ParamSpec("P")
R = TypeVar("R")

# A flag in brackets follows its Python spelling, and one in quotes is the user's own text.
_FLAG = re.compile(r"(?<![\w('-])--(no-)?([a-z]+)(?![\w-])")
_OTHER_NAMES = {"target": "y"}
_MODEL_SETTINGS = ("numeric", "categorical")


def naming_keywords(function: Callable[P, R]) -> Callable[P, R]:
    """For a public function whose notices and errors are shared with a command."""
    own = signature(function)

    @wraps(function)
    def call(*arguments: P.args, **options: P.kwargs) -> R:
        def for_python(message: str) -> str:
            X = own.bind(*arguments, **options).arguments.get("X")
            return _with_keywords(message, own.parameters, isinstance(X, str | os.PathLike))

        try:
            with worded(for_python):
                return function(*arguments, **options)
        except AugbayesError as error:
            error.args = (for_python(str(error)),)
            raise

    return call


def _with_keywords(message: str, keywords: Collection[str], reads_files: bool) -> str:
    if "(In Python, " in message:  # One public function has called another.
        return message
    hints = {}
    for found in _FLAG.finditer(message):
        flag, name = found[0], _OTHER_NAMES.get(found[2], found[2])
        if name in keywords:
            hints[flag] = f"{flag} is {name}={'False' if found[1] else ''}"
        elif reads_files and name in _MODEL_SETTINGS:
            hints[flag] = f"{flag} is the model's {name}="
        elif reads_files:
            hints[flag] = f"{flag} needs you to read the table first, with read_table or Dask"
    return f"{message} (In Python, {' and '.join(hints.values())}.)" if hints else message
