"""Audits answered by workbook, beside the same audits a task at a time: `python -m benchmarks.workbook`.

With `--blank`, the expert leaves that share of the wrong triples blank in each workbook, and none of the right ones.
The last line gives the first set's figures.
"""

import argparse
import json
import random
from pathlib import Path

import numpy as np

from benchmarks.sets import Bench, opened
from kgaudit.domain.inference_graphs import Verdict
from kgaudit.domain.plans import AuditSpec, make_plan
from kgaudit.domain.questions import Question, Reply
from kgaudit.simulator.batches import round_trip
from kgaudit.simulator.loop import LocalAudit


def measure(bench: Bench, options: argparse.Namespace) -> dict[str, float]:
    graph, gold, dice = bench.graph, bench.gold, random.Random(options.seed)

    def expert(question: Question) -> Reply | None:
        reply = gold.answer(question)
        return None if reply is Verdict.INCORRECT and dice.random() < options.blank else reply

    trips, answers, singly, covered, errors, halves = [], [], [], [], [], []
    for run in range(options.runs):
        plan = make_plan(AuditSpec(margin=options.margin, seed=options.seed + run), graph.population)
        audit, count = LocalAudit(graph, plan), 0
        while audit.helper.status != "finished" and round_trip(audit, expert):
            count += 1
        assert audit.helper.status == "finished"
        trips.append(count)
        answers.append(audit.meter.answers)
        if not run:
            truth = gold.accuracies(graph, plan)[plan.measures[0]]
        found = audit.estimates()[plan.measures[0]]
        assert truth is not None
        assert found.estimate is not None
        assert found.low is not None
        assert found.high is not None
        covered.append(found.low - 1e-9 <= truth <= found.high + 1e-9)
        errors.append(found.estimate - truth)
        halves.append((found.high - found.low) / 2)
        if run < options.peer_runs:
            peer = LocalAudit(graph, plan)
            peer.run(gold.answer)
            singly.append(peer.meter.answers)
    figures = {
        "in_two": np.mean(np.array(trips) <= 2),
        "trips": np.mean(trips),
        "answers": np.mean(answers),
        "extra": np.mean(answers) / np.mean(singly) - 1,
        "coverage": np.mean(covered),
        "bias": np.mean(errors),
        "margin": np.mean(halves),
    }
    return {name: round(float(figure), 4) for name, figure in figures.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--datasets", type=Path, default=Path("../shared/datasets"))
    parser.add_argument("--sets", nargs="+", default=["real/ollie", "real/dbpedia", "real/nell", "real/wiki-links"])
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--peer-runs", type=int, default=200, help="Audits a task at a time, to compare answers with.")
    parser.add_argument("--margin", type=float, default=0.05)
    parser.add_argument("--blank", type=float, default=0)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    results = []
    for name in options.sets:
        with opened(options.datasets / name) as bench:
            results.append(measure(bench, options))
        print(f"{name:24}", *(f"{label} {figure:<8g}" for label, figure in results[-1].items()), flush=True)
    print(json.dumps(results[0]))


if __name__ == "__main__":
    main()
