"""Slow, plain answers for the tests to compare with. They share no code with the package."""

import math
from collections import Counter
from itertools import product

import numpy as np


def random_codes(rng, rows, sizes, missing=0.0):
    """Skewed columns, each partly a copy of an earlier one. The last column is never missing."""
    columns = []
    for size in sizes:
        column = rng.choice(size, rows, p=rng.dirichlet(np.full(size, 0.8)))
        if columns:
            column = np.where(rng.random(rows) < 0.5, columns[rng.integers(len(columns))] % size, column)
        columns.append(column)
    for column in columns[:-1]:
        column[rng.random(rows) < missing] = -1
    return [
        column.astype(np.int16 if size > 120 else np.int8)
        for column, size in zip(columns, sizes, strict=True)
    ]


def count_table(columns, sizes, scope, weights=None):
    table = np.zeros([sizes[variable] for variable in scope])
    for row in range(len(columns[0])):
        cell = tuple(int(columns[variable][row]) for variable in scope)
        if min(cell) >= 0:
            table[cell] += 1 if weights is None else weights[row]
    return table


def conditional_information(a, b, given):
    rows = [row for row in zip(a, b, given, strict=True) if min(row) >= 0]
    abc, ac, bc, c = (
        Counter(tuple(row[i] for i in kept) for row in rows) for kept in ((0, 1, 2), (0, 2), (1, 2), (2,))
    )
    return sum(n / len(rows) * math.log2(n * c[z,] / (ac[x, z] * bc[y, z])) for (x, y, z), n in abc.items())


def joint(tables, sizes, row):
    """P(row) for (parents, probabilities) tables, summed over every way to fill in the -1s."""
    choices = [range(size) if code < 0 else [code] for code, size in zip(row, sizes, strict=True)]
    return sum(
        math.prod(
            values[(*(full[p] for p in parents), full[child])]
            for child, (parents, values) in enumerate(tables)
        )
        for full in product(*choices)
    )


def posterior(tables, sizes, target, row):
    joints = np.array(
        [joint(tables, sizes, [*row[:target], label, *row[target:]]) for label in range(sizes[target])]
    )
    return joints / joints.sum()
