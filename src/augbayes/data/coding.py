"""From typed columns to codes: bins for numbers, and a level for missing where asked."""

from dataclasses import dataclass
from itertools import pairwise
from numbers import Integral

import numpy as np
import pandas as pd

from augbayes.base import limits
from augbayes.base.errors import AugbayesError, check_choice
from augbayes.data.binning import mdl_cuts, quantile_cuts
from augbayes.data.columns import Column, Features, read_features
from augbayes.data.sample import MISSING, Sample, code_type, with_missing_as

MISSING_LABEL = "(missing)"


@dataclass(frozen=True)
class Binning:
    """`bins` applies to quantile bins only."""

    method: str = "mdl"
    bins: int = 5
    missing: str = "marginalize"

    def __post_init__(self) -> None:
        check_choice("binning method", self.method, ("mdl", "quantile"))
        check_choice("way to treat missing values", self.missing, ("marginalize", "category"))
        if not isinstance(self.bins, Integral) or not 2 <= self.bins <= limits.LEVELS:
            raise AugbayesError(f"bins is {self.bins!r}. Give a whole number from 2 to {limits.LEVELS:,}.")


DEFAULT_BINNING = Binning()


@dataclass(frozen=True, eq=False)
class Coding:
    """For each column: its cuts (None if nominal), and whether missing is its last level."""

    columns: tuple[Column, ...]
    cuts: tuple[np.ndarray | None, ...]
    missing_level: tuple[bool, ...]

    def _known(self, index: int) -> int:
        cuts = self.cuts[index]
        return len(self.columns[index].levels or ()) if cuts is None else len(cuts) + 1

    @property
    def sizes(self) -> tuple[int, ...]:
        # An empty column still has a table, of one cell.
        return tuple(max(self._known(index) + extra, 1) for index, extra in enumerate(self.missing_level))

    def labels(self, index: int) -> list[str]:
        cuts = self.cuts[index]
        known = (
            [str(level) for level in self.columns[index].levels or ()] if cuts is None else _bin_labels(cuts)
        )
        return [*known, MISSING_LABEL] if self.missing_level[index] or not known else known

    def codes(self, features: Features) -> tuple[np.ndarray, ...]:
        return tuple(self._column_codes(index, values) for index, values in enumerate(features.values))

    def _column_codes(self, index: int, values: np.ndarray) -> np.ndarray:
        cuts = self.cuts[index]
        codes = values
        if cuts is not None:
            codes = np.searchsorted(cuts, values).astype(code_type(len(cuts) + 1))
            codes[np.isnan(values)] = MISSING
        return with_missing_as(codes, self._known(index)) if self.missing_level[index] else codes


def _bin_labels(cuts: np.ndarray) -> list[str]:
    for digits in (6, 17):
        edges = [f"{cut:.{digits}g}" for cut in cuts]
        if len(set(edges)) == len(edges):
            break
    return [f"({low}, {high}]" for low, high in pairwise(["-inf", *edges, "inf"])]


def has_missing(values: np.ndarray) -> bool:
    return bool(np.isnan(values).any() if values.dtype.kind == "f" else (values == MISSING).any())


def learn_coding(
    features: Features,
    labels: np.ndarray | None,
    n_classes: int,
    weights: np.ndarray | None,
    binning: Binning,
) -> Coding:
    """Without labels there is nothing to supervise MDL, so the bins are quantiles."""

    def cuts(values: np.ndarray) -> np.ndarray:
        if labels is None or binning.method == "quantile":
            return quantile_cuts(values, binning.bins, weights)
        return mdl_cuts(values, labels, n_classes, weights)

    pairs = zip(features.columns, features.values, strict=True)
    return Coding(
        features.columns,
        tuple(cuts(values) if column.levels is None else None for column, values in pairs),
        tuple(binning.missing == "category" and has_missing(values) for values in features.values),
    )


@dataclass(frozen=True, eq=False)
class Encoded:
    sample: Sample
    names: tuple[str, ...]
    coding: Coding

    @property
    def labels(self) -> list[list[str]]:
        return [self.coding.labels(index) for index in range(len(self.names))]


def encode_frame(
    frame: pd.DataFrame, target: str | None = None, binning: Binning = DEFAULT_BINNING
) -> Encoded:
    """Every column of a frame, in its order. The target, if there is one, supervises the bins."""
    if frame.empty:
        raise AugbayesError("The table is empty. Give at least one row and one column.")
    features = read_features(frame, categorical=() if target is None else [target])
    names = tuple(column.name for column in features.columns)
    if target is None:
        coding = learn_coding(features, None, 0, None, binning)
    else:
        position = names.index(str(target))
        labels, classes = features.values[position], features.columns[position].levels or ()
        if has_missing(labels):
            raise AugbayesError(f"Some rows have no value of {target!r}. Leave them out or fill them in.")
        coding = learn_coding(features, labels, len(classes), None, binning)
    return Encoded(Sample(coding.codes(features), coding.sizes), names, coding)
