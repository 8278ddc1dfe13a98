"""How often an audit names a group that was made worse, and how often it names one when none was.

The planted group is one predicate or one document. It holds a tenth of the graph and is 40 points worse than the rest.
"""

import argparse
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from kgaudit.collector.estimation.breakdowns import break_down
from kgaudit.collector.reporting.findings import Findings
from kgaudit.domain.groups import Breakdown, named_worse
from kgaudit.domain.inference_graphs import Verdict
from kgaudit.domain.plans import AuditSpec, JudgeSpec, make_plan
from kgaudit.sampler.doubted_groups import doubted_groups
from kgaudit.sampler.graph import Graph
from kgaudit.sampler.groupings import Groupings
from kgaudit.sampler.importing.pipeline import import_graph
from kgaudit.simulator.loop import LocalAudit

TRIPLES, SUBJECT_SIZE, CHUNK_SIZE, CHUNK_WORDS = 8000, 4, 16, 200
GAP = 0.4
PLANTED = {"predicate": "p0", "document": "d0"}
PREDICATE_SHARES = (0.1, *(0.9 * np.array(shares := [1 / rank for rank in range(1, 30)]) / sum(shares)))


@dataclass(frozen=True)
class Kind:
    accuracy: float
    """Outside the planted group."""
    clustered: bool = False
    """Half of the errors lie in wholly wrong subjects."""
    text: bool = False
    """Sources have text, so a draw takes several triples of one."""
    judge: bool = False
    """With an area under the ROC curve of 0.92."""

    def __str__(self) -> str:
        return " ".join([f"{self.accuracy:.0%}", *(name for name, value in vars(self).items() if value is True)])


KINDS = (
    Kind(0.6),
    Kind(0.8),
    Kind(0.9),
    Kind(0.97),
    Kind(0.8, clustered=True),
    Kind(0.8, text=True),
    Kind(0.8, clustered=True, text=True),
    Kind(0.8, judge=True),
)


def make_graph(folder: Path, kind: Kind) -> Graph:
    """Thirty predicates of uneven size, ten documents, and a confidence that says nothing."""
    rng, rows = np.random.default_rng(0), np.arange(TRIPLES)
    chunk = rows // CHUNK_SIZE
    columns = {
        "subject": [f"s{n}" for n in rows // SUBJECT_SIZE],
        "predicate": [f"p{n}" for n in rng.choice(len(PREDICATE_SHARES), TRIPLES, p=PREDICATE_SHARES)],
        "object": [f"o{n}" for n in rows],
        "confidence": [f"{score:.3f}" for score in rng.random(TRIPLES)],
        "source": [f"c{n}" for n in chunk],
        "document_id": [f"d{n}" for n in chunk % 10],
    } | ({"text": [f"c{n}" + " word" * CHUNK_WORDS for n in chunk]} if kind.text else {})
    lines = ("\t".join(row) + "\n" for row in (columns, *zip(*columns.values(), strict=True)))
    (folder / "triples.tsv").write_text("".join(lines), encoding="utf-8")
    import_graph([folder / "triples.tsv"], folder / "graph")
    return Graph.open(folder / "graph")


def make_truth(graph: Graph, kind: Kind, by: str | None, rng: np.random.Generator) -> NDArray[np.bool_]:
    doomed = (1 - kind.accuracy) / 2 if kind.clustered else 0.0
    accuracy = kind.accuracy - GAP * (Groupings(graph).members(by, PLANTED[by]) if by else 0)
    sound = rng.random(graph.subject.max() + 1)[graph.subject] >= doomed
    return sound & (rng.random(TRIPLES) < accuracy / (1 - doomed))


def audited(graph: Graph, kind: Kind, by: str | None, seed: int) -> tuple[LocalAudit, NDArray[np.bool_]]:
    """Each run has errors of its own."""
    rng = np.random.default_rng(seed)
    correct = make_truth(graph, kind, by, rng)
    verdicts = expit(2 * (rng.normal(size=TRIPLES) + 2 * correct - 1) + 1)
    spec = AuditSpec(seed=seed, judge=JudgeSpec(model="recorded") if kind.judge else None)
    judge = verdicts.item if kind.judge else None
    audit = LocalAudit(graph, make_plan(spec, graph.population), rollouts=None, judge=judge)
    audit.run(lambda question: Verdict.CORRECT if correct[question.triple] else Verdict.INCORRECT)
    return audit, correct


def breakdowns_of(audit: LocalAudit, groupings: Groupings) -> list[Breakdown]:
    findings = Findings(audit.collector)
    labels, allowing = findings.weighted, findings.allowances
    doubted = doubted_groups(groupings, audit.sampler.judging) if audit.sampler.judging else ()
    memberships = groupings.of(row for row in audit.inference.labels if row < audit.plan.population.triples)
    return break_down(groupings.listed(), labels, memberships, audit.plan, True, doubted, None, allowing)


def trials(graph: Graph, kind: Kind, by: str | None, runs: int) -> Iterator[tuple[bool, float]]:
    """Whether the planted group, or else any, was named; and the share of intervals that held their truth."""
    groupings = Groupings(graph)
    members = {
        (of.by, group.name): groupings.members(of.by, group.name) for of in groupings.listed() for group in of.largest
    }
    for seed in range(runs):
        audit, correct = audited(graph, kind, by, seed)
        found = breakdowns_of(audit, groupings)
        named = [(of, group.name) for of, group in named_worse(found)]
        rows = [(group, members[each.by, group.name]) for each in found for group in each.groups if group.groups == 1]
        held = fmean(group.low <= correct[mask].mean() <= group.high for group, mask in rows)
        yield (by, PLANTED[by]) in named if by else bool(named), held


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=500, help="Twice as many have nothing planted.")
    runs = parser.parse_args().runs
    print("| Graph | Predicate named | Document named | None planted: one named | Intervals that hold |")
    print("|---|---|---|---|---|")
    for kind in KINDS:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            graph = make_graph(Path(scratch), kind)
            results = [
                np.mean(list(trials(graph, kind, by, runs if by else 2 * runs)), axis=0) for by in (*PLANTED, None)
            ]
        shares = [*(named for named, _ in results), min(held for _, held in results)]
        print(f"| {kind} | {' | '.join(f'{share:.1%}' for share in shares)} |", flush=True)


if __name__ == "__main__":
    main()
