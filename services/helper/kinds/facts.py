"""Which facts does this stretch of a source state, and which of them does the graph have?"""

from ...domain.cards import FactsCard
from ...domain.errors import UserError
from ...domain.facts import Facts, FactsQuestion, facts_reply
from ...domain.inference_graphs import Verdict
from ...domain.questions import Reply
from ...domain.standalone import Selection
from ..schemas import FactsTask, Judgement
from ..state import HelperState


def task(state: HelperState, id: str, question: FactsQuestion) -> FactsTask:
    return FactsTask(id=id, stretch=_card(state, question))


def reply(state: HelperState, question: FactsQuestion, judgement: Judgement) -> Reply:
    if judgement.verdict is Verdict.UNSURE:
        return Verdict.UNSURE
    if judgement.ticked is None:
        raise UserError(
            "This task is about facts: answer it with `ticked` and `missing`, or with the verdict `unsure`."
        )
    rows = {card.id: row for card, row in zip(_card(state, question).claims, question.claims, strict=True)}
    if strays := [name for name in judgement.ticked if name not in rows]:
        raise UserError(f"{strays[0][:64]!r} is not one of this task's claims. Give another claim in `found`.")
    return facts_reply(map(rows.__getitem__, judgement.ticked), judgement.found or (), judgement.missing or ())


def judgement(state: HelperState, question: FactsQuestion, reply: Reply) -> Judgement:
    if not isinstance(reply, Selection):
        return Judgement(verdict=Verdict.UNSURE)
    facts, shown = Facts.of(reply), zip(_card(state, question).claims, question.claims, strict=True)
    ticked = [card.id for card, row in shown if row in facts.ticked]
    return Judgement(ticked=ticked, found=list(facts.found), missing=list(facts.missing))


def _card(state: HelperState, question: FactsQuestion) -> FactsCard:
    card = state.cards[question.key]
    assert isinstance(card, FactsCard)
    return card
