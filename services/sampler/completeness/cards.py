"""Puts a stretch, its claims and the graph's idea of a fact into words."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from ...domain.cards import FactsCard, Passage, Span, TripleCard
from ...domain.facts import FactsQuestion
from ..evidence import sentences, terms
from ..graph import Graph
from ..passages import CONTEXT, ELLIPSIS

LOOKING_BACK = 8_000
"""Characters before the stretch that a task holds: all of a usual chunk, to see whom a pronoun means."""
MOST_LISTED = 150
"""Predicates or types. A graph with more has no fixed list of them, and the commonest serve as examples."""
EXAMPLES = 12
REUSED = 3
"""Nor has it one if its predicates are used fewer times each than this."""
ROWS_READ = 5_000


def facts_card(graph: Graph, question: FactsQuestion) -> FactsCard:
    words, source = graph.words, question.source
    text = words.source_text[source]
    start, end = max(0, question.start - LOOKING_BACK), min(len(text), question.end + CONTEXT)
    shift = len(ELLIPSIS) * (start > 0) - start
    passage = Passage(
        words.source_id[source],
        ELLIPSIS * (start > 0) + text[start:end] + ELLIPSIS * (end < len(text)),
        (Span(question.start + shift, question.end + shift, "evidence"),),
        (start, end, len(text)) if end - start < len(text) else None,
        words.source_document[source] or None,
    )
    context = next(each.context for each in graph.corpus.layout(source).stretches if each.start == question.start)
    claims = claim_cards(graph, question.claims, text[question.start : question.end])
    return FactsCard(str(question.place), passage, max(start, context) + shift, claims)


def claim_cards(graph: Graph, claims: Iterable[int], text: str) -> tuple[TripleCard, ...]:
    """A long description is cut into its sentences, with the nearest to the text first."""
    sought = terms(text)

    def card(claim: int) -> TripleCard:
        parts = {line[start:end]: own for line in graph.statements(claim) for start, end, own in sentences(line)}
        statements = tuple(sorted(parts, key=lambda part: -len(parts[part] & sought) / (len(parts[part]) + 1) ** 0.5))
        return TripleCard(
            id=graph.words.triple_id[claim],
            subject=graph.entity_label(graph.subject[claim]),
            predicate=graph.claimed_predicate(claim),
            object=graph.entity_label(graph.object[claim]),
            description=statements[0] if statements else None,
            statements=statements if len(statements) > 1 else (),
        )

    return tuple(map(card, claims))


def fact_scope(graph: Graph) -> str:
    """What counts as a fact, by the graph's own predicates and entity types."""
    uses = np.bincount(graph.predicate)
    common = np.argsort(-uses, kind="stable")[: min(MOST_LISTED, np.count_nonzero(uses))].tolist()
    predicates = list(dict.fromkeys(filter(None, map(graph.predicate_label, common))))
    if not predicates:
        said = "A fact is any relationship that the text states between two particular things."
    elif np.count_nonzero(uses) <= min(MOST_LISTED, len(graph.predicate) / REUSED):
        said = f"A fact links two things by one of these relations: {'; '.join(sorted(predicates, key=str.casefold))}."
    else:
        said = f"A fact is any relationship between two particular things, such as: {'; '.join(predicates[:EXAMPLES])}."
    types = _types(graph)
    if len(types) > MOST_LISTED:
        return f"{said} The things are of kinds such as: {', '.join(types[:EXAMPLES])}."
    return f"{said} The things are of these kinds: {', '.join(types)}." if types else said


def _types(graph: Graph) -> list[str]:
    """The commonest first. One that is rare and reads like a sentence is an extractor's slip."""
    entities = len(graph.by_subject.starts) - 1
    read = range(0, entities, max(1, entities // ROWS_READ))
    counts = Counter(graph.words.entity_type[entity].strip().lower() for entity in read)
    named = (name for name, count in counts.most_common() if count >= REUSED or re.fullmatch(r"[\w /-]{1,30}", name))
    return [name for name in named if name not in ("", "unknown")]
