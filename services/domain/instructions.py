"""An audit's one question in words: for the screen, the default instructions and the report."""

from .plans import AuditQuestion, Plan

ASKED: dict[AuditQuestion, str] = {"supported": "Does the source support this claim?", "true": "Is this claim true?"}
FOUND: dict[AuditQuestion | None, str] = {"supported": "supported by their source", "true": "true", None: "correct"}
"""Completes "85% of the triples are". None is for an audit that states no question."""

_HOW: dict[AuditQuestion, str] = {
    "supported": (
        "A claim is correct if its source says it or plainly implies it. One that is true but not in its source is "
        "incorrect. The likeliest sentences come first: look through the rest before you reject a claim for want of "
        "support. If there are several passages, any of them may give the support."
    ),
    "true": (
        "A claim is correct if it is true, whether or not a passage beside it says so. Use any passage, what you know "
        "and what you can look up."
    ),
}
_STATEMENTS = "A claim made of several statements is correct only if every one of them is."
_LINKING = "Two names are the same thing if they refer to one person, place or thing, however they are spelt."
_UNSURE = "Choose Unsure only when you cannot tell."


def default_instructions(plan: Plan) -> str:
    """What annotators are told when the owner wrote nothing."""
    lines = [_HOW[stated_question(plan)], _STATEMENTS] if "triples" in plan.measures else []
    return "\n".join([*lines, *[_LINKING] * ("linking" in plan.measures), _UNSURE])


def stated_question(plan: Plan) -> AuditQuestion:
    """What to ask. An audit that was stored without a question asks about sources if it has any."""
    return plan.question or ("supported" if plan.population.has_sources else "true")
