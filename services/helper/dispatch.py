"""Which question an annotator gets next.

In order: the rest of their own inference graph; now and then a gold question; a blind second vote; the earliest free
inference graph below the collector's horizon; and last, what they skipped. Nothing is ever dropped for being slow or
unpopular, since that would bias the estimate.
"""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain

from ..domain.draws import DrawKey
from ..domain.inference_graphs import NONE, QuestionKey
from ..domain.questions import Question
from .events import Leased
from .stalls import lacks_voters
from .state import HelperState

WORDS_PER_LEASE = 600
"""Half of the default lease's reading. A task with more words has a longer lease in proportion."""
SET_ASIDE_SHARE = 0.4

Chooser = Callable[[DrawKey], Question | None]
"""Picks the best question of one inference graph."""


@dataclass(frozen=True, slots=True)
class Applicant:
    name: str
    trusted: bool
    batch: bool = False
    lease_seconds: float | None = None
    """Default: the audit's."""

    def speaks_for(self, annotator: str) -> bool:
        """The names of a platform's workers start with its own."""
        return annotator.startswith(self.name) if self.batch else annotator == self.name


def next_lease(state: HelperState, applicant: Applicant, choose: Chooser, now: float) -> Leased | None:
    if state.status != "running" or budget_is_out(state):
        return None
    skipped = state.leases.skipped[applicant.name]
    for avoided in (skipped, set()) if skipped else (skipped,):
        if lease := _find(state, applicant, choose, now, avoided):
            return lease
    if applicant.batch and state.all_drawn:
        for key, question in _second_votes(state, applicant, with_set_aside=True):
            return lease_of(state, applicant, key, question, now)
    return None


def lease_of(
    state: HelperState, applicant: Applicant, key: DrawKey, question: Question, now: float, gold: bool = False
) -> Leased:
    words = getattr(question, "words", 0)
    until = now + (applicant.lease_seconds or state.controls.lease_seconds * max(1, words / WORDS_PER_LEASE))
    task, holder = len(state.leases.tasks), applicant.name
    return Leased(
        task=task, key=key, question=question, holder=holder, at=now, until=until, batch=applicant.batch, gold=gold
    )


def startable(state: HelperState) -> list[DrawKey]:
    """The open inference graphs, the measure furthest from its end first."""
    horizons = state.guidance.horizons
    keys = [key for key in state.open if key.number < horizons.get(key.measure, 0)]
    return sorted(keys, key=lambda key: (key.number / horizons[key.measure], key.measure))


def has_free_question(state: HelperState) -> bool:
    """Whether a question that no one has been asked could go out now."""
    return not budget_is_out(state) and any(
        key in state.untouched or _question(state, key, lambda key: _first_free(state, key), set())
        for key in startable(state)
    )


def _first_free(state: HelperState, key: DrawKey) -> Question | None:
    return next((question for question in state.inference.questions(key) if not _taken(state, question)), None)


def _taken(state: HelperState, question: Question) -> bool:
    return bool(state.leases.on(question)) or question.key in state.voting.unconfirmed


def _find(
    state: HelperState, applicant: Applicant, choose: Chooser, now: float, avoided: set[QuestionKey]
) -> Leased | None:
    keepers, keys = state.leases.keepers(now), startable(state)

    def first_of(candidates: list[DrawKey]) -> Leased | None:
        for key in candidates:
            if question := _question(state, key, choose, avoided):
                return lease_of(state, applicant, key, question, now)
        return None

    if lease := first_of([key for key in keys if keepers.get(key) == applicant.name]):
        return lease
    for key, question in _gold_questions(state, applicant):
        if question.key not in avoided:
            return lease_of(state, applicant, key, question, now, gold=True)
    has_room = not applicant.batch or room_for_set_aside(state, applicant)[0] > 0
    for key, question in _second_votes(state, applicant, with_set_aside=has_room):
        if question.key not in avoided:
            return lease_of(state, applicant, key, question, now)
    return first_of(_by_source(state, applicant, keepers, [key for key in keys if key not in keepers]))


def room_for_set_aside(state: HelperState, applicant: Applicant) -> tuple[int, list[Leased]]:
    """How many more of a batch's tasks may be questions that were set aside, and those that are.

    Perhaps no one there can vote on them, so while there is other work they take only a part of the batch.
    """
    if not (set_aside := {about for about, _ in state.voting.provisional}):
        return 1, []
    held = [lease for lease in state.leases.out.values() if lease.batch and lease.holder == applicant.name]
    waiting = [lease for lease in held if lease.question.key in set_aside]
    return int(SET_ASIDE_SHARE * (len(held) + 1)) - len(waiting), waiting


def _by_source(
    state: HelperState, applicant: Applicant, keepers: dict[DrawKey, str], keys: list[DrawKey]
) -> list[DrawKey]:
    """First those on the source that the annotator has just read, and last those on one that another is reading."""
    if len(keys) < 2 or not state.meter.costs.word:
        return keys

    def source(key: DrawKey) -> int | None:
        return next((node.source for node in state.inference.draws[key].ig.triples if node.words), None)

    own = state.meter.last_source.get(applicant.name, NONE)
    others = {source(key) for key, keeper in keepers.items() if keeper != applicant.name} - {None}
    return sorted(keys, key=lambda key: (source(key) != own, source(key) in others))


def _question(state: HelperState, key: DrawKey, choose: Chooser, avoided: set[QuestionKey]) -> Question | None:
    """While one answer might settle another, an inference graph has one question out at a time."""
    questions, ig = state.inference.questions(key), state.inference.draws[key].ig
    free = [question for question in questions if not _taken(state, question)]
    if len(free) < len(questions) and (ig.instances or ig.mentions):
        return None
    welcome = [question for question in free if question.key not in avoided]
    if len(welcome) < len(questions):
        return welcome[0] if welcome else None
    best = questions[0] if len(questions) == 1 and not ig.instances else choose(key)
    if best is None or _taken(state, best):
        return None
    return welcome[0] if best.key in avoided else best


def _second_votes(state: HelperState, applicant: Applicant, with_set_aside: bool) -> Iterator[tuple[DrawKey, Question]]:
    for vote in chain(state.voting.provisional.values() if with_set_aside else (), state.voting.unconfirmed.values()):
        question = vote.question
        if applicant.name in state.review.voters(question) or (applicant.batch and lacks_voters(state, question)):
            continue
        at_once = 1 if applicant.batch else state.review.votes_wanted(question)  # lest one worker get two of them
        if state.leases.on(question) < at_once and not state.inference.settles(question):
            yield state.leases.tasks[vote.task].key, question


def _gold_questions(state: HelperState, applicant: Applicant) -> Iterator[tuple[DrawKey, Question]]:
    """At moments that the annotator cannot foresee."""
    if applicant.trusted:
        return
    chance = zlib.crc32(f"{state.controls.plan.seed} {applicant.name} {len(state.leases.tasks)}".encode()) / 2**32
    if chance >= state.review.policy.gold_share:
        return
    known = list(state.voting.gold.items())
    start = len(state.leases.tasks) % max(1, len(known))
    seen = {about for name, about in state.voting.tested if applicant.speaks_for(name)}
    for about, answer in known[start:] + known[:start]:
        question = answer.question
        in_the_batch = applicant.batch and state.leases.on(question)
        if about not in seen and not in_the_batch and applicant.name not in state.review.voters(question):
            yield state.leases.tasks[answer.task].key, question


def budget_is_out(state: HelperState) -> bool:
    """Whether the tasks now out would use up the budget."""
    meter, out = state.meter, len(state.leases.out)
    typical = meter.seconds / meter.answers if meter.answers else meter.costs.subject + meter.costs.triple
    return state.controls.plan.spec.budget.used_up(meter.answers + out, meter.seconds + out * typical)
