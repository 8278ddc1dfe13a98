"""Puts an entity into words: enough to tell which thing it is."""

from dataclasses import replace

from ...domain.cards import DuplicateCard, EntityCard, Passage
from ...domain.duplicates import DuplicateQuestion
from ..graph import Graph
from ..passages import ELLIPSIS
from .index import EntityIndex

FACTS, PASSAGES, DESCRIPTION = 4, 2, 400
"""The most facts, passages and characters of description on a card: about 100 words."""
LINE = 160
"""Characters in a line that says what a thing is."""
AROUND_NAME = 110
"""Characters on each side of a name, so that its passage is about a sentence or two."""
MENTIONS_READ = 200
FOUND = 12
"""The most that one search gives."""


def duplicate_card(graph: Graph, question: DuplicateQuestion) -> DuplicateCard:
    """A candidate is shown in a source that it shares with the entity, if there is one."""
    index, entity = EntityIndex(graph), question.entity
    sources = graph.mention_source[_mentions(graph, entity)].tolist()
    candidates = tuple(entity_card(graph, index, other, sources) for other in question.candidates)
    return DuplicateCard(entity_card(graph, index, entity, sources), candidates)


def entity_card(graph: Graph, index: EntityIndex, entity: int, preferred_sources: list[int]) -> EntityCard:
    mentions, name = _mentions(graph, entity), graph.entity_label(entity)
    wordings = dict.fromkeys(graph.words.surface[mention] for mention in mentions)
    mentions.sort(key=lambda mention: graph.mention_source[mention] not in preferred_sources)
    shown = [passage for mention in mentions[:PASSAGES] for passage in graph.mention_card(mention).passages]
    triples = index.triples(entity)[:FACTS]
    if triples and not mentions:
        shown = [
            _naming(passage, graph.subject[triples[0]] == entity) for passage in graph.triple_card(triples[0]).passages
        ]
    return replace(
        brief_card(graph, entity),
        description=_shortened(graph.words.entity_description[entity], DESCRIPTION) or None,
        aliases=tuple(wording for wording in wordings if wording not in ("", name))[:FACTS],
        facts=tuple(_fact(graph, triple) for triple in triples),
        passages=tuple(_around_name(passage) for passage in shown if passage.spans)[:PASSAGES],
    )


def brief_card(graph: Graph, entity: int, index: EntityIndex | None = None) -> EntityCard:
    """Its name, type and one line, with no source text. Given the index, a fact stands in for a description."""
    words = graph.words
    description = _shortened(words.entity_description[entity], LINE) or None
    facts = tuple(_fact(graph, triple) for triple in index.triples(entity)[:1]) if index and not description else ()
    name, kind = graph.entity_label(entity), words.entity_type[entity] or None
    return EntityCard(graph.entity_name(entity), name, kind, description, facts=facts)


def search_cards(graph: Graph, typed: str) -> list[EntityCard]:
    index = EntityIndex(graph)
    return [brief_card(graph, entity, index) for entity in index.search(typed, FOUND)]


def _mentions(graph: Graph, entity: int) -> list[int]:
    starts, members = graph.by_entity
    return list(members[starts[entity] : starts[entity + 1]][:MENTIONS_READ].tolist())


def _fact(graph: Graph, triple: int) -> str:
    subject, object_ = graph.entity_label(graph.subject[triple]), graph.entity_label(graph.object[triple])
    claim = " → ".join(filter(None, (subject, graph.claimed_predicate(triple), object_)))
    return _shortened(": ".join([claim, *graph.statements(triple)[:1]]), 2 * LINE)


def _naming(passage: Passage, as_subject: bool) -> Passage:
    """A triple's passage with only one of its ends marked."""
    role = "subject" if as_subject else "object"
    return replace(passage, spans=tuple(replace(span, role="mention") for span in passage.spans if span.role == role))


def _around_name(passage: Passage) -> Passage:
    text, name = passage.text, passage.spans[0]
    start, end = max(0, name.start - AROUND_NAME), name.end + AROUND_NAME
    if start:
        start = text.find(" ", start, name.start) + 1 or start
    if end < len(text) and (space := text.rfind(" ", name.end, end)) > 0:
        end = space
    before, after = ELLIPSIS * (start > 0), ELLIPSIS * (end < len(text))
    span = replace(name, start=name.start - start + len(before), end=name.end - start + len(before))
    return replace(passage, text=before + text[start:end].replace("\n", " ") + after, spans=(span,), part=None)


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most].rsplit(" ", 1)[0] + ELLIPSIS
