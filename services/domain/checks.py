"""The faults that show in a graph's own files, with no one looking."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from html import escape
from typing import Literal

from .errors import UserError
from .wording import percent

Counted = Literal["triple", "entity", "predicate"]

_PLURALS: dict[Counted, str] = {"triple": "triples", "entity": "entities", "predicate": "predicates"}


@dataclass(frozen=True, slots=True)
class Example:
    name: str
    """An entity, a predicate, or a triple in words."""
    remark: str = ""

    def __str__(self) -> str:
        return f"{self.name}: {self.remark}" if self.remark else self.name


@dataclass(frozen=True, slots=True)
class Finding:
    check: str
    title: str
    explanation: str
    counts: Counted
    count: int
    triples: int
    """Those that it touches."""
    amount: str
    """Both numbers in words."""
    examples: tuple[Example, ...]
    """Those with the most triples."""
    fails: bool = False
    """It is over its limit."""


@dataclass(frozen=True, slots=True)
class CheckReport:
    summary: str
    triples: int
    suspect: int
    """The triples that some finding puts in doubt."""
    findings: tuple[Finding, ...]
    """One for each check that found something."""
    nothing_found: tuple[str, ...]
    """The checks that found nothing."""
    not_run: dict[str, str]
    """The checks that do not apply to this graph, and why."""
    passed: bool = True

    def __str__(self) -> str:
        return "\n".join([self.summary, *(f"{found.title}: {found.amount}" for found in self.findings)])

    def _repr_html_(self) -> str:
        cell = '<td style="text-align: left; vertical-align: top">'
        rows = "".join(
            f"<tr>{cell}<b>{escape(found.title)}</b>{' (fails)' * found.fails}<br>{escape(found.explanation)}</td>"
            f"{cell}{found.amount}</td>{cell}{'<br>'.join(escape(str(each)) for each in found.examples)}</td></tr>"
            for found in self.findings
        )
        return f'<div class="tex2jax_ignore mathjax_ignore"><p>{escape(self.summary)}</p><table>{rows}</table></div>'


def amount(count: int, counts: Counted, triples: int, of_triples: int) -> str:
    def counted(number: int, noun: Counted) -> str:
        return f"{number:,} {noun if number == 1 else _PLURALS[noun]}"

    touched = f"{counted(triples, 'triple')} ({percent(triples / max(1, of_triples))})"
    if counts == "triple":
        return touched
    return f"{counted(count, counts)}, in {touched}" if triples else counted(count, counts)


@dataclass(frozen=True, slots=True)
class Limit:
    """A finding fails if it has more than this."""

    count: float = float("inf")
    share: float = 1.0
    """Of all triples."""

    def exceeded(self, found: Finding, triples: int) -> bool:
        return found.count > self.count or found.triples > self.share * triples


def parse_limits(fail_on: Iterable[str], defaults: Mapping[str, Limit]) -> dict[str, Limit]:
    """Each is `CHECK`, `CHECK=10`, `CHECK=2%`, `any`, `default` or `none`. A later one overrides an earlier."""
    limits: dict[str, Limit] = {}
    for wish in (part.strip() for each in fail_on for part in each.split(",")):
        name, _, most = wish.replace("_", "-").partition("=")
        if name in ("default", "none") and not most:
            limits = dict(defaults) if name == "default" else {}
        elif name == "any" or name in defaults:
            limits |= dict.fromkeys(defaults if name == "any" else [name], _limit(most or "0"))
        else:
            raise UserError(
                f"There is no check {wish[:60]!r}. Name any, default, none or one of: {', '.join(defaults)}."
            )
    return limits


def _limit(most: str) -> Limit:
    number = most.removesuffix("%")
    if number != most and number.replace(".", "", 1).isdecimal():
        return Limit(share=float(number) / 100)
    if most.isdecimal():
        return Limit(count=float(most))
    raise UserError(f"A limit is a count or a share of the triples, such as 10 or 2%, and not {most[:20]!r}.")
