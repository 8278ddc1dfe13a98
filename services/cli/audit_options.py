"""An audit's settings as command-line flags. One that is not given keeps its default."""

from dataclasses import dataclass
from typing import Annotated, Any

import typer

from ..domain.errors import UserError

DESIGNS = "auto, srs, twcs, weighted, stratified or kgeval"

_BUDGET = {"max_answers": "answers", "max_seconds": "seconds", "max_money": "money"}
_PRICES = ("hourly_rate", "price_per_answer")
_COSTS = "Seconds for subject, triple, word, new_entity, known_entity or same_source. Repeatable."
_MEASURES = "triples, linking, both of those, duplicates or completeness. Repeatable."
_FOCUS = "Audit one group of a breakdown alone, such as predicate=bornIn."
_QUESTION = "What makes a triple correct: supported (by its source) or true."
_JUDGE = "A model that reads first, so that people check less. Text goes to OPENAI_BASE_URL, or else to OpenAI."
_UNATTENDED = "Ask no one, and end with the judge's opinion. People can take the audit up later."
_CAPS = {"max_judge_calls": "max_calls", "max_judge_tokens": "max_tokens"}
_CONSTANTS = "cluster_size, strata, patience, fewest_strata, seed_set or inferable. Repeatable."


def audit_flag(text: str, *names: str, default: str | bool = False, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=text, show_default=default, metavar=metavar, rich_help_panel="The audit")


def _spending(text: str, default: str | bool = False, metavar: str | None = None) -> Any:
    return typer.Option(help=text, show_default=default, metavar=metavar, rich_help_panel="Costs and budget")


def _judging(text: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=text, show_default=False, metavar=metavar, rich_help_panel="A model as judge")


@dataclass(frozen=True)
class SpecFlags:
    """Those that live and simulated audits share."""

    margin: Annotated[float | None, audit_flag("Half the interval's width at the end.", default="0.05")] = None
    linking_margin: Annotated[float | None, audit_flag("The same for linking.", default="the margin")] = None
    duplicates_margin: Annotated[float | None, audit_flag("The same for duplicates.", default="the margin")] = None
    completeness_margin: Annotated[float | None, audit_flag("The same for completeness.", default="the margin")] = None
    confidence: Annotated[float | None, audit_flag("How often the interval holds the truth.", default="0.95")] = None
    measure: Annotated[list[str] | None, audit_flag(_MEASURES, default="triples and linking")] = None
    question: Annotated[str | None, audit_flag(_QUESTION, default="supported if there is text")] = None
    linking_unit: Annotated[str | None, audit_flag("pairs, or mentions for B-cubed.", default="pairs")] = None
    threshold: Annotated[float | None, audit_flag("Pass or fail the first measure against this.")] = None
    linking_threshold: Annotated[float | None, audit_flag("The same for linking.")] = None
    duplicates_threshold: Annotated[float | None, audit_flag("Pass only below this share of duplicates.")] = None
    completeness_threshold: Annotated[float | None, audit_flag("Pass only above this completeness.")] = None
    keep_accuracy: Annotated[float | None, audit_flag("Find the largest part that is this accurate.")] = None
    anytime: Annotated[bool, audit_flag("A wider interval that holds whenever you stop.", "--anytime")] = False
    design_option: Annotated[list[str] | None, audit_flag(_CONSTANTS, metavar="NAME=VALUE")] = None
    cost_model: Annotated[str | None, _spending("reading, text or entity.", default="by the sources")] = None
    cost: Annotated[list[str] | None, _spending(_COSTS, metavar="NAME=SECONDS")] = None
    max_answers: Annotated[int | None, _spending("Stop after this many answers.")] = None
    max_seconds: Annotated[float | None, _spending("Stop after this much human time.")] = None
    max_money: Annotated[float | None, _spending("Stop at this price. Needs one of the next two.")] = None
    hourly_rate: Annotated[float | None, _spending("The price of an hour of human time.")] = None
    price_per_answer: Annotated[float | None, _spending("The price of one answer.")] = None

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
    design: Annotated[str | None, audit_flag(f"{DESIGNS}.", default="auto")] = None
    seed: Annotated[int | None, audit_flag("Of the draws.", default="random")] = None
    baseline: Annotated[str | None, audit_flag("Reuse this earlier audit: its id, or 'last'.", metavar="AUDIT")] = None
    focus: Annotated[str | None, audit_flag(_FOCUS, metavar="BY=GROUP")] = None
    instructions: Annotated[str | None, audit_flag("Shown to annotators.")] = None
    judge: Annotated[str | None, _judging(_JUDGE, metavar="MODEL")] = None
    max_judge_calls: Annotated[int | None, _judging("Call it no more often than this.")] = None
    max_judge_tokens: Annotated[int | None, _judging("Start no call that is expected to pass this total.")] = None
    unattended: Annotated[bool, _judging(_UNATTENDED, "--unattended")] = False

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


def _named(pairs: list[str], usage: str) -> dict[str, str]:
    if any("=" not in pair for pair in pairs):
        raise UserError(usage)
    return {name.replace("-", "_"): value for name, value in (pair.split("=", 1) for pair in pairs)}
