"""The simulated annotator's answers about facts, from `gold_facts.tsv`."""

from bisect import bisect_left
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ..domain.errors import UserError
from ..domain.facts import FactsQuestion, facts_reply
from ..domain.plans import Plan
from ..domain.standalone import Selection
from ..sampler.graph import Graph
from .gold_files import gold_rows

COLUMNS = ("source", "at", "subject", "predicate", "object", "id")


class GoldFact(NamedTuple):
    at: int
    """Where the stretch that completes it starts."""
    words: str
    claims: frozenset[int]
    """The triples that state it."""


class FactsKey(NamedTuple):
    facts: Mapping[int, list[GoldFact]]
    """By source, in the order of the text."""

    def answer(self, question: FactsQuestion) -> Selection:
        """This annotator never searches, so a fact counts as missing unless its claim is on the task."""
        facts = self.facts.get(question.source, [])
        first, last = (bisect_left(facts, edge, key=lambda fact: fact.at) for edge in (question.start, question.end))
        ticked, found, missing = set[int](), [], []
        for fact in facts[first:last]:
            shown = [claim for claim in question.claims if claim in fact.claims]
            if not shown:
                missing.append(fact.words)
            elif shown[0] in ticked:
                found.append(fact.words)
            else:
                ticked.add(shown[0])
        return facts_reply(ticked, found, missing)

    def truth(self, graph: Graph, plan: Plan) -> float | None:
        had = [bool(fact.claims) for facts in self.facts.values() for fact in facts]
        return sum(had) / len(had) if had else None


def read_facts(folder: Path, graph: Graph) -> FactsKey:
    """A fact that is listed for both of two overlapping chunks is one fact."""
    sources = {name: row for row, name in enumerate(graph.words.source_id.all())}
    claims = list(
        zip(graph.content.tolist(), map(graph.words.description.__getitem__, range(len(graph.content))), strict=True)
    )
    alike: dict[object, set[int]] = {}
    for row, claim in enumerate(claims):
        alike.setdefault(claim, set()).add(row)
    stating = {name: alike[claim] for name, claim in zip(graph.triple_ids(), claims, strict=True)} | {"": set[int]()}
    found: dict[tuple[int, int, str], set[int]] = {}
    for line, (source, at, *parts, triple) in enumerate(gold_rows(folder / "gold_facts.tsv", COLUMNS), 2):
        if source not in sources or triple not in stating or not at.isdecimal():
            raise UserError(
                f"gold_facts.tsv, line {line}: it needs a source and an id of the graph, and a number `at`."
            )
        if (place := graph.corpus.locate(sources[source], int(at))) is None:
            raise UserError(f"gold_facts.tsv, line {line}: the source {source!r} has no text.")
        found.setdefault((*place, " → ".join(parts)), set()).update(stating[triple])
    facts: dict[int, list[GoldFact]] = {}
    for (row, start, words), triples in sorted(found.items()):
        facts.setdefault(row, []).append(GoldFact(start, words, frozenset(triples)))
    return FactsKey(facts)
