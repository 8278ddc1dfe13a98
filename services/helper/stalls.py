"""Keeps a team moving when a colleague is slow or absent, and says why when it cannot.

An estimate rests on the draws in order, so one unanswered draw holds up all that follow. Such a draw is never dropped,
which would bias the estimate: its task goes to someone else, or its votes so far stand as a provisional label.
"""

from collections import Counter
from collections.abc import Iterable

from ..domain.questions import Question
from ..domain.waiting import Waiting
from .state import HelperState

NAMES_SHOWN = 3

PAUSED = Waiting("paused", "The owner has paused the audit. Work goes on when they resume it.")
DRAWING = Waiting("draws", "The server is drawing the next tasks. They come by themselves.")


def overdue_tasks(state: HelperState, annotator: str, now: float, idle: bool) -> list[int]:
    """The colleagues' tasks that this annotator should do instead. A late answer to one still counts."""
    before = now - state.pace.patience if idle else state.pace.lap_began(annotator)
    if before is None:
        return []
    return [
        lease.task
        for lease in state.leases.out.values()
        if lease.at < before
        and not (lease.batch or lease.gold)
        and annotator not in state.review.voters(lease.question)
    ]


def to_set_aside(state: HelperState, annotator: str, now: float, idle: bool) -> list[Question]:
    """The questions on which this annotator has voted, and which no one else is at hand to settle."""
    voting, lap_began = state.voting, state.pace.lap_began(annotator)
    if not voting.sets_aside or (lap_began is None and not idle):
        return []
    reading = {lease.holder for lease in state.leases.out.values() if lease.at > now - state.pace.patience}
    at_work = state.pace.at_work(now) | reading if idle else set()
    found = []
    for vote in voting.unconfirmed.values():
        voters = state.review.voters(vote.question)
        if annotator not in voters or state.inference.settles(vote.question):
            continue
        lapped = lap_began is not None and vote.at < lap_began
        waited = lap_began is not None or len(voters) > 1 or vote.at < now - state.pace.patience
        if lapped or (idle and waited and at_work.issubset(voters)):
            found.append(vote.question)
    return found


def lacks_voters(state: HelperState, question: Question) -> bool:
    """Whether a question could do without its further votes, and everyone at hand has voted on it."""
    voters = state.review.voters(question)
    return state.voting.sets_aside and _has_votes_enough(state, question) and set(state.at_hand).issubset(voters)


def to_set_aside_in_batches(state: HelperState, now: float) -> list[Question]:
    """A platform does not say who is waiting for work, so a question with a single vote waits for its second."""
    return [
        vote.question
        for vote in state.voting.unconfirmed.values()
        if state.voting.sets_aside
        and len(voters := state.review.voters(vote.question)) > 1
        and (vote.at < now - state.pace.patience or set(state.at_hand).issubset(voters))
    ]


def _has_votes_enough(state: HelperState, question: Question) -> bool:
    return bool(state.review.voters(question)) and state.review.basis(question) == "crowd"


def waiting_for(state: HelperState, named: bool) -> Waiting | None:
    """What stands in the way, given that no new question is free. Only the owner's side sees `named` colleagues."""
    voting, leases = state.voting, state.leases
    votes = (*voting.provisional.values(), *voting.unconfirmed.values())
    horizons = state.guidance.horizons
    all_labelled = state.all_drawn and not any(key.number < horizons.get(key.measure, 0) for key in state.open)
    bases = Counter(
        state.review.basis(vote.question)
        for vote in votes
        if (all_labelled or not leases.on(vote.question)) and not state.inference.settles(vote.question)
    )
    review = state.review
    capped = (question for question in review.disputed() if review.decision(question) is not None)
    bases.update(basis for basis in map(review.basis, capped) if basis == "split")
    who = "The owner can invite another annotator or answer them; a trusted answer settles a question at once."
    if bases["unconfirmed"]:
        return Waiting(
            "votes", f"Waiting for another person's vote on {_some(bases['unconfirmed'], 'question')}. {who}"
        )
    only_splits = all_labelled and bases["split"]
    if not only_splits and (people := [lease.holder for lease in leases.out.values() if not lease.batch]):
        held = f"{_some(len(people), 'open task')}, held by {_listed(people) if named else 'colleagues'}"
        return Waiting("colleagues", f"Waiting for {held}. A task that takes too long goes to whoever is free.")
    if leases.out and not only_splits:
        return Waiting(
            "platform",
            f"Waiting for {_some(len(leases.out), 'task')} sent out in a batch. The people there can answer them,"
            " or the owner can close the channel, or cancel the workbook, to take them back.",
        )
    if bases:
        splits = _some(bases["split"] or bases.total(), "question")
        return Waiting(
            "splits",
            f"Waiting for a deciding vote on {splits} on which people disagree."
            " The owner can rule on them under Review, or invite another annotator.",
        )
    return None


def _some(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _listed(names: Iterable[str]) -> str:
    ordered = sorted(set(names))
    others = len(ordered) - NAMES_SHOWN
    return ", ".join(ordered[:NAMES_SHOWN]) + (f" and {others:,} more" if others > 0 else "")
