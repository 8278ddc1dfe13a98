"""Finds the claims of a graph that a text may state, whichever source they were taken from."""

import math
import zlib
from array import array
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...domain.inference_graphs import NONE
from ..evidence import SHORT_WORD, terms

if TYPE_CHECKING:
    from ..graph import Graph

Rows = NDArray[np.integer]
Weights = Mapping[str, float]
"""The terms of a text, each with how telling it is, up to 1."""

MOST_RANKED = 2_000
"""Of the claims from other sources, those with the rarest names are kept. Ranking these takes some 50 ms."""
CLAIMS_KEPT = 20_000
"""In memory with their terms."""
MOST_FOUND = 8
LEAST_MATCH = 0.5
"""For a search: one whole name, or much of the wording."""


class ClaimTerms(NamedTuple):
    subject: frozenset[str]
    object: frozenset[str]
    statements: tuple[frozenset[str], ...]
    """Each with the predicate's. There is at least one."""


class ClaimFinder:
    def __init__(self, graph: "Graph") -> None:
        self._graph = graph
        self.terms = lru_cache(CLAIMS_KEPT)(self._terms)

    def of_source(self, source: int) -> Rows:
        """Those that cite it, first or not."""
        graph, cited = self._graph, self._index["cited_source"]
        own = graph.by_source.members[slice(*graph.by_source.starts[source : source + 2])]
        further = slice(*cited.searchsorted(np.array([source, source + 1], cited.dtype)))
        return np.concatenate([own, self._index["citing_triple"][further]])

    def counts(self) -> NDArray[np.int64]:
        """How many claims cite each source."""
        own = np.diff(self._graph.by_source.starts)
        return own + np.bincount(self._graph.cited_source, minlength=len(own))

    def named(self, words: Collection[str]) -> Rows:
        """The entities with a name, or a mention, that has no term outside these."""
        names, held = np.unique(self._names_with(words), return_counts=True)
        return np.unique(self._index["entity"][names[held >= self._index["size"][names]]])

    def between(self, some: Rows, others: Rows) -> list[int]:
        """The claims that link one of `some` entities to one of `others`, either way round."""
        graph, found = self._graph, []
        for entity in sorted(some.tolist(), key=self._degree):
            outgoing, incoming = self._edges(entity)
            found += outgoing[np.isin(graph.object[outgoing], others)].tolist()
            found += incoming[np.isin(graph.subject[incoming], others)].tolist()
            if len(found) >= MOST_RANKED:
                break
        return found[:MOST_RANKED]

    def search(self, query: str, likely: Iterable[int] = ()) -> list[int]:
        """The claims of the whole graph that best match a fact, or a name, as someone typed it.

        The `likely` ones are weighed even if the query has neither of their names.
        """
        words, index = terms(query), self._index
        names, held = np.unique(self._names_with(words), return_counts=True)
        likeliest = names[np.lexsort((-held, -held / index["size"][names]))[:MOST_RANKED]]
        entities = np.array(list(dict.fromkeys(index["entity"][likeliest].tolist())), np.int32)
        found = self.between(entities[: 4 * MOST_FOUND], entities)
        for entity in entities[:MOST_FOUND].tolist():
            found += np.concatenate(self._edges(entity))[: MOST_RANKED // MOST_FOUND].tolist()
        matches = self.matches([*likely, *found], dict.fromkeys(words, 1.0), {})
        return [claim for claim in best_first(matches)[:MOST_FOUND] if matches[claim] >= LEAST_MATCH]

    def matches(self, claims: Iterable[int], words: Weights, nearby: Weights) -> dict[int, float]:
        """How well each matches the words. Of claims that say the very same, only the first given is kept."""
        distinct: dict[tuple[int, str], int] = {}
        for claim in claims:
            distinct.setdefault((self._graph.content.item(claim), self._graph.words.description[claim]), claim)
        return {claim: _match(self.terms(claim), words, nearby) for claim in distinct.values()}

    def _terms(self, claim: int) -> ClaimTerms:
        graph = self._graph
        predicate = terms(graph.claimed_predicate(claim))
        return ClaimTerms(
            terms(graph.entity_label(graph.subject[claim])),
            terms(graph.entity_label(graph.object[claim])),
            tuple(predicate | terms(statement) for statement in graph.statements(claim)) or (predicate,),
        )

    def _edges(self, entity: int) -> tuple[Rows, Rows]:
        groups, index = self._graph.by_subject, self._index
        outgoing = groups.members[slice(*groups.starts[entity : entity + 2])]
        return outgoing, index["by_object"][slice(*index["object_starts"][entity : entity + 2])]

    def _degree(self, entity: int) -> int:
        return sum(map(len, self._edges(entity)))

    def _names_with(self, words: Collection[str]) -> Rows:
        """A name comes once for each of the words that it has."""
        held, names = self._index["term"], self._index["name"]
        sought = np.unique(np.array([_hashed(word) for word in words], np.uint32))
        ranges = zip(held.searchsorted(sought), held.searchsorted(sought, "right"), strict=True)
        return np.concatenate([names[:0], *(names[first:last] for first, last in ranges)])

    @cached_property
    def _index(self) -> Any:
        return self._graph.derived("claim-index", lambda: _build_index(self._graph))


def best_first(matches: Mapping[int, float]) -> list[int]:
    return sorted(matches, key=matches.__getitem__, reverse=True)


def _match(claim: ClaimTerms, words: Weights, nearby: Weights) -> float:
    """Names and wording count about alike, and a name that is only nearby counts half."""
    subject, object_ = (max(_share(name, words), _share(name, nearby) / 2) for name in claim[:2])
    wording = max(_held(each, words) / math.sqrt(len(each) + 2) for each in claim.statements)
    return float((subject + object_) / 2 + subject * object_ + wording)


def _held(sought: frozenset[str], words: Weights) -> float:
    return math.fsum(words[term] * _weight(term) for term in sought & words.keys())


def _share(name: frozenset[str], words: Weights) -> float:
    return held / math.fsum(map(_weight, name)) if (held := _held(name, words)) else 0.0


def _weight(term: str) -> float:
    return SHORT_WORD if len(term) <= 3 and term.isascii() and term.isalpha() else 1.0


def _hashed(term: str) -> int:
    return zlib.crc32(term.encode())


def _build_index(graph: "Graph") -> dict[str, NDArray[Any]]:
    entities = len(graph.by_subject.starts) - 1
    wordings = {(entity, graph.entity_label(entity)): None for entity in range(entities)}
    surfaces = zip(graph.mention_entity.tolist(), graph.words.surface.all(), strict=False)
    wordings |= {wording: None for wording in surfaces if wording[0] != NONE}
    held, sizes = array("I"), array("i")
    for _, wording in wordings:
        own = terms(wording)
        held.extend(map(_hashed, own))
        sizes.append(len(own))
    by_term, by_citation = np.argsort(held, kind="stable"), np.argsort(graph.cited_source, kind="stable")
    return {
        "term": np.array(held, np.uint32)[by_term],
        "name": np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)[by_term],
        "size": np.array(sizes, np.int32),
        "entity": np.array([entity for entity, _ in wordings], np.int32),
        "by_object": np.argsort(graph.object, kind="stable").astype(np.int32),
        "object_starts": np.append(0, np.bincount(graph.object, minlength=entities).cumsum()),
        "cited_source": graph.cited_source[by_citation],
        "citing_triple": graph.citing_triple[by_citation],
    }
