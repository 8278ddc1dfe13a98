"""Audits driven by hand, a draw at a time."""

from dataclasses import replace

from kgaudit.collector.estimation.estimation import Estimation
from kgaudit.domain.inference_graphs import Label, Outcome
from kgaudit.domain.plans import AuditSpec, make_plan
from kgaudit.sampler.designs.choice import make_design
from kgaudit.sampler.graph import Graph
from kgaudit.sampler.importing.pipeline import import_graph
from kgaudit.simulator.gold import Gold
from kgaudit.simulator.trials import run_many, summarise

DESIGNS = ["auto", "srs", "twcs", "weighted", "stratified"]


def open_folder(files, destination):
    import_graph([files], destination)
    graph = Graph.open(destination)
    return graph, Gold.read(files, graph, ("triples",))


def plan_for(graph, wald=False, seed=1, **spec):
    return replace(make_plan(AuditSpec(seed=seed, **spec), graph.population), wald=wald)


def outcome_of(draw, gold):
    return Outcome({node.triple: Label(gold.answer(node)) for node in draw.ig.triples if node.scored}, {})


def history(graph, gold, plan, draws):
    """The design after this many draws, and each draw with its outcome."""
    design, made = make_design(graph, plan, "triples"), []
    while len(made) < draws and (draw := design.propose()):
        design.record(draw)
        made.append((draw, outcome_of(draw, gold)))
        design.learn(*made[-1])
    return design, made


def ledger_of(plan, made):
    estimation = Estimation(plan)
    for draw, outcome in made:
        estimation.add(draw)
        estimation.settle(draw.key, outcome)
    return estimation


def simulated(graph, gold, runs, rollouts=0, **settings):
    plan = plan_for(graph, **settings)
    return summarise(run_many(graph, gold, plan, runs, rollouts, jobs=1), gold.accuracies(graph, plan))
