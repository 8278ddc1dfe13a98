"""The gold files, and the simulated annotator who alone may read them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..domain.errors import UserError
from ..domain.given_labels import GivenLabels
from ..domain.measures import MEASURES
from ..domain.plans import Measure, Plan
from ..domain.questions import Question, Reply
from ..sampler.graph import Graph
from .answer_keys import READERS, AnswerKey, MentionKey, TripleKey
from .answer_keys import VERDICTS as VERDICTS
from .gold_files import gold_column, gold_things
from .loop import Person
from .reader import GoldEvidence, Reader, read_evidence

SPELLINGS = {"0": 0, "false": 0, "incorrect": 0, "1": 1, "true": 1, "correct": 1, "unsure": 2}


@dataclass(frozen=True, eq=False)
class Gold:
    verdicts: NDArray[np.int8]
    """For each triple, an index into VERDICTS."""
    things: NDArray[np.int64]
    """For each mention, a number for the thing that it really names."""
    evidence: GoldEvidence | None = None
    votes: list[float | None] | None = None
    """For each triple, a judge's recorded verdict. These are no gold, and reach the sampler."""
    standalone: Mapping[str, AnswerKey] = field(default_factory=dict)
    """By kind of question."""
    given: GivenLabels | None = None
    """Labels that the user brings. These are no gold either."""

    @classmethod
    def read(cls, folder: Path, graph: Graph, measures: tuple[Measure, ...]) -> Self:
        """Mentions are needed for linking, and for rules that join through them."""
        verdicts: list[int] = []
        if "triples" in measures:
            words = gold_column(folder / "gold_triples.tsv", "correct", graph.triple_ids())
            if odd := next((f"{word!r}" for word in words if word.lower() not in SPELLINGS), None):
                raise UserError(f"gold_triples.tsv: `correct` is {odd} in a row, and should be 0, 1 or unsure.")
            verdicts = [SPELLINGS[word.lower()] for word in words]
        linked = "linking" in measures or ("triples" in measures and len(graph.grounding.links))
        things = gold_things(folder, graph) if linked else np.empty(0, np.int64)
        standalone = {MEASURES[name].kind: read(folder, graph) for name, read in READERS.items() if name in measures}
        return cls(np.array(verdicts, np.int8), things, read_evidence(folder, graph), standalone=standalone)

    def with_recorded_judge(self, folder: Path, graph: Graph) -> Self:
        """A triple that `votes_judge.tsv` lacks is one on which the judge gave no verdict."""
        words = gold_column(folder / "votes_judge.tsv", "probability", graph.triple_ids(), complete=False)
        try:
            votes = [float(word) if word else None for word in words]
        except ValueError as error:
            raise UserError(f"votes_judge.tsv: a `probability` is not a number ({error}).") from None
        if not all(vote is None or 0 <= vote <= 1 for vote in votes):
            raise UserError("votes_judge.tsv: each `probability` must be between 0 and 1.")
        return replace(self, votes=votes)

    @cached_property
    def _keys(self) -> dict[str, AnswerKey]:
        return {"triple": TripleKey(self.verdicts), "mention": MentionKey(self.things), **self.standalone}

    def answer(self, question: Question) -> Reply:
        return self._keys[question.key[0]].answer(question)

    def person(self, graph: Graph, plan: Plan) -> Person:
        """Under the `reading` cost model, one who reads until they have seen the gold evidence, if there is any."""
        if self.evidence and plan.costs.word:
            return Person("annotator", self.answer, timer=Reader(graph, self.evidence, plan.costs).seconds)
        return Person("annotator", self.answer)

    def accuracies(self, graph: Graph, plan: Plan) -> Mapping[Measure, float | None]:
        """What an audit sets out to estimate."""
        return {measure: self._keys[MEASURES[measure].kind].truth(graph, plan) for measure in plan.measures}
