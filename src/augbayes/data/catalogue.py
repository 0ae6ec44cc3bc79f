"""The data sets that ship with the package, and their credits."""

import tomllib
from functools import cache
from typing import Any

import pandas as pd

from augbayes.base.errors import unknown
from augbayes.base.files import shipped

CLASS_COLUMN = "class"


@cache
def _listing() -> dict[str, Any]:
    return tomllib.loads((shipped("data") / "catalogue.toml").read_text(encoding="utf-8"))


def bundled_names(paper: str | None = None) -> list[str]:
    """The names of the bundled sets, or of those that "ong" or "wojcik" uses."""
    return [name for name, entry in _listing()["sets"].items() if paper is None or paper in entry["papers"]]


def bundled_name(typed: str) -> str | None:
    """The bundled set that a user means, in any letter case and with `_` for `-`."""
    by_folded = {name.casefold(): name for name in bundled_names()}
    return by_folded.get(str(typed).casefold().replace("_", "-"))


def load_dataset(name: str) -> tuple[pd.DataFrame, pd.Series]:
    """The features and the class of a bundled data set. `augbayes datasets` lists them.

    Nominal columns and the class are Categoricals of text; numeric columns are floats.
    """
    found = bundled_name(name)
    if found is None:
        raise unknown("bundled data set", name, bundled_names())
    entry = _listing()["sets"][found]
    path = next((shipped("data") / "sets").glob(f"{found}.csv*"))
    frame = pd.read_csv(path, dtype=str, keep_default_na=False, na_values=[""])
    y = frame.pop(CLASS_COLUMN).astype("category")
    if "classes" in entry:
        y = y.cat.reorder_categories(entry["classes"])
    numeric = list(frame.columns if entry.get("numeric") == "all" else entry.get("numeric", ()))
    X = frame.astype({column: float if column in numeric else "category" for column in frame})
    X.attrs["numeric"] = numeric
    return X, y


def catalogue() -> pd.DataFrame:
    """One row for each bundled set: its shape, credit, licence and source."""
    return pd.DataFrame([_described(name, entry) for name, entry in _listing()["sets"].items()])


def _described(name: str, entry: dict[str, Any]) -> dict[str, Any]:
    X, y = load_dataset(name)
    return {
        "name": name,
        "rows": len(X),
        "features": X.shape[1],
        "numeric": len(X.attrs["numeric"]),
        "classes": y.nunique(),
        "missing": int(X.isna().sum().sum()),
        "papers": ", ".join(entry["papers"]),
        "credit": entry["credit"],
        "licence": _listing()["licence"],
        "source": entry["source"],
        "note": entry.get("note", ""),
    }
