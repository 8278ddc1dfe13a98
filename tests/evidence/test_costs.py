"""The cost of reading, measured times, and the depth that follows from them."""

import random
from itertools import pairwise
from statistics import fmean

import pytest

from kgaudit.domain.costs import PRESETS, WORD_SECONDS, CostMeter
from kgaudit.domain.inference_graphs import TripleNode, Verdict
from kgaudit.domain.plans import AuditSpec, make_plan
from kgaudit.simulator.loop import LocalAudit, Person
from kgaudit.simulator.reader import GoldEvidence, Reader
from tests.importing.saving import json_lines, tsv

READING = PRESETS["reading"]
FILLER = "The rain went on over the grey roofs of town. "


def node(source, words=1000):
    return TripleNode(0, 0, source, 0.5, words=words)


@pytest.fixture(scope="module")
def chunks(load):
    rows = [(f"a{n}", "met", f"b{n}", f"s{n // 20}") for n in range(1200)]
    texts = [{"id": f"s{n}", "text": f"{FILLER * 60}Then a{20 * n} met b{20 * n}."} for n in range(60)]
    triples = tsv(("subject", "predicate", "object", "source"), *rows)
    return load({"triples.tsv": triples, "sources.jsonl": json_lines(*texts)}).graph


def sometimes_wrong(question):
    return Verdict.INCORRECT if random.Random(question.triple).random() < 0.2 else Verdict.CORRECT


def test_a_rejection_takes_the_whole_source_which_is_then_free_until_another_is_read():
    meter, spent = CostMeter(READING), []
    for source in (1, 1, 2, 1):
        before = meter.seconds
        meter.charge(node(source), Verdict.INCORRECT, "Ana")
        spent.append(meter.seconds - before)
    whole = 5.7 + 1000 * WORD_SECONDS
    assert spent == pytest.approx([whole, 5.7, whole, whole])


def test_measured_times_replace_the_model_and_teach_it():
    meter = CostMeter(READING)
    assert meter.measured is None
    for number in range(200):
        meter.charge(node(number // 2), Verdict.INCORRECT, seconds=20 + 100 * (number % 2 == 0))
    assert (meter.seconds, meter.timed) == (14_000, 200)
    assert (meter.measured.triple, meter.measured.word) == pytest.approx((20, 0.1), rel=0.1)


def test_the_simulated_reader_stops_at_the_evidence(chunks):
    start = len(FILLER) * 60
    reader = Reader(chunks, GoldEvidence({0: [(start, start + 5)]}), READING)
    seconds = [reader.seconds(TripleNode(triple, 0, 0, 0.5)) for triple in (0, 1, 2)]
    assert seconds == pytest.approx([5.7 + 4 * WORD_SECONDS, 5.7 + 600 * WORD_SECONDS, 5.7])


def test_fewer_claims_are_taken_from_a_source_once_reading_proves_quick(chunks):
    def late_depth(timer):
        audit = LocalAudit(chunks, make_plan(AuditSpec(seed=1), chunks.population))
        audit.run_team([Person("Ana", sometimes_wrong, timer=timer)])
        return fmean([len(draw.units) for draw in audit.draws.values()][-15:])

    assert late_depth(lambda _: None) > 2 * late_depth(lambda _: 10.0)


def test_a_source_is_read_once_for_several_draws(chunks):
    audit, sources = LocalAudit(chunks, make_plan(AuditSpec(seed=1), chunks.population)), []
    audit.run(lambda question: sources.append(question.source) or sometimes_wrong(question))
    visits = 1 + sum(before != after for before, after in pairwise(sources))
    assert visits < 0.9 * audit.estimates()["triples"].draws


async def test_a_budget_and_the_report_use_measured_time(api, plain_id):
    audit = await api.audit(plain_id, budget={"seconds": 1000})
    await api.work(audit, lambda _: {"verdict": "correct", "seconds": 250})
    result = await api.call("GET", f"/v1/estimates/{audit}")
    assert (result["answers"], result["timed"], result["cost_s"], result["stopped_by"]) == (4, 4, 1000, "budget")
    assert "as measured" in (await api.get(f"/v1/estimates/{audit}/report?format=html")).text
