"""A network's tables laid out flat, as logs, and the kernels that look values up in them."""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

import numpy as np

from augbayes.base.jit import inlined, kernel
from augbayes.core.counts import Scope
from augbayes.core.network import AnyTable, Network, SparseTable, Table

# The columns of Factors.layout.
FIRST, LAST, OFFSET, FIRST_KEY, LAST_KEY, FALLBACK = range(6)
# Neighbouring tables are multiplied together up to this many cells, which fit the nearest cache.
_MERGED_CELLS = 4096


class Factors(NamedTuple):
    """Factor f spans the (variable, stride) rows FIRST to LAST of `scopes`, and its logs start at OFFSET.

    A sparse factor has a FALLBACK factor and a run of `keys`; its child is last and has no stride.
    """

    layout: np.ndarray
    scopes: np.ndarray
    keys: np.ndarray
    logs: np.ndarray


class _Dense(NamedTuple):
    scope: Scope
    logs: np.ndarray


def family_factors(network: Network) -> Factors:
    """Factor i is the table of variable i."""
    with np.errstate(divide="ignore"):
        return _flatten([_logged(table) for table in network.tables], network.sizes)


def target_factors(network: Network, target: int) -> tuple[Factors, int]:
    """The product of the tables that hold the target, in a few factors, and how many those are."""
    tables = [table for table in network.tables if target == table.child or target in table.parents]
    with np.errstate(divide="ignore"):
        items = [_logged(table) for table in tables]
        merged = _merge([item for item in items if isinstance(item, _Dense)], target, network.sizes)
        sparse = [item for item in items if not isinstance(item, _Dense)]
        return _flatten([*merged, *sparse], network.sizes), len(merged) + len(sparse)


def _logged(table: AnyTable) -> _Dense | SparseTable:
    if isinstance(table, Table):
        return _Dense((*table.parents, table.child), np.log(table.probabilities))
    return table


def _merge(factors: list[_Dense], target: int, sizes: Scope) -> list[_Dense]:
    groups: list[tuple[set[int], list[_Dense]]] = []
    for factor in sorted(factors, key=lambda factor: -factor.logs.size):
        # Joining the group that grows least puts tables that share a parent together.
        best, least = None, float(_MERGED_CELLS)
        for group in groups[-16:]:
            growth = prod([sizes[variable] for variable in factor.scope if variable not in group[0]])
            if growth < least and growth * prod([sizes[variable] for variable in group[0]]) <= _MERGED_CELLS:
                best, least = group, growth
        if best is None:
            groups.append((set(factor.scope), [factor]))
        else:
            best[0].update(factor.scope)
            best[1].append(factor)
    return [_product(members, variables, target, sizes) for variables, members in groups]


def _product(factors: list[_Dense], variables: set[int], target: int, sizes: Scope) -> _Dense:
    # A variable with one level needs no axis, and a group could hold more of them than numpy allows.
    scope = (*sorted(variable for variable in variables - {target} if sizes[variable] > 1), target)
    logs = np.zeros(())
    for own, values in factors:
        order = sorted(range(len(own)), key=lambda axis: (own[axis] == target, own[axis]))
        logs = logs + values.transpose(order).reshape([sizes[v] if v in own else 1 for v in scope])
    return _Dense(scope, logs)


def _strides(scope: Scope, sizes: Scope) -> list[tuple[int, int]]:
    strides, stride = [], 1
    for variable in reversed(scope):
        strides.append((variable, stride))
        stride *= sizes[variable]
    return strides[::-1]


def _flatten(factors: Sequence[_Dense | SparseTable], sizes: Scope) -> Factors:
    pending = list(factors)
    layout, scopes = [], []
    keys, logs = [np.empty(0, np.int64)], []
    cells = key_count = 0
    for factor in pending:  # Grows while it is read: fallbacks follow the factors that were asked for.
        first, first_key, fallback = len(scopes), key_count, -1
        if isinstance(factor, _Dense):
            scopes += _strides(factor.scope, sizes)
            logs.append(factor.logs.ravel())
        else:
            scopes += [*_strides(factor.parents, sizes), (factor.child, sizes[factor.child])]
            logs.append(np.log(factor.probabilities).ravel())
            keys.append(factor.keys)
            key_count += len(factor.keys)
            fallback = len(pending)
            pending.append(_logged(factor.fallback))
        layout.append((first, len(scopes), cells, first_key, key_count, fallback))
        cells += len(logs[-1])
    return Factors(np.array(layout), np.array(scopes), np.concatenate(keys), np.concatenate(logs))


@inlined
def look_up(factors: Factors, factor: int, row: np.ndarray) -> float:
    """The factor's log at a row that holds a code for each of its variables."""
    layout, scopes, keys, logs = factors
    while layout[factor, FALLBACK] >= 0:
        child = layout[factor, LAST] - 1
        key = 0
        for entry in range(layout[factor, FIRST], child):
            key += row[scopes[entry, 0]] * scopes[entry, 1]
        low, high = layout[factor, FIRST_KEY], layout[factor, LAST_KEY]
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if keys[middle] < key else (low, middle)
        if low < layout[factor, LAST_KEY] and keys[low] == key:
            start = (low - layout[factor, FIRST_KEY]) * scopes[child, 1]
            return logs[layout[factor, OFFSET] + start + row[scopes[child, 0]]]
        factor = layout[factor, FALLBACK]
    cell = layout[factor, OFFSET]
    for entry in range(layout[factor, FIRST], layout[factor, LAST]):
        cell += row[scopes[entry, 0]] * scopes[entry, 1]
    return logs[cell]


@kernel
def sum_factors(factors: Factors, count: int, matrix: np.ndarray, target: int, scores: np.ndarray) -> None:
    """Fill scores[row, class] from `target_factors`. A missing value is read as the first level."""
    layout, scopes, _, logs = factors
    rows, classes = scores.shape
    block = 1024
    cells = np.empty(block, np.uint32)
    sums = np.empty((classes, block))
    row = np.empty(len(matrix), np.int64)
    for begin in range(0, rows, block):
        length = min(block, rows - begin)
        sums[:] = 0.0
        for factor in range(count):
            if layout[factor, FALLBACK] >= 0:
                for index in range(length):
                    for entry in range(layout[factor, FIRST], layout[factor, LAST]):
                        row[scopes[entry, 0]] = max(matrix[scopes[entry, 0], begin + index], 0)
                    for label in range(classes):
                        row[target] = label
                        sums[label, index] += look_up(factors, factor, row)
                continue
            cells[:] = 0
            for entry in range(layout[factor, FIRST], layout[factor, LAST] - 1):
                codes, stride = matrix[scopes[entry, 0], begin : begin + length], np.uint32(scopes[entry, 1])
                for index in range(length):
                    cells[index] += np.uint32(max(codes[index], 0)) * stride
            for label in range(classes):
                values, own = logs[layout[factor, OFFSET] + label :], sums[label]
                for index in range(length):
                    own[index] += values[cells[index]]
        for index in range(length):
            for label in range(classes):
                scores[begin + index, label] = sums[label, index]
