"""Crowds that err, split, dawdle and leave, through the services' own states."""

import random
from collections import Counter

import numpy as np
import pytest

from benchmarks.crowd import Case, crowd_of, noisy_voter
from benchmarks.populations import Recipe
from kgaudit.collector.estimation.estimator import Reading
from kgaudit.collector.estimation.latent_class import label_errors
from kgaudit.collector.estimation.votes import CrowdErrors
from kgaudit.domain.inference_graphs import Verdict
from kgaudit.domain.review import ReviewPolicy
from kgaudit.domain.tallies import Pattern
from kgaudit.simulator.loop import LEASE_SECONDS, LocalAudit, Person
from tests.statistics.audits import plan_for

RECIPE = Recipe(0.85)


def voted_until_two_agree(rng, size, accuracy, fails_right, passes_wrong):
    truth = rng.random(size) < accuracy
    votes = rng.random((3, size)) < np.where(truth, 1 - fails_right, passes_wrong)
    cast = np.where(votes[0] == votes[1], 2, 3)
    yes = votes[:2].sum(axis=0) + votes[2] * (cast == 3)
    pairs = Counter(zip(yes.tolist(), (cast - yes).tolist(), strict=True))
    return truth.mean(), {Pattern(yes, no, yes > no, False): count for (yes, no), count in pairs.items()}


def corrected(patterns):
    errors = label_errors(tuple(sorted(patterns.items())))
    raw = sum(count for pattern, count in patterns.items() if pattern.label) / sum(patterns.values())
    return (raw - errors.passed) / (1 - errors.missed - errors.passed), errors.variance


@pytest.mark.parametrize("rates", [(0.1, 0.1), (1 / 6, 1 / 6), (0.05, 0.25)])
def test_the_correction_finds_the_true_share_and_knows_its_own_error(rates):
    rng, scores = np.random.default_rng(1), []
    for _ in range(100):
        truth, patterns = voted_until_two_agree(rng, 6000, 0.85, *rates)
        share, variance = corrected(patterns)
        scores.append((share - truth) / variance**0.5)
    assert abs(np.mean(scores)) < 0.6
    assert 0.7 < np.std(scores) < 1.25


def test_rulings_on_the_rejected_alone_do_not_mislead_the_correction():
    rng = np.random.default_rng(2)
    truth = rng.random(40_000) < 0.7
    yes = (rng.random((3, len(truth))) < np.where(truth, 0.8, 0.2)).sum(axis=0)
    rows = zip(yes.tolist(), truth.tolist(), strict=True)
    patterns = Counter(Pattern(count, 3 - count, count > 1 or right, count < 2) for count, right in rows)
    assert corrected(patterns)[0] == pytest.approx(truth.mean(), abs=0.006)


@pytest.mark.parametrize("label", [True, False])
def test_labels_that_all_agree_despite_some_votes_stay_near_their_end(label):
    votes = [((2, 0), 90), ((2, 1), 10)]
    patterns = tuple((Pattern(*(pair if label else pair[::-1]), label, False), times) for pair, times in votes)
    assert CrowdErrors(patterns).correct(Reading(float(label))).mean == pytest.approx(float(label), abs=0.02)


def test_a_weak_crowd_on_a_nearly_perfect_graph_is_not_taken_for_guessing():
    rng = np.random.default_rng(0)
    for size in (100, 200, 400) * 30:
        _, patterns = voted_until_two_agree(rng, size, 0.99, 1 / 6, 1 / 6)
        errors = label_errors(tuple(sorted(patterns.items())))
        assert errors.vote_error < 0.38
        assert errors.share + 3 * errors.variance**0.5 > 0.96


def crowd_audit(population, seed, people, wrong=1 / 6, **spec):
    graph, gold = population(RECIPE)
    rng, audit = random.Random(seed), LocalAudit(graph, plan_for(graph, seed=seed, **spec))
    team = crowd_of(people, noisy_voter(gold, Case(RECIPE.accuracy, wrong, wrong), rng), rng)
    return audit, audit.run_team(team)["triples"]


def test_three_weak_voters_finish_without_the_pull_towards_a_half(population):
    found = [crowd_audit(population, seed, 3, margin=0.08)[1] for seed in range(10)]
    assert {estimate.stopped_by for estimate in found} == {"margin"}
    assert np.mean([estimate.estimate for estimate in found]) == pytest.approx(0.85, abs=0.03)  # uncorrected: 0.80


def test_a_lenient_crowd_is_corrected_by_further_votes_on_what_it_rejects(population):
    (graph, gold), found = population(RECIPE), []
    for seed in range(12):
        rng, audit = random.Random(seed), LocalAudit(graph, plan_for(graph, seed=seed))
        found.append(audit.run_team(crowd_of(5, noisy_voter(gold, Case(0.85, 0.03, 0.33), rng), rng))["triples"])
    assert np.mean([each.estimate for each in found]) == pytest.approx(0.85, abs=0.015)  # uncorrected: 0.88
    tallies = [tally for outcome in audit.collector.outcomes.values() if outcome for tally in outcome.tallies]
    votes = {label: np.mean([each.yes + each.no for each in tallies if each.label == label]) for label in (True, False)}
    assert votes[True] < 2.5 < 4 < votes[False]


def test_a_gate_does_not_fail_a_good_graph_for_its_crowds_errors(population):
    assert all(
        crowd_audit(population, seed, 3, 0.2, threshold=0.84, margin=0.1)[1].decision != "fail" for seed in range(3)
    )


def test_a_crowd_that_guesses_ends_the_audit(population):
    _, found = crowd_audit(population, 1, 5, wrong=0.5)
    assert (found.stopped_by, "guesses" in found.note) == ("unsure", True)


def test_two_people_who_differ_once_finish(population):
    graph, gold = population(RECIPE)
    asked = []

    def contrary_once(question):
        asked.append(question)
        return gold.answer(question) if len(asked) != 3 else next(iter(question.options - {gold.answer(question)}))

    audit = LocalAudit(graph, plan_for(graph))
    found = audit.run_team([Person("a", gold.answer, False), Person("b", contrary_once, False)])["triples"]
    assert (found.stopped_by, audit.collector.effort.conflicts) == ("margin", 1)


def test_splits_that_a_cap_of_two_votes_leaves_open_are_named_as_the_wait(population):
    graph, gold = population(RECIPE)
    audit = LocalAudit(graph, plan_for(graph, margin=0.1), review=ReviewPolicy(max_votes=2))
    audit.run_team([Person("a", gold.answer, False), Person("b", lambda _: Verdict.CORRECT, False)])
    assert audit.collector.view().waiting.reason == "splits"


def test_open_splits_that_all_fall_one_way_are_covered_and_wait_for_the_owner(population):
    graph, gold = population(RECIPE)
    audit = LocalAudit(graph, plan_for(graph, margin=0.08))
    found = audit.run_team([Person("a", gold.answer, False), Person("b", lambda _: Verdict.CORRECT, False)])["triples"]
    assert (found.stopped_by, audit.collector.view().waiting.reason) == (None, "splits")
    assert found.low < RECIPE.accuracy < found.high
    assert audit.run(gold.answer)["triples"].stopped_by == "margin"


def test_an_absent_colleague_holds_no_one_up(population):
    graph, gold = population(RECIPE)
    audit, draws = LocalAudit(graph, plan_for(graph)), {}

    def answer(question):
        draws[audit.services.actions.now] = audit.estimates()["triples"].draws
        return gold.answer(question)

    audit.run_team([Person("away", gold.answer, seconds=lambda _: 1e6), Person("here", answer, seconds=lambda _: 5)])
    assert max(count for at, count in draws.items() if at < LEASE_SECONDS / 2) > 10
    assert max(np.diff(sorted(draws))) == 5


def test_a_re_audit_still_allows_for_the_earlier_crowd(population):
    audit, before = crowd_audit(population, 1, 3, margin=0.1)
    graph, gold = population(RECIPE)
    after = audit.followed_by(graph, plan_for(graph, margin=0.11)).run(gold.answer)["triples"]
    assert "allows for wrong crowd votes" in after.note
    assert after.estimate == pytest.approx(before.estimate, abs=0.02)
