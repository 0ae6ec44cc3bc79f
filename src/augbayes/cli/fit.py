"""augbayes fit"""

from pathlib import Path
from typing import Annotated

import typer

from augbayes.base.errors import AugbayesError
from augbayes.cli.data_options import reads_data
from augbayes.cli.model_options import BinningName, Bins, Data, Missing, Weights, model_settings, output_file
from augbayes.cli.options import EngineName, Jobs, Seed
from augbayes.cli.output import tell
from augbayes.data.options import Reading


@reads_data
def fit(
    data: Data,
    *,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="MODEL", help="The model file to write.")],
    models: Annotated[
        list[str] | None,
        typer.Option(
            "--model",
            "-m",
            metavar="NAME",
            help="nb, tan, hc, kdb, aode or auto, with any settings as in kdb:k=2. By default, tan.",
        ),
    ] = None,
    weights: Weights = None,
    missing: Missing = None,
    binning: BinningName = None,
    bins: Bins = None,
    engine: EngineName = "native",
    seed: Seed = 0,
    jobs: Jobs = 1,
    reading: Reading,
) -> None:
    """Fit a classifier to all the rows, and save it for predict and export."""
    model, *others = models or ["tan"]
    if others:
        raise AugbayesError("A model file holds one model. Give -m once.")
    out = output_file(out, [data])

    from augbayes.base.workers import Workers
    from augbayes.classifiers.registry import make_model
    from augbayes.data.partitions.files import is_folder
    from augbayes.report.pages.compare import columns_grid
    from augbayes.report.terminal import print_grid
    from augbayes.studies.compare.files import open_problem

    classifier = make_model(
        model, engine, seed, n_jobs=Workers(jobs).jobs, **model_settings(missing, binning, bins)
    )
    if is_folder(data):
        from augbayes.classifiers.partitioned import fit_partitioned
        from augbayes.data.partitions.table import described

        columns = described(fit_partitioned(classifier, data, reading.target, weights, reading))
    else:
        problem = open_problem(data, reading, weights)
        classifier.fit(problem.X, problem.y, problem.weights)
        columns = problem.columns
    # The cores of this machine are no setting of the model.
    classifier.set_params(n_jobs=None).save(out)
    print_grid(columns_grid(columns))
    features, classes = classifier.n_features_in_, len(classifier.classes_)
    tell(f"Wrote {out}: {model}, with {features:,} feature{'s' * (features > 1)} and {classes:,} classes.")
