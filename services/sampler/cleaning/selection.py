"""Which triples a cleaning keeps, and why it drops each of the others."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ...domain.cleaning.wording import ranked_by
from ...domain.errors import Conflict
from ...domain.inference_graphs import NONE, Verdict
from ..designs.cleaning.ranking import Order
from ..graph import Graph
from ..integrity import DamagedGraph
from ..state import SamplerState

Cell = str | float | None
_LABELLED = {Verdict.INCORRECT: "labelled incorrect", Verdict.UNSURE: "people were unsure"}


@dataclass(frozen=True)
class Selection:
    graph: Graph
    kept: NDArray[np.bool_]
    verdicts: dict[int, Verdict]
    cut: int
    order: Order | None

    @classmethod
    def of(cls, state: SamplerState) -> Self:
        """Labels that came after the stop count too. Each can only make the kept part more accurate."""
        if not state.controls.plan.spec.keep_accuracy:
            raise Conflict("This audit does not clean its graph. Start one with `keep_accuracy`.")
        if not state.stopped_by:
            raise Conflict("The audit has not finished. To end it now, lower its budget to the answers given.")
        if not (design := state.cleaning):
            raise DamagedGraph("it cannot be cleaned")
        order, kept = design.order(), np.zeros(state.graph.population.triples, np.bool_)
        kept[order.triples[: state.cut] if order else slice(state.cut)] = True
        kept[list(design.verdicts)] = [verdict == Verdict.CORRECT for verdict in design.verdicts.values()]
        return cls(state.graph, kept, dict(design.verdicts), state.cut, order)

    @property
    def headings(self) -> list[str]:
        return ["id", "subject", "predicate", "object", *self._optional(), *self.graph.score_names]

    def row(self, triple: int) -> list[Cell]:
        graph, source = self.graph, self.graph.source[triple]
        cells = {
            "description": graph.words.description[triple],
            "qualifiers": graph.words.qualifiers[triple],
            "negated": "true" if graph.negated is not None and graph.negated[triple] else "false",
            "source": "" if source == NONE else graph.words.source_id[source],
        }
        return [
            graph.words.triple_id[triple],
            graph.entity_name(graph.subject[triple]),
            graph.predicate_name(graph.predicate[triple]),
            graph.entity_name(graph.object[triple]),
            *(cells[name] for name in self._optional()),
            *(None if np.isnan(score) else float(f"{score:.6g}") for score in graph.scores[:, triple].tolist()),
        ]

    def kept_rows(self) -> Iterator[list[Cell]]:
        return map(self.row, np.flatnonzero(self.kept).tolist())

    def dropped_rows(self) -> Iterator[list[Cell]]:
        """Each ends in its reason. The best-ranked come first, since they are the most worth checking."""
        triples = self.order.triples if self.order else np.arange(len(self.kept))
        for triple in triples[~self.kept[triples]].tolist():
            yield [*self.row(triple), self._reason(triple)]

    def _optional(self) -> list[str]:
        graph = self.graph
        present = {
            "description": len(graph.words.description.packed),
            "qualifiers": len(graph.words.qualifiers.packed),
            "negated": graph.negated is not None,
            "source": graph.population.has_sources,
        }
        return [name for name, there in present.items() if there]

    def _reason(self, triple: int) -> str:
        if verdict := self.verdicts.get(triple):
            return _LABELLED[verdict]
        if not self.order or not self.cut:
            return "not checked, and no cut was shown to reach the target"
        reason = f"below the cut by {ranked_by(self.order.by)}"
        if self.order.scores is None:
            return reason
        score = self.order.scores[triple]
        return f"{reason} ({'it has none' if np.isnan(score) else f'{score:.4g}'})"
