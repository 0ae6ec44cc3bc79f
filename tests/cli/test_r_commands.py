import pytest

from augbayes.engines.r import locate


@pytest.fixture
def no_r(tmp_path, monkeypatch):
    monkeypatch.setenv("AUGBAYES_HOME", str(tmp_path))
    if locate.r_available():
        pytest.skip("this Python has an R of its own")
    return tmp_path


def test_doctor_tries_both_engines(run_cli, bnlearn):
    result = run_cli("doctor")
    assert result.exit_code == 0
    assert "native engine   works" in result.stdout
    assert f"works (R {bnlearn.versions()['R']}, bnlearn {bnlearn.versions()['bnlearn']})" in result.stdout


def test_a_second_installation_changes_nothing(run_cli, bnlearn):
    if not locate.require_installation().managed:
        pytest.skip("R is the user's own")
    before = locate.completion_mark().stat().st_mtime_ns
    result = run_cli("install-r")
    assert (result.exit_code, locate.completion_mark().stat().st_mtime_ns) == (0, before)
    assert "are ready" in result.stdout


def test_an_interrupted_installation_is_not_used(run_cli, no_r):
    (no_r / "r" / "bin").mkdir(parents=True)
    assert not locate.r_available()
    assert "was not finished" in run_cli("doctor").stdout


def test_installing_never_deletes_a_folder_that_it_did_not_make(run_cli, no_r):
    (no_r / "r").mkdir()
    (no_r / "r" / "thesis.R").write_text("x <- 1")
    result = run_cli("install-r")
    assert result.exit_code == 1
    assert "holds other files" in result.stderr
    assert (no_r / "r" / "thesis.R").exists()


def test_a_path_that_r_cannot_run_from_is_refused_before_any_download(run_cli, tmp_path, monkeypatch):
    monkeypatch.setenv("AUGBAYES_HOME", str(tmp_path / "my files"))
    assert "no space in its path" in run_cli("install-r").stderr
    assert not any(tmp_path.iterdir())


def test_without_r_bnlearn_is_an_error_and_auto_says_what_it_took(run_cli, no_r):
    refused = run_cli("score", "lenses", "-m", "hc", "--engine", "bnlearn")
    assert refused.exit_code == 1
    assert "augbayes install-r" in refused.stderr
    assert "Using the native engine" in run_cli("score", "lenses", "-m", "hc").stderr


def test_without_r_the_cross_check_says_what_it_left_out(run_cli, no_r):
    result = run_cli("crosscheck", "lenses")
    assert result.exit_code == 0
    assert "The bnlearn check was not made" in result.stdout
