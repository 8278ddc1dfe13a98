"""The estimate of completeness, its gate, and votes on it."""

from statistics import fmean, stdev

import pytest

from benchmarks.completeness import generate
from kgaudit.collector.estimation.completeness import CompletenessEstimator
from kgaudit.collector.reporting.sections.completeness import f1
from kgaudit.domain.estimates import Estimate
from kgaudit.domain.facts import FactsQuestion, facts_reply
from kgaudit.domain.inference_graphs import Outcome, Verdict
from kgaudit.domain.plans import AuditSpec, make_plan
from kgaudit.domain.review import ReviewPolicy
from kgaudit.helper.voting.review import Review
from kgaudit.sampler.completeness.design import StretchDesign
from kgaudit.simulator.gold import Gold
from kgaudit.simulator.loop import LocalAudit, Person
from tests.completeness.graphs import imported


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = generate(tmp_path_factory.mktemp("corpus") / "in", sources=20, lost=0.2, kept=0.8)
    graph = imported(folder)
    gold = Gold.read(folder, graph, ("completeness",))
    return graph, gold, gold.accuracies(graph, plan(graph))["completeness"]


def plan(graph, **settings):
    return make_plan(AuditSpec(**{"measure": "completeness", "seed": 1} | settings), graph.population)


def test_a_census_is_exact_and_costs_what_the_model_says(corpus):
    graph, gold, truth = corpus
    audit = LocalAudit(graph, plan(graph, margin=0.001))
    found = audit.run(gold.answer)["completeness"]
    assert (found.stopped_by, found.low, found.high) == ("exhausted", pytest.approx(truth), pytest.approx(truth))
    words = sum(draw.ig.questions[0].words for draw in audit.draws.values())
    had = graph.population.triples
    assert audit.meter.seconds == pytest.approx(words * 60 / 238 + 5.7 * had + 15 * (had / truth - had))


def test_the_estimate_is_centred_and_its_variance_is_right(corpus):
    graph, gold, truth = corpus
    readings = []
    for seed in range(150):
        design, estimator = StretchDesign(graph, plan(graph, seed=seed)), CompletenessEstimator()
        for _ in range(60):
            design.record(draw := design.propose())
            estimator.extend(draw, Outcome({}, {}, replies=(gold.answer(draw.ig.questions[0]),)))
        readings.append(estimator.reading())
    spread = stdev(reading.mean for reading in readings)
    assert fmean(reading.mean for reading in readings) == pytest.approx(truth, abs=spread / 3)
    assert fmean(reading.variance for reading in readings) ** 0.5 == pytest.approx(spread, rel=0.2)


@pytest.mark.parametrize(("gap", "decision"), [(-0.3, "pass"), (0.25, "fail")])
def test_a_gate_decides_early(corpus, gap, decision):
    graph, gold, truth = corpus
    found = LocalAudit(graph, plan(graph, completeness_threshold=truth + gap)).run(gold.answer)["completeness"]
    assert (found.decision, found.stopped_by) == (decision, "decided")


def test_unsure_stretches_cannot_pass_a_gate(corpus):
    graph, gold, _ = corpus

    def shy(question):
        return Verdict.UNSURE if (reply := gold.answer(question)).added else reply

    found = LocalAudit(graph, plan(graph, threshold=0.9)).run(shy)["completeness"]
    assert (found.estimate, found.decision) == (1, "undecided")


def test_two_people_who_never_agree_still_finish(corpus):
    graph, gold, _ = corpus
    team = [Person("Ana", gold.answer, trusted=False), Person("Bo", lambda _: listing(0, 9), trusted=False)]
    audit = LocalAudit(graph, plan(graph, margin=0.2))
    assert audit.run_team(team)["completeness"].stopped_by == "margin"
    assert audit.helper.review.disputed()


def listing(had, missing, by=""):
    return facts_reply(range(had), (), (f"{by} fact {number}" for number in range(missing)))


@pytest.mark.parametrize(
    ("counts", "taken"),
    [([(2, 3), (2, 3)], 0), ([(2, 3), (2, 4)], 0), ([(2, 0), (2, 6)], None), ([(2, 0), (2, 6), (2, 5)], 2)],
)
def test_the_middle_list_is_taken_once_most_are_near_it(counts, taken):
    review, question = Review(ReviewPolicy()), FactsQuestion(0, 0, 0, 9, 9, (0, 1))
    replies = [listing(*each, by=number) for number, each in enumerate(counts)]
    for number, reply in enumerate(replies):
        review.cast(question, str(number), reply, "crowd")
    assert review.decision(question) == (None if taken is None else replies[taken])
    assert bool(review.disputed()) == (taken is None)


def test_f1_follows_the_one_measure_that_is_uncertain():
    found = f1(Estimate(1, 1, 1, 9), Estimate(0.5, 0.25, 0.6, 9))
    assert (found.estimate, found.low, found.high) == pytest.approx((2 / 3, 0.4, 0.75))
    assert f1(None, Estimate(0.5, 0.4, 0.6, 9)) is None
