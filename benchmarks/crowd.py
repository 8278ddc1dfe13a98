"""Whole audits answered by DBpedia's real crowd: coverage, and votes spent, under several review policies.

python -m benchmarks.crowd [--datasets ../shared/datasets] [--runs 1000]

The votes are those collected by Marchesin, Silvello and Alonso (HCOMP 2024), and the reference is their aggregate.
"""

import csv
import json
import random
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import typer

from kgaudit.domain.inference_graphs import TripleNode, Verdict
from kgaudit.domain.plans import AuditSpec, CostOverrides, make_plan
from kgaudit.domain.questions import Question, Reply
from kgaudit.domain.review import ReviewPolicy
from kgaudit.helper.voting.review import Review
from kgaudit.sampler.graph import Graph
from kgaudit.sampler.importing.pipeline import import_graph
from kgaudit.simulator.gold import Gold
from kgaudit.simulator.loop import LocalAudit

Votes = dict[str, Verdict]

BY_THE_VOTE = CostOverrides(subject=0)
"""Each vote here is another person's, so taking several triples of one subject saves no one any reading."""

HEADLINE = "default"
SETTINGS = {
    "one vote": (ReviewPolicy(min_votes=1, max_votes=1), BY_THE_VOTE),
    "a fixed three": (ReviewPolicy(min_votes=3, max_votes=3), BY_THE_VOTE),
    "min_votes 1, certainty 0.88": (ReviewPolicy(min_votes=1, certainty=0.88), BY_THE_VOTE),
    "until two agree": (ReviewPolicy(certainty=0.5), BY_THE_VOTE),
    "certainty 0.95": (ReviewPolicy(certainty=0.95), BY_THE_VOTE),
    "default, 45 s a subject": (ReviewPolicy(), CostOverrides()),
    HEADLINE: (ReviewPolicy(), BY_THE_VOTE),
}


def read_votes(file: Path) -> dict[str, Votes]:
    """The decided votes on each triple that has them from three people or more."""
    votes: defaultdict[str, Votes] = defaultdict(dict)
    with file.open(encoding="utf-8", newline="") as stream:
        for row in csv.DictReader(stream, delimiter="\t"):
            if row["verdict"] != Verdict.UNSURE:
                votes[row["id"]][row["annotator"]] = Verdict(row["verdict"])
    return {triple: cast for triple, cast in votes.items() if len(cast) >= 3}


def import_voted(file: Path, voted: dict[str, Votes], folder: Path) -> Graph:
    heading, *rows = file.read_text(encoding="utf-8").split("\n")
    kept = [row for row in rows if row.partition("\t")[0] in voted]
    (folder / "triples.tsv").write_text("\n".join([heading, *kept, ""]), encoding="utf-8")
    import_graph([folder / "triples.tsv"], folder / "graph")
    return Graph.open(folder / "graph")


class Crowd:
    """Gives a triple's real votes in random order until the review is content. It starts knowing no one."""

    def __init__(self, votes: list[Votes], policy: ReviewPolicy, seed: int) -> None:
        self.cast = 0
        self._votes, self._review, self._rng = votes, Review(policy), random.Random(seed)

    def answer(self, question: Question) -> Reply:
        assert isinstance(question, TripleNode)
        waiting = list(self._votes[question.triple].items())
        self._rng.shuffle(waiting)
        while waiting and self._review.votes_wanted(question):
            self._review.cast(question, *waiting.pop(), "crowd")
            self.cast += 1
        self._review.conclude(question)
        decision = self._review.decision(question)
        assert decision is not None
        return decision


def replay(graph: Graph, votes: list[Votes], truth: float, name: str, runs: int) -> list[float]:
    """Means over the audits: covered, estimate, votes, and votes a triple."""
    policy, costs = SETTINGS[name]
    rows = []
    for seed in range(runs):
        crowd = Crowd(votes, policy, seed)
        audit = LocalAudit(graph, make_plan(AuditSpec(seed=seed, costs=costs), graph.population))
        result = audit.run(crowd.answer)["triples"]
        rows.append((result.low <= truth <= result.high, result.estimate, crowd.cast, crowd.cast / audit.meter.answers))
    return [fmean(column) for column in zip(*rows, strict=True)]


def main(datasets: Path = Path("../shared/datasets"), runs: int = 1000) -> None:
    folder = datasets / "real" / "dbpedia"
    voted = read_votes(folder / "votes.tsv")
    with TemporaryDirectory() as scratch:
        graph = import_voted(folder / "triples.tsv", voted, Path(scratch))
        plan = make_plan(AuditSpec(), graph.population)
        truth = Gold.read(folder, graph, plan.measures).accuracies(graph, plan)["triples"]
        votes = [voted[triple] for triple in graph.triple_ids()]
        print(f"{len(votes):,} triples, reference accuracy {truth:.2%}, ±5%")
        print(f"{'':28}{'audits':>7}{'coverage':>10}{'estimate':>10}{'votes':>7}{'a triple':>10}")
        results = {}
        for name in SETTINGS:
            audits = runs if name == HEADLINE else max(1, runs // 5)
            coverage, estimate, cast, each = results[name] = replay(graph, votes, truth, name, audits)
            print(f"{name:28}{audits:7}{coverage:10.1%}{estimate:10.1%}{cast:7.0f}{each:10.2f}", flush=True)
    coverage, _, cast, _ = results[HEADLINE]
    print(json.dumps({"coverage": round(coverage, 4), "votes_per_audit": round(cast, 1)}))


if __name__ == "__main__":
    typer.run(main)
