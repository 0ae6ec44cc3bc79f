"""Every view of a study. A view's libraries load only when it is asked for."""

import os
from importlib import import_module
from pathlib import Path

from augbayes.base.errors import listed, notify
from augbayes.base.files import write_text
from augbayes.report.latex import page_latex
from augbayes.report.page import Page
from augbayes.report.records import tables_json, write_csv
from augbayes.report.terminal import print_page
from augbayes.studies.study import Study


def page_of(study: Study) -> Page:
    return import_module(f"augbayes.report.pages.{study.kind}").page(study)


def print_study(study: Study) -> None:
    print_page(page_of(study))


def to_json(study: Study) -> str:
    return tables_json(study.tables)


def to_latex(study: Study) -> str:
    return page_latex(page_of(study))


def to_html(study: Study, *, fragment: bool = False) -> str:
    """The report as a document, or with `fragment` as a notebook cell's output."""
    from augbayes.report.html import page_html

    run = study.tables["run"].dropna(axis="columns").to_dict("records")[0]
    return page_html(page_of(study), run, fragment=fragment)


def write_study(study: Study, folder: str | os.PathLike[str]) -> Path:
    """Write a CSV file for each table, tables.tex and report.html. Return the report's path."""
    report = Path(folder, "report.html")
    others = sorted(path.name for path in Path(folder).glob("*.csv") if path.stem not in study.tables)
    if others and report.exists():
        notify(f"The new report replaces an older one. These files are not part of it: {listed(others)}.")
    for name, table in study.tables.items():
        write_csv(table, Path(folder, f"{name}.csv"))
    write_text(Path(folder, "tables.tex"), to_latex(study))
    write_text(report, to_html(study))
    return report
