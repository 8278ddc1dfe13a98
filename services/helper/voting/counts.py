"""Votes on a list of facts. Two careful people seldom list exactly the same, so the middle list is taken."""

from collections.abc import Sequence

from ...domain.facts import Facts
from ...domain.questions import Reply
from ...domain.standalone import Selection

LEEWAY = 0.25
"""Two lists are near if their counts differ by one fact, or by this share of the longer."""


def _distance(first: Selection, second: Selection) -> int:
    one, other = Facts.of(first), Facts.of(second)
    return abs(one.had - other.had) + abs(len(one.missing) - len(other.missing))


def near(first: Reply, second: Reply) -> bool:
    if not (isinstance(first, Selection) and isinstance(second, Selection)):
        return first == second
    longer = max(len(reply.ticked) + len(reply.added) for reply in (first, second))
    return _distance(first, second) <= max(1, LEEWAY * longer)


def middle(replies: Sequence[Reply]) -> tuple[Reply, bool]:
    """The list that is nearest to all the others, the earliest of equals; and whether most are near it."""
    lists = [reply for reply in replies if isinstance(reply, Selection)]
    best = min(lists, key=lambda one: sum(_distance(one, other) for other in lists))
    return best, 2 * sum(near(best, other) for other in lists) > len(lists)
