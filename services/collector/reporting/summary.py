"""The sentences that open the report: the result, and all that a reader must know before quoting it."""

from collections.abc import Iterator

from ...domain.estimates import Estimate
from ...domain.instructions import FOUND
from ...domain.wording import percent, points
from .findings import Findings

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


def summary(findings: Findings) -> str:
    name, view, plan = findings.state.controls.name, findings.view, findings.state.plan
    if view.opinion:
        return view.opinion if view.status == "finished" else f"{view.opinion} {_STANDINGS[view.status]}"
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
    return " ".join([*sentences, *_caveats(findings)])


def _caveats(findings: Findings) -> Iterator[str]:
    view, retracted = findings.view, findings.state.retracted
    if view.stopped_by == "budget":
        aim = "the threshold was decided" if view.threshold else "it reached its margin"
        yield f"The audit's budget ran out before {aim}."
    if retracted:
        answers, people = retracted.total(), len(retracted)
        yield (
            f"{answers:,} {'answer' if answers == 1 else 'answers'} by {people:,} "
            f"{'annotator' if people == 1 else 'annotators'} {'was' if answers == 1 else 'were'} retracted."
        )
    if view.conflicts:
        yield f"{view.conflicts:,} {'conflict is' if view.conflicts == 1 else 'conflicts are'} still open."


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
