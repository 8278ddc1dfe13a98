"""From answers to labels: votes are charged and counted, and what they decide is carried through the rules."""

from collections.abc import Iterable
from dataclasses import replace

from ...domain.costs import CostMeter
from ...domain.inference_graphs import QuestionKey
from ...domain.messages import Answer, AuditCreated
from ...domain.questions import Question, Reply
from ..inference.graphs import Changes, Inference
from .review import Review, ballot_key


class Voting:
    def __init__(self, created: AuditCreated) -> None:
        plan = created.controls.plan
        self.inference = Inference(plan)
        self.review = Review(created.review)
        self.meter = CostMeter(plan.costs)
        self.standing: dict[tuple[int, str], Answer] = {}
        """The answers that have not been withdrawn, by task and annotator."""
        self.unconfirmed: dict[QuestionKey, Answer] = {}
        """A vote on each question that has votes but no decision, oldest first."""
        self.gold: dict[QuestionKey, Answer] = {}
        """Answers by people who count once, which can test those who do not."""
        self.tested: set[tuple[str, QuestionKey]] = set()
        self._latest: dict[QuestionKey, Answer] = {}
        for question, reply in created.inheritance.answers() if created.inheritance else ():
            self.inference.decide(question, reply)

    def count(self, answer: Answer) -> Changes:
        question, about = answer.question, answer.question.key
        self.standing[answer.task, answer.annotator] = answer
        earlier_votes = sum(voter != answer.annotator for voter in self.review.voters(question))
        self.meter.charge(question, answer.reply, answer.annotator, earlier_votes)
        if answer.authority != "crowd":
            self.gold[about] = answer
        elif answer.gold and (truth := self.gold.get(about)):
            self.review.known_answer(question, answer.annotator, answer.reply, truth.reply)
            self.tested.add((answer.annotator, about))
            return {}
        self._latest[about] = answer
        before = self.review.decision(question)
        self.review.cast(question, answer.annotator, answer.reply, answer.authority)
        return self._follow({question: before})

    def withdraw(self, annotator: str, tasks: Iterable[int]) -> Changes:
        answers = [self.standing.pop((task, annotator)) for task in tasks]
        voted_on = [answer.question for answer in answers if answer.question.key in self._latest]
        before = {question: self.review.decision(question) for question in voted_on}
        for answer in answers:
            if self.gold.get(answer.question.key) is answer:
                del self.gold[answer.question.key]
            self.review.retract(answer.question, annotator)
        withdrawn = {ballot_key(answer.question) for answer in answers}
        for (_, name), other in self.standing.items():  # they may have answered the same question under another task
            if name == annotator and not other.gold and ballot_key(other.question) in withdrawn:
                self.review.cast(other.question, annotator, other.reply, other.authority)
        return self._follow(before)

    def _follow(self, before: dict[Question, Reply | None]) -> Changes:
        """Pass on to inference each decision that differs from what it was before the votes changed."""
        review, undone, changes = self.review, [], Changes()
        decided: list[tuple[Question, Reply]] = []
        for question, earlier in before.items():
            decision = review.decision(question)
            if decision is None and review.voters(question):
                self.unconfirmed[question.key] = replace(self._latest[question.key], question=question)
            else:
                self.unconfirmed.pop(question.key, None)
            if decision is None and earlier is not None:
                undone.append(question)
            elif decision is not None and decision != earlier:
                decided.append((question, decision))
        if undone:
            changes |= self.inference.withdraw(*undone)
        for question, decision in decided:
            changes |= self.inference.decide(question, decision)
        return changes
