"""Given labels enter an audit as its first draw, which has no weight and which their verdicts settle at once.

So they are in the known part of every later term, and in no term's evidence.
"""

from collections.abc import Callable
from dataclasses import replace

from ...domain.cards import Passage, TripleCard
from ...domain.draws import AnyDraw, Draw, DrawKey, Unit
from ...domain.given_labels import GivenLabels
from ...domain.inference_graphs import InferenceGraph
from ...domain.messages import IgIssued, TripleFacts
from ...domain.plans import Plan
from ..graph import Graph

LOOSEST_MARGIN = 0.49


def given_draw(given: GivenLabels, size: int, set_apart: bool) -> Draw:
    """A design that cannot set the triples apart scores none of them here, and meets them at random like any other."""
    nodes = tuple(node for node, _ in given.labels)
    units = tuple(Unit(node.triple, 0.0, 0.5) for node in nodes if set_apart)
    return Draw(DrawKey("triples", 0), InferenceGraph(nodes), len(units) == size, units, weight=0.0, given=True)


def given_in_words(graph: Graph, draw: AnyDraw, facts_of: Callable[[int], TripleFacts]) -> IgIssued:
    """No one has to read them, so the cards name their sources and carry no text. They test no rule or judge."""
    cards = {node.triple: _card(graph, node.triple) for node in draw.ig.triples}
    facts = {triple: replace(facts_of(triple), instances=(), concluded_by=(), opinion=None) for triple in cards}
    return IgIssued(draw=draw, triples=cards, mentions={}, facts=facts, rules={})


def plan_for_rest(plan: Plan, given: GivenLabels | None) -> Plan:
    """For forecasts: the audit of the other triples that would give the whole graph its margin."""
    if not given or plan.spec.design != "auto" or plan.measures != ("triples",):
        return plan
    rest = max(1, plan.population.triples - len(given.labels))
    margin = min(LOOSEST_MARGIN, plan.spec.margin * plan.population.triples / rest)
    spec = plan.spec.model_copy(update={"margin": margin})
    return replace(plan, spec=spec, population=replace(plan.population, triples=rest))


def _card(graph: Graph, triple: int) -> TripleCard:
    words = graph.words
    return TripleCard(
        words.triple_id[triple],
        graph.entity_label(graph.subject[triple]),
        graph.claimed_predicate(triple),
        graph.entity_label(graph.object[triple]),
        words.description[triple] or None,
        tuple(
            Passage(words.source_id[s], "", document=words.source_document[s] or None) for s in graph.sources(triple)
        ),
    )
