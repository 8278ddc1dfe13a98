import random

import pytest

from kgaudit.domain.draws import DrawKey
from kgaudit.domain.inference_graphs import NONE, InferenceGraph, Label, MentionNode, RuleInstance, TripleNode
from kgaudit.domain.questions import NEW_ENTITY, MentionQuestion
from kgaudit.helper.inference.explanations import TripleAnswer
from tests.reasoning.cases import KEY, NO, UNSURE, YES, implies, inference_of, random_case, random_ig, rivals, triple
from tests.reasoning.reference import closure, worlds

A, B, C = map(triple, range(3))
CHAIN = InferenceGraph((A, B, C), (), (implies(0, 1, rule=0), implies(1, 2, rule=1)))
M0, M1, M2 = (MentionNode(number, 0, NONE) for number in range(3))
LINKED = InferenceGraph((A, B), (M0, M1), (implies(0, 1, links=((0, 1),)),))
LINK = MentionQuestion(M1, (M0,))


def known(inference):
    return {number: label.verdict is YES for number, label in inference.labels.items() if label.verdict is not UNSURE}


def same(inference):
    return lambda a, b: inference.linking(a).group(a) is inference.linking(b).group(b)


def open_questions(inference, ig):
    return [question for node in ig.triples + ig.mentions if (question := inference.question(KEY, node))]


def test_a_chain_fires_forwards_and_is_explained():
    inference = inference_of(CHAIN)
    inference.decide(A, YES)
    assert inference.outcome(KEY).triples == {0: Label(YES), 1: Label(YES, 0), 2: Label(YES, 1)}
    assert inference.answered == 1
    why = inference.explain(2)
    assert [(step.triple, step.rule, step.premises) for step in why.grounds.steps] == [(2, 1, (1,)), (1, 0, (0,))]
    assert why.grounds.triples == (TripleAnswer(0, YES),)


def test_contraposition_fires_and_the_converse_does_not():
    inference = inference_of(CHAIN)
    inference.decide(B, NO)
    assert known(inference) == {0: False, 1: False}
    assert inference.questions(KEY) == [C]
    assert inference.explain(2) is None


def test_unsure_is_a_label_that_proves_nothing_and_stays():
    inference = inference_of(CHAIN)
    inference.decide(B, UNSURE)
    inference.decide(A, YES)
    assert inference.label(1) == Label(UNSURE)
    assert inference.questions(KEY) == [C]


def test_cases_share_labels_also_with_earlier_context():
    inference = inference_of(InferenceGraph((triple(0, scored=False), B), (), (implies(0, 1),)))
    assert inference.questions(KEY) == [B]
    second, third = DrawKey("triples", 1), DrawKey("triples", 2)
    inference.add(second, InferenceGraph((triple(0, prediction=0.9),)))
    assert inference.decide(triple(0, prediction=0.9), YES).keys() == {KEY, second}
    assert inference.add(third, InferenceGraph((A, B))) == {third: inference.outcome(third)}
    assert inference.outcome(third).triples == {0: Label(YES), 1: Label(YES, 0)}


def test_withdrawing_reopens_what_rested_on_the_answer():
    inference = inference_of(CHAIN)
    inference.decide(A, YES)
    assert inference.withdraw(B) == {}
    assert inference.withdraw(A) == {KEY: None}
    assert inference.questions(KEY) == [A, B, C]


def test_many_answers_can_be_withdrawn_at_once():
    inference = inference_of(LINKED)
    inference.decide(A, YES)
    inference.decide(LINK, 0)
    inference.withdraw(LINK, B, A, LINK)
    assert (inference.questions(KEY), inference.answered) == ([A, B, LINK], 0)


def test_a_cycle_of_rules_does_not_hold_itself_up():
    inference = inference_of(InferenceGraph((A, B), (), (implies(0, 1), implies(1, 0))))
    inference.decide(A, YES)
    inference.withdraw(A)
    assert inference.labels == {}


def test_a_contradicted_rule_is_distrusted_until_the_slip_is_undone():
    inference = inference_of(rivals([0.5] * 3))
    inference.decide(A, YES)
    inference.decide(B, YES)
    [conflict] = inference.conflicts()
    assert set(conflict.grounds.triples) == {TripleAnswer(0, YES), TripleAnswer(1, YES)}
    assert (inference.distrusted, known(inference), inference.questions(KEY)) == ({0}, {0: True, 1: True}, [C])
    inference.withdraw(B)
    assert (inference.distrusted, inference.conflicts()) == (set(), [])
    assert known(inference) == {0: True, 1: False, 2: False}


def test_every_rule_of_a_contradicted_chain_is_distrusted():
    inference = inference_of(CHAIN)
    inference.decide(A, YES)
    inference.decide(C, NO)
    assert (inference.distrusted, inference.questions(KEY)) == ({0, 1}, [B])


def test_a_rule_waits_for_its_link_and_follows_a_correction():
    inference = inference_of(LINKED)
    inference.decide(A, YES)
    assert inference.label(1) is None
    inference.decide(LINK, 0)
    assert inference.label(1) == Label(YES, 0)
    assert [answer.question for answer in inference.explain(1).grounds.mentions] == [LINK]
    inference.decide(LINK, NEW_ENTITY)
    assert inference.questions(KEY) == [B]


def test_triples_that_contradict_a_rule_prove_its_link_wrong():
    inference = inference_of(LINKED)
    inference.decide(A, YES)
    inference.decide(B, NO)
    assert (inference.outcome(KEY).groups, inference.conflicts()) == ({0: 0, 1: 1}, [])
    inference.withdraw(B)
    assert inference.questions(KEY) == [B, LINK]


def test_a_person_who_confirms_a_disproved_link_beats_the_rule():
    inference = inference_of(LINKED)
    inference.decide(A, YES)
    inference.decide(B, NO)
    inference.decide(LINK, 0)
    assert (inference.outcome(KEY).groups, inference.distrusted) == ({0: 0, 1: 0}, {0})


def test_of_two_links_the_wrong_one_is_known_once_the_other_is_confirmed():
    inference = inference_of(InferenceGraph((A, B), (M0, M1, M2), (implies(0, 1, links=((0, 1), (0, 2))),)))
    inference.decide(A, YES)
    inference.decide(B, NO)
    assert len(inference.questions(KEY)) == 2
    inference.decide(LINK, 0)
    assert inference.outcome(KEY).groups == {0: 0, 1: 0, 2: 2}


def test_an_instance_that_always_holds_proves_nothing():
    inference = inference_of(InferenceGraph((A, B), (), (RuleInstance(0, ((0, True), (1, True)), (1, True)),)))
    inference.decide(A, YES)
    assert inference.questions(KEY) == [B]


def test_a_chain_of_thousands_needs_no_recursion():
    nodes = tuple(map(triple, range(5000)))
    inference = inference_of(InferenceGraph(nodes, (), tuple(implies(n, n + 1) for n in range(4999))))
    inference.decide(A, YES)
    assert len(inference.explain(4999).grounds.steps) == 4999
    inference.withdraw(A)
    assert inference.labels == {}


@pytest.mark.parametrize("seed", range(4))
def test_inference_equals_the_reference_and_is_sound_against_truth_tables(seed):
    rng = random.Random(seed)
    for _ in range(25):
        ig, world = random_case(rng, 5, (3, 3), rules=7, context=0.2)
        inference, possible, answers = inference_of(ig), [row[0] for row in worlds(ig)], {}
        while questions := open_questions(inference, ig):
            question = rng.choice(questions)
            reply = world.reply(question)
            inference.decide(question, reply)
            if isinstance(question, TripleNode):
                answers[question.triple] = reply is YES
            possible = [other for other in possible if other.reply(question) == reply]
            assert known(inference) == closure(ig.instances, answers, same(inference))
            assert all(known(inference).items() <= other.correct.items() for other in possible)
            placed = {m.mention: inference.linking(m.mention).placement(m.mention) for m in ig.mentions}
            pairs = [(a, b) for a in placed for b in range(a) if None not in (placed[a], placed[b])]
            assert all((placed[a] == placed[b]) == (w.thing[a] == w.thing[b]) for w in possible for a, b in pairs)
        assert inference.outcome(KEY)
        assert not inference.conflicts()


@pytest.mark.parametrize("seed", range(4))
def test_any_history_of_slips_corrections_and_withdrawals_leaves_just_what_the_answers_prove(seed):
    rng = random.Random(seed)
    for _ in range(60):
        ig = random_ig(rng, 6, (4, 3), rules=6, context=0.2)
        inference, twin, asked, reported = inference_of(ig), inference_of(ig), [], None
        for _ in range(30):
            question = rng.choice(open_questions(inference, ig) + asked + list(ig.triples[:2]))
            asked = [*asked[-4:], question]
            if isinstance(question, TripleNode):
                reply = rng.choice([YES, YES, NO, NO, UNSURE, None])
            else:
                reply = rng.choice([-2, -1, -1, None, *(2 * [c.mention for c in question.candidates])])
            for book in (inference, twin):
                changes = book.withdraw(question) if reply is None else book.decide(question, reply)
            assert inference.reply(question) == reply

            answers = {n.triple: r for n in ig.triples if (r := inference.reply(n))}
            unsure = {number for number, verdict in answers.items() if verdict is UNSURE}
            usable = [
                instance
                for instance in ig.instances
                if instance.rule not in inference.distrusted
                and not unsure & dict([*instance.body, instance.head]).keys()
            ]
            decided = {number: verdict is YES for number, verdict in answers.items() if number not in unsure}
            assert known(inference) == closure(usable, decided, same(inference))
            for conflict in inference.conflicts():
                assert all(answers[answer.triple] is answer.verdict for answer in conflict.grounds.triples)
                assert all(inference.reply(answer.question) == answer.reply for answer in conflict.grounds.mentions)

            reported = changes.get(KEY, reported)
            assert reported == inference.outcome(KEY) == twin.outcome(KEY)
            assert inference.questions(KEY) == twin.questions(KEY)
            assert bool(inference.questions(KEY)) == (reported is None)
            assert all(inference.reply(question) is None for question in inference.questions(KEY))
