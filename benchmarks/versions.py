"""Successive versions of a labelled graph, for measuring re-audits."""

import csv
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from kgaudit.domain.plans import Measure
from kgaudit.sampler.graph import Graph
from kgaudit.sampler.importing.pipeline import import_graph
from kgaudit.simulator.gold import Gold

Row = dict[str, str]
"""A line of triples.tsv or mentions.tsv, with its gold value under `gold`."""

FILES: dict[Measure, tuple[str, str]] = {"triples": ("triples", "correct"), "linking": ("mentions", "entity")}


def read_rows(folder: Path, measure: Measure) -> list[Row]:
    name, column = FILES[measure]
    gold = {row["id"]: row[column] for row in _read(folder / f"gold_{name}.tsv")}
    return [row | {"gold": gold[row["id"]]} for row in _read(folder / f"{name}.tsv")]


def build(folder: Path, rows: list[Row], measure: Measure) -> tuple[Graph, Gold]:
    """Import a version. Its ids are its line numbers, so nothing but content ties it to another."""
    name, column = FILES[measure]
    headings = [heading for heading in rows[0] if heading not in ("id", "gold")]
    folder.mkdir(parents=True)
    _write(folder / f"{name}.tsv", headings, ([row[heading] for heading in headings] for row in rows))
    _write(folder / f"gold_{name}.tsv", [column], ([row["gold"]] for row in rows))
    import_graph([folder / f"{name}.tsv"], folder / "graph")
    graph = Graph.open(folder / "graph")
    return graph, Gold.read(folder, graph, (measure,))


def including_deleted(gold: Gold, graph: Graph, earlier: Gold | None) -> Gold:
    """Also answers about the triples that a version has lost, which a re-audit numbers after the graph's own."""
    if earlier is None:
        return gold
    return replace(gold, verdicts=np.concatenate([gold.verdicts[: graph.population.triples], earlier.verdicts]))


def replaced(
    rows: list[Row], share: float, random: np.random.Generator, version: int, accuracy: float | None = None
) -> list[Row]:
    """Delete a random share of the triples, and add as many that are modelled on others.

    The new ones have the labels of their models, unless `accuracy` is given.
    """
    count = round(share * len(rows))
    kept = [rows[index] for index in np.sort(random.permutation(len(rows))[count:])]
    added = [rows[index] for index in random.permutation(len(rows))[:count]]
    added = [row | {"object": f"{row['object']} {version}"} for row in added]
    if accuracy is not None:
        added = [row | {"gold": str(int(random.random() < accuracy))} for row in added]
    return kept + added


def relinked(rows: list[Row], share: float, random: np.random.Generator, version: int) -> list[Row]:
    """Touch a share of the mentions: delete a third of those, add as many, and link a third to another entity."""
    count = round(share * len(rows) / 3)
    shuffled = [rows[index] for index in random.permutation(len(rows))]
    moved = [row | {"entity": rows[random.integers(len(rows))]["entity"]} for row in shuffled[:count]]
    added = [row | {"source": f"{row['source']} {version}"} for row in shuffled[-count:]]
    return moved + shuffled[2 * count :] + added


def _read(file: Path) -> list[Row]:
    with file.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))


def _write(file: Path, headings: list[str], lines: Iterable[list[str]]) -> None:
    table = [["id", *headings], *([str(number), *line] for number, line in enumerate(lines))]
    file.write_text("".join("\t".join(line) + "\n" for line in table), encoding="utf-8")
