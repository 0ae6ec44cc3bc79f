"""A whole labelled table as codes, for studies that do not hold rows out."""

import pandas as pd

from augbayes.base.errors import listed, notify
from augbayes.core.graph import Parents
from augbayes.data.coding import Encoded, encode_frame


def _class_name(X: pd.DataFrame, y: pd.Series) -> str:
    name = "class" if y.name is None else str(y.name)
    while name in map(str, X.columns):
        name += "_"
    return name


def encode_with_class(X: pd.DataFrame, y: pd.Series) -> Encoded:
    """The class is the last variable. As in a classifier, it has just the levels that occur."""
    frame, target = X.copy(deep=False), _class_name(X, y)
    frame[target] = y.astype("category").cat.remove_unused_categories().array
    return encode_frame(frame, target)


def under_class(features: Parents) -> Parents:
    """A classifier's whole network: the arcs among the features, and one from the class to each."""
    return (*((*own, len(features)) for own in features), ())


def tell_coding(encoded: Encoded, bins: str) -> None:
    """Say where the scored table differs from the given one. `bins` names the kind of bins."""
    columns = list(zip(encoded.names, encoded.coding.cuts, encoded.sample.complete, strict=True))
    if binned := [name for name, cuts, _ in columns if cuts is not None]:
        notify(f"Scores need levels, so numbers were put in {bins} bins: {listed(binned, 5)}.")
    if incomplete := [name for name, _, complete in columns if not complete]:
        notify(f"Scores need complete rows, so missing counts as a level of {listed(incomplete, 5)}.")
