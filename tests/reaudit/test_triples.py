import shutil
from statistics import fmean

import numpy as np
import pytest
from pydantic import TypeAdapter

from benchmarks.reaudit import follow
from benchmarks.versions import including_deleted, replaced
from kgaudit import example
from kgaudit.domain.baselines import ADDED, DELETED, WHOLE, Baseline
from kgaudit.domain.inference_graphs import Verdict
from kgaudit.domain.plans import AuditSpec, Budget
from kgaudit.sampler.designs.choice import make_design
from kgaudit.sampler.designs.reaudit.baseline import EarlierAudit, make_baseline
from kgaudit.sampler.designs.reaudit.subgraph import Subgraph
from kgaudit.sampler.graph import Graph
from kgaudit.sampler.importing.pipeline import import_graph
from kgaudit.simulator.gold import VERDICTS
from kgaudit.simulator.loop import LocalAudit
from tests.linking.audits import audited, coverage_floor, imported, plan_for, triple_rows

ROWS = triple_rows([int(row % 5 > 0) for row in range(4000)])


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    return imported(tmp_path_factory, ROWS)


@pytest.fixture(scope="module")
def chain(tmp_path_factory, first):
    """Each version replaces a tenth of the triples by far worse ones."""
    random, rows, versions = np.random.default_rng(0), ROWS, [first]
    for version in range(3):
        rows = replaced(rows, 0.1, random, version, accuracy=0.3)
        versions.append(imported(tmp_path_factory, rows))
    return versions


def baseline_of(audit, graph, new_graph):
    outcomes = {key: audit.inference.outcome(key) for key in audit.draws}
    return make_baseline(
        new_graph, plan_for(new_graph, design="srs"), EarlierAudit(graph, audit.plan, None, audit.draws, outcomes)
    )


def test_a_chain_with_bad_additions_is_followed_cheaply_and_without_bias(chain):
    runs = [follow(chain, AuditSpec(seed=seed, design="srs"), "triples") for seed in range(30)]
    fresh, *later = zip(*runs, strict=True)
    for results in later:
        assert fmean(result.covered for result in results) >= coverage_floor(len(runs))
        assert fmean(result.change_covered for result in results) >= coverage_floor(len(runs))
        assert abs(fmean(result.error for result in results)) < 0.01  # two standard errors
        assert fmean(result.change_half_width for result in results) < 0.036
        assert fmean(result.cost for result in results) < fmean(result.cost for result in fresh) / 2.1


def test_the_same_triples_in_another_order_cost_nothing(tmp_path_factory, first):
    earlier, before, _ = audited(*first)
    audit, found, _ = audited(*imported(tmp_path_factory, ROWS[::-1]), earlier, margin=0.052)
    assert (audit.meter.answers, found.stopped_by) == (0, "margin")
    assert found.estimate == pytest.approx(before.estimate, abs=1e-3)
    assert (found.change.estimate, found.change.low, found.change.high) == (0, 0, 0)


@pytest.mark.parametrize("design", ["auto", "srs", "twcs", "weighted", "stratified"])
def test_nothing_is_asked_twice(chain, design):
    asked, audit, contents = [], None, np.empty(0, np.uint64)
    for (graph, gold), margin in zip(chain, (0.08, 0.05, 0.04), strict=False):
        contents = np.concatenate([graph.content, contents])
        answers = including_deleted(gold, graph, audit and audit.gold)

        def annotator(question, contents=contents, answers=answers):
            asked.append(contents[question.triple])
            return answers.answer(question)

        audit, found, truth = audited(graph, gold, audit, annotator, design=design, margin=margin)
        assert abs(found.estimate - truth) < 2 * margin
    assert len(asked) == len(set(asked))


def test_deleting_the_errors_that_were_found_does_not_flatter_the_rest(tmp_path_factory, first):
    earlier, before, _ = audited(*first)
    found_wrong = {triple for triple, label in earlier.inference.labels.items() if label.verdict == Verdict.INCORRECT}
    cleaned = imported(tmp_path_factory, [row for at, row in enumerate(ROWS) if at not in found_wrong])
    _, found, truth = audited(*cleaned, earlier)
    assert found.estimate - truth == pytest.approx(before.estimate - 0.8, abs=0.01)


def test_earlier_labels_keep_their_weights_unless_triples_were_deleted(tmp_path_factory, chain):
    earlier, _, _ = audited(*chain[0])
    before = earlier.estimation.estimator("triples").weighted()
    same, _, _ = audited(*imported(tmp_path_factory, ROWS[::-1]), earlier, margin=0.052)
    after = same.estimation.estimator("triples").weighted()
    assert {len(ROWS) - 1 - row: label.weight for row, label in after.items()} == pytest.approx(
        {row: label.weight for row, label in before.items()}, rel=0.05
    )
    spotless = [row for at, row in enumerate(ROWS) if at not in before or row["gold"] == "1"]
    audit, _, _ = audited(*imported(tmp_path_factory, spotless), earlier)
    assert set(audit.estimation.estimator("triples").weighted()) <= {
        unit.triple for draw in audit.draws.values() for unit in draw.units
    }


def test_along_a_chain_each_version_weighs_its_share_of_the_graph(chain):
    shares = []
    for seed in range(8):
        audit = None
        for version in chain[:3]:
            audit, _, _ = audited(*version, audit, seed=seed, design="srs")
        labels = audit.estimation.estimator("triples").as_drawn().labels
        assert all(label.verdict == VERDICTS[version[1].verdicts[row]] for row, label in labels.items() if row >= 0)
        shares.append(sum(label.weight for row, label in labels.items() if row >= 3600))
    assert fmean(shares) == pytest.approx(0.1, abs=0.01)


def test_deleting_errors_wherever_they_are_shows_as_a_gain(tmp_path_factory, first):
    cleaned = imported(tmp_path_factory, [row for at, row in enumerate(ROWS) if at % 10])
    _, found, truth = audited(*cleaned, audited(*first)[0])
    assert found.low <= truth <= found.high
    assert 0 < found.change.low <= truth - 0.8 <= found.change.high


def test_a_census_stays_exact(tmp_path_factory):
    rows = triple_rows([1, 0, 1, 1, 0, 1, 1, 1])
    earlier, _, _ = audited(*imported(tmp_path_factory, rows), margin=0.01)
    audit, found, _ = audited(*imported(tmp_path_factory, rows[2:] + triple_rows([0, 0], "n")), earlier, margin=0.01)
    assert audit.meter.answers == 2
    assert (found.low, found.high, found.change.low, found.change.high) == pytest.approx((0.625, 0.625, -0.125, -0.125))


def test_an_unrelated_graph_is_audited_afresh(tmp_path_factory, first):
    earlier, before, _ = audited(*first)
    _, found, truth = audited(*imported(tmp_path_factory, triple_rows([0, 0, 1] * 200, "n")), earlier)
    assert found.low <= truth <= found.high
    assert found.change.estimate == pytest.approx(found.estimate - before.estimate, abs=0.005)
    assert found.change.high - found.change.low < 0.145


def test_a_gate_builds_on_the_earlier_audit(chain):
    audit, found, _ = audited(*chain[1], audited(*chain[0])[0], threshold=0.55)
    assert found.decision == "pass"
    assert audit.meter.answers < 25


def test_unsure_labels_stay_unsure(tmp_path_factory):
    rows = triple_rows(["unsure", 1, 1, 1] * 500)
    earlier, _, _ = audited(*imported(tmp_path_factory, rows), margin=0.02)
    _, found, _ = audited(*imported(tmp_path_factory, rows[400:]), earlier)
    assert found.estimate == pytest.approx(1, abs=0.01)
    assert found.unsure.share == pytest.approx(0.25, abs=0.12)


def test_a_baseline_survives_json_and_the_loss_of_the_earlier_graph(tmp_path_factory, chain):
    old, old_gold = imported(tmp_path_factory, ROWS)
    graph, gold = chain[1]
    baseline = baseline_of(audited(old, old_gold)[0], old, graph)
    shutil.rmtree(old.folder)
    adapter = TypeAdapter(Baseline)
    stored = adapter.validate_json(adapter.dump_json(baseline))
    assert stored == baseline
    assert (
        LocalAudit(Graph.open(graph.folder), plan_for(graph), 0, stored)
        .run(including_deleted(gold, graph, old_gold).answer)["triples"]
        .change
    )


def test_replaying_restores_the_design(chain):
    (old, old_gold), (graph, gold) = chain[:2]
    baseline = baseline_of(audited(old, old_gold)[0], old, graph)
    plan = plan_for(graph, design="srs", margin=0.02, budget=Budget(answers=150))
    audit = LocalAudit(graph, plan, 0, baseline)
    audit.run(including_deleted(gold, graph, old_gold).answer)
    design = make_design(graph, plan, "triples", baseline)
    for draw in audit.draws.values():
        design.record(draw)
        design.learn(draw, audit.inference.outcome(draw.key))
    following = design.propose()
    assert {draw.part for draw in audit.draws.values()} == {WHOLE, ADDED, DELETED}
    assert following.key.number == len(audit.draws)
    assert following.units[0].triple not in {
        d.units[0].triple for d in audit.draws.values() if d.part == following.part
    }


def test_a_subgraph_keeps_just_the_rule_instances_that_lie_within_it(tmp_path):
    import_graph([example.FOLDER], tmp_path / "graph")
    graph = Graph.open(tmp_path / "graph")
    chosen = np.random.default_rng(0).random(graph.population.triples) < 0.7
    part = Subgraph(graph, chosen, "part")

    def literals(of, rows):
        instances = map(of.grounding.instance, range(len(of.grounding.rule)))
        return [[(rows[triple], sign) for triple, sign in (*each.body, each.head)] for each in instances]

    within = [each for each in literals(graph, range(len(chosen))) if all(chosen[triple] for triple, _ in each)]
    assert within
    assert literals(part.graph, part.rows) == within
    starts, instances = part.graph.grounding.triple_starts, part.graph.grounding.triple_instances
    for place, row in enumerate(part.rows):
        naming = [index for index, each in enumerate(within) if row in dict(each)]
        assert sorted(instances[starts[place] : starts[place + 1]]) == naming
