"""Figures in words, the same in the report and the terminal."""

from .comparisons import Figure
from .estimates import Estimate, Stop
from .measures import MEASURES, Measure

NOUNS: dict[Measure, str] = {measure: definition.noun for measure, definition in MEASURES.items()}
STOPS: dict[Stop, str] = {
    "margin": "it reached its margin",
    "budget": "its budget ran out",
    "exhausted": "nothing was left to check",
    "cleaned": "more answers would add little to what can be kept",
    "decided": "the threshold was decided",
    "unattended": "it was unattended, and its judge has stopped",
    "unsure": "people were unsure of nearly everything",
}


def percent(share: float) -> str:
    """Only what is exactly none or all reads as 0% or 100%."""
    return f"{share:.0%}" if share in (0, 1) else f"{min(max(share, 0.001), 0.999):.1%}"


def points(difference: float) -> str:
    return f"{100 * difference:+z.1f}".replace("-", "−")


def in_points(change: Figure) -> str:
    if change.low == change.high:
        return f"exactly {points(change.estimate)} points"
    return f"{points(change.estimate)} points ({points(change.low)} to {points(change.high)})"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours:,} h {minutes} min" if hours else f"{minutes} min"


def with_interval(found: Estimate | None) -> str:
    if found is None or found.estimate is None:
        return "not known yet"
    if found.low is None or found.high is None:
        return f"{percent(found.estimate)} (no interval)"
    if found.low == found.high:
        return f"exactly {percent(found.estimate)}"
    return f"{percent(found.estimate)} ({percent(found.low)} to {percent(found.high)})"


def stated(measure: Measure, found: Estimate | None) -> str:
    """With its interval, and as "at least" if people can miss what it counts."""
    if found and found.comparison:
        return f"{in_points(found.comparison.difference)} from the old graph to the new"
    if found and found.estimate is not None and MEASURES[measure].lower_bound:
        return f"at least {with_interval(found).removeprefix('exactly ')}"
    return with_interval(found)


def time_basis(timed: int, answers: int) -> str:
    """Where a figure for human time comes from."""
    if 0 < timed < answers:
        return f"measured for {timed:,} of {answers:,} answers, and by the cost model for the rest"
    return "as measured" if timed else "by the cost model"
