"""What docs/architecture.md says of the source."""

import ast
import doctest
import gzip
import pickle
import re
from graphlib import TopologicalSorter
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from llvmlite import ir

import augbayes
from augbayes.base import private_apis as borrowed
from augbayes.base.jit import inlined
from augbayes.estimators import relatives
from augbayes.models.registry import LEARNERS
from augbayes.networks.scores.registry import SCORES

SOURCE = Path(augbayes.__file__).parent
MODULES = {
    ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in SOURCE.rglob("*.py")
}
PAGE = (Path(__file__).resolve().parents[1] / "docs" / "architecture.md").read_text(encoding="utf-8")


def imported(path):
    """Also inside functions, for type checkers, and by a name held as text."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (
                name if (name := f"{node.module}.{alias.name}") in MODULES else node.module
                for alias in node.names
            )
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.Constant) and str(node.value).startswith("augbayes."):
            yield node.value


def test_no_files_form_a_circle():
    graph = {name: set(imported(path)) & MODULES.keys() for name, path in MODULES.items()}
    assert sum(map(len, graph.values())) > len(graph)
    TopologicalSorter(graph).prepare()


def test_the_page_lists_every_folder():
    folders = {path.name for path in SOURCE.iterdir() if (path / "__init__.py").exists()}
    assert set(re.findall(r"^\| `(\w+)` \|", PAGE, re.MULTILINE)) == folders


def new_file(name):
    """Run the file that the page shows under this name."""
    [code] = re.findall(rf"^```py\n(# src/augbayes/\S*{name}\n.*?)^```", PAGE, re.MULTILINE | re.DOTALL)
    exec(code, names := {"__name__": name})
    return names


def test_a_new_model_is_one_file_and_one_line(monkeypatch, run_cli, tmp_path):
    learner = new_file("chain.py")["LEARNER"]
    monkeypatch.setitem(LEARNERS, "chain", learner)
    monkeypatch.setattr(relatives, "Chain", new_file("relatives.py")["Chain"], raising=False)
    monkeypatch.setattr(relatives.Chain, "__module__", relatives.__name__)
    X, y = augbayes.load_dataset("car")
    assert augbayes.compare(X, y, ["nb", "chain:alpha=0.5"]).summary.accuracy.idxmax() == 1
    assert run_cli("fit", "car", "-m", "chain", "-o", tmp_path / "model").exit_code == 0
    model = pickle.loads(pickle.dumps(augbayes.load_model(tmp_path / "model")))
    assert model.arcs_ == list(pairwise(X))


def test_a_new_score_is_one_file_and_one_line(monkeypatch):
    monkeypatch.setitem(SCORES, "hq", new_file("hannan_quinn.py")["SCORER"])
    X, _ = augbayes.load_dataset("tic-tac-toe")
    arcs = augbayes.hill_climb(X, "hq")
    loglik, aic, ours = (augbayes.score(arcs, X, method) for method in ("loglik", "aic", "hq"))
    assert arcs
    assert ours == pytest.approx(loglik - (loglik - aic) * np.log(np.log(len(X))))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", [name for name in augbayes.__all__ if not name.startswith("Augbayes")])
def test_each_public_name_has_an_example_that_holds(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    for example in doctest.DocTestFinder().find(getattr(augbayes, name), globs={}):
        runner.run(example)
    assert (runner.tries > 0, runner.failures) == (True, 0)


def test_the_borrowed_private_interfaces_still_work():
    frame = pd.DataFrame({"a": pd.Categorical(["u"]), "b": [1.5]})
    assert [type(cells) for cells in borrowed.column_arrays(frame)] == [pd.Categorical, np.ndarray]
    assert borrowed.levels_type(pd.Index(["u"])) == frame["a"].dtype
    assert b"HYPOVOLEMIA" in gzip.decompress(borrowed.example_path("alarm").read_bytes())
    assert inlined(lambda x: x + 1)(1) == 2
    function = ir.Function(ir.Module(), ir.FunctionType(ir.VoidType(), []), "wide")
    borrowed.add_attribute(function, '"prefer-vector-width"="512"')
    assert "prefer-vector-width" in str(function)
