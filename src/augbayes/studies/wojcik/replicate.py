"""One replicate: draw a network, sample it, learn the models and measure them against the truth."""

import zlib
from dataclasses import dataclass

import numpy as np

from augbayes.classifiers.naive_bayes import NaiveBayes
from augbayes.classifiers.tan import TAN
from augbayes.core.inference import posterior
from augbayes.core.row_counts import RowCounts
from augbayes.core.sampling import sample_network
from augbayes.data.sample import Sample
from augbayes.evaluation.sums import measure
from augbayes.studies.wojcik.experiments import Experiment, Truth

MODELS = ("nb", "tan", "tan-random")
METRICS = ("accuracy", "brier", "posterior_mae", "posterior_rmse", "bayes_error")
# The thesis holds out a tenth of the rows: one of these folds, or each in turn.
FOLDS = 10


@dataclass(frozen=True)
class Settings:
    rows: int = 2000
    seed: int = 0
    alpha: float = 0.0


def random_numbers(experiment: Experiment, seed: int, replicate: int) -> np.random.Generator:
    """A replicate's own stream, which does not depend on what else is run, or where."""
    stream = experiment.stream or experiment.variant_of or experiment.name
    return np.random.default_rng([seed, zlib.crc32(stream.encode()), replicate])


def run_replicate(experiment: Experiment, settings: Settings, replicate: int) -> tuple[Truth, np.ndarray]:
    """The true network, and values[model, metric]."""
    random = random_numbers(experiment, settings.seed, replicate)
    truth = experiment.truth(random)
    sample = class_last(sample_network(truth.network, settings.rows, random), truth.target)
    fold_of = np.arange(settings.rows) * FOLDS // settings.rows
    folds = range(FOLDS if experiment.cross_validated else 1)
    splits = [(sample.take(fold_of != fold), sample.take(fold_of == fold)) for fold in folds]
    tree_seed = int(random.integers(2**32))
    return truth, np.mean([evaluate(truth, *split, settings.alpha, tree_seed) for split in splits], axis=0)


def class_last(sample: Sample, target: int) -> Sample:
    order = sorted(range(len(sample.sizes)), key=lambda variable: variable == target)
    return Sample(tuple(sample.columns[v] for v in order), tuple(sample.sizes[v] for v in order))


def evaluate(truth: Truth, train: Sample, test: Sample, alpha: float, tree_seed: int) -> list[list[float]]:
    *features, labels = test.columns
    exact = posterior(truth.network, truth.target, features)
    counts, names = RowCounts(train), truth.names[: truth.target] + truth.names[truth.target + 1 :]
    models = (
        NaiveBayes(alpha=alpha),
        TAN(alpha=alpha),
        TAN(alpha=alpha, tree="random", random_state=tree_seed),
    )
    learned = (model._networks(counts, names)[0] for model in models)
    return [errors(labels, posterior(network, len(features), features), exact) for network in learned]


def errors(labels: np.ndarray, predicted: np.ndarray, exact: np.ndarray) -> list[float]:
    """The values of METRICS. A row's posterior error is the total variation distance, which for two
    classes is the thesis's error in the probability of either one."""
    usual = measure(labels, predicted)
    distance = np.abs(predicted - exact).sum(axis=1) / 2
    bayes_error = 1 - exact[np.arange(len(labels)), labels].mean()
    return [usual["accuracy"], usual["brier"], distance.mean(), np.sqrt((distance**2).mean()), bayes_error]
