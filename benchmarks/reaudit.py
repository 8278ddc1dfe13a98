"""Cost and coverage of re-audits along a chain of versions: `python -m benchmarks.reaudit`.

The last line gives the saving and the coverage of the first re-audit, and the same for the last version.
"""

import argparse
import gc
import json
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

from benchmarks.versions import build, including_deleted, read_rows, relinked, replaced
from kgaudit.domain.plans import AuditSpec, Measure, make_plan
from kgaudit.sampler.graph import Graph
from kgaudit.simulator.gold import Gold
from kgaudit.simulator.loop import LocalAudit

FRESH_EVERY = 5
"""Costs vary less than coverage, so only one run in this many also audits each version afresh."""
ROUNDING = 1e-12


class Result(NamedTuple):
    cost: float
    covered: bool
    error: float
    change_covered: bool
    change_half_width: float
    passed: bool


class Audited(NamedTuple):
    audit: LocalAudit
    gold: Gold
    truth: float
    result: Result


def audit_version(
    graph: Graph, gold: Gold, spec: AuditSpec, measure: Measure, earlier: Audited | None = None
) -> Audited:
    plan = make_plan(spec, graph.population)
    audit = earlier.audit.followed_by(graph, plan) if earlier else LocalAudit(graph, plan, 0)
    found = audit.run(including_deleted(gold, graph, earlier.gold if earlier else None).answer)[measure]
    truth = gold.accuracies(graph, plan)[measure]
    assert truth is not None and found.estimate is not None and found.low is not None and found.high is not None  # noqa: PT018
    low, high = (found.change.low, found.change.high) if found.change else (np.nan, np.nan)
    result = Result(
        cost=audit.meter.seconds,
        covered=found.low <= truth <= found.high,
        error=found.estimate - truth,
        change_covered=bool(earlier and low - ROUNDING <= truth - earlier.truth <= high + ROUNDING),
        change_half_width=(high - low) / 2,
        passed=found.decision == "pass",
    )
    return Audited(audit, gold, truth, result)


def follow(chain: list[tuple[Graph, Gold]], spec: AuditSpec, measure: Measure) -> list[Result]:
    """Audit the first version, then re-audit each of the others from the one before."""
    results, latest = [], None
    for graph, gold in chain:
        latest = audit_version(graph, gold, spec, measure, latest)
        results.append(latest.result)
    return results


def make_chain(options: argparse.Namespace, folder: Path, seed: int) -> list[tuple[Graph, Gold]]:
    random, rows = np.random.default_rng(seed), read_rows(options.datasets / options.set, options.measure)
    chain = [build(folder / "0", rows, options.measure)]
    for version in range(1, options.versions):
        if options.measure == "triples":
            rows = replaced(rows, options.share, random, version, options.added_accuracy)
        else:
            rows = relinked(rows, options.share, random, version)
        chain.append(build(folder / str(version), rows, options.measure))
    return chain


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--datasets", type=Path, default=Path("../shared/datasets"))
    parser.add_argument("--set", default="real/dbpedia")
    parser.add_argument("--measure", choices=("triples", "linking"), default="triples")
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--chains", type=int, default=2, help="the runs are shared among this many sets of versions")
    parser.add_argument("--versions", type=int, default=5, help="the first included")
    parser.add_argument("--share", type=float, default=0.1, help="of the graph that each version changes")
    parser.add_argument("--added-accuracy", type=float, help="default: like that of the rest")
    parser.add_argument("--margin", type=float, default=0.05)
    options = parser.parse_args()

    runs: list[list[Result]] = []
    fresh: defaultdict[int, list[float]] = defaultdict(list)
    for number in range(options.chains):
        with tempfile.TemporaryDirectory() as folder:
            chain = make_chain(options, Path(folder), number)
            gc.freeze()
            for run, seed in enumerate(range(number, options.runs, options.chains)):
                spec = AuditSpec(seed=seed, margin=options.margin, measure=options.measure)
                runs.append(follow(chain, spec, options.measure))
                for version in range(1, options.versions) if run % FRESH_EVERY == 0 else ():
                    fresh[version].append(follow([chain[version]], spec, options.measure)[0].cost)

    print("version  cost s  fresh s  saving  coverage     bias  change: coverage  half-width")
    figures = []
    for version, results in enumerate(zip(*runs, strict=True)):
        cost, coverage, bias, change_coverage, half_width, _ = np.mean(results, axis=0).tolist()
        afresh = fmean(fresh[version] or [cost])
        figures.append((round(afresh / cost, 2), round(coverage, 4)))
        line = f"{version + 1:7}{cost:8.0f}{afresh:9.0f}{afresh / cost:7.1f}x{coverage:10.3f}{bias:+9.4f}"
        print(line + (f"{change_coverage:18.3f}{half_width:12.3f}" if version else ""))
    names = ("saving", "coverage", "last_saving", "last_coverage")
    print(json.dumps(dict(zip(names, (*figures[1], *figures[-1]), strict=True))))


if __name__ == "__main__":
    main()
