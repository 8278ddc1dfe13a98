"""Draws that take a subject's added, deleted and kept triples together, so that its cost is paid once for all three.

They estimate the sum of coefficient × label over the triples of both versions. A subject is drawn with replacement,
and then a systematic sample of its triples. No label or prediction steers them, so they are all made beforehand.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....domain.baselines import JOINT, JointDraws
from ....domain.costs import Costs
from ....domain.draws import Draw, DrawKey, Unit
from ....domain.inference_graphs import InferenceGraph, Outcome, TripleNode, Verdict

Floats = NDArray[np.float64]

MOST_TAKEN = 12
"""From one subject: as many as a block of the `auto` design holds."""
PRIOR_CORRELATION, PRIOR_PAIRS = 0.25, 100
"""The mean of the `auto` design's prior, and the ordered pairs of labels that would pin it down as closely."""
SPARE = 3.0
"""The draws kept ready, over those that bring the estimate back to the earlier one's precision."""


class Group(NamedTuple):
    """The kept, the added or the deleted triples."""

    triples: NDArray[np.integer]
    subjects: NDArray[np.integer]


class Take(NamedTuple):
    """How to sample one subject."""

    rates: Floats
    """The chance of a triple of each group."""
    variance: float
    """Of the estimate of the subject's sum, with that of a label as 1."""
    cost: float


class Shown(NamedTuple):
    """What the earlier audit has shown."""

    evidence: float
    accuracy: float
    correlation: float
    """Of the labels of one subject."""
    unexplained: float
    """The part of the labels' variance that its predictions left."""


def shown_by(completed: Sequence[tuple[Draw, Outcome]], evidence: float) -> Shown:
    judged = [
        [
            (verdict == Verdict.CORRECT, unit.prediction)
            for unit in draw.units
            if (verdict := outcome.triples[unit.triple].verdict) != Verdict.UNSURE
        ]
        for draw, outcome in completed
        if draw.weight
    ]
    labels, predictions = np.array([pair for pairs in judged for pair in pairs]).reshape(-1, 2).T
    accuracy = float(labels.sum() + 1) / (len(labels) + 2)
    variance = accuracy * (1 - accuracy)
    residuals = [np.array([label for label, _ in pairs]) - accuracy for pairs in judged]
    products = sum(each.sum() ** 2 - each @ each for each in residuals) / variance
    pairs = sum(len(each) * (len(each) - 1) for each in residuals)
    correlation = min(1.0, max(0.0, float(products + PRIOR_PAIRS * PRIOR_CORRELATION) / (pairs + PRIOR_PAIRS)))
    unexplained = float(((labels - predictions) ** 2).sum() / variance + 1) / (len(labels) + 1)
    return Shown(evidence, accuracy, correlation, unexplained)


def joint_draws(
    groups: tuple[Group, Group, Group],
    earlier: Shown,
    costs: Costs,
    node: Callable[[int], TripleNode],
    random: np.random.Generator,
) -> JointDraws:
    kept, added, deleted = (len(group.triples) for group in groups)
    size, before = kept + added, kept + deleted
    trust = min(1.0, max(0.0, (kept - deleted) * size / before**2))  # for the least cost; see docs/methods/decisions.md
    total = size - trust * before
    coefficients = np.array([1 - trust, 1.0, -trust]) / total

    subjects = 1 + max(int(group.subjects.max(initial=0)) for group in groups)
    counts = np.column_stack([np.bincount(group.subjects, minlength=subjects) for group in groups])
    kinds, kind_of, of_kind = np.unique(counts, axis=0, return_inverse=True, return_counts=True)
    takes = [_best_take(kind, coefficients, earlier.correlation, costs) for kind in kinds]
    scores = np.array([math.sqrt(take.variance / take.cost) for take in takes])
    chances = scores / (of_kind @ scores)
    root = sum(number * math.sqrt(take.variance * take.cost) for number, take in zip(of_kind, takes, strict=True))
    worth = 1 / (root * (of_kind @ scores))

    thrift = (costs.subject + costs.triple) / root**2  # a new `auto` design starts with one triple of each subject
    share = total / size
    wanted = math.ceil(SPARE * earlier.evidence * share**2 / max(share, 1 - (trust * before / size) ** 2) / worth)

    drawn = random.choice(subjects, wanted, p=chances[kind_of.ravel()])
    nearby = [Group(*(column[np.isin(group.subjects, drawn)] for column in group)) for group in groups]
    draws = []
    for number, subject in enumerate(drawn.tolist()):
        kind = kind_of.ravel()[subject]
        members, rates = [group.triples[group.subjects == subject] for group in nearby], takes[kind].rates
        units = tuple(
            Unit(triple, float(coefficients[group] / (chances[kind] * rates[group])), earlier.accuracy)
            for triple, group in _systematic(members, rates, random)
        )
        ig = InferenceGraph(tuple(node(unit.triple) for unit in units))
        key = DrawKey("triples", number)
        draws.append(Draw(key, ig, False, units, earlier.accuracy, float(worth), replacing=True, part=JOINT))
    return JointDraws(trust, share, float(thrift), tuple(draws))


def _best_take(counts: NDArray[np.int64], coefficients: Floats, correlation: float, costs: Costs) -> Take:
    """The least variance × cost among the samples of each size that have rates in proportion to the coefficients."""
    sizes = np.abs(coefficients) * (counts > 0)
    takes = []
    for taken in range(1, min(MOST_TAKEN, int(counts[sizes > 0].sum())) + 1):
        rates = np.zeros(len(sizes))
        for group in np.argsort(-sizes)[: np.count_nonzero(sizes)]:  # the largest first, since they may reach 1
            rest = rates == 0
            rates[group] = min(1.0, (taken - counts @ rates) * sizes[group] / (counts[rest] @ sizes[rest]))
        apart = counts @ np.divide(sizes**2, rates, out=np.zeros(len(sizes)), where=rates > 0)
        together = (counts @ sizes) ** 2 if taken == 1 else (counts @ coefficients) ** 2
        variance = (1 - correlation) * apart + correlation * max(together, apart / taken)
        takes.append(Take(rates, float(variance), costs.subject + costs.triple * taken))
    return min(takes, key=lambda take: take.variance * take.cost, default=Take(np.zeros(len(sizes)), 0.0, 1.0))


def _systematic(
    members: Sequence[NDArray[np.integer]], rates: Floats, random: np.random.Generator
) -> list[tuple[int, int]]:
    """Triples with their groups. Each is taken with its group's rate, and their number is the sum of the rates."""
    triples = np.concatenate([random.permutation(each) for each in members])
    groups = np.repeat(np.arange(len(members)), [len(each) for each in members])
    reach = np.cumsum(rates[groups])
    places = reach.searchsorted(np.arange(round(reach[-1])) + random.random(), side="right").clip(max=len(reach) - 1)
    return list(zip(triples[places].tolist(), groups[places].tolist(), strict=True))
