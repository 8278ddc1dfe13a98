"""A graph's sources cut into stretches of a sentence or a few, so that all of the text is in exactly one."""

from bisect import bisect_right
from collections import Counter, defaultdict
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...domain.facts import FactsQuestion
from ...domain.inference_graphs import NONE
from ..evidence import Sentence, count_words, sentences
from .claims import ClaimFinder, best_first
from .overlaps import divide

if TYPE_CHECKING:
    from ..graph import Graph

FEWEST_WORDS = 12
"""A shorter sentence is joined to the next, since it would take less time than its context."""
MOST_CLAIMS = 300
MOST_FROM_ELSEWHERE = 100
"""On one task: those of its source, and others between the things that it names. A search reaches the rest."""
ELSEWHERE = 0.5
"""A claim from another source is listed as if its match were this part of what it is."""
NEARBY = 40
"""Stretches on each side, or about a chunk, in which a name can stand that the stretch only refers to."""
SHARPNESS = 2
"""The power of a stretch's match by which a claim is spread over its source. With 4, audits cost about 3% more."""
MOST_MATCHES = 20_000_000
"""Claims times stretches, or about a second. In a larger source, claims are spread by length alone."""
KEPT = 4_096


class Stretch(NamedTuple):
    start: int
    end: int
    context: int
    """Where the sentence before it starts."""
    terms: frozenset[str]


class Layout(NamedTuple):
    """One source's own stretches."""

    stretches: list[Stretch]
    chances: NDArray[np.float64]
    """Of being drawn, which sum to 1. A longer stretch says more and costs more, so they go by the root of length."""
    claims: NDArray[np.float64]
    """How many of the source's claims each is expected to state. They sum to all of them."""


class Corpus:
    def __init__(self, graph: "Graph") -> None:
        self._graph = graph
        self.finder = ClaimFinder(graph)
        self.layout = lru_cache(KEPT // 4)(self._layout)
        self.question = lru_cache(KEPT)(self._question)

    @cached_property
    def sizes(self) -> NDArray[np.int64]:
        """The bytes of each source that no other has."""
        return np.asarray(self._parts["end"] - self._parts["start"])

    def locate(self, source: int, place: int) -> tuple[int, int] | None:
        """The source and the start of the stretch that holds a code point, which another chunk may own."""
        texts, parts = self._graph.words.source_text, self._parts
        at, seen = len(texts[source][:place].encode()), set()
        while source not in seen:
            seen.add(source)
            before, after = int(parts["before"][source]), int(parts["after"][source])
            if at >= parts["end"][source] and after != NONE:
                source, at = after, at + parts["shift"][after]
            elif at < parts["start"][source] and before != NONE:
                source, at = before, max(0, at - parts["shift"][source])
        if not self.sizes[source]:
            return None
        starts = [stretch.start for stretch in self.layout(source).stretches]
        return source, starts[max(0, bisect_right(starts, self._code_point(source, at)) - 1)]

    def _code_point(self, source: int, byte: int) -> int:
        return len(self._graph.words.source_text[source].encode()[:byte].decode(errors="ignore"))

    def _sharing(self, source: int) -> list[int]:
        """The other sources that hold some of its text."""
        before = self._parts["before"]
        return sorted({int(before[source]), *np.flatnonzero(before == source).tolist()} - {NONE})

    def _layout(self, source: int) -> Layout:
        text = self._graph.words.source_text[source]
        start, end = (self._code_point(source, self._parts[edge][source]) for edge in ("start", "end"))
        earlier = sentences(text[:start])
        context, stretches, words = earlier[-1].start if earlier else start, list[Stretch](), list[int]()
        for found in sentences(text[start:end]):
            sentence = Sentence(start + found.start, start + found.end, found.terms)
            count = count_words(text[sentence.start : sentence.end])
            if words and words[-1] < FEWEST_WORDS:
                stretches[-1] = stretches[-1]._replace(end=sentence.end, terms=stretches[-1].terms | sentence.terms)
                words[-1] += count
            else:
                stretches.append(Stretch(sentence.start, sentence.end, context, sentence.terms))
                words.append(count)
            context = sentence.start
        lengths = np.array([stretch.end - stretch.start for stretch in stretches], np.float64)
        lengths /= lengths.sum()
        return Layout(
            stretches, np.sqrt(lengths) / np.sqrt(lengths).sum(), self._spread_claims(source, stretches, lengths)
        )

    def _spread_claims(self, source: int, stretches: list[Stretch], lengths: NDArray[np.float64]) -> Any:
        """A claim is likeliest where its rarest terms are, since a name that is everywhere says little."""
        claims = self.finder.of_source(source).tolist()
        if len(claims) * len(stretches) > MOST_MATCHES:
            return len(claims) * lengths
        holding: defaultdict[str, list[int]] = defaultdict(list)
        for number, stretch in enumerate(stretches):
            for term in stretch.terms:
                holding[term].append(number)
        expected = np.zeros(len(stretches))
        for subject, object_, statements in map(self.finder.terms, claims):
            scores = np.zeros(len(stretches))
            for part in (subject, object_, frozenset[str]().union(*statements) if statements[0] else ()):
                for term in sorted(part):
                    if held := holding.get(term):
                        scores[held] += np.log((len(stretches) + 1) / len(held)) / len(part)
            scores = scores**SHARPNESS if scores.any() else lengths
            expected += scores / scores.sum()
        return expected

    def _question(self, source: int, number: int) -> FactsQuestion:
        """A term that is all around the stretch, such as the hero's name, says less about which claims it states."""
        graph, finder, stretches = self._graph, self.finder, self.layout(source).stretches
        start, end, context, words = stretches[number]
        around = Counter(term for each in stretches[max(0, number - NEARBY) : number + NEARBY] for term in each.terms)
        here, before = (
            {term: around[term] ** -0.25 for term in each} for each in (words, stretches[max(0, number - 1)].terms)
        )
        cited = np.concatenate([finder.of_source(each) for each in (source, *self._sharing(source))]).tolist()
        own = best_first(finder.matches(cited, here, before))[:MOST_CLAIMS]
        known = np.concatenate([finder.named(around), graph.subject[own], graph.object[own]])
        matches = finder.matches([*own, *finder.between(finder.named(here | before), known)], here, before)
        shown = {claim: matches.pop(claim) for claim in own}
        shown |= {claim: ELSEWHERE * matches[claim] for claim in best_first(matches)[:MOST_FROM_ELSEWHERE]}
        texts = graph.words.source_text
        reading, claims = count_words(texts[source][context:end]), tuple(best_first(shown))
        return FactsQuestion(int(texts.starts[source]) + start, source, start, end, reading, claims)

    @cached_property
    def _parts(self) -> Any:
        graph = self._graph
        return graph.derived("own-text", lambda: divide(graph.words.source_text, len(graph.by_source.starts) - 1))
