"""Tests of several models over many data sets, from one score per model and set."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import stats

from augbayes.evaluation.metrics import describe
from augbayes.evaluation.significance import Pair, Row, all_pairs, differences, family

EVERY_MODEL = "all"


def mean_ranks(scores: Mapping[str, np.ndarray], metric: str) -> dict[str, float]:
    """1 is the best, and tied models share their ranks."""
    return dict(zip(scores, _ranks(scores, metric).mean(axis=0).tolist(), strict=True))


def across_tests(scores: Mapping[str, np.ndarray], metric: str) -> list[Row]:
    """Friedman's test of all the models, then Wilcoxon's of each pair."""
    if len(scores) < 2:
        return []
    return friedman_test(scores, metric) + wilcoxon_tests(scores, metric, all_pairs(scores))


def friedman_test(scores: Mapping[str, np.ndarray], metric: str) -> list[Row]:
    """Friedman's chi-square, corrected for ties. Unlike scipy's, it takes two models, and all ties."""
    ranks = _ranks(scores, metric)
    models = ranks.shape[1]
    centred = ranks - (models + 1) / 2
    total = (centred**2).sum()
    statistic = (models - 1) * (centred.sum(axis=0) ** 2).sum() / total if total else 0.0
    p_value = stats.chi2.sf(statistic, models - 1)
    everyone = [(EVERY_MODEL, EVERY_MODEL)]
    return family(everyone, metric, "friedman", statistic=statistic, df=models - 1, p_value=[p_value])


def wilcoxon_tests(scores: Mapping[str, np.ndarray], metric: str, pairs: Sequence[Pair]) -> list[Row]:
    """The signed-rank test of each pair, without tied sets, and the sets that a wins, ties and loses."""
    if not pairs:
        return []
    gaps = np.array([differences(scores[a], scores[b]) for a, b in pairs])
    gains = -gaps if describe(metric).lower_is_better else gaps
    statistics, p_values, effects = zip(*map(_signed_rank, gaps), strict=True)
    return family(
        pairs,
        metric,
        "wilcoxon",
        difference=gaps.mean(axis=1),
        statistic=statistics,
        p_value=p_values,
        rank_biserial=effects,
        wins=(gains > 0).sum(axis=1),
        ties=(gains == 0).sum(axis=1),
        losses=(gains < 0).sum(axis=1),
    )


def _signed_rank(gaps: np.ndarray) -> tuple[float, float, float]:
    """The statistic, its p-value, and the ranks of positive less negative gaps as a share of all ranks."""
    if not gaps.any():
        return 0.0, 1.0, 0.0
    result, untied = stats.wilcoxon(gaps), gaps[gaps != 0]
    effect = np.average(np.sign(untied), weights=stats.rankdata(np.abs(untied)))
    return float(result.statistic), float(result.pvalue), float(effect)


def _ranks(scores: Mapping[str, np.ndarray], metric: str) -> np.ndarray:
    table = np.column_stack(list(scores.values()))
    gaps = differences(table, table[:, :1])
    return stats.rankdata(gaps if describe(metric).lower_is_better else -gaps, axis=1)
