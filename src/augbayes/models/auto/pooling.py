"""Learn the members, and give each a share by how well it predicts rows that it has not seen."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import compress, permutations
from typing import Any, NamedTuple

import numpy as np

from augbayes.base.limits import check_cells
from augbayes.base.workers import on_threads
from augbayes.models.auto.discrete import DiscreteMember, draw_shape, learn_alone, learn_discrete
from augbayes.models.auto.distinct_rows import Cases
from augbayes.models.auto.gaussian import GaussianMember, learn_gaussians
from augbayes.models.auto.linear import learn_linear
from augbayes.models.auto.pool import Pool
from augbayes.models.auto.quantiser import learn_quantiser
from augbayes.models.auto.recipe import Material, Recipe
from augbayes.models.auto.structure import measure_affinities
from augbayes.models.auto.trees.boosting import learn_trees, regrow_trees
from augbayes.models.auto.trees.member import TreeMember
from augbayes.models.auto.weights import Prior, fit_weights, gaps_to, strongest_rivals

_AFFINITY_ROWS = 4000
_RIVALS, _TOLERANCE = 10, 1e-5
_PRECISIONS = (4.0, 1.0, 15.0)
# With many classes or columns fewer rows are pooled, to keep their scores and bins near these sizes.
_POOLED_SCORES, _POOLED_BINS = 1 << 19, 1 << 22
_SHARING_ROWS, _DOUBT_ROWS = 5000, 8
# Past this many rows times columns times classes, there are fewer pairs of binned networks.
_SMALL_TABLE, _LEAST_PAIRS = 20_000, 3
# The shares that members start with, against 1 for all the binned networks.
_SMOOTH_SHARE, _TREES_SHARE = 0.3, 1.5
# Trees start from this much of the others' scores. With all of it, they would have to undo the others' noise.
_LEAD = 0.25
# Up to _BOOSTERS sequences of trees are grown, over about _TREE_ROWS rows between them.
_BOOSTERS, _TREE_ROWS = 4, 15_000
# Trees with over _REGROWN_SHARE of the pool are grown again on all the rows, in up to _REGROWN sequences.
_REGROWN_SHARE, _REGROWN = 0.4, 3
# A held-out row is scored by one sequence, and a new row by their mean, which deserves a larger share.
_AVERAGED = 1.5
# Each class's intercept is a weight that starts here. Only differences count, so this sets their freedom.
_INTERCEPT = 2.0
# The log prior of a class with no training rows: finite, and beyond the reach of any evidence.
_ABSENT = -10_000.0


class _Team(NamedTuple):
    """Members with one share between them, and their held-out scores[pooling row, class].

    Teams of one `kind` are shrunk toward each other, from the share that they `start` with.
    """

    members: list[Any]
    held_out: np.ndarray
    kind: int
    start: float


def learn_pool(
    cases: Cases,
    signs: np.ndarray,
    cuts: Mapping[int, np.ndarray],
    recipe: Recipe,
    sampler: np.random.Generator,
    jobs: int | None,
) -> Pool:
    """`signs` are those of a CellLayout. Of a column with `cuts`, the members see only the bin."""
    # Members vary by one fixed design. The seed only picks the rows of a table too large to pool whole.
    generator = np.random.default_rng(0)
    quantiser, cells, coded = learn_quantiser(cases, signs, cuts)
    affinities = measure_affinities(cells, coded, cases.draw(_AFFINITY_ROWS, generator), cases.n_classes)
    ranked, width = affinities.ranked, max(len(affinities.ranked), 1)
    log_prior = np.where(cases.class_weights > 0, np.log((cases.class_weights + 0.5) / cases.total), _ABSENT)
    room = max(min(_POOLED_SCORES // cases.n_classes, _POOLED_BINS // width), _SHARING_ROWS // 2)
    pooling = cases.draw(min(recipe.pooling_rows, room), sampler)
    material = Material(recipe, cases, cells, coded, affinities, log_prior, pooling)
    # With many rows, each member fits its weights on a fresh sample, since overlap then matters little.
    plenty = cases.total > 3 * recipe.weighing_rows
    smallness = (_SMALL_TABLE / (cases.total * width * cases.n_classes)) ** 0.5
    pairs = min(max(round(recipe.pairs * smallness), _LEAST_PAIRS), recipe.pairs)
    check_cells(int(cells.always_starts.sum()) * cases.n_classes * 2 * pairs, "The tables of AutoBayes")

    def learn_pair(pair: int, own: np.random.Generator) -> _Team:
        """Each of two members scores the half of the pooling rows that the other one was weighed on."""
        members, held_out = [], np.empty((len(pooling.rows), cases.n_classes))
        for turn, (weighed, scored) in enumerate(permutations(pooling.halves(own)), 2 * pair):
            draw = cases.draw(recipe.weighing_rows, own) if plenty else pooling.take(weighed)
            shape = draw_shape(material, turn, own)
            member, held_out[scored] = learn_discrete(shape, material, draw, pooling.take(scored))
            members.append(member)
        return _Team(members, held_out, 0, 1 / pairs)

    # No task reads what another writes, and only the Gaussians draw from `generator`. They take the longest.
    tasks: list[Callable[[], Any]] = [partial(learn_gaussians, material, generator)]
    tasks += [partial(learn_linear, material)]
    tasks += [partial(learn_pair, pair, own) for pair, own in enumerate(generator.spawn(pairs))]
    normals, lines, *teams = on_threads(lambda task: task(), tasks, jobs)
    for kind, (member, scores) in enumerate(normals + lines, start=1):
        teams.append(_Team([member], scores, kind, _SMOOTH_SHARE))
    shares, intercept = _fit_shares(teams, material, np.arange(len(pooling.rows)))

    lead = _LEAD * np.einsum("m,mrc->rc", shares, [team.held_out for team in teams])
    count = int(np.clip(_TREE_ROWS // len(pooling.rows), 1, _BOOSTERS))
    # The fewer the sequences, the less each holds out.
    parts = cases.folds(2 * _BOOSTERS - count)[pooling.rows]
    start = lead + log_prior
    if ranked.size and (trees := learn_trees(material, start, parts, generator.spawn(count), jobs)):
        for part, boosted in enumerate(trees):
            lead[parts == part] += boosted.scores(coded.take(pooling.rows[parts == part], axis=1))
        teams.append(_Team(trees, lead, teams[-1].kind + 1, _TREES_SHARE))
        final, intercept = _fit_shares(teams, material, np.flatnonzero(parts < count))
        whole = final.sum()
        again = min(round(_REGROWN * final[-1] / whole), 2 * _TREE_ROWS // len(parts))
        if again and final[-1] > _REGROWN_SHARE * whole:
            trees[:] = regrow_trees(material, start, trees[0], generator.spawn(again), jobs)
        final[-1] *= _AVERAGED
        final *= whole / final.sum()
        # The trees were judged together with their lead, so their share brings that along.
        shares = final + final[-1] * _LEAD * np.append(shares, 0)

    # The tables carry the intercept, so that a row of which nothing is known still gets the prior.
    tabled = [type(team.members[0]) is DiscreteMember for team in teams]
    shift, information = intercept / shares[tabled].sum(), np.exp(affinities.relevance)
    for team in compress(teams, tabled):
        team.members[:] = [member.shifted(shift, information) for member in team.members]
    # A handful of held-out rows cannot vouch for the members.
    shares = shares * (cases.total / (cases.total + _DOUBT_ROWS))
    shared = [
        (share / len(team.members), member)
        for share, team in zip(shares.tolist(), teams, strict=True)
        for member in team.members
    ]
    kinds = DiscreteMember, GaussianMember, TreeMember
    discrete, gaussian, grown = (tuple(pair for pair in shared if type(pair[1]) is kind) for kind in kinds)
    alone = learn_alone(material)
    return Pool(quantiser, log_prior, discrete, gaussian, grown, alone, information)


def _fit_shares(teams: list[_Team], material: Material, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From the given rows of the pooling draw: shares, whose sum sets the confidence, and intercepts."""
    (kept, draw), log_prior = material.pooling.take(rows).thinned(_SHARING_ROWS), material.log_prior
    held_out = np.array([team.held_out[rows[kept]] for team in teams])
    kinds, start = np.array([team.kind for team in teams]), np.array([team.start for team in teams])
    start /= start.sum()
    rivals = strongest_rivals(
        partial(np.einsum, "m,mrc->rc", start, held_out), log_prior, draw.labels, _RIVALS
    )
    # Unless every class is a rival, nothing would check the intercept of a class that seldom is one.
    classes = np.arange(len(log_prior) if len(rivals) + 1 == len(log_prior) else 1)[:, None, None]
    flags = ((rivals == classes).astype(np.float32) - (draw.labels == classes)) * (len(classes) > 1)
    gaps = np.concatenate([gaps_to(held_out, draw.labels, rivals), flags])
    groups = np.append(kinds, [kinds[-1] + 1] * len(flags))
    prior = Prior(np.append(start, [_INTERCEPT] * len(flags)), groups, _PRECISIONS)
    found = fit_weights(gaps, rivals, draw, log_prior, prior, material.recipe.pooling_steps, _TOLERANCE)
    return found[: len(teams)], found[len(teams) :] - found[len(teams) :].mean()
