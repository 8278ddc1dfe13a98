"""How far to trust the judge and each score: their verdicts beside people's labels."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ....domain.baselines import ADDED, WHOLE
from ....domain.inference_graphs import Verdict
from ....domain.judging import ACCEPTS, Acceptance
from ....domain.normal import z_score
from ....domain.scores import ScoreSummary
from ...estimation.reaudit.triples import TripleReauditEstimator
from ...estimation.subsets import subset_accuracy
from ...estimation.triples import Weighted
from ..findings import Findings
from ..trust import JudgedClaim, Predictor, Rate, Saving, Trust

SCORE_DISAGREEMENTS = 10
"""Listed for each score. A score gives no reasons, and the labels files have all its values."""
FEWEST_LABELS = 2
"""As an effective number. A good judge leaves few labels, and a wide interval still bounds its mistakes."""


class Said(NamedTuple):
    value: float
    reason: str = ""
    quote: str = ""


def trust(findings: Findings) -> Trust | None:
    state, status = findings.state, findings.state.judge
    if state.plan.spec.unattended or state.plan.population.pair:
        return None
    if not findings.labels or not (status or state.created.scores):
        return None
    return Trust(
        judge=status and _predictor(findings, status.model, _verdicts(findings), ACCEPTS, status.accepts),
        note=_fair_sample(findings)[1],
        usage=status and status.usage,
        scores=[_score(findings, name, summary) for name, summary in state.created.scores.items()],
        saving=_saving(findings),
    )


def rejected_by_judge(findings: Findings) -> list[JudgedClaim]:
    """In an unattended audit, the claims of its sample that the model rejects, the surest first."""
    verdicts = _verdicts(findings) if findings.state.plan.spec.unattended else {}
    rejected = [_claim(findings, triple, said) for triple, said in verdicts.items() if said.value < ACCEPTS]
    return sorted(rejected, key=lambda claim: claim.value)


def _verdicts(findings: Findings) -> dict[int, Said]:
    return {
        triple: Said(opinion.probability, opinion.reason, opinion.quote)
        for triple, opinion in findings.state.opinions.items()
        if opinion.probability is not None
    }


def _score(findings: Findings, name: str, summary: ScoreSummary) -> Predictor:
    values = {
        triple: Said(facts.scores[name]) for triple, facts in findings.state.facts.items() if name in facts.scores
    }
    share = summary.accepts
    accepts = Acceptance(share, share, share, summary.triples) if summary.is_probability else None
    found = _predictor(findings, f"score_{name.removeprefix('score_')}", values, summary.cutoff, accepts)
    return found.model_copy(update={"disagreements": found.disagreements[:SCORE_DISAGREEMENTS]})


def _predictor(
    findings: Findings, name: str, verdicts: Mapping[int, Said], cutoff: float, accepts: Acceptance | None
) -> Predictor:
    disagreements = [
        _claim(findings, triple, verdicts[triple], label.verdict)
        for triple, label in findings.labels.items()
        if triple in verdicts and label.verdict == _refuted_by(verdicts[triple].value, cutoff)
    ]
    sample = _fair_sample(findings)[0]
    return Predictor(
        name=name,
        cutoff=cutoff,
        accepts=accepts,
        accepts_wrong=_rate(findings, sample, verdicts, cutoff, Verdict.INCORRECT),
        rejects_right=_rate(findings, sample, verdicts, cutoff, Verdict.CORRECT),
        ranking=_ranking(sample, verdicts),
        disagreed=len(disagreements),
        disagreements=sorted(disagreements, key=lambda claim: -abs(claim.value - cutoff)),
    )


def _refuted_by(value: float, cutoff: float) -> Verdict:
    return Verdict.INCORRECT if value >= cutoff else Verdict.CORRECT


def _claim(findings: Findings, triple: int, said: Said, label: Verdict | None = None) -> JudgedClaim:
    return JudgedClaim(triple=replace(findings.state.triples[triple], passages=()), label=label, **said._asdict())


def _fair_sample(findings: Findings) -> tuple[Mapping[int, Weighted], str | None]:
    """The labels that the rates rest on, and a note unless they stand for the whole graph.

    A re-audit has verdicts and scores only for the triples that it drew itself, so it takes one of its own samples.
    """
    if "triples" not in findings.state.plan.measures:
        return {}, None
    if findings.allowances.crowd:
        return {}, "The rates are left out: a crowd's wrong labels would pass for mistakes of a judge or a score."
    estimator = findings.state.estimation.estimator("triples")
    if not isinstance(estimator, TripleReauditEstimator):
        return findings.weighted, None
    whole, added = estimator.fresh(WHOLE), estimator.fresh(ADDED)
    if len(added) > len(whole):
        return added, "The rates are those among the triples added since the earlier audit, not in the whole graph."
    return whole, "The rates rest only on this audit's own draws from the whole graph."


def _with_label(sample: Mapping[int, Weighted], verdicts: Mapping[int, Said], truth: Verdict) -> list[int]:
    return [
        triple for triple, label in sample.items() if label.verdict == truth and label.weight and triple in verdicts
    ]


def _rate(
    findings: Findings, weighted: Mapping[int, Weighted], verdicts: Mapping[int, Said], cutoff: float, truth: Verdict
) -> Rate:
    """The share of mistakes among the claims with this label, estimated as the accuracy of a subset is."""
    plan = findings.state.plan
    mistaken = {t: _refuted_by(verdicts[t].value, cutoff) == truth for t in _with_label(weighted, verdicts, truth)}
    hits = [weighted[t]._replace(verdict=Verdict.CORRECT if hit else Verdict.INCORRECT) for t, hit in mistaken.items()]
    share = subset_accuracy(hits, plan.spec.confidence, len(weighted) == plan.population.triples, FEWEST_LABELS)
    return Rate(labels=len(hits), mistakes=sum(mistaken.values()), **(share._asdict() if share else {}))


def _ranking(sample: Mapping[int, Weighted], verdicts: Mapping[int, Said]) -> float | None:
    """The weighted area under the ROC curve. A tie counts as half."""
    right, wrong = (
        np.array(sorted((verdicts[t].value, sample[t].weight) for t in _with_label(sample, verdicts, truth))).reshape(
            -1, 2
        )
        for truth in (Verdict.CORRECT, Verdict.INCORRECT)
    )
    if not (pairs := right[:, 1].sum() * wrong[:, 1].sum()):
        return None
    below = np.append(0, wrong[:, 1].cumsum())
    beaten = (
        below[wrong[:, 0].searchsorted(right[:, 0], "left")] + below[wrong[:, 0].searchsorted(right[:, 0], "right")]
    )
    return float(right[:, 1] @ beaten / 2 / pairs)


def _saving(findings: Findings) -> Saving | None:
    state, found, spec = findings.state, findings.view.triples, findings.state.plan.spec
    stops_otherwise = state.plan.threshold("triples") or spec.anytime or spec.keep_accuracy
    if stops_otherwise or state.created.earlier or state.created.given or not findings.triple_answers:
        return None
    if not (found and found.stopped_by) or found.estimate is None or found.low is None or found.high is None:
        return None
    needed = random_sample_size(
        found.estimate, (found.high - found.low) / 2, spec.confidence, state.plan.population.triples
    )
    asked, answers = len(findings.triple_answers), sum(map(len, findings.triple_answers.values()))
    seconds_a_question = state.effort.cost_s / max(1, state.effort.answers) * answers / asked
    return Saving(questions=asked, random_questions=needed, seconds=(needed - asked) * seconds_a_question)


def random_sample_size(accuracy: float, margin: float, confidence: float, triples: int) -> int:
    """The labels at which Wilson's interval, with the finite-population correction, has this half-width."""
    if not margin:
        return triples
    squared, spread = z_score(confidence) ** 2, accuracy * (1 - accuracy)
    size = squared * (spread + math.sqrt(spread**2 + margin**2 * (1 - 4 * spread))) / (2 * margin**2) - squared
    return max(1, round(size / (1 + size / triples)))
