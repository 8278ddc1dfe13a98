from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from pydantic import TypeAdapter
from scipy.stats import rankdata

from benchmarks.populations import Recipe
from kgaudit import example
from kgaudit.domain.draws import Draw
from kgaudit.sampler.designs.auto.blocks import LARGEST_BLOCK, partition
from kgaudit.sampler.designs.auto.features import LEVELS, features
from kgaudit.sampler.designs.auto.predictor import Examples, fit
from kgaudit.sampler.designs.choice import make_design, warm_up
from tests.statistics.audits import DESIGNS, history, open_folder, plan_for

SMALL = Recipe(0.7, triples=240, subject_size=6, uneven=True, subject_effect=0.2, score=2.0, hidden=0.2)


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return open_folder(example.FOLDER, tmp_path_factory.mktemp("example"))


def replayed(graph, plan, made):
    design = make_design(graph, plan, "triples")
    for draw, _ in made:
        design.record(draw)
    for draw, outcome in made:
        design.learn(draw, outcome)
    return design


def term_without_known(draw, truth):
    return draw.baseline + sum(weight * (truth[triple] - prediction) for triple, weight, prediction in draw.units)


@pytest.mark.parametrize("design", DESIGNS)
def test_a_draw_is_unbiased_given_the_past_whatever_the_labels(population, design):
    """Each triple's expected weight is 1/N, and the predictions cancel: then no labelling can bias the term."""
    graph, gold = population(SMALL)
    plan = plan_for(graph, design=design, margin=0.02)
    sampler, made = history(graph, gold, plan, 30)
    weights, constants = np.zeros((4000, 240)), []
    for row, number in enumerate(range(1000, 5000)):
        dice = sampler._random
        dice._stream, dice._page = (number, 0), -1
        if design == "auto":
            sampler._unprobed.clear()
        draw = sampler.propose()
        for triple, weight, _ in draw.units:
            weights[row, triple] = weight
        constants.append(term_without_known(draw, np.zeros(240)))
    expected = np.full(240, 1 / 240)
    if not draw.replacing:
        expected[[unit.triple for earlier, _ in made for unit in earlier.units]] = 0
    drawn = expected > 0
    assert not weights[:, ~drawn].any()
    scores = (weights.mean(0) - expected)[drawn] / (weights.std(0)[drawn] / np.sqrt(4000))
    assert np.mean(scores**2) < 1.6
    for kind in (gold.verdicts == 0, gold.verdicts == 1, graph.scores[0] > 2):
        terms = weights @ kind + constants
        assert abs(terms.mean() - expected @ kind) < 3.5 * terms.std() / np.sqrt(4000)


@pytest.mark.parametrize("design", DESIGNS)
def test_a_replayed_design_carries_on_to_a_census(population, design):
    graph, gold = population(SMALL)
    plan = plan_for(graph, design=design)
    _, made = history(graph, gold, plan, 25)
    stored = TypeAdapter(Draw)
    made = [(stored.validate_json(stored.dump_json(draw)), outcome) for draw, outcome in made]
    assert made == history(graph, gold, plan, 25)[1]
    sampler, draws = replayed(graph, plan, made), [draw for draw, _ in made]
    assert sampler.propose() == replayed(graph, plan, made).propose()
    while draw := sampler.propose():
        sampler.record(draw)
        draws.append(draw)
    counts = Counter(unit.triple for draw in draws for unit in draw.units)
    assert [draw.key.number for draw in draws] == list(range(len(draws)))
    assert [draw.last for draw in draws] == [False] * (len(draws) - 1) + [True]
    assert len(counts) == 240
    assert draws[0].replacing or max(counts.values()) == 1


@pytest.mark.parametrize("design", DESIGNS)
def test_a_term_stays_within_its_reach(population, design):
    graph, gold = population(SMALL)
    for draw, _ in history(graph, gold, plan_for(graph, design=design, threshold=0.5), 60)[1]:
        assert draw.reach[0] - 1e-9 <= term_without_known(draw, np.zeros(240))
        assert term_without_known(draw, np.ones(240)) <= draw.reach[1] + 1e-9


@pytest.mark.parametrize("trust", [False, True])
@pytest.mark.parametrize("design", ["auto", "weighted"])
def test_an_inference_graph_holds_what_its_instances_name_and_only_settling_rules(sample, design, trust):
    graph, gold = sample
    plan = replace(plan_for(graph, design=design, cost_model="entity"), trust_all_rules=trust)
    certain = set()
    for draw, _ in history(graph, gold, plan, 400)[1]:
        triples, mentions = {node.triple for node in draw.ig.triples}, {node.mention for node in draw.ig.mentions}
        assert {unit.triple for unit in draw.units} == {node.triple for node in draw.ig.triples if node.scored}
        for instance in draw.ig.instances:
            assert {triple for triple, _ in (*instance.body, instance.head)} <= triples
            assert {mention for pair in instance.links for mention in pair} <= mentions
            certain.add(bool(graph.grounding.certain[instance.rule]))
    assert certain == {True, not trust}


@pytest.mark.parametrize("tie", ["subject", "source", "nothing"])
@pytest.mark.parametrize("joins", ["direct", "all"])
def test_blocks_partition_the_graph(sample, tie, joins):
    starts, members, block, ruled = partition(sample[0], tie, joins)
    sizes = np.diff(starts)
    assert sorted(members) == list(range(sample[0].population.triples))
    assert 1 <= sizes.min() <= sizes.max() <= LARGEST_BLOCK
    assert (block[members] == np.repeat(np.arange(len(sizes)), sizes)).all()
    assert (sizes[ruled] > 1).all()


def test_rivals_share_a_block(rivals):
    graph, _ = rivals
    warm_up(graph)
    blocks = partition(graph, "nothing", "direct")
    assert blocks.ruled.all()
    assert len(blocks.ruled) == len(set(zip(blocks.block, graph.subject, strict=True))) == 500


def test_a_score_becomes_its_sixteenth_by_rank(population):
    graph, _ = population(SMALL)
    levels, is_score = features(graph)
    assert is_score.tolist() == [True] + [False] * (len(is_score) - 1)
    assert (levels[:, 0] == LEVELS * (rankdata(graph.scores[0]) - 0.5) // 240).all()


def test_the_predictor_finds_the_one_feature_and_the_one_group_that_matter():
    rng = np.random.default_rng(0)
    levels, groups = rng.integers(LEVELS, size=(600, 12), dtype=np.uint8), rng.integers(8, size=(4, 600), dtype="i4")
    correct = rng.random(600) < np.where(levels[:, 7] < 6, 0.9, 0.5) * np.where(groups[0] == 3, 0.3, 1)
    predictor = fit(
        Examples(correct.astype(float), levels, groups, np.arange(601), np.ones(600, bool)), np.zeros(12, bool), 8, 0.0
    )
    rises = predictor.curves[:, -1] - predictor.curves[:, 0]
    assert rises[7] < -1
    assert np.abs(np.delete(rises, 7)).max() < 0.3
    assert predictor.effects[0, 3] < -1
    assert np.abs(predictor.effects[1:]).max() < 0.4


def test_strata_merge_down_to_no_fewer_than_the_fewest(population):
    graph, gold = population(Recipe(0.7, triples=3000, subject_size=1, score=3.0))
    for fewest, counts in ((3, range(3, 10)), (10, [10])):
        plan = plan_for(graph, design="stratified", design_options={"fewest_strata": fewest})
        strata = history(graph, gold, plan, 300)[0].strata
        assert len(strata) in counts
        assert sum(stratum.size for stratum in strata) == 3000
        assert strata[0].mean < 0.5 < 0.9 < strata[-1].mean
