"""Groups' figures when a crowd errs, and when an edit deletes labelled triples."""

import random

import numpy as np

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


def test_deleting_a_groups_known_errors_among_other_changes_does_not_flatter_it(tmp_path_factory):
    rows = rows_of(4000)
    earlier, _, _ = audited(*imported(tmp_path_factory, rows), design="srs")
    labelled = Findings(earlier.collector).weighted
    errors = [n for n in labelled if n % 5 == 0 and rows[n]["gold"] == "0"]
    others = np.random.default_rng(0).choice(sorted(set(range(4000)) - set(labelled)), 400, replace=False)
    deleted = {*errors[:-5], *others.tolist()}
    left = [row for n, row in enumerate(rows) if n not in deleted] + rows_of(100, "new")
    graph, gold = imported(tmp_path_factory, left)
    audit, _, _ = audited(graph, gold, earlier, design="srs", margin=0.06)
    assert audit.sampler.created.earlier.triples.still_a_sample
    for name, group in by_name(audit, graph).items():
        assert group.low <= np.mean([row["gold"] == "1" for row in left if row["predicate"] == name]) <= group.high
    sample, note = _fair_sample(Findings(audit.collector))
    assert ("added" in note, min(sample) >= len(left) - 100) == (True, True)
