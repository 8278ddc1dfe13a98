"""Checks of how the triples and the table of nodes fit together."""

import numpy as np

from ...domain.checks import Limit
from ..graph import Graph
from .check import Check, Flags, Found, NotApplicable, degrees, in_words

FEWEST_VALUES = 3
"""A predicate with this many objects, and none of them a node, holds plain values such as dates."""


def _declared(graph: Graph) -> Flags:
    if graph.declared is None:
        raise NotApplicable("The graph has no table of nodes.")
    return graph.declared


def _missing_nodes(graph: Graph) -> Found:
    declared = _declared(graph)
    to_nodes = np.bincount(graph.predicate, declared[graph.object])
    holds_values = (to_nodes == 0) & (np.bincount(graph.predicate) >= FEWEST_VALUES) & to_nodes.any()
    used = np.diff(graph.by_subject.starts) > 0
    used[graph.object[~holds_values[graph.predicate]]] = True
    return Found(np.flatnonzero(used & ~declared))


def _rule_breaches(graph: Graph) -> Found:
    """An instance is breached if it would be false were all of its triples correct."""
    grounding = graph.grounding
    if not grounding.certain.any():
        raise NotApplicable("The graph has no certain rules.")
    starts = grounding.literal_starts
    denials = np.diff(np.append(0, np.cumsum(~grounding.literal_positive))[starts])
    breached = grounding.certain[grounding.rule] & (denials == 1) & ~grounding.literal_positive[starts[1:] - 1]
    instance = np.repeat(np.arange(len(breached), dtype=np.int32), np.diff(starts))
    literals = np.flatnonzero(breached[instance])
    breach = np.full(graph.population.triples, -1, np.int32)
    breach[grounding.literal_triple[literals]] = instance[literals]
    return Found(np.flatnonzero(breach >= 0), breach[breach >= 0])


def _breach_in_words(graph: Graph, triple: int, index: int) -> str:
    instance = graph.grounding.instance(index)
    others = [in_words(graph, other) for other, _ in (*instance.body, instance.head) if other != triple]
    rule = graph.grounding.rules[instance.rule].text.removeprefix("certain:").strip()
    return f"with {' and '.join(others)}, breaks {rule}" if others else f"breaks {rule}"


RULE_BREACHES = Check(
    "rule-breaches",
    "Breaches of certain rules",
    "In each breach at least one triple is wrong, or else the rule is.",
    "triple",
    _rule_breaches,
    _breach_in_words,
    Limit(count=0),
    doubts_triples=True,
)
MISSING_NODES = Check(
    "missing-nodes",
    "Ends missing from the node table",
    "Triples point to these, but no node has the name. Often it is another name for one that exists.",
    "entity",
    _missing_nodes,
    limit=Limit(count=0),
    doubts_triples=True,
)
SELF_LOOPS = Check(
    "self-loops",
    "Self-loops",
    "The subject is also the object. Often two things were merged under one name.",
    "triple",
    lambda graph: Found(np.flatnonzero(graph.subject == graph.object)),
    doubts_triples=True,
)
ISOLATED_NODES = Check(
    "isolated-nodes",
    "Isolated nodes",
    "No triple has these, so no walk through the graph reaches them.",
    "entity",
    lambda graph: Found(np.flatnonzero(_declared(graph) & (degrees(graph) == 0))),
)
