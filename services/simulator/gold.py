"""The gold files, and the simulated annotator who alone may read them."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..domain.errors import UserError
from ..domain.inference_graphs import TripleNode, Verdict
from ..domain.plans import Measure, Plan
from ..domain.questions import NEW_ENTITY, Question, Reply
from ..sampler.graph import Graph
from .loop import Person
from .reader import GoldEvidence, Reader, read_evidence

VERDICTS = (Verdict.INCORRECT, Verdict.CORRECT, Verdict.UNSURE)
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

    @classmethod
    def read(cls, folder: Path, graph: Graph, measures: tuple[Measure, ...]) -> Self:
        """Mentions are needed for linking, and for rules that join through them."""
        verdicts: list[int] = []
        things: list[int] = []
        if "triples" in measures:
            words = _column(folder / "gold_triples.tsv", "correct", graph.triple_ids())
            if odd := next((f"{word!r}" for word in words if word.lower() not in SPELLINGS), None):
                raise UserError(f"gold_triples.tsv: `correct` is {odd} in a row, and should be 0, 1 or unsure.")
            verdicts = [SPELLINGS[word.lower()] for word in words]
        if "linking" in measures or len(graph.grounding.links):
            numbers: dict[str, int] = {}
            names = _column(folder / "gold_mentions.tsv", "entity", graph.mention_ids())
            things = [numbers.setdefault(name, len(numbers)) for name in names]
        return cls(np.array(verdicts, np.int8), np.array(things, np.int64), read_evidence(folder, graph))

    def with_recorded_judge(self, folder: Path, graph: Graph) -> Self:
        """A triple that `votes_judge.tsv` lacks is one on which the judge gave no verdict."""
        words = _column(folder / "votes_judge.tsv", "probability", graph.triple_ids(), complete=False)
        try:
            votes = [float(word) if word else None for word in words]
        except ValueError as error:
            raise UserError(f"votes_judge.tsv: a `probability` is not a number ({error}).") from None
        if not all(vote is None or 0 <= vote <= 1 for vote in votes):
            raise UserError("votes_judge.tsv: each `probability` must be between 0 and 1.")
        return replace(self, votes=votes)

    def answer(self, question: Question) -> Reply:
        if isinstance(question, TripleNode):
            return VERDICTS[self.verdicts[question.triple]]
        thing = self.things[question.node.mention]
        return next((other.mention for other in question.candidates if self.things[other.mention] == thing), NEW_ENTITY)

    def person(self, graph: Graph, plan: Plan) -> Person:
        """Under the `reading` cost model, one who reads until they have seen the gold evidence, if there is any."""
        if self.evidence and plan.costs.word:
            return Person("annotator", self.answer, timer=Reader(graph, self.evidence, plan.costs).seconds)
        return Person("annotator", self.answer)

    def accuracies(self, graph: Graph, plan: Plan) -> Mapping[Measure, float | None]:
        """What an audit sets out to estimate."""
        return {
            measure: self._triple_accuracy() if measure == "triples" else self._linking_accuracy(graph, plan)
            for measure in plan.measures
        }

    def _triple_accuracy(self) -> float | None:
        wrong, right, _ = np.bincount(self.verdicts, minlength=3).tolist()
        return right / (right + wrong) if right + wrong else None

    def _linking_accuracy(self, graph: Graph, plan: Plan) -> float:
        entity = graph.mention_entity.astype(np.int64)
        _, group, sizes = np.unique(entity * len(entity) + self.things, return_inverse=True, return_counts=True)
        alike = sizes[group]
        if plan.spec.linking_unit == "mentions":
            return float(np.mean(alike / np.bincount(entity)[entity]))
        return float((alike - 1).sum() / 2 / graph.population.pairs)


def _column(file: Path, heading: str, ids: list[str], complete: bool = True) -> list[str]:
    """One column of a gold file, in the order of the graph's rows."""
    try:
        with file.open(encoding="utf-8-sig", newline="") as stream:
            rows = csv.reader(stream, delimiter="\t", quoting=csv.QUOTE_NONE)
            headings = [name.strip().lower() for name in next(rows, [])]
            if not {"id", heading} <= {*headings}:
                raise UserError(f"{file.name} needs the tab-separated columns `id` and `{heading}`.")
            key, value = headings.index("id"), headings.index(heading)
            values = {row[key].strip(): row[value].strip() for row in rows if len(row) > max(key, value)}
    except FileNotFoundError:
        raise UserError(f"There is no {file}. The simulation answers from it.") from None
    except (OSError, UnicodeError, csv.Error) as error:
        raise UserError(f"Cannot read {file} as UTF-8 text: {error}") from None
    if complete and (missing := [name for name in ids if not values.get(name)]):
        raise UserError(f"{file.name} has no `{heading}` for {len(missing):,} of the ids, such as {missing[0]!r}.")
    return [values.get(name, "") for name in ids]
