"""A simulated reader, who times each answer by the words that they must read before they can give it."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ..domain.costs import Costs
from ..domain.errors import UserError
from ..domain.inference_graphs import NONE, TripleNode
from ..domain.questions import Question
from ..sampler.evidence import Place, count_words, sentences
from ..sampler.graph import Graph
from .gold_files import gold_rows

Sentence = tuple[str, int]
"""A source, and the place in it at which the sentence starts."""


class Route(NamedTuple):
    """What a reader does with one task."""

    words: dict[Sentence, int]
    """In the order of reading: the marked evidence, and then each passage from its top."""
    needed: frozenset[Sentence]
    """They stop once they have seen these. Where there are none, as for a wrong claim, they read everything."""


class GoldEvidence:
    """`gold_evidence.tsv`: the stretches of its first source that one must read to accept each correct triple."""

    def __init__(self, places: Mapping[int, list[Place]]) -> None:
        self.places = places
        self._routes: dict[int, Route] = {}

    def route(self, graph: Graph, triple: int) -> Route:
        if triple not in self._routes:
            self._routes[triple] = self._plan_route(graph, triple)
        return self._routes[triple]

    def _plan_route(self, graph: Graph, triple: int) -> Route:
        marked: dict[Sentence, int] = {}
        rest: dict[Sentence, int] = {}
        needed: set[Sentence] = set()
        for passage in graph.triple_card(triple).passages:
            shift = max(0, passage.part[0] - 1) if passage.part else 0
            gold = self.places.get(triple, []) if passage.source == graph.words.source_id[graph.source[triple]] else []
            own = {}
            for start, end, _ in sentences(passage.text):
                own[passage.source, start + shift] = count_words(passage.text[start:end])
                if any(first < end + shift and start + shift < last for first, last in gold):
                    needed.add((passage.source, start + shift))
            starts = ((passage.source, span.start + shift) for span in passage.spans if span.role == "evidence")
            marked |= {sentence: own[sentence] for sentence in starts}
            rest |= own
        return Route(marked | rest, frozenset(needed))


def read_evidence(folder: Path, graph: Graph) -> GoldEvidence | None:
    """None if the folder has no such file."""
    file = folder / "gold_evidence.tsv"
    if not file.is_file():
        return None
    rows, places = {name: row for row, name in enumerate(graph.triple_ids())}, defaultdict(list)
    for name, start, end in gold_rows(file, ("id", "start", "end")):
        if not (start.isdecimal() and end.isdecimal()):
            raise UserError(f"{file.name}: `start` and `end` must be whole numbers, and are not for {name!r}.")
        places[rows.get(name, NONE)].append((int(start), int(end)))
    return GoldEvidence(dict(places))


class Reader:
    """Remembers what they have read until a task has another source."""

    def __init__(self, graph: Graph, evidence: GoldEvidence, costs: Costs) -> None:
        self._graph, self._evidence, self._costs = graph, evidence, costs
        self._source = NONE
        self._known: set[Sentence] = set()

    def seconds(self, question: Question) -> float | None:
        """None for anything but a triple, which leaves it to the cost model."""
        if not isinstance(question, TripleNode):
            return None
        if question.source != self._source:
            self._source, self._known = question.source, set()
        route, known, words = self._evidence.route(self._graph, question.triple), self._known, 0
        for sentence, length in route.words.items():
            if route.needed and route.needed <= known:
                break
            if sentence not in known:
                known.add(sentence)
                words += length
        return self._costs.triple + self._costs.word * words
