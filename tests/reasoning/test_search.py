import random
from statistics import fmean

import pytest

from kgaudit.domain.costs import CostMeter
from kgaudit.domain.inference_graphs import NONE, InferenceGraph, MentionNode, TripleNode, Verdict
from kgaudit.helper.search.model import answer
from kgaudit.helper.search.order import choose, choose_at_random
from kgaudit.helper.search.position import Position, live_clauses
from kgaudit.helper.search.tree import Tree, replies
from tests.reasoning.cases import (
    KEY,
    YES,
    World,
    annotate,
    implies,
    inference_of,
    random_case,
    random_ig,
    rivals,
    triple,
)
from tests.reasoning.reference import Orders, closure, worlds


def opening(ig, cost_model="text"):
    inference = inference_of(ig, cost_model=cost_model)
    meter = CostMeter(inference.plan.costs)
    clauses = live_clauses(inference, KEY)
    return inference, meter, Position(inference, KEY, meter, NONE, clauses) if clauses else None


def first_question(ig):
    inference, meter, _ = opening(ig)
    return choose(inference, KEY, meter, "", 5000, 0)


def open_tasks(position, state):
    return [task for task in range(len(position.tasks)) if state.open >> task & 1]


def test_the_likeliest_rival_is_asked_first():
    ig = rivals([0.1, 0.3, 0.15, 0.6, 0.2])
    assert first_question(ig).triple == 3
    assert annotate(ig, World({n: n == 1 for n in range(5)}, {}), choose, 1000)[1].answers == 2


@pytest.mark.parametrize(("prediction", "asked"), [(0.95, True), (0.1, False)])
def test_context_is_asked_only_if_that_is_cheaper(prediction, asked):
    nodes = (triple(0, prediction, scored=False), *(triple(n, 0.9) for n in (1, 2, 3)))
    ig = InferenceGraph(nodes, (), tuple(implies(0, n) for n in (1, 2, 3)))
    assert (first_question(ig).triple == 0) == asked


@pytest.mark.parametrize(("conclusions", "asked"), [(1, False), (20, True)])
def test_a_link_that_is_not_scored_is_confirmed_only_if_it_saves_enough(conclusions, asked):
    mentions = (MentionNode(0, 0, NONE, scored=False), MentionNode(1, 0, NONE, scored=False))
    instances = tuple(implies(0, n + 1, links=((0, 1),)) for n in range(conclusions))
    ig = InferenceGraph(tuple(triple(n, 0.99) for n in range(conclusions + 1)), mentions, instances)
    inference, meter = annotate(ig, World(dict.fromkeys(range(21), True), {0: 0, 1: 0}), choose, 20_000)
    inferred = sum(label.rule != NONE for label in inference.labels.values())
    assert (inferred, meter.answers) == (conclusions * asked, 2)


def test_without_rules_each_source_is_read_once():
    ig = InferenceGraph(tuple(triple(n, source=n % 3) for n in range(9)))
    _, meter = annotate(ig, World(dict.fromkeys(range(9), True), {}), choose, 1000)
    assert meter.seconds == pytest.approx(9 * 5.7 - 6 * 1.2)


def test_the_kernels_closure_equals_the_reference():
    rng, steps = random.Random(0), 0
    for _ in range(300):
        ig, world = random_case(rng, rng.randint(3, 25), rules=rng.randint(2, 30))
        _, _, position = opening(ig)
        state, answers = position and position.root, {}
        while state and state.open:
            task = rng.choice(open_tasks(position, state))
            number = position.tasks[task].triple
            answers[number] = world.correct[number]
            state, _ = answer(position.problem, state, task, int(answers[number]))
            unsettled = world.correct.keys() - closure(ig.instances, answers)
            assert {position.tasks[task].triple for task in open_tasks(position, state)} == unsettled
            steps += 1
    assert steps > 1000


@pytest.mark.parametrize("cost_model", ["text", "entity"])
def test_the_kernel_foresees_the_inference_and_the_meter(cost_model):
    rng, steps = random.Random(1), 0
    for _ in range(300):
        ig, world = random_case(rng, 6, (3, 3), rules=7)
        inference, meter, position = opening(ig, cost_model)
        while position:
            task = rng.randrange(len(position.tasks))
            question = inference.question(KEY, position.tasks[task])
            reply, before = world.reply(question), meter.seconds
            code = position.code(task, reply)
            state, seconds = answer(position.problem, position.root, task, code)
            assert (code, state) in [(code, after) for code, _, after in replies(position, task)]
            meter.charge(question, reply)
            inference.decide(question, reply)
            assert seconds == pytest.approx(meter.seconds - before)
            foreseen = [position.tasks[task] for task in open_tasks(position, state)]
            assert {n for n in foreseen if isinstance(n, TripleNode)} == set(inference.questions(KEY)) & set(ig.triples)
            assert len(foreseen) == len(inference.questions(KEY))
            clauses, steps = live_clauses(inference, KEY), steps + 1
            position = clauses and Position(inference, KEY, meter, meter.last_source[""], clauses)
    assert steps > 1000


def test_the_chance_of_a_reply_is_its_prior_given_the_rules():
    rng = random.Random(2)
    for ig in [rivals([0.8] * 5), *(random_case(rng, 7, rules=7)[0] for _ in range(30))]:
        table, position = list(worlds(ig)), opening(ig)[2]
        node = position.tasks[0]
        chance = fmean([world.correct[node.triple] for world, _ in table], [weight for _, weight in table])
        assert {code: p for code, p, _ in replies(position, 0)}[1] == pytest.approx(chance)


@pytest.mark.parametrize("cost_model", ["text", "entity"])
def test_a_solved_tree_has_the_cost_that_dynamic_programming_finds(cost_model):
    rng = random.Random(3)
    for _ in range(12):
        ig, _ = random_case(rng, 5, rules=4, context=0.25)
        if position := opening(ig, cost_model)[2]:
            tree = Tree(position, position.root, 10_000, 0)
            tree.grow(10_000)
            assert not any(doubt for _, _, doubt in tree.costs())
            assert min(cost for _, cost, _ in tree.costs()) == pytest.approx(Orders(ig, cost_model).optimum())


def test_search_is_cheaper_than_greedy_and_greedy_than_random():
    rng = random.Random(4)
    small = [orders for _ in range(15) if (orders := Orders(random_ig(rng, 4, (3,)))).worlds]
    best, at_random = sum(map(Orders.optimum, small)), sum(map(Orders.random_order, small))
    greedy, searched = (sum(orders.cost(choose, rollouts) for orders in small) for rollouts in (0, 5000))
    assert best <= searched < min(greedy, 1.01 * best)
    assert greedy < at_random


def test_a_seed_gives_the_same_search_however_it_is_sliced():
    position = opening(random_case(random.Random(5), 30)[0])[2]
    whole, sliced, other = (Tree(position, position.root, 3000, seed) for seed in (1, 1, 2))
    whole.grow(3000)
    other.grow(3000)
    while sliced.growing:
        sliced.grow(70)
    assert whole.rollouts == 3000
    assert whole.costs() == sliced.costs() != other.costs()


@pytest.mark.parametrize("chooser", [choose, choose_at_random])
@pytest.mark.parametrize("shape", [(90, ()), (10, (20, 4, 4)), (70, (3,) * 12)])
def test_cases_too_large_for_the_masks_end_with_true_labels(chooser, shape):
    ig, world = random_case(random.Random(6), *shape, rules=120, context=0.2)
    outcome = annotate(ig, world, chooser, 50)[0].outcome(KEY)
    assert outcome.triples.keys() == {node.triple for node in ig.triples if node.scored}
    assert all((label.verdict is YES) == world.correct[number] for number, label in outcome.triples.items())
    assert all(world.thing[mention] == world.thing[leader] for mention, leader in outcome.groups.items())


def test_an_open_case_always_has_a_question_whatever_people_answer():
    rng = random.Random(7)
    for _ in range(300):
        inference, meter, _ = opening(random_ig(rng, 6, (4, 3), rules=8, context=rng.choice([0.1, 0.6])))
        asked = []
        while question := choose(inference, KEY, meter, "", 30, 0):
            assert inference.reply(question) is None
            if isinstance(question, TripleNode):
                inference.decide(question, rng.choice(list(Verdict)))
            else:
                inference.decide(question, rng.choice([-2, -1, *(node.mention for node in question.candidates)]))
            asked.append(question)
            if rng.random() < 0.2:
                inference.withdraw(rng.choice(asked))
        assert inference.outcome(KEY)
