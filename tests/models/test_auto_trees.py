"""The trees and the linear member of AutoBayes, against plain Python and known truths."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from opening import read_features
from scipy.special import expit

from augbayes import AutoBayes
from augbayes.models.auto.distinct_rows import gather_cases
from augbayes.models.auto.linear import learn_linear
from augbayes.models.auto.quantiser import learn_quantiser
from augbayes.models.auto.recipe import Material, Recipe
from augbayes.models.auto.structure import measure_affinities
from augbayes.models.auto.trees import boosting
from augbayes.models.auto.trees.steps import CENTRES, COLUMNS, FIRST, HIGH, LOW, SLOPES
from augbayes.models.storage.pool_checks import check_pool
from augbayes.models.storage.values import Damage


def sharp(rows, seed):
    """Thresholds that interact, one of them slanted, among columns of noise."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(rows, 8)), columns=list("abcdefgh"))
    X["plan"] = rng.choice(list("uvw"), rows)
    X.loc[rng.random(rows) < 0.1, "c"] = np.nan
    rule = ((X.a + X.b > 1) & (X.plan != "u")) | ((X.c > 0.8) & (X.d < 0))
    truth = np.where(rule, 0.97, 0.03)
    return X, (rng.random(rows) < truth).astype(int), truth


@pytest.fixture(scope="module")
def model():
    return AutoBayes().fit(*sharp(3000, 0)[:2])


def test_it_finds_sharp_thresholds_that_interact(model):
    X, _, truth = sharp(4000, 1)
    assert ((model.predict_proba(X)[:, 1] - truth) ** 2).mean() < 0.015


def test_sequences_of_trees_grown_on_threads_are_the_same(model):
    assert len(model._model.form.pool.trees) > 1
    threaded, X = AutoBayes(n_jobs=2).fit(*sharp(3000, 0)[:2]), sharp(1000, 1)[0]
    np.testing.assert_array_equal(threaded.predict_proba(X), model.predict_proba(X))


def test_the_columns_of_the_rule_get_the_credit(model):
    X = sharp(1000, 1)[0]
    sizes = model.explain(X)[X.columns].abs().mean()
    assert sizes[[*"abcd", "plan"]].min() > 3 * sizes[list("efgh")].max()


def test_scores_and_terms_are_those_of_walking_each_tree(model):
    X = sharp(30, 2)[0]
    X = X.mask(np.random.default_rng(0).random(X.shape) < 0.1)
    pool = model._model.form.pool
    coded, (_, member) = pool.quantiser.cells(model._indexed(X)[0]), pool.trees[0]
    bins = member.bin_of_cell[member.offsets[:-1, None] + coded][member.columns].T.astype(int)
    expected, tested = np.zeros((30, 2)), np.zeros(bins.shape, bool)
    for row, root in np.ndindex(30, len(member.bounds) - 1):
        nodes, at = member.nodes[member.bounds[root] :], 0
        while nodes[at, FIRST] != at and (found := bins[row, nodes[at, COLUMNS:SLOPES]]).min() >= 0:
            tested[row, nodes[at, COLUMNS:SLOPES]] = True
            at = nodes[at, FIRST] + (nodes[at, LOW] <= found @ nodes[at, SLOPES:CENTRES] <= nodes[at, HIGH])
        expected[row] += member.values[member.bounds[root] + at]
    terms = np.zeros((30, len(coded) + 1, 2))
    member.add_terms(coded, 1.0, terms)
    assert (bins < 0).any() and (np.count_nonzero(member.nodes[:, SLOPES:CENTRES], axis=1) > 1).any()
    np.testing.assert_allclose(member.scores(coded), expected, atol=1e-12)
    np.testing.assert_allclose(terms.sum(axis=1), expected, atol=1e-12)
    assert not terms[:, :-1][~tested].any() and not terms[:, -1].any()


def test_noise_grows_no_trees():
    rng = np.random.default_rng(0)
    assert not AutoBayes().fit(rng.normal(size=(1000, 6)), rng.integers(2, size=1000))._model.form.pool.trees


@pytest.mark.parametrize(
    "field, index, value",
    [
        ("nodes", (0, FIRST), 500),
        ("nodes", (0, FIRST), 0),
        ("nodes", (1, FIRST), -1),
        ("nodes", (0, COLUMNS), 9),
        ("nodes", (-1, COLUMNS + 3), -1),
        ("nodes", (-1, HIGH), 5),
        ("values", (0, 0), 1.0),
        ("values", (1, 0), np.nan),
        ("bounds", 1, 0),
        ("bounds", -1, 10**9),
        ("columns", -1, 9),
        ("offsets", 1, 1),
    ],
)
def test_a_damaged_tree_is_refused(model, field, index, value):
    form, schema = model._model.form, model._model.schema
    share, member = form.pool.trees[0]
    damaged = getattr(member, field).copy()
    damaged[index] = value
    pool = replace(form.pool, trees=((share, replace(member, **{field: damaged})),))
    check_pool(form.pool, schema)
    with pytest.raises(Damage, match=r"member|tree|array|keys"):
        check_pool(pool, schema)


def test_the_linear_member_comes_near_a_linear_truth_about_a_rare_class():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(6000, 3))).assign(level=rng.choice(list("uvw"), 6000))
    truth = expit(2 * X[0] - X[1] + (X.level == "u") - 4).to_numpy()
    features = read_features(X)
    cases = gather_cases(features, (rng.random(6000) < truth).astype(int), 2, None)
    quantiser, cells, coded = learn_quantiser(cases, np.zeros(4, np.int8), {})
    log_prior = np.log(cases.class_weights / cases.total)
    affinities = measure_affinities(cells, coded, draw := cases.draw(6000, rng), 2)
    [(member, _), _] = learn_linear(Material(Recipe(), cases, cells, coded, affinities, log_prior, draw))
    scores = member.scores(quantiser.cells(features)) + log_prior
    assert np.abs(expit(scores[:, 1] - scores[:, 0]) - truth).mean() < 0.012


def test_trees_that_carry_the_pool_learn_from_every_row(monkeypatch):
    trained, step = [], boosting.take_step

    def counting(nodes, at, labels, weights, *rest):
        trained.append(len(weights))
        step(nodes, at, labels, weights, *rest)

    monkeypatch.setattr(boosting, "take_step", counting)
    trees = AutoBayes().fit(*sharp(3000, 0)[:2])._model.form.pool.trees
    assert set(trained) == {2250, 3000}
    assert trained.count(3000) == sum(len(member.bounds) - 1 for _, member in trees)
