"""An option means the same in every command, and in Python."""

import json

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import augbayes
from augbayes.cli.model_options import model_names


def tables(run):
    assert run.exit_code == 0, run.stderr
    return {name: pd.DataFrame(rows) for name, rows in json.loads(run.stdout).items()}


def test_commas_part_models_but_not_their_settings():
    given = ["NB, kdb:k=3,alpha=0.5,tan", "Ideas:Star:alpha=2,prior=uniform,hc:arcs=[a][b|a:c],"]
    assert model_names(given) == [
        "nb",
        "kdb:k=3,alpha=0.5",
        "tan",
        "Ideas:Star:alpha=2,prior=uniform",
        "hc:arcs=[a][b|a:c]",
    ]


def test_each_command_reads_a_list_of_models_alike(run_cli, tmp_path):
    scores = tables(run_cli("score", "lenses", "-m", "nb,kdb:k=1", "--engine", "native", "--json"))["scores"]
    assert scores.model.tolist() == ["nb", "kdb:k=1"]
    assert "holds one model" in run_cli("fit", "lenses", "-m", "nb,tan", "-o", tmp_path / "model").stderr


def test_our_own_words_may_be_in_any_letter_case(run_cli):
    options = ("--metric", "AUC", "--missing", "Category", "--binning", "MDL", "--folds", "3")
    run = tables(run_cli("compare", "lenses", *options, "--json"))["run"].iloc[0]
    assert (run.metric, run.missing, run.binning) == ("auc", "category", "mdl")


def test_fit_says_when_a_flag_does_not_apply_to_the_model(run_cli, tmp_path):
    told = [run_cli("fit", "iris", "-m", m, "--bins", 3, "-o", tmp_path / m).stderr for m in ("auto", "nb")]
    assert ["do not apply to AutoBayes" in text for text in told] == [True, False]


def test_an_unwritable_plot_names_its_own_flag(run_cli, tmp_path):
    (tmp_path / "file").write_text("kept")
    assert "Give --plot another" in run_cli("predict", "m", "iris", "--plot", tmp_path / "file/a.png").stderr


def test_score_takes_names_of_columns_as_fit_does(tmp_path):
    X, y = augbayes.load_dataset("car")
    frame = X.assign(y=y, w=np.arange(len(X)) % 4)
    frame.to_csv(tmp_path / "a.csv", index=False)
    model = augbayes.NaiveBayes(costs={"good": 9}).fit(X, y)
    right = model.predict(X) == y.to_numpy()
    for table in (frame, tmp_path, dd.from_pandas(frame, npartitions=2)):
        assert model.score(table, "y") == pytest.approx(right.mean())
        assert model.score(table, "y", "w") == pytest.approx(np.average(right, weights=frame.w))


def test_every_batch_takes_names_of_columns_as_fit_does():
    X, y = augbayes.load_dataset("car")
    frame, model = X.assign(y=y, w=np.arange(len(X)) % 2 + 1), augbayes.TAN()
    for batch in (frame[::2], frame[1::2]):
        model.partial_fit(batch, "y", sample_weight="w")
    assert model.predict_proba(X) == pytest.approx(augbayes.TAN().fit(X, y, frame.w).predict_proba(X))


@pytest.mark.filterwarnings("ignore:Took the 3 rows")
def test_significance_takes_a_file_as_the_command_does(run_cli, tmp_path):
    (path := tmp_path / "folds.csv").write_text("fold;old;new\n1;0,80;0,90\n2;0,82;0,93\n3;0,79;0,85\n")
    said = tables(run_cli("significance", path, "--json"))["verdict"].text
    assert augbayes.significance(path).verdict == "\n".join(said)
    assert "9.0 points" in said[0]


def test_a_query_refuses_two_levels_of_a_node_however_it_is_spelled():
    network = augbayes.learn_network(pd.DataFrame({"rain": [0, 1] * 10, "wet": [0, 1] * 10}))
    assert network.query("rain", {"wet": 1, "WET": 1}).equals(network.query("rain", {"wet": 1}))
    with pytest.raises(augbayes.AugbayesError, match="'wet' is given two levels"):
        network.query("rain", {"wet": 1, "WET": 0})


def test_models_in_the_place_of_y_are_refused_with_advice():
    with pytest.raises(augbayes.AugbayesError, match=r"models=\["):
        augbayes.compare({"iris": augbayes.load_dataset("iris")}, ["nb"])
