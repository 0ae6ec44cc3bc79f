"""The settings and steps shared by the learners that add arcs to naive Bayes and count tables for them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from augbayes.base.errors import check_choice
from augbayes.base.notices import notify
from augbayes.counts.information import conditional_information
from augbayes.counts.store import Counts, Scope, single_queries
from augbayes.engines.choice import get_engine
from augbayes.engines.interface import Engine
from augbayes.models.blanks import estimate_with_blanks, pair_shares
from augbayes.models.forms.networks import Networks
from augbayes.models.learner import Settings
from augbayes.models.training.split_training import Training
from augbayes.networks.graph import Parents
from augbayes.networks.network import CPT, AnyCPT, CodedNetwork
from augbayes.networks.smoothing import UNSMOOTHED, Family, Smoothing
from augbayes.table.coding import Binning, Coding, Cuts, checked_cuts

# Each feature's parents among the features, or None for a feature that the model leaves out.
Structure = Sequence[Scope | None]


@dataclass(eq=False, repr=False, kw_only=True)
class CountSettings(Settings):
    """The estimator `NaiveBayes` describes these."""

    alpha: float | str | None = None
    smoothing: str = "alpha"
    prior: str = "empirical"
    binning: str | None = None
    bins: int | None = None
    cuts: Cuts = None
    missing: str = "auto"


def binning_of(settings: CountSettings) -> Binning:
    """A number of bins asks for quantiles."""
    if settings.binning == "mdl" and settings.bins not in (None, Binning.bins):
        notify(
            "bins has no effect, since MDL chooses the number of bins. Leave out binning.", option="binning"
        )
    method = settings.binning or ("mdl" if settings.bins is None else "quantile")
    bins = Binning.bins if settings.bins is None else settings.bins
    return Binning(method, bins, settings.missing, checked_cuts(settings.cuts))


def smoothing_of(settings: CountSettings) -> Smoothing:
    default = "auto" if settings.smoothing == "hierarchical" else 1.0
    return Smoothing(settings.smoothing, default if settings.alpha is None else settings.alpha)


def allows_for_blanks(counts: Counts, settings: CountSettings) -> bool:
    """Whether arcs are to be weighed by their rows. An empty column has no information to weigh."""
    if settings.missing == "pairwise" or counts.is_complete:
        return False
    return bool(((counts.held_shares > 0) & (counts.held_shares < 1)).any())


def arc_information(counts: Counts, settings: CountSettings) -> np.ndarray:
    """What an arc between each pair of features would add to the likelihood, in bits for each row."""
    bits = conditional_information(counts)
    return bits * pair_shares(counts) if allows_for_blanks(counts, settings) else bits


def prior_smoothing_of(settings: CountSettings) -> Smoothing | None:
    """None for a uniform prior. BDeu is a prior over the whole network, so it covers the class too."""
    check_choice("class prior", settings.prior, ("empirical", "smoothed", "uniform"))
    if settings.prior == "uniform":
        return None
    is_smoothed = settings.prior == "smoothed" or settings.smoothing == "bdeu"
    return smoothing_of(settings) if is_smoothed else UNSMOOTHED


def counted(training: Training, settings: CountSettings) -> tuple[Coding, Counts]:
    return training.counted(binning_of(settings), settings.n_jobs)


Chooser = Callable[[Counts, Sequence[str], Any, Engine], Sequence[Structure]]


def augmented(choose: Chooser) -> Callable[[Training, Any], Networks]:
    """A learner's function, from `choose(counts, names, settings, engine)`.

    That gives one structure, or several whose posteriors are averaged.
    """
    return partial(_learn, choose)


def _learn(choose: Chooser, training: Training, settings: CountSettings) -> Networks:
    (coding, counts), engine = counted(training, settings), get_engine(settings.engine)
    structures = choose(counts, training.schema.feature_names, settings, engine)
    return Networks(coding, estimate_networks(counts, structures, settings, engine))


def general(choose: Callable[..., Parents]) -> Callable[[Training, Any], Networks]:
    """As `augmented`, where `choose` gives one whole graph, with the class's own arcs."""
    return partial(_learn_graph, choose)


def _learn_graph(choose: Callable[..., Parents], training: Training, settings: CountSettings) -> Networks:
    (coding, counts), engine = counted(training, settings), get_engine(settings.engine)
    graph = choose(counts, training.schema.names, settings, engine)
    # The class comes first among the parents, so that hierarchical smoothing drops it last.
    ordered = tuple(tuple(sorted(own, key=lambda parent: parent != len(coding.columns))) for own in graph)
    return Networks(coding, estimate_graphs(counts, [ordered], settings, engine))


def estimate_networks(
    counts: Counts, structures: Sequence[Structure], settings: CountSettings, engine: Engine
) -> tuple[CodedNetwork, ...]:
    target = len(counts.sizes) - 1
    graphs = [(*(() if own is None else (target, *own) for own in structure), ()) for structure in structures]
    return estimate_graphs(counts, graphs, settings, engine)


def estimate_graphs(
    counts: Counts, graphs: Sequence[Parents], settings: CountSettings, engine: Engine
) -> tuple[CodedNetwork, ...]:
    """The tables of whole graphs, in which the class is the last variable and may have parents."""
    sizes, target, prior = counts.sizes, len(counts.sizes) - 1, prior_smoothing_of(settings)
    smoothing, tables = smoothing_of(settings), dict[Family, AnyCPT]()
    if prior is None:
        tables[target, ()] = CPT(target, (), np.full(sizes[-1], 1 / sizes[-1]))
    elif prior != smoothing:
        [tables[target, ()]] = engine.estimate(counts, [(target, ())], prior)
    families = [own for own in dict.fromkeys(chain(*map(enumerate, graphs))) if own not in tables]
    if sum(parents == (target,) for _, parents in families) > 1:
        counts.crosses(single_queries(len(sizes)))  # One request answers all those tables.
    estimate = engine.estimate
    if settings.missing != "pairwise" and not counts.is_complete:
        estimate = partial(estimate_with_blanks, estimate=estimate)
    tables.update(zip(families, estimate(counts, families, smoothing), strict=True))
    return tuple(CodedNetwork(sizes, tuple(tables[own] for own in enumerate(graph))) for graph in graphs)


def note_native_structure(engine: Engine, learner: str) -> None:
    if engine.name != "native":
        notify(
            f"bnlearn has no {learner} learner: the native engine chooses the arcs, and R fits the tables.",
            "engine",
        )
