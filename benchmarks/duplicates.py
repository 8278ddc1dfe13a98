"""Audits of duplicates beside random entities, or the index's time on a large graph: `python -m benchmarks.duplicates`.

The last line gives the default design's figures, or with `--entities` the seconds of processor time.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.sets import opened
from kgaudit.domain.plans import AuditSpec, make_plan
from kgaudit.sampler.designs.duplicates import DuplicatesDesign
from kgaudit.sampler.duplicates.index import EntityIndex
from kgaudit.sampler.duplicates.merges import merge_list
from kgaudit.sampler.graph import Graph
from kgaudit.sampler.importing.pipeline import import_graph
from kgaudit.simulator.gold import Gold
from kgaudit.simulator.trials import run_many

SYLLABLES = [first + vowel + last for first in "bdfghklmnprstvwz" for vowel in "aeiou" for last in ("", "n", "r", "s")]
PLANTED = 0.02
"""The share of the generated entities that are another's name with a title before it."""


def audits(graph: Graph, gold: Gold, runs: int, options: argparse.Namespace, design: str) -> dict[str, float]:
    spec = {"measure": "duplicates", "margin": options.margin, "seed": options.seed, "design": design}
    plan = make_plan(AuditSpec.model_validate(spec), graph.population)
    truth, done = gold.accuracies(graph, plan)["duplicates"] or 0.0, run_many(graph, gold, plan, runs, 0, options.jobs)
    found = [run.duplicates for run in done if run.duplicates]
    figures = {
        "truth": truth,
        "share_of_truth": fmean(each.estimate or 0 for each in found) / (truth or 1),
        "lower_bound_holds": fmean((each.low or 0) <= truth for each in found),
        "coverage": fmean((each.low or 0) <= truth <= (each.high or 0) for each in found),
        "answers": fmean(run.answers for run in done),
    }
    return {name: round(figure, 4) for name, figure in figures.items()}


def timings(entities: int, seed: int) -> dict[str, float]:
    """Names are two or three words, from a vocabulary a fifth of their number in which some words are common."""
    dice = np.random.default_rng(seed)
    words = ["".join(each).title() for each in dice.choice(SYLLABLES, (entities // 5, 3)).tolist()]
    picks = (len(words) * dice.random((entities, 3)) ** 2).astype(int).tolist()
    names = [" ".join(words[word] for word in pick[: 2 + row % 2]) for row, pick in enumerate(picks)]
    planted = int(PLANTED * entities)
    names[:planted] = [f"Dr. {name}" for name in names[-planted:]]
    figures: dict[str, float] = {}

    def timed(name: str, work: Callable[[], object], times: int = 1) -> None:
        started = time.process_time()
        for _ in range(times):
            work()
        figures[name] = round((time.process_time() - started) / times, 3)

    with tempfile.TemporaryDirectory() as scratch:
        rows = (
            f"{name}\tknows\t{names[other]}\n" for name, other in zip(names, dice.permutation(entities), strict=True)
        )
        Path(scratch, "triples.tsv").write_text("subject\tpredicate\tobject\n" + "".join(rows), encoding="utf-8")
        import_graph([Path(scratch, "triples.tsv")], Path(scratch, "graph"))
        graph = Graph.open(Path(scratch, "graph"))
        timed("index_s", lambda: EntityIndex(graph))
        design = DuplicatesDesign(graph, make_plan(AuditSpec(measure="duplicates"), graph.population))
        timed("draw_s", design.propose, 10)
        timed("search_s", lambda: EntityIndex(graph).search(names[-1], 12), 10)
        timed("merge_list_s", lambda: merge_list(graph))
        index, rows_of = EntityIndex(graph), {name: row for row, name in enumerate(graph.words.entity_name.all())}
        pairs = np.array([(rows_of[name], rows_of[name.removeprefix("Dr. ")]) for name in names[: min(planted, 500)]])
        figures["planted_found"] = float((index.candidates(pairs[:, 0]).others == pairs[:, 1:]).any(axis=1).mean())
        return {"entities": graph.population.entities, **figures}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", type=Path, default=Path("../shared/datasets/real/wiki-links"))
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--peer-runs", type=int, default=100, help="Audits of simple random entities.")
    parser.add_argument("--margin", type=float, default=0.05)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--entities", type=int, help="Time the index on a generated graph of this size instead.")
    options = parser.parse_args()

    if options.entities:
        print(json.dumps(timings(options.entities, options.seed)))
        return
    with opened(options.set) as bench:
        gold = Gold.read(options.set, bench.graph, ("duplicates",))
        print("random entities:", audits(bench.graph, gold, options.peer_runs, options, "srs"))
        print(json.dumps(audits(bench.graph, gold, options.runs, options, "auto")))


if __name__ == "__main__":
    main()
