"""What every member is made from: the one setting of the ensemble, and the training rows."""

from dataclasses import dataclass

import numpy as np

from augbayes.models.auto.distinct_rows import Cases, Draw
from augbayes.models.auto.quantiser import CellLayout
from augbayes.models.auto.structure import Affinities


@dataclass(frozen=True)
class Recipe:
    """Only the ablation benchmark changes it."""

    # The most pairs of binned networks, and the most feature parents that each gives a feature.
    pairs: int = 14
    parents: int = 5
    # How many rows a table's estimate with one parent fewer is worth.
    back_off: float = 3.0
    # Rows that each bin is also taken to hold, over all classes, however rare it is.
    thin: float = 1.0
    # A table's entries, for each training row.
    entries_per_row: float = 8.0
    # The most random bins that a numeric column has as a parent.
    parent_bins: float = 5.0
    gaussians: bool = True
    # The most rows that get held-out scores, which are also those that the trees learn from.
    pooling_rows: int = 40_000
    # Rows that a binned network fits its weights on, and rows that a Gaussian one does.
    weighing_rows: int = 1200
    gaussian_rows: int = 2500
    # The precision of the prior that pulls the log of each weight to that of its depth.
    shrinkage: float = 0.8
    # The most steps of L-BFGS. With none, the starting weights or shares stay, or there are no regressions.
    weighing_steps: int = 10
    pooling_steps: int = 30
    linear_steps: int = 30
    # The most rounds of trees, and whether a node may test a weighted sum of columns.
    rounds: int = 40
    slanted: bool = True


@dataclass(frozen=True, eq=False)
class Material:
    """`coded` is cells[column, case]. Each member gives held-out scores of the `pooling` rows."""

    recipe: Recipe
    cases: Cases
    cells: CellLayout
    coded: np.ndarray
    affinities: Affinities
    log_prior: np.ndarray
    pooling: Draw
