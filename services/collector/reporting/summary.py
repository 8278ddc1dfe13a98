"""The sentences that open the report: the result, and all that a reader must know before quoting it."""

from collections.abc import Iterator

from ...domain.comparison_wording import comparison_summary
from ...domain.estimates import Estimate
from ...domain.excerpts import short_id
from ...domain.groups import noun as grouping_noun
from ...domain.measures import MEASURES, Measure
from ...domain.plans import Plan
from ...domain.wording import percent, points
from .findings import Findings
from .sections.cleaning import cleaning
from .sections.completeness import f1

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
    estimates: dict[Measure, Estimate] = {
        measure: each for measure in plan.measures if (each := getattr(view, measure))
    }
    clauses = [clause for measure, found in estimates.items() if (clause := _clause(plan, measure, found))]
    none = (
        f"The answers so far give no figure for {name}." if view.answers else f"Nothing in {name} has been judged yet."
    )
    sentences = [f"In {name}, {', and '.join(clauses)}." if clauses else none]
    if pair := plan.population.pair:
        sentences = [comparison_summary(view.triples.comparison if view.triples else None, pair, view.confidence)]
    if both := f1(view.triples, view.completeness):
        sentences.append(f"F1 is {percent(both.estimate)} ({percent(both.low)} to {percent(both.high)}).")
    for measure, found in estimates.items():
        if change := found.change:
            noun = MEASURES[measure].noun.lower()
            sentences.append(
                f"Since the earlier audit, {noun} has changed by {points(change.estimate)} points "
                f"({points(change.low)} to {points(change.high)})."
            )
    if cleaned := cleaning(findings):
        sentences = [cleaned.summary, *(f"Before cleaning, {clause}." for clause in clauses)]
    if view.status != "finished":
        sentences.append(_STANDINGS[view.status])
    else:
        for measure, threshold in plan.thresholds.items():
            if measure in estimates and (decision := estimates[measure].decision):
                which = f" for {MEASURES[measure].noun.lower()}" if len(plan.measures) > 1 else ""
                sentences.append(_DECISIONS[decision].format(f"{100 * threshold:g}%{which}"))
    return " ".join([*sentences, *_caveats(findings)])


def _caveats(findings: Findings) -> Iterator[str]:
    view, retracted = findings.view, findings.state.retracted
    if focus := findings.state.plan.spec.focus:
        yield f"This covers only the triples whose {grouping_noun(focus.by)} is “{short_id(focus.group)}”."
    for measure in findings.state.plan.measures:
        if MEASURES[measure].lower_bound and getattr(view, measure):
            yield "The interval is for what people can find: its lower end holds for all, and its upper end need not."
    if view.stopped_by == "budget" and not findings.state.plan.spec.keep_accuracy:
        aim = "the threshold was decided" if view.thresholds else "it reached its margin"
        yield f"The audit's budget ran out before {aim}."
    if given := len(findings.given):
        yield f"Labels given beforehand settle {given:,} of the triples, and are no evidence about the rest."
    if retracted:
        answers, people = retracted.total(), len(retracted)
        yield (
            f"{answers:,} {'answer' if answers == 1 else 'answers'} by {people:,} "
            f"{'annotator' if people == 1 else 'annotators'} {'was' if answers == 1 else 'were'} retracted."
        )
    if view.conflicts:
        yield f"{view.conflicts:,} {'conflict is' if view.conflicts == 1 else 'conflicts are'} still open."


def _clause(plan: Plan, measure: Measure, found: Estimate) -> str | None:
    definition, confidence = MEASURES[measure], plan.spec.confidence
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
    return f"{'at least ' * definition.lower_bound}{percent(found.estimate)} {definition.clause(plan)} ({basis})"
