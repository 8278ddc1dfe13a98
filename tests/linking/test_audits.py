from collections import Counter
from math import comb

import numpy as np
import pytest

from benchmarks.linking import POPULATIONS, mention_rows
from kgaudit.domain.plans import Budget
from kgaudit.domain.questions import CANNOT_TELL
from kgaudit.sampler.designs.choice import make_design
from kgaudit.sampler.designs.linking import frame as linking_frame
from kgaudit.sampler.designs.linking.design import ascending
from tests.linking.audits import audited, imported, plan_for, simulated

TINY = [[0, 0, 1], [0, 0], [0], [0, 1, 0, 1, 0]]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return imported(tmp_path_factory, mention_rows(TINY))


@pytest.fixture(scope="module")
def hubs(tmp_path_factory):
    return imported(tmp_path_factory, mention_rows(POPULATIONS["split-hubs"](np.random.default_rng(1))))


def drawn(graph, plan, count):
    design, draws = make_design(graph, plan, "linking"), []
    while len(draws) < count and (draw := design.propose()):
        design.record(draw)
        draws.append(draw)
    return draws


@pytest.mark.parametrize("design", ["auto", "srs", "twcs"])
@pytest.mark.parametrize(("unit", "truth"), [("pairs", 6 / 14), ("mentions", (5 / 3 + 2 + 1 + 13 / 5) / 11)])
def test_a_tiny_graph_is_read_whole_and_measured_exactly(tiny, design, unit, truth):
    _, found, _ = audited(*tiny, design=design, linking_unit=unit, margin=0.001)
    assert found.stopped_by == "exhausted"
    assert (found.estimate, found.low, found.high) == pytest.approx((truth,) * 3)


@pytest.mark.parametrize("design", ["auto", "srs"])
def test_pairs_with_an_unsure_mention_are_left_open(tiny, design):
    graph, gold = tiny

    def annotator(question):
        return CANNOT_TELL if question.node.entity == graph.mention_entity[3] else gold.answer(question)

    _, found, _ = audited(graph, gold, annotator=annotator, design=design, margin=0.001)
    assert found.estimate == pytest.approx(5 / 13)
    assert (found.unsure.share, found.unsure.if_wrong, found.unsure.if_right) == pytest.approx((1 / 14, 5 / 14, 6 / 14))


def test_unsure_answers_do_not_count_as_wrong_links(tmp_path_factory):
    graph, gold = imported(tmp_path_factory, mention_rows([[0] * (2 + 200 // rank) for rank in range(1, 400)]))

    def annotator(question):
        return CANNOT_TELL if question.node.mention % 5 == 0 else gold.answer(question)

    _, found, _ = audited(graph, gold, annotator=annotator, margin=0.02)
    assert found.estimate == pytest.approx(1)
    assert 0.15 < found.unsure.share < 0.45


def test_an_audit_ends_when_people_can_judge_nothing(hubs):
    _, found, _ = audited(*hubs, annotator=lambda question: CANNOT_TELL)
    assert (found.stopped_by, found.estimate, found.unsure.share) == ("unsure", None, 1)


def test_srs_draws_every_linked_pair_alike(tiny):
    pairs = Counter(
        frozenset(node.mention for node in drawn(tiny[0], plan_for(tiny[0], seed, design="srs"), 1)[0].ig.mentions)
        for seed in range(1400)
    )
    assert len(pairs) == sum(comb(len(entity), 2) for entity in TINY)
    assert all(65 < count < 135 for count in pairs.values())


def test_auto_visits_each_entity_with_the_chance_that_it_records(hubs):
    graph, level, visits, shares = hubs[0], 30, Counter(), {}
    for seed in range(200):
        early = [draw.visit for draw in drawn(graph, plan_for(graph, seed), 90) if draw.visit.level <= level]
        assert len(early) < 90
        shares |= {visit.entity: visit.share for visit in early}
        visits.update({visit.entity for visit in early})
    for entity in sorted(shares, key=shares.get)[-20:]:
        chance = min(1, level * shares[entity])
        assert abs(visits[entity] / 200 - chance) <= 4 * (chance * (1 - chance) / 200) ** 0.5


def test_replaying_draws_and_outcomes_restores_the_design(hubs):
    graph, gold = hubs
    audit, _, _ = audited(graph, gold)
    *history, latest = audit.draws.values()
    design = make_design(graph, audit.plan, "linking")
    for draw in history:
        design.record(draw)
    for draw in reversed(history):
        design.learn(draw, None)
        design.learn(draw, audit.inference.outcome(draw.key))
    proposed = design.propose()
    assert (proposed.key, proposed.visit, proposed.ig.mentions[0]) == (latest.key, latest.visit, latest.ig.mentions[0])


def test_ascending_agrees_with_a_full_sort():
    keys = np.random.default_rng(0).random(20_000)
    assert list(ascending(keys)) == np.argsort(keys).tolist()


def test_auto_keeps_its_promise_for_half_the_cost_of_random_pairs(hubs):
    auto, srs = simulated(*hubs, 100), simulated(*hubs, 10, design="srs")
    assert auto.scores["linking"].coverage >= 0.91
    assert abs(auto.scores["linking"].bias) < 0.01
    assert auto.cost_s < srs.cost_s / 2


def test_a_pure_hub_does_not_hide_the_luck_of_a_bad_tail(tmp_path_factory):
    rows = mention_rows(POPULATIONS["pure-hub-bad-tail"](np.random.default_rng(1)))
    assert simulated(*imported(tmp_path_factory, rows), 100).scores["linking"].coverage >= 0.93


@pytest.mark.parametrize("settings", [{"linking_unit": "mentions"}, {"design": "twcs"}])
def test_the_interval_holds_on_a_budget_stop(hubs, settings):
    score = simulated(*hubs, 150, budget=Budget(answers=40), **settings).scores["linking"]
    assert score.coverage >= 0.91
    assert abs(score.bias) < 0.025


def test_entities_are_described_alike_in_slabs_of_any_size(tmp_path_factory, monkeypatch):
    rows = mention_rows([[0], [0], [0], [0] * 4, [0], [0] * 2, [0]])
    rows[3] |= {"surface": "another name", "source": rows[4]["source"]}
    graph, _ = imported(tmp_path_factory, rows)
    whole = linking_frame._describe(graph)
    assert whole["predictors"][:, 1:].tolist() == [[0.5, pytest.approx(1 / 6)], [1, 0]]
    monkeypatch.setattr(linking_frame, "SLAB", 2)
    assert all(np.array_equal(array, whole[name]) for name, array in linking_frame._describe(graph).items())
