"""Coverage and cost on the sets with documents: with no earlier labels, with picked errors, and with random ones."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import typer

from benchmarks.sets import SHARED, opened
from kgaudit.domain.given_labels import GivenLabels
from kgaudit.domain.plans import AuditSpec, make_plan
from kgaudit.sampler.given.store import given_labels
from kgaudit.sampler.graph import Graph
from kgaudit.simulator.gold import Gold
from kgaudit.simulator.trials import run_many, summarise

RUNS_A_PICK = 100
"""The labels are picked anew after this many audits."""


def picked_errors(graph: Graph, gold: Gold, count: int, seed: int) -> GivenLabels:
    """At random among the errors, or all of them if there are no more."""
    errors = np.random.default_rng(seed).permutation(np.flatnonzero(gold.verdicts == 0))[:count]
    return given_labels(graph, dict.fromkeys(sorted(errors.tolist()), False))


def first_errors(graph: Graph, gold: Gold, count: int, seed: int) -> GivenLabels:
    """As someone finds them who reads from the top: they misrepresent the rest, and leave their sources clean."""
    return given_labels(graph, dict.fromkeys(np.flatnonzero(gold.verdicts == 0)[:count].tolist(), False))


def random_labels(graph: Graph, gold: Gold, count: int, seed: int) -> GivenLabels:
    triples = np.random.default_rng(seed).permutation(np.flatnonzero(gold.verdicts < 2))[:count]
    return given_labels(graph, {triple: bool(gold.verdicts[triple]) for triple in sorted(triples.tolist())})


PICKS = {"none": None, "errors": picked_errors, "first-errors": first_errors, "random": random_labels}


def main(
    runs: int = 2000,
    labels: int = 300,
    pick: list[str] | None = None,
    folder: list[Path] | None = None,
    jobs: int | None = None,
) -> None:
    print("| Set | Earlier labels | Coverage | Bias | Answers | Human time |\n|---|---|--:|--:|--:|--:|")
    for path in folder or sorted((SHARED / "datasets/documents").iterdir()):
        with opened(path) as bench:
            for name in pick or PICKS:
                done, picker = [], PICKS[name]
                for first in range(0, runs, RUNS_A_PICK):
                    given = picker and picker(bench.graph, bench.gold, labels, first)
                    plan, gold = (
                        make_plan(AuditSpec(seed=first), bench.graph.population),
                        replace(bench.gold, given=given),
                    )
                    done += run_many(bench.graph, gold, plan, min(RUNS_A_PICK, runs - first), jobs=jobs)
                summary = summarise(done, gold.accuracies(bench.graph, plan))
                score, name = summary.scores["triples"], f"{len(given.labels)} {name}" if given else name
                figures = f"{score.coverage:.1%} | {score.bias:+.2%} | {summary.answers:.0f} | {summary.cost_s:,.0f} s"
                print(f"| {path.name} | {name} | {figures} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
