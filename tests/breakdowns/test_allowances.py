"""Groups' figures when a crowd errs, and when an edit follows from the labels."""

import random

import numpy as np
import pytest

from benchmarks.breakdowns import breakdowns_of
from kgaudit.collector.reporting.findings import Findings
from kgaudit.collector.reporting.sections.trust import _fair_sample
from kgaudit.domain.inference_graphs import Verdict
from kgaudit.sampler.groupings import Groupings
from kgaudit.simulator.loop import LocalAudit, Person
from tests.linking.audits import audited, imported, plan_for, triple_rows


def rows_of(size, prefix="o"):
    """A fifth have the predicate `bad`, and are 40% right. The others are 95% right."""
    rows = triple_rows([int(n // 5 % 20 < (8 if n % 5 == 0 else 19)) for n in range(size)], prefix)
    return [row | {"predicate": "good" if n % 5 else "bad"} for n, row in enumerate(rows)]


def by_name(audit, graph):
    return {group.name: group for group in breakdowns_of(audit, Groupings(graph))[0].groups}


def test_groups_allow_for_a_crowds_wrong_labels_and_a_judges_rates_are_left_out(tmp_path_factory):
    (graph, gold), rng = imported(tmp_path_factory, rows_of(4000)), random.Random(1)

    def vote(question):
        right = gold.answer(question) == Verdict.CORRECT
        return Verdict.CORRECT if right == (rng.random() > 0.2) else Verdict.INCORRECT

    audit = LocalAudit(graph, plan_for(graph, design="srs", margin=0.05), None)
    whole = audit.run_team([Person(name, vote, False) for name in "abc"])["triples"]
    good, bad = map(by_name(audit, graph).get, ("good", "bad"))
    assert 1 - good.errors / good.labels < good.low <= 0.95 <= good.high
    assert bad.low <= 0.4 <= bad.high
    assert abs(0.8 * good.estimate + 0.2 * bad.estimate - whole.estimate) < 0.02
    sample, note = _fair_sample(Findings(audit.collector))
    assert (sample, "crowd" in note) == ({}, True)


def delete_errors(rows, labelled):
    """Most of those found in the bad group, among many other changes."""
    errors = [n for n in labelled if n % 5 == 0 and rows[n]["gold"] == "0"]
    others = np.random.default_rng(0).choice(sorted(set(range(4000)) - set(labelled)), 400, replace=False)
    deleted = {*errors[:-5], *others.tolist()}
    return [row for n, row in enumerate(rows) if n not in deleted] + rows_of(100, "new")


def spare_confirmed(rows, labelled):
    """Three in four of the bad group's right triples go, but none that was confirmed. As many labelled ones go too."""
    doomed = [n for n in range(0, 4000, 5) if n not in labelled and rows[n]["gold"] == "1" and n % 20]
    deleted = {*doomed, *[n for n in labelled if n % 5][: len(labelled) * len(doomed) // 4000]}
    return [row for n, row in enumerate(rows) if n not in deleted]


def demote_errors(rows, labelled):
    return [row | {"confidence": "0"} if n in labelled and row["gold"] == "0" else row for n, row in enumerate(rows)]


def flag_errors(rows, labelled):
    return [row | {"score_checked": str(int(n not in labelled or row["gold"] == "1"))} for n, row in enumerate(rows)]


def rescore(rows, labelled):
    """Every score is new, and the errors found get the lowest."""
    return demote_errors([row | {"confidence": str(1 + n // 100 % 2)} for n, row in enumerate(rows)], labelled)


def held(audit, graph, gold):
    """Each row of each breakdown, with its true accuracy."""
    groupings = Groupings(graph)
    return [
        (group, gold.verdicts[groupings.members(each.by, group.name)].mean())
        for each in breakdowns_of(audit, groupings)
        for group in each.groups
    ]


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    rows = [row | {"confidence": "2" if n % 5 else "1"} for n, row in enumerate(rows_of(4000))]
    return rows, audited(*imported(tmp_path_factory, rows), design="srs", margin=0.04)[0]


@pytest.mark.parametrize("edit", [delete_errors, spare_confirmed, demote_errors, flag_errors, rescore])
def test_no_edit_that_follows_from_the_labels_flatters_a_group_even_a_version_later(tmp_path_factory, first, edit):
    rows, audit = first
    rows = [{"confidence": "2"} | row for row in edit(rows, Findings(audit.collector).weighted)]
    for version in (rows, rows + [rows[1] | row for row in rows_of(50, "later")]):
        graph, gold = imported(tmp_path_factory, version)
        audit, _, _ = audited(graph, gold, audit, design="srs", margin=0.05)
        for group, truth in held(audit, graph, gold):
            assert group.low <= truth <= group.high, group


def test_after_a_small_edit_the_earlier_labels_still_name_the_bad_group(tmp_path_factory, first):
    rows, earlier = first
    before = by_name(earlier, earlier.sampler.graph)["bad"]
    labelled = Findings(earlier.collector).weighted
    graph, gold = imported(tmp_path_factory, [r for n, r in enumerate(rows) if n not in labelled or r["gold"] == "1"])
    bad = by_name(audited(graph, gold, earlier, design="srs")[0], graph)["bad"]
    assert (bad.worse, bad.errors) == (True, 0)
    assert bad.estimate == pytest.approx(before.estimate * 800 / (800 - before.errors), abs=0.005)
    leeway = before.errors / bad.triples  # the deleted triples might have been right, or wrong
    assert before.low - leeway < bad.low < bad.high < before.high + leeway


def test_a_judges_rates_in_a_reaudit_rest_on_its_own_draws(tmp_path_factory, first):
    rows, earlier = first
    left = [{"confidence": "2"} | row for row in delete_errors(rows, Findings(earlier.collector).weighted)]
    audit, _, _ = audited(*imported(tmp_path_factory, left), earlier, design="srs", margin=0.06)
    sample, note = _fair_sample(Findings(audit.collector))
    assert ("added" in note, min(sample) >= len(left) - 100) == (True, True)
