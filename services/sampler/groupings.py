"""The ways to divide a graph's triples: by predicate, document, entity type, score and kept column."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..domain.groups import UNLISTED, Group, Grouping, Membership
from .columns import Strings
from .graph import Graph, Rows

LISTED = 200
"""The most groups of one grouping that can have a row. Any other is under 0.5% of the graph."""
BANDS = 4
FEW_VALUES = 8
"""A score with no more values than this has a band for each."""
SCORES_READ = 50_000
"""To place the bands."""
MISSING = 0
"""The code of the triples that have no value."""

Index = NDArray[np.integer] | slice
Column = NDArray[Any]


class Division(NamedTuple):
    codes: Callable[[Index], Column]
    """From triples to their groups."""
    name: Callable[[int], str]
    full_name: Callable[[int], str] | None = None
    """Where the input has a longer one, such as an IRI."""


class Groupings:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    @cached_property
    def divisions(self) -> dict[str, Division]:
        """Those that make at least two groups."""
        return {by: division for by, division in self._all.items() if self._sizes[by][2] > 1}

    def listed(self) -> tuple[Grouping, ...]:
        return tuple(Grouping(by, self._sizes[by][2], self._largest(by)) for by in self.divisions)

    def of(self, triples: Iterable[int]) -> dict[int, Membership]:
        rows = np.fromiter(triples, np.int64)
        codes = {by: division.codes(rows).tolist() for by, division in self.divisions.items()}
        return {triple: {by: codes[by][at] for by in codes} for at, triple in enumerate(rows.tolist())}

    def ranks(self, by: str) -> tuple[list[int], NDArray[np.int16]]:
        """The codes of the listed groups and then UNLISTED, and each triple's place among those."""
        if by not in self.divisions:
            return [UNLISTED], np.zeros(self._graph.population.triples, np.int16)
        listed, codes = self._sizes[by][0], self.divisions[by].codes(slice(None))
        places = np.full(codes.max() + 1, len(listed), np.int16)
        places[listed] = np.arange(len(listed))
        return [*listed, UNLISTED], places[codes]

    def members(self, by: str, name: str) -> NDArray[np.bool_] | None:
        """The triples of the group that a breakdown, or the input, gives this name."""
        division = self.divisions[by]
        codes = division.codes(slice(None))
        named = [group.code for group in self._largest(by) if group.name == name] or [
            code
            for code in np.flatnonzero(np.bincount(codes)).tolist()
            if code != MISSING and name in (division.name(code), (division.full_name or division.name)(code))
        ]
        return np.isin(codes, named) if named else None

    def _largest(self, by: str) -> tuple[Group, ...]:
        """Groups that would read the same go by their full names."""
        (codes, sizes, _), (_, name, full_name) = self._sizes[by], self._all[by]
        names = [name(code) if code != MISSING else "(none)" for code in codes]
        uses = Counter(names)
        return tuple(
            Group(code, full_name(code) if full_name and code != MISSING and uses[short] > 1 else short, size)
            for code, short, size in zip(codes, names, sizes, strict=True)
        )

    @cached_property
    def _sizes(self) -> dict[str, tuple[list[int], list[int], int]]:
        """The codes and sizes of the largest groups, and how many groups there are."""

        def count() -> dict[str, Column]:
            arrays: dict[str, Column] = {}
            for number, division in enumerate(self._all.values()):
                sizes = np.bincount(division.codes(slice(None)))
                held = np.flatnonzero(sizes)
                codes = held[np.argsort(-sizes[held], kind="stable")[:LISTED]]
                arrays |= {
                    f"largest_{number}": np.array([codes, sizes[codes]]),
                    f"count_{number}": np.array([len(held)]),
                }
            return arrays

        stored = self._graph.derived("group-sizes-1", count)
        return {
            by: (*stored[f"largest_{number}"].tolist(), stored[f"count_{number}"].item())
            for number, by in enumerate(self._all)
        }

    @cached_property
    def _all(self) -> dict[str, Division]:
        return dict(_divisions(self._graph)) if self._graph.population.triples else {}


def documents(graph: Graph) -> Rows:
    """A code for each triple's document. Empty unless some document has several sources."""

    def find() -> dict[str, Column]:
        table = _first_alike(graph.words.source_document)
        named = table[table != MISSING]
        return {"codes": table[graph.source] if len(np.unique(named)) < len(named) else table[:0]}

    if not len(graph.words.source_document.packed):
        return graph.source[:0]
    return graph.derived("documents-1", find)["codes"]


def _divisions(graph: Graph) -> Iterator[tuple[str, Division]]:
    """A triple with several sources counts under the first."""
    words, tables = graph.words, graph.derived("group-tables-1", lambda: _tables(graph))
    yield (
        "predicate",
        Division(
            lambda rows: graph.predicate[rows] + 1,
            lambda code: graph.predicate_label(code - 1) or "(no predicate)",
            lambda code: graph.predicate_name(code - 1),
        ),
    )
    if "document" in tables:
        yield "document", _by_text(graph.source, tables["document"], words.source_document)
    if graph.population.has_sources and tables.get("chunked", True):
        yield "source" if "document" in tables else "document", _by_row(graph.source, words.source_id)
    if "type" in tables:
        yield "subject_type", _by_text(graph.subject, tables["type"], words.entity_type)
        yield "object_type", _by_text(graph.object, tables["type"], words.entity_type)
    for name, score in zip(graph.score_names, graph.scores, strict=True):
        yield name, _banded(score.__getitem__, len(score))
    for number, (name, (codes, values)) in enumerate(graph.kept.items()):
        if not len(values.packed):
            continue
        measured = tables.get(f"measured_{number}")
        yield name, _by_row(codes, values) if measured is None else _banded(_through(codes, measured), len(codes))


def _tables(graph: Graph) -> Mapping[str, Column]:
    """Each table ends with the entry for NONE, which is -1."""
    texts = {"document": graph.words.source_document, "type": graph.words.entity_type}
    tables: dict[str, Column] = {name: _first_alike(strings) for name, strings in texts.items() if len(strings.packed)}
    if "document" in tables:
        tables["chunked"] = np.array([len(np.unique(tables["document"])) < len(tables["document"])])
    for number, (_, values) in enumerate(graph.kept.values()):
        try:
            numbers = np.array([*values.all(), "nan"], np.float64)
        except ValueError:
            continue
        if (numbers != np.round(numbers))[np.isfinite(numbers)].any():  # whole numbers may be ids or years
            tables[f"measured_{number}"] = numbers
    return tables


def _first_alike(strings: Strings) -> Rows:
    """For each string, 1 more than the first row that holds it."""
    first = {"": MISSING}
    return np.array([*(first.setdefault(text, row) for row, text in enumerate(strings.all(), 1)), MISSING], np.int32)


def _through(column: Rows, table: Column) -> Callable[[Index], Column]:
    return lambda rows: table[column[rows]]


def _by_text(column: Rows, table: Rows, strings: Strings) -> Division:
    return Division(_through(column, table), lambda code: strings[code - 1])


def _by_row(column: Rows, strings: Strings) -> Division:
    return Division(lambda rows: column[rows] + 1, lambda code: strings[code - 1])


def _banded(scores: Callable[[Index], Column], size: int) -> Division:
    """A score can be on any scale, so its bands are quantiles."""
    sample = scores(np.random.default_rng(0).integers(size, size=SCORES_READ) if size > SCORES_READ else slice(None))
    sample = sample[np.isfinite(sample)]
    values = np.unique(sample)
    edges = values[:-1]
    if len(values) > FEW_VALUES:
        edges = np.unique(np.minimum(np.quantile(sample, np.arange(1, BANDS) / BANDS, method="lower"), values[-2]))
    names = _in_few_digits(values) if len(values) <= FEW_VALUES else _band_names(_in_few_digits(edges))

    def codes(rows: Index) -> Column:
        own = scores(rows)
        return np.where(np.isfinite(own), 1 + edges.searchsorted(own), MISSING)

    return Division(codes, lambda code: names[code - 1] if names else "given")


def _band_names(edges: list[str]) -> list[str]:
    between = [f"{low} to {high}" for low, high in pairwise(edges)]
    return [f"up to {edges[0]}", *between, f"over {edges[-1]}"]


def _in_few_digits(values: Column) -> list[str]:
    """As few as tell them apart."""
    written = ([f"{float(f'{value:.{digits}g}'):.15g}" for value in values.tolist()] for digits in range(3, 16))
    return next((texts for texts in written if len(set(texts)) == len(texts)), list(map(repr, values.tolist())))
