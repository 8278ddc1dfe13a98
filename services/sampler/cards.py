"""Puts a graph's triples and mentions into words, with the evidence marked."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

import numpy as np

from ..domain.cards import MentionCard, Passage, Span, TripleCard
from ..domain.inference_graphs import NONE
from ..domain.source_pages import PageWanted
from .evidence import claim_terms, rank, sentences
from .passages import Sought, Source

if TYPE_CHECKING:
    from .graph import Graph

SENTENCES_MARKED = 5
"""About 100 words, which fit on a phone's screen with the claim."""
MOST_STATEMENTS_MARKED = 8
TRIPLES_SHOWN = 5
SOURCES_KEPT = 16
"""In memory with their indexes, since the claims of one draw mostly share a source."""


class Cards:
    def __init__(self, graph: "Graph") -> None:
        self._graph = graph
        words = graph.words
        self._source = lru_cache(SOURCES_KEPT)(lambda row: Source(words.source_id[row], words.source_text[row]))

    def triple(self, triple: int) -> TripleCard:
        graph = self._graph
        subject, predicate, object_ = self._claim(triple)
        description, statements = graph.words.description[triple], self._statements(triple)
        names = f"{subject} {object_}"
        claim = claim_terms(names, f"{predicate} {description}")
        shown: list[Passage] = []
        for source in graph.sources(triple):
            sought = [
                self._sought("subject", graph.subject_mention[triple], subject, source),
                self._sought("object", graph.object_mention[triple], object_, source),
            ]
            claim |= claim_terms(" ".join(item.surface for item in sought), "")
            shown += self._passages(source, sought, claim)
        texts = [passage.text for passage in shown]
        evidence = rank(claim, texts, SENTENCES_MARKED)
        if len(statements) > 1:  # each must be checked, so each gets its own best sentence
            own = [rank(claim_terms("", each), texts, 1) for each in statements[:MOST_STATEMENTS_MARKED]]
            firsts = list(dict.fromkeys(found for best in own for found in best))
            evidence = list(dict.fromkeys(firsts + evidence))[: max(SENTENCES_MARKED, len(firsts))]
        return TripleCard(
            id=graph.words.triple_id[triple],
            subject=subject,
            predicate=predicate,
            object=object_,
            description=description or None,
            passages=_marked(shown, evidence),
            statements=tuple(statements) if len(statements) > 1 else (),
        )

    def mention(self, mention: int) -> MentionCard:
        graph = self._graph
        entity, source = graph.entity_label(graph.mention_entity[mention]), int(graph.mention_source[mention])
        sought = self._sought("mention", mention, entity, source)
        shown = () if source == NONE else tuple(self._passages(source, [sought], claim_terms(sought.surface, "")))
        marked = [passage.text[span.start : span.end] for passage in shown for span in passage.spans]
        surface = graph.words.surface[mention] or next(iter(marked), entity)
        triples = () if any(passage.text for passage in shown) else self._triples_of(mention)
        return MentionCard(graph.words.mention_id[mention], surface, entity, shown[:1], triples)

    def page(self, wanted: PageWanted) -> Passage | None:
        """Only sources with enough bytes are compared by id, and few are that long."""
        words = self._graph.words
        for row in np.flatnonzero(np.diff(words.source_text.starts) > wanted.length).tolist():
            if words.source_id[row] == wanted.source and len((source := self._source(row)).text) == wanted.length:
                return replace(source.page(wanted), document=words.source_document[row] or None)
        return None

    def _passages(self, source: int, sought: list[Sought], claim: dict[str, float]) -> list[Passage]:
        document = self._graph.words.source_document[source] or None
        return [replace(passage, document=document) for passage in self._source(source).passages(sought, claim)]

    def _claim(self, triple: int) -> tuple[str, str, str]:
        graph = self._graph
        subject, object_ = graph.entity_label(graph.subject[triple]), graph.entity_label(graph.object[triple])
        return subject, graph.claimed_predicate(triple), object_

    def _statements(self, triple: int) -> list[str]:
        """GraphRAG rewrites the descriptions from several chunks as one paragraph, whose sentences stand for them."""
        statements = self._graph.statements(triple)
        if len(statements) == 1 and len(self._graph.sources(triple)) > 1:
            return [statements[0][start:end] for start, end, _ in sentences(statements[0])]
        return statements

    def _triples_of(self, mention: int) -> tuple[str, ...]:
        """Those that name the mention, or else those of its source that name its entity."""
        graph = self._graph
        source, entity = graph.mention_source[mention], graph.mention_entity[mention]
        if source == NONE:
            found = np.flatnonzero((graph.subject_mention == mention) | (graph.object_mention == mention))
        else:
            rows = graph.by_source.members[slice(*graph.by_source.starts[source : source + 2])]
            found = rows[(graph.subject_mention[rows] == mention) | (graph.object_mention[rows] == mention)]
            if not len(found):
                found = rows[(graph.subject[rows] == entity) | (graph.object[rows] == entity)]
        return tuple(
            ": ".join(filter(None, (" → ".join(filter(None, self._claim(triple))), " ".join(graph.statements(triple)))))
            for triple in found[:TRIPLES_SHOWN].tolist()
        )

    def _sought(self, role: Literal["subject", "object", "mention"], mention: int, name: str, source: int) -> Sought:
        graph = self._graph
        if mention == NONE or graph.mention_source[mention] != source:
            return Sought(role, name)
        start, end = int(graph.mention_start[mention]), int(graph.mention_end[mention])
        return Sought(role, graph.words.surface[mention] or (name if end == NONE else ""), start, end)


def _marked(passages: Sequence[Passage], evidence: list[tuple[int, tuple[int, int]]]) -> tuple[Passage, ...]:
    """The passages with their evidence added after the names, in the order of their best sentences."""
    order = dict.fromkeys([*(number for number, _ in evidence), *range(len(passages))])
    spans = {number: [Span(*place, "evidence") for at, place in evidence if at == number] for number in order}
    return tuple(replace(passages[number], spans=(*passages[number].spans, *spans[number])) for number in order)
