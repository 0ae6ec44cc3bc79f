"""Columns that would make a verdict mislead: groups, dates, identifiers, and one that gives the class away.

They are looked for in a table's first rows. Nothing is changed, but each finding names a remedy.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from augbayes.base.borrowed import column_arrays
from augbayes.tables.columns import (
    FEW_VALUES,
    Array,
    Types,
    distinct_values,
    mostly_distinct,
    overridden_kinds,
)
from augbayes.tables.keys import GROUPS, TIME
from augbayes.tables.numerals import are_whole, holds_numbers
from augbayes.tables.screening import (
    DATES,
    IDENTIFIER,
    are_dates_as_digits,
    is_date,
    look_like_serials,
    names_a_key,
    unfit,
)
from augbayes.tables.table import Table

LEAK = "gives the class away"

# A column is constant within another's values if neighbours differ this much less often than by chance.
_LEAST_SHARE = 0.03
# Chance must lead us to expect this many differences before their absence means anything.
_LEAST_EXPECTED = 15
_FEWEST_GROUPS, _MOST_PAIRS, _MOST_WITNESSES = 20, 300, 50
_LEAK_ROWS, _GLANCE = 5_000, 500
_DROP = "drop it (--drop)"


@dataclass(frozen=True)
class Trap:
    column: str
    kind: str
    text: str
    # Whether the user had a notice of it when the column was read.
    told: bool = False

    @property
    def identifies(self) -> bool:
        return self.kind in (IDENTIFIER, GROUPS)


class _Seen(NamedTuple):
    """A missing value is code 0. A column of numbers has them as its `values` too, coded in their order."""

    name: str
    codes: np.ndarray
    values: Any
    numbers: np.ndarray | None = None
    declared: bool = False


def find_traps(table: Table, types: Types, splits_given: bool = False) -> list[Trap]:
    """A column that the user has given a type is not taken for an identifier or a date."""
    head, reader = table.head, table.source.reader
    designed = splits_given or table.source.test is not None or bool(reader.roles)
    names, labels = table.schema.feature_names, head.class_codes[1]
    typed = overridden_kinds(names, *types)
    columns = list(map(_seen, names, column_arrays(head.X)))
    traps = {
        name: _date(name, "was left out") for name, kind in (reader.left_out or {}).items() if kind == DATES
    }
    traps = {} if designed else traps
    for column in columns:
        # A reader of files has already left out what it found unfit.
        if column.name not in typed and (trap := _unfit(column, reader.left_out is None, designed)):
            traps[column.name] = trap
    rest = [column for column in columns if column.name not in traps]
    if GROUPS not in reader.roles and TIME not in reader.roles and not splits_given:
        keys = [] if head.keys is None else list(map(_seen, head.keys, column_arrays(head.keys)))
        found = _groups(
            [*keys, *(c for c in columns if c.name not in traps or traps[c.name].identifies)], rest, labels
        )
        traps |= {trap.column: trap for trap in found}
    leaks = _leaks([column for column in rest if column.name not in traps], labels)
    return [*traps.values(), *leaks]


def _seen(name: str, cells: Array) -> _Seen:
    if isinstance(cells, pd.Categorical):
        # Among a few levels, those that no row has change no finding.
        used = cells if len(cells.categories) <= FEW_VALUES else cells.remove_unused_categories()
        return _Seen(name, used.codes + 1, used.categories, declared=True)
    if holds_numbers(cells):
        numbers = np.asarray(cells, float)
        known = ~np.isnan(numbers)
        values = np.unique(numbers[known])
        return _Seen(name, (values.searchsorted(numbers) + 1) * known, values, values)
    levels, codes = distinct_values(cells)
    return _Seen(name, codes + 1, pd.Index(levels, object, tupleize_cols=False))


def _date(name: str, fate: str) -> Trap:
    return Trap(
        name,
        DATES,
        f"Column {name!r} holds dates, and {fate}. Random folds train on the future: if the model is for "
        f"later rows, give time={name!r} (--time).",
    )


def _unfit(column: _Seen, unscreened: bool, designed: bool) -> Trap | None:
    name, numbers, rows = column.name, column.numbers, len(column.codes)
    if len(column.values) <= 2 or (numbers is not None and not are_whole(numbers)):
        return None
    if len(column.values) <= FEW_VALUES < rows and (numbers is not None or not is_date(column.values[0])):
        return None
    kind = None
    if unscreened and numbers is not None:
        kind = (found := unfit(name, np.append(np.nan, numbers)[column.codes])) and found.kind
    elif unscreened:
        levels = pd.Categorical.from_codes(column.codes - 1, column.values)
        kind = (found := unfit(name, levels)) and found.kind
    if numbers is not None and not kind:
        if are_dates_as_digits(numbers):
            kind = DATES
        elif len(numbers) == rows and look_like_serials(numbers):
            kind = IDENTIFIER
    if kind == DATES and not designed:
        trap = _date(name, "is used as a feature")
        return Trap(name, DATES, f"{trap.text} Otherwise, {_DROP}.")
    if kind == DATES:
        return Trap(
            name, DATES, f"Column {name!r} holds dates, and is used as a feature. You may want to {_DROP}."
        )
    if kind == IDENTIFIER:
        text = f"Column {name!r} looks like an identifier, and is used as a feature. If it is one, {_DROP}."
        told = numbers is None and not column.declared and mostly_distinct(len(column.values), rows)
        return Trap(name, IDENTIFIER, text, told)
    return None


def _groups(candidates: list[_Seen], features: list[_Seen], labels: np.ndarray) -> Iterator[Trap]:
    """A column of repeating codes is known by its name, or by what never changes within one of them.

    Of those with no telling name only the first is given, since the others may merely go with it.
    """
    repeating = [
        column
        for column in candidates
        if FEW_VALUES < len(column.values) < 0.95 * np.count_nonzero(column.codes)
        and (column.numbers is None or are_whole(column.numbers))
    ]
    found = [column for column in repeating if names_a_key(column.name)]
    if not found and repeating:
        witnesses = [labels.astype(np.intp), *(column.codes for column in features[:_MOST_WITNESSES])]
        chance = np.array([_chance_of_differing(codes) for codes in witnesses])
        stacked = np.array(witnesses)
        ranked = sorted(repeating, key=lambda column: -len(column.values))
        names = [None, *(column.name for column in features[:_MOST_WITNESSES])]
        found = [each for each in ranked if _holds_others_still(each, stacked, chance, names)][:1]
    for column in found:
        name, rows = column.name, np.count_nonzero(column.codes) / len(column.values)
        yield Trap(
            name,
            GROUPS,
            f"Column {name!r} seems to identify groups, of {rows:,.1f} rows on average. A model that has "
            f"seen a group's other rows looks too good: give groups={name!r} (--groups) to keep each whole.",
        )


def _holds_others_still(
    column: _Seen, witnesses: np.ndarray, chance: np.ndarray, names: list[str | None]
) -> bool:
    """The first witness is the class. Any two others count for as much."""
    if len(column.values) < _FEWEST_GROUPS:
        return False
    # Shuffled, since neighbours in a sorted file are alike whatever their group.
    order = np.random.default_rng(0).permutation(len(column.codes))
    order = order[np.argsort(column.codes[order].astype(np.uint16), kind="stable")]
    codes = column.codes[order]
    pairs = np.flatnonzero((codes[1:] == codes[:-1]) & (codes[1:] > 0))
    pairs = pairs[:: max(1, len(pairs) // _MOST_PAIRS)]
    differing = (witnesses[:, order[pairs]] != witnesses[:, order[pairs + 1]]).sum(axis=1)
    still = _all_but_constant(differing, chance * len(pairs)) & np.array(
        [name != column.name for name in names]
    )
    if column.numbers is not None and still[1:].any():
        # What rises or falls with a number was computed from it, as a diameter is from an area.
        steps = np.sign(np.diff(witnesses[1:, order[pairs]]))
        still[1:] &= np.abs(steps.sum(axis=1)) <= 0.9 * np.abs(steps).sum(axis=1)
    # A number from which the class was computed holds the class still too.
    by_class = still[0] and (column.numbers is None or not _leak_test(order, witnesses[0])(column))
    return bool(by_class or still[1:].sum() >= 2)


def _leaks(columns: list[_Seen], labels: np.ndarray) -> Iterator[Trap]:
    gives_away = _leak_test(np.random.default_rng(0).permutation(len(labels))[:_LEAK_ROWS], labels)
    for column in columns:
        if gives_away(column):
            text = (
                f"Column {column.name!r} gives the class away all by itself. If the class was computed from "
                f"it, or it is not known when a prediction is needed, {_DROP}."
            )
            yield Trap(column.name, LEAK, text)


def _leak_test(shuffled: np.ndarray, labels: np.ndarray) -> Callable[[_Seen], bool]:
    """Whether those of the rows that are neighbours in a column nearly always share their class."""
    own = labels[shuffled]
    chance, borders = _chance_of_differing(own), int(own.max())

    def differing_pairs(column: _Seen, rows: int) -> tuple[int, int]:
        codes = column.codes[shuffled[:rows]].astype(np.uint16)
        order = codes.argsort(kind="stable")
        codes, classes = codes[order], own[order]
        changes, same = classes[1:] != classes[:-1], codes[1:] == codes[:-1]
        if column.numbers is not None and len(column.values) > FEW_VALUES:
            # Each class may have a range of its own, and the missing values theirs.
            return int(np.count_nonzero(changes)) - borders - int(codes[0] == 0), len(changes)
        return int(np.count_nonzero(changes & same)), int(np.count_nonzero(same))

    def gives_away(column: _Seen) -> bool:
        # More rows only add changes of class, so the first few clear most columns.
        if len(own) > _GLANCE and differing_pairs(column, _GLANCE)[0] - 1 > _LEAST_SHARE * chance * len(own):
            return False
        differing, pairs = differing_pairs(column, len(own))
        return bool(_all_but_constant(differing, chance * pairs))

    return gives_away


def _chance_of_differing(codes: np.ndarray) -> float:
    return 1 - float(np.square(np.bincount(codes) / len(codes)).sum())


def _all_but_constant(differing: Any, expected: Any) -> Any:
    return (expected >= _LEAST_EXPECTED) & (differing <= _LEAST_SHARE * expected)
