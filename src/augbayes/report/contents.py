"""Which files a report folder gets, and which of those in a folder belong to the report there."""

import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from augbayes.base.own_files import csv_header

REPORT, LATEX = "report.html", "tables.tex"
_COMPARED = "summary tests folds confusion calibration curves"
# The tables of each kind of run, beside run and verdict. A clash with one is refused before the work starts.
_TABLES = {
    "compare": f"{_COMPARED} splits traps columns rivals arcs predictions",
    "compare folder": f"{_COMPARED} splits traps columns arcs",
    "compare several": f"{_COMPARED} traps columns rivals dataset_tests ranks",
    "evaluate": "summary tests confusion calibration curves intervals drift importance effects arcs",
    "significance": "summary tests scores",
    "diagnose": "summary tests splits traps columns arcs dependencies features information",
    "score": "scores nodes arcs columns",
    "learn": "arcs nodes strength",
    "crosscheck": "crosscheck",
    "ong": "accuracy arcs crosscheck datasets features folds scores tests ranges inferences grid algorithms "
    "further further_tests",
    "wojcik": "summary tests arcs claims replicates variants networks patterns distances marginals",
    "uci": f"{_COMPARED} dataset_tests ranks published",
}
# Release 0.1 listed no files in its report. Its tables are known by their names and some of their columns.
_UNLISTED = {
    "accuracy": ["dataset protocol published status"],
    "arcs": ["dataset model parent child", "parent child cmi chosen", "experiment parent child bits"],
    "calibration": ["dataset model bin observed predicted weight"],
    "claims": ["claim evidence section status"],
    "columns": ["column role type levels missing note"],
    "confusion": ["dataset model truth label weight"],
    "crosscheck": ["dataset check peer passed tolerance"],
    "dataset_tests": ["a b metric test p_holm"],
    "datasets": ["dataset published_rows published_arcs"],
    "dependencies": ["a b cmi in_tree"],
    "features": ["feature class_mi thin_rows", "dataset feature"],
    "folds": ["dataset model repeat fold fit_seconds", "dataset model repeat fold protocol"],
    "information": ["class_entropy lost"],
    "nodes": ["dataset model node parents loglik"],
    "predictions": ["dataset model repeat fold row truth label"],
    "published": ["dataset model printed published"],
    "ranks": ["model balanced_accuracy brier log_loss"],
    "replicates": ["experiment replicate posterior_mae"],
    "run": ["engine seed versions"],
    "scores": ["row model score", "dataset model loglik bde", "dataset model rules_2011"],
    "summary": ["model brier log_loss", "model mean std rows", "experiment model posterior_mae"],
    "tests": ["a b metric test p_holm"],
    "verdict": ["text"],
}
_LIST = re.compile(rb"<!-- augbayes wrote (\{.*\}) -->\r?\n?")


def expected_files(run: str, options: Mapping[str, Any]) -> list[str]:
    asked = [name for name in ("learning_curve", "bias_variance") if options.get(name)]
    asked += ["mistake_costs"] if options.get("costs") else []
    tables = ["run", "verdict", *_TABLES.get(run, "").split(), *asked]
    pictures = picture_files("learning_curve") if "learning_curve" in asked else []
    if "ranks" in tables:
        pictures = picture_files("critical_difference")
    return [REPORT, LATEX, *(f"{name}.csv" for name in tables), *pictures]


def picture_files(name: str) -> list[str]:
    return [f"{name}.svg", f"{name}.pdf"]


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def with_list(html: str, digests: Mapping[str, str]) -> str:
    """The report, ending in a comment that gives the digest of each file of its run."""
    listed = json.dumps({**digests, REPORT: hashlib.sha256(html.encode()).hexdigest()})
    return f"{html}<!-- augbayes wrote {listed} -->\n"


def listed_files(report: bytes) -> dict[str, str] | None:
    found = _LIST.search(report)
    try:
        return json.loads(found[1]) if found else None
    except ValueError:
        return None


def own_files(folder: Path) -> set[str]:
    """The files of the folder's report. One that was edited since is the user's."""
    if not (folder / REPORT).is_file():
        return set()
    report = (folder / REPORT).read_bytes()
    files = [path for path in folder.iterdir() if path.is_file()]
    if (listed := listed_files(report)) is None:
        ours = b'<article class="augbayes">' in report
        # The report was written last. The margin allows for a copy of the folder.
        until = (folder / REPORT).stat().st_mtime + 5
        return {
            path.name for path in files if ours and path.stat().st_mtime < until and _is_unlisted_part(path)
        }
    unchanged = {path.name for path in files if path.name in listed and digest(path) == listed[path.name]}
    whole = hashlib.sha256(_LIST.sub(b"", report)).hexdigest() == listed.get(REPORT)
    return unchanged | ({REPORT} if whole else set())


def _is_unlisted_part(path: Path) -> bool:
    if path.name == LATEX:
        return path.read_bytes().startswith(rb"% These tables need \usepackage{booktabs}.")
    forms = _UNLISTED.get(re.sub(r"^predictions_\d+_.*", "predictions", path.stem), [])
    if forms and path.suffix == ".csv":
        header = set(csv_header(path))
        return any(header.issuperset(form.split()) for form in forms)
    return path.name == REPORT
