"""The simulator's figures are those that people get over HTTP."""

from statistics import fmean, stdev

from benchmarks.populations import Recipe, write_population
from benchmarks.sets import opened
from kgaudit.domain.plans import AuditSpec, make_plan
from kgaudit.simulator.trials import run_many
from tests.harness import Oracle, folder_files

MARGIN, SERVED, SIMULATED = 0.12, 16, 200


async def test_cost_and_coverage_over_http_match_the_simulators(api, tmp_path):
    write_population(tmp_path, Recipe(0.75, triples=2000, subject_effect=0.3, score=1.0))
    graph_id, oracle, served = (await api.upload(folder_files(tmp_path)))["id"], Oracle(tmp_path), []
    for seed in range(SERVED):
        audit = await api.audit(graph_id, seed=seed, margin=MARGIN)
        await api.work(audit, oracle)
        served.append(await api.estimate(audit))
    with opened(tmp_path) as bench:
        plan = make_plan(AuditSpec(seed=1, margin=MARGIN), bench.graph.population)
        simulated = run_many(bench.graph, bench.gold, plan, SIMULATED, jobs=1)

    costs = [run.cost_s for run in simulated]
    assert abs(fmean(view["cost_s"] for view in served) - fmean(costs)) < 4 * stdev(costs) / SERVED**0.5
    assert fmean(run.triples.low <= 0.75 <= run.triples.high for run in simulated) >= 0.92
    # At 95%, five misses in sixteen come less than once in a thousand times.
    assert sum(not view["triples"]["low"] <= 0.75 <= view["triples"]["high"] for view in served) < 5
