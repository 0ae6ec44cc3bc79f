"""What a learner sees of its training rows."""

from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from augbayes.base.errors import notify
from augbayes.classifiers.inputs import as_frame, class_codes, row_weights
from augbayes.core.counts import Counts
from augbayes.core.row_counts import RowCounts
from augbayes.data.coding import Binning, Coding, learn_coding
from augbayes.data.columns import Column, Features, read_features
from augbayes.data.sample import Sample

_SLIGHT_WEIGHT = 0.1


class Training(Protocol):
    @property
    def columns(self) -> tuple[Column, ...]: ...

    @property
    def classes(self) -> np.ndarray: ...

    @property
    def rows(self) -> "Rows":
        """For a learner that needs more than counts."""

    def counted(self, binning: Binning, jobs: int | None = None) -> tuple[Coding, Counts]:
        """The bins learned from these rows, and the counts under them, with the class last."""


@dataclass(frozen=True, eq=False)
class Rows:
    """Training rows in memory. Models with the same binning share one count store."""

    features: Features
    labels: np.ndarray
    classes: np.ndarray
    weights: np.ndarray | None = None
    _stores: dict[Binning, tuple[Coding, RowCounts]] = field(default_factory=dict, init=False, repr=False)

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.features.columns

    @property
    def rows(self) -> "Rows":
        return self

    def take(self, index: np.ndarray) -> "Rows":
        weights = None if self.weights is None else self.weights[index]
        return Rows(self.features.take(index), self.labels[index], self.classes, weights)

    def counted(self, binning: Binning, jobs: int | None = None) -> tuple[Coding, RowCounts]:
        if binning not in self._stores:
            if self.weights is not None and self.weights.mean() < _SLIGHT_WEIGHT:
                notify(
                    f"A weight counts as that many rows, and these average under {_SLIGHT_WEIGHT}, so "
                    "smoothing may drown the data. If they are shares, scale them to average 1."
                )
            coding = learn_coding(self.features, self.labels, len(self.classes), self.weights, binning)
            self._stores[binning] = coding, self.counts_under(coding, jobs)
        return self._stores[binning]

    def counts_under(self, coding: Coding, jobs: int | None = None) -> RowCounts:
        columns = (*coding.codes(self.features), self.labels)
        return RowCounts(Sample(columns, (*coding.sizes, len(self.classes)), self.weights), jobs)


def read_rows(X: Any, y: Any, sample_weight: Any, numeric: Any = None, categorical: Any = None) -> Rows:
    """A row of weight zero is as good as absent: it gives no column a level."""
    frame = as_frame(X)
    classes, labels = class_codes(y, len(frame))
    weights = row_weights(sample_weight, len(frame))
    if weights is not None and not weights.all():
        frame, labels, weights = frame.iloc[weights > 0], labels[weights > 0], weights[weights > 0]
    return Rows(read_features(frame, numeric, categorical), labels, classes, weights)
