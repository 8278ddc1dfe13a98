"""Groups' intervals, and the test that names a group as worse."""

import numpy as np
import pytest
from scipy.stats import hypergeom

from benchmarks.breakdowns import Kind, make_graph, trials
from kgaudit.collector.estimation.breakdowns import Part, _p_value, _sample, break_down
from kgaudit.collector.estimation.triples import Weighted
from kgaudit.domain.groups import Group, Grouping, named_worse
from kgaudit.domain.inference_graphs import Verdict
from kgaudit.domain.plans import AuditSpec, Population, make_plan
from kgaudit.sampler.groupings import Groupings, documents

SIZE = 10_000
TENTHS = Grouping("predicate", 10, tuple(Group(code, f"p{code}", SIZE // 10) for code in range(10)))


def label(wrong, weight, draw):
    return Weighted(Verdict.INCORRECT if wrong else Verdict.CORRECT, weight, draw)


def broken_down(labels, codes, grouping=TENTHS, size=SIZE, stopped=True, doubted=()):
    plan = make_plan(AuditSpec(), Population(size, 0, 0, 0, False))
    memberships = {triple: {"predicate": code} for triple, code in enumerate(codes)}
    return break_down([grouping], dict(enumerate(labels)), memberships, plan, stopped, doubted)


def with_errors_in_first(errors, draw=lambda n: n):
    """Twenty labels in each group, of which two are wrong in each but the first."""
    labels = [label(n % 20 < (errors if n < 20 else 2), 1 / 200, draw(n)) for n in range(200)]
    return labels, [n // 20 for n in range(200)]


@pytest.mark.parametrize("errors", [0, 3, 9, 20])
def test_on_simple_random_labels_the_test_is_fishers(errors):
    exact = hypergeom(200, errors + 18, 20)
    group, rest = Part(np.arange(200) < 20, SIZE / 10), Part(np.arange(200) >= 20, SIZE * 9 / 10)
    found = _p_value(_sample(with_errors_in_first(errors)[0], SIZE), group, rest, 0.0)
    assert found == pytest.approx(exact.sf(errors) + exact.pmf(errors) / 2)


def test_a_group_must_stand_out_among_all_that_were_looked_at():
    def named(errors, **how):
        return [group.name for _, group in named_worse(broken_down(*with_errors_in_first(errors), **how))]

    assert named(6) == []  # alone, its p-value of 0.011 would do
    assert named(6, doubted=[("predicate", 0)]) == ["p0"]
    assert named(2, doubted=[("predicate", 0)]) == []
    assert named(8) == ["p0"]
    assert named(8, stopped=False) == []


def test_errors_that_came_in_one_draw_count_as_one():
    labels = [label(n < 10 or n % 50 >= 45, 1 / 200, n // 5) for n in range(200)]
    assert not named_worse(broken_down(labels, [n // 20 for n in range(200)]))


@pytest.mark.parametrize("together", [1, 4])
def test_with_unequal_weights_and_clustered_errors_few_groups_are_named_by_chance(together):
    rng, named = np.random.default_rng(together), 0
    for _ in range(300):
        draws = np.arange(240) // together
        wrong, codes, weights = rng.random(240)[draws] < 0.2, rng.integers(10, size=240)[draws], rng.uniform(1, 5, 240)
        labels = list(map(label, wrong, weights / weights.sum(), draws))
        named += bool(named_worse(broken_down(labels, codes)))
    assert named <= 0.05 * 300


def test_small_groups_are_pooled_and_rows_are_ranked_by_the_errors_that_they_hold():
    groups = (Group(0, "large", 8000), Group(1, "bad", 1000), *(Group(code, "rare", 10) for code in range(2, 52)))
    codes = [0] * 80 + [1] * 10 + list(range(2, 12))
    labels = [label(n < 16 or 80 <= n < 88 or n >= 95, 1 / 100, n) for n in range(100)]
    (found,) = broken_down(labels, codes, Grouping("predicate", 102, groups))
    rows = [(group.name, group.triples, group.wrong) for group in found.groups]
    assert rows == [("large", 8000, 1600), ("bad", 1000, 800), ("100 small groups", 1000, 500)]
    assert all(0 < group.low < group.estimate < group.high < 1 for group in found.groups)


def test_labels_that_were_not_drawn_at_random_speak_only_for_themselves():
    labels, codes = with_errors_in_first(2)
    (found,) = broken_down([*labels, *[label(True, 1 / SIZE, -1)] * 100], [*codes, *[0] * 100])
    assert found.groups[0].wrong == 100 + 90
    assert not found.groups[0].worse


def test_a_census_is_exact():
    halves = Grouping("predicate", 2, (Group(0, "a", 20), Group(1, "b", 20)))
    (found,) = broken_down([label(n < 5, 1 / 40, n) for n in range(40)], [n // 20 for n in range(40)], halves, 40)
    assert [(group.low, group.high, group.wrong) for group in found.groups] == [(0.75, 0.75, 5), (1, 1, 0)]


def test_an_audit_names_a_planted_predicate_and_its_intervals_hold(tmp_path):
    kind = Kind(0.8)
    graph = make_graph(tmp_path, kind)
    assert np.array_equal(documents(graph) == documents(graph)[0], Groupings(graph).members("document", "d0"))
    named, held = np.mean(list(trials(graph, kind, "predicate", runs=12)), axis=0)
    assert named >= 8 / 12
    assert held >= 0.93
