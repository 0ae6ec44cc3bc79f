"""What `compare` and `diagnose` share: look for traps, choose the design, run it, and test as it requires."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from augbayes.base.errors import AugbayesError, listed, notify
from augbayes.evaluation.contenders import Contenders
from augbayes.evaluation.joining import Joining
from augbayes.evaluation.protocol import Scheme, scheme_for
from augbayes.evaluation.runner import Record, cross_validate
from augbayes.evaluation.significance import Row
from augbayes.evaluation.sums import Sums
from augbayes.studies.design_tests import fold_tests, one_split_tests
from augbayes.studies.study import Tables
from augbayes.tables.keys import GROUPS, key_hashes, key_texts
from augbayes.tables.rows import Block
from augbayes.tables.table import Table
from augbayes.tables.traps import find_traps


@dataclass(frozen=True, eq=False)
class Validated:
    """`sums` counts copies as rows. `tables` has the `splits`, and the `traps` if any were found."""

    record: Record
    sums: Sums
    tests: list[Row]
    tables: Tables
    scheme: Scheme


def validate(
    table: Table,
    contenders: Contenders,
    *,
    folds: int | str,
    repeats: int,
    seed: int,
    cv: Any,
    metric: str = "brier",
    rope: float = 0.0,
    check: Callable[[Scheme], None] | None = None,
    **running: Any,
) -> Validated:
    """`check` may refuse the design before it runs. `running` goes to the runner."""
    if len(classes := table.schema.classes) < 2:
        raise AugbayesError(
            f"There is only one class, {listed(classes)}, so there is nothing to predict. "
            "Choose a target with two or more."
        )
    traps = find_traps(table, next(iter(contenders.values())).types, splits_given=cv is not None)
    for trap in traps:
        if not trap.told:
            notify(trap.text)
    scheme = scheme_for(table, folds, repeats, seed, cv)
    if check is not None:
        check(scheme)
    record = cross_validate(table, contenders, scheme.design, seed=seed, **running)
    identifiers = [trap.column for trap in traps if trap.identifies]
    record = replace(record, joining=Joining(identifiers, scheme.copies, record.held_out is not None))
    sums, tests = sums_and_tests(table, record, scheme, metric, rope)
    tables = {"splits": _splits_table(scheme, sums)}
    if traps:
        tables["traps"] = pd.DataFrame(
            [(t.column, t.kind, t.text) for t in traps], columns=["column", "kind", "text"]
        )
    return Validated(record, sums, tests, tables, scheme)


def sums_and_tests(
    table: Table, record: Record, scheme: Scheme, metric: str, rope: float
) -> tuple[Sums, list[Row]]:
    sums = record.sums
    if len(sums.rows) == 1:
        assert record.held_out is not None
        groups = _tested_groups(table, record)
        return sums, one_split_tests(record.held_out, metric, rope, groups, scheme.copies)
    if scheme.copies and not sums.leaves_one_out:
        sums = replace(sums, rows=sums.weight.sum(axis=1).round().astype(np.int64))
    return sums, fold_tests(sums, metric, rope, scheme)


def with_real_splits(run: pd.DataFrame, splits: pd.DataFrame) -> pd.DataFrame:
    """A test set and cv settle the folds and repeats themselves."""
    if "test" not in run and "cv" not in run:
        return run
    return run.assign(folds=splits.fold.nunique(), repeats=splits.repeat.nunique())


def _splits_table(scheme: Scheme, sums: Sums) -> pd.DataFrame:
    repeat, fold = np.divmod(np.arange(len(sums.rows)), sums.folds)
    sizes = scheme.sizes
    if len(sums.rows) > 1:
        # Folds are drawn as the rows go by, so their exact sizes come from the run.
        sizes = sizes.assign(train_rows=sizes.train_rows + sizes.test_rows - sums.rows)
    return pd.DataFrame({"repeat": repeat, "fold": fold, **sizes.assign(test_rows=sums.rows)})


def _tested_groups(table: Table, record: Record) -> np.ndarray | None:
    column, block, held_out = table.source.reader.roles.get(GROUPS), record.block, record.held_out
    if column is None or block is None or held_out is None:
        return None
    codes, texts = key_texts(block.key(column), GROUPS, table.schema.na)
    hashes = key_hashes(texts)
    if table.source.test is not None:
        # The other method, a lookup table, overflows on large hashes in numpy 2.0.
        shared = np.isin(hashes, table.scan(partial(_groups_of, column), np.union1d), kind="sort")
        if shared.any():
            notify(
                f"{shared.sum():,} of the test set's {len(shared):,} groups in {column!r} also have training "
                "rows. If the models are meant for new groups, keep each group on one side."
            )
    return hashes[codes][held_out.rows - block.start]


def _groups_of(column: str, block: Block) -> np.ndarray:
    return key_hashes(key_texts(block.key(column), GROUPS)[1])
