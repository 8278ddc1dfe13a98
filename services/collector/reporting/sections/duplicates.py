"""The duplicates that people confirmed."""

from ....domain.cards import EntityCard
from ..findings import Findings
from ..schemas import Duplicate


def duplicates(findings: Findings) -> list[Duplicate]:
    """An entity is left out if an earlier row already names it and all of its duplicates."""
    found: list[Duplicate] = []
    listed: dict[str, set[str]] = {}
    for question, card, reply in findings.settled("duplicates"):
        if reply and not reply.empty:
            shown = zip(question.candidates, card.candidates, strict=True)
            same = [other for row, other in shown if row in reply.ticked] + [
                EntityCard(id, name) for id, name in reply.added
            ]
            ids = {card.entity.id, *(other.id for other in same)}
            if not ids <= listed.get(card.entity.id, set()):
                found.append(Duplicate(entity=card.entity, same_as=same))
                listed |= dict.fromkeys(ids, ids)
    return found
