"""Estimates of how errors cluster and what rules save, which decide how much of a block to take."""

import math
from typing import NamedTuple

import numpy as np

from ....domain.draws import Draw
from ....domain.inference_graphs import NONE, Outcome, Verdict
from ....domain.measures.triples import USUAL_CORRELATION
from ....domain.normal import z_score
from ....domain.plans import AuditSpec

CORRELATIONS = (-0.3, -0.1, 0.0, 0.1, 0.2, 0.35, 0.55, 0.8, 0.98)
CORRELATION_PRIOR = (0.02, 0.03, 0.22, 0.25, 0.18, 0.09, 0.05, 0.03, 0.13)
"""Over the grid of CORRELATIONS: errors within a block mostly go together a little, and now and then entirely.

More weight at the top keeps draws shallow for longer, which costs time where errors are scattered.
"""
UNSEEN_CLUSTERS = 1.0
"""The wholly wrong blocks that the interval allows for though none was met: Wilson's z²/4 at 95%.

Taking several triples of a block pays only if the errors met will far outnumber them.
"""
UNSEEN_IF_WHOLE = 70.0
"""Extra unseen clusters assumed if errors fill whole blocks, scaled by that chance. Calibrated with the stop.

At the prior chance of 0.16 that is 11, half the errors that a ±5% audit at 88% meets: draws stay shallow until a probe.
"""
PRIOR_CLAIMS_PER_ERROR = 5
"""Before any label, one extracted claim in this many is taken to be wrong. It counts for as many labels."""
PRIOR_BLOCKS = 6
"""The usual correlation within a source counts for as much as this many deep draws. Fewer would follow noise."""
PRIOR_ASKED = 0.3
"""The prior guess at the share of a ruled block's further triples that the rules leave to people.

It is low so that rules get tried, and counts for one triple, so the first deep draw corrects it.
"""
FEWEST_ERRORS_TO_PROBE = 3.0
"""The errors that an audit must expect to meet before their clustering matters. With fewer, no probe pays."""
PROBE_ODDS = 8.0
"""Probing ends once the odds that errors fill whole blocks pass the expected errors divided by this.

Less spends more answers on probes; more risks staying shallow where depth would pay.
"""


class Observation(NamedTuple):
    """One completed draw, without its unsure labels."""

    triples: list[int]
    correct: list[bool]
    random: bool
    ruled: bool
    likelihoods: list[float] | None
    """The log likelihood of each of the CORRELATIONS; None for a lone label."""
    further: int
    asked: int
    """The triples after the block's first, and how many of those people had to answer."""


def observe(draw: Draw, outcome: Outcome, ruled: bool, surprise: float | None) -> Observation:
    """`surprise` is given for a probe: it is the residual of the neighbour that prompted it."""
    triples, correct, asked = [], [], 0
    residuals = [] if surprise is None else [surprise]
    for triple, _, prediction in draw.units:
        verdict, rule = outcome.triples[triple]
        if verdict != Verdict.UNSURE:
            triples.append(triple)
            correct.append(verdict == Verdict.CORRECT)
            residuals.append(correct[-1] - prediction)
            asked += rule == NONE
    if len(residuals) < 2:
        return Observation(triples, correct, draw.weight > 0, ruled, None, 0, 0)
    likelihoods = [_log_likelihood(residuals, correlation) for correlation in CORRELATIONS]
    asked = max(0, asked - (surprise is None))
    return Observation(triples, correct, draw.weight > 0, ruled, likelihoods, len(residuals) - 1, asked)


def _log_likelihood(residuals: list[float], correlation: float) -> float:
    """Of the labels after the first, by Pólya's urn: the residuals so far pull each prediction their way."""
    likelihood, total = 1.0, residuals[0]
    for seen in range(1, len(residuals)):
        residual = residuals[seen]
        pull = correlation * total / max(0.3, 1 + (seen - 1) * correlation)
        chance = 1 - residual + pull if residual > 0 else 1 + residual - pull
        likelihood *= 0.005 if chance < 0.005 else 1.0 if chance > 1 else chance
        total += residual
    return math.log(likelihood)


class Posterior(NamedTuple):
    """Of the correlation of errors within a block."""

    mean: float
    whole: float
    """The chance that it is near 1."""

    def padded(self, errors: float) -> float:
        """The correlation once the unseen clusters are added to this many errors."""
        unseen = UNSEEN_CLUSTERS + UNSEEN_IF_WHOLE * self.whole
        return (unseen + errors * max(0.0, self.mean)) / (unseen + errors)


class Summary(NamedTuple):
    variance: float
    """Of a random label."""
    correlation: float
    """Of errors within a block."""
    padded_correlation: tuple[float, float]
    """As the interval will treat it: for blocks without rules, and with."""
    asked: float
    worth_probing: bool
    """More evidence on clustering would be worth a few answers."""


def summarise(observations: list[Observation], spec: AuditSpec) -> Summary:
    random = [label for observation in observations if observation.random for label in observation.correct]
    labels, right = len(random), sum(random)
    accuracy = (right + 1) / (labels + 2)
    rare = max(0.0, min(right, labels - right) - 0.5) / (labels + 1)
    errors = _errors_to_meet(rare, spec)
    plain = [observation for observation in observations if observation.further and not observation.ruled]
    ruled = [observation for observation in observations if observation.further and observation.ruled]
    overall = _posterior(plain + ruled)
    apart = (_posterior(plain), _posterior(ruled)) if ruled else (overall, overall)
    return Summary(
        variance=accuracy * (1 - accuracy),
        correlation=overall.mean,
        padded_correlation=(apart[0].padded(errors), apart[1].padded(errors)),
        asked=(PRIOR_ASKED + sum(observation.asked for observation in ruled))
        / (1 + sum(observation.further for observation in ruled)),
        worth_probing=errors > FEWEST_ERRORS_TO_PROBE and 0.05 < overall.whole < errors / (PROBE_ODDS + errors),
    )


def passage_correlation(observations: list[Observation], spec: AuditSpec) -> float:
    """Of errors within a source, as the interval will treat it.

    A probe would cost a second reading, so draws start deep, and the products of their labels' deviations tell.
    """
    labels, right = sum(len(each.correct) for each in observations), sum(sum(each.correct) for each in observations)
    rare = (min(right, labels - right) + 1) / (labels + PRIOR_CLAIMS_PER_ERROR)
    mean, total, weight = right / max(1, labels), PRIOR_BLOCKS * USUAL_CORRELATION, float(PRIOR_BLOCKS)
    for observation in observations:
        if (size := len(observation.correct)) > 1:
            deviations = [label - mean for label in observation.correct]
            product = (sum(deviations) ** 2 - sum(each**2 for each in deviations)) / (size * (size - 1))
            worth = 1 - 1 / math.sqrt(size)
            total, weight = total + worth * product / (rare * (1 - rare)), weight + worth
    errors = _errors_to_meet(rare, spec)
    return (UNSEEN_CLUSTERS + errors * min(1.0, max(0.0, total / weight))) / (UNSEEN_CLUSTERS + errors)


def _errors_to_meet(rare: float, spec: AuditSpec) -> float:
    """In a simple random audit, if this share of the labels is of the rarer kind."""
    return (z_score(spec.confidence) * rare * (1 - rare) / spec.margin) ** 2


def _posterior(observations: list[Observation]) -> Posterior:
    logs = np.array([np.log(CORRELATION_PRIOR), *[observation.likelihoods for observation in observations]]).sum(axis=0)
    posterior = np.exp(logs - logs.max())
    posterior /= posterior.sum()
    return Posterior(float(posterior @ CORRELATIONS), float(posterior[-2:].sum()))
