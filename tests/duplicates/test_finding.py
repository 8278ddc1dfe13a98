"""The index of entities, and simulated audits of duplicates."""

from dataclasses import replace
from statistics import fmean

import numpy as np
import pytest

from kgaudit.domain.errors import UserError
from kgaudit.domain.inference_graphs import Verdict
from kgaudit.domain.plans import AuditSpec, make_plan
from kgaudit.domain.standalone import Selection
from kgaudit.sampler.designs import duplicates as design
from kgaudit.sampler.duplicates.index import EntityIndex
from kgaudit.sampler.duplicates.merges import merge_list
from kgaudit.sampler.graph import Graph
from kgaudit.sampler.importing.pipeline import import_graph
from kgaudit.simulator.gold import Gold
from kgaudit.simulator.loop import LocalAudit
from tests.duplicates.people import people

PAIRS = [
    ("Mr. Okonkwo", "OKONKWO"),
    ("Zürich", "Zurich"),
    ("World Health Organization", "W.H.O."),
    ("Tolstoy, Leo", "Leo Tolstoy"),
    ("Massachusetts", "Massachussets"),
    ("北京大学", "北京大学校"),
    ("Чайковский", "Пётр Чайковский"),
]
APART = [("1998 census", "1999 census"), ("OKONKWO", "Okonkwo's barn")]


def imported(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    import_graph([folder / name for name in files if not name.startswith("gold")], folder / "graph")
    return Graph.open(folder / "graph")


@pytest.fixture(scope="module")
def names(tmp_path_factory):
    every = [*dict.fromkeys(name for pair in PAIRS + APART for name in pair), "?!", "x" * 5000]
    rows = "".join(f"{name}\tin\t{chr(0x5000 + n)}\n" for n, name in enumerate(every))
    return imported(tmp_path_factory.mktemp("names"), {"triples.tsv": f"subject\tpredicate\tobject\n{rows}"})


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    folder = tmp_path_factory.mktemp("people")
    graph = imported(folder, people(300, twice=0.2, hidden=0.2))
    return graph, Gold.read(folder, graph, ("duplicates",))


def audited(graph, answer, seed=0, **settings):
    audit = LocalAudit(graph, make_plan(AuditSpec(measure="duplicates", seed=seed, **settings), graph.population))
    return audit.run(answer)["duplicates"]


def test_the_other_name_is_the_first_candidate_and_is_on_the_merge_list(names):
    every, merges = names.words.entity_name.all(), {frozenset((m.first_id, m.second_id)) for m in merge_list(names)}
    best = EntityIndex(names).candidates(np.arange(len(every))).others[:, 0]
    for first, second in PAIRS:
        assert (every[best[every.index(first)]], every[best[every.index(second)]]) == (second, first)
    assert {frozenset(pair) for pair in PAIRS[:4]} <= merges
    assert not merges & {frozenset(pair) for pair in APART}


@pytest.mark.parametrize(("typed", "name"), [("zuri", "Z"), ("helth org", "World"), ("北京", "北京大学"), ("?!", None)])
def test_a_search_forgives_slips_and_unfinished_words(names, typed, name):
    found = [names.entity_name(entity) for entity in EntityIndex(names).search(typed, 1)]
    assert found[0].startswith(name) if name else not found


def test_a_census_counts_what_can_be_found_and_no_more(crowd):
    graph, gold = crowd
    things, others = (
        gold.standalone["duplicate"].things,
        EntityIndex(graph).candidates(np.arange(graph.population.entities)).others,
    )
    found = audited(graph, gold.answer, margin=0.001)
    shown = np.mean(((things[others] == things[:, None]) & (others >= 0)).any(axis=1))
    truth = np.mean([list(things).count(thing) > 1 for thing in things])
    assert (found.low, found.estimate, found.high) == pytest.approx((shown,) * 3)
    hidden = sum(source.startswith("far") for source in graph.words.source_id.all())
    assert truth - 2 * hidden / len(things) - 1e-9 <= shown < truth


@pytest.mark.parametrize("small", [design.SMALL, 0], ids=["all are scored", "nominees are scored"])
def test_a_draw_is_unbiased_when_the_predictions_are_wrong(crowd, monkeypatch, small):
    graph, _ = crowd
    monkeypatch.setattr(design, "SMALL", small)
    plan, terms = make_plan(AuditSpec(measure="duplicates"), graph.population), []
    yes = design.DuplicatesDesign(graph, plan)._predictions(np.arange(graph.population.entities)) < 0.1
    for seed in range(1000):
        draw = design.DuplicatesDesign(graph, replace(plan, seed=seed)).propose()
        ((entity, weight, prediction),) = draw.units
        terms.append(draw.baseline + weight * (yes[entity] - prediction))
    assert fmean(terms) == pytest.approx(yes.mean(), abs=3.5 * np.std(terms) / 1000**0.5)


@pytest.mark.parametrize(("threshold", "decision"), [(0.6, "pass"), (0.05, "fail")])
def test_its_gate_passes_below_the_threshold(crowd, threshold, decision):
    graph, gold = crowd
    found = audited(graph, gold.answer, duplicates_threshold=threshold, margin=0.01)
    assert (found.decision, found.stopped_by) == (decision, "decided")
    assert found.high <= threshold if decision == "pass" else found.low >= threshold


def test_unsure_answers_cannot_pass_a_gate(crowd):
    found = audited(crowd[0], lambda asked: Verdict.UNSURE if asked.entity % 2 else Selection(()), threshold=0.2)
    assert found.decision == "undecided"


def test_measures_combine_and_each_has_its_own_margin_and_gate(names):
    population = replace(names.population, pairs=1)
    spec = AuditSpec(measure=["duplicates", "both"], threshold=0.8, duplicates_margin=0.02, duplicates_threshold=0.1)
    plan = make_plan(spec, population)
    assert {measure: plan.margin(measure) for measure in plan.measures} == {
        "triples": 0.05,
        "linking": 0.05,
        "duplicates": 0.02,
    }
    assert plan.thresholds == {"triples": 0.8, "duplicates": 0.1}
    assert make_plan(AuditSpec(), population).measures == ("triples", "linking")
    with pytest.raises(UserError, match="threshold for duplicates"):
        make_plan(AuditSpec(measure="triples", duplicates_threshold=0.1), population)


def test_a_reaudit_asks_afresh_and_so_takes_over_no_votes(crowd):
    graph, gold = crowd
    plan = make_plan(AuditSpec(measure="duplicates", seed=0, margin=0.2), graph.population)
    earlier = LocalAudit(graph, plan)
    earlier.run(gold.answer)
    assert earlier.sampler.as_baseline(graph, plan).votes == {}
