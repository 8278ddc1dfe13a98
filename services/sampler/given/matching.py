"""Finds the triple that each label is about. A row that could be about another triple is not used."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...domain.errors import UserError
from ...domain.given_labels import UnmatchedRow
from ...domain.inference_graphs import NONE
from ..columns import Strings
from ..graph import Graph
from ..importing.hashing import string_hashes
from ..importing.vocabulary import QUALIFIERS
from .reading import Row, plain_heading, verdict_of

QUOTED = 60
"""The letters of a row's evidence that are looked for in a source."""
_YES = ("true", "t", "1", "1.0", "yes", "y", "not", "negated", "wahr", "vrai")
_QUALIFIERS = set(map(plain_heading, QUALIFIERS))


class Matches(NamedTuple):
    labels: dict[int, bool]
    ignored: int
    unmatched: list[UnmatchedRow]


def match_rows(graph: Graph, rows: Sequence[Row]) -> Matches:
    finder, ignored, unmatched = _Finder(graph, [row for row in rows if row.label]), 0, []
    said: defaultdict[int, list[tuple[Row, bool]]] = defaultdict(list)
    for row in rows:
        try:
            if (correct := verdict_of(row.label)) is None:
                ignored += 1
            else:
                said[finder.triple(row)].append((row, correct))
        except ValueError as reason:
            unmatched.append(UnmatchedRow(row.number, row.text, str(reason)))
    labels = {}
    for triple, copies in said.items():
        if len({correct for _, correct in copies}) == 1:
            labels[triple] = copies[0][1]
        else:
            unmatched += [UnmatchedRow(row.number, row.text, "is contradicted by another row") for row, _ in copies]
    return Matches(labels, ignored, sorted(unmatched, key=lambda each: each.row or 0))


def match_column(graph: Graph, column: str) -> Matches:
    if column not in graph.kept:
        raise UserError(f"The graph has no stored column {column!r}. Import it with that column in the option `by`.")
    codes, values = graph.kept[column]
    labels, ignored, unmatched = {}, 0, []
    for triple in np.flatnonzero(codes != NONE).tolist():
        try:
            if (correct := verdict_of(values[codes.item(triple)])) is None:
                ignored += 1
            else:
                labels[triple] = correct
        except ValueError as reason:
            unmatched.append(UnmatchedRow(None, graph.words.triple_id[triple], str(reason)))
    return Matches(labels, ignored, unmatched)


class _Finder:
    def __init__(self, graph: Graph, rows: Sequence[Row]) -> None:
        self._graph, self._rows = graph, rows
        self._objects: dict[str, dict[str, list[int]]] = {}
        ids, size = [form for row in rows if row.id for form in _forms(row.id)], graph.population.triples
        wanted = np.isin(string_hashes(graph.words.triple_id, size), string_hashes(Strings.of(ids), len(ids)))
        self._by_id = {graph.words.triple_id[triple]: triple for triple in np.flatnonzero(wanted).tolist()}

    def triple(self, row: Row) -> int:
        """Ids that the import made up move when a file is edited, so an id counts only if the row's words agree.

        Raises ValueError with the rest of a sentence.
        """
        named = next((self._by_id[form] for form in _forms(row.id) if form in self._by_id), None)
        if not (row.subject or row.object):
            if named is None:
                raise ValueError("has an id that the graph lacks")
            return named
        if named is not None and self._has_ends(named, row) and self._says(named, row) and self._cites(named, row):
            return named
        found = [triple for triple in dict.fromkeys(self._between(row)) if self._says(triple, row)]
        if not found:
            raise ValueError("is not in the graph" if named is None else "has the id of a triple with other words")
        if not (found := [triple for triple in found if self._cites(triple, row)]):
            raise ValueError("is in the graph, but from another source")
        if len(found) > 1 and (quote := _letters(row.evidence.split("\n")[0])[:QUOTED]):
            found = [triple for triple in found if self._quotes(triple, quote)] or found
        if len(found) > 1:
            raise ValueError(f"fits {len(found):,} triples, so it needs an id or a source")
        return found[0]

    def _names(self, entity: int) -> set[str]:
        return {_plain(self._graph.entity_name(entity)), _plain(self._graph.entity_label(entity))}

    def _either_way(self, triple: int) -> bool:
        return self._graph.undirected is not None and bool(self._graph.undirected[triple])

    def _has_ends(self, triple: int, row: Row) -> bool:
        subject, object_ = self._names(self._graph.subject.item(triple)), self._names(self._graph.object.item(triple))
        ways = [(subject, object_), (object_, subject)][: 1 + self._either_way(triple)]
        return any(_plain(row.subject) in first and _plain(row.object) in second for first, second in ways)

    def _says(self, triple: int, row: Row) -> bool:
        graph = self._graph
        predicate, description = graph.predicate.item(triple), graph.words.description[triple]
        predicates = [graph.claimed_predicate(triple)]
        negated = graph.negated is not None and bool(graph.negated[triple])
        if negated == (_plain(row.negated) in _YES):
            predicates += [graph.predicate_name(predicate), graph.predicate_label(predicate)]
        elif row.negated:
            return False
        if len(graph.words.qualifiers.packed) and not _same_qualifiers(graph.words.qualifiers[triple], row):
            return False
        return (row.predicate is None or _plain(row.predicate) in map(_plain, predicates)) and (
            not (row.description and description) or _letters(row.description) == _letters(description)
        )

    def _cites(self, triple: int, row: Row) -> bool:
        """A source that the graph does not know may be anything, such as the labeller's own reference."""
        named = {form for source in (row.source, *row.source.split(" | ")) for form in _forms(source)} - {""}
        own = {self._graph.words.source_id[source] for source in self._graph.sources(triple)}
        return not (named and own) or bool(named & own) or not named & self._source_ids

    def _quotes(self, triple: int, quote: str) -> bool:
        return any(quote in _letters(self._graph.words.source_text[each]) for each in self._graph.sources(triple))

    def _between(self, row: Row) -> Iterator[int]:
        subject, object_ = _plain(row.subject), _plain(row.object)
        yield from self._by_object(subject).get(object_, ())
        if self._graph.undirected is not None:
            yield from filter(self._either_way, self._by_object(object_).get(subject, ()))

    def _by_object(self, subject: str) -> dict[str, list[int]]:
        if subject not in self._objects:
            objects = self._objects[subject] = {}
            starts, members = self._graph.by_subject
            for entity in self._entities.get(subject, ()):
                for triple in members[starts[entity] : starts[entity + 1]].tolist():
                    for name in self._names(self._graph.object.item(triple)):
                        objects.setdefault(name, []).append(triple)
        return self._objects[subject]

    @cached_property
    def _entities(self) -> dict[str, list[int]]:
        """Those that the rows name. This reads every name in the graph."""
        entities: dict[str, list[int]] = {_plain(end): [] for row in self._rows for end in (row.subject, row.object)}
        for entity in range(len(self._graph.by_subject.starts) - 1):
            for name in self._names(entity):
                if name in entities:
                    entities[name].append(entity)
        return entities

    @cached_property
    def _source_ids(self) -> set[str]:
        return set(self._graph.words.source_id.all())


def _same_qualifiers(qualifiers: str, row: Row) -> bool:
    """As far as the row has columns for them."""
    parts = (each.partition(": ") for each in re.split(r"; (?=[^;:]+: )", qualifiers))
    own = {plain_heading(name): value for name, _, value in parts}
    names = (own.keys() | _QUALIFIERS) & row.others.keys() - {""}
    return all(
        _plain(own.get(name, "")).removesuffix(".0") == _plain(row.others[name]).removesuffix(".0") for name in names
    )


def _forms(cell: str) -> tuple[str, str]:
    """As it is, and without the apostrophe that keeps a spreadsheet from running it."""
    return cell, cell.removeprefix("'")


def _plain(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).lstrip("'")


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, _plain(text)))
