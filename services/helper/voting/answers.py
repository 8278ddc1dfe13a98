"""From answers to labels: votes are charged and counted, and what they decide is carried through the rules."""

from collections.abc import Iterable
from dataclasses import replace

from ...domain.costs import CostMeter
from ...domain.inference_graphs import TripleNode
from ...domain.messages import Answer, AuditCreated
from ...domain.questions import Question
from ..inference.graphs import Inference
from ..inference.identity import question_key
from .review import Review

Matter = tuple[bool, int]


def matter(question: Question) -> Matter:
    """The triple or mention asked about, whatever the candidates."""
    return (True, question.triple) if isinstance(question, TripleNode) else (False, question.node.mention)


class Voting:
    def __init__(self, created: AuditCreated) -> None:
        plan = created.controls.plan
        self.inference = Inference(plan)
        self.review = Review(created.review)
        self.meter = CostMeter(plan.costs)
        self.standing: dict[tuple[int, str], Answer] = {}
        """The answers that have not been withdrawn, by task and annotator."""
        self.unconfirmed: dict[Matter, Answer] = {}
        """A vote on each question that has votes but no decision, oldest first."""
        self.gold: dict[Matter, Answer] = {}
        """Answers by people who count once, which can test those who do not."""
        self.tested: set[tuple[str, Matter]] = set()
        self._latest: dict[Matter, Answer] = {}
        for question, reply in created.inheritance.answers() if created.inheritance else ():
            self.inference.decide(question, reply)

    def hear(self, answer: Answer) -> None:
        question, about = answer.question, matter(answer.question)
        self.standing[answer.task, answer.annotator] = answer
        earlier_votes = sum(voter != answer.annotator for voter in self.review.voters(question))
        self.meter.charge(question, answer.reply, answer.annotator, earlier_votes)
        if answer.authority != "crowd":
            self.gold[about] = answer
        elif answer.gold and (truth := self.gold.get(about)):
            self.review.known_answer(question, answer.annotator, answer.reply, truth.reply)
            self.tested.add((answer.annotator, about))
            return
        self._latest[about] = answer
        self.review.cast(question, answer.annotator, answer.reply, answer.authority)
        self._follow(question)

    def withdraw(self, annotator: str, tasks: Iterable[int]) -> None:
        answers = [self.standing.pop((task, annotator)) for task in tasks]
        for answer in answers:
            if self.gold.get(matter(answer.question)) is answer:
                del self.gold[matter(answer.question)]
            self.review.retract(answer.question, annotator)
        withdrawn = {question_key(answer.question) for answer in answers}
        for (_, name), other in self.standing.items():  # they may have answered the same question under another task
            if name == annotator and not other.gold and question_key(other.question) in withdrawn:
                self.review.cast(other.question, annotator, other.reply, other.authority)
        self._follow(*(answer.question for answer in answers if matter(answer.question) in self._latest))

    def _follow(self, *voted_on: Question) -> None:
        decisions = self.review.changes()
        if undone := [question for question, reply in decisions if reply is None]:
            self.inference.withdraw(*undone)
        for question, reply in decisions:
            if reply is not None:
                self.inference.decide(question, reply)
        for question in voted_on:
            about = matter(question)
            if self.review.voters(question) and self.review.votes_wanted(question):
                self.unconfirmed[about] = replace(self._latest[about], question=question)
            else:
                self.unconfirmed.pop(about, None)
