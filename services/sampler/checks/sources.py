"""Checks of names against the text that they are said to come from."""

from collections import Counter
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ...domain.checks import Limit
from ...domain.inference_graphs import NONE
from ..columns import Strings
from ..graph import Graph
from .check import Check, Flags, Found, NotApplicable, Numbers
from .stems import SHORTEST_WORD, Stems, occurring, stems_of

MOST_ABSENT = 0.5
FEWEST_NAMES = 20
"""If more than this share of at least this many names is absent, they are ids or translations, and not faults."""
GRAMMAR = 0.004
"""A short word that is this share of the text, as "the" and "und" are, is no sign of a name that has it."""
FEWEST_USES = 3
SAMPLE_BYTES = 200_000


class Sightings(NamedTuple):
    nowhere: Flags
    """For each entity: it was looked for, and is in none of the sources of its triples and mentions."""
    elsewhere: Numbers
    """For each triple, an end that other sources name and its own do not, or NONE."""


_latest: WeakKeyDictionary[Graph, Sightings] = WeakKeyDictionary()
"""Two checks share one reading of the text. The second takes it out."""


def _sightings(graph: Graph) -> Sightings:
    texts, entities = graph.words.source_text, len(graph.by_subject.starts) - 1
    if not len(texts.packed):
        raise NotApplicable("The graph has no source text.")
    has_text = np.append(np.diff(texts.starts) > 1, False)  # the last is for NONE
    stems = _name_stems(graph, entities)
    triples = np.concatenate((np.arange(graph.population.triples, dtype=np.int32), graph.citing_triple))
    sources = np.concatenate((graph.source, graph.cited_source))
    unread = np.zeros(graph.population.triples, np.bool_)
    unread[triples[~has_text[sources]]] = True
    triples, sources = triples[has_text[sources]], sources[has_text[sources]]
    ends = np.column_stack((graph.subject[triples], graph.object[triples]))
    found = occurring(stems, ends.ravel(), texts, np.repeat(sources, 2)).reshape(-1, 2)

    seen, worded = _seen_in_mentions(graph, stems, has_text)
    sought = np.zeros(entities, np.bool_)
    seen[ends[found]] = sought[ends] = True
    sought &= np.diff(stems.starts) > 0
    sought[graph.subject[unread]] = sought[graph.object[unread]] = False
    nowhere = sought & ~seen
    if sought.sum() >= FEWEST_NAMES and nowhere.sum() > MOST_ABSENT * sought.sum():
        raise NotApplicable("Most names are not in the text, so they seem to be ids or in another language.")
    elsewhere = np.full(graph.population.triples, NONE, np.int32)
    for side, end in ((1, graph.object), (0, graph.subject)):
        lacking = (sought & seen & ~worded)[end]
        lacking[triples[found[:, side]]] = False
        elsewhere[lacking] = end[lacking]
    return Sightings(nowhere, elsewhere)


def _name_stems(graph: Graph, entities: int) -> Stems:
    """Of an entity's label, or of its name if it has none."""
    words = graph.words
    names = words.entity_label.or_else(words.entity_name, entities)
    sample = words.source_text.packed[:SAMPLE_BYTES].tobytes().decode(errors="ignore").split()
    least = max(FEWEST_USES, GRAMMAR * len(sample))
    grammar = [word for word, uses in Counter(sample).items() if uses >= least and len(word) == SHORTEST_WORD]
    grammar = [word for word in grammar if word.islower()]
    return stems_of(names, entities).without(stems_of(Strings.of(grammar), len(grammar)))


def _seen_in_mentions(graph: Graph, stems: Stems, has_text: Flags) -> tuple[Flags, Flags]:
    """For each entity: whether the text bears out a mention of it, and whether its mentions have words of their own."""
    seen, worded = np.zeros((2, len(stems.starts) - 1), np.bool_)
    if count := graph.population.mentions:
        surfaces, texts = stems_of(graph.words.surface, count), graph.words.source_text
        mentions = np.flatnonzero(has_text[graph.mention_source])
        entity, source = graph.mention_entity[mentions], graph.mention_source[mentions]
        has_surface = graph.words.surface.lengths(mentions) > 0
        placed = graph.mention_end[mentions] != NONE
        unsearchable = has_surface & (np.diff(surfaces.starts)[mentions] == 0)
        seen[entity[placed | unsearchable]] = worded[entity[placed | has_surface]] = True
        for own, names in ((surfaces, mentions), (stems, entity)):
            asked = ~seen[entity] & (np.diff(own.starts)[names] > 0)
            seen[entity[asked][occurring(own, names[asked], texts, source[asked])]] = True
    return seen, worded


def _absent_names(graph: Graph) -> Found:
    sightings = _latest[graph] = _sightings(graph)
    return Found(np.flatnonzero(sightings.nowhere))


def _names_elsewhere(graph: Graph) -> Found:
    elsewhere = (_latest.pop(graph, None) or _sightings(graph)).elsewhere
    return Found(np.flatnonzero(elsewhere != NONE), elsewhere[elsewhere != NONE])


ABSENT_NAMES = Check(
    "absent-names",
    "Names that occur nowhere in their sources",
    "No word of the name is in its text. It is copied from the prompt, invented, or a theme in the model's own words.",
    "entity",
    _absent_names,
    limit=Limit(share=0.05),
    doubts_triples=True,
)
NAMED_ELSEWHERE = Check(
    "named-elsewhere",
    "Triples whose own source lacks one of their names",
    "Other sources have the name. This one may use another, or the claim may not come from it.",
    "triple",
    _names_elsewhere,
    lambda graph, triple, entity: f"its source lacks {graph.entity_label(entity)}",
    doubts_triples=True,
)
