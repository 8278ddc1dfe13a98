"""What a gate costs, and how often it errs: `python -m benchmarks.gate`.

The last line gives the worst cost 15 points from the threshold, as a part of that of a ±5% estimate, and the highest
rate at which a graph just under its threshold passed.
"""

import argparse
import json
import tempfile
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.reaudit import follow
from benchmarks.versions import Row, build, read_rows, relinked, replaced
from kgaudit.domain.plans import AuditSpec, Measure, make_plan
from kgaudit.sampler.graph import Graph
from kgaudit.simulator.gold import Gold
from kgaudit.simulator.trials import Summary, run_many, summarise

FAR, JUST_UNDER = 0.15, 0.001
HIGHEST_THRESHOLD = 0.99


def audit(graph: Graph, gold: Gold, options: argparse.Namespace, threshold: float | None) -> Summary:
    plan = make_plan(AuditSpec(threshold=threshold, measure=options.measure, seed=1), graph.population)
    return summarise(run_many(graph, gold, plan, options.runs, 0, options.jobs), gold.accuracies(graph, plan))


def false_passes_in_reaudits(rows: list[Row], folder: Path, measure: Measure, runs: int) -> float:
    """A gate just above the accuracy of a version with a tenth changed, which builds on a gate of the one before."""
    random = np.random.default_rng(0)
    changed = replaced(rows, 0.1, random, 1) if measure == "triples" else relinked(rows, 0.1, random, 1)
    chain = [build(folder / name, each, measure) for name, each in (("before", rows), ("after", changed))]
    graph, gold = chain[1]
    threshold = (
        gold.accuracies(graph, make_plan(AuditSpec(measure=measure), graph.population))[measure] or 0
    ) + JUST_UNDER
    specs = (AuditSpec(threshold=threshold, measure=measure, seed=seed) for seed in range(runs))
    return fmean(follow(chain, spec, measure)[1].passed for spec in specs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--datasets", type=Path, default=Path("../shared/datasets"))
    parser.add_argument("--sets", nargs="+", default=["real/dbpedia", "real/factbench", "real/ollie"])
    parser.add_argument("--measure", choices=("triples", "linking"), default="triples")
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    measure: Measure = options.measure

    costs, false_passes = [], []
    print(f"{'set':18}accuracy  threshold   pass   fail  coverage  cost s  of an estimate")
    for name in options.sets:
        with tempfile.TemporaryDirectory() as folder:
            rows = read_rows(options.datasets / name, measure)
            graph, gold = build(Path(folder, "set"), rows, measure)
            estimate = audit(graph, gold, options, None)
            accuracy = estimate.scores[measure].gold or 0.0
            for gap in (-FAR, FAR, JUST_UNDER):
                threshold = min(HIGHEST_THRESHOLD, accuracy + gap)
                gate = audit(graph, gold, options, threshold)
                passed, failed = gate.decisions.get("pass", 0.0), gate.decisions.get("fail", 0.0)
                cost = gate.cost_s / estimate.cost_s
                if gap == JUST_UNDER:
                    false_passes.append(passed)
                else:
                    costs.append(cost)
                print(
                    f"{name:18}{accuracy:8.3f}{threshold:11.3f}{passed:7.3f}{failed:7.3f}"
                    f"{gate.scores[measure].coverage:10.3f}{gate.cost_s:8.0f}{cost:16.2f}",
                    flush=True,
                )
            false_passes.append(false_passes_in_reaudits(rows, Path(folder), measure, options.runs))
            print(f"{name:18}in a re-audit, just under its threshold: {false_passes[-1]:.3f} pass", flush=True)
    print(json.dumps({"cost": round(max(costs), 3), "false_pass": max(false_passes)}))


if __name__ == "__main__":
    main()
