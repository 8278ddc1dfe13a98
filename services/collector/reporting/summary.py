"""The sentence that opens the report."""

from ...domain.estimates import Estimate
from ...domain.instructions import FOUND
from ...domain.plans import Plan
from ...domain.wording import percent, points
from ..schemas import EstimateView

_DECISIONS = {
    "pass": "It passes the threshold of {}.",
    "fail": "It fails the threshold of {}.",
    "undecided": "It is too close to the threshold of {} to call, on this evidence.",
}
_STANDINGS = {
    "running": "The audit is still running, so this is provisional.",
    "paused": "The audit is paused, so this is provisional.",
    "cancelled": "The audit was cancelled before its end, so this is provisional.",
}


def summary(name: str, view: EstimateView, plan: Plan) -> str:
    triples = f"of the {plan.population.triples:,} triples are {FOUND[plan.question]}"
    links = "linked pairs of mentions" if plan.spec.linking_unit == "pairs" else "links from an average mention"
    claims = ((view.triples, triples), (view.linking, f"of the {links} are right"))
    clauses = [clause for found, claim in claims if found and (clause := _clause(found, claim, view.confidence))]
    sentences = [f"In {name}, {', and '.join(clauses)}." if clauses else f"Nothing in {name} has been judged yet."]
    for found, noun in ((view.triples, "triple"), (view.linking, "linking")):
        if found and (change := found.change):
            sentences.append(
                f"Since the earlier audit, {noun} accuracy has changed by {points(change.estimate)} points "
                f"({points(change.low)} to {points(change.high)})."
            )
    if view.status != "finished":
        sentences.append(_STANDINGS[view.status])
    elif view.decision and view.threshold:
        sentences.append(_DECISIONS[view.decision].format(f"{100 * view.threshold:g}%"))
    return " ".join(sentences)


def _clause(found: Estimate, claim: str, confidence: float) -> str | None:
    if found.estimate is None:
        return None
    if found.low is None or found.high is None:
        basis = "inferred, with no interval and no guarantee"
    elif found.low == found.high:
        basis = "all were checked"
    else:
        basis = f"between {percent(found.low)} and {percent(found.high)}, with {100 * confidence:g}% confidence"
    if found.unsure and found.unsure.share:
        basis += f"; this leaves out the {percent(found.unsure.share)} that people could not judge"
    return f"{percent(found.estimate)} {claim} ({basis})"
