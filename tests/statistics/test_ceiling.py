import pytest

from benchmarks.rivals import Rivals, write_rivals
from kgaudit.sampler.designs.auto.ceiling import block_ceiling
from tests.statistics.audits import history, open_folder, plan_for, simulated


@pytest.mark.parametrize(
    ("recipe", "ceiling"),
    [(Rivals((5,), 0.8, 1.0), 0.2), (Rivals((2, 4), 0.8, 1.0), 0.5), (Rivals((5,), 0.8, 1.0, free=0.1), 1.0)],
)
def test_the_ceiling_is_what_nearly_no_block_can_pass(tmp_path, recipe, ceiling):
    write_rivals(tmp_path, recipe, subjects=200)
    graph, _ = open_folder(tmp_path, tmp_path / "graph")
    assert block_ceiling(graph, "subject", "direct", 0.05) == pytest.approx(ceiling)


def test_only_a_draw_of_a_whole_block_has_a_ceiling(rivals):
    graph, gold = rivals
    draws = [draw for draw, _ in history(graph, gold, plan_for(graph), 30)[1]]
    assert any(len(draw.units) == 4 for draw in draws)
    assert all(draw.ceiling == (0.25 if len(draw.units) == 4 else 1) for draw in draws)


def test_rivals_need_fewer_subjects_than_a_graph_that_might_hide_wholly_right_ones(rivals):
    summary = simulated(*rivals, runs=40)
    assert summary.scores["triples"].coverage >= 0.9
    assert summary.cost_s < 38 * (45 + 25)
