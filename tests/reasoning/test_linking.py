import random

import pytest

from kgaudit.domain.draws import DrawKey
from kgaudit.domain.inference_graphs import NONE, InferenceGraph, MentionNode
from kgaudit.domain.questions import CANNOT_TELL, NEW_ENTITY, MentionQuestion
from kgaudit.helper.search.order import choose
from tests.reasoning.cases import KEY, World, annotate, inference_of

M = [MentionNode(number, 0, NONE) for number in range(300)]


def entity(*numbers):
    return InferenceGraph(mentions=tuple(M[number] for number in numbers))


def ask(mention, *candidates):
    return MentionQuestion(M[mention], tuple(M[number] for number in candidates))


def test_the_first_mention_needs_no_question():
    assert inference_of(entity(4)).outcome(KEY).groups == {4: 4}


def test_there_is_one_candidate_for_each_group_in_the_whole_audit():
    inference = inference_of(entity(0, 1, 2), entity(3))
    inference.decide(ask(1, 0), NEW_ENTITY)
    inference.decide(ask(2, 0, 1), 1)
    assert inference.outcome(KEY).groups == {0: 0, 1: 1, 2: 1}
    assert inference.questions(DrawKey("triples", 1)) == [ask(3, 0, 1)]


def test_stale_candidates_lead_to_a_question_on_the_missing_ones_alone():
    inference = inference_of(entity(0, 1, 2))
    for question in inference.questions(KEY):
        inference.decide(question, NEW_ENTITY)
    assert inference.questions(KEY) == [ask(2, 1)]
    inference.decide(ask(2, 1), 1)
    assert inference.outcome(KEY).groups == {0: 0, 1: 1, 2: 1}


def test_a_mention_that_no_one_can_tell_is_no_candidate():
    inference = inference_of(entity(0, 1, 2))
    inference.decide(ask(1, 0), CANNOT_TELL)
    assert inference.questions(KEY) == [ask(2, 0)]
    inference.decide(ask(2, 0), 0)
    assert inference.outcome(KEY).groups == {0: 0, 1: NONE, 2: 0}


def test_a_renamed_group_is_issued_again_in_every_case_that_names_it():
    inference = inference_of(entity(0, 1), entity(2))
    inference.decide(ask(1, 0), NEW_ENTITY)
    inference.decide(ask(2, 0, 1), 1)
    changes = inference.decide(ask(1, 0), 0)
    assert {key.number: outcome.groups for key, outcome in changes.items()} == {0: {0: 0, 1: 0}, 1: {2: 0}}


def test_a_correction_beats_the_earlier_answers_that_it_contradicts():
    inference = inference_of(entity(0, 1, 2))
    inference.decide(ask(1, 0), NEW_ENTITY)
    inference.decide(ask(2, 0), NEW_ENTITY)
    inference.decide(ask(2, 1), 1)
    inference.decide(ask(1, 0), 0)
    assert inference.outcome(KEY).groups == {0: 0, 1: 0, 2: 0}


def test_a_mention_is_placed_when_the_group_that_it_lacked_turns_out_to_be_one_that_it_was_shown():
    inference = inference_of(entity(0, 1, 2))
    inference.decide(ask(1, 0), NEW_ENTITY)
    inference.decide(ask(2, 0), NEW_ENTITY)
    inference.decide(ask(1, 0), 0)
    assert inference.outcome(KEY).groups == {0: 0, 1: 0, 2: 2}


@pytest.mark.parametrize("seed", range(3))
def test_late_answers_and_withdrawals_end_in_the_true_partition(seed):
    rng = random.Random(seed)
    for _ in range(60):
        world = World({}, {number: rng.randrange(4) for number in range(9)})
        inference, out, answered = inference_of(entity(*range(9))), [], []
        while questions := inference.questions(KEY):
            out.append(rng.choice(questions))
            while out and rng.random() < 0.5:
                answered.append(out.pop(rng.randrange(len(out))))
                inference.decide(answered[-1], world.reply(answered[-1]))
            if answered and rng.random() < 0.15:
                inference.withdraw(rng.choice(answered))
        groups = inference.outcome(KEY).groups
        assert all((groups[a] == groups[b]) == (world.thing[a] == world.thing[b]) for a in groups for b in groups)


def test_each_mention_of_a_hub_but_the_first_is_asked_once():
    inference, meter = annotate(entity(*range(300)), World({}, {n: n % 7 for n in range(300)}), choose)
    assert meter.answers == inference.answered == 299
    assert inference.outcome(KEY).groups == {n: n % 7 for n in range(300)}
