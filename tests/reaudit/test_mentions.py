from statistics import fmean

import numpy as np
import pytest

from benchmarks.linking import POPULATIONS, mention_rows
from benchmarks.reaudit import follow
from benchmarks.versions import relinked
from kgaudit.domain.plans import AuditSpec
from tests.linking.audits import audited, coverage_floor, imported

ROWS = mention_rows(POPULATIONS["long-tail"](np.random.default_rng(1)))


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    return imported(tmp_path_factory, ROWS)


def test_relinked_mentions_are_followed_without_bias(tmp_path_factory, first):
    second = imported(tmp_path_factory, relinked(ROWS, 0.1, np.random.default_rng(0), 1))
    runs = [follow([first, second], AuditSpec(seed=seed, margin=0.07), "linking") for seed in range(30)]
    fresh, later = zip(*runs, strict=True)
    assert fmean(result.covered for result in later) >= coverage_floor(len(runs))
    assert fmean(result.change_covered for result in later) >= coverage_floor(len(runs))
    assert abs(fmean(result.error for result in later)) < 0.012  # two standard errors
    assert fmean(result.cost for result in later) < fmean(result.cost for result in fresh) * 1.05


def test_a_small_repair_costs_little(tmp_path_factory, first):
    earlier, _, _ = audited(*first)
    audit, found, truth = audited(*imported(tmp_path_factory, ROWS[1:]), earlier)
    assert found.low <= truth <= found.high
    assert audit.meter.seconds < earlier.meter.seconds / 5


def test_renamed_entities_in_another_order_cost_nothing_twice_over(tmp_path_factory, first):
    audit, before, _ = audited(*first)
    for name in ("second", "third"):
        rows = [row | {"entity": f"{name} {row['entity']}"} for row in ROWS[::-1]]
        audit, found, _ = audited(*imported(tmp_path_factory, rows), audit, seed=len(name))
        assert audit.meter.answers == 0
        assert found.estimate == pytest.approx(before.estimate)
        assert found.change.low == found.change.high == 0


def test_unlinking_the_strays_that_were_found_does_not_flatter_the_rest(tmp_path_factory, first):
    earlier, _, _ = audited(*first)
    read = {node.mention for draw in earlier.draws.values() for node in draw.ig.mentions}
    rows = [
        row | {"entity": row["gold"]} if at in read and row["gold"][-2:] != ".0" else row for at, row in enumerate(ROWS)
    ]
    _, found, truth = audited(*imported(tmp_path_factory, rows), earlier)
    assert found.low <= truth <= found.high
    assert found.estimate < 0.97


def test_mentions_of_merged_entities_are_compared_and_not_assumed_to_differ(tmp_path_factory):
    rows = mention_rows([[0, 0, 1], [0, 0, 0, 1]])
    rows = [row | {"gold": row["gold"][-1]} for row in rows]
    earlier, _, _ = audited(*imported(tmp_path_factory, rows), margin=0.001)
    merged = imported(tmp_path_factory, [row | {"entity": "one"} for row in rows])
    audit, found, _ = audited(*merged, earlier, margin=0.001)
    assert found.estimate == pytest.approx(11 / 21)
    assert audit.meter.answers == 3
