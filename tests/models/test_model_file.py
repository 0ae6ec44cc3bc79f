"""Save and load: what is kept, and what becomes of a file that is not whole."""

import datetime as dt
import hashlib
import json
import os
import pickle
import subprocess
import sys
import zipfile
from decimal import Decimal
from enum import Enum
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from awkward import awkward_table
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from augbayes import KDB, TAN, AugbayesError, AugbayesWarning, HillClimbedNB, NaiveBayes, load_model
from augbayes.estimators.by_name import make_model
from augbayes.models.registry import LEARNERS
from augbayes.models.storage.archive import VERSION
from augbayes.models.storage.model_file import read_model
from augbayes.models.storage.parts import KINDS

FIXTURES = sorted((Path(__file__).parents[1] / "fixtures").glob("models-v*/*.augbayes"))
SPECS = [*LEARNERS, "tan:tree=averaged", "kdb:k=auto,smoothing=hierarchical", "aode:missing=category,alpha=0"]
NOON = pd.Timestamp("2024-03-31 12:00:00.000000001")
VALUES = {
    "text": ["b", "头痛", "\0\n"],
    "digits": ["1", "01", "1.0"],
    "unicode array": np.array(["a", "bb", "c"], dtype="U9"),
    "bytes": np.array([b"a", b"\xff"]),
    "int8": np.array([-1, 5], dtype=np.int8),
    "huge": [2**70, 1],
    "float32": np.array([1, 2], dtype=np.float32),
    "fractions": pd.Categorical([0.1, 2.0, np.inf]),
    "bool": [True, False],
    "mixed": [1, "one", 2.5, (1, "a")],
    "intervals": pd.Categorical(pd.IntervalIndex.from_breaks([-np.inf, 0.1, 2], closed="left")),
    "days": pd.Categorical(pd.interval_range(pd.Timestamp("2024-01-01"), periods=2)),
    "timestamps": [NOON, NOON + pd.Timedelta(days=1)],
    "zoned": pd.date_range("2024-03-30", periods=3, tz="Europe/Warsaw"),
    "durations": pd.to_timedelta([1, 2], unit="D"),
    "months": pd.period_range("2024-01", periods=2, freq="M"),
    "others": [dt.date(2024, 1, 2), dt.time(3, 4), dt.datetime(1, 2, 3), Decimal("1.10")],
}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("models") / "模型.augbayes"


def reloaded(model, path):
    model.save(path)
    return load_model(path)


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(path, members, *, signed):
    if signed:
        sums = (f"{hashlib.sha256(members[n]).hexdigest()}  {n}\n" for n in ("model.json", "arrays.bin"))
        members = members | {"SHA256SUMS": "".join(sums)}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def rows_and_expected(fixture):
    frame = pd.read_csv(fixture.with_suffix(".csv"))
    return frame, frame.filter(like="expected").to_numpy()


@pytest.mark.parametrize("spec", SPECS)
def test_a_loaded_model_is_the_saved_one(spec, path):
    X, y = awkward_table()
    model = make_model(spec).fit(X, y)
    loaded, written = reloaded(model, path), path.read_bytes()
    assert (type(loaded), loaded.get_params(), loaded.arcs_) == (type(model), model.get_params(), model.arcs_)
    np.testing.assert_array_equal(loaded.predict_proba(X.iloc[:, ::-1]), model.predict_proba(X))
    pd.testing.assert_frame_equal(loaded.explain(X[:20]), model.explain(X[:20]), check_exact=True)
    loaded.save(path)
    assert path.read_bytes() == written


@pytest.mark.parametrize("kind", VALUES)
def test_levels_and_classes_keep_their_types(kind, path):
    values = VALUES[kind]
    y = np.tile(values, 3) if isinstance(values, np.ndarray) else pd.Series(values).repeat(3)
    X = pd.DataFrame({"x": y})
    model = NaiveBayes(categorical=["x"]).fit(X, y)
    loaded = reloaded(model, path)
    levels = [
        level.item() if isinstance(level, np.generic) else level
        for level in model._model.schema.columns[0].levels
    ]
    assert repr(loaded._model.schema.columns[0].levels) == repr(tuple(levels))
    assert (repr(loaded.classes_), loaded.classes_.dtype) == (repr(model.classes_), model.classes_.dtype)
    assert (loaded.predict(X) == model.predict(X)).all()
    assert len(set(loaded.predict(X))) == len(values)


def test_what_cannot_be_kept_is_refused(tmp_path):
    class Colour(Enum):
        RED, BLUE = "red", "blue"

    class Mine(TAN):
        pass

    X, y, path = np.array([[0], [1]]), [0, 1], tmp_path / "m"
    with pytest.raises(AugbayesError, match="cannot keep the Colour"):
        NaiveBayes().fit(pd.DataFrame({"x": pd.Series(list(Colour), dtype=object)}), y).save(path)
    with pytest.raises(AugbayesError, match=r"set_params\(random_state=None\)"):
        TAN(random_state=np.random.RandomState(0)).fit(X, y).save(path)
    with pytest.raises(AugbayesError, match="subclass Mine"):
        Mine().fit(X, y).save(path)
    with pytest.raises(NotFittedError):
        TAN().save(path)
    assert not list(tmp_path.iterdir())


def test_settings_are_kept_well_enough_to_fit_again(path):
    X, y = awkward_table()
    model = HillClimbedNB(whitelist=[("a:b", "noise")], numeric=X.columns[[5]], alpha=np.float32(0.5))
    again = clone(reloaded(model.fit(X, y), path)).fit(X, y)
    assert again.whitelist == [("a:b", "noise")]
    np.testing.assert_array_equal(again.predict_proba(X), model.predict_proba(X))


def test_a_model_of_an_array_has_no_names(path):
    X = np.random.default_rng(0).integers(0, 9, (200, 7))
    model = KDB(k=6).fit(X, X[:, 0] > 3)
    loaded = reloaded(model, path)
    assert not hasattr(loaded, "feature_names_in_")
    np.testing.assert_array_equal(loaded.predict_proba(X[:, ::-1]), model.predict_proba(X[:, ::-1]))


def test_members_share_their_tables(path):
    X, y = awkward_table()
    TAN(tree="averaged").fit(X, y).save(path)
    kinds = [part["kind"] for part in json.loads(members_of(path)["model.json"])["parts"]]
    # Each of the seven features that vary as the root, their arcs both ways, the other three, the prior.
    assert (kinds.count("network"), kinds.count("table")) == (7, 7 + 2 * 6 + 3 + 1)


def test_a_bnlearn_model_loads_without_r_in_an_ascii_locale(bnlearn, tmp_path):
    X, y = awkward_table()
    model = TAN(engine="bnlearn").fit(X, y)
    model.save(tmp_path / "m")
    X.to_csv(tmp_path / "new.csv", index=False)
    bare = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "AUGBAYES_HOME": str(tmp_path)}
    command = [sys.executable, "-m", "augbayes", "predict", "m", "new.csv", "--explain"]
    with (tmp_path / "out.csv").open("w") as out:
        subprocess.run(command, cwd=tmp_path, env=os.environ | bare | {"PATH": ""}, stdout=out, check=True)
    found = pd.read_csv(tmp_path / "out.csv")
    np.testing.assert_allclose(found.filter(regex="^p_"), model.predict_proba(X), atol=1e-12)
    assert "头痛" in found


def test_an_interrupted_write_leaves_the_old_file(tmp_path, monkeypatch):
    X, y = awkward_table()
    NaiveBayes().fit(X, y).save(tmp_path / "m")
    old, model = (tmp_path / "m").read_bytes(), TAN().fit(X, y)

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("augbayes.models.storage.archive._checksums", interrupt)
    with pytest.raises(KeyboardInterrupt):
        model.save(tmp_path / "m")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [old]


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda fixture: f"{fixture.parent.name}-{fixture.stem}")
def test_stored_files_give_their_probabilities(fixture):
    rows, expected = rows_and_expected(fixture)
    np.testing.assert_allclose(load_model(fixture).predict_proba(rows), expected, atol=1e-6)


def test_a_new_count_is_the_nearest_level_before_and_after_saving(path):
    X, y = pd.DataFrame({"visits": pd.Categorical([1, 2, 5, 5] * 5, ordered=True)}), list("aabb") * 5
    (model := NaiveBayes().fit(X, y)).save(path)
    for own in (model, load_model(path)):
        with pytest.warns(AugbayesWarning, match="nearest count"):
            np.testing.assert_allclose(own.predict_proba(pd.DataFrame({"visits": [6]})), [[1 / 12, 11 / 12]])


def test_an_ordered_column_stays_ordered(path):
    size = pd.Categorical(["low", "high", "mid", "low"], ["low", "mid", "high"], ordered=True)
    TAN().fit(pd.DataFrame({"size": size, "plain": size.as_unordered()}), list("abab")).save(path)
    columns = read_model(path)[0].schema.columns
    assert [(each.levels, each.ordered) for each in columns] == [
        (("low", "mid", "high"), True),
        (("low", "mid", "high"), False),
    ]


def test_every_model_and_kind_of_part_has_a_fixture():
    assert set(LEARNERS) <= {
        fixture.stem for fixture in FIXTURES if fixture.parent.name == f"models-v{VERSION}"
    }
    parts = [part for fixture in FIXTURES for part in json.loads(members_of(fixture)["model.json"])["parts"]]
    assert {part["kind"] for part in parts} - {"notation"} == {kind.name for kind in KINDS.values()}


@pytest.mark.parametrize("fixture", [each for each in FIXTURES if each.parent.name == f"models-v{VERSION}"])
def test_no_stored_field_has_changed_its_name(fixture, path):
    def fields(file):
        parts = json.loads(members_of(file)["model.json"])["parts"]
        return {(part["kind"], name) for part in parts for name in part}

    load_model(fixture).save(path, overwrite=True)
    assert fields(fixture) <= fields(path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace(b'"version": 1', b'"version": 9'), "version 9 .* Upgrade augbayes"),
        (lambda text: text.replace(b'"ill"', b'"fit"'), "damaged: it was changed after it was saved"),
        (lambda text: b'{"format": "keras"}', "not an augbayes model"),
    ],
)
def test_an_edited_file_is_refused(change, message, path):
    members = members_of(FIXTURES[0])
    rewrite(path, members | {"model.json": change(members["model.json"])}, signed=False)
    with pytest.raises(AugbayesError, match=message):
        load_model(path)


def test_other_files_are_refused(tmp_path):
    pd.DataFrame({"a": [1]}).to_pickle(tmp_path / "pickle")
    np.savez(tmp_path / "arrays.npz", a=[1])
    for name in ("pickle", "arrays.npz"):
        with pytest.raises(AugbayesError, match="not an augbayes model"):
            load_model(tmp_path / name)
    with pytest.raises(AugbayesError, match="no model file"):
        load_model(tmp_path)


@given(st.sampled_from(FIXTURES), st.floats(0, 1, exclude_max=True))
def test_a_truncated_file_is_refused(path, fixture, share):
    whole = fixture.read_bytes()
    path.write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(AugbayesError, match="cut short"):
        load_model(path)


@settings(max_examples=150)
@given(st.sampled_from(FIXTURES), st.integers(-400, 100) | st.integers(0, 10**5), st.integers(1, 255))
def test_a_changed_byte_is_refused_or_changes_nothing(path, fixture, position, flipped):
    damaged = bytearray(fixture.read_bytes())
    damaged[position % len(damaged)] ^= flipped
    path.write_bytes(damaged)
    try:
        model = load_model(path)
    except AugbayesError:
        return
    rows, expected = rows_and_expected(fixture)
    np.testing.assert_allclose(model.predict_proba(rows), expected, atol=1e-6)


def places_in(holder):
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        yield holder, key
        if isinstance(value, dict | list):
            yield from places_in(value)


@pytest.mark.filterwarnings("ignore::augbayes.AugbayesWarning")
@settings(max_examples=250)
@given(st.sampled_from(FIXTURES), st.randoms(use_true_random=True))
def test_a_wrong_file_with_right_checksums_gives_an_error_or_probabilities(path, fixture, random):
    members = members_of(fixture)
    manifest = json.loads(members["model.json"])
    places = list(places_in(manifest))
    (holder, key), (other, other_key) = random.choice(places), random.choice(places)
    odd = random.choice([None, -1, 0, 1, 2, 3, 10**30, 0.5, True, "x", [], {}, [[]], {"part": 99}])
    action = random.randrange(5)
    if action == 0:
        del holder[key]
    elif action == 1:
        cells = bytearray(members["arrays.bin"])
        cells[random.randrange(len(cells))] = random.choice([0, 0x7F, 0xFF])
        members["arrays.bin"] = bytes(cells)
    else:
        holder[key] = json.loads(json.dumps(other[other_key])) if action == 2 else odd
    rewrite(path, members | {"model.json": json.dumps(manifest).encode()}, signed=True)
    rows, _ = rows_and_expected(fixture)
    try:
        model = load_model(path)
        probabilities = model.predict_proba(rows)
    except AugbayesError as error:
        assert "\n" not in str(error)
        return
    assert probabilities.shape == (len(rows), len(model.classes_))
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)


def test_a_summary_that_is_made_on_first_use_is_that_of_the_rows_as_they_were_fitted(tmp_path, monkeypatch):
    X = pd.DataFrame({"dose": np.linspace(0.123, 9.876, 60), "ward": pd.Categorical(list("abc") * 20)})
    y, doses = X.dose > 4, X.dose.to_numpy().tobytes()
    later, pickled = NaiveBayes().fit(X, y), pickle.dumps(NaiveBayes().fit(X, y))
    monkeypatch.setattr("augbayes.models.training.summarising._FEW_BYTES", 0)
    NaiveBayes().fit(X, y).save(tmp_path / "at once")
    X.loc[:, "dose"], X.loc[:, "ward"] = 0.0, "a"
    assert doses not in pickled
    for model in (later, pickle.loads(pickled)):
        model.save(tmp_path / "later")
        assert (tmp_path / "later").read_bytes() == (tmp_path / "at once").read_bytes()
