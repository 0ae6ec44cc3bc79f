"""The error and the warning that users see, and the phrases of their messages."""

import re
from collections.abc import Collection, Hashable, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from numbers import Integral
from typing import Any


class AugbayesError(ValueError):
    """Something the user can put right. The message is one line and says how."""


class AugbayesWarning(UserWarning):
    """A choice made on the user's behalf, which they should know about. Its argument is the `Notice`."""


def listed(values: Iterable[Any], most: int = 8) -> str:
    """The first few values, quoted, for use in a message."""
    quoted = [repr(str(value)) for value in values]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def unknown(kind: str, name: Any, known: Collection[Any]) -> AugbayesError:
    """The error for a name that is not among the known ones, with the nearest as a suggestion."""
    by_folded = {str(option).casefold(): str(option) for option in known}
    nearest = get_close_matches(str(name).casefold(), by_folded, n=1)
    hint = f"Did you mean {by_folded[nearest[0]]!r}?" if nearest else f"Choose from {listed(known, 12)}."
    return AugbayesError(f"There is no {kind} {str(name)!r}. {hint}")


def check_choice(kind: str, name: Any, known: Collection[Any]) -> None:
    if not isinstance(name, (str, Hashable)) or name not in list(known):
        raise unknown(kind, name, known)


def check_integer(name: str, value: Any, least: int, most: int | None = None) -> None:
    if (
        not isinstance(value, (int, Integral))
        or int(value) < least
        or (most is not None and int(value) > most)
    ):
        wanted = f", {least} or more" if most is None else f" from {least} to {most:,}"
        raise AugbayesError(f"{name} is {value!r}. Give a whole number{wanted}.")


def reason(error: Exception) -> str:
    """Another library's error as one short line."""
    return " ".join(str(error).split())[:160] or type(error).__name__


def plural(count: int, noun: str) -> str:
    """As in "1 row" and "2,000 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


_FLAGS = {"y": "target", "sample_weight": "weights", "n_jobs": "jobs", "overwrite": "force"}
# A command owns its process, so this holds for every thread.
in_shell = False


def option(keyword: str, value: Any = None) -> str:
    """An option as the user would type it: a flag in the shell, and a keyword in Python."""
    if not in_shell:
        return f"{keyword}={'' if value is None else repr(value)}"
    flag = f"--{'no-' * (value is False)}{_FLAGS.get(keyword, keyword).replace('_', '-')}"
    if value is None or isinstance(value, bool):
        return flag
    return f"{flag} {value}" if re.fullmatch(r"[\w-]+", str(value)) else f"{flag} {value!r}"


@contextmanager
def spelling_flags(wanted: bool = True) -> Iterator[None]:
    global in_shell
    before, in_shell = in_shell, wanted
    try:
        yield
    finally:
        in_shell = before
