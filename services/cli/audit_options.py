"""An audit's settings as command-line flags. One that is not given keeps its default."""

from dataclasses import dataclass
from typing import Annotated, Any

from ..domain.errors import UserError
from .flags import option
from .panels import AUDIT, BUDGET, JUDGE, MEASURES, METHOD

DESIGNS = "auto, srs, twcs, weighted, stratified or kgeval"

_BUDGET = {"max_answers": "answers", "max_seconds": "seconds", "max_money": "money"}
_PRICES = ("hourly_rate", "price_per_answer")
_COSTS = "Seconds for subject, triple, word, new_entity, known_entity or same_source. Repeatable."
_MEASURES = "triples, linking, both (of those), duplicates or completeness. Repeatable."
_FOCUS = "Audit one group of a breakdown alone, such as predicate=bornIn."
_QUESTION = "What makes a triple correct: supported (by its source) or true."
_JUDGE = "A model that reads first, so that people check less. Text goes to OPENAI_BASE_URL, or else to OpenAI."
_UNATTENDED = "Ask no one, and end with the judge's opinion. People can take the audit up later."
_THRESHOLD = "The pass mark: stop as soon as the graph is shown to be above or below it."
_MARGIN = "Stop when the interval is this narrow: 0.05 is ±5%."
_KEEP = "Find the largest part of the graph that is this accurate, such as 0.95."
_BASELINE = "Reuse the answers of this earlier audit: its id, or 'last'."
_CAPS = {"max_judge_calls": "max_calls", "max_judge_tokens": "max_tokens"}
_CONSTANTS = "A design's constant: cluster_size, strata, patience, fewest_strata, seed_set or inferable. Repeatable."


Share = float | None


@dataclass(frozen=True)
class SpecFlags:
    """Those that live and simulated audits share."""

    keep_accuracy: Annotated[Share, option(None, _KEEP, metavar="SHARE")] = None
    margin: Annotated[Share, option(None, _MARGIN, default="0.05", metavar="SHARE")] = None
    threshold: Annotated[Share, option(None, _THRESHOLD, metavar="SHARE")] = None
    measure: Annotated[list[str] | None, option(None, _MEASURES, default="triples and linking", metavar="NAME")] = None
    max_answers: Annotated[int | None, option(BUDGET, "Stop after this many answers.")] = None
    max_seconds: Annotated[float | None, option(BUDGET, "Stop after this much human time.")] = None
    max_money: Annotated[float | None, option(BUDGET, "Stop at this price. Needs one of the next two.")] = None
    hourly_rate: Annotated[float | None, option(BUDGET, "The price of an hour of human time.")] = None
    price_per_answer: Annotated[float | None, option(BUDGET, "The price of one answer.")] = None
    question: Annotated[str | None, option(AUDIT, _QUESTION, default="supported if there is text")] = None
    confidence: Annotated[Share, option(AUDIT, "How often the interval holds the truth.", default="0.95")] = None
    anytime: Annotated[bool, option(AUDIT, "A wider interval that holds whenever you stop.", "--anytime")] = False
    linking_margin: Annotated[Share, option(MEASURES, "In place of --margin, for linking.")] = None
    duplicates_margin: Annotated[Share, option(MEASURES, "The same for duplicates.")] = None
    completeness_margin: Annotated[Share, option(MEASURES, "The same for completeness.")] = None
    linking_threshold: Annotated[Share, option(MEASURES, "Pass only above this linking accuracy.")] = None
    duplicates_threshold: Annotated[Share, option(MEASURES, "Pass only below this share of duplicates.")] = None
    completeness_threshold: Annotated[Share, option(MEASURES, "Pass only above this completeness.")] = None
    linking_unit: Annotated[str | None, option(MEASURES, "pairs, or mentions for B-cubed.", default="pairs")] = None
    cost_model: Annotated[str | None, option(METHOD, "reading, text or entity.", default="by the sources")] = None
    cost: Annotated[list[str] | None, option(METHOD, _COSTS, metavar="NAME=SECONDS")] = None
    design_option: Annotated[list[str] | None, option(METHOD, _CONSTANTS, metavar="NAME=VALUE")] = None

    def given(self) -> dict[str, Any]:
        """In the shape that `POST /v1/audits` takes."""
        given = {name: value for name, value in vars(self).items() if value is not None and value is not False}
        if budget := {_BUDGET.get(flag, flag): given.pop(flag) for flag in (*_BUDGET, *_PRICES) if flag in given}:
            given["budget"] = budget
        if names := [name.strip() for listed in given.pop("measure", ()) for name in listed.split(",")]:
            given["measure"] = names if len(names) > 1 else names[0]
        if pairs := given.pop("cost", None):
            given["costs"] = _named(pairs, "--cost takes NAME=SECONDS, such as triple=12.")
        if pairs := given.pop("design_option", None):
            given["design_options"] = _named(pairs, "--design-option takes NAME=VALUE, such as strata=5.")
        return given


@dataclass(frozen=True)
class AuditFlags(SpecFlags):
    judge: Annotated[str | None, option(None, _JUDGE, metavar="MODEL")] = None
    unattended: Annotated[bool, option(JUDGE, _UNATTENDED, "--unattended")] = False
    max_judge_calls: Annotated[int | None, option(JUDGE, "Call it no more often than this.")] = None
    max_judge_tokens: Annotated[int | None, option(JUDGE, "Start no call that is expected to pass this total.")] = None
    instructions: Annotated[str | None, option(AUDIT, "Shown to annotators, in place of the default.")] = None
    baseline: Annotated[str | None, option(AUDIT, _BASELINE, metavar="AUDIT")] = None
    focus: Annotated[str | None, option(AUDIT, _FOCUS, metavar="BY=GROUP")] = None
    design: Annotated[str | None, option(METHOD, f"{DESIGNS}.", default="auto")] = None
    seed: Annotated[int | None, option(METHOD, "The same seed gives the same draws.", default="random")] = None

    def given(self) -> dict[str, Any]:
        given = super().given()
        caps = {name: given.pop(flag) for flag, name in _CAPS.items() if flag in given}
        if self.focus is not None:
            by, _, group = self.focus.partition("=")
            if not (by and group):
                raise UserError("--focus takes BY=GROUP, such as predicate=bornIn.")
            given["focus"] = {"by": by, "group": group}
        if self.judge is not None:
            given["judge"] = {"model": self.judge, **caps}
        elif caps or self.unattended:
            raise UserError("--unattended and the judge's caps need --judge MODEL.")
        return given

    def settings(self) -> dict[str, Any]:
        """Checked before any work is done."""
        from ..sampler.schemas import NewAudit

        return NewAudit(graph_id="", **self.given()).model_dump(mode="json", exclude_unset=True, exclude={"graph_id"})


TRIPLES_ONLY = (
    *("margin", "confidence", "question", "seed", "instructions", "judge", "max_judge_calls", "max_judge_tokens"),
    *("cost_model", "cost", *_BUDGET, *_PRICES),
)
"""The flags that also apply to a comparison and to a cleaning."""


def _named(pairs: list[str], usage: str) -> dict[str, str]:
    if any("=" not in pair for pair in pairs):
        raise UserError(usage)
    return {name.replace("-", "_"): value for name, value in (pair.split("=", 1) for pair in pairs)}
