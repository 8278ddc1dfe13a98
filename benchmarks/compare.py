"""Answers, coverage and false winners of comparisons: `python -m benchmarks.compare`.

The last line gives the answers on `redocred`, the least coverage, and how often one of two equal graphs won.
"""

import argparse
import json
import tempfile
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.versions import Row, build, read_rows
from kgaudit.domain.plans import AuditSpec, make_plan
from kgaudit.sampler.graph import Graph
from kgaudit.sampler.importing.pipeline import import_graph
from kgaudit.simulator.gold import Gold
from kgaudit.simulator.pairs import GoldPair, paired
from kgaudit.simulator.trials import Summary, run_many, summarise

PAIRS = {"redocred": ("documents/redocred-b", "documents/redocred-a"), "openie": ("real/clausie", "real/ollie")}
SETTINGS = {
    "default": {},
    "to-margin": {"to_margin": True},
    "srs": {"design": "srs"},
    "judge": {"judge": {"model": "recorded"}},
}


def equal_graphs(rows: list[Row], shared: float, random: np.random.Generator) -> tuple[list[Row], list[Row]]:
    """Two graphs that have this share of the rows in common, and deal the other right and wrong ones evenly."""
    graphs: tuple[list[Row], list[Row]] = [], []
    for label in ("0", "1"):
        own = [row for at in random.permutation(len(rows)) if (row := rows[at])["gold"] == label]
        each = int(len(own) * (1 - shared) / 2)
        for number, graph in enumerate(graphs):
            graph += own[number * each : (number + 1) * each] + own[2 * each :]
    return graphs


def simulated(pair: GoldPair, runs: int, **settings: object) -> Summary:
    plan = make_plan(AuditSpec.model_validate({"seed": 0, **settings}), pair.graph.population)
    return summarise(run_many(pair.graph, pair.gold, plan, runs, 0, jobs=1), {"difference": pair.difference})


def _opened(folder: Path, scratch: Path) -> tuple[Graph, Gold]:
    import_graph([folder], scratch / folder.name)
    graph = Graph.open(scratch / folder.name)
    return graph, Gold.read(folder, graph, ("triples",)).with_recorded_judge(folder, graph)


def _show(name: str, summary: Summary) -> Summary:
    score, winners = summary.scores["difference"], {who: round(share, 3) for who, share in summary.winners.items()}
    figures = f"{summary.answers:8.0f}{summary.cost_s:8.0f}{score.coverage:10.3f}{score.bias:+8.3f}"
    print(f"{name:22}{score.gold:+7.3f}{figures}{score.half_width:12.3f}  {winners}", flush=True)
    return summary


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--datasets", type=Path, default=Path("../shared/datasets"))
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--settings", nargs="+", choices=list(SETTINGS), default=["default"])
    options = parser.parse_args()

    print(f"{'':24}truth answers  cost s  coverage    bias  half-width  winners")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        scratch, pairs = Path(folder), {}
        for name, folders in PAIRS.items():
            new, old = (_opened(options.datasets / each, scratch) for each in folders)
            pairs[name] = paired(new, old, scratch / name)
        rows = read_rows(options.datasets / PAIRS["redocred"][0], "triples")
        texts = (options.datasets / PAIRS["redocred"][0] / "sources.jsonl").read_text(encoding="utf-8").splitlines()
        text = {source["id"]: " ".join(source["text"].replace('"', "").split()) for source in map(json.loads, texts)}
        halves = equal_graphs([row | {"text": text[row["source"]]} for row in rows], 0.4, np.random.default_rng(0))
        new, old = (build(scratch / f"half-{number}", half, "triples") for number, half in enumerate(halves))
        pairs["equal"] = paired(new, old, scratch / "equal")
        found = {
            (name, way): _show(f"{name}, {way}", simulated(pair, options.runs, **SETTINGS[way]))
            for way in options.settings
            for name, pair in pairs.items()
            if pair.gold.votes or way != "judge"
        }
    first = options.settings[0]
    coverage = min(summary.scores["difference"].coverage or 0 for summary in found.values())
    equal = [1 - summary.winners.get("unclear", 0) for (name, _), summary in found.items() if name == "equal"]
    figures = {"answers": found["redocred", first].answers, "coverage": coverage, "false_winners": fmean(equal or [0])}
    print(json.dumps({name: round(figure, 4) for name, figure in figures.items()}))


if __name__ == "__main__":
    main()
