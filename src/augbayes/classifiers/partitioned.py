"""The `Training` of a table in partitions: all its rows, or those of every fold at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from operator import add
from typing import Any, NamedTuple

import numpy as np

from augbayes.base.cluster import computing_on
from augbayes.base.errors import AugbayesError
from augbayes.base.workers import Workers
from augbayes.classifiers.training import Rows
from augbayes.core.counts import Counts
from augbayes.core.merged_counts import Answers, add_answers, merged_stores
from augbayes.data.coding import Binning, Coding, learn_coding
from augbayes.data.columns import Column, Features
from augbayes.data.options import Reading
from augbayes.data.partitions.draws import Dealer, sampled
from augbayes.data.partitions.table import Block, Partitioned, open_partitioned
from augbayes.data.sample import Sample
from augbayes.data.weights import check_weighted_folds

SAMPLE_ROWS = 200_000
SAMPLE_CELLS = 20_000_000


def fit_partitioned(model: Any, X: Any, y: Any, weights: Any, reading: Reading | None = None) -> Partitioned:
    """Fit the model, and return the table as it was read."""
    check_counts_suffice(type(model).__name__, model)
    with computing_on(Workers(model.n_jobs)):
        table = open_partitioned(X, y, weights, model.numeric, model.categorical, reading)
        model._origin = str(table.target), () if reading is None else reading.na
        training = Trainings(table)[0]
        if hasattr(model, "_queries"):  # All that it will ask, in one pass.
            counts = training.counted(model._binning())[1]
            counts.crosses(model._queries(len(counts.sizes)))
        model._fit(training, table.named)
    return table


def check_counts_suffice(name: str, model: Any) -> None:
    if not hasattr(model, "_from_counts"):
        raise AugbayesError(
            f"{name} needs its rows in memory. Give it a sample, or use nb, tan, aode, kdb or hc."
        )
    if model.engine != "native":
        raise AugbayesError("bnlearn needs its rows in memory. On partitions use the native engine.")
    model._binning(), model._smoothing(), model._prior_smoothing()  # Bad settings should not cost a pass.


class _Drawn(NamedTuple):
    """A block's part of the sample, those rows' folds, and the weight of all its rows in each fold."""

    rows: Rows
    fold_of: np.ndarray
    fold_weights: np.ndarray


class Trainings:
    """One `Training` for each of the dealer's folds or, with no dealer, one of all the rows."""

    def __init__(self, table: Partitioned, dealer: Dealer | None = None, seed: int = 0) -> None:
        self.table, self.dealer, self._seed = table, dealer, seed
        self.count = 1 if dealer is None else dealer.folds
        self.has_missing = tuple(seen.missing > 0 for seen in table.survey.seen.values())
        self._passes: dict[Binning, _Passes] = {}

    def __getitem__(self, fold: int) -> "_Training":
        return _Training(self, fold)

    @cached_property
    def _drawn(self) -> list[_Drawn]:
        table = self.table
        wanted = min(table.rows, SAMPLE_ROWS, SAMPLE_CELLS // len(table.columns))
        choose = partial(sampled, wanted=wanted, rows=table.rows, seed=self._seed)
        return table.scan(partial(_draw, choose, self.dealer, table.classes), add)

    def sample(self, fold: int) -> Rows:
        """The sampled rows that the fold trains on."""
        rows = _joined([drawn.rows for drawn in self._drawn])
        kept = np.concatenate([drawn.fold_of for drawn in self._drawn]) != fold
        return rows.take(np.flatnonzero(kept if rows.weights is None else kept & (rows.weights > 0)))

    @cached_property
    def totals(self) -> list[float]:
        """The weight that each fold trains on."""
        if self.dealer is None:
            return [self.table.survey.weight]
        plain = self.table.survey.weight_range == (1.0, 1.0)
        own = (
            self.dealer.fold_rows if plain else np.sum([drawn.fold_weights for drawn in self._drawn], axis=0)
        )
        check_weighted_folds(int(np.count_nonzero(own)))
        return [float(np.delete(own, fold).sum()) for fold in range(self.count)]

    def passes(self, binning: Binning) -> "_Passes":
        if binning not in self._passes:
            self._passes[binning] = _Passes(self, self._codings(binning))
        return self._passes[binning]

    def _codings(self, binning: Binning) -> list[Coding]:
        """One for each fold, or just one where there are no bins to learn."""
        columns = self.table.columns
        missing_level = self.has_missing if binning.missing == "category" else (False,) * len(columns)
        if all(column.levels is not None for column in columns):
            return [Coding(columns, (None,) * len(columns), missing_level)]
        learned = (
            learn_coding(rows.features, rows.labels, len(rows.classes), rows.weights, binning)
            for rows in map(self.sample, range(self.count))
        )
        return [replace(coding, missing_level=missing_level) for coding in learned]


@dataclass(frozen=True, eq=False)
class _Training:
    trainings: Trainings
    fold: int

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.trainings.table.columns

    @property
    def classes(self) -> np.ndarray:
        return self.trainings.table.classes

    @property
    def rows(self) -> Rows:
        raise AugbayesError("This model needs its rows in memory. Give it a sample of them.")

    def counted(self, binning: Binning, jobs: int | None = None) -> tuple[Coding, Counts]:
        passes = self.trainings.passes(binning)
        return passes.coding(self.fold), passes.stores[self.fold]


class _Passes:
    """Counts the training rows of every fold, each under its own coding, in one pass."""

    def __init__(self, trainings: Trainings, codings: list[Coding]) -> None:
        self._trainings, self._codings = trainings, codings
        classes = len(trainings.table.classes)
        sizes = [(*self.coding(fold).sizes, classes) for fold in range(trainings.count)]
        self.stores = merged_stores(self, sizes, trainings.totals)

    def coding(self, fold: int) -> Coding:
        return self._codings[fold % len(self._codings)]

    def ask(self, request: Callable[[Counts], Answers]) -> list[Answers]:
        table, dealer = self._trainings.table, self._trainings.dealer
        found = table.scan(partial(_answer, request, self._codings, dealer, table.classes), _add_each)
        if len(found) == len(self._codings):
            return found
        # A sum of the other folds, not a difference, which with weights would leave dust in empty cells.
        return [reduce(add_answers, found[:fold] + found[fold + 1 :]) for fold in range(len(found))]

    def sample(self, store: int) -> Sample:
        return self._trainings.sample(store).counts_under(self.coding(store)).sample

    @cached_property
    def _completed(self) -> "_Passes":
        missing = self._trainings.has_missing
        if self._codings[0].missing_level == missing:
            return self
        return _Passes(self._trainings, [replace(coding, missing_level=missing) for coding in self._codings])

    def missing_as_level(self, store: int) -> Counts:
        return self._completed.stores[store]


def _rows(block: Block, classes: np.ndarray) -> Rows:
    return Rows(block.features, block.labels, classes, block.weights)


def _answer(
    request: Callable[[Counts], Answers],
    codings: Sequence[Coding],
    dealer: Dealer | None,
    classes: np.ndarray,
    block: Block,
) -> list[Answers]:
    """Each fold's answers on its training rows or, where folds share a coding, on its held-out rows."""
    rows = _rows(block, classes)
    if dealer is None and block.weights is None:
        return [request(rows.counts_under(codings[0]))]
    weighs = np.ones(len(block.labels), bool) if block.weights is None else block.weights > 0
    if dealer is None:
        chosen = [(weighs, codings[0])]
    elif len(codings) == 1:
        fold_of = dealer.fold_of(block)
        chosen = [(weighs & (fold_of == fold), codings[0]) for fold in range(dealer.folds)]
    else:
        fold_of = dealer.fold_of(block)
        chosen = [(weighs & (fold_of != fold), coding) for fold, coding in enumerate(codings)]
    return [request(rows.take(np.flatnonzero(kept)).counts_under(coding)) for kept, coding in chosen]


def _add_each(ours: list[Answers], theirs: list[Answers]) -> list[Answers]:
    return list(map(add_answers, ours, theirs))


def _draw(
    choose: Callable[[Block], np.ndarray], dealer: Dealer | None, classes: np.ndarray, block: Block
) -> list[_Drawn]:
    chosen = choose(block)
    rows = _rows(block, classes).take(chosen)
    if dealer is None:
        return [_Drawn(rows, np.full(len(chosen), -1), np.empty(0))]
    fold_of = dealer.fold_of(block)
    return [_Drawn(rows, fold_of[chosen], np.bincount(fold_of, block.weights, dealer.folds))]


def _joined(parts: list[Rows]) -> Rows:
    first = parts[0]
    values = tuple(map(np.concatenate, zip(*(rows.features.values for rows in parts), strict=True)))
    weights = [rows.weights for rows in parts if rows.weights is not None]
    labels = np.concatenate([rows.labels for rows in parts])
    return Rows(
        Features(first.columns, values), labels, first.classes, np.concatenate(weights) if weights else None
    )
