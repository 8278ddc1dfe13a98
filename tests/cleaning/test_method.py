import itertools
import math

import numpy as np
import pytest

from kgaudit.collector.estimation.breakdowns import break_down, weighted_labels
from kgaudit.domain.cleaning.cuts import Sample, Seen
from kgaudit.domain.cleaning.records import JUDGE, LEARNED
from kgaudit.domain.errors import UserError
from kgaudit.domain.groups import Group, Grouping
from kgaudit.domain.inference_graphs import Verdict
from kgaudit.domain.plans import AuditSpec, make_plan
from kgaudit.sampler.cleaning.selection import Selection
from kgaudit.sampler.judging.state import Judged
from kgaudit.sampler.state import SamplerState
from kgaudit.simulator.batches import round_trip
from kgaudit.simulator.loop import LocalAudit, Person
from tests.judge.graphs import files, imported

VERDICTS = {True: Verdict.CORRECT, False: Verdict.INCORRECT, None: Verdict.UNSURE}
SIZE = 3000
RIGHT = np.arange(SIZE) % 10 < 7
NOISY = RIGHT + np.random.default_rng(0).normal(0, 0.35, SIZE)


def cleaned(graph, right=RIGHT, judge=None, **settings):
    settings = {"keep_accuracy": 0.9, "seed": 1, "judge": judge and {"model": "m"}} | settings
    audit = LocalAudit(graph, make_plan(AuditSpec(**settings), graph.population), judge=judge)
    kept = audit.run(lambda question: VERDICTS[right[question.triple]])["triples"].kept
    return audit, kept, Selection.of(audit.sampler).kept


def test_the_count_that_is_reported_is_the_count_that_is_saved_whatever_came_after_the_stop(tmp_path):
    graph = imported(tmp_path, files(SIZE, confidence=lambda n: NOISY[n]))
    audit = LocalAudit(graph, make_plan(AuditSpec(keep_accuracy=0.9, seed=1), graph.population))
    team = [
        Person(str(n), lambda asked: VERDICTS[RIGHT[asked.triple]], seconds=lambda _, n=n: 1 + n) for n in range(20)
    ]
    found = audit.run_team(team)["triples"]
    assert audit.meter.answers > found.draws
    assert found.kept.triples == Selection.of(audit.sampler).kept.sum()


def test_a_bet_against_the_true_number_of_errors_is_fair():
    """Over every order of four draws from nine triples, of which three are wrong."""
    money = []
    for drawn in itertools.permutations(range(9), 4):
        wrong = [triple < 3 for triple in drawn]
        sample = Sample([9], [Seen(0, label, 0) for label in wrong])
        errors_left = 3 - sum(wrong)
        sample.kept = np.array([10 * errors_left - 5])  # at 90%, it allows just one error fewer than are left
        money.append(math.exp(sample.evidence(0.9)[0]))
    assert np.mean(money) == pytest.approx(1)


def test_a_cut_has_no_evidence_from_draws_within_a_stricter_one():
    sample = Sample([1000, 2000], [Seen(0, False, 0)] * 200)
    assert sample.largest_shown(0.9, [0.025, 0.025]) == 0


def test_risk_passes_on_only_through_cuts_that_pass():
    good, bad = [Seen(0, False, 2)] * 100, [Seen(1, True, 1)] * 100
    assert Sample([1000, 2000, 2001], good).largest_shown(0.9, [0.05, 0, 0]) == 2
    assert Sample([1000, 2000, 2001], good + bad).largest_shown(0.9, [0.05, 0, 0]) == 0


@pytest.mark.parametrize(
    ("score", "by"),
    [
        (lambda n: NOISY[n], "confidence"),
        (lambda n: round(NOISY[n]), "confidence"),
        (lambda n: "" if n % 7 == 0 else NOISY[n], "confidence"),
        (lambda n: -NOISY[n], LEARNED),
    ],
    ids=["plain", "ties", "missing", "inverted"],
)
def test_without_a_budget_it_ends_by_itself_with_a_large_accurate_part(tmp_path, score, by):
    audit, kept, rows = cleaned(imported(tmp_path, files(SIZE, confidence=score)))
    assert (audit.collector.stopped_by, kept.ranked_by, kept.triples) == ("cleaned", by, rows.sum())
    assert RIGHT[rows].mean() >= 0.9
    assert kept.share > 0.45
    assert audit.meter.answers < 600
    asked = [draw.units[0].triple for draw in audit.draws.values() if draw.key in audit.sampler.outcomes]
    assert (rows[asked] == RIGHT[asked]).all()


def test_a_judge_reads_everything_and_the_order_survives_a_replay(tmp_path, monkeypatch):
    graph, events, apply = imported(tmp_path, files(SIZE)), [], SamplerState.apply
    with monkeypatch.context() as patch:
        patch.setattr(SamplerState, "apply", lambda state, event: (events.append(event), apply(state, event)))
        audit, kept, rows = cleaned(graph, judge=lambda n: float(np.clip(NOISY[n], 0, 1)), budget={"answers": 155})
    assert (kept.ranked_by, len(audit.sampler.judging.opinions), kept.triples) == (JUDGE, SIZE, rows.sum())
    replayed = SamplerState(audit.sampler.created, graph)
    for event in events:
        replayed.apply(event)
    assert (Selection.of(replayed).kept == rows).all()
    fresh = replayed.cleaning.propose()
    assert fresh.units[0].triple == audit.sampler.cleaning.order().triples[fresh.place.rank]
    assert fresh.units[0].triple not in {draw.units[0].triple for draw in audit.draws.values()}


def test_a_judge_that_stops_at_its_cap_holds_up_no_one(tmp_path):
    graph = imported(tmp_path, files(SIZE, confidence=lambda n: NOISY[n]))
    audit = LocalAudit(graph, make_plan(AuditSpec(keep_accuracy=0.9, seed=1, judge={"model": "m"}), graph.population))
    audit.sampler.apply(Judged(opinions={}, halted="capped"))
    kept = audit.run(lambda question: VERDICTS[RIGHT[question.triple]])["triples"].kept
    assert (audit.collector.stopped_by, kept.ranked_by) == ("cleaned", "confidence")


def test_labels_from_the_best_ranked_triples_do_not_flatter_a_breakdown(tmp_path):
    audit, _, _ = cleaned(imported(tmp_path, files(1500, confidence=lambda n: NOISY[n])), keep_accuracy=0.95)
    whole, labels = audit.estimates()["triples"], weighted_labels(audit.plan, audit.estimation)
    grouping = Grouping("predicate", 1, (Group(0, "all", 1500),))
    (breakdown,) = break_down([grouping], labels, {n: {"predicate": 0} for n in labels}, audit.plan, True)
    assert audit.meter.answers > 150
    assert breakdown.groups[0].estimate == pytest.approx(whole.estimate, abs=0.01)


def test_workbooks_clean_a_graph_in_a_few_round_trips(tmp_path):
    graph = imported(tmp_path, files(SIZE, confidence=lambda n: NOISY[n]))
    audit, trips = LocalAudit(graph, make_plan(AuditSpec(keep_accuracy=0.9, seed=1), graph.population)), []
    while not audit.collector.stopped_by and len(trips) < 5:
        trips.append(round_trip(audit, lambda question: VERDICTS[RIGHT[question.triple]]))
    rows = Selection.of(audit.sampler).kept
    assert (trips[0], RIGHT[rows].mean() >= 0.9, rows.mean() > 0.6) == (70, True, True)


def test_a_crowds_answer_is_refused(tmp_path):
    graph = imported(tmp_path, files(SIZE, confidence=lambda n: NOISY[n]))
    audit = LocalAudit(graph, make_plan(AuditSpec(keep_accuracy=0.9, seed=1), graph.population))
    with pytest.raises(UserError, match="Only trusted people"):
        audit.run_team([Person("ann", lambda question: Verdict.CORRECT, False)])
    assert not audit.meter.answers


def test_with_nothing_to_rank_by_only_checked_triples_are_kept_and_it_says_so_soon(tmp_path):
    right = np.random.default_rng(1).random(SIZE) < 0.6
    audit, kept, rows = cleaned(imported(tmp_path, files(SIZE)), right)
    assert right[rows].mean() >= 0.9
    assert not kept.reached
    assert audit.meter.answers <= 200


def test_a_good_graph_passes_whole_and_unsure_triples_are_dropped(tmp_path):
    right = [None if n % 40 == 0 else True for n in range(SIZE)]
    audit, kept, rows = cleaned(imported(tmp_path, files(SIZE)), right, keep_accuracy=0.8)
    assert (kept.cut, audit.meter.answers < 100) == (SIZE, True)
    assert all(right[n] is None for n in np.flatnonzero(~rows))


@pytest.mark.parametrize("size", [1, 8, 75])
def test_a_tiny_graph_is_checked_whole(tmp_path, size):
    _, _, rows = cleaned(imported(tmp_path, files(size)), keep_accuracy=0.99)
    assert (rows == RIGHT[:size]).all()


@pytest.mark.parametrize("settings", [{"threshold": 0.5}, {"design": "srs"}, {"unattended": True}])
def test_settings_that_cannot_go_with_cleaning_are_refused(tmp_path, settings):
    with pytest.raises(UserError, match="Cleaning"):
        cleaned(imported(tmp_path, files(8)), **settings)
