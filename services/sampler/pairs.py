"""Writes the union of two graphs as a graph of its own, on which one audit compares them.

Claims are matched by what an annotator is shown. Nothing in a task tells which graph it is from: rows are shuffled,
ids are new, and mentions, which only one graph may have, are left out. So are rules.
"""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..domain.comparisons import Pairing
from ..domain.errors import UserError
from ..domain.inference_graphs import NONE
from ..domain.plans import AuditQuestion, Population
from .columns import Strings, flush, save_array, save_manifest
from .designs.tags import cited_sources, successors, told_apart
from .graph import Graph, Rows
from .importing.hashing import Hashes, mix, string_hashes
from .importing.report import ImportReport
from .importing.writing import grouped
from .rules.instances import Grounding

_TEXTS = ("description", "qualifiers")


class _Side(NamedTuple):
    """One graph's triples, with entities, predicates and sources numbered alike for both graphs."""

    graph: Graph
    subject: Rows
    predicate: Rows
    object: Rows
    sources: Rows
    """For each of the graph's own sources. NONE indexes one more, which is NONE."""


class _Union:
    """For each row of the union, its row in each graph, or NONE. A shared claim is read from the new graph."""

    def __init__(self, new_tags: Hashes, old_tags: Hashes) -> None:
        in_old = successors(new_tags, old_tags)
        lost = np.setdiff1d(np.arange(len(old_tags)), in_old)
        order = np.random.default_rng(0).permutation(len(new_tags) + len(lost))
        self.new_row = np.append(np.arange(len(new_tags)), np.full(len(lost), NONE)).astype(np.int32)[order]
        self.old_row = np.append(in_old, lost).astype(np.int32)[order]

    def column(self, new: NDArray[Any], old: NDArray[Any]) -> NDArray[Any]:
        return np.where(self.new_row != NONE, new[self.new_row], old[self.old_row])

    def strings(self, new: Strings, old: Strings) -> list[str]:
        rows = zip(self.new_row.tolist(), self.old_row.tolist(), strict=True)
        return [new[own] if own != NONE else old[other] for own, other in rows]


def pair_graphs(
    new: Graph, old: Graph, names: tuple[str, str], folder: Path, question: AuditQuestion | None = None
) -> ImportReport:
    """Unless the `question` is `true`, a claim that comes with text is another claim if its sources differ."""
    graphs = new, old
    for graph, name in zip(graphs, names, strict=True):
        if graph.population.pair or not graph.population.triples:
            raise UserError(f"Cannot compare {name}: it {'is a pair' if graph.population.pair else 'has no triples'}.")
    by_source = question == "supported" if question else any(graph.population.source_words for graph in graphs)
    for part in ("arrays", "words", "by_subject", "by_source", "by_entity", "grounding", "pair"):
        (folder / part).mkdir(parents=True)
    entities, entity_count = _number_shown(folder, "entity", graphs)
    predicates, predicate_count = _number_shown(folder, "predicate", graphs)
    sources, source_count = _number_sources(folder, graphs)
    sides = [
        _Side(graph, own[graph.subject], verbs[graph.predicate], own[graph.object], cited)
        for graph, own, verbs, cited in zip(graphs, entities, predicates, sources, strict=True)
    ]
    union = _Union(*(_tags(side, by_source) for side in sides))
    score_names = sorted(dict.fromkeys(new.score_names + old.score_names), key=lambda name: name != "confidence")
    arrays = _columns(union, sides, score_names)
    restated = np.isin(_edges(sides[1]), _edges(sides[0]))
    save_array(folder / "pair", "reworded", (union.new_row == NONE) & restated[union.old_row])
    _write(folder, union, graphs, arrays, entity_count, source_count)

    size, has_sources = len(union.new_row), bool((arrays["source"] != NONE).any())
    only_new, only_old = (int((rows == NONE).sum()) for rows in (union.old_row, union.new_row))
    cited = len(np.setdiff1d(np.append(arrays["source"], arrays["cited_source"]), NONE))
    names = names if names[0] != names[1] else (f"the new {names[0]}", f"the old {names[1]}")
    pair = Pairing(*names, only_new, only_old, size - only_new - only_old, cited, by_source)
    fingerprint = hashlib.sha256(f"{new.fingerprint} {old.fingerprint} {by_source}".encode()).hexdigest()[:32]
    population = asdict(Population(size, 0, 0, 0, has_sources, pair=pair))
    save_manifest(
        folder, {"population": population, "fingerprint": fingerprint, "score_names": score_names, "rules": []}
    )
    return ImportReport(
        triples=size,
        mentions=0,
        rules=0,
        skipped=0,
        preview=[],
        layout=None,
        entities=entity_count,
        predicates=predicate_count,
        sources=cited,
        pair=pair,
        notes=_notes(graphs, names),
    )


def _number_shown(folder: Path, kind: str, graphs: Sequence[Graph]) -> tuple[list[Rows], int]:
    """Entities or predicates, by their labels: a name such as `17` can be another thing in each graph."""
    numbers: dict[str, int] = {}
    rows = []
    for graph in graphs:
        last = max(graph.subject.max(), graph.object.max()) if kind == "entity" else graph.predicate.max()
        labels = map(graph.entity_label if kind == "entity" else graph.predicate_label, range(last + 1))
        rows.append(np.array([numbers.setdefault(label, len(numbers)) for label in labels], np.int32))
    for column in ("name", "label"):
        _save_strings(folder / "words", f"{kind}_{column}", numbers)
    return rows, len(numbers)


def _number_sources(folder: Path, graphs: Sequence[Graph]) -> tuple[list[Rows], int]:
    """By their text, or else their id. A passage keeps an id or a document's title that both graphs use."""
    numbers: dict[tuple[str, str], int] = {}
    named: list[tuple[str, str]] = []
    rows, ids, titles = [], [], []
    for graph in graphs:
        words, own = graph.words, []
        for row in range(len(graph.by_source.starts) - 1):
            key = (text := words.source_text[row], "" if text else words.source_id[row])
            own.append(numbers.setdefault(key, len(numbers)))
            if own[-1] == len(named):
                named.append((words.source_id[row], words.source_document[row]))
        rows.append(np.array([*own, NONE], np.int32))
        ids.append(set(words.source_id.all()))
        titles.append(set(words.source_document.all()))
    common_ids, common_titles = set.intersection(*ids), set.intersection(*titles)
    shown: dict[str, None] = {}
    for (text, _), (name, _) in zip(numbers, named, strict=True):
        kept = name not in shown and (name in common_ids or not text)
        shown[name if kept else hashlib.blake2b((text or name).encode(), digest_size=8).hexdigest()] = None
    _save_strings(folder / "words", "source_id", shown)
    _save_strings(folder / "words", "source_text", (text for text, _ in numbers))
    _save_strings(folder / "words", "source_document", (title if title in common_titles else "" for _, title in named))
    return rows, len(numbers)


def _edges(side: _Side) -> Hashes:
    """Equal for triples with the same subject, predicate and object."""
    either = _flag(side.graph, "undirected")
    first = np.where(either, np.minimum(side.subject, side.object), side.subject)
    tags: Hashes = first.astype(np.uint64)
    for column in (side.predicate, side.subject + side.object - first, either, _flag(side.graph, "negated")):
        mix(tags, column.astype(np.uint64))
    return tags


def _tags(side: _Side, by_source: bool) -> Hashes:
    """Equal for equal claims. The copies of a claim in one graph are numbered, and match those of the other in turn."""
    graph, size, tags = side.graph, side.graph.population.triples, _edges(side)
    for name in _TEXTS:
        mix(tags, string_hashes(getattr(graph.words, name), size))
    if by_source:
        mix(tags, cited_sources(graph))
    return told_apart(tags, by_count=False)


def _columns(union: _Union, sides: Sequence[_Side], score_names: Sequence[str]) -> dict[str, NDArray[Any]]:
    graphs = [side.graph for side in sides]
    arrays = {name: union.column(*(getattr(side, name) for side in sides)) for name in _Side._fields[1:4]}
    arrays["source"] = union.column(*(side.sources[side.graph.source] for side in sides))
    arrays["content"] = union.column(*(graph.content for graph in graphs))
    for name in ("negated", "undirected"):
        if (flags := union.column(*(_flag(graph, name) for graph in graphs))).any():
            arrays[name] = flags
    scores = [union.column(*(_score(graph, name) for graph in graphs)) for name in score_names]
    arrays["scores"] = np.array(scores, np.float32).reshape(len(scores), len(union.new_row))
    citing, cited = [], []
    for side, rows in zip(sides, (union.new_row, np.where(union.new_row == NONE, union.old_row, NONE)), strict=True):
        places = np.full(side.graph.population.triples, NONE, np.int32)
        places[rows[rows != NONE]] = np.flatnonzero(rows != NONE)
        own = places[side.graph.citing_triple]
        citing.append(own[own != NONE])
        cited.append(side.sources[side.graph.cited_source[own != NONE]])
    order = np.argsort(np.concatenate(citing), kind="stable")
    arrays |= {"citing_triple": np.concatenate(citing)[order], "cited_source": np.concatenate(cited)[order]}
    arrays |= dict.fromkeys(("subject_mention", "object_mention"), np.full(len(union.new_row), NONE, np.int32))
    no_mentions = ("mention_entity", "mention_source", "mention_start", "mention_end", "mention_content")
    return arrays | {name: getattr(graphs[0], name)[:0] for name in no_mentions}


def _write(
    folder: Path, union: _Union, graphs: Sequence[Graph], arrays: dict[str, NDArray[Any]], entities: int, sources: int
) -> None:
    size = len(union.new_row)
    for name, array in arrays.items():
        save_array(folder / "arrays", name, array)
    for name, codes, count in (
        ("by_subject", "subject", entities),
        ("by_source", "source", sources),
        ("by_entity", "mention_entity", entities),
    ):
        for part, array in grouped(arrays[codes], count)._asdict().items():
            save_array(folder / name, part, array)
    _save_strings(folder / "words", "triple_id", (f"claim-{row}" for row in range(size)))
    for name in _TEXTS:
        _save_strings(folder / "words", name, union.strings(*(getattr(graph.words, name) for graph in graphs)))
    for name, graph, rows in zip(("new", "old"), graphs, (union.new_row, union.old_row), strict=True):
        save_array(folder / "pair", f"{name}_row", rows)
        ids = (graph.words.triple_id[row] if row != NONE else "" for row in rows.tolist())
        _save_strings(folder / "words", f"{name}_id", ids)
    starts = {"literal_starts": 1, "link_starts": 1, "triple_starts": size + 1}
    for name in (field.name for field in fields(Grounding) if field.name != "rules"):
        empty = getattr(graphs[0].grounding, name)[:0]
        save_array(folder / "grounding", name, np.zeros(starts[name], np.int64) if name in starts else empty)
    for written in folder.iterdir():
        flush(written)


def _notes(graphs: Sequence[Graph], names: Sequence[str]) -> list[str]:
    """What could still give a claim's graph away, and what is not used."""
    traits = {
        "the text of their sources": [graph.population.has_text for graph in graphs],
        "descriptions": [bool(len(graph.words.description.packed)) for graph in graphs],
    }
    notes = [
        f"Only the claims of {names[has.index(True)]} come with {trait}, so annotators can tell the graphs apart."
        for trait, has in traits.items()
        if has[0] != has[1]
    ]
    return notes + ["A comparison uses no rules."] * any(graph.grounding.rules for graph in graphs)


def _flag(graph: Graph, name: str) -> NDArray[np.bool_]:
    flags: NDArray[np.bool_] | None = getattr(graph, name)
    return np.zeros(graph.population.triples, np.bool_) if flags is None else flags


def _score(graph: Graph, name: str) -> NDArray[np.float32]:
    missing = np.full(graph.population.triples, np.nan, np.float32)
    return graph.scores[graph.score_names.index(name)] if name in graph.score_names else missing


def _save_strings(folder: Path, name: str, strings: Iterable[str]) -> None:
    lines = [f"{string}\n".encode() for string in strings]
    if any(len(line) > 1 for line in lines):
        Strings.packed_file(folder, name).write_bytes(b"".join(lines))
        save_array(folder, name, np.cumsum([0, *map(len, lines)], dtype=np.int64))
