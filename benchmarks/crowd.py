"""Whole audits answered by a crowd, with default settings and no owner: coverage, and the votes spent.

python -m benchmarks.crowd [--datasets ../shared/datasets] [--runs 1000] [--only NAME]

Simulated votes are judged against the truth. DBpedia's real votes (Marchesin, Silvello and Alonso, HCOMP 2024) can only
be set against those authors' aggregate of the same votes.
"""

import csv
import json
import random
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import NamedTuple

import typer

from benchmarks.populations import Recipe, write_population
from kgaudit.domain.inference_graphs import Verdict
from kgaudit.domain.plans import AuditSpec, make_plan
from kgaudit.domain.questions import Question, Reply
from kgaudit.domain.review import ReviewPolicy
from kgaudit.sampler.graph import Graph
from kgaudit.sampler.importing.pipeline import import_graph
from kgaudit.simulator.gold import Gold
from kgaudit.simulator.loop import LocalAudit, Person

Votes = dict[str, Verdict]
Voter = Callable[[Question], Reply]

TRIPLES = 20_000
TASK_SECONDS = 10.0
"""The mean of a vote's time, which is exponential."""
ONE_VOTE = ReviewPolicy(min_votes=1, max_votes=1)
"""The peer: each triple goes to one person, whose vote is taken at its word."""


class Case(NamedTuple):
    accuracy: float
    fails_right: float
    passes_wrong: float
    """How often a vote is wrong on a right triple, and on a wrong one."""
    margin: float = 0.05
    people: int = 5
    policy: ReviewPolicy = ReviewPolicy()


HEADLINE = "1 in 10"
CASES = {
    HEADLINE: Case(0.85, 1 / 10, 1 / 10),
    "1 in 10, 92%": Case(0.92, 1 / 10, 1 / 10),
    "1 in 6": Case(0.85, 1 / 6, 1 / 6),
    "1 in 6, 92%": Case(0.92, 1 / 6, 1 / 6),
    "1 in 10, 2%": Case(0.88, 1 / 10, 1 / 10, margin=0.02),
    "1 in 6, 2%": Case(0.92, 1 / 6, 1 / 6, margin=0.02),
    "1 in 6, 99%": Case(0.99, 1 / 6, 1 / 6),
    "three people": Case(0.88, 1 / 6, 1 / 6, people=3),
    "lenient": Case(0.85, 0.05, 0.3),
    "lenient, weak": Case(0.85, 0.1, 0.35),
    "lenient, 2%": Case(0.92, 0.02, 0.3, margin=0.02),
    "lenient, three": Case(0.85, 0.05, 0.3, people=3),
    "strict": Case(0.85, 0.15, 0.05),
    "one vote": Case(0.85, 1 / 10, 1 / 10, policy=ONE_VOTE),
}


class Result(NamedTuple):
    coverage: float
    estimate: float
    votes: float
    triples: float


def noisy_voter(gold: Gold, case: Case, rng: random.Random) -> Voter:
    def vote(question: Question) -> Reply:
        right = gold.answer(question) is Verdict.CORRECT
        slips = rng.random() < (case.fails_right if right else case.passes_wrong)
        return Verdict.CORRECT if right != slips else Verdict.INCORRECT

    return vote


def real_voter(votes: list[Votes], rng: random.Random) -> Voter:
    """Gives each triple's real votes in random order. Three people never need more than every triple has."""
    left: dict[int, list[Verdict]] = {}

    def vote(question: Question) -> Reply:
        _, triple = question.key
        if not left.get(triple):
            left[triple] = rng.sample(list(votes[triple].values()), len(votes[triple]))
        return left[triple].pop()

    return vote


def crowd_of(size: int, vote: Voter, rng: random.Random) -> list[Person]:
    return [Person(f"w{n}", vote, False, lambda _: rng.expovariate(1 / TASK_SECONDS)) for n in range(size)]


def run_audits(graph: Graph, case: Case, voter: Callable[[random.Random], Voter], runs: int) -> Result:
    rows = []
    for seed in range(runs):
        rng = random.Random(seed)
        audit = LocalAudit(
            graph, make_plan(AuditSpec(seed=seed, margin=case.margin), graph.population), review=case.policy
        )
        found = audit.run_team(crowd_of(case.people, voter(rng), rng))["triples"]
        covered = found.stopped_by is not None and found.low <= case.accuracy <= found.high
        rows.append((covered, found.estimate, audit.meter.answers, audit.inference.answered))
    return Result(*map(fmean, zip(*rows, strict=True)))


def simulated(case: Case, runs: int) -> Result:
    with TemporaryDirectory() as scratch:
        files = Path(scratch) / "files"
        write_population(files, Recipe(case.accuracy, TRIPLES, subject_effect=0.2))
        import_graph([files], Path(scratch) / "graph")
        graph = Graph.open(Path(scratch) / "graph")
        return run_audits(graph, case, partial(noisy_voter, Gold.read(files, graph, ("triples",)), case), runs)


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


def replayed(folder: Path, runs: int) -> tuple[Case, Result]:
    voted = read_votes(folder / "votes.tsv")
    with TemporaryDirectory() as scratch:
        graph = import_voted(folder / "triples.tsv", voted, Path(scratch))
        plan = make_plan(AuditSpec(), graph.population)
        reference = Gold.read(folder, graph, plan.measures).accuracies(graph, plan)["triples"]
        case, votes = Case(reference, 0, 0, people=3), [voted[triple] for triple in graph.triple_ids()]
        return case, run_audits(graph, case, partial(real_voter, votes), runs)


def show(name: str, case: Case, runs: int, result: Result) -> None:
    figures = f"{result.coverage:10.1%}{result.estimate:10.1%}{result.votes:8.0f}{result.votes / result.triples:10.2f}"
    print(f"{name:16}{case.accuracy:7.1%}{case.margin:8.0%}{runs:8}{figures}", flush=True)


def main(datasets: Path = Path("../shared/datasets"), runs: int = 1000, only: list[str] | None = None) -> None:
    """The headline gets `runs` audits, and every other case a fifth of that, unless it is named with --only."""
    print(f"{'':16}{'truth':>7}{'margin':>8}{'audits':>8}{'coverage':>10}{'estimate':>10}{'votes':>8}{'a triple':>10}")
    results = {}
    for name in only or [*CASES, "dbpedia"]:
        audits = runs if only or name == HEADLINE else max(1, runs // 5)
        if name == "dbpedia":
            case, results[name] = replayed(datasets / "real" / "dbpedia", audits)
        else:
            case, results[name] = CASES[name], simulated(CASES[name], audits)
        show(name, case, audits, results[name])
    if headline := results.get(HEADLINE):
        print(json.dumps({"coverage": round(headline.coverage, 4), "votes_per_audit": round(headline.votes, 1)}))


if __name__ == "__main__":
    typer.run(main)
