"""An audit's one question in words: for the screen, the default instructions and the report."""

from .measures import MEASURES
from .measures.triples import FOUND, stated_question
from .plans import AuditQuestion, Plan

__all__ = ["ASKED", "FOUND", "default_instructions", "stated_question"]

ASKED: dict[AuditQuestion, str] = {"supported": "Does the source support this claim?", "true": "Is this claim true?"}
_UNSURE = "Choose Unsure only when you cannot tell."


def default_instructions(plan: Plan) -> str:
    """What annotators are told when the owner wrote nothing."""
    return "\n".join([*(MEASURES[measure].instructions(plan) for measure in plan.measures), _UNSURE])
