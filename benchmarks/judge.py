"""What a judge saves, what a bad one costs, and what it does for a gate, all through the services' own states.

python -m benchmarks.judge [--datasets ../shared/datasets] [--runs 2000] [--part saving|bad|blind|gate]
"""

import json
import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import typer

from benchmarks.populations import Recipe, write_population
from benchmarks.sets import SHARED, Bench, opened

SETS = ("real/ollie", "real/clausie", "documents/redocred-a", "documents/redocred-b", "real/factbench", "real/nell")
JUDGE = {"measure": "triples", "judge": {"model": "recorded"}}


def judged_by(bench: Bench, votes) -> Bench:
    return replace(bench, gold=replace(bench.gold, votes=np.asarray(votes, float).tolist()))


def recorded(bench: Bench, folder: Path) -> Bench:
    return replace(bench, gold=bench.gold.with_recorded_judge(folder, bench.graph))


def bad_judges(bench: Bench) -> dict[str, np.ndarray]:
    """The last is sure and wrong on a tenth of the triples: those of the rarest predicates."""
    votes, predicate = np.array(bench.gold.votes), bench.graph.predicate
    rarest = np.lexsort((predicate, np.bincount(predicate)[predicate]))[: len(votes) // 10]
    blind = votes.copy()
    blind[rarest] = np.where(bench.gold.verdicts[rarest] == 1, 0.01, 0.99)
    useless = np.random.default_rng(0).permutation(votes)
    return {"useless": useless, "inverted": 1 - votes, "constant": np.full(len(votes), 0.99), "one kind": blind}


def with_blind_spot(bench: Bench, share: float, whole_subjects: bool) -> Bench:
    """A judge that is always right, except that it accepts wrong triples that make up this share of the graph."""
    correct = bench.gold.verdicts == 1
    wrong = np.flatnonzero(~correct)
    wrong = wrong if whole_subjects else np.random.default_rng(0).permutation(wrong)
    votes = np.where(correct, 0.99, 0.01)
    votes[wrong[: round(share * len(votes))]] = 0.99
    return judged_by(bench, votes)


def saving(datasets: Path, runs: int) -> dict[str, float]:
    peers, savings, coverages = json.loads((datasets.parent / "bench" / "peers.json").read_text("utf-8")), [], []
    for name in SETS:
        known = peers[name]["0.05"]
        with opened(datasets / name) as bench:
            found = recorded(bench, datasets / name).audit(runs, cost_model=known["cost_model"], **JUDGE)
        savings.append(known["peers"]["srs-wilson-fpc"]["cost_s"] / found.cost_s)
        coverages.append(found.scores["triples"].coverage)
        print(f"{name:24}{found.cost_s:7.0f} s{savings[-1]:7.2f}×  coverage {coverages[-1]:.1%}", flush=True)
    return {"saving": round(geometric_mean(savings), 3), "least_coverage": min(coverages)}


def bad(datasets: Path, runs: int) -> dict[str, float]:
    ratios = []
    for name, costs in (("real/clausie", "text"), ("real/nell", "entity")):
        with opened(datasets / name) as bench:
            plain = bench.audit(runs, measure="triples", cost_model=costs).cost_s
            for kind, votes in bad_judges(recorded(bench, datasets / name)).items():
                found = judged_by(bench, votes).audit(runs, cost_model=costs, **JUDGE)
                ratios.append(found.cost_s / plain)
                coverage = found.scores["triples"].coverage
                print(f"{name:14}{kind:10}{ratios[-1]:6.2f} of no judge's cost, coverage {coverage:.1%}", flush=True)
    return {"dearest_bad_judge": round(max(ratios), 3)}


def blind(datasets: Path, runs: int) -> dict[str, float]:
    coverages = []
    for whole in (False, True):
        with tempfile.TemporaryDirectory() as folder:
            write_population(Path(folder), Recipe(0.6, triples=2400, whole=float(whole)))
            with opened(Path(folder)) as bench:
                for share in (0.055, 0.08):
                    found = with_blind_spot(bench, share, whole).audit(runs, **JUDGE)
                    coverages.append(found.scores["triples"].coverage)
                    where = "whole subjects" if whole else "scattered"
                    print(f"blind to {share:.1%}, {where}: {found.answers:.0f} answers, coverage {coverages[-1]:.1%}")
    return {"least_coverage_with_a_blind_spot": min(coverages)}


def gate(datasets: Path, runs: int) -> dict[str, float]:
    savings = []
    for name in ("real/clausie", "documents/redocred-b"):
        with opened(datasets / name) as bench:
            for gap in (-0.1, 0.1):
                settings = {"threshold": float(bench.gold.verdicts.mean()) + gap, "cost_model": "text"}
                plain, found = (
                    bench.audit(runs, **settings),
                    recorded(bench, datasets / name).audit(runs, **settings, **JUDGE),
                )
                savings.append(plain.cost_s / found.cost_s)
                wrong = found.decisions.get("pass" if gap > 0 else "fail", 0)
                answers = f"{plain.answers:6.0f} →{found.answers:4.0f} answers"
                print(f"{name:24}{gap:+.0%}{answers}{savings[-1]:6.2f}×, wrong {wrong:.1%}", flush=True)
    return {"least_gate_saving": round(min(savings), 3)}


def main(datasets: Path = SHARED / "datasets", runs: int = 2000, part: list[str] | None = None) -> None:
    parts = {measure.__name__: measure for measure in (saving, bad, blind, gate)}
    print(json.dumps({name: value for each in part or parts for name, value in parts[each](datasets, runs).items()}))


if __name__ == "__main__":
    typer.run(main)
