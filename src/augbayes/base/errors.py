"""The error and the warning that users see."""

import warnings
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from difflib import get_close_matches
from inspect import currentframe
from numbers import Integral
from traceback import walk_stack
from typing import Any


class AugbayesError(ValueError):
    """Something the user can put right. The message is one line and says how."""


class AugbayesWarning(UserWarning):
    """A choice made on the user's behalf, which they should know about."""


_held: ContextVar[list[str] | None] = ContextVar("held notices", default=None)
_wording: ContextVar[Callable[[str], str]] = ContextVar("wording of notices", default=str)


def notify(message: str) -> None:
    if (held := _held.get()) is None:
        _warn(_wording.get()(message), AugbayesWarning)
    else:
        held.append(message)


def _warn(message: str, category: type[Warning]) -> None:
    """The warning shows the line that called this package, however deep in it the cause lies."""
    modules = (str(frame.f_globals.get("__name__")) for frame, _ in walk_stack(currentframe()))
    outermost = max(level for level, name in enumerate(modules, start=1) if name.startswith("augbayes."))
    warnings.warn(message, category, stacklevel=outermost + 1)


@contextmanager
def worded(wording: Callable[[str], str]) -> Iterator[None]:
    """Pass this thread's notices through a function before they are shown."""
    token = _wording.set(wording)
    try:
        yield
    finally:
        _wording.reset(token)


@contextmanager
def held_notices() -> Iterator[list[str]]:
    """Gather this thread's notices in a list, and do not show them."""
    notices: list[str] = []
    token = _held.set(notices)
    try:
        yield notices
    finally:
        _held.reset(token)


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
    if not isinstance(name, Hashable) or name not in list(known):
        raise unknown(kind, name, known)


def check_integer(name: str, value: Any, least: int, most: int | None = None) -> None:
    if not isinstance(value, Integral) or int(value) < least or (most is not None and int(value) > most):
        wanted = f", {least} or more" if most is None else f" from {least} to {most:,}"
        raise AugbayesError(f"{name} is {value!r}. Give a whole number{wanted}.")


def reason(error: Exception) -> str:
    """Another library's error as one short line."""
    return " ".join(str(error).split())[:160] or type(error).__name__


def plural(count: int, noun: str) -> str:
    """As in "1 row" and "2,000 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@contextmanager
def about(dataset: str) -> Iterator[None]:
    """Make the notices and errors of a block name the data set that they concern."""
    caught: list[warnings.WarningMessage] = []
    try:
        with warnings.catch_warnings(record=True) as caught:
            yield
    except AugbayesError as error:
        raise AugbayesError(f"{dataset}: {error}") from error
    finally:
        for category, text in dict.fromkeys((each.category, str(each.message)) for each in caught):
            _warn(f"{dataset}: {text}", category)
