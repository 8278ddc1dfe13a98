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

from ...domain.groups import Breakdown, Grouping, GroupKey, GroupResult, Membership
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
"""A group's claim on the error rate grows with its share of the graph up to this. A larger one has labels to spare."""
AT_THE_STOP, WHILE_RUNNING = 0.55, 0.1
"""The parts of the error rate that are used. The test is approximate: with 0.7, clustered errors took it to the rate.
Before the stop it is stricter, since people look again and again."""
DOUBTED_CLAIM = 0.7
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


class Allowances(NamedTuple):
    """The ways in which the labels may differ from a true and fair sample."""

    crowd: GroupCorrection | None = None
    edited: AsDrawn | None = None


def allowances(plan: Plan, estimation: Estimation) -> Allowances:
    if "triples" not in plan.measures:
        return Allowances()
    series = estimation.series("triples")
    edited = series.estimator.as_drawn() if isinstance(series.estimator, TripleReauditEstimator) else None
    return Allowances(series.crowd.for_groups(), edited)


def weighted_labels(plan: Plan, estimation: Estimation) -> dict[int, Weighted]:
    """The labels that the estimate of triple accuracy rests on. Empty if no sample of the whole graph gives one.

    Those that a cleaning takes from its best-ranked triples have no weight, and would flatter every group.
    """
    if "triples" not in plan.measures or plan.spec.design == "kgeval" or plan.spec.unattended:
        return {}
    estimator = estimation.estimator("triples")
    labels = estimator.weighted() if isinstance(estimator, TripleEstimator | TripleReauditEstimator) else {}
    return {triple: label for triple, label in labels.items() if label.weight}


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
    if not labels:
        return []
    size, confidence = plan.population.triples, plan.spec.confidence
    sample, tags = _sample(list(labels.values()), size), [(faults or {}).get(triple, ()) for triple in labels]
    tables = {
        grouping.by: list(_rows(grouping, np.array([memberships[triple][grouping.by] for triple in labels]), size))
        for grouping in groupings
    }
    claims = _claims(tables, doubted, size)
    rate = (1 - confidence) * (AT_THE_STOP if stopped else WHILE_RUNNING)

    crowd, edited = allowing or Allowances()
    lost = _LostLabels(edited, labels, groupings, size) if edited and edited.lost else None

    def result(by: str, row: Row) -> GroupResult:
        correlation = _correlation(sample, row.labels)
        met = sorted(tag for at in np.flatnonzero(row.labels & sample.wrong) for tag in tags[at])
        cases = [(sample, row.labels), *(lost.extremes(by, row, tables[by]) if lost else ())]
        worse = max(_p_value(each, group, correlation) for each, group in cases) < rate * claims.get(
            (by, row.code), 0.0
        )
        found = _accuracy(sample, row, cases[1:], correlation, confidence, crowd)
        return replace(found, worse=worse, faults={tag: met.count(tag) for tag in met})

    return [Breakdown(by, sorted((result(by, row) for row in rows), key=_rank)) for by, rows in tables.items()]


class _LostLabels:
    """The earlier labels whose triples an edit deleted, perhaps because of what they said."""

    def __init__(self, edited: AsDrawn, kept: Collection[int], groupings: Sequence[Grouping], size: int) -> None:
        lost = [(label, names) for label, names in edited.lost if label.weight * size > 1 + 1e-6]
        self._sample = _sample([*(edited.labels[triple] for triple in kept), *(label for label, _ in lost)], size)
        self._kept = np.ones(len(kept), np.bool_)
        self._names = {each.by: [names.get(each.by) for _, names in lost] for each in groupings}
        self._listed = {each.by: {group.name for group in each.largest} for each in groupings}

    def extremes(self, by: str, row: Row, rows: list[Row]) -> Iterator[tuple[Sample, Mask]]:
        """The sample and the row's part of it, with the labels put back that make it look worst, and then best.

        A label whose group cannot be found in this version may have been in any.
        """
        sample, names, own = self._sample, self._names[by], {each.name for each in rows if each.code is not None}
        unknown = np.array([name not in self._listed[by] for name in names], np.bool_)
        inside = np.array([name not in own if row.code is None else name == row.name for name in names], np.bool_)
        wrong = sample.wrong[len(self._kept) :]
        for telling in (wrong, ~wrong):
            back_inside = telling & (inside | unknown)
            counted = np.append(self._kept, back_inside | (~telling & (~inside | unknown)))
            yield (
                sample._replace(weight=sample.weight * counted, share=sample.share * counted),
                np.append(row.labels, back_inside),
            )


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
        others = ~np.any([np.zeros(len(codes), np.bool_), *(row.labels for row in own)], axis=0)
        yield Row(None, f"{small:,} small groups", small, size - sum(row.size for row in own), others)


def _claims(
    tables: Mapping[str, list[Row]], doubted: Collection[GroupKey], size: int
) -> dict[tuple[str, int | None], float]:
    """Each row's part of the error rate. A judge's doubts are independent of the labels, so they may steer it."""
    shares = {
        (by, row.code): min(FULL_CLAIM, row.size / size) for by, rows in tables.items() if rows[1:] for row in rows
    }
    favoured = shares.keys() & doubted
    each = (1 - DOUBTED_CLAIM * bool(favoured)) / (sum(shares.values()) or 1)
    return {
        key: each * share + (DOUBTED_CLAIM / len(favoured) if key in favoured else 0) for key, share in shares.items()
    }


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


def _p_value(sample: Sample, group: Mask, correlation: float) -> float:
    """The chance of so many of the errors falling in the group, were it like the rest. Counts need not be whole."""
    cells = []
    for among in (group, ~group):
        size, share = _effective_size(sample, among, correlation), _error_share(sample, among, with_alone=True)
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
    extremes: Sequence[tuple[Sample, Mask]],
    correlation: float,
    confidence: float,
    crowd: GroupCorrection | None,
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
    elif _effective_size(sample, row.labels, correlation):
        each = [_interval(*case, rest, correlation, confidence) for case in ((sample, row.labels), *extremes)]
        found = Accuracy(each[0].estimate, min(one.low for one in each), max(one.high for one in each))
    if found:
        found = crowd.applied(found, max(1, rest), confidence) if crowd else found
        estimate, low, high = (min(most, max(least, (known + rest * share) / judgeable)) for share in found)
    wrong = None if estimate is None else round(judgeable * (1 - estimate))
    bounds = round(judgeable * (1 - high)), round(judgeable * (1 - low))
    return GroupResult(row.name, row.groups, row.size, labels, errors, estimate, low, high, wrong, *bounds)


def _interval(sample: Sample, group: Mask, triples: int, correlation: float, confidence: float) -> Accuracy:
    size = _effective_size(sample, group, correlation)
    size /= max(1 - size / triples, 1 / triples)  # the finite population correction
    return clopper_pearson(max(0.0, 1 - _error_share(sample, group)), size, confidence)
