"""A judge's work and its opinion in words, the same in the API, the report and the terminal."""

from .instructions import FOUND
from .judging import Acceptance, JudgeStatus, Usage
from .plans import Plan
from .wording import percent

_AGAINST = {"pass": "above", "fail": "below", "undecided": "too close to"}
UNCHECKED = "No person has checked it, and a model can be ten points off or more."


def acceptance_in_words(accepts: Acceptance) -> str:
    if accepts.low == accepts.high:
        return f"{percent(accepts.share)} (it judged all {accepts.claims:,})"
    return f"{percent(accepts.share)} ({percent(accepts.low)} to {percent(accepts.high)})"


def usage_in_words(usage: Usage) -> str:
    counts = {"call": usage.calls, "token": usage.tokens, "failure": usage.failed_calls, "cached verdict": usage.cached}
    shown = {noun: count for noun, count in counts.items() if count or noun == "call"}
    return ", ".join(f"{count:,} {noun}{'s' * (count != 1)}" for noun, count in shown.items())


def trouble_in_words(judge: JudgeStatus) -> str | None:
    """Why it gives no more verdicts, or else its latest failure."""
    if judge.state == "capped":
        return "The judge has reached its cap."
    if judge.state == "unreachable":
        return f"The judge is not working. {judge.problem}"
    return judge.problem and f"The judge's latest failure: {judge.problem}"


def opinion_in_words(judge: JudgeStatus, plan: Plan) -> str:
    """The result of an unattended audit."""
    if judge.state == "working":
        return f"The model {judge.model} is forming its opinion. No person is checking it."
    accepts, trouble = judge.accepts, trouble_in_words(judge)
    if not (judge.enough and accepts):
        wanted = judge.judged + judge.without_verdict + judge.pending
        lack = f"The model {judge.model} has no opinion: it judged only {judge.judged:,} of {wanted:,} claims."
        return f"{lack} {trouble}" if trouble else lack
    basis = (
        "it judged them all"
        if accepts.low == accepts.high
        else f"{percent(accepts.low)} to {percent(accepts.high)}, from a sample of {accepts.claims:,}"
    )
    sentences = [
        f"In the opinion of the model {judge.model}, {percent(accepts.share)} of the {plan.population.triples:,} "
        f"triples are {FOUND[plan.question]} ({basis})."
    ]
    if judge.decision and (threshold := plan.threshold("triples")):
        sentences.append(f"That opinion is {_AGAINST[judge.decision]} the threshold of {100 * threshold:g}%.")
    if judge.without_verdict:
        sentences.append(f"It leaves out {judge.without_verdict:,} on which the model gave no verdict.")
    if trouble and judge.state != "ahead":
        sentences.append(trouble)
    return " ".join([*sentences, UNCHECKED])
