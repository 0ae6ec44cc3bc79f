"""Reading wide files and predicting from them, in CPU time beside pandas.read_csv.

python benchmarks/wide_files.py
"""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import augbayes
from augbayes.models.predicting import Wanted, prediction_table
from augbayes.models.storage.model_file import read_model
from augbayes.tables.new_rows import new_rows
from augbayes.tables.options import Reading

RNG = np.random.default_rng(0)
ROWS, COLUMNS = 100, 5000


def mixed(shape: tuple[int, int]) -> pd.DataFrame:
    """Measurements, codes, counts and text in turn, with gaps. Few columns of text have the same levels."""

    def column(place: int) -> pd.Series:
        levels = ["".join(pair) for pair in RNG.choice(list("ACGT"), (3, 2))]
        kinds = [RNG.normal(size=ROWS).round(3), RNG.integers(0, 3, ROWS), RNG.integers(0, 500, ROWS)]
        cells = pd.Series([*kinds, RNG.choice(levels, ROWS)][place % 4]).convert_dtypes()
        return cells.mask(RNG.random(ROWS) < 0.02)

    return pd.concat(map(column, range(shape[1])), axis=1)


CELLS = {
    "measurements": lambda shape: RNG.normal(size=shape),
    "whole numbers": lambda shape: RNG.integers(0, 3, shape),
    "text": lambda shape: RNG.choice(["AA", "AB", "BB"], shape),
    "mixed": mixed,
}


def cpu_seconds(work: Callable[[], Any]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def predict(model: Path, rows: Path) -> None:
    """What `augbayes predict` does between its imports and its output."""
    fitted, _ = read_model(model)
    for block in new_rows(str(rows), Reading(), fitted.schema):
        prediction_table(fitted, block, Wanted(), 1)


def show(label: str, work: Callable[[], Any], path: Path) -> None:
    """The least of five runs of each, taken in turn."""
    ours, theirs = np.min(
        [(cpu_seconds(work), cpu_seconds(partial(pd.read_csv, path))) for _ in range(5)], axis=0
    )
    print(f"{label:<42}{ours:6.2f} s   read_csv {theirs:5.2f} s   {ours / theirs:4.1f}x")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path, model = Path(folder, "wide.csv"), Path(folder, "model")
        for kind, cells in CELLS.items():
            table = pd.DataFrame(cells((ROWS, COLUMNS))).add_prefix("x")
            table.to_csv(path, index=False)
            show(f"read_table, 100 x 5,000, {kind}", partial(augbayes.read_table, path), path)
            augbayes.NaiveBayes().fit(table.iloc[:, :3000], RNG.integers(0, 2, ROWS)).save(model)
            table.iloc[:3, :3000].to_csv(path, index=False)
            show(f"predict, 3 x 3,000, {kind}", partial(predict, model, path), path)


if __name__ == "__main__":
    main()
