import heapq
import random
from statistics import fmean

import numpy as np
import pytest

from benchmarks.populations import Recipe
from kgaudit.collector.estimation.estimation import Estimation
from kgaudit.collector.estimation.moments import Moments
from kgaudit.domain.draws import DrawKey, Inferred, InferredDraw
from kgaudit.domain.inference_graphs import InferenceGraph, Label, Outcome, Verdict
from kgaudit.sampler.designs.choice import make_design
from kgaudit.simulator.gold import Gold
from kgaudit.simulator.loop import LocalAudit
from tests.statistics.audits import DESIGNS, history, ledger_of, outcome_of, plan_for

SCORED = Recipe(0.8, triples=3000, uneven=True, subject_effect=0.3, score=1.5)


def audited(graph, gold, **spec):
    return LocalAudit(graph, plan_for(graph, **spec)).run(gold.answer)["triples"]


def test_random_draws_average_to_the_sample_mean_and_its_finite_variance(population):
    graph, gold = population(SCORED)
    plan = plan_for(graph, design="srs", margin=0.001)
    _, made = history(graph, gold, plan, 1500)
    mean = fmean(gold.verdicts[draw.units[0].triple] for draw, _ in made)
    reading = ledger_of(plan, made).estimator("triples").reading()
    assert reading.mean == pytest.approx(mean)
    assert reading.variance == pytest.approx(mean * (1 - mean) / 1500 * 0.5, rel=0.06)


def test_running_moments_match_a_direct_calculation(monkeypatch):
    monkeypatch.setattr("kgaudit.collector.estimation.moments.IMAGINED", 0.0)
    correct, judged, weight = np.random.default_rng(0).random((3, 40))
    moments = Moments()
    for each in zip(correct, judged, np.ones(40), weight, strict=True):
        moments.add(*each)
    mean = weight @ correct / (weight @ judged)
    second, third, fourth = (((weight * (correct - mean * judged) / (weight @ judged)) ** k).sum() for k in (2, 3, 4))
    assert moments.summary() == pytest.approx((mean, second, third / second, fourth / second))


def test_the_result_ignores_the_order_of_events_and_all_that_follows_the_stop(population):
    graph, gold = population(SCORED)
    plan = plan_for(graph)
    _, made = history(graph, gold, plan, 300)
    expected = ledger_of(plan, made).estimate("triples")
    assert expected.stopped_by == "margin"
    assert not ledger_of(plan, made[: expected.draws - 1]).done("triples")
    estimation = Estimation(plan)
    events = [(estimation.add, draw) for draw, _ in made] + [
        (estimation.settle, draw.key, outcome) for draw, outcome in made
    ]
    for call, *arguments in random.Random(0).sample(events * 2, 2 * len(events)):
        call(*arguments)
        assert estimation.done("triples") or estimation.horizon("triples") > estimation.estimate("triples").draws
    assert estimation.estimate("triples") == expected


def test_a_retraction_reopens_and_a_correction_recomputes(population):
    graph, gold = population(SCORED)
    plan = plan_for(graph)
    _, made = history(graph, gold, plan, 300)
    estimation = ledger_of(plan, made)
    before, (draw, outcome) = estimation.estimate("triples"), made[5]
    estimation.settle(draw.key, None)
    assert (estimation.done("triples"), estimation.estimate("triples").draws) == (False, 5)
    flip = {Verdict.CORRECT: Verdict.INCORRECT, Verdict.INCORRECT: Verdict.CORRECT}
    made[5] = draw, Outcome({triple: Label(flip[label.verdict]) for triple, label in outcome.triples.items()}, {})
    estimation.settle(draw.key, made[5][1])
    assert before != estimation.estimate("triples") == ledger_of(plan, made).estimate("triples")


def test_a_tighter_margin_carries_on_from_the_same_draws(population):
    graph, gold = population(SCORED)
    _, made = history(graph, gold, plan_for(graph), 600)
    loose, tight = (ledger_of(plan_for(graph, margin=margin), made).estimate("triples") for margin in (0.05, 0.03))
    assert tight.draws > loose.draws
    assert tight.high - tight.low == pytest.approx(0.06)


@pytest.mark.parametrize("design", DESIGNS)
def test_three_triples_give_the_exact_value(population, design):
    result = audited(*population(Recipe(2 / 3, triples=3, subject_size=1)), design=design)
    assert (result.stopped_by, result.estimate, result.low, result.high) == ("exhausted", 2 / 3, 2 / 3, 2 / 3)


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("verdict", [0, 1])
def test_a_graph_of_one_verdict_ends_early_but_not_too_early(population, design, verdict):
    graph, gold = population(SCORED)
    result = audited(graph, Gold(np.full_like(gold.verdicts, verdict), gold.things), design=design)
    assert (result.low, result.high) == pytest.approx((0.9, 1) if verdict else (0, 0.1))
    assert result.estimate == pytest.approx(verdict, abs=0.02)
    assert 0.9**result.draws < 0.05
    assert result.draws < 60


def test_an_audit_where_everything_is_unsure_ends_with_no_estimate(population):
    graph, gold = population(SCORED)
    result = audited(graph, Gold(np.full_like(gold.verdicts, 2), gold.things))
    assert (result.stopped_by, result.estimate) == ("unsure", None)
    assert (result.unsure.if_wrong, result.unsure.if_right) == pytest.approx((0, 1), abs=0.02)
    assert result.draws < 100


def test_unsure_answers_are_neither_dropped_nor_counted_as_wrong(population):
    graph, gold = population(SCORED)
    verdicts = np.where(graph.scores[0] < np.quantile(graph.scores[0], 0.2), np.int8(2), gold.verdicts)
    right = np.mean(verdicts == 1)
    results = [audited(graph, Gold(verdicts, gold.things), seed=seed, margin=0.03) for seed in range(40)]
    assert fmean(result.estimate for result in results) == pytest.approx(right / 0.8, abs=0.01)
    assert fmean(result.unsure.share for result in results) == pytest.approx(0.2, abs=0.015)
    assert fmean(result.unsure.if_wrong for result in results) == pytest.approx(right, abs=0.015)
    assert fmean(result.unsure.if_right for result in results) == pytest.approx(right + 0.2, abs=0.015)


def test_a_budget_stop_reports_the_wider_interval_that_it_has(population):
    audit = LocalAudit(population(SCORED)[0], plan_for(population(SCORED)[0], budget={"answers": 40}))
    result = audit.run(population(SCORED)[1].answer)["triples"]
    assert (result.stopped_by, audit.meter.answers) == ("budget", 40)
    assert result.low < result.estimate < result.high
    assert result.high - result.low > 0.15


def test_inferred_accuracy_has_a_note_and_no_interval(population):
    estimation = Estimation(plan_for(population(SCORED)[0], design="kgeval"))
    estimation.add(InferredDraw(DrawKey("triples", 0), InferenceGraph(), last=True, inferred=Inferred(0.9, 0.8, 0.95)))
    result = estimation.estimate("triples")
    assert (result.estimate, result.macro, result.low, result.stopped_by) == (0.9, 0.8, None, "exhausted")
    assert "95.0%" in result.note


@pytest.mark.parametrize("design", ["srs", "twcs"])
def test_the_labels_weights_rebuild_the_estimate(population, design):
    graph, gold = population(SCORED)
    plan = plan_for(graph, design=design, margin=0.001)
    tally = ledger_of(plan, history(graph, gold, plan, 400)[1]).estimator("triples")
    labels = tally.weighted().values()
    assert sum(label.weight for label in labels) == pytest.approx(1)
    assert sum(label.weight for label in labels if label.verdict == "correct") == pytest.approx(tally.reading().mean)


def crowd(graph, gold, plan, annotators):
    """Returns the answers given over those needed, and the share of their time that people worked."""
    design, estimation, pace = make_design(graph, plan, "triples"), Estimation(plan), random.Random(plan.seed)
    working, sizes, now, busy = [], [], 0.0, 0.0
    while not estimation.done("triples"):
        while len(working) < annotators and len(sizes) < estimation.horizon("triples"):
            design.record(draw := design.propose())
            estimation.add(draw)
            sizes.append(len(draw.units))
            seconds = sizes[-1] * pace.uniform(0.5, 1.5)
            busy += seconds
            heapq.heappush(working, (now + seconds, draw.key, draw))
        now, _, draw = heapq.heappop(working)
        estimation.settle(draw.key, outcome_of(draw, gold))
        design.learn(draw, outcome_of(draw, gold))
    return sum(sizes) / sum(sizes[: estimation.estimate("triples").draws]), busy / (now * annotators)


def test_twenty_annotators_overshoot_little_and_are_mostly_busy(population):
    graph, gold = population(SCORED)
    overshoots, busy = zip(*(crowd(graph, gold, plan_for(graph, seed=seed), 20) for seed in range(30)), strict=True)
    assert fmean(overshoots) < 1.08
    assert sorted(overshoots)[-2] < 1.25  # one audit in 300 passes this, by ending long before its forecast
    assert fmean(busy) > 0.5
