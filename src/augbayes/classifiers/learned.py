"""All that a fitted model knows, apart from its settings. Saving, export and the views read this."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from augbayes.classifiers.fitted import Fitted
from augbayes.core.bif_reading import NamedNetwork
from augbayes.core.network import Network
from augbayes.data.coding import Coding
from augbayes.data.columns import Column


@dataclass(frozen=True, eq=False)
class Learned:
    """`named` means that columns are matched by name. `na` holds the texts that were read as missing."""

    fitted: Fitted
    columns: tuple[Column, ...]
    classes: np.ndarray
    named: bool
    target: str | None
    na: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        """Of the variables: the features, and then the class."""
        features = [column.name for column in self.columns]
        return (*features, free_name(self.target or "class", features))

    def labelled(self, network: Network, coding: Coding) -> NamedNetwork:
        labels = [*map(coding.labels, range(len(self.columns))), list(map(str, self.classes))]
        return NamedNetwork(network, self.names, tuple(map(tuple, labels)))


def free_name(name: str, taken: Collection[str]) -> str:
    while name in taken:
        name += "_"
    return name
