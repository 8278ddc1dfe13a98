"""Some of a graph's triples as a graph of their own, so that any design can draw from them alone."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....domain.draws import Draw
from ....domain.inference_graphs import NONE, Outcome
from ....domain.plans import Plan
from ...graph import Graph, Groups, Rows
from ...rules.instances import Grounding
from ..design import Design, JudgedDesign

Mask = NDArray[np.bool_]


class Subgraph:
    def __init__(self, graph: Graph, chosen: Mask, name: str) -> None:
        """`name` is that of arrays derived from the graph. What designs derive from this part is stored with them."""
        self.rows = np.flatnonzero(chosen).astype(np.int32)
        places = np.cumsum(chosen, dtype=np.int32) - np.int32(1)
        columns = ("subject", "predicate", "object", "source", "subject_mention", "object_mention", "content", "scores")
        taken: dict[str, Any] = {each: _frozen(getattr(graph, each).take(self.rows, axis=-1)) for each in columns}
        taken |= {
            each: flags[self.rows] for each in ("negated", "undirected") if (flags := getattr(graph, each)) is not None
        }
        citing = chosen[graph.citing_triple]
        taken["citing_triple"] = _frozen(places[graph.citing_triple[citing]])
        taken["cited_source"] = _frozen(graph.cited_source[citing])
        self.graph = replace(
            graph,
            population=replace(graph.population, triples=len(self.rows)),
            by_subject=_within(graph.by_subject, chosen, places),
            by_source=_within(graph.by_source, chosen, places),
            grounding=_grounding(graph.grounding, chosen, places),
            folder=graph.folder / "derived" / name,
            _derived={},
            **taken,
        )
        """Only for drawing: its words are still those of the whole graph, where its triple `t` is `rows[t]`."""

    def __contains__(self, triple: int) -> bool:
        place = self.place(triple)
        return place < len(self.rows) and bool(self.rows[place] == triple)

    def outward(self, draw: Draw) -> Draw:
        return _renumbered(draw, {node.triple: self.rows.item(node.triple) for node in draw.ig.triples})

    def inward(self, draw: Draw) -> Draw:
        return _renumbered(draw, {node.triple: self.place(node.triple) for node in draw.ig.triples})

    def inward_outcome(self, outcome: Outcome) -> Outcome:
        return Outcome({self.place(triple): label for triple, label in outcome.triples.items()}, outcome.groups)

    def place(self, triple: int) -> int:
        return int(self.rows.searchsorted(np.int32(triple)))


class SubgraphDesign:
    """A design that draws from a subgraph, seen in the row numbers of the whole graph."""

    def __init__(self, subgraph: Subgraph, plan: Plan, make: Callable[[Graph, Plan], Design]) -> None:
        self.subgraph = subgraph
        self.design = make(subgraph.graph, replace(plan, population=subgraph.graph.population))
        self._judged = self.design if isinstance(self.design, JudgedDesign) else None

    def propose(self) -> Draw | None:
        draw = self.design.propose()
        return draw and self.subgraph.outward(draw)

    def record(self, draw: Draw) -> None:
        self.design.record(self.subgraph.inward(draw))

    def learn(self, draw: Draw, outcome: Outcome | None) -> None:
        self.design.learn(self.subgraph.inward(draw), outcome and self.subgraph.inward_outcome(outcome))

    def unjudged(self, demand: int) -> Iterator[list[int]]:
        for group in self._judged.unjudged(demand) if self._judged else ():
            yield self.subgraph.rows[group].tolist()

    def replan(self, plan: Plan) -> None:
        if self._judged:
            self._judged.replan(replace(plan, population=self.subgraph.graph.population))

    def predict(self, triple: int, probability: float | None) -> None:
        if self._judged and triple in self.subgraph:
            self._judged.predict(self.subgraph.place(triple), probability)


def stored_array(graph: Graph, name: str, key: str) -> NDArray[Any]:
    """An array that was stored with the graph when the baseline was made. It cannot be worked out again."""

    def missing() -> dict[str, NDArray[Any]]:
        raise FileNotFoundError(f"{name} is missing from {graph.folder}")

    return graph.derived(name, missing)[key]


def _renumbered(draw: Draw, new: dict[int, int]) -> Draw:
    instances = tuple(
        instance._replace(
            body=tuple((new[triple], correct) for triple, correct in instance.body),
            head=(new[instance.head[0]], instance.head[1]),
        )
        for instance in draw.ig.instances
    )
    nodes = tuple(node._replace(triple=new[node.triple]) for node in draw.ig.triples)
    units = tuple(unit._replace(triple=new[unit.triple]) for unit in draw.units)
    return replace(draw, ig=replace(draw.ig, triples=nodes, instances=instances), units=units)


def _within(groups: Groups, chosen: Mask, places: Rows) -> Groups:
    kept = np.flatnonzero(chosen[groups.members])
    return Groups(_frozen(kept.searchsorted(groups.starts)), _frozen(places[groups.members[kept]]))


def _grounding(grounding: Grounding, chosen: Mask, places: Rows) -> Grounding:
    """The instances that name only chosen triples."""
    literal_counts, link_counts = np.diff(grounding.literal_starts), np.diff(grounding.link_starts)
    outside = np.append(0, np.cumsum(~chosen[grounding.literal_triple]))
    whole = np.diff(outside[grounding.literal_starts]) == 0
    literals = np.repeat(whole, literal_counts)
    numbers = np.where(whole, np.cumsum(whole) - 1, NONE).astype(np.int32)
    of_triple = _within(Groups(grounding.triple_starts, grounding.triple_instances), whole, numbers)
    return replace(
        grounding,
        rule=_frozen(grounding.rule[whole]),
        literal_starts=_frozen(np.append(0, np.cumsum(literal_counts[whole]))),
        literal_triple=_frozen(places[grounding.literal_triple[literals]]),
        literal_positive=_frozen(grounding.literal_positive[literals]),
        link_starts=_frozen(np.append(0, np.cumsum(link_counts[whole]))),
        links=_frozen(grounding.links[np.repeat(whole, link_counts)]),
        triple_starts=_frozen(of_triple.starts[np.append(chosen, True)]),
        triple_instances=of_triple.members,
    )


def _frozen(array: np.ndarray) -> np.ndarray:
    """Read-only, like a stored graph's arrays, or each kernel would be compiled a second time."""
    array.flags.writeable = False
    return array
