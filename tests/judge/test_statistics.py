"""A judge steers the draws, and can never bias them."""

import random
from statistics import fmean, stdev

import numpy as np
import pytest

from benchmarks.judge import JUDGE, judged_by, with_blind_spot
from benchmarks.populations import Recipe, write_population
from benchmarks.sets import opened
from kgaudit.domain.inference_graphs import Label, Outcome
from kgaudit.domain.plans import AuditSpec, make_plan
from kgaudit.sampler.designs.auto.calibration import calibrate, grade
from kgaudit.sampler.designs.choice import make_design
from kgaudit.simulator.trials import run_many


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    write_population(folder, Recipe(0.6, triples=6000, subject_size=3))
    with opened(folder, jobs=1) as found:
        yield found


def good_votes(bench):
    signal = np.where(bench.gold.verdicts == 1, 2.5, -2.5) + np.random.default_rng(0).normal(0, 1.6, 6000)
    return 1 / (1 + np.exp(-signal))


def terms(bench, seed, **spec):
    """Of an audit whose judge is quick on right triples, slow on wrong ones, and never answers on some of those."""
    plan = make_plan(AuditSpec(seed=seed, **JUDGE, **spec), bench.graph.population)
    design, correct, luck = make_design(bench.graph, plan, "triples"), bench.gold.verdicts, random.Random(seed)
    votes, known = good_votes(bench), 0
    for _ in range(30):
        for triple in [triple for group in design.unjudged(0) for triple in group][:150]:
            if correct[triple] or luck.random() < 0.9:
                design.predict(triple, votes[triple] if correct[triple] or triple % 5 else None)
        design.record(draw := design.propose())
        own = draw.baseline + sum(weight * (correct[triple] - chance) for triple, weight, chance in draw.units)
        yield draw, own, known + own
        known += sum(correct[unit.triple] for unit in draw.units) / len(correct)
        design.learn(draw, Outcome({node.triple: Label(bench.gold.answer(node)) for node in draw.ig.triples}, {}))


def test_terms_are_unbiased_though_the_judges_speed_depends_on_the_truth(bench):
    found = [(draw, term) for seed in range(60) for draw, _, term in terms(bench, seed) if draw.weight]
    values = [term for _, term in found]
    assert abs(fmean(values) - 0.6) < 3 * stdev(values) / len(values) ** 0.5
    assert {draw.nomination and draw.nomination.ready for draw, _ in found} == {None, True, False}


def test_a_gates_terms_stay_within_the_range_that_was_fixed_beforehand(bench):
    found = [(draw.reach, own) for seed in range(10) for draw, own, _ in terms(bench, seed, threshold=0.5)]
    assert all(low - 1e-9 <= own <= high + 1e-9 for (low, high), own in found)
    assert any(own < 0 or own > 1 for _, own in found)


def test_a_good_judge_halves_the_cost_and_reads_no_more_than_its_allowance(bench):
    judged = judged_by(bench, good_votes(bench))
    plan = make_plan(AuditSpec(seed=1, **JUDGE), bench.graph.population)
    runs = run_many(judged.graph, judged.gold, plan, 8, jobs=1)
    assert max(run.judge_calls for run in runs) <= 3000
    assert 2 * fmean(run.cost_s for run in runs) < bench.audit(8).cost_s


def test_a_judge_that_seems_perfect_is_checked_enough_to_meet_a_blind_spot(bench):
    plan = make_plan(AuditSpec(seed=1, **JUDGE), bench.graph.population)
    perfect = with_blind_spot(bench, 0, False)
    fewest = min(run.triples.draws for run in run_many(perfect.graph, perfect.gold, plan, 10, jobs=1))
    assert 0.95**fewest < 0.065


@pytest.mark.parametrize(("right", "wrong", "chance_if_accepted"), [(0.95, 0.05, 0.95), (0.05, 0.95, 0.05)])
def test_labels_overrule_what_a_judge_says_of_itself(right, wrong, chance_if_accepted):
    correct = np.arange(60) % 2
    grades = np.array([grade(right if label else wrong) for label in correct], np.uint8)
    odds = calibrate(grades, correct.astype(float), np.ones(60), 0.5)[grade(0.95)]
    assert 1 / (1 + np.exp(-odds)) == pytest.approx(chance_if_accepted, abs=0.06)
