"""Is this entity also in the graph under another name?"""

from ...domain.cards import DuplicateCard
from ...domain.duplicates import DuplicateQuestion
from ...domain.errors import UserError
from ...domain.inference_graphs import Verdict
from ...domain.standalone import Selection
from ..schemas import DuplicateTask, Judgement, Searched
from ..state import HelperState


def task(state: HelperState, id: str, question: DuplicateQuestion) -> DuplicateTask:
    card = _card(state, question)
    return DuplicateTask(id=id, entity=card.entity, candidates=list(card.candidates))


def reply(state: HelperState, question: DuplicateQuestion, judgement: Judgement) -> Selection | Verdict:
    if judgement.verdict is Verdict.UNSURE:
        return Verdict.UNSURE
    if judgement.ticked is None:
        raise UserError("This task is about duplicates: answer it with `ticked`, or with the verdict `unsure`.")
    card = _card(state, question)
    rows = {other.id: row for other, row in zip(card.candidates, question.candidates, strict=True)}
    if strays := [id for id in judgement.ticked if id not in rows]:
        raise UserError(f"{strays[0][:64]!r} is not one of this task's candidates. Give any other in `searched`.")
    searched = {other.id: other.name for other in judgement.searched or ()}
    if card.entity.id in searched:
        raise UserError("An entity is no duplicate of itself.")
    ticked = {rows[id] for id in (*judgement.ticked, *searched) if id in rows}
    return Selection(tuple(sorted(ticked)), tuple(sorted(each for each in searched.items() if each[0] not in rows)))


def judgement(state: HelperState, question: DuplicateQuestion, reply: Selection | Verdict) -> Judgement:
    if isinstance(reply, Verdict):
        return Judgement(verdict=reply)
    shown = zip(_card(state, question).candidates, question.candidates, strict=True)
    searched = [Searched(id=id, name=name) for id, name in reply.added]
    return Judgement(ticked=[other.id for other, row in shown if row in reply.ticked], searched=searched)


def _card(state: HelperState, question: DuplicateQuestion) -> DuplicateCard:
    card = state.cards[question.key]
    assert isinstance(card, DuplicateCard)
    return card
