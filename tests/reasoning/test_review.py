import random

import pytest
from pydantic import ValidationError

from kgaudit.domain.inference_graphs import NONE, MentionNode
from kgaudit.domain.questions import CANNOT_TELL, NEW_ENTITY, MentionQuestion
from kgaudit.domain.review import ReviewPolicy
from kgaudit.helper.voting.review import Review
from tests.reasoning.cases import NO, UNSURE, YES, triple

Q = triple(0)
MENTION = MentionQuestion(MentionNode(2, 0, NONE), (MentionNode(0, 0, NONE), MentionNode(1, 0, NONE)))


def voted(*replies, question=Q, **policy):
    review = Review(ReviewPolicy(**policy))
    for number, reply in enumerate(replies):
        review.cast(question, f"w{number}", reply, "crowd")
    return review


@pytest.mark.parametrize(
    ("question", "replies", "decision", "wanted"),
    [
        (Q, [], None, 2),
        (Q, [YES], None, 1),
        (Q, [YES, YES], YES, 0),
        (Q, [YES, NO], None, 1),
        (Q, [YES, NO, NO], NO, 0),
        (Q, [YES, UNSURE], None, 1),
        (Q, [UNSURE, UNSURE], UNSURE, 0),
        (Q, [UNSURE, NO, NO], NO, 0),
        (MENTION, [0], None, 1),
        (MENTION, [0, 0], 0, 0),
        (MENTION, [0, 1, NEW_ENTITY], None, 1),
        (MENTION, [0, NEW_ENTITY, NEW_ENTITY], NEW_ENTITY, 0),
        (MENTION, [CANNOT_TELL, CANNOT_TELL], CANNOT_TELL, 0),
    ],
)
def test_crowd_votes_need_confirming(question, replies, decision, wanted):
    review = voted(*replies, question=question)
    assert review.decision(question) == decision
    assert review.votes_wanted(question) == wanted


def test_no_one_confirms_their_own_vote():
    review = voted(YES)
    review.cast(triple(0, prediction=0.9), "w0", YES, "crowd")
    assert (review.decision(Q), review.voters(Q), review.agreement()) == (None, ["w0"], None)


def test_at_the_cap_the_leader_is_taken_and_the_owner_is_told():
    review = voted(YES, NO, NO, max_votes=3, certainty=0.99)
    assert (review.decision(Q), review.disputed()) == (NO, [Q])
    review.cast(Q, "boss", YES, "owner")
    assert (review.decision(Q), review.disputed()) == (YES, [])
    review.retract(Q, "boss")
    assert review.decision(Q) == NO


def test_a_split_with_no_one_left_is_listed_and_stays_open():
    review = voted(YES, NO)
    assert review.disputed() == [Q]
    assert (review.decision(Q), review.leading_reply(Q), review.basis(Q)) == (None, YES, "split")


def test_an_open_split_counts_against_both_sides():
    newcomer, split = voted(YES).standings()["w0"], voted(YES, NO).standings()
    assert split["w0"].reliability == split["w1"].reliability < newcomer.reliability


def test_trusted_votes_count_once_and_are_both_kept_if_they_differ():
    review = voted(NO, NO)
    review.cast(Q, "ann", YES, "trusted")
    assert review.decision(Q) == YES
    review.cast(Q, "bob", NO, "trusted")
    assert (review.decision(Q), review.disputed(), review.voters(Q)[2:]) == (YES, [Q], ["ann", "bob"])


def test_retracting_undoes_the_decision_and_the_record():
    review = voted(YES, NO, NO)
    assert review.agreement() == pytest.approx(1 / 3)
    assert review.standings()["w0"].reliability < review.standings()["w1"].reliability
    review.retract(Q, "w2")
    assert (review.decision(Q), review.votes_wanted(Q), review.agreement()) == (None, 1, 0)
    assert review.standings() == voted(YES, NO).standings()


def test_gold_questions_unmask_someone_who_calls_everything_correct():
    review = Review(ReviewPolicy())
    for number in range(1, 101):
        truth = NO if number % 5 == 0 else YES
        review.known_answer(triple(number), "lazy", YES, truth)
        review.known_answer(triple(number), "idle", YES, truth)
        review.known_answer(triple(number), "keen", truth, truth)
    lazy = review.standings()["lazy"]
    assert (lazy.known_answers, lazy.known_answers_right, review.decision(Q)) == (100, 80, None)
    review.cast(Q, "lazy", YES, "crowd")
    review.cast(Q, "idle", YES, "crowd")
    review.cast(Q, "keen", NO, "crowd")
    assert review.decision(Q) is None
    review.cast(Q, "new", NO, "crowd")
    assert review.decision(Q) == NO
    for number in range(1, 101):
        review.retract(triple(number), "lazy")
    assert review.standings()["lazy"].known_answers == 0


def test_learnt_reliability_makes_fewer_errors_than_a_majority_of_three():
    rng, review = random.Random(0), Review(ReviewPolicy())
    skill = {f"w{number}": 0.95 if number < 5 else 0.55 for number in range(10)}
    errors = majority_errors = 0
    for number in range(2000):
        question, (truth, other) = triple(number), rng.sample([YES, NO], 2)
        votes = [(name, truth if rng.random() < skill[name] else other) for name in rng.sample(list(skill), 5)]
        majority_errors += [reply for _, reply in votes[:3]].count(truth) < 2
        while review.votes_wanted(question):
            review.cast(question, *votes.pop(), "crowd")
        errors += review.decision(question) != truth
    assert errors < 0.7 * majority_errors
    ranking = sorted(skill, key=lambda name: review.standings()[name].reliability)
    assert set(ranking[5:]) == {f"w{number}" for number in range(5)}


def test_learning_reliability_does_not_drift_towards_one_reply():
    rng, review, excess = random.Random(1), Review(ReviewPolicy()), 0
    for number in range(3000):
        question, (truth, other) = triple(number), (YES, NO) if rng.random() < 0.85 else (NO, YES)
        names = rng.sample("abcdefgh", 5)
        while review.votes_wanted(question):
            review.cast(question, names.pop(), truth if rng.random() < 0.93 else other, "crowd")
        excess += (review.decision(question) == YES) - (truth is YES)
    assert abs(excess) < 0.015 * 3000


def test_a_cap_below_the_minimum_is_refused():
    with pytest.raises(ValidationError, match="max_votes"):
        ReviewPolicy(min_votes=3, max_votes=2)


def test_a_crowd_that_often_splits_needs_a_lead_of_two():
    review, decisions = Review(ReviewPolicy(), measures_errors=True), []
    for row in range(10):
        question = Q._replace(triple=row)
        for voter, reply in enumerate((YES, NO, YES)):
            review.cast(question, f"w{row}.{voter}", reply, "crowd")
        decisions.append(review.decision(question))
    assert (decisions[0], decisions[-1], review.disputed()) == (YES, None, [])
    review.cast(question, "fourth", YES, "crowd")
    assert review.decision(question) == YES
