"""The tables of AODE: each feature given the class and each other feature, in one array."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from augbayes.base.jit import inlined, kernel
from augbayes.core.counts import Counts
from augbayes.core.inference import Inference
from augbayes.core.information import pair_counts
from augbayes.core.network import Network, Table
from augbayes.core.posteriors import normalise, score_in_chunks
from augbayes.core.smoothing import Smoothing


@dataclass(frozen=True, eq=False)
class OneDependence:
    """A sum of networks, in each of which one feature is a parent of all the others.

    `conditionals` holds, for each parent in turn, P[its level, class, level of each other feature].
    A member takes part only at the parent levels that are `seen`; if none does, `naive` answers.
    """

    naive: Network
    seen: np.ndarray
    conditionals: np.ndarray

    @property
    def _classes(self) -> int:
        return self.naive.sizes[-1]

    @cached_property
    def _places(self) -> tuple[np.ndarray, np.ndarray]:
        return _layout(self.naive.sizes)

    @cached_property
    def _roots(self) -> np.ndarray:
        """P[class, level of each feature], and zero where the member does not take part."""
        return _by_level(self.naive) * self.seen

    @cached_property
    def _logs(self) -> tuple[np.ndarray, np.ndarray]:
        with np.errstate(divide="ignore"):
            return np.log(self._roots * self.naive.tables[-1].probabilities[:, None]), np.log(
                self.conditionals
            )

    def member(self, parent: int) -> Network:
        """The member's network, whose parent table is zero at levels that were not seen."""
        offsets, starts = self._places
        sizes, target = self.naive.sizes, len(self.naive.sizes) - 1
        block = self.conditionals[starts[parent] : starts[parent + 1]].reshape(
            sizes[parent], self._classes, -1
        )
        tables = []
        for child in range(target):
            left = offsets[child] - sizes[parent] * (child > parent)
            if child == parent:
                tables.append(Table(child, (target,), self._roots[:, left : left + sizes[child]]))
            else:
                tables.append(Table(child, (parent, target), block[:, :, left : left + sizes[child]]))
        return Network(sizes, (*tables, self.naive.tables[-1]))

    def log_joint(self, columns: Sequence[np.ndarray], jobs: int | None = None) -> np.ndarray:
        """The log of the members' summed P(class, row)."""
        arrays = (*self._logs, *self._places)

        def score(matrix: np.ndarray, out: np.ndarray) -> None:
            _sum_members(*arrays, matrix, out)

        return score_in_chunks(score, columns, self.naive.sizes, self._classes, jobs)

    def posterior(self, columns: Sequence[np.ndarray], jobs: int | None = None) -> np.ndarray:
        scores = self.log_joint(columns, jobs)
        normalise(scores, np.zeros(self._classes))
        unanswered = np.isnan(scores[:, 0])
        if unanswered.any():
            naive = Inference(self.naive, len(columns))
            scores[unanswered] = naive.posterior([column[unanswered] for column in columns])
        return scores


def one_dependence(counts: Counts, naive: Network, smoothing: Smoothing) -> OneDependence:
    """`naive` is naive Bayes on the same counts with the same smoothing."""
    sizes, classes = np.array(counts.sizes[:-1]), counts.sizes[-1]
    offsets, starts = _layout(counts.sizes)
    blocks = pair_counts(counts)
    mass = np.zeros((len(sizes), len(sizes))) + smoothing.mass(classes * sizes[:, None], sizes)
    prior = _by_level(naive) if smoothing.backs_off else np.tile(np.repeat(1 / sizes, sizes), (classes, 1))
    conditionals = np.empty(starts[-1])
    for feature, block in enumerate(blocks):
        _fill_pairs(np.ascontiguousarray(block), feature, offsets, starts, mass, prior, conditionals)
    marginals = counts.tables([(feature,) for feature in range(len(sizes))])
    return OneDependence(naive, np.concatenate(marginals) > 0, conditionals)


def _layout(sizes: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
    """Where each feature's levels begin among all levels, and where its block of conditionals begins."""
    *features, classes = sizes
    levels = sum(features)
    return np.cumsum([0, *features]), np.cumsum([0, *(size * classes * (levels - size) for size in features)])


def _by_level(naive: Network) -> np.ndarray:
    return np.ascontiguousarray(
        np.hstack([table.dense(naive.sizes).probabilities for table in naive.tables[:-1]])
    )


@inlined
def _smooth(cells: np.ndarray, mass: float, prior: np.ndarray, out: np.ndarray) -> None:
    total = mass
    for cell in cells:
        total += cell
    for level in range(len(cells)):
        out[level] = (cells[level] + mass * prior[level]) / total if total > 0 else prior[level]


@kernel
def _fill_pairs(
    block: np.ndarray,
    first: int,
    offsets: np.ndarray,
    starts: np.ndarray,
    mass: np.ndarray,
    prior: np.ndarray,
    out: np.ndarray,
) -> None:
    """Both directions of each pair of `first` with a later feature, from its block of pair counts."""
    classes, levels = prior.shape
    size = offsets[first + 1] - offsets[first]
    for second in range(first + 1, len(offsets) - 1):
        other, left = offsets[second + 1] - offsets[second], offsets[second] - offsets[first + 1]
        for label in range(classes):
            pair = block[label * size : (label + 1) * size, left : left + other]
            for level in range(size):
                at = starts[first] + (level * classes + label) * (levels - size) + offsets[second] - size
                _smooth(pair[level], mass[first, second], prior[label, offsets[second] :], out[at:])
            for level in range(other):
                at = starts[second] + (level * classes + label) * (levels - other) + offsets[first]
                _smooth(pair[:, level], mass[second, first], prior[label, offsets[first] :], out[at:])


@kernel
def _sum_members(
    roots: np.ndarray,
    logs: np.ndarray,
    offsets: np.ndarray,
    starts: np.ndarray,
    matrix: np.ndarray,
    scores: np.ndarray,
) -> None:
    classes, levels = roots.shape
    features = len(matrix)
    columns = np.empty(features, np.uint32)
    joints = np.empty((classes, levels))
    for row in range(len(scores)):
        observed, members, earlier = 0, 0, 0
        for feature in range(features):
            if matrix[feature, row] >= 0:
                columns[observed] = offsets[feature] + matrix[feature, row]
                observed += 1
        for parent in range(features):
            size, code = offsets[parent + 1] - offsets[parent], matrix[parent, row]
            after = earlier + (code >= 0)
            for level in range(max(code, 0), code + 1 if code >= 0 else size):
                for label in range(classes):
                    before = np.uint64(starts[parent] + (level * classes + label) * (levels - size))
                    beyond = before - np.uint64(size)  # A block leaves out its parent's own levels.
                    joint = roots[label, offsets[parent] + level]
                    for index in range(np.uint64(earlier)):
                        joint += logs[before + columns[index]]
                    rest = 0.0
                    for index in range(np.uint64(after), np.uint64(observed)):
                        rest += logs[beyond + columns[index]]
                    joints[label, members] = joint + rest
                members += 1
            earlier = after
        for label in range(classes):
            best, total = -np.inf, 0.0
            for member in range(members):
                best = max(best, joints[label, member])
            for member in range(members):
                total += np.exp(joints[label, member] - best)
            scores[row, label] = best + np.log(total) if best > -np.inf else best
