"""What measuring completeness costs, and how often its interval holds: `python -m benchmarks.completeness`."""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.sets import Bench
from kgaudit.sampler.graph import Graph
from kgaudit.sampler.importing.pipeline import import_graph
from kgaudit.simulator.gold import Gold

GENERATED: dict[str, dict[str, Any]] = {
    "a tenth of sources missed": {"lost": 0.1},
    "an eighth of sources all wrong": {"lost": 0.125, "wrong": True},
    "5% nearly missed, thrice as dense": {"lost": 0.05, "left": 1, "denser": 3.0},
    "sparse, 60% complete": {"lost": 0.1, "kept": 0.67, "facts": 0.3},
}


def generate(
    folder: Path,
    sources: int = 600,
    lost: float = 0.1,
    left: int = 0,
    kept: float = 1.0,
    facts: float = 2.0,
    denser: float = 1.0,
    wrong: bool = False,
) -> Path:
    """A corpus with its gold files. A sentence states `facts` on average, of which the graph has the share `kept`.

    Of the share `lost` of the sources, whose facts are `denser`, it has only the first `left`. With `wrong`,
    it has a wrong claim in place of each of the others, so that nothing gives these sources away.
    """
    random = np.random.default_rng(0)
    folder.mkdir()
    triples, gold, texts = (
        ["id\tsubject\tpredicate\tobject\tsource"],
        ["source\tat\tsubject\tpredicate\tobject\tid"],
        [],
    )

    def name() -> str:
        return "".join(random.choice(list("abcdefghiklmnoprstuvz"), 6)).title()

    for number in range(sources):
        text, stated, missed = "", 0, number < lost * sources
        density = facts * random.gamma(4, 1 / 4) * (denser if missed else 1)
        for _ in range(random.integers(2, 16)):
            subject, others = name(), [name() for _ in range(random.poisson(density))]
            for other in others:
                stated += 1
                had = stated <= left if missed else random.random() < kept
                claim, triple = f"{subject}\tmet\t{other}", f"t{len(gold)}" * had
                gold.append(f"s{number}\t{len(text)}\t{claim}\t{triple}")
                triples += [f"{triple}\t{claim}\ts{number}"] * had
                triples += [f"w{len(gold)}\t{subject}\tshunned\t{other}\ts{number}"] * (wrong and missed and not had)
            text += (
                f"{subject} met {' and '.join(others) or 'no one'} on a {'very ' * random.integers(4, 20)}long walk. "
            )
        texts.append(json.dumps({"id": f"s{number}", "text": text}))
    for file, lines in (("triples.tsv", triples), ("gold_facts.tsv", gold), ("sources.jsonl", texts)):
        (folder / file).write_text("\n".join(lines) + "\n", encoding="utf-8")
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--datasets", type=Path, default=Path("../shared/datasets"))
    parser.add_argument("--sets", nargs="*", default=["documents/redocred-b", "documents/redocred-a", *GENERATED])
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    print(f"{'set':34} truth  coverage    bias  tasks  cost s")
    for name in options.sets:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            folder = generate(Path(scratch, "set"), **GENERATED[name]) if name in GENERATED else options.datasets / name
            import_graph(list(folder.iterdir()), Path(scratch, "graph"))
            graph = Graph.open(Path(scratch, "graph"))
            bench = Bench(graph, Gold.read(folder, graph, ("completeness",)), options.jobs)
            summary = bench.audit(options.runs, measure="completeness")
            score = summary.scores["completeness"]
            print(
                f"{name:34}{score.gold:6.1%}{score.coverage:10.1%}{score.bias:+8.2%}"
                f"{summary.answers:7.0f}{summary.cost_s:8.0f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
