"""Gives every entity, predicate and source a row number, in order of first appearance, and resolves references.

Leaves the dictionaries behind as the tables `entities`, `predicates` and `sources`, in which `rowid` is the number.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...domain.inference_graphs import NONE
from ..graph import Rows
from .quoting import excerpt
from .workspace import Workspace

Columns = Iterator[tuple[str, Rows]]
"""Named as `Graph` names them. One at a time, so that each can go to disk before the next is made."""


class Use(NamedTuple):
    """A place where names stand, and the column that takes their numbers."""

    column: str | None
    """None if the names only need a number."""
    table: str
    name: str


def number_entities(work: Workspace) -> Columns:
    yield from _number(
        work,
        "entities",
        Use("subject", "read_triples", "subject"),
        Use("object", "read_triples", "object"),
        Use("mention_entity", "read_mentions", "entity"),
        Use(None, "nodes", "if(declared, name, NULL)"),
    )
    yield from _number(work, "predicates", Use("predicate", "read_triples", "coalesce(predicate, '')"))


def number_sources(work: Workspace) -> Columns:
    work.db.execute("""
        CREATE TABLE citations AS
        SELECT rowid::INT AS triple, unnest(chunks) AS cited FROM read_triples WHERE chunks IS NOT NULL
    """)
    yield "citing_triple", work.column("SELECT triple FROM citations")
    yield from _number(
        work,
        "sources",
        Use("source", "read_triples", "source"),
        Use("mention_source", "read_mentions", "source"),
        Use("cited_source", "citations", "cited"),
        Use(None, "read_sources", "id"),
    )
    unknown = "sources ANTI JOIN read_sources ON name = id"
    if work.count("read_sources") and (count := work.count(unknown)):
        _note(work, f"{count:,} sources have no text", f"SELECT min(name) FROM {unknown}")


def number_kept(work: Workspace, number: int) -> Columns:
    yield from _number(work, f"kept_values_{number}", Use(f"codes_{number}", "read_triples", f"kept_{number}"))


def link_mentions(work: Workspace, role: str, entity: Rows, mention_entity: Rows) -> Rows:
    """The mention of each triple's subject, or object. A rule's linking premise needs it to be of that entity."""
    name = f"{role}_mention"
    mentions = _look_up(work, Use(name, "read_triples", name), "read_mentions", "id")
    if count := work.count(f"read_triples WHERE {name} IS NOT NULL") - int((mentions != NONE).sum()):
        example = f"SELECT min({name}) FROM read_triples ANTI JOIN read_mentions AS known ON {name} = known.id"
        _note(work, f"{count:,} triples have a {name} that is not among the mentions", example)
    if len(mention_entity) and len(astray := np.flatnonzero((mention_entity[mentions] != entity) & (mentions != NONE))):
        mentions[astray] = NONE
        example = f"SELECT {name} FROM read_triples WHERE rowid = {astray[0]}"
        _note(work, f"{len(astray):,} triples have a {name} that is of another entity and was not used", example)
    return mentions


def _number(work: Workspace, dictionary: str, *uses: Use) -> Columns:
    names = " UNION ALL ".join(
        f"SELECT {use.name} AS name, rowid + {order << 32} AS place FROM {use.table}" for order, use in enumerate(uses)
    )
    work.db.execute(f"""
        CREATE TABLE {dictionary} AS SELECT name FROM ({names}) WHERE name IS NOT NULL GROUP BY name ORDER BY min(place)
    """)
    for use in uses:
        if use.column:
            yield use.column, _look_up(work, use, dictionary, "name")


def _look_up(work: Workspace, use: Use, dictionary: str, key: str) -> Rows:
    """A join returns its rows in any order, and putting them back in place is cheaper than sorting."""
    numbers = np.full(work.count(use.table), NONE, np.int32)
    rows, found = work.columns(f"""
        SELECT used.rowid::INT AS row, known.rowid::INT AS number
        FROM {use.table} AS used JOIN {dictionary} AS known ON {use.name} = known.{key}
    """)
    numbers[rows] = found
    return numbers


def _note(work: Workspace, what: str, example: str) -> None:
    work.note(f"{what}, such as {excerpt(work.db.execute(example).fetchall()[0][0])}.")
