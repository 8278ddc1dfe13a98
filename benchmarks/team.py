"""Coverage with a team, when wrong triples take five times as long and a tenth of the leases are abandoned."""

import argparse
import json
import random
import tempfile
from pathlib import Path
from statistics import fmean

from benchmarks.populations import Recipe, write_population
from kgaudit.domain.inference_graphs import Verdict
from kgaudit.domain.plans import AuditSpec, make_plan
from kgaudit.sampler.graph import Graph
from kgaudit.sampler.importing.pipeline import import_graph
from kgaudit.simulator.gold import Gold
from kgaudit.simulator.loop import LocalAudit, Person

SECONDS, SLOWER, ABANDONED = 20, 5, 0.1


def audit(graph, gold, plan, annotators):
    """The collector's final view."""
    rng = random.Random(plan.seed)

    def answer(question):
        return None if rng.random() < ABANDONED else gold.answer(question)

    def seconds(question):
        return SECONDS * (SLOWER if gold.answer(question) == Verdict.INCORRECT else 1) * rng.uniform(0.5, 1.5)

    simulated = LocalAudit(graph, plan)
    simulated.run_team([Person(f"a{number}", answer, seconds=seconds) for number in range(annotators)])
    return simulated.collector.view()


def measure(folder, runs, annotators, margin=0.05):
    with tempfile.TemporaryDirectory() as scratch:
        import_graph([folder], Path(scratch))
        graph = Graph.open(Path(scratch))
        gold = Gold.read(folder, graph, ("triples",))
        specs = [AuditSpec(seed=seed, margin=margin, measure="triples") for seed in range(runs)]
        plans = [make_plan(spec, graph.population) for spec in specs]
        truth = gold.accuracies(graph, plans[0])["triples"]
        views = [audit(graph, gold, plan, annotators) for plan in plans]
    return {
        "annotators": annotators,
        "coverage": fmean(view.triples.low <= truth <= view.triples.high for view in views),
        "bias": round(fmean(view.triples.estimate for view in views) - truth, 4),
        "answers": fmean(view.answers for view in views),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="a graph with gold labels; default: a generated one")
    parser.add_argument("--runs", type=int, default=500)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as generated:
        write_population(Path(generated), Recipe(0.85, subject_effect=0.3))
        for team in (1, 20):
            print(json.dumps(measure(arguments.folder or Path(generated), arguments.runs, team)))
