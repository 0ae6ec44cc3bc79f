"""A comparison on data that the command line names."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from augbayes.base.errors import AugbayesError, listed
from augbayes.base.progress import track
from augbayes.base.workers import Workers
from augbayes.data.dataset import open_dataset
from augbayes.data.options import Reading
from augbayes.data.partitions import is_partitioned
from augbayes.data.partitions.files import is_folder
from augbayes.data.reading import find_column
from augbayes.studies.compare import partitioned
from augbayes.studies.compare.plan import Plan
from augbayes.studies.compare.running import Problem, evaluate, evaluate_many, study_of_many, study_of_one
from augbayes.studies.study import Study


def compare_files(
    sources: Sequence[str],
    reading: Reading,
    weights: str | None,
    plan: Plan,
    workers: Workers,
    store: Path | None,
) -> Study:
    """Every file is read here and first: a bad one stops the study at once, and workers need no disk.

    A folder is one table, which the workers read.
    """
    if twice := [source for source, count in Counter(sources).items() if count > 1]:
        raise AugbayesError(f"{listed(twice)} is named twice, which would count it twice. Name it once.")
    problems = [
        _folder(source, weights) if is_folder(source) else open_problem(source, reading, weights)
        for source in track(sources, "Reading", len(sources))
    ]
    if len(problems) == 1 and is_partitioned(problems[0].X):
        return partitioned.evaluate(problems[0], plan, workers, reading).study()
    if len(problems) == 1:
        return study_of_one(problems[0], plan, *evaluate(problems[0], plan, workers))
    names = Counter(problem.name for problem in problems)
    problems = [
        problem if names[problem.name] == 1 else replace(problem, name=source)
        for problem, source in zip(problems, sources, strict=True)
    ]
    folders = [problem for problem in problems if is_partitioned(problem.X)]
    files = [problem for problem in problems if not is_partitioned(problem.X)]
    results = evaluate_many(files, plan, workers, store, predictions=True) if files else {}
    results |= partitioned.evaluate_folders(folders, reading, plan, workers, store) if folders else {}
    return study_of_many({problem.name: results[problem.name] for problem in problems}, plan)


def _folder(source: str, weights: str | None) -> Problem:
    path = Path(source).expanduser().resolve()
    return Problem(path.name, path, None, weights)


def open_problem(source: str, reading: Reading, weights: str | None) -> Problem:
    if weights is None:
        dataset = open_dataset(source, reading)
        return Problem(dataset.name, dataset.X, dataset.y, columns=dataset.columns)
    dataset = open_dataset(source, replace(reading, numeric=(*reading.numeric, weights)), weights)
    name = find_column(weights, dataset.columns.column)
    if name not in dataset.X:
        raise AugbayesError(f"{name!r} cannot be the weights and also the class, or dropped. Check --target.")
    X, columns = dataset.X.drop(columns=name), dataset.columns
    X.attrs["numeric"] = [column for column in dataset.X.attrs["numeric"] if column != name]
    columns = columns.assign(role=columns.role.mask(columns.column == name, "weight"))
    return Problem(
        dataset.name, X, dataset.y, dataset.X[name].to_numpy(float, na_value=float("nan")), columns
    )
