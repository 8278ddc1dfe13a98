"""Why a running audit has no task to give."""

from dataclasses import dataclass
from typing import Literal

Reason = Literal["votes", "splits", "colleagues", "platform", "draws", "paused"]


@dataclass(frozen=True, slots=True)
class Waiting:
    reason: Reason
    message: str
    """What the audit waits for and who can end the wait, in sentences to show as they are."""
