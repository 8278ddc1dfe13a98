"""Refuses a reading that was guessed, if the triples speak against it, and says what a reading leaves out."""

import re
from typing import NamedTuple

from ...domain.errors import UserError
from .quoting import excerpt, listing
from .tables import PARENT, Reading
from .workspace import Workspace

SAMPLE = 5_000
"""Triples, spread over the whole graph."""
FEWEST = 50
"""With fewer triples, each may well have a predicate of its own."""
_OPAQUE = r"-?\d+|/[mg]/\w+|[Qn]\d+|node #.*|[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}"
_BOOKKEEPING = re.compile(rf"(?i)^{PARENT}|(^|[\W_])(id|uuid|index|key|created|updated|embedding)($|[\W_])|^unnamed")
_CLAIM = ("subject", "predicate", "object", "description", "source", "text", "negated", "qualifier")


class _Counts(NamedTuple):
    rows: int
    subjects: int
    predicates: int
    objects: int
    predicates_as_subjects: int
    objects_as_subjects: int
    predicates_as_objects: int
    readable: int
    weights: int
    loops: int


def check_guesses(work: Workspace, reading: Reading) -> None:
    if not (rows := work.count("read_triples")):
        return
    _check_ids(work, reading)
    if not reading.guesses:
        return
    counts = _count(work, rows)
    ends_in_weight = counts.weights == counts.rows > 1 and 4 * counts.predicates > 3 * counts.rows
    if "order" in reading.guesses and ends_in_weight:
        flags = "--column subject=1 --column object=2 --column confidence=3 --column predicate="
        fix = f"If so, give {flags}; if not, give --column predicate=2."
        raise _refusal(work, reading, "it looks like a list of edges with a weight and no predicate", fix)
    if "names" in reading.guesses and counts.loops == counts.rows > counts.subjects == 1:
        fix = "Map the fields that hold their names, as in --column subject=source.name."
        raise _refusal(work, reading, "every triple has the same subject and object", fix)
    if "order" in reading.guesses and (order := _likelier_order(counts)):
        flags = " ".join(
            f"--column {role}={n}" for role, n in zip(("subject", "predicate", "object"), order, strict=True)
        )
        fix = f"If so, give {flags}; if not, give --column predicate=2."
        raise _refusal(work, reading, f"column {order[1]} looks more like the predicate than column 2 does", fix)
    if "predicate" in reading.guesses and counts.rows >= FEWEST and 50 * counts.predicates > 49 * counts.rows:
        column = reading.mapping["predicate"]
        fix = f"Map the right column to the predicate; or, if this is right, give --column predicate={column}."
        raise _refusal(work, reading, "nearly every triple has a predicate of its own", fix)
    if "names" in reading.guesses and not counts.readable and not work.count("read_mentions WHERE surface <> ''"):
        fix = f"Give a table of their names with --nodes; or, to audit the ids, give --layout {reading.layout}."
        raise _refusal(work, reading, "the triples have only ids, which no one can judge", fix)


def _check_ids(work: Workspace, reading: Reading) -> None:
    """An id goes by its first name. That is right for an alias, and wrong if the id was used again."""
    if {"subject", "node_name"} & work.options.columns.keys():
        return
    ids, reused, typed, example = work.row(f"""
        SELECT count(*), count(*) FILTER (unlike), count(*) FILTER (unlike AND types > 1),
            min((name, first, last)) FILTER (unlike) FROM (
            SELECT name, arg_min(label, rowid) AS first, arg_max(label, rowid) AS last,
                count(DISTINCT type) FILTER (declared) AS types,
                NOT list_has_any(string_split(lower(first), ' '), string_split(lower(last), ' ')) AS unlike
            FROM read_nodes WHERE rowid < {SAMPLE} AND label IS NOT NULL
                AND name IN (SELECT unnest([subject, object]) FROM read_triples WHERE rowid < {SAMPLE})
            GROUP BY name
        )
    """) or (0, 0, 0, None)
    if typed > 1 or (reused > 1 and 2 * reused > ids):
        id_, first, last = map(excerpt, example)
        raise UserError(
            f"{reading.triples[0].file}: ids stand for several things. {id_} is both {first} and {last}. If ids start "
            "again in each document or type, make them unique, or map the names themselves, as in "
            "--column subject=NAME --column object=NAME. "
            "If they are other names for one thing, map the columns of ids in that way, and the first name is shown."
        )


def note_unused_differences(work: Workspace, reading: Reading) -> None:
    """Rows that were taken for duplicates may differ in a column that is part of the claim, such as a year."""
    if not reading.tables or not {"subject", "object"} <= reading.mapping.keys():
        return
    table = reading.tables[0]
    roles = {heading: role for role, heading in reading.mapping.items()}
    used = {n for n, heading in enumerate(reading.columns) if heading in roles}
    others = [
        n
        for n, heading in enumerate(reading.columns)
        if n not in used | table.objects and heading and not _BOOKKEEPING.search(heading)
    ]
    if not (used and others):
        return
    differ = ", ".join(f"count(DISTINCT c{n}) AS c{n}" for n in others)
    alike = ", ".join(f"c{n}::VARCHAR" for n in used if roles[reading.columns[n]].split()[0] in _CLAIM)
    groups = f"SELECT {differ} FROM (FROM ({table.query}) LIMIT {SAMPLE}) GROUP BY {alike}"
    most = work.row(f"SELECT max(COLUMNS(*)) FROM ({groups})") or ()
    if names := [reading.columns[n] for n, count in zip(others, most, strict=True) if count > 1]:
        work.note(
            f"Rows that were skipped as duplicates differ in {listing(names)}. "
            f"If that is part of the claim, give --qualifier {names[0]}; if it is their source, "
            f"--column source={names[0]}."
        )


def _count(work: Workspace, rows: int) -> _Counts:
    def shared(first: str, second: str) -> str:
        return f"count(DISTINCT {first}) FILTER ({first} IN (SELECT {second} FROM sample))"

    def readable(end: str) -> str:
        return f"NOT regexp_full_match({end}, '{_OPAQUE}') OR {end} IN (SELECT name FROM labels WHERE entity <> name)"

    found = work.row(f"""
        WITH sample AS MATERIALIZED (
            SELECT subject, predicate, object, description FROM read_triples
            WHERE hash(rowid) % {rows // SAMPLE + 1} = 0
        )
        SELECT count(*), count(DISTINCT subject), count(DISTINCT predicate), count(DISTINCT object),
            {shared("predicate", "subject")}, {shared("object", "subject")}, {shared("predicate", "object")},
            count(*) FILTER ({readable("subject")} OR {readable("object")} OR description IS NOT NULL),
            count(*) FILTER (try_cast(object AS DOUBLE) IS NOT NULL AND try_cast(subject AS DOUBLE) IS NULL),
            count(*) FILTER (subject = object)
        FROM sample
    """)
    return _Counts(*found or ())


def _likelier_order(counts: _Counts) -> tuple[int, int, int] | None:
    """Predicates are few and are not entities, while an entity is often the subject here and the object there."""
    if counts.predicates_as_subjects > 2 * counts.objects_as_subjects + 1 and counts.objects < counts.predicates:
        return 1, 3, 2
    if counts.predicates_as_objects > 2 * counts.objects_as_subjects + 1 and counts.subjects < counts.predicates:
        return 2, 1, 3
    if counts.rows >= 12 and 4 * counts.objects <= min(counts.predicates, counts.subjects):
        return 1, 3, 2
    if counts.rows >= 12 and counts.subjects > 1 and 8 * counts.subjects <= counts.predicates >= 0.8 * counts.objects:
        return 2, 1, 3
    return None


def _refusal(work: Workspace, reading: Reading, doubt: str, fix: str) -> UserError:
    first = work.db.execute("SELECT subject, coalesce(predicate, ''), object FROM read_triples LIMIT 3").fetchall()
    claims = ", ".join(excerpt(" | ".join(claim), 120) for claim in first)
    return UserError(f"{reading.triples[0].file}: {doubt}. The first claims would read {claims}. {fix}")
