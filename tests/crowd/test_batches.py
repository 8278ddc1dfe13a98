"""Whole audits by large batches, through the services' states in memory."""

import random

import pytest

from kgaudit import example
from kgaudit.domain.plans import AuditSpec, make_plan
from kgaudit.sampler.graph import Graph
from kgaudit.sampler.importing.pipeline import import_graph
from kgaudit.simulator.batches import round_trip
from kgaudit.simulator.gold import Gold
from kgaudit.simulator.loop import LocalAudit


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    import_graph(
        [file for file in example.FOLDER.iterdir() if file.is_file()], folder := tmp_path_factory.mktemp("g") / "g"
    )
    return Graph.open(folder)


def finish(audit, expert):
    for _ in range(40):
        if audit.helper.status == "finished":
            return audit.estimates()
        assert round_trip(audit, expert)
    pytest.fail("The audit did not end.")


@pytest.mark.parametrize(
    "settings",
    [
        {"measure": "both"},
        {"measure": "both", "design": "twcs"},
        {"measure": "triples", "design": "stratified"},
        {"measure": "triples", "threshold": 0.5},
        {"measure": "triples", "margin": 0.001},
        {"measure": "triples", "budget": {"answers": 30}},
    ],
    ids=str,
)
def test_half_filled_batches_take_any_audit_to_its_end(graph, settings):
    plan = make_plan(AuditSpec(**{"seed": 1, "margin": 0.1, **settings}), graph.population)
    gold, dice = Gold.read(example.FOLDER, graph, ("triples", "linking")), random.Random(1)
    audit = LocalAudit(graph, plan)
    estimates = finish(audit, lambda question: gold.answer(question) if dice.random() < 0.6 else None)
    for measure, truth in gold.accuracies(graph, plan).items():
        assert estimates[measure].low - 1e-9 <= truth <= estimates[measure].high + 1e-9
    assert audit.meter.answers <= (plan.spec.budget.answers or 10**6)


def test_an_estimate_reaches_past_its_stop_only_if_the_whole_batch_came_back(graph):
    plan = make_plan(AuditSpec(seed=1, margin=0.1, measure="triples", design="srs"), graph.population)
    gold = Gold.read(example.FOLDER, graph, ("triples", "linking"))
    whole, short, singly = (LocalAudit(graph, plan) for _ in range(3))
    end, stop = finish(whole, gold.answer)["triples"].draws, singly.run(gold.answer)["triples"].draws
    (last,) = [draw.units[0].triple for key, draw in whole.draws.items() if key.number == end - 1]
    found = finish(short, lambda question: None if question.key == ("triple", last) else gold.answer(question))
    assert found["triples"].draws == stop < end
