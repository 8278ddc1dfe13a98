"""Re-audits after edits that follow from the labels."""

from itertools import combinations

import numpy as np
import pytest

from benchmarks import edits
from benchmarks.linking import mention_rows
from benchmarks.versions import relinked, replaced
from kgaudit.domain.baselines import JOINT
from kgaudit.domain.costs import PRESETS
from kgaudit.domain.inference_graphs import NONE, TripleNode, Verdict
from kgaudit.domain.plans import AuditSpec
from kgaudit.sampler.designs.reaudit.joint import Group, Shown, joint_draws
from kgaudit.sampler.designs.reaudit.mentions import Relinking
from kgaudit.sampler.designs.tags import mention_tags, successors
from kgaudit.simulator.loop import LocalAudit, Person
from tests.linking.audits import audited, imported, plan_for, triple_rows

LABELS = np.random.default_rng(0).choice(["1", "0", "unsure"], 4000, p=[0.68, 0.17, 0.15])
ROWS = [row | {"subject": f"s{at // 4}"} for at, row in enumerate(triple_rows(LABELS))]


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    return imported(tmp_path_factory, ROWS)


def test_no_edit_moves_the_error_from_that_of_the_first_audit(first):
    """Reading what is left of the old sample would be off by 5 to 80 points after each of these."""
    acts = (edits.delete_errors_and_unsure, edits.delete_confirmed, edits.delete_subjects, edits.fix_errors)
    before, *after = edits.act_on_labels(ROWS, first, AuditSpec(seed=1), "triples", acts)
    assert [result.error for result in after] == pytest.approx([before.error] * 4, abs=0.025)
    assert all(result.change_covered and result.cost < before.cost / 2 for result in after)


def test_deleted_triples_are_asked_about_and_fresh_draws_weigh_the_whole_graph(tmp_path_factory, first):
    second = imported(tmp_path_factory, replaced(ROWS, 0.1, np.random.default_rng(0), 1))
    earlier, before, _ = audited(*first)
    audit, found, truth = audited(*second, earlier, margin=0.04)
    assert all(
        audit.sampler.in_words(draw).triples.keys() == {unit.triple for unit in draw.units}
        for draw in audit.draws.values()
    )
    assert any(draw.part == JOINT and draw.units[-1].triple >= len(ROWS) for draw in audit.draws.values())
    assert found.low <= truth <= found.high
    assert found.change.estimate == pytest.approx(found.estimate - before.estimate, abs=0.005)
    labels = audit.estimation.estimator("triples").as_drawn().labels
    assert max(labels) < len(ROWS)
    assert sum(label.weight for row, label in labels.items() if row >= 0) == pytest.approx(1, abs=0.1)


def test_a_reaudit_does_not_pass_on_the_earlier_unsure_labels(first):
    earlier, before, _ = audited(*first, margin=0.03)
    assert before.low > 0.73
    assert audited(*first, earlier, threshold=0.72)[1].decision == "undecided"


def test_a_claim_with_another_source_is_asked_again(tmp_path_factory):
    rows = [row | {"text": f"Passage {at}."} for at, row in enumerate(triple_rows([1, 0, 1, 1]))]
    earlier, _, _ = audited(*imported(tmp_path_factory, rows), margin=0.01, question="supported")
    rows[1] |= {"text": "A passage that supports it.", "gold": "1"}
    audit, found, _ = audited(*imported(tmp_path_factory, rows[::-1]), earlier, margin=0.01, question="supported")
    assert (audit.meter.answers, found.low) == (1, 1)


def test_in_joint_draws_each_triple_has_its_coefficient_as_its_expected_weight():
    subjects = ([0] * 9 + [1] * 3 + [2] + [3] * 3, [0, 1, 1, 4], [0, 3, 5])
    starts = np.cumsum([0, *map(len, subjects)])
    groups = tuple(
        Group(start + np.arange(len(each)), np.array(each)) for start, each in zip(starts, subjects, strict=False)
    )
    shown, random = Shown(20_000, 0.8, 0.2, 1.0), np.random.default_rng(0)
    joint = joint_draws(groups, shown, PRESETS["entity"], lambda triple: TripleNode(triple, 0, NONE, 0.5), random)
    triples, weights, _ = np.array([unit for draw in joint.draws for unit in draw.units]).T
    found = np.bincount(triples.astype(int), weights) / len(joint.draws) * joint.weight * 20
    assert found == pytest.approx(np.repeat([1 - joint.trust, 1, -joint.trust], np.diff(starts)), rel=0.15)


@pytest.mark.parametrize("unit", ["pairs", "mentions"])
def test_the_changed_share_of_links_is_the_distance_between_the_two_measures(tmp_path_factory, unit):
    rows = mention_rows([[0] * size for size in (1, 2, 3, 5, 9, 10)])
    old, new = (
        imported(tmp_path_factory, each)[0] for each in (rows, relinked(rows, 0.3, np.random.default_rng(0), 1))
    )

    def weights(graph):
        tags, entity = mention_tags(graph).tolist(), graph.mention_entity
        linked = [(a, b) for a, b in combinations(range(len(tags)), 2) if entity[a] == entity[b]]
        if unit == "pairs":
            return {frozenset((tags[a], tags[b])): 1 / len(linked) for a, b in linked}
        linked += [(b, a) for a, b in linked] + [(a, a) for a in range(len(tags))]
        return {(tags[a], tags[b]): 1 / len(tags) / (entity == entity[a]).sum() for a, b in linked}

    before, after = weights(old), weights(new)
    shared = sum(min(before[pair], after[pair]) for pair in before.keys() & after.keys())
    assert Relinking(old, new, successors(mention_tags(old), mention_tags(new))).changed(unit) == pytest.approx(
        1 - shared
    )


def test_a_deleted_error_that_a_later_build_brings_back_is_not_asked_again(tmp_path_factory, first):
    audit, _, _ = audited(*first)
    errors = {row for row, label in audit.inference.labels.items() if label.verdict == Verdict.INCORRECT}
    cleaned = imported(tmp_path_factory, [row for at, row in enumerate(ROWS) if at not in errors])
    for version in (cleaned, cleaned, first):
        audit, _, _ = audited(*version, audit)
    assert errors.isdisjoint(answer.question.triple for answer in audit.collector.answers.values())


def test_no_unsure_share_comes_of_rounding(tmp_path_factory):
    rows = triple_rows([int(n % 5 > 0) for n in range(700)])
    earlier, _, _ = audited(*imported(tmp_path_factory, rows))
    for deleted in (1, 2, 3, 7):
        assert audited(*imported(tmp_path_factory, rows[deleted:]), earlier)[1].unsure is None


def test_the_change_starts_from_the_figure_that_a_team_was_given(tmp_path_factory, first):
    graph, gold = first
    team = LocalAudit(graph, plan_for(graph, threshold=0.6), 0)
    people = [Person(str(n), gold.answer, seconds=lambda _, n=n: 1 + n) for n in range(20)]
    before = team.run_team(people)["triples"]
    assert team.meter.answers > 1.2 * before.draws
    team.gold = gold
    _, found, _ = audited(*imported(tmp_path_factory, replaced(ROWS, 0.3, np.random.default_rng(0), 1)), team)
    assert found.change.estimate == pytest.approx(found.estimate - before.estimate, abs=0.005)
