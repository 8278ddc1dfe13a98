import pytest

from kgaudit.domain.errors import TooLarge
from kgaudit.domain.inference_graphs import Label, Outcome, Verdict
from kgaudit.domain.plans import AuditSpec, make_plan
from kgaudit.sampler.designs.kgeval import KGEval, design
from kgaudit.simulator.loop import LocalAudit
from tests.rules.tables import written

RIGHT = 24
"""The triples before this row are correct."""


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    """Ten trios that stand or fall together, and then two triples on their own."""
    triples = [(f"s{n}", predicate, f"o{n}") for n in range(10) for predicate in "pqr"]
    rules = "certain: p(X, Y) -> q(X, Y)\ncertain: q(X, Y) -> r(X, Y)"
    return written(tmp_path_factory.mktemp("trios"), [*triples, ("a", "z", "b"), ("c", "z", "d")], rules)


def plan(graph, seed_set=0, **spec):
    spec = AuditSpec(design="kgeval", seed=1, design_options={"seed_set": seed_set}, **spec)
    return make_plan(spec, graph.population)


def truth(node):
    return Verdict.CORRECT if node.triple < RIGHT else Verdict.INCORRECT


def outcome(draw, annotator=truth):
    return Outcome({node.triple: Label(annotator(node)) for node in draw.ig.triples}, {})


def finish(kgeval):
    draws = []
    while draw := kgeval.propose():
        kgeval.record(draw)
        assert kgeval.propose() is None
        kgeval.learn(draw, outcome(draw))
        draws.append(draw)
    return draws


def test_it_covers_the_graph_and_claims_no_interval(graph):
    audit = LocalAudit(graph, plan(graph))
    result = audit.run(truth)["triples"]
    assert audit.meter.answers == 12
    assert (result.estimate, result.macro) == pytest.approx((24 / 32, 0.8 * 3 / 4))
    assert (result.low, result.high, result.stopped_by) == (None, None, "exhausted")
    assert "no interval" in result.note


def test_a_budget_goes_first_on_what_labels_most(graph):
    audit = LocalAudit(graph, plan(graph, budget={"answers": 5}))
    assert audit.run(truth)["triples"].stopped_by == "budget"
    assert audit.meter.answers == 5
    assert [draw.inferred.covered * 32 for draw in audit.draws.values() if draw.inferred][:4] == [3, 6, 9, 12]


@pytest.mark.parametrize(("seed_set", "figures"), [(4, (0.7616, 0.6093, 1)), (1000, (0.75, 0.6, 1))])
def test_the_seed_set_is_asked_and_nothing_twice(graph, seed_set, figures):
    """The four seeds are all correct, so each of the 20 inferred labels gains 4/54 of the gap from 0.75 to 1."""
    *draws, closing = finish(KGEval(graph, plan(graph, seed_set)))
    assert min(seed_set, 32) <= len({draw.ig.triples[0].triple for draw in draws}) == len(draws)
    assert (closing.last, closing.ig.triples) == (True, ())
    assert closing.inferred == pytest.approx(figures, abs=1e-4)


def test_unsure_answers_label_nothing(graph):
    audit = LocalAudit(graph, plan(graph, seed_set=3))
    result = audit.run(lambda node: Verdict.UNSURE)["triples"]
    assert (audit.meter.answers, result.estimate, result.stopped_by) == (32, None, "exhausted")


def test_replay_restores_it_at_every_step(graph):
    draws = finish(KGEval(graph, plan(graph, seed_set=3)))
    for count in range(len(draws) + 1):
        restored = KGEval(graph, plan(graph, seed_set=3))
        for draw in draws[:count]:
            restored.record(draw)
        for draw in reversed(draws[:count]):
            restored.learn(draw, outcome(draw))
        assert finish(restored) == draws[count:]


def test_a_changed_answer_takes_its_inferences_with_it(graph):
    kgeval = KGEval(graph, plan(graph))
    first = kgeval.propose()
    kgeval.record(first)
    kgeval.learn(first, outcome(first, lambda node: Verdict.CORRECT))
    assert kgeval.propose().inferred == (1, 1, 3 / 32)
    kgeval.learn(first, None)
    assert kgeval.propose() is None
    kgeval.learn(first, outcome(first, lambda node: Verdict.INCORRECT))
    assert kgeval.propose().inferred == (0, 0, 3 / 32)


def test_a_large_graph_is_refused(graph, monkeypatch):
    monkeypatch.setattr(design, "MAX_TRIPLES", 31)
    with pytest.raises(TooLarge, match="at most 31 triples"):
        KGEval(graph, plan(graph))


def test_without_rules_it_asks_everything(tmp_path):
    graph = written(tmp_path, [(f"s{n}", "p", "o") for n in range(30)])
    *draws, closing = finish(KGEval(graph, plan(graph, seed_set=2)))
    assert (len(draws), closing.inferred) == (30, (0.8, 0.8, 1))
