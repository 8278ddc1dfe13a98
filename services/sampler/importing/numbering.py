"""Gives every entity, predicate and source a row number, in order of first appearance, and resolves references.

Leaves the dictionaries behind as the tables `entities`, `predicates` and `sources`, in which `rowid` is the number.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...domain.inference_graphs import NONE
from ..graph import Rows
from .hashing import number_strings
from .quoting import excerpt
from .workspace import Workspace

Columns = dict[str, Rows]
"""Named as `Graph` names them."""
_NO_PREDICATE = "' '"
"""Stands for the empty predicate, which has a number too. No name is only a space."""


class Use(NamedTuple):
    """A place where names stand, and the column that takes their numbers."""

    column: str | None
    """None if the names only need a number."""
    table: str
    name: str


def number_entities(work: Workspace) -> Columns:
    entities = _number(
        work,
        "entities",
        Use("subject", "read_triples", "subject"),
        Use("object", "read_triples", "object"),
        Use("mention_entity", "read_mentions", "entity"),
        Use(None, "nodes", "if(declared, name, NULL)"),
    )
    predicates = _number(work, "predicates", Use("predicate", "read_triples", f"coalesce(predicate, {_NO_PREDICATE})"))
    work.db.execute(f"UPDATE predicates SET name = '' WHERE name = {_NO_PREDICATE}")
    return entities | predicates


def number_sources(work: Workspace) -> Columns:
    work.db.execute("""
        CREATE TABLE citations AS
        SELECT rowid::INT AS triple, unnest(chunks) AS cited FROM read_triples WHERE chunks IS NOT NULL
    """)
    columns = _number(
        work,
        "sources",
        Use("source", "read_triples", "source"),
        Use("mention_source", "read_mentions", "source"),
        Use("cited_source", "citations", "cited"),
        Use(None, "read_sources", "id"),
    )
    unknown = "sources ANTI JOIN read_sources ON name = id"
    if work.count("read_sources") and (count := work.count("sources") - work.count("read_sources")):
        _note(work, f"{count:,} sources have no text", f"SELECT min(name) FROM {unknown}")
    return columns | {"citing_triple": work.column("SELECT triple FROM citations")}


def number_kept(work: Workspace, number: int) -> Columns:
    return _number(work, f"kept_values_{number}", Use(f"codes_{number}", "read_triples", f"kept_{number}"))


def find_mentions(work: Workspace) -> Columns:
    """The mention of each triple's subject and object."""
    names = [f"{role}_mention" for role in ("subject", "object")]
    given = {name: work.count(f"read_triples WHERE {name} IS NOT NULL") for name in names}
    if not any(given.values()):
        return {name: np.full(work.count("read_triples"), NONE, np.int32) for name in names}
    uses = [Use(None, "read_mentions", "id"), *(Use(name, "read_triples", name) for name in names)]
    (_, *codes), (is_new, *_) = _codes(work, uses, known=1)
    rows = np.append(np.flatnonzero(is_new), NONE).astype(np.int32)
    columns = {name: rows[found] for name, found in zip(names, codes, strict=True)}
    for name, mentions in columns.items():
        if count := given[name] - int((mentions != NONE).sum()):
            example = f"SELECT min({name}) FROM read_triples ANTI JOIN read_mentions AS known ON {name} = known.id"
            _note(work, f"{count:,} triples have a {name} that is not among the mentions", example)
    return columns


def unlink_strays(work: Workspace, name: str, mentions: Rows, entity: Rows, mention_entity: Rows) -> None:
    """A rule's linking premise needs a triple's mention to be of that triple's entity."""
    if len(mention_entity) and len(astray := np.flatnonzero((mention_entity[mentions] != entity) & (mentions != NONE))):
        mentions[astray] = NONE
        example = f"SELECT {name} FROM read_triples WHERE rowid = {astray[0]}"
        _note(work, f"{len(astray):,} triples have a {name} that is of another entity and was not used", example)


def _number(work: Workspace, dictionary: str, *uses: Use) -> Columns:
    codes, firsts = _codes(work, uses, known=len(uses))
    work.db.execute(f"CREATE TABLE {dictionary} (name VARCHAR)")
    for use, is_new in zip(uses, firsts, strict=True):
        if is_new.any():
            with work.arrays("firsts", is_new=is_new):
                work.db.execute(f"""
                    INSERT INTO {dictionary}
                    SELECT name FROM (SELECT {use.name} AS name FROM {use.table}) POSITIONAL JOIN firsts WHERE is_new
                """)
    return {use.column: numbers for use, numbers in zip(uses, codes, strict=True) if use.column}


def _codes(work: Workspace, uses: Sequence[Use], known: int) -> tuple[list[Rows], list[NDArray[np.bool_]]]:
    """For each use, its names' numbers and where a name is new. Past the `known` first uses, names are only looked up.

    One pass over the packed names takes a third of the time of DuckDB's grouping, sorting and joining.
    """
    names = " UNION ALL ".join(f"SELECT {use.name} AS name FROM {use.table}" for use in uses)
    ends = np.cumsum([work.count(use.table) for use in uses])
    file = work.new_file()
    lengths = work.pack_strings("name", f"({names})", file)
    packed = np.asarray(np.memmap(file, mode="r")) if file.exists() else np.empty(0, np.uint8)
    codes, is_new = number_strings(lengths, packed, int(ends[known - 1]))
    del packed  # Windows cannot delete a file that is mapped.
    file.unlink(missing_ok=True)
    return np.split(codes, ends[:-1]), np.split(is_new, ends[:-1])


def _note(work: Workspace, what: str, example: str) -> None:
    work.note(f"{what}, such as {excerpt(work.db.execute(example).fetchall()[0][0])}.")
