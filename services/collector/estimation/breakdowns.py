"""Accuracy in each group of a graph, and which groups are worse than the rest.

A group is tested against the rest by Fisher's test (mid-p) on effective counts, in the manner of Rao and Scott. All the
tests of all the breakdowns share one error rate, by weighted Bonferroni. docs/methods/decisions.md gives the reasoning.
"""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...domain.groups import GONE, Breakdown, Grouping, GroupKey, GroupResult, Membership, Turnover
from ...domain.inference_graphs import Verdict
from ...domain.plans import Plan
from .estimation import Estimation
from .group_errors import GroupCorrection
from .reaudit.triples import TripleReauditEstimator
from .reaudit.weights import AsDrawn
from .subsets import Accuracy, clopper_pearson
from .triples import TripleEstimator, Weighted

OWN_ROW_LABELS, OWN_ROW_SHARE = 8, 0.05
"""A group has its own row if it has this many labels, or is this much of the graph. The others are pooled."""
FULL_CLAIM = 0.1
"""A group of this share of the graph has the largest claim on the error rate. A larger one has labels to spare, and a
smaller one seldom has enough to use it."""
APPROXIMATION = 0.7
"""The part of the error rate that is used for the rows at large. Far out in its tail, the test is only approximate."""
WHILE_RUNNING = 0.15
"""The part that is used before the stop, since people look again and again."""
DOUBTED_CLAIM = 0.8
"""The part of the error rate that goes to the groups that a judge doubts, if there are any."""
PRIOR_CORRELATION, PRIOR_ERRORS = 0.5, 2.0
"""The errors of one draw are taken to correlate this much, as if so many errors had shown it."""

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


class Sample(NamedTuple):
    """One entry for each label."""

    wrong: Mask
    judged: Mask
    weight: Floats
    """Zero where people were unsure, and for a label that is alone."""
    alone: Mask
    """It stands for no other triple, as one that was not drawn at random does."""
    share: Floats
    """Of the graph: the weight, or one triple's for a label that is alone."""
    draw: NDArray[np.intp]


class Row(NamedTuple):
    code: int | None
    """None for the pooled row."""
    name: str
    groups: int
    size: int
    labels: Mask
    """Those of its triples."""


class Part(NamedTuple):
    """A row, or all the others, as the sample saw it. In a re-audit that is before the edits."""

    labels: Mask
    size: float
    left: float = 0.0
    joined: float = 0.0
    """Triples, as in a `Turnover`."""

    def at_least(self, share: float) -> float:
        """The least that a share of it then can be of it now: all that left counted, and none that joined does."""
        return max(0.0, share - (self.left * (1 - share) + self.joined * share) / self.size)


class Allowances(NamedTuple):
    """The ways in which the labels may differ from a true and fair sample."""

    crowd: GroupCorrection | None = None
    edited: AsDrawn | None = None


def allowances(plan: Plan, estimation: Estimation) -> Allowances:
    if not _sampled(plan):
        return Allowances()
    series = estimation.series("triples")
    edited = series.estimator.as_drawn() if isinstance(series.estimator, TripleReauditEstimator) else None
    return Allowances(series.crowd.for_groups(), edited)


def weighted_labels(plan: Plan, estimation: Estimation) -> dict[int, Weighted]:
    """The labels that the estimate of triple accuracy rests on. Empty if no sample of the whole graph gives one.

    Those that a cleaning takes from its best-ranked triples have no weight, and would flatter every group.
    """
    if not _sampled(plan):
        return {}
    estimator = estimation.estimator("triples")
    labels = estimator.weighted() if isinstance(estimator, TripleEstimator | TripleReauditEstimator) else {}
    return {triple: label for triple, label in labels.items() if label.weight}


def _sampled(plan: Plan) -> bool:
    return "triples" in plan.measures and plan.spec.design != "kgeval" and not plan.spec.unattended


def break_down(
    groupings: Sequence[Grouping],
    labels: Mapping[int, Weighted],
    memberships: Mapping[int, Membership],
    plan: Plan,
    stopped: bool,
    doubted: Collection[GroupKey] = (),
    faults: Mapping[int, Sequence[str]] | None = None,
    allowing: Allowances | None = None,
) -> list[Breakdown]:
    """`faults` has the tags that people put on wrong triples."""
    crowd, edited = allowing or Allowances()
    labels, drawn_in, turnovers = edited or (labels, {}, {})
    if not labels:
        return []
    size, confidence = plan.population.triples, plan.spec.confidence
    sample, tags = _sample(list(labels.values()), size), [(faults or {}).get(triple, ()) for triple in labels]
    now = {each.by: np.array([memberships[row][each.by] if row >= 0 else GONE for row in labels]) for each in groupings}
    tables = {grouping.by: list(_rows(grouping, now[grouping.by], size)) for grouping in groupings}
    claims = _claims(tables, doubted, size)
    rate = (1 - confidence) * (1.0 if stopped else WHILE_RUNNING)

    def results(by: str, rows: list[Row]) -> Iterator[GroupResult]:
        then = np.array([(drawn_in.get(row) or memberships[row])[by] for row in labels])
        for row in rows:
            group, rest = _parts(row, rows, then, turnovers.get(by, {}), size)
            correlation = _correlation(sample, group.labels)
            met = sorted(tag for at in np.flatnonzero(row.labels & sample.wrong) for tag in tags[at])
            worse = _p_value(sample, group, rest, correlation) < rate * claims.get((by, row.code), 0.0)
            found = _accuracy(sample, row, group, correlation, confidence, crowd, size)
            yield replace(found, worse=worse, faults={tag: met.count(tag) for tag in met})

    left = {by: sum(each.left for code, each in turnovers.get(by, {}).items() if code != GONE) for by in tables}
    return [Breakdown(by, sorted(results(by, rows), key=_rank), left[by]) for by, rows in tables.items()]


def _parts(
    row: Row, rows: list[Row], codes: NDArray[np.integer], turnovers: Mapping[int, Turnover], size: int
) -> tuple[Part, Part]:
    """The row and the rest. `codes` are those of the groups that the labels were drawn in."""
    others = [GONE, *(each.code for each in rows if each.code is not None)]

    def inside(codes: NDArray[np.integer]) -> Mask:
        return ~np.isin(codes, others) if row.code is None else np.isin(codes, row.code)

    changed, moves = np.array(list(turnovers)), size * np.array(list(turnovers.values())).reshape(-1, 2)
    own, other = (moves[among & (changed != GONE)].sum(axis=0) for among in (inside(changed), ~inside(changed)))
    rest = Part(~inside(codes) & (codes != GONE), max(1, size - row.size), *other.tolist())
    return Part(inside(codes), row.size, *own.tolist()), rest


def _sample(labels: list[Weighted], size: int) -> Sample:
    weight = np.array([label.weight for label in labels])
    judged = np.array([label.verdict != Verdict.UNSURE for label in labels])
    alone = (weight * size <= 1 + 1e-6) & (len(labels) < size)
    return Sample(
        wrong=np.array([label.verdict == Verdict.INCORRECT for label in labels]),
        judged=judged,
        weight=weight * (judged & ~alone),
        alone=alone,
        share=weight * judged,
        draw=np.unique([label.draw for label in labels], return_inverse=True)[1],
    )


def _rows(grouping: Grouping, codes: NDArray[np.integer], size: int) -> Iterator[Row]:
    rows = [Row(group.code, group.name, 1, group.size, codes == group.code) for group in grouping.largest]
    own = [row for row in rows if row.labels.sum() >= OWN_ROW_LABELS or row.size >= OWN_ROW_SHARE * size]
    own = rows if len(rows) == grouping.count == len(own) + 1 else own
    yield from own
    if small := grouping.count - len(own):
        others = ~np.any([codes == GONE, *(row.labels for row in own)], axis=0)
        yield Row(None, f"{small:,} small groups", small, size - sum(row.size for row in own), others)


def _claims(
    tables: Mapping[str, list[Row]], doubted: Collection[GroupKey], size: int
) -> dict[tuple[str, int | None], float]:
    """Each row's part of the error rate. A judge's doubts are independent of the labels, so they may steer it."""
    shares = {(by, row.code): _need(row.size / size) for by, rows in tables.items() if rows[1:] for row in rows}
    favoured = shares.keys() & doubted
    each = APPROXIMATION * (1 - DOUBTED_CLAIM * bool(favoured)) / (sum(shares.values()) or 1)
    return {
        key: each * share + (DOUBTED_CLAIM / len(favoured) if key in favoured else 0) for key, share in shares.items()
    }


def _need(share: float) -> float:
    return (share / FULL_CLAIM) ** 2 if share < FULL_CLAIM else FULL_CLAIM / share


def _rank(group: GroupResult) -> tuple[bool, int, int]:
    return group.groups > 1, -(group.wrong or 0), -group.triples


def _error_share(sample: Sample, among: Mask, with_alone: bool = False) -> float:
    weights = (sample.share if with_alone else sample.weight)[among]
    return float(weights[sample.wrong[among]].sum() / (weights.sum() or 1.0))


def _correlation(sample: Sample, group: Mask) -> float:
    """Of errors within a draw, apart from any that comes of this group differing from the rest.

    A group has too few draws to show its own, so the whole sample's is used.
    """
    expected = np.where(group, _error_share(sample, group), _error_share(sample, ~group))
    counted = sample.weight > 0
    residuals = (sample.wrong - expected) * counted
    sums, squares, sizes = (np.bincount(sample.draw, values) for values in (residuals, residuals**2, counted))
    together, apart = (sums**2 - squares).sum(), (squares * np.maximum(0, sizes - 1)).sum()
    prior = PRIOR_ERRORS * max(1.0, float(sizes @ sizes / max(1, sizes.sum())) - 1)
    return float(np.clip((together + prior * PRIOR_CORRELATION) / (apart + prior), 0, 1))


def _effective_size(sample: Sample, among: Mask, correlation: float) -> float:
    """As how many simple random labels these count, given their weights and their draws (Kish, 1965)."""
    weights = sample.weight[among]
    by_draw = np.bincount(sample.draw[among], weights)
    variance = (1 - correlation) * (weights @ weights) + correlation * (by_draw @ by_draw)
    return float(weights.sum() ** 2 / (variance or 1.0))


def _p_value(sample: Sample, group: Part, rest: Part, correlation: float) -> float:
    """The chance of so many of the errors falling in the group, were it like the rest. Counts need not be whole."""
    own, other = (_error_share(sample, part.labels, with_alone=True) for part in (group, rest))
    cells = []
    for part, share in ((group, group.at_least(own)), (rest, 1 - rest.at_least(1 - other))):
        size = _effective_size(sample, part.labels, correlation)
        cells += [size * share, size * (1 - share)]
    wrong, right, other_wrong, other_right = cells
    moves = np.arange(-np.ceil(min(wrong, other_right)), np.ceil(min(right, other_wrong)) + 1)
    tables = np.array(cells)[:, None] + np.outer([1, -1, -1, 1], moves)
    logs = -np.vectorize(math.lgamma)(tables + 1).sum(axis=0)
    chances = np.exp(logs - logs.max())
    return float((chances[moves > 0].sum() + chances[moves == 0].sum() / 2) / chances.sum())


def _accuracy(
    sample: Sample,
    row: Row,
    drawn: Part,
    correlation: float,
    confidence: float,
    crowd: GroupCorrection | None,
    size: int,
) -> GroupResult:
    """The interval keeps within what the labels prove, so it is a point once trusted people have labelled the group."""
    labels, errors, judged = (int((row.labels & mask).sum()) for mask in (True, sample.wrong, sample.judged))
    judgeable, right = row.size - (labels - judged), judged - errors
    least, most = (right / judgeable, 1 - errors / judgeable) if judgeable else (0.0, 1.0)
    estimate, low, high = None, least, most
    alone = row.labels & sample.alone & sample.judged
    known, rest = int((alone & ~sample.wrong).sum()), judgeable - int(alone.sum())
    if crowd and judgeable:
        least, most = low, high = known / judgeable, (known + rest) / judgeable
    found = None
    if judged and labels == row.size:
        found = Accuracy(*[(right - known) / max(1, rest)] * 3)
    elif _effective_size(sample, drawn.labels, correlation):
        found = _interval(sample, drawn.labels, max(1.0, rest + drawn.left - drawn.joined), correlation, confidence)
    if found and crowd:
        found = crowd.applied(found, max(1, rest), confidence)
    if labels < row.size and (drawn.left or drawn.joined):
        found = _after_edits(found, sample, row, drawn._replace(size=max(1, rest)), crowd, size)
    if found:
        estimate, low, high = (min(most, max(least, (known + rest * share) / judgeable)) for share in found)
    wrong = None if estimate is None else round(judgeable * (1 - estimate))
    bounds = round(judgeable * (1 - high)), round(judgeable * (1 - low))
    return GroupResult(row.name, row.groups, row.size, labels, errors, estimate, low, high, wrong, *bounds)


def _after_edits(
    before: Accuracy | None, sample: Sample, row: Row, drawn: Part, crowd: GroupCorrection | None, size: int
) -> Accuracy | None:
    """The interval holds whichever triples left or joined the group.

    In the estimate, the labels that left or joined it speak for as many triples as did so, and for no more.
    """
    weights = sample.weight * drawn.labels
    for moved, triples in ((drawn.labels & ~row.labels, -drawn.left), (row.labels & ~drawn.labels, drawn.joined)):
        spoken_for = size * sample.weight[moved].sum()
        weights = weights + sample.weight * moved * np.clip(triples / (spoken_for or 1.0), -1, 1)
    if weights.sum() <= 0:
        return None
    estimate = float(weights[~sample.wrong].sum() / weights.sum())
    estimate = (estimate - crowd.offset) / crowd.signal if crowd else estimate
    low, high = (drawn.at_least(before.low), 1 - drawn.at_least(1 - before.high)) if before else (0.0, 1.0)
    return Accuracy(min(high, max(low, estimate)), low, high)


def _interval(sample: Sample, group: Mask, triples: float, correlation: float, confidence: float) -> Accuracy:
    size = _effective_size(sample, group, correlation)
    size /= max(1 - size / triples, 1 / triples)  # the finite population correction
    return clopper_pearson(max(0.0, 1 - _error_share(sample, group)), size, confidence)
