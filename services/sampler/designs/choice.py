"""From a plan to the design that carries it out."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

from ...domain.baselines import Baseline
from ...domain.cards import StandaloneCard
from ...domain.costs import PRESETS
from ...domain.draws import AnyDraw
from ...domain.errors import UserError
from ...domain.plans import AuditSpec, DesignName, Measure, Plan, make_plan
from ..completeness.cards import facts_card
from ..completeness.design import StretchDesign
from ..duplicates.cards import duplicate_card
from ..graph import Graph
from ..groupings import Groupings
from .auto.blocks import partition
from .auto.design import Adaptive, tie_for
from .auto.features import features
from .building import Builder
from .cleaning.design import Cleaning
from .comparison.design import ComparisonDesign
from .design import Design
from .duplicates import DuplicatesDesign
from .kgeval import KGEval
from .linking.design import linking_design
from .linking.frame import LinkingFrame
from .published.clusters import TwoStage, Weighted
from .published.simple import SimpleRandom
from .published.stratified import Stratified
from .reaudit.design import linking_reaudit, triple_reaudit

TRIPLE_DESIGNS: dict[DesignName, Callable[[Graph, Plan], Design[Any]]] = {
    "auto": Adaptive,
    "srs": SimpleRandom,
    "twcs": TwoStage,
    "weighted": Weighted,
    "stratified": Stratified,
    "kgeval": KGEval,
}


def prepare(graph: Graph) -> None:
    """Work out, once for each graph, all that would otherwise make an audit slow to start.

    Each step keeps one core busy, and opens the graph anew, so that the pages that it read are let go after it.
    """
    steps: list[Callable[[Graph], object]] = []
    if graph.population.triples:
        ties = dict.fromkeys(tie_for(graph, costs) for costs in PRESETS.values())
        steps += [features, lambda own: Groupings(own).listed()]
        steps += [partial(partition, tie=tie, joins="direct") for tie in ties]
    if graph.population.pairs:
        steps.append(partial(LinkingFrame, unit="pairs"))

    def run(step: Callable[[Graph], object]) -> None:
        step(Graph.open(graph.folder))

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(run, steps))


def warm_up(graph: Graph) -> None:
    """Compile or load the kernels that imports and audits need, by drawing from a small graph with certain rules."""
    prepare(graph)
    plan = make_plan(AuditSpec(), graph.population)
    Builder(graph, plan).build([(0, 0.5), (1, 0.5)])
    for measure in plan.measures:
        make_design(graph, plan, measure).propose()


def _triples(graph: Graph, plan: Plan, baseline: Baseline | None) -> Design[Any]:
    if plan.spec.keep_accuracy:
        if baseline:
            raise UserError("Cleaning makes its own draws, so it cannot build on an earlier audit.")
        return Cleaning(graph, plan)
    make = TRIPLE_DESIGNS[plan.spec.design]
    if plan.population.pair:
        return ComparisonDesign(graph, plan, make)
    return triple_reaudit(graph, plan, baseline, make) if baseline else make(graph, plan)


def _linking(graph: Graph, plan: Plan, baseline: Baseline | None) -> Design[Any]:
    return linking_reaudit(graph, plan, baseline, linking_design) if baseline else linking_design(graph, plan)


class Sampling(NamedTuple):
    design: Callable[[Graph, Plan, Baseline | None], Design[Any]]
    card: Callable[[Graph, Any], StandaloneCard] | None = None
    """Puts one of its standalone questions into words, if it asks those."""


SAMPLING: dict[Measure, Sampling] = {
    "triples": Sampling(_triples),
    "linking": Sampling(_linking),
    "duplicates": Sampling(lambda graph, plan, _: DuplicatesDesign(graph, plan), duplicate_card),
    "completeness": Sampling(lambda graph, plan, _: StretchDesign(graph, plan), facts_card),
}


def make_design(graph: Graph, plan: Plan, measure: Measure, baseline: Baseline | None = None) -> Design[Any]:
    return SAMPLING[measure].design(graph, plan, baseline)


def standalone_cards(graph: Graph, draw: AnyDraw) -> tuple[StandaloneCard, ...]:
    card = SAMPLING[draw.key.measure].card
    return tuple(card(graph, question) for question in draw.ig.questions) if card else ()
