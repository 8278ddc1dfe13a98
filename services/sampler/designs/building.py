"""From drawn triples to an inference graph."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from ...domain.inference_graphs import InferenceGraph, MentionNode, TripleNode
from ...domain.kernels import tiered_kernel
from ...domain.plans import Plan
from ..graph import Graph, Rows

MOST_INSTANCES = 200
MOST_SCANNED = 5000
"""Of one triple's instances. Leaving one out can cost an answer, and nothing else."""


class Builder:
    def __init__(self, graph: Graph, plan: Plan) -> None:
        self._graph = graph
        self._settling = graph.grounding.certain | plan.trust_all_rules
        self._within_source = plan.question == "supported"
        self._reading = bool(plan.costs.word)
        self.infers = bool(self._settling.any())
        """Some rule may settle a label."""

    def build(self, scored: Iterable[tuple[int, float]], context: Sequence[int] = ()) -> InferenceGraph:
        """Scored triples come with their predictions. A context triple is kept only if an instance names it."""
        graph, grounding = self._graph, self._graph.grounding
        nodes = [self.node(triple, chance) for triple, chance in scored]
        if not self.infers or len(nodes) + len(context) < 2:
            return InferenceGraph(tuple(nodes))
        found = _instances_within(
            np.array([*(node.triple for node in nodes), *context], np.int32),
            self._settling,
            grounding.rule,
            grounding.triple_starts,
            grounding.triple_instances,
            grounding.literal_starts,
            grounding.literal_triple,
        )
        instances = tuple(map(grounding.instance, found.tolist()))
        if self._within_source:
            instances = tuple(filter(graph.within_one_source, instances))
        if context:
            named = {triple for instance in instances for triple, _ in (*instance.body, instance.head)}
            nodes += [self.node(triple, 0.5, scored=False) for triple in context if triple in named]
        mentions = [
            MentionNode(mention, graph.mention_entity.item(mention), graph.mention_source.item(mention), scored=False)
            for mention in sorted({mention for instance in instances for pair in instance.links for mention in pair})
        ]
        return InferenceGraph(tuple(nodes), tuple(mentions), instances)

    def node(self, triple: int, chance: float, scored: bool = True) -> TripleNode:
        graph = self._graph
        words = round(sum(map(graph.source_words.item, graph.sources(triple)))) if self._reading else 0
        return TripleNode(triple, graph.subject.item(triple), graph.source.item(triple), chance, scored, words)


@tiered_kernel()
def _instances_within(
    triples: Rows,
    settling: NDArray[np.bool_],
    rule: Rows,
    triple_starts: NDArray[np.int64],
    triple_instances: Rows,
    literal_starts: NDArray[np.int64],
    literal_triple: Rows,
) -> Rows:
    """The instances of settling rules that name only these triples. Each is met through its first literal."""
    found, count = np.empty(MOST_INSTANCES, np.int32), 0
    for triple in triples:
        first = triple_starts[triple]
        for instance in triple_instances[first : min(first + MOST_SCANNED, triple_starts[triple + 1])]:
            literals = literal_triple[literal_starts[instance] : literal_starts[instance + 1]]
            if count == MOST_INSTANCES or literals[0] != triple or not settling[rule[instance]]:
                continue
            inside = 0
            for literal in literals:
                for other in triples:
                    inside += literal == other
            if inside == len(literals):
                found[count] = instance
                count += 1
    return found[:count]
