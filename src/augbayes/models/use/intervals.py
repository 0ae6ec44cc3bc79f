"""How far a row's risk could be from the truth: a normal interval about its log odds."""

from dataclasses import replace
from numbers import Real
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from augbayes.base.errors import AugbayesError
from augbayes.columns.features import Features
from augbayes.models.auto.pool import PooledNetworks
from augbayes.models.explain.explanation import risk_class
from augbayes.models.forms.networks import LOG_OF_ZERO, Networks
from augbayes.models.learners.wanbia import WeightedNaive
from augbayes.models.model import Model
from augbayes.models.training_summary import Summary
from augbayes.models.use.recalibration import parts_of
from augbayes.networks.inference.sampling import sample_network

_DRAWS, _SIMULATED_ROWS = 200, 50_000
# These weigh what no posterior gives. They were set on other tables than those of benchmarks/intervals.py.
_PER_STEP, _MISFIT, _DISAGREEMENT, _THIN_CELLS, _LEVERAGE = 24, 2.5, 13.0, 0.85, 0.7
_EVEN_SAY = 0.1


def risk_intervals(
    model: Model, features: Features, index: pd.Index, toward: int | None = None, level: float = 0.9
) -> pd.DataFrame:
    from scipy.special import expit

    label, (form, slope, _) = risk_class(model, toward, "An interval"), parts_of(model.form)
    if not (isinstance(level, Real) and 0 < level < 1):
        raise AugbayesError(f"The interval's level is {level!r}. Give a share between 0 and 1, such as 0.9.")
    if model.summary is None:
        raise AugbayesError("This model's file does not say how many rows it learned from. Fit it anew.")
    if isinstance(form, PooledNetworks):
        variance = _of_ensemble(form, model.summary, features)
    elif isinstance(form, WeightedNaive) or (isinstance(form, Networks) and len(form.members) == 1):
        variance = _of_tables(form, model.summary, features)
        variance += _within_bins(form, model.summary.total or model.summary.rows, features)
    else:
        raise AugbayesError(
            "Only auto, wanbia and single networks with bins, such as nb and tan, give intervals."
        )
    overstated, misfit = (0.0, 0.0) if model.summary.misfit is None else model.summary.misfit
    centre = borne_out = _log_odds(model.form, features)
    # A slope from new rows has already corrected the evidence.
    if overstated and slope == 1:
        borne_out = centre - overstated * (_log_odds(form, features) - np.diff(np.log(form.prior)))
    # The interval spans two: one that takes the model at its word, and one that allows for its misfit.
    variances = slope**2 * variance + np.array([[0], [_MISFIT * misfit]])
    reaches = NormalDist().inv_cdf((1 + level) / 2) * np.sqrt(variances)
    centres = np.array([centre, borne_out]) * (1 if label else -1)
    low, high = (centres - reaches).min(axis=0), (centres + reaches).max(axis=0)
    return pd.DataFrame({"low": expit(low), "high": expit(high)}, index)


def _log_odds(form: Any, features: Features) -> np.ndarray:
    logs = np.maximum(form.log_joints(features), LOG_OF_ZERO * 100)
    return logs[1] - logs[0]


def _of_tables(form: Any, summary: Summary, features: Features) -> np.ndarray:
    """Over draws from the tables' Dirichlet posterior, which are the same each time."""
    naive, random = isinstance(form, WeightedNaive), np.random.default_rng(0)
    network, sums = form.naive if naive else form.members[0], np.zeros((2, features.rows))
    # A model keeps no counts. The rows behind each distribution are found by simulating the network.
    codes, tables = sample_network(network, _SIMULATED_ROWS, random).columns, []
    known = np.maximum([own.sum() for own in summary.by_variable()], [*form.coding.missing_level, True])
    weight = (summary.total or summary.rows) / _SIMULATED_ROWS
    for table in (each.dense(network.sizes) for each in network.tables):
        shape = table.probabilities.shape
        rows = np.zeros((*shape[:-1], 1))
        np.add.at(rows, (*(codes[each] for each in table.parents), np.zeros(_SIMULATED_ROWS, int)), weight)
        rows *= known[[table.child, *table.parents]].prod()
        # Half a row keeps a cell that no row had from being certain.
        tables.append((table, np.maximum(table.probabilities * (rows + shape[-1]), 0.5)))
    for _ in range(_DRAWS):
        gammas = ((table, random.gamma(counts)) for table, counts in tables)
        shares = (replace(table, probabilities=own / own.sum(-1, keepdims=True)) for table, own in gammas)
        drawn = replace(network, tables=tuple(shares))
        odds = _log_odds(replace(form, naive=drawn) if naive else replace(form, members=(drawn,)), features)
        sums += odds, odds**2
    return np.maximum(sums[1] - sums[0] ** 2 / _DRAWS, 0) / (_DRAWS - 1)


def _within_bins(form: Any, rows: float, features: Features) -> np.ndarray:
    """A bin has one risk, where the truth runs on towards that of its neighbours.

    A number with one bin may have an effect that was just too small to pay for a cut.
    """
    centre, variance = _log_odds(form, features), np.zeros(features.rows)
    for at, values in enumerate(features.values):
        if (cuts := form.cuts(at)) is not None and len(cuts):
            bins = cuts.searchsorted(values)
            for side in (-1, 1):
                # An outer bin is open, so it counts its one neighbour twice.
                other = np.where((bins + side < 0) | (bins + side > len(cuts)), bins - side, bins + side)
                moved = np.where(np.isnan(values), np.nan, np.r_[cuts, np.inf][other])
                beside = replace(features, values=(*features.values[:at], moved, *features.values[at + 1 :]))
                variance += (_log_odds(form, beside) - centre) ** 2 / _PER_STEP
        elif cuts is not None:
            variance += ~np.isnan(values) * np.log(rows + 1) / 2 / (rows * form.prior.prod() + 1)
    return variance


def _of_ensemble(form: PooledNetworks, summary: Summary, features: Features) -> np.ndarray:
    """The members' disagreement, and the noise that they share since they learned from the same rows."""
    pool, (numbers, coded), rows = form.pool, form.pool.read(features), summary.total or summary.rows
    members = [(share, each.scores(coded)) for share, each in pool.discrete]
    members += [(share, each.scores(numbers)) for share, each in pool.gaussian]
    shares = np.array([share for share, _ in members]) / (sum(share for share, _ in members) or 1)
    # Held-out rows cannot rule a member out, so each keeps a say in the disagreement.
    shares = (1 - _EVEN_SAY) * shares + _EVEN_SAY / len(shares)
    odds = np.array([own[:, 1] - own[:, 0] for _, own in members]).reshape(len(members), features.rows)
    linked = sum(share for share, (_, each) in zip(shares, pool.discrete, strict=False) if each.arcs())
    # A regression's leverage: a rare level adds the most, and one that training never had is not used.
    read = zip(numbers.columns, summary.coding.codes(features), summary.by_variable(), strict=False)
    seen = (np.r_[own, 1 - own.sum()][codes] for column, codes, own in read if column.levels is not None)
    rarity = sum(1 / np.where(share > 1e-9, share, 1) - 1 for share in seen)
    size, width = rows * form.prior.prod() + 1, len(numbers.columns)
    # Members differ by design, so with more rows or more features less of their disagreement is error.
    spread = _DISAGREEMENT * shares @ (odds - shares @ odds) ** 2 / (size**0.25 * (width + 4) ** 0.5)
    shared = _THIN_CELLS * linked**2 * (rarity / size) ** 0.5 + _LEVERAGE * (1 + rarity) / (size * width)
    return np.maximum(spread + shared, 1 / size)
