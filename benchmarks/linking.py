"""Coverage and cost of linking audits on generated graphs: `python -m benchmarks.linking`."""

import argparse
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.versions import Row, build
from kgaudit.domain.plans import AuditSpec, Budget, make_plan
from kgaudit.simulator.trials import run_many, summarise

Entity = NDArray[np.int64]
"""For each mention, a number for the thing that it really names."""


def with_strays(random: np.random.Generator, size: int, accuracy: float) -> Entity:
    """One main thing, and lone wrong mentions."""
    return np.where(random.random(size) < accuracy**0.5, 0, np.arange(1, size + 1))


def all_or_nothing(random: np.random.Generator, size: int, accuracy: float) -> Entity:
    return np.arange(size) * (random.random() > accuracy)


def split(random: np.random.Generator, size: int, ways: Sequence[int]) -> Entity:
    return random.integers(random.choice(ways), size=size)


POPULATIONS: dict[str, Callable[[np.random.Generator], list[Entity]]] = {
    "pairs": lambda random: [all_or_nothing(random, 2, 0.88) for _ in range(5000)],
    "whole-entities": lambda random: [all_or_nothing(random, 8, 0.87) for _ in range(2000)],
    "one-giant": lambda random: [with_strays(random, 20_000, 0.89)],
    "long-tail": lambda random: [with_strays(random, 2 + 300 // rank, 0.89) for rank in range(1, 1500)],
    "poor-long-tail": lambda random: [with_strays(random, 2 + 300 // rank, 0.65) for rank in range(1, 1500)],
    "split-and-strays": lambda random: [
        *(split(random, 300, [2]) for _ in range(2)),
        *(with_strays(random, 300, 0.92) for _ in range(6)),
    ],
    "split-hubs": lambda random: [split(random, 2 + 300 // rank, [1, 2, 3, 6]) for rank in range(1, 300)],
    "many-hubs": lambda random: [split(random, 200, [1, 1, 1, 2, 5]) for _ in range(60)],
    "impure-hubs": lambda random: [
        *(np.where(random.random(400) < main, 0, random.integers(1, 4, 400)) for main in (0.97, 0.93, 0.88, 0.8)),
        *(with_strays(random, 4, 0.95) for _ in range(1000)),
    ],
    "pure-hub-bad-tail": lambda random: [
        split(random, 400, [1]),
        *(all_or_nothing(random, 5, 0.3) for _ in range(1500)),
    ],
    "small": lambda random: [split(random, random.integers(2, 7), [1, 1, 2]) for _ in range(50)],
}


def mention_rows(entities: Sequence[Sequence[int] | Entity]) -> list[Row]:
    return [
        {"entity": f"e{entity}", "surface": f"name {entity}", "source": f"d{entity}.{at}", "gold": f"{entity}.{thing}"}
        for entity, things in enumerate(entities)
        for at, thing in enumerate(things)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--margin", type=float, default=0.05)
    parser.add_argument("--confidence", type=float, default=0.95)
    parser.add_argument("--seconds", type=float, help="a budget")
    parser.add_argument("--design", default="auto")
    parser.add_argument("--unit", default="pairs")
    parser.add_argument("--only", default="", help="the populations whose name contains this")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    spec = AuditSpec(
        margin=options.margin,
        confidence=options.confidence,
        budget=Budget(seconds=options.seconds),
        design=options.design,
        linking_unit=options.unit,
        seed=options.seed,
    )
    print(f"{'population':20}accuracy  coverage     bias  cost s")
    for name in (name for name in POPULATIONS if options.only in name):
        with tempfile.TemporaryDirectory() as folder:
            rows = mention_rows(POPULATIONS[name](np.random.default_rng(options.seed)))
            graph, gold = build(Path(folder, name), rows, "linking")
            plan = make_plan(spec, graph.population)
            summary = summarise(
                run_many(graph, gold, plan, options.runs, 0, options.jobs), gold.accuracies(graph, plan)
            )
        score = summary.scores["linking"]
        print(f"{name:20}{score.gold:8.3f}{score.coverage:10.3f}{score.bias:+9.4f}{summary.cost_s:8.0f}", flush=True)


if __name__ == "__main__":
    main()
