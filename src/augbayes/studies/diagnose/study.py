"""Run a diagnosis and gather its tables."""

from typing import cast

import pandas as pd

from augbayes.base.errors import AugbayesError
from augbayes.base.workers import Workers
from augbayes.engines.choice import get_engine
from augbayes.evaluation.contenders import contested_table
from augbayes.evaluation.protocol import LEAVE_ONE_OUT, NO_OPTIONS, Validation
from augbayes.evaluation.significance import as_table
from augbayes.evaluation.splits import check_draws
from augbayes.models.augmented import binning_of
from augbayes.models.dependence import network_arcs
from augbayes.models.fitting import all_rows
from augbayes.models.forms import Networks
from augbayes.models.learner import Learner
from augbayes.models.registry import LEARNERS
from augbayes.studies.diagnose import tables
from augbayes.studies.diagnose.gains import held_out_gains
from augbayes.studies.diagnose.verdict import recommendation_table
from augbayes.studies.study import Study, Tables, run_table
from augbayes.studies.validation import Validated, validate, with_real_splits
from augbayes.studies.verdicts import deciding
from augbayes.tables.sources.source import Source
from augbayes.tables.table import Table


def diagnosis(
    source: Source,
    tan: Learner | None,
    *,
    folds: int | str,
    repeats: int,
    seed: int,
    workers: Workers,
    validation: Validation = NO_OPTIONS,
    name: str | None = None,
) -> Study:
    """NB gets the same settings as `tan`."""
    if tan is None or tan.name != "tan" or tan.settings.tree == "averaged" or tan.settings.numbers != "bins":
        raise AugbayesError(
            "A diagnosis needs a TAN with one tree and bins, such as tan:alpha=0.5. For others, use compare."
        )
    naive = LEARNERS["nb"].using(**{name: tan.parameters[name] for name in LEARNERS["nb"].parameters})
    folds, validation = validation.with_folds(folds)
    check_draws(repeats, seed)
    repeats = 1 if validation.fixes_splits or folds == LEAVE_ONE_OUT else repeats
    validation.check(folds, repeats)
    learners, source = {"nb": naive, "tan": tan}, validation.applied(source)
    with source.computing(workers):
        table = contested_table(source, learners)
        validated = validate(
            table,
            learners,
            folds=folds,
            repeats=repeats,
            seed=seed,
            cv=validation.cv,
            workers=workers,
            probe=held_out_gains,
        )
        found = _evidence(table, tan, validated, seed)
    if (columns := table.description()) is not None:
        found["columns"] = columns
    engine = get_engine(tan.settings.engine)
    schema = table.schema
    about = {"dataset": name, "target": schema.target, "rows": table.rows, "classes": len(schema.classes)}
    design = {"folds": folds, "repeats": repeats, **validation.settings}
    run = run_table(engine.name, seed, engine.versions(), **about, model=repr(tan), **design)
    run = with_real_splits(run, validated.tables["splits"])
    return Study({"run": run, "verdict": recommendation_table(found), **found, **validated.tables})


def _evidence(table: Table, tan: Learner, validated: Validated, seed: int) -> Tables:
    training = all_rows(table)
    form, (_, counts) = cast(Networks, tan(training).form), training.counted(binning_of(tan.settings))
    tree, arcs, names = form.members[0], form.arcs(), table.schema.feature_names
    bits, chance = tables.dependence(counts, seed, validated.scheme.copies)
    judged = network_arcs(tree, arcs, counts, names)[["parent", "child", "at_chance"]]
    summary, every = tables.summary_table(validated.sums, tree), as_table(validated.tests)
    chosen = [deciding(every, metric) for metric in tables.DIAGNOSED_METRICS]
    tests = pd.concat(chosen, ignore_index=True).loc[:, :"p_holm"]
    return {
        "summary": summary,
        "tests": tests,
        "information": tables.information_table(summary, tests, counts),
        "dependencies": tables.dependencies_table(bits, chance, names, arcs),
        "arcs": tables.arcs_table(validated.record.probed, bits, names, arcs).merge(judged, how="left"),
        "features": tables.features_table(counts, tree, names),
    }
