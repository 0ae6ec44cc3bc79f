"""The files of Weka, KEEL, Orange, SPSS, Stata and SAS."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from opening import open_dataset

from augbayes import AugbayesError, AugbayesWarning, NaiveBayes, load_model, read_table

pytestmark = pytest.mark.filterwarnings("ignore::augbayes.AugbayesWarning")

WEKA = Path("/usr/share/java/weka.jar")
HEADER = "@relation r\n@attribute n numeric\n@attribute s string\n@attribute y {p q,'r s'} % of {3}\n@data\n"
# Each row, with its values and weight.
ARFF_ROWS = {
    "1\tx\tp": (1, "x", "p", 1),
    "2 x  p": (2, "x", "p", 1),
    "3,x,p,": (3, "x", "p", 1),
    ",4,,x,p": (4, "x", "p", 1),
    "5,x,p % checked, twice": (5, "x", "p", 1),
    "6,x,p,{5}": (6, "x", "p", 5),
    "7,x,q{ 0.5 }": (7, "x", "q", 0.5),
    r"NaN,'a\tb\101\%','r s'": (None, "a\tbA%", "r s", 1),
    '?,"5% {x}",?': (None, "5% {x}", None, 1),
    "{1 x 2 q}, {3}": (0, "x", "q", 3),
}


def rows_of(frame):
    return list(map(tuple, frame.astype(object).where(frame.notna(), None).to_numpy()))


@pytest.fixture
def written(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return str(tmp_path / name)

    return write


def test_arff_rows_in_all_the_forms_that_weka_reads(written):
    frame = read_table(written("t.arff", HEADER + "\n".join(ARFF_ROWS)))
    assert rows_of(frame[["n", "s", "y", "weight"]]) == list(ARFF_ROWS.values())
    assert frame["y"].cat.categories.tolist() == ["p", "q", "r s"]


@pytest.mark.skipif(not (WEKA.exists() and shutil.which("java")), reason="Weka is not installed")
def test_weka_sees_the_same_table(written):
    """Weka writes what it has read in its one plain form."""
    ours = written("t.arff", HEADER + "\n".join(ARFF_ROWS) + "\n")
    command = ["java", "-cp", WEKA, "weka.filters.AllFilter", "-i", ours]
    theirs = written("weka.arff", subprocess.run(command, capture_output=True, text=True, check=True).stdout)
    pd.testing.assert_frame_equal(read_table(ours), read_table(theirs))


def test_a_comment_does_not_join_a_string(written):
    path = written("t.arff", "@attribute y {p}\n@attribute s string\n@data\np,x % checked\n")
    assert rows_of(read_table(path)) == [("p", "x")]


def test_values_that_weka_would_need_quoted(written):
    text = "@attribute a {New York, 5%}\n@attribute s string\n@data\nNew York,O'Brien\n5%,\n"
    with pytest.warns(AugbayesWarning, match="parted only at commas"):
        assert rows_of(read_table(written("t.arff", text))) == [("New York", "O'Brien"), ("5%", None)]


def test_an_arff_weight_counts_as_copies_of_its_row(written, run_cli, tmp_path):
    path = written("t.arff", "@attribute a {u,v}\n@attribute y {p,q}\n@data\nu,p,{5}\nv,p\nu,q\nv,q,{2}\n")
    assert run_cli("fit", path, "-m", "nb", "-o", tmp_path / "m").exit_code == 0
    X = pd.DataFrame({"a": list("uuuuuvuvv")})
    expected = NaiveBayes().fit(X, list("ppppppqqq")).predict_proba(X)
    np.testing.assert_allclose(load_model(tmp_path / "m").predict_proba(X), expected)


def test_keel_names_its_class_and_inputs(written):
    text = (
        "@relation r\n@attribute Class{yes, no}\n@attribute width real [0.5, 7.5]\n"
        "@attribute legs integer[0,8]\n@attribute spare {a, b}\n@inputs width, legs\n@outputs Class\n"
        "@data\nyes, 0.5, 2, a\nno, <null>, 4, b\n"
    )
    data = open_dataset(written("t.dat", text))
    assert (rows_of(data.X), data.y.tolist()) == ([(0.5, 2), (None, 4)], ["yes", "no"])


@pytest.mark.parametrize("name", ["t.tab", "t.tsv"])
def test_orange_has_three_rows_of_header(written, name):
    path = written(name, "role\tlate\nd\td\n\tclass\ncrew\tyes\nguest\tno\n")
    assert rows_of(read_table(path)) == [("crew", "yes"), ("guest", "no")]


@pytest.mark.parametrize(
    "header",
    [
        "y\tsize\tlegs\tname\tw\nd\tsmall big\\ one\tcontinuous\ts\tc\nclass\t\t\tmeta\tweight\n",
        "cD#y\tD#size\tC#legs\tmS#name\twC#w\n",
    ],
)
def test_orange_gives_types_and_roles(written, header):
    data = open_dataset(written("t.tab", header + "1\tbig one\t2\tAnn\t3\n0\tsmall\t~\tBob\t1\n"))
    assert (rows_of(data.X), data.y.tolist()) == ([("big one", 2), ("small", None)], ["1", "0"])
    assert (data.numeric, data.columns["role"].tolist()[-2:]) == (["legs"], ["left out", "weight"])


def test_levels_that_look_like_oranges_header_are_data(written):
    assert len(read_table(written("t.tsv", "a\tb\nd\tc\nm\t\nd\tc\n"))) == 3


SURVEY = pd.DataFrame({"rating": [3.0, 1, np.nan], "age": [30.5, 99, 41], "town": ["Łódź", "", "Bern"]})
LABELS = {"rating": {1: "low", 2: "mid", 3: "high"}, "age": {99: "refused"}}


def test_spss_keeps_labels_order_and_missing_codes(tmp_path):
    pyreadstat.write_sav(
        SURVEY,
        str(tmp_path / "t.sav"),
        variable_value_labels=LABELS,
        variable_measure={"rating": "ordinal"},
        missing_ranges={"age": [99]},
    )
    frame = read_table(tmp_path / "t.sav")
    assert rows_of(frame) == [("high", 30.5, "Łódź"), ("low", None, None), (None, 41, "Bern")]
    assert frame["rating"].cat.categories.tolist() == ["low", "mid", "high"]
    assert frame["rating"].cat.ordered


@pytest.fixture
def ratings(tmp_path):
    def write(name, codes, labels=LABELS["rating"], **more):
        frame = pd.DataFrame({"rating": codes, "y": ["p" if code == 1 else "q" for code in codes]})
        pyreadstat.write_sav(frame, str(tmp_path / name), variable_value_labels={"rating": labels}, **more)
        return tmp_path / name

    return write


def test_options_reach_the_codes_behind_labels(ratings):
    path = ratings("t.sav", [1, 3, 99])
    assert read_table(path, categorical="rating")["rating"].tolist() == ["low", "high", "99"]
    assert rows_of(read_table(path, na=99)) == [("low", "p"), ("high", "q"), (None, "q")]
    assert read_table(ratings("t.sav", [1, 3]), numeric="RATING")["rating"].tolist() == [1, 3]
    clash = ratings("t.sav", [1, 2], {1: "2"}, variable_measure={"rating": "nominal"})
    assert read_table(clash)["rating"].tolist() == ["2 (1)", "2 (2)"]


@pytest.mark.parametrize(("trained", "new"), [([1, 1, 3, 3], [1, 3, 7]), ([1, 1, 3, 3, 7], [1, 3])])
def test_new_rows_are_read_as_codes_or_labels_as_in_training(ratings, run_cli, tmp_path, trained, new):
    assert not run_cli("fit", ratings("t.sav", trained), "-m", "nb", "-o", tmp_path / "m").exit_code
    printed = run_cli("predict", tmp_path / "m", ratings("new.sav", new)).stdout
    assert [line.split(",")[1] for line in printed.splitlines()[1:3]] == ["p", "q"]


def test_a_compressed_spss_file_past_the_limit_is_refused(ratings, monkeypatch):
    monkeypatch.setattr("augbayes.base.limits.UNPACKED_BYTES", 1_000_000)
    with pytest.raises(AugbayesError, match="unpacks to more than 1 MB"):
        read_table(ratings("t.zsav", [1] * 100_000, compress=True))
    assert len(read_table(ratings("t.sav", [1] * 100_000))) == 100_000


def test_stata_and_sas(tmp_path):
    SURVEY.to_stata(tmp_path / "t.dta", write_index=False, version=118, value_labels=LABELS)
    with pytest.warns(AugbayesWarning, match="'age': kept the numbers"):
        frame = read_table(tmp_path / "t.dta")
    assert rows_of(frame) == [("high", 30.5, "Łódź"), ("low", 99, None), (None, 41, "Bern")]
    pyreadstat.write_xport(SURVEY, str(tmp_path / "t.xpt"))
    assert rows_of(read_table(tmp_path / "t.xpt")) == [(3, 30.5, "Łódź"), (1, 99, None), (None, 41, "Bern")]


@pytest.mark.parametrize("name", ["t.rds", "t.RData", "t.sav", "t.dta", "t.sas7bdat", "t.xpt", "t.sav.gz"])
def test_a_file_that_is_not_what_its_ending_says(written, name):
    with pytest.raises(AugbayesError, match=name):
        read_table(written(name, "a,y\nu,p\n"))
