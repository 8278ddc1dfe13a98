"""How many people must agree before a crowd's answer counts."""

from typing import Literal, Self

from pydantic import Field, model_validator

from .errors import UserError
from .plans import AuditSpec, Options

ADMIN = "admin"
"""The name under which the owner's own answers are stored, unless they give another."""
OWNER = "(owner)"
"""The name under which the owner's rulings are stored."""

Authority = Literal["crowd", "trusted", "owner"]
"""A crowd vote needs confirming, a trusted one counts once, and the owner's adjudication overrides all others."""


class ReviewPolicy(Options):
    min_votes: int = Field(2, ge=1, le=15)
    """The fewest crowd votes that settle a question. Unless this is 1, two of them must agree."""
    max_votes: int = Field(5, ge=1, le=15)
    """After this many the leading reply is taken, and the question is listed for the owner if it is still in doubt."""
    certainty: float = Field(0.85, ge=0.5, lt=1)
    """How likely the leading reply must be, given its voters' reliability."""
    gold_share: float = Field(0, ge=0, le=0.5)
    """The share of a crowd annotator's tasks that repeat a question which a trusted person has settled."""

    @model_validator(mode="after")
    def _cap_allows_the_minimum(self) -> Self:
        if self.max_votes < self.min_votes:
            raise ValueError("max_votes must be at least min_votes")
        return self


def check_may_answer(spec: AuditSpec, trusted: bool) -> None:
    """A cleaning's guarantee takes each label as true, and keeps a triple on the strength of its own label."""
    if spec.keep_accuracy and not trusted:
        raise UserError(
            "Only trusted people can answer a cleaning, since its guarantee does not allow for a crowd's wrong labels. "
            "Invite them, or connect the channel, as trusted (--trusted)."
        )
