"""From answers to labels: votes are charged and counted, and what they decide is carried through the rules."""

from collections.abc import Iterable
from dataclasses import replace

from ...domain.costs import CostMeter
from ...domain.inference_graphs import QuestionKey
from ...domain.messages import Answer, AuditCreated
from ...domain.questions import Question, Reply
from ..inference.graphs import Changes, Inference
from .review import BallotKey, Review, ballot_key


class Voting:
    def __init__(self, created: AuditCreated) -> None:
        plan = created.controls.plan
        self.inference = Inference(plan)
        self._measures_errors = plan.method > 1 and created.review.min_votes > 1
        self.review = Review(created.review, self._measures_errors)
        self.meter = CostMeter(plan.costs)
        self.standing: dict[tuple[int, str], Answer] = {}
        """The answers that have not been withdrawn, by task and annotator."""
        self.unconfirmed: dict[QuestionKey, Answer] = {}
        """The latest vote on each question that has votes but no label, oldest first."""
        self.provisional: dict[BallotKey, Answer] = {}
        """The same for those set aside: they still want votes, and until then the leading reply is the label."""
        self.gold: dict[QuestionKey, Answer] = {}
        """Answers by people who count once, which can test those who do not."""
        self.tested: set[tuple[str, QuestionKey]] = set()
        self.sets_aside = plan.method > 1
        """An audit stored by release 0.1.0 takes labels at their word, so it must not be given provisional ones."""
        self._tallying = False
        self._tests: dict[QuestionKey, list[Answer]] = {}
        self._latest: dict[QuestionKey, Answer] = {}
        self._labels: dict[BallotKey, Reply] = {}
        """What inference has been told."""
        for question, reply in created.earlier.answers() if created.earlier else ():
            self.inference.decide(question, reply)
        for node, verdict in created.given.labels if created.given else ():
            self.inference.decide(node, verdict)

    def count(self, answer: Answer) -> Changes:
        question, about = answer.question, answer.question.key
        self.standing[answer.task, answer.annotator] = answer
        earlier_votes = sum(voter != answer.annotator for voter in self.review.voters(question))
        self.meter.charge(question, answer.reply, answer.annotator, earlier_votes, answer.seconds)
        if answer.authority != "crowd":
            self.gold[about] = answer
            self._mark_tests_again(about)
        else:
            self._tallying = self._measures_errors
            if answer.gold and about in self.gold:
                self._tests.setdefault(about, []).append(answer)
                self.tested.add((answer.annotator, about))
                self.review.known_answer(question, answer.annotator, answer.reply, self.gold[about].reply)
                return self._tally([question])
        self._cast(answer)
        return self._follow([question])

    def withdraw(self, annotator: str, tasks: Iterable[int]) -> Changes:
        answers = [self.standing.pop((task, annotator)) for task in tasks]
        untested = set()
        for answer in answers:
            about = answer.question.key
            if self.gold.get(about) is answer:
                del self.gold[about]
                untested.add(about)
            if answer in self._tests.get(about, ()):
                self._tests[about].remove(answer)
            self.review.retract(answer.question, annotator)
        withdrawn = {ballot_key(answer.question) for answer in answers}
        for (_, name), other in self.standing.items():  # they may have answered the same question under another task
            if name == annotator and not other.gold and ballot_key(other.question) in withdrawn:
                self.review.cast(other.question, annotator, other.reply, other.authority)
            if self.sets_aside and other.authority != "crowd" and other.question.key in untested:
                self.gold[other.question.key] = other
        changed = [answer.question for answer in answers if answer.question.key in self._latest]
        if self.sets_aside:
            for about in sorted(untested):
                self._mark_tests_again(about)
            changed += self.review.recount_undecided()
        return self._follow(changed)

    def set_aside(self, questions: Iterable[Question]) -> Changes:
        """Label these questions by their votes so far, until more come."""
        questions = list(questions)
        for question in questions:
            self.provisional[ballot_key(question)] = self.unconfirmed.pop(question.key)
        return self._follow(questions)

    def _cast(self, answer: Answer) -> None:
        self._latest[answer.question.key] = answer
        self.review.cast(answer.question, answer.annotator, answer.reply, answer.authority)

    def _mark_tests_again(self, about: QuestionKey) -> None:
        """The right answer to a gold question has changed. If there is none now, its answers are plain votes."""
        if not (self.sets_aside and about in self._tests):
            return
        truth = self.gold.get(about)
        for test in self._tests[about] if truth else self._tests.pop(about):
            self.review.retract(test.question, test.annotator)
            if truth:
                self.review.known_answer(test.question, test.annotator, test.reply, truth.reply)
            else:
                self._cast(test)

    def _follow(self, questions: list[Question]) -> Changes:
        """Pass on to inference each label that differs from what it was last told."""
        undone, changes = [], Changes()
        decided: list[tuple[Question, Reply]] = []
        for question in questions:
            ballot, label = ballot_key(question), self._label(question)
            if label is None and self._labels.pop(ballot, None) is not None:
                undone.append(question)
            elif label is not None and label != self._labels.get(ballot):
                self._labels[ballot] = label
                decided.append((question, label))
        if undone:
            changes |= self.inference.withdraw(*undone)
        for question, label in decided:
            changes |= self.inference.decide(question, label)
        return changes | self._tally(questions) if self._tallying else changes

    def _label(self, question: Question) -> Reply | None:
        """The decision or the provisional label. Also files the question as waiting for votes, or as not."""
        decision = self.review.decision(question)
        if decision is not None or not self.review.voters(question):
            self.unconfirmed.pop(question.key, None)
            if self.provisional:
                self.provisional.pop(ballot_key(question), None)
            return decision
        latest = replace(self._latest[question.key], question=question)
        if ballot_key(question) not in self.provisional:
            self.unconfirmed[question.key] = latest
            return None
        self.provisional[ballot_key(question)] = latest
        return self.review.leading_reply(question)

    def _tally(self, questions: list[Question]) -> Changes:
        if not self._tallying:
            return {}
        tallies = {
            question.key: self.review.tallies(question.key, self._labels, self._tests.get(question.key, []))
            for question in questions
        }
        return self.inference.tally(tallies)
