"""What cleaning keeps, beside the best cut that knows every label, and how often it misses its target.

python -m benchmarks.clean [--datasets ../shared/datasets] [--runs 1000] [--part real|hard] [--jobs 1]
"""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import typer

from benchmarks.populations import Recipe, write_population
from benchmarks.sets import SHARED, Bench, opened

REAL = (
    ("documents/redocred-b", 0.85, 400, False),
    ("documents/redocred-b", 0.9, 400, True),
    ("real/ollie", 0.85, 400, False),
    ("real/ollie", 0.6, 400, False),
    ("stress/confident-errors", 0.85, 400, False),
    ("stress/confident-errors", 0.9, 400, False),
    ("documents/redocred-b", 0.85, None, False),
    ("stress/inverted-judge", 0.95, None, False),
    ("real/factbench", 0.8, None, False),
)
"""The set, the target, the budget, and whether the recorded judge is used."""
HARD = (
    (Recipe(0.86, triples=900), 0.9, 400),
    (Recipe(0.88, triples=900, score=0.3), 0.9, None),
    (Recipe(0.89, triples=2000), 0.9, 400),
    (Recipe(0.895, triples=20_000), 0.9, None),
)
"""Graphs on which every cut lies near the target, so that each is a chance to be wrong."""


def best_cut(scores: np.ndarray, right: np.ndarray, target: float) -> float:
    order = np.argsort(-scores, kind="stable")
    accuracies = np.cumsum(right[order]) / np.arange(1, len(order) + 1)
    return float(np.flatnonzero(accuracies >= target).max(initial=-1) + 1) / len(order)


def report(name: str, bench: Bench, runs: int, target: float, answers: int | None, judged: bool = False) -> None:
    judge = {"model": "recorded"} if judged else None
    found = bench.audit(runs, keep_accuracy=target, budget={"answers": answers}, judge=judge)
    scores = np.array(bench.gold.votes, float) if judged else next(iter(bench.graph.scores), None)
    best = "–" if scores is None else f"{best_cut(scores, bench.gold.verdicts == 1, target):.1%}"
    cells = (f"{target:.0%}", answers or "none", f"{found.answers:.0f}", f"{found.kept.share:.1%}", best)
    print(f"| {name}{', judge' * judged} | {' | '.join(map(str, cells))} | {found.kept.missed:.1%} |", flush=True)


def main(datasets: Path = SHARED / "datasets", runs: int = 1000, part: str = "", jobs: int | None = None) -> None:
    print("| Graph | Target | Budget | Answers | Kept | Best cut | Under target |\n|---|--:|--:|--:|--:|--:|--:|")
    for name, target, answers, judged in REAL if part != "hard" else ():
        with opened(datasets / name, jobs=jobs) as bench:
            gold = bench.gold.with_recorded_judge(datasets / name, bench.graph) if judged else bench.gold
            report(f"`{Path(name).name}`", replace(bench, gold=gold), runs, target, answers, judged)
    for recipe, target, answers in HARD if part != "real" else ():
        with tempfile.TemporaryDirectory() as folder:
            write_population(Path(folder), recipe)
            with opened(Path(folder), jobs=jobs) as bench:
                report(str(recipe), bench, runs, target, answers)


if __name__ == "__main__":
    typer.run(main)
