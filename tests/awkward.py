"""A table with every kind of name, level and gap that a saved or exported model must survive."""

import numpy as np
import pandas as pd


def awkward_table(rows=240, missing=0.1):
    rng = np.random.default_rng(0)
    y = rng.integers(0, 3, rows)

    def noisy(source, levels):
        codes = np.where(rng.random(rows) < 0.6, source, rng.integers(0, 9, rows)) % len(levels)
        return codes, pd.Series(levels)[codes].reset_index(drop=True)

    codes, signs = noisy(y, [">=7.5", "<7.5", "=1+1", "(1, 2]"])
    X = pd.DataFrame(
        {
            "constant": "same",
            "age (years)": (y + rng.normal(size=rows) / 2 - 1).round(3) * 1e7,
            "a:b": signs,
            "头痛": noisy(codes, ["是", "否", "a b", "a_b"])[1],
            "<script>alert(1)</script>": noisy(y, [True, False])[1].astype("boolean"),
            "table1": noisy(codes, [1, 2, 10])[1].astype("Int64"),
            "Table1": pd.cut(y + rng.normal(size=rows), [-9, 0.5, 1.5, 9]),
            'class [$"x"$|\\]': noisy(y, ["default", "NA", "// }", "table"])[1],
            "noise": rng.normal(size=rows),
            "empty": np.nan,
        }
    )
    labels = pd.Series(np.array(["ill, very", "well", "-so so"])[y], name="class (é)")
    return X.mask(rng.random(X.shape) < missing), labels
