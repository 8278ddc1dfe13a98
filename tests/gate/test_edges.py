import pytest

from benchmarks.linking import mention_rows
from kgaudit.domain.plans import Budget
from tests.linking.audits import audited, imported, triple_rows

STOPS = [{}, {"margin": 0.02}, {"budget": Budget(answers=12)}, {"threshold": 0.5}, {"anytime": True, "margin": 0.1}]


@pytest.mark.parametrize("truth", [0, 1])
@pytest.mark.parametrize("measure", ["triples", "linking"])
def test_a_graph_that_is_all_right_or_all_wrong_is_inside_its_interval(tmp_path_factory, measure, truth):
    entity = [0, 0, 0] if truth else [0, 1, 2]
    rows = triple_rows([truth] * 3000) if measure == "triples" else mention_rows([entity] * 700)
    graph = imported(tmp_path_factory, rows)
    for seed, stop in enumerate(STOPS):
        for design in ("auto", "srs"):
            found = audited(*graph, seed=seed, design=design, **stop)[1]
            assert found.estimate == (found.high if truth else found.low) == truth
            assert found.low < found.high
