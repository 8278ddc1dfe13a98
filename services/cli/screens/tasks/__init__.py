"""Each kind of task on a terminal."""

from collections.abc import Callable
from typing import Any

from ....client import Client
from ....helper.schemas import Judgement
from . import duplicate, facts, mention, triple

ASK: dict[str, Callable[[Any, Client], Judgement | str]] = {
    "triple": triple.ask,
    "mention": mention.ask,
    "duplicate": duplicate.ask,
    "facts": facts.ask,
}
"""Shows a task, and returns the answer or one of the usual keys."""
