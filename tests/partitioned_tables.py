"""Tables for the tests of partitioned data, and ways to cut them up."""

from itertools import pairwise

import numpy as np
import pandas as pd


def nominal_table(rows=900, seed=0):
    """Dependent features with missing cells. A level and a class occur only in the last rows."""
    random = np.random.default_rng(seed)
    y = random.integers(0, 2, rows)
    y[-30:] = 2
    a = (y + random.binomial(2, 0.3, rows)) % 3
    b = (a + y * random.binomial(1, 0.6, rows)) % 3
    frame = pd.DataFrame(
        {
            "a": np.array(["x", "y", "z"])[a],
            "b": np.where(random.random(rows) < 0.1, np.nan, b),
            "c": (b + random.binomial(1, 0.2, rows)) % 2 == 0,
            "d": pd.Categorical.from_codes((a + random.binomial(1, 0.3, rows)) % 3, ["low", "mid", "high"]),
            "e": np.array(["p", "q", None])[random.choice(3, rows, p=[0.5, 0.4, 0.1])],
            "kind": np.array(["no", "yes", "late"])[y],
        }
    )
    frame.loc[rows - 9 :, "a"] = "after"
    return frame


def with_measurements(frame, seed=1):
    noise = np.random.default_rng(seed).normal(size=len(frame))
    size = np.where(np.arange(len(frame)) % 17 == 0, np.nan, (noise + (frame.kind == "yes") * 1.5).round(3))
    return frame.assign(size=size)[["size", *frame.columns]]


def pieces(frame, edges=(0, 1, 250, 250, 610)):
    """Unequal, and two of them empty."""
    return [frame.iloc[start:stop] for start, stop in pairwise([0, *edges, len(frame)])]


def as_dask(frames):
    import dask
    import dask.dataframe as dd

    delayed = [dask.delayed(frame, traverse=False) for frame in frames]
    with dask.config.set({"dataframe.convert-string": False}):
        return dd.from_delayed(delayed, meta=frames[0].iloc[:0], verify_meta=False)


def as_folder(frames, folder, ending):
    """Numbered from 8, so that the order of the names as text is not that of the rows."""
    folder.mkdir(exist_ok=True)
    for number, frame in enumerate(frames, start=8):
        write = frame.to_csv if ending == "csv" else frame.to_parquet
        write(folder / f"part-{number}.{ending}", index=False)
    return folder
