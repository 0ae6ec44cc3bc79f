"""AutoBayes on data whose true posterior is known, and on awkward tables."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import log_loss

from augbayes import AugbayesError, AugbayesWarning, AutoBayes
from augbayes.models.registry import make_learner
from augbayes.models.training.shared_block import SharedBlock
from augbayes.models.training.split_training import BlockTraining
from augbayes.table.opener import open_table
from augbayes.table.rows import Split


def curved(rows, seed):
    """Five numbers, a class that needs three of them, and its true probability."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 5))
    truth = expit(3 * (X[:, 0] + X[:, 1] * X[:, 2]))
    return X, (rng.random(rows) < truth).astype(int), truth


def excess_loss(model):
    X, y, truth = curved(4000, seed=1)
    return log_loss(y, model.predict_proba(X)) - log_loss(y, truth)


def test_it_comes_near_the_true_posterior():
    X, y, _ = curved(1000, seed=0)
    assert excess_loss(AutoBayes().fit(X, y)) < 0.06


def test_it_learns_a_parity_that_no_pair_of_features_shows():
    X = pd.DataFrame(np.random.default_rng(0).integers(2, size=(800, 6)), columns=list("abcdef"))
    y = X.a ^ X.b ^ X.c
    assert AutoBayes().fit(X[:400], y[:400]).score(X[400:], y[400:]) == 1


def test_it_finds_a_thin_slanted_boundary():
    rng = np.random.default_rng(0)
    y, common = rng.integers(2, size=1200), 20 * rng.normal(size=1200)
    X = pd.DataFrame({"a": common, "b": common + y + 0.2 * rng.normal(size=1200)})
    model = AutoBayes().fit(X[:200], y[:200])
    assert model.score(X[200:], y[200:]) > 0.97
    assert {frozenset(arc) for arc in model.arcs_} == {frozenset("ab")}


def test_noise_and_identifiers_earn_no_confidence():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(3000, 8))).assign(id=pd.Categorical(rng.integers(3000, size=3000)))
    y = rng.integers(2, size=3000)
    assert log_loss(y[1000:], AutoBayes().fit(X[:1000], y[:1000]).predict_proba(X[1000:])) < np.log(2) + 0.02


@pytest.mark.parametrize("kind", ["survey", "bootstrap", "fractions", "vanishing"])
def test_weights_and_copies_do_not_make_it_memorise(kind):
    X, y, _ = curved(1000, seed=0)
    rng = np.random.default_rng(2)
    weights = {
        "survey": rng.integers(500, 2000, 1000),
        "bootstrap": rng.poisson(2, 1000),
        "fractions": rng.uniform(1e-4, 1e-3, 1000),
        "vanishing": np.where(rng.random(1000) < 0.1, 1e-200, 1.0),
    }[kind]
    assert excess_loss(AutoBayes().fit(X, y, weights)) < 0.08


def test_weights_equal_repeated_rows_in_any_order():
    X, y, _ = curved(300, seed=0)
    frame = pd.DataFrame(X).assign(level=np.where(X[:, 0] > 0, "up", "down"))
    weights = np.arange(300) % 4
    repeated = np.random.default_rng(0).permutation(np.arange(300).repeat(weights))
    np.testing.assert_array_equal(
        AutoBayes().fit(frame, y, weights).predict_proba(frame),
        AutoBayes().fit(frame.iloc[repeated], y[repeated]).predict_proba(frame),
    )


def test_weights_move_the_posterior():
    X, y = pd.DataFrame({"a": ["u", "u", "v", "v"]}), [0, 1, 0, 1]
    model = AutoBayes().fit(X, y, sample_weight=[9000, 1000, 3000, 7000])
    np.testing.assert_allclose(model.predict_proba(X)[::2, 1], [0.1, 0.7], atol=0.02)


def test_the_seed_picks_the_sample_of_a_large_table():
    X, y, _ = curved(41_000, seed=0)
    models = (AutoBayes(random_state=seed).fit(X[:, :1], y) for seed in (3, 3, 4))
    first, again, other = (model.predict_proba(X[:200, :1]) for model in models)
    np.testing.assert_array_equal(first, again)
    assert 0 < np.abs(first - other).mean() < 0.01


def test_missing_is_evidence_only_where_training_had_it():
    X, y, _ = curved(600, seed=0)
    frame = pd.DataFrame({"complete": X[:, 0], "gappy": np.where(y, np.nan, X[:, 3]), "level": "u"})
    frame.loc[X[:, 0] > 0, "level"] = "v"
    model = AutoBayes().fit(frame, y)
    with pytest.warns(AugbayesWarning, match="never seen"):
        row = model.explain(pd.DataFrame({"complete": [np.nan], "gappy": [np.nan], "level": ["w"]})).iloc[0]
    assert (row.predicted, row.complete, row.level) == (1, 0, 0)
    assert row.gappy > 3


def test_useless_and_extreme_columns_do_no_harm():
    X, y, _ = curved(1600, seed=0)
    frame = pd.DataFrame(X).assign(
        constant=1.5, empty=np.nan, one_level="a", twin=X[:, 0], huge=X[:, 3] * 1e307, tiny=X[:, 4] * 1e-310
    )
    frame["infinite"] = np.where(X[:, 3] > 0, np.inf, -np.inf)
    with np.errstate(over="raise", invalid="raise", divide="raise"):
        model = AutoBayes(numeric=["empty"]).fit(frame[:800], y[:800])
        table = model.explain(frame[800:])
    assert (table.predicted == y[800:]).mean() > 0.78
    assert not table[["constant", "empty", "one_level"]].to_numpy().any()


def test_without_a_varying_column_it_gives_the_prior():
    model = AutoBayes().fit(np.full((100, 2), 1.5), np.arange(100) < 20)
    np.testing.assert_allclose(model.predict_proba([[1.5, 7.0]]), [[0.8, 0.2]], atol=0.005)
    assert model.arcs_ == []


def test_a_class_absent_from_a_fold_gets_no_probability():
    X, y, _ = curved(200, seed=0)
    table = open_table(X, np.r_[1, 2 * y[1:]])
    rows = table.block
    model = make_learner("auto")(BlockTraining(table.schema, SharedBlock(rows), Split(np.array([0]))))
    probabilities = model.probabilities(rows.features)
    assert not probabilities[:, 1].any()
    assert (probabilities.argmax(axis=1) == rows.labels).mean() > 0.75


def test_it_finds_the_few_useful_columns_among_hundreds():
    rng = np.random.default_rng(0)
    y, X = rng.integers(3, size=600), rng.normal(size=(600, 400))
    X[:, -3:] += 4 * np.eye(3)[y]
    assert AutoBayes().fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.95


def test_a_row_is_scored_alike_alone_and_among_many():
    X, y, _ = curved(40_000, seed=0)
    model = AutoBayes().fit(X[:300], y[:300])
    np.testing.assert_allclose(model.predict_proba(X)[-3:], model.predict_proba(X[-3:]), atol=1e-6)


def test_bnlearn_is_refused_with_what_r_does():
    X, y, _ = curved(20, seed=0)
    with pytest.raises(AugbayesError, match="bnlearn has no AutoBayes: the R engine learns"):
        AutoBayes(engine="bnlearn").fit(X, y)


@pytest.mark.parametrize("rows", [2, 4, 8])
def test_a_handful_of_rows_of_noise_makes_no_certainty(rows):
    rng = np.random.default_rng(0)
    # One table of noise may well separate its classes, so the loss is a mean over tables.
    models = [AutoBayes().fit(rng.normal(size=(rows, 3)), np.arange(rows) % 2) for _ in range(6)]
    X, y = rng.normal(size=(400, 3)), np.arange(400) % 2
    assert np.mean([log_loss(y, model.predict_proba(X)) for model in models]) < 0.9


def test_the_mean_risk_is_the_share_of_the_class_where_bell_curves_misfit():
    rng = np.random.default_rng(1)
    y = (rng.random(6000) < 0.3).astype(int)
    X = rng.normal(size=(6000, 20)) * np.where(y, np.exp(rng.normal(0.3, 0.5, 6000)), 1)[:, None]
    model = AutoBayes().fit(X[:600], y[:600])
    assert model.predict_proba(X[600:])[:, 1].mean() == pytest.approx(y[:600].mean(), abs=0.02)
    assert model.predict_proba(np.full((1, 20), np.nan))[0, 1] == pytest.approx(y[:600].mean(), abs=0.002)


def test_rare_classes_among_many_get_no_more_than_their_share():
    rng = np.random.default_rng(0)
    y = rng.permutation(np.repeat(np.arange(24), [40] * 12 + [2] * 12))
    X = rng.normal(size=(24, 4))[y] + 2 * rng.normal(size=(len(y), 4))
    risks = AutoBayes().fit(X, y).predict_proba(2.2 * rng.normal(size=(1000, 4)))
    assert risks[:, 12:].sum(axis=1).mean() < 2 * 24 / len(y)
