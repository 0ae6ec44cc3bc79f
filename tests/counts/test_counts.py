from itertools import combinations

import numpy as np
import oracles
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import mutual_info_score

from augbayes.base.errors import AugbayesError
from augbayes.columns.sample import Sample
from augbayes.counts.folds import FoldCounts, Folds
from augbayes.counts.information import class_information, conditional_information
from augbayes.counts.rows import RowCounts
from augbayes.counts.sparse_pairs import are_sparse, information_of_rows
from augbayes.counts.store import Query, pair_queries

seeds = st.integers(0, 10**6)
size_lists = st.lists(st.sampled_from([1, 2, 2, 3, 4, 7, 40, 200]), min_size=3, max_size=5).map(tuple)


def crossed(columns, sizes, query, weights=None):
    """The answer to a query from numpy alone."""
    parts = []
    for variable in range(query.low, query.high):
        scope = [*query.given, variable]
        present = np.all([columns[v] >= 0 for v in scope], axis=0)
        table = np.zeros([sizes[v] for v in scope])
        np.add.at(
            table, tuple(columns[v][present] for v in scope), 1 if weights is None else weights[present]
        )
        parts.append(table.reshape(-1, sizes[variable]))
    return np.hstack(parts)


@given(
    seeds,
    size_lists,
    st.sampled_from([1, 63, 700, 17_023, 17_024, 17_025]),
    st.sampled_from([0, 0.2]),
    st.booleans(),
)
def test_tables_match_a_count_by_hand(seed, sizes, rows, missing, weighted):
    rng = np.random.default_rng(seed)
    columns = oracles.random_codes(rng, rows, sizes, missing)
    weights = rng.random(rows) if weighted else None
    counts = RowCounts(Sample(tuple(columns), sizes, weights))
    for length in (1, 2, 3):
        scope = tuple(rng.permutation(len(sizes))[:length].tolist())
        np.testing.assert_allclose(counts.table(scope), oracles.count_table(columns, sizes, scope, weights))


@given(
    seeds,
    st.sampled_from([0, 0.01]),
    st.sampled_from([1000, 9001]),
    st.booleans(),
    st.sampled_from([0, 500, 10**6]),
)
def test_counts_that_build_on_earlier_ones_are_right_in_every_fold(
    seed, missing, rows, every_row_is_tested, cells_ahead
):
    rng = np.random.default_rng(seed)
    sizes = tuple(rng.integers(1, 5, 6).tolist())
    columns = oracles.random_codes(rng, rows, sizes, missing)
    start, stop = sorted(rng.choice(rows + 1, 2, replace=False).tolist())
    whole = Sample(tuple(columns), sizes)
    if every_row_is_tested:
        edges = np.array([0, start, start, stop, rows])
        tests, folds = np.split(np.arange(rows), edges[1:-1]), Folds(whole, edges, None, None)
    else:
        tests = [np.arange(stop), np.arange(start, stop)]
        folds = Folds(whole.take(np.concatenate(tests)), np.cumsum([0, *map(len, tests)]), whole, None)
    order = tuple(rng.permutation(6).tolist())
    with pytest.MonkeyPatch.context() as patched:
        patched.setattr("augbayes.counts.folds._QUERY_CELLS", cells_ahead)
        for fold, test in enumerate(tests):
            counts, kept = FoldCounts(folds, fold, None), [np.delete(column, test) for column in columns]
            assert counts.total == len(kept[0])
            for query in (Query(order[:depth], 0, 6) for depth in range(5)):
                np.testing.assert_array_equal(counts.cross(query), crossed(kept, sizes, query))


@pytest.mark.parametrize("missing", [0, 0.05])
def test_wide_queries_with_rare_configurations(missing):
    sizes = (2, 3, 4, 9) * 12
    columns = oracles.random_codes(np.random.default_rng(0), 70_001, sizes, missing)
    counts = RowCounts(Sample(tuple(columns), sizes))
    for query in (
        Query((3, 2), 0, 48),
        Query((3, 2, 5), 0, 48),
        Query((7, 1), 17, 41),
        Query((3, 7, 11), 2, 3),
    ):
        np.testing.assert_array_equal(counts.cross(query), crossed(columns, sizes, query))


def test_threads_give_the_same_counts():
    rng = np.random.default_rng(0)
    sizes = (2, 3, 50, 4, 2)
    columns = oracles.random_codes(rng, 250_000, sizes, 0.01)
    for weights in (None, rng.random(250_000)):
        sample = Sample(tuple(columns), sizes, weights)
        for queries in ([Query((4,), 0, 5)], [Query((4, 0), 1, 4), Query((4, 1), 3, 4)]):
            for one, many in zip(
                RowCounts(sample).crosses(queries), RowCounts(sample, 3).crosses(queries), strict=True
            ):
                np.testing.assert_array_equal(one, many)


@pytest.mark.parametrize("jobs", [None, 3])
def test_long_folds_are_counted_in_blocks_and_on_threads(jobs):
    sizes, edges = (2, 3, 50, 4, 2), np.array([0, 70_001, 70_002, 210_000])
    columns = oracles.random_codes(np.random.default_rng(0), edges[-1], sizes, 0.01)
    folds = Folds(Sample(tuple(columns), sizes), edges, None, jobs)
    for fold in range(3):
        kept = [np.delete(column, slice(*edges[fold : fold + 2])) for column in columns]
        for query in (Query((4,), 0, 2), Query((4, 1), 0, 2), Query((4, 0), 1, 4)):
            np.testing.assert_array_equal(
                FoldCounts(folds, fold, None).cross(query), crossed(kept, sizes, query)
            )


@pytest.mark.parametrize("jobs", [None, 2])
def test_a_long_table_is_counted_a_share_at_a_time(jobs, monkeypatch):
    monkeypatch.setattr("augbayes.counts.rows._SHARE_ROWS", 30_000)
    sizes = (2, 3, 5, 4, 2)
    columns = oracles.random_codes(np.random.default_rng(0), 210_001, sizes, 0.0)
    counts, queries = RowCounts(Sample(tuple(columns), sizes), jobs), pair_queries(5)
    for query, found in zip(queries, counts.crosses(queries), strict=True):
        np.testing.assert_array_equal(found, crossed(columns, sizes, query))
    assert len(counts._shares) == (jobs or 7)


def test_large_families_keep_only_what_occurs():
    rng = np.random.default_rng(1)
    sizes = (200, 200, 40, 3)
    columns = oracles.random_codes(rng, 300, sizes, 0.1)
    [(keys, rows)] = RowCounts(Sample(tuple(columns), sizes)).observed([(0, 1, 2, 3)])
    full = oracles.count_table(columns, sizes, (0, 1, 2, 3)).reshape(-1, 3)
    np.testing.assert_array_equal(keys, np.flatnonzero(full.sum(axis=1)))
    np.testing.assert_array_equal(rows, full[keys])


@given(seeds, st.sampled_from([0, 0.2]))
def test_information_matches_its_definition(seed, missing):
    sizes = (2, 3, 4, 3)
    a, b, c, label = columns = oracles.random_codes(np.random.default_rng(seed), 80, sizes, missing)
    counts = RowCounts(Sample(tuple(columns), sizes))
    expected = [oracles.conditional_information(x, y, label) for x, y in ((a, b), (a, c), (b, c))]
    np.testing.assert_allclose(conditional_information(counts)[np.triu_indices(3, 1)], expected, atol=1e-12)
    expected = [oracles.conditional_information(x, label, [0] * 80) for x in (a, b, c)]
    np.testing.assert_allclose(class_information(counts), expected, atol=1e-12)


def test_tables_past_the_limit_are_refused():
    sizes = (20_000, 20_000, 2)
    counts = RowCounts(Sample(tuple(np.zeros(5, np.int16) for _ in sizes), sizes))
    with pytest.raises(AugbayesError, match=r"limit is .* Drop or group"):
        conditional_information(counts)


@pytest.mark.parametrize(("rows", "weight"), [(3000, None), (3000, 0.37), (3000, 40.0), (70_000, None)])
def test_tables_with_many_levels(rows, weight):
    sizes = (40, 33, 35, 3)
    a, b, c, label = columns = oracles.random_codes(np.random.default_rng(0), rows, sizes, 0.1)
    weights = None if weight is None else np.full(rows, weight)
    counts = RowCounts(Sample(tuple(columns), sizes, weights))
    by_hand, known = np.zeros((3, 40, 33)), (a >= 0) & (b >= 0) & (label >= 0)
    np.add.at(by_hand, (label[known], a[known], b[known]), weight or 1)
    np.testing.assert_allclose(counts.table((3, 0, 1)), by_hand)
    expected = [oracles.conditional_information(x, y, label) for x, y in ((a, b), (a, c), (b, c))]
    np.testing.assert_allclose(conditional_information(counts)[np.triu_indices(3, 1)], expected, atol=1e-11)


@pytest.mark.parametrize(
    ("class_rows", "sizes"),
    [
        ([64, 0, 1, 65, 128, 700], [14, 1, 30, 9]),
        # The levels of one class fill several blocks, and a feature's lie across the edge of one.
        ([900, 1100], [40, 39, 41, 37, 38, 43, 36, 44, 35, 42, 45, 33, 46, 47]),
        ([5] * 200, [4, 3, 5]),
    ],
)
def test_sparse_pairs_agree_with_whole_tables_for_classes_of_any_size(class_rows, sizes):
    rng = np.random.default_rng(0)
    labels = rng.permutation(np.arange(len(class_rows), dtype=np.int16).repeat(class_rows))
    columns = [rng.integers(0, size, len(labels), np.int8) for size in sizes]
    counts = RowCounts(Sample((*columns, labels), (*sizes, len(class_rows))))
    assert are_sparse(counts)
    expected = [oracles.conditional_information(a, b, labels) for a, b in combinations(columns, 2)]
    found = information_of_rows(counts)[np.triu_indices(len(sizes), 1)]
    np.testing.assert_allclose(found, expected, atol=1e-11)


@pytest.mark.parametrize("others", [1, 25])
def test_sparse_pairs_that_tie_have_the_very_weights_of_whole_tables(others, monkeypatch):
    a, b, *rest = np.random.default_rng(0).integers(0, 12, (3 + others, 900), np.int8)
    sample = Sample((a, b, 11 - a, 0 * a, *rest), (12,) * (5 + others))
    assert are_sparse(RowCounts(sample))
    sparse = conditional_information(RowCounts(sample))
    monkeypatch.setattr("augbayes.counts.information.are_sparse", lambda _: False)
    whole = conditional_information(RowCounts(sample))
    np.testing.assert_allclose(sparse, whole, atol=1e-12)
    np.testing.assert_array_equal(*(own.argsort(axis=None, kind="stable") for own in (sparse, whole)))


def test_sparse_pairs_have_the_information_that_scikit_learn_finds():
    rng = np.random.default_rng(0)
    labels, first = rng.integers(0, 9, 700), rng.integers(0, 14, 700)
    columns = [first, (first + rng.integers(0, 3, 700)) % 11, (labels + rng.integers(0, 9, 700)) % 17]
    sample = Sample(tuple(own.astype(np.int8) for own in (*columns, labels)), (14, 11, 17, 10))
    counts = RowCounts(sample)
    assert are_sparse(counts)
    bits = conditional_information(counts)
    for a, b in [(0, 1), (0, 2), (1, 2)]:
        own = [labels == label for label in range(9)]
        nats = sum(rows.mean() * mutual_info_score(columns[a][rows], columns[b][rows]) for rows in own)
        assert bits[a, b] == bits[b, a] == pytest.approx(nats / np.log(2), abs=1e-12)
