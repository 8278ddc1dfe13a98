import numpy as np
import pytest

from kgaudit.domain.plans import AuditSpec, make_plan
from kgaudit.sampler.designs.kgeval import KGEval
from kgaudit.simulator.loop import LocalAudit
from tests.kgeval.test_design import finish, graph, plan, truth  # noqa: F401
from tests.statistics.audits import open_folder


@pytest.mark.parametrize("overall", [0.0, 0.5, 1.0])
def test_inferred_mass_moves_by_the_seed_sets_part_of_the_gap(graph, overall):  # noqa: F811
    kgeval = KGEval(graph, plan(graph, seed_set=10))
    seeds = [draw.ig.triples[0].triple < 24 for draw in finish(kgeval)[:10]]
    masses = kgeval.normalise(np.array([1.0, 1.0, 0.0, 0.0]), overall)
    assert masses.mean() == pytest.approx(0.5 + (np.mean(seeds) - overall) * 10 / 60)
    assert 0 <= masses[2] < masses[0] <= 1


@pytest.mark.parametrize(("question", "answers"), [("true", 2), ("supported", 3)])
def test_support_is_not_carried_to_another_source(tmp_path, question, answers):
    files = tmp_path / "files"
    files.mkdir()
    rows = ["id subject predicate object source", "0 a p b one", "1 a q b one", "2 c p d one", "3 c q d two"]
    (files / "triples.tsv").write_text("\n".join(rows).replace(" ", "\t"))
    (files / "gold_triples.tsv").write_text("id\tcorrect\n0\t1\n1\t1\n2\t1\n3\t1\n")
    (files / "rules.txt").write_text("certain: p(X, Y) -> q(X, Y)\n")
    sourced, _ = open_folder(files, tmp_path / "graph")
    spec = AuditSpec(design="kgeval", question=question, seed=1, design_options={"seed_set": 0})
    audit = LocalAudit(sourced, make_plan(spec, sourced.population))
    audit.run(truth)
    assert audit.meter.answers == answers
