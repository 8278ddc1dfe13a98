from benchmarks.populations import Recipe, write_population
from benchmarks.team import measure


def test_slow_wrong_triples_and_abandoned_leases_do_not_bias_a_team(tmp_path):
    write_population(tmp_path, Recipe(0.7, triples=3000))
    found = measure(tmp_path, runs=150, annotators=20, margin=0.1)
    assert found["coverage"] >= 0.91
    assert abs(found["bias"]) < 0.015
