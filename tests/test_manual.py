"""Run the manual's examples, page by page, and check its links."""

import re
import shlex
from pathlib import Path

import pytest

from augbayes import load_dataset

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def examples(page):
    return EXAMPLE.findall(page.read_text(encoding="utf-8"))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples_run(page, run_cli, request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = load_dataset("heart-c")
    X.assign(diagnosis=y).to_csv("patients.csv", index=False)  # The reader's own file, in the README.
    names = {"__name__": "example"}
    for language, code in examples(page):
        if re.search(r"engine[ =\"]+bnlearn|augbayes doctor", code):
            request.getfixturevalue("bnlearn")
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
            continue
        for line in code.replace("\\\n", " ").splitlines():
            if words := shlex.split(line, comments=True):
                assert words[0] == "augbayes", "mark a block of other commands as console"
                result = run_cli(*words[1:])
                assert result.exit_code == 0, f"{line}\n{result.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#:]+)[#)]", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
