"""Refuses a reading that was guessed, if the triples speak against it."""

from typing import NamedTuple

from ...domain.errors import UserError
from .quoting import excerpt
from .tables import Reading
from .workspace import Workspace

SAMPLE = 5_000
"""Triples, spread over the whole graph."""
FEWEST = 50
"""With fewer triples, each may well have a predicate of its own."""
_OPAQUE = r"-?\d+|/[mg]/\w+|[Qn]\d+|node #.*|[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}"


class _Counts(NamedTuple):
    rows: int
    subjects: int
    predicates: int
    objects: int
    predicates_as_subjects: int
    objects_as_subjects: int
    predicates_as_objects: int
    readable: int


def check_guesses(work: Workspace, reading: Reading) -> None:
    if not reading.guesses or not (rows := work.count("read_triples")):
        return
    counts = _count(work, rows)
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
            count(*) FILTER ({readable("subject")} OR {readable("object")} OR description IS NOT NULL)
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
