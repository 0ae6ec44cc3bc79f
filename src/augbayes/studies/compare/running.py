"""Run a plan on one data set or many, and gather the tables into a study."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from augbayes.base.errors import AugbayesError, about, listed
from augbayes.base.progress import track
from augbayes.base.workers import SERIAL, Workers
from augbayes.evaluation.bias_variance import bias_variance
from augbayes.evaluation.contenders import contested_table
from augbayes.evaluation.protocol import LEAVE_ONE_OUT
from augbayes.evaluation.runner import Record
from augbayes.models.learner import Learner
from augbayes.studies import verdicts
from augbayes.studies.compare.curves import curve_tables
from augbayes.studies.compare.earlier_parts import brought_up_to_date
from augbayes.studies.compare.headline import headline, headline_of_many
from augbayes.studies.compare.learning import check_size, lead_sentence, learning_curve
from augbayes.studies.compare.plan import Plan
from augbayes.studies.compare.tables import across_sets, tables_of
from augbayes.studies.design_tests import correction_columns
from augbayes.studies.resume import digest, run_resumable
from augbayes.studies.study import Study, Tables, with_dataset
from augbayes.studies.validation import validate, with_real_splits
from augbayes.tables.options import Reading
from augbayes.tables.sources.choice import open_data
from augbayes.tables.sources.source import Source


def evaluate(source: Source, plan: Plan, workers: Workers, networks: bool = False) -> tuple[Tables, Record]:
    """With `networks`, the models that learn arcs are also fitted on all rows, for the report to draw."""
    if plan.folds == LEAVE_ONE_OUT and not source.in_memory:
        raise AugbayesError("Leave-one-out needs the rows in memory. On partitions, give a number of folds.")
    _check_extras(source, plan)
    source = plan.validation.applied(source)
    final = {
        name: model
        for name, model in plan.models.items()
        if networks and isinstance(model, Learner) and model.learns_arcs
    }
    with source.computing(workers):
        table = contested_table(source, plan.models)
        found = validate(
            table,
            plan.models,
            folds=plan.folds,
            repeats=plan.repeats,
            seed=plan.seed,
            cv=plan.validation.cv,
            metric=plan.metric,
            rope=plan.rope,
            check=partial(check_size, table) if plan.learning_curve else None,
            workers=workers,
            final=final,
            positive=plan.positive,
            costs=plan.costs,
        )
        if plan.bias_variance and found.record.held_out is not None:
            found.tables["bias_variance"] = bias_variance(found.record.held_out)
        if plan.learning_curve:
            found.tables["learning_curve"] = learning_curve(table, plan, found, workers)
    tables = tables_of(found.sums, source.name, table.schema.classes.tolist(), found.tests)
    tables["folds"] = tables["folds"].assign(**correction_columns(found.sums, found.scheme))
    tables |= {name: with_dataset(each, source.name) for name, each in found.tables.items()}
    if rivals := [(source.name, *each) for each in found.record.rivals]:
        tables["rivals"] = pd.DataFrame(rivals, columns=["dataset", "model", "columns", "preparation"])
    if (columns := table.description()) is not None:
        tables["columns"] = with_dataset(columns, source.name)
    return tables, found.record


def _check_extras(source: Source, plan: Plan) -> None:
    if plan.extras and not source.in_memory:
        what = "A learning curve needs" if plan.learning_curve else "Bias and variance need"
        raise AugbayesError(
            f"{what} the rows in memory, and {source.name!r} is read in parts. Give one file, or a sample."
        )


def study_of_one(name: str, plan: Plan, tables: Tables, record: Record) -> Study:
    """A streamed table's predictions are left out, since they would outweigh its rows."""
    arcs = [(name, model, *arc) for model, own in record.arcs.items() for arc in own.itertuples(index=False)]
    more = curve_tables(record.sums, record.held_out, name)
    more["arcs"] = pd.DataFrame(
        arcs, columns=["dataset", "model", "parent", "child", "association", "at_chance"]
    )
    if record.held_out is not None:
        more["predictions"] = record.predictions(name)
    verdict = _verdict(
        plan, [*headline(tables, plan.metric), *_on_one(tables, plan), *_on_curve(tables, plan)]
    )
    run = with_real_splits(plan.run_table(target=record.schema.target), tables["splits"])
    return Study({"run": run, "verdict": verdict, **tables, **more})


def _verdict(plan: Plan, sentences: list[str]) -> pd.DataFrame:
    if plan.costs is not None and plan.metric == "accuracy":
        caution = "The labels minimise cost and not errors, so accuracy does not show which model is better."
        sentences = [caution, *sentences]
    return verdicts.verdict_table(sentences)


def _on_one(tables: Tables, plan: Plan) -> list[str]:
    ranking = verdicts.best_first(tables["summary"].set_index("model")[plan.metric].to_dict(), plan.metric)
    return verdicts.on_one_set(tables["tests"], ranking, plan.metric, plan.rope)


def _on_curve(tables: Tables, plan: Plan) -> list[str]:
    if not plan.learning_curve:
        return []
    one_split = len(tables["folds"]) == len(tables["summary"])
    baseline = verdicts.baseline_name(tables["tests"], plan.metric)
    return [lead_sentence(tables["learning_curve"], plan.metric, one_split, baseline)]


def evaluate_many(
    sources: Sequence[Source], plan: Plan, workers: Workers, store: Path | None, *, predictions: bool
) -> dict[str, Tables]:
    """Each data set's tables. With a store, an interrupted run keeps its finished sets.

    Tables in memory are spread over the workers. Streamed ones take turns, as each keeps all the workers
    busy.
    """
    if plan.validation.test is not None:
        raise AugbayesError("A test set belongs to one data set. Compare the sets one at a time.")
    for source in sources:
        _check_extras(source, plan)
    settings = {"engine": plan.engine, "seed": plan.seed, **plan.settings, "predictions": predictions}
    results: dict[str, Tables] = {}
    for in_memory, among, within in ((True, workers, SERIAL), (False, SERIAL, workers)):
        if own := {source.name: source for source in sources if source.in_memory == in_memory}:
            each = partial(_evaluate_apart, plan, within, predictions and in_memory)
            results |= run_resumable(
                each, own, among, "Data sets", store=store, settings=settings, fingerprint=digest
            )
    return {source.name: brought_up_to_date(results[source.name], source, plan) for source in sources}


def _evaluate_apart(plan: Plan, workers: Workers, predictions: bool, source: Source) -> Tables:
    with about(source.name):
        tables, record = evaluate(source, plan, workers)
    del tables["splits"]
    tables |= curve_tables(record.sums, record.held_out, source.name)
    return tables | ({"predictions": record.predictions(source.name)} if predictions else {})


def study_of_many(results: Mapping[str, Tables], plan: Plan) -> Study:
    """`tests` compares the models over the sets, and `dataset_tests` within each."""
    names = dict.fromkeys(name for each in results.values() for name in each if name != "predictions")
    stacked = {
        name: pd.concat([each[name] for each in results.values() if name in each], ignore_index=True)
        for name in names
    }
    stacked["dataset_tests"] = stacked.pop("tests")
    across = across_sets(stacked["summary"])
    sentences = []
    if len(results) > 1:
        ranks = across["ranks"].set_index("model")[plan.metric].sort_values(kind="stable")
        sentences += headline_of_many(results, ranks.index[0], plan.metric)
        sentences += verdicts.on_many_sets(across["tests"], list(ranks.index), plan.metric)
    if len(results) < verdicts.FEWEST_SETS:
        sentences += [
            f"{name}: {' '.join([*headline(tables, plan.metric)[:1], _on_one(tables, plan)[0]])}"
            for name, tables in results.items()
        ]
    sentences += [f"{name}: {text}" for name, tables in results.items() for text in _on_curve(tables, plan)]
    whole = {"run": plan.run_table(), "verdict": _verdict(plan, sentences)}
    whole |= {"summary": stacked.pop("summary"), **across, **stacked}
    # Each set has its own classes, hence its own columns. The number keeps the file names apart.
    for number, (name, tables) in enumerate(results.items(), start=1):
        if "predictions" in tables:
            plain = re.sub(r"[^A-Za-z0-9.-]+", "_", name)[:60]
            whole[f"predictions_{number}_{plain}"] = tables["predictions"]
    return Study(whole)


def compare_data(
    data: Sequence[str],
    reading: Reading,
    weights: str | None,
    plan: Plan,
    workers: Workers,
    store: Path | None,
) -> Study:
    """For DATA on the command line. Files are read first, so a bad one stops the study at once."""
    if twice := [each for each, count in Counter(data).items() if count > 1]:
        raise AugbayesError(f"{listed(twice)} is named twice, which would count it twice. Name it once.")
    types, keys = next(iter(plan.models.values())).types, plan.validation.keys
    sources = [open_data(each, reading, weights, types, keys) for each in track(data, "Reading", len(data))]
    if len(sources) == 1:
        return study_of_one(sources[0].name, plan, *evaluate(sources[0], plan, workers, networks=True))
    names = Counter(source.name for source in sources)
    sources = [
        source if names[source.name] == 1 else replace(source, name=each)
        for source, each in zip(sources, data, strict=True)
    ]
    return study_of_many(evaluate_many(sources, plan, workers, store, predictions=True), plan)
