"""augbayes evaluate"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from augbayes.cli.cost_options import CostsGiven, Positive, read_costs
from augbayes.cli.data_options import reads_rows
from augbayes.cli.design_options import WeightKind, Weights
from augbayes.cli.model_options import ModelFile
from augbayes.cli.options import Data, Jobs, Json, Out, flag
from augbayes.cli.output import emit
from augbayes.tables.options import Reading


@reads_rows
def evaluate(
    model: ModelFile,
    data: Data,
    *,
    target: Annotated[
        str | None, flag("--target -t", "COLUMN", "The true class. By default, as in training.")
    ] = None,
    positive: Positive = None,
    costs: CostsGiven = None,
    weights: Weights = None,
    weight_kind: WeightKind = None,
    jobs: Jobs = 1,
    out: Out = None,
    json: Json = False,
    reading: Reading,
) -> None:
    """Report how well a saved model does on new labelled rows."""
    from augbayes.base.workers import Workers
    from augbayes.models.storage.model_file import read_model
    from augbayes.report.pages.evaluate import page
    from augbayes.studies.evaluate.study import evaluation_study
    from augbayes.tables.formats.choice import name_and_ending
    from augbayes.tables.labelled_rows import labelled_file

    given, (fitted, learner) = read_costs(costs), read_model(model)
    rows = labelled_file(data, replace(reading, target=target), weights, fitted.schema)
    learner, name = learner.using(n_jobs=Workers(jobs).jobs), name_and_ending(Path(data).resolve())[0]
    study = evaluation_study(
        fitted, learner, rows, name, positive=positive, costs=given, weight_kind=weight_kind
    )
    emit(study, page, out, json)
