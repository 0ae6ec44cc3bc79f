"""A whole labelled table as codes, for studies that do not hold rows out."""

import pandas as pd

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
