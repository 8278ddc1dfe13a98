"""Re-audits of a graph that was edited by what its audit found: `python -m benchmarks.edits`.

Each run audits the graph, edits it by the labels, and re-audits it. The last line gives the least coverage and the
largest bias of any edit.
"""

import argparse
import json
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.reaudit import Result, audit_version
from benchmarks.versions import Row, build, read_rows, replaced
from kgaudit.domain.plans import AuditSpec, Measure
from kgaudit.sampler.graph import Graph
from kgaudit.simulator.gold import Gold

Edit = Callable[[list[Row], set[int], np.random.Generator], list[Row]]
"""From the rows and the numbers of those that people were asked about, to the next version."""

UNSURE_SHARE = 0.15
FIXED_BY_HAND = 4


def _errors(rows: list[Row], seen: set[int]) -> set[int]:
    return {at for at in seen if rows[at]["gold"] == "0"}


def _without(rows: list[Row], gone: set[int]) -> list[Row]:
    return [row for at, row in enumerate(rows) if at not in gone]


def delete_errors_and_unsure(rows: list[Row], seen: set[int], random: np.random.Generator) -> list[Row]:
    return _without(rows, {at for at in seen if rows[at]["gold"] != "1"})


def delete_confirmed(rows: list[Row], seen: set[int], random: np.random.Generator) -> list[Row]:
    return _without(rows, {at for at in seen if rows[at]["gold"] == "1"})


def delete_subjects(rows: list[Row], seen: set[int], random: np.random.Generator) -> list[Row]:
    subjects = {rows[at]["subject"] for at in _errors(rows, seen)}
    return [row for row in rows if row["subject"] not in subjects]


def fix_errors(rows: list[Row], seen: set[int], random: np.random.Generator) -> list[Row]:
    errors = _errors(rows, seen)
    return _without(rows, errors) + [rows[at] | {"object": f"fixed {at}", "gold": "1"} for at in sorted(errors)]


def rebuild_and_delete_a_few(rows: list[Row], seen: set[int], random: np.random.Generator) -> list[Row]:
    return replaced(_without(rows, set(sorted(_errors(rows, seen))[:FIXED_BY_HAND])), 0.1, random, 1)


def filter_the_unseen(rows: list[Row], seen: set[int], random: np.random.Generator) -> list[Row]:
    """A good filter deletes half of the errors, but is not run on rows that people have looked at."""
    return [row for at, row in enumerate(rows) if at in seen or row["gold"] != "0" or random.random() < 0.5]


def _strays(rows: list[Row], seen: set[int]) -> set[int]:
    """Those that are not the thing that most of their entity's seen mentions are."""
    things: dict[str, list[str]] = {}
    for at in sorted(seen):
        things.setdefault(rows[at]["entity"], []).append(rows[at]["gold"])
    main = {entity: max(found, key=found.count) for entity, found in things.items()}
    return {at for at in seen if rows[at]["gold"] != main[rows[at]["entity"]]}


def move_strays(rows: list[Row], seen: set[int], random: np.random.Generator) -> list[Row]:
    strays = _strays(rows, seen)
    return [row | {"entity": f"moved {row['gold']}"} if at in strays else row for at, row in enumerate(rows)]


def delete_one_stray(rows: list[Row], seen: set[int], random: np.random.Generator) -> list[Row]:
    return _without(rows, set(sorted(_strays(rows, seen))[:1]))


def delete_confirmed_mentions(rows: list[Row], seen: set[int], random: np.random.Generator) -> list[Row]:
    return _without(rows, seen - _strays(rows, seen))


def delete_entities(rows: list[Row], seen: set[int], random: np.random.Generator) -> list[Row]:
    """Of those with a stray, all but the largest."""
    entities = [row["entity"] for row in rows]
    gone = set(sorted(sorted({entities[at] for at in _strays(rows, seen)}), key=entities.count)[:-1])
    return [row for row in rows if row["entity"] not in gone]


EDITS: dict[Measure, tuple[Edit, ...]] = {
    "triples": (
        delete_errors_and_unsure,
        delete_confirmed,
        delete_subjects,
        fix_errors,
        rebuild_and_delete_a_few,
        filter_the_unseen,
    ),
    "linking": (move_strays, delete_one_stray, delete_confirmed_mentions, delete_entities),
}


def act_on_labels(
    rows: list[Row], version: tuple[Graph, Gold], spec: AuditSpec, measure: Measure, edits: tuple[Edit, ...]
) -> list[Result]:
    """The first audit's result, and then a re-audit's for each edit."""
    first = audit_version(*version, spec, measure)
    igs = [draw.ig for key, draw in first.audit.draws.items() if first.audit.inference.outcome(key)]
    seen = {node.triple for ig in igs for node in ig.triples} | {node.mention for ig in igs for node in ig.mentions}
    results = [first.result]
    for edit in edits:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            edited = build(Path(folder, "set"), edit(rows, seen, np.random.default_rng(spec.seed)), measure)
            results.append(audit_version(*edited, spec, measure, first).result)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--datasets", type=Path, default=Path("../shared/datasets"))
    parser.add_argument("--set", default="real/dbpedia")
    parser.add_argument("--measure", choices=("triples", "linking"), default="triples")
    parser.add_argument("--runs", type=int, default=300)
    options = parser.parse_args()
    measure: Measure = options.measure

    rows, random = read_rows(options.datasets / options.set, measure), np.random.default_rng(0)
    if measure == "triples":
        rows = [row | {"gold": "unsure"} if random.random() < UNSURE_SHARE else row for row in rows]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        version = build(Path(folder, "set"), rows, measure)
        specs = (AuditSpec(seed=seed, measure=measure) for seed in range(options.runs))
        means = np.mean([act_on_labels(rows, version, spec, measure, EDITS[measure]) for spec in specs], axis=0)

    print(f"{'edit':28}cost s  coverage     bias  change: coverage")
    names = ["(the first audit)", *(edit.__name__ for edit in EDITS[measure])]
    for name, (cost, coverage, bias, change_coverage, *_) in zip(names, means, strict=True):
        print(f"{name:28}{cost:6.0f}{coverage:10.3f}{bias:+9.4f}{change_coverage:18.3f}")
    print(json.dumps({"coverage": round(means[1:, 1].min(), 4), "bias": round(abs(means[1:, 2]).max(), 4)}))


if __name__ == "__main__":
    main()
