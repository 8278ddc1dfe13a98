"""Comparisons of two graphs, answered from gold labels."""

from dataclasses import astuple, replace
from statistics import fmean

import numpy as np
import pytest

from benchmarks.compare import equal_graphs, simulated
from kgaudit.domain.comparisons import ONLY_NEW, ONLY_OLD, PAIRED
from kgaudit.domain.draws import DrawKey
from kgaudit.domain.errors import UserError
from kgaudit.domain.forecast import random_sampling_seconds
from kgaudit.sampler.designs.choice import make_design
from kgaudit.sampler.designs.comparison.paired import PairedDraws
from kgaudit.simulator.loop import LocalAudit
from kgaudit.simulator.pairs import paired
from tests.linking.audits import coverage_floor, imported, plan_for, triple_rows

FILLER = " Nothing else happens in it." * 12


def extracted(name, sources, each, accuracy, seed):
    """`each` and `accuracy` are functions of the source. No claim is worded like another graph's."""
    random = np.random.default_rng(seed)
    return [
        {"subject": f"s{source}", "predicate": "p", "object": f"{name}{source}.{number}", "source": f"{name}-{source}"}
        | {"text": f"Passage {source}.{FILLER}", "gold": str(int(random.random() < accuracy(source)))}
        for source in range(sources)
        for number in range(each(source))
    ]


def pair_of(tmp_path_factory, new, old, question=None):
    graphs = (imported(tmp_path_factory, rows) for rows in (new, old))
    return paired(*graphs, tmp_path_factory.mktemp("pair") / "graph", question)


def compared(pair, **spec):
    plan = plan_for(pair.graph, **spec)
    audit = LocalAudit(pair.graph, plan, 0, judge=pair.gold.votes and pair.gold.votes.__getitem__)
    return audit, audit.run(pair.gold.answer)["triples"]


@pytest.fixture(scope="module")
def reworded(tmp_path_factory):
    """Half of the sources are hard for both graphs."""
    new = extracted("n", 300, lambda source: 2 + source % 5, lambda source: 0.95 if source % 2 else 0.25, 0)
    old = extracted("o", 300, lambda source: 2 + source % 3, lambda source: 0.92 if source % 2 else 0.2, 1)
    return pair_of(tmp_path_factory, new, old)


@pytest.mark.parametrize("replaced", [20, 200, 1000])
def test_the_forecast_is_within_a_factor_of_two_however_small_the_edit(tmp_path_factory, replaced):
    shared, new, old = (
        triple_rows([int(n % 5 > 0) for n in range(size)], prefix)
        for prefix, size in (("s", 2000 - replaced), ("n", replaced), ("o", replaced))
    )
    pair = pair_of(tmp_path_factory, shared + new, shared + old)
    audits = [compared(pair, seed=seed)[0] for seed in range(4)]
    assert 0.5 < random_sampling_seconds(audits[0].plan) / fmean(audit.meter.seconds for audit in audits) < 2


def test_a_census_is_exact_and_asks_a_shared_claim_once(tmp_path_factory):
    shared = triple_rows([1, 0, 1, "unsure"], "s")
    pair = pair_of(tmp_path_factory, shared + triple_rows([1, 1, 1], "n"), triple_rows([0, 1], "o") + shared[::-1])
    audit, found = compared(pair, margin=0.001)
    assert audit.meter.answers == 9
    assert astuple(found.comparison.difference) == pytest.approx([5 / 6 - 3 / 5] * 3)
    assert astuple(found.comparison.right_facts) == pytest.approx([2] * 3)
    assert found.comparison.winner == "new"


def test_a_graph_is_no_better_than_itself(tmp_path_factory):
    rows = triple_rows([1, 0, 1] * 100)
    audit, found = compared(pair_of(tmp_path_factory, rows, rows[::-1]))
    assert astuple(found.comparison.difference) == (0, 0, 0)
    assert found.comparison.winner == "unclear"
    assert audit.meter.answers < 10


def test_emitting_less_does_not_win_but_dropping_errors_does(tmp_path_factory):
    old = triple_rows([1, 1, 0, 1, 0] * 300)
    right, wrong = ([row for row in old if row["gold"] == label] for label in "10")
    assert compared(pair_of(tmp_path_factory, right[:400], old))[1].comparison.winner == "trade-off"
    assert compared(pair_of(tmp_path_factory, right + wrong[:50], old))[1].comparison.winner == "new"


def test_no_card_tells_which_graph_it_is_from(reworded):
    graph = reworded.graph
    cards = [graph.triple_card(triple) for triple in range(200)]
    assert [card.id for card in cards] == [f"claim-{row}" for row in range(200)]
    assert not any("-" in passage.source for card in cards for passage in card.passages)
    assert 60 < np.count_nonzero(np.diff(graph.origins.parts()[:200])) < 140
    assert graph.population.pair.sources == 300


def test_a_claim_is_shared_across_sources_only_if_its_truth_is_asked(tmp_path_factory):
    new, old = ([row | {"text": text} for row in triple_rows([1, 0])] for text in ("One passage.", "Another."))
    apart = pair_of(tmp_path_factory, new[:1], old).graph
    assert apart.population.pair.shared == 0
    assert {origin.old: origin.reworded for origin in map(apart.origins.of, range(3))} == {
        None: False,
        "0": True,
        "1": False,
    }
    graph = pair_of(tmp_path_factory, new, old, "true").graph
    assert graph.population.pair.shared == 2
    with pytest.raises(UserError, match="without regard to sources"):
        plan_for(graph, question="supported")
    with pytest.raises(UserError, match="cannot have `threshold`"):
        plan_for(graph, threshold=0.5)


def test_pairing_leaves_each_source_its_own_chance(reworded):
    graph, parts = reworded.graph, reworded.graph.origins.parts()
    paired_draws = PairedDraws(graph, plan_for(graph), parts)
    draws = [paired_draws.propose(DrawKey("triples", number), (ONLY_NEW, ONLY_OLD)) for number in range(3000)]
    sources = np.array([[graph.source[each.units[0].triple] for each in draw.by_part()] for draw in draws])
    assert np.mean(sources[:, 0] == sources[:, 1]) == pytest.approx(paired_draws.overlap, abs=0.03)
    sizes = {part: np.bincount(graph.source[parts == part]) for part in (ONLY_NEW, ONLY_OLD)}
    for drawn, own in zip(sources.T, sizes.values(), strict=True):
        for size in sizes.values():
            assert size[drawn].mean() == pytest.approx(own @ size / own.sum(), abs=0.08)


def test_paired_sources_cover_and_cost_less_than_random_claims(reworded):
    runs = 25
    found, peer = simulated(reworded, runs, margin=0.1), simulated(reworded, 4, margin=0.1, design="srs")
    assert found.scores["difference"].coverage >= coverage_floor(runs)
    assert found.answers < 0.8 * peer.answers
    assert found.cost_s < 0.6 * peer.cost_s


def test_equal_graphs_seldom_have_a_winner(tmp_path_factory):
    runs, rows = 25, triple_rows([1, 1, 0] * 700)
    found = simulated(pair_of(tmp_path_factory, *equal_graphs(rows, 0.5, np.random.default_rng(0))), runs, margin=0.1)
    assert found.winners["unclear"] >= coverage_floor(runs)


def test_a_clear_winner_stops_it_early_unless_the_margin_is_wanted(tmp_path_factory):
    pair = pair_of(tmp_path_factory, triple_rows([1, 0, 0] * 300, "n"), triple_rows([1] * 9 + [0], "o") * 90)
    (early, found), (late, precise) = compared(pair), compared(pair, to_margin=True)
    assert (found.stopped_by, found.comparison.winner, precise.stopped_by) == ("decided", "old", "margin")
    assert found.comparison.difference.low <= pair.difference <= found.comparison.difference.high < 0
    assert precise.comparison.difference.high - precise.comparison.difference.low <= 0.1
    assert early.meter.answers < late.meter.answers / 3


def test_a_good_judge_saves_answers(reworded):
    judged = reworded._replace(gold=replace(reworded.gold, votes=(0.03 + 0.94 * reworded.gold.verdicts).tolist()))
    audit, found = compared(judged, judge={"model": "recorded"})
    assert found.comparison.difference.low <= reworded.difference <= found.comparison.difference.high
    assert audit.meter.answers < fmean(compared(reworded, seed=seed)[0].meter.answers for seed in range(2)) / 2


def test_replaying_restores_the_design(reworded):
    audit, _ = compared(reworded, margin=0.15)
    design = make_design(reworded.graph, audit.plan, "triples")
    for key, draw in audit.draws.items():
        design.record(draw)
        design.learn(draw, audit.sampler.outcomes.get(key))
    following = design.propose()
    assert following.part == PAIRED
    assert following == audit.sampler._designs["triples"].propose()
