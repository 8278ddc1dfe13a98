"""Loads what a layout reads, and sets aside each row that cannot be used, with its reason.

Afterwards the tables `read_triples`, `read_mentions`, `read_sources`, `read_nodes` and `read_labels` hold the usable
rows in the input's order, so that `rowid` is the row number. `skipped` holds the rest, and `attached` the rows that
only repeat or qualify another.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ...domain.errors import TooLarge, UserError
from . import limits
from .cells import (
    flag_field,
    hashed_field,
    integer_field,
    list_field,
    name_field,
    score_field,
    text_field,
    verbatim_field,
)
from .quoting import excerpt, listing, literal
from .tables import Part, Reading
from .vocabulary import NO_RELATION
from .workspace import Workspace

FIELDS = {
    "triples": ("id", "subject", "predicate", "object", "description", "source", "text", "chunks", "document",
                "subject_mention", "object_mention", "negated", "undirected", "qualifiers"),
    "mentions": ("id", "entity", "surface", "source", "start", "end"),
    "sources": ("id", "text", "document"),
    "nodes": ("name", "label", "type", "description", "text", "alias", "document", "chunks", "declared"),
    "labels": ("name", "label", "rank", "role"),
}  # fmt: skip
_REQUIRED = {
    "triples": {"subject": "subject", "predicate": "coalesce(predicate, description)", "object": "object"},
    "mentions": {"entity": "entity"},
    "sources": {"id": "id"},
    "nodes": {"id": "name"},
    "labels": {},
}
_READERS = {
    "triples.text": hashed_field,
    "triples.chunks": list_field,
    "triples.negated": flag_field,
    "triples.undirected": flag_field,
    "nodes.description": text_field,
    "nodes.text": verbatim_field,
    "nodes.chunks": list_field,
    "nodes.declared": flag_field,
    "mentions.start": integer_field,
    "mentions.end": integer_field,
    "sources.text": verbatim_field,
    "labels.rank": integer_field,
}


@dataclass
class Screened:
    files: list[str] = field(default_factory=list)
    """The tables name a file by its place here."""
    present: dict[str, set[str]] = field(default_factory=dict)
    """For each kind of row, the fields that the input has."""
    duplicates: int = 0
    filtered: int = 0

    def file_name(self, file: str = "file") -> str:
        """SQL for the name of a file, from SQL for its number."""
        return f"[{', '.join(map(literal, self.files))}][{file} + 1]"


def load(work: Workspace, reading: Reading) -> Screened:
    work.db.execute("""
        CREATE TABLE skipped (file SMALLINT, line BIGINT, reason VARCHAR);
        CREATE TABLE attached (file SMALLINT, line INT, to_file SMALLINT, to_line INT);
    """)
    screened, jobs = Screened(), []
    for kind in FIELDS:
        parts = dict(enumerate(getattr(reading, kind), len(screened.files)))
        screened.files += [part.file for part in parts.values()]
        screened.present[kind] = {name for part in parts.values() for name in part.fields}
        scores = reading.score_names if kind == "triples" else ()
        nothing = Part("", "SELECT 0 AS line, NULL AS fault, NULL AS doubt LIMIT 0", {})
        work.db.execute(f"CREATE TABLE read_{kind} AS {_select(work, nothing, 0, kind, scores)}")
        if kind == "triples":
            _store_no_absent_fields(work, screened)
        if parts:
            jobs.append(partial(_load, screened=screened, kind=kind, parts=parts, scores=scores))
    work.together(*jobs)
    return screened


def _store_no_absent_fields(work: Workspace, screened: Screened) -> None:
    """A stored NULL takes 4 to 16 bytes, which in most graphs is a third of a triple. A generated one takes none."""
    absent = set(FIELDS["triples"]) - screened.present["triples"]
    columns = ", ".join(
        f'"{name}" {type_}' + " GENERATED ALWAYS AS (NULL)" * (name in absent)
        for name, type_, *_ in work.db.execute("DESCRIBE read_triples").fetchall()
    )
    work.db.execute(f"CREATE OR REPLACE TABLE read_triples ({columns})")


def screen(work: Workspace, screened: Screened, reading: Reading) -> None:
    work.db.execute("CREATE TABLE documents (source VARCHAR, document VARCHAR)")
    if "text" in screened.present["triples"]:
        _move_texts(work, screened, reading.triples)
    screened.filtered = _filter(work)
    for kind in ("triples", "mentions", "sources"):
        if len(suspects := _suspects(work, screened, kind)):
            _drop_duplicates(work, screened, kind, suspects)


def _load(work: Workspace, screened: Screened, kind: str, parts: dict[int, Part], scores: Sequence[str]) -> None:
    """`parts` are by the number of their file."""
    table = f"read_{kind}"
    absent = [f'"{name}"' for name in FIELDS[kind] if kind == "triples" and name not in screened.present[kind]]
    stored = f"* EXCLUDE ({', '.join(absent)})" if absent else "*"
    for file, part in parts.items():
        with work.reading(part.file):
            work.db.execute(f"INSERT INTO {table} SELECT {stored} FROM ({_select(work, part, file, kind, scores)})")
        work.allow_memory(rows := work.count(table))
        if rows > limits.ROWS:
            raise TooLarge(f"{part.file} has more than {limits.ROWS:,} rows.")
    _note_doubts(work, screened, table)
    if work.count(f"{table} WHERE fault IS NOT NULL"):
        work.db.execute(f"INSERT INTO skipped SELECT file, line, fault FROM {table} WHERE fault IS NOT NULL")
        _keep(work, table, "fault IS NULL")
    work.db.execute(f"ALTER TABLE {table} DROP COLUMN fault; ALTER TABLE {table} DROP COLUMN doubt")


def _select(work: Workspace, part: Part, file: int, kind: str, scores: Sequence[str]) -> str:
    kept = [f"kept_{number}" for number in range(len(work.options.by)) if kind == "triples"]
    cells = {name: part.fields.get(name, "NULL") for name in (*FIELDS[kind], *kept)}
    read = [_READERS.get(f"{kind}.{name}", name_field)(name, cell) for name, cell in cells.items()]
    for number, title in enumerate(scores):
        read.append(score_field(f"score_{number}", part.fields.get(f"score_{number}", "NULL"), title))
    lacks = [f"CASE WHEN {value} IS NULL THEN 'has no {name}' END" for name, value in _REQUIRED[kind].items()]
    if kind == "triples":
        lacks.append(f"CASE WHEN predicate = '{NO_RELATION}' THEN 'says that there is no relation' END")
    return f"""
        SELECT {file}::SMALLINT AS file, line::INT AS line, {", ".join(each.value for each in read)},
            coalesce({", ".join([*(each.refusal for each in read), "fault::VARCHAR", *lacks])}) AS fault,
            coalesce({", ".join(each.doubt for each in read)}, doubt::VARCHAR) AS doubt
        FROM (SELECT line, fault, doubt, {", ".join(each.parse for each in read)} FROM ({part.rows}))
    """


def _note_doubts(work: Workspace, screened: Screened, table: str) -> None:
    """A doubt is a remark, and on a second line the value that raised it."""
    doubts = work.db.execute(f"""
        SELECT file, split_part(doubt, chr(10), 1), count(*), min(line), arg_min(split_part(doubt, chr(10), 2), line)
        FROM {table} WHERE doubt IS NOT NULL AND fault IS NULL GROUP BY ALL ORDER BY ALL
    """).fetchall()
    for file, remark, count, line, value in doubts:
        example = f" ({excerpt(value)})" if value else ""
        more = f" and {count - 1:,} more" if count > 1 else ""
        work.note(f"{screened.files[file]}, line {line}{example}{more}: {remark}.")


def _keep(work: Workspace, table: str, condition: str) -> None:
    """By copying, because a deletion would leave gaps in `rowid`."""
    work.db.execute(f"CREATE OR REPLACE TABLE {table} AS FROM {table} WHERE {condition} ORDER BY rowid")


def _move_texts(work: Workspace, screened: Screened, parts: Sequence[Part]) -> None:
    """Each distinct passage becomes a source. A `source` with several passages is a document: they are told apart.

    The triples hold only a hash of their passage, so the texts are read here, each once.
    """
    work.db.execute("CREATE TABLE texts (key UHUGEINT, file SMALLINT, line INT, source VARCHAR, text VARCHAR)")
    for file, part in enumerate(parts):
        text, source = (f"({part.fields.get(name, 'NULL')})::VARCHAR" for name in ("text", "source"))
        work.db.execute(f"""
            INSERT INTO texts SELECT md5_number(spelt) AS key, {file}, line, tidy(source), tidy(spelt) AS tidied FROM (
                SELECT {text} AS spelt, min(line) AS line, min({source}) AS source
                FROM ({part.passages or part.rows}) WHERE spelt <> '' GROUP BY spelt
            ) WHERE tidied IS NOT NULL AND key NOT IN (SELECT key FROM texts)
        """)
    work.db.execute("""
        CREATE TABLE passages AS
        WITH pairs AS (
            SELECT source, text AS key FROM read_triples WHERE text IS NOT NULL UNION SELECT source, key FROM texts
        ), digested AS (
            SELECT pairs.source, key, file, line, digest
            FROM pairs JOIN (SELECT key, file, line, left(md5(text), 16) AS digest FROM texts) USING (key)
        ), split AS (
            SELECT source
            FROM (SELECT source, digest FROM digested UNION ALL SELECT id, left(md5(text), 16) FROM read_sources)
            WHERE source IS NOT NULL GROUP BY source HAVING min(digest) <> max(digest)
        )
        SELECT source, key, file, line,
            if(source IS NULL OR source IN (FROM split), coalesce(source || '#', 'text-') || digest, source) AS id
        FROM digested;
        INSERT INTO documents SELECT id, source FROM passages WHERE id <> source;
        INSERT INTO read_sources BY NAME
            SELECT first.file, first.line, id, text FROM (
                SELECT id, min(file) AS file, min(line) AS line, min(key) AS key FROM passages
                ANTI JOIN read_sources USING (id) GROUP BY id
            ) AS first JOIN texts USING (key) ORDER BY first.file, first.line, id;
        DROP TABLE texts;
    """)
    if work.count("passages WHERE id IS DISTINCT FROM source"):
        work.db.execute("""
            CREATE OR REPLACE TABLE read_triples AS
            SELECT given.* REPLACE (coalesce(passages.id, given.source) AS source) FROM read_triples AS given
            LEFT JOIN passages ON key = text AND passages.source IS NOT DISTINCT FROM given.source ORDER BY given.rowid
        """)
    screened.present["triples"] = screened.present["triples"] - {"text"} | {"source"}
    screened.present["sources"] |= {"id", "text"}


def _filter(work: Workspace) -> int:
    """A predicate may be named in full, or by what follows its last `/`, `#` or `:`."""
    wanted, unwanted = work.options.predicates, work.options.exclude_predicates
    if not wanted and not unwanted:
        return 0
    counts = work.db.execute(
        "SELECT predicate, count(*) FROM read_triples WHERE predicate IS NOT NULL GROUP BY ALL ORDER BY 2 DESC, 1"
    ).fetchall()
    meant = defaultdict(list)
    for predicate, _ in counts:
        meant[re.split(r"[/#:]", predicate.strip("<>"))[-1]].append(predicate)
    meant.update({predicate: [predicate] for predicate, _ in counts})
    if unknown := [name for name in wanted if name not in meant]:
        known = listing([predicate for predicate, _ in counts])
        raise UserError(f"No triple has the predicate {listing(unknown)}. The predicates are {known or 'all empty'}.")
    if unknown := [name for name in unwanted if name not in meant]:
        work.note(f"No triple has the excluded predicate {listing(unknown)}.")

    def among(names: Sequence[str]) -> str:
        return f"coalesce(predicate IN ({', '.join(['NULL', *(literal(p) for n in names for p in meant[n])])}), false)"

    before = work.count("read_triples")
    _keep(work, "read_triples", f"{among(wanted) if wanted else 'true'} AND NOT {among(unwanted)}")
    return before - work.count("read_triples")


def _drop_duplicates(work: Workspace, screened: Screened, kind: str, suspects: NDArray[np.int64]) -> None:
    """An id of its own makes a row a thing of its own. Without one, a row that says nothing new is dropped."""
    table, content = f"read_{kind}", _content(screened, kind)
    with work.arrays("suspects", row=suspects):
        work.db.execute(f"""
            CREATE OR REPLACE TABLE doubles AS
            SELECT rowid AS row, file, line, id, min((rowid, file, line)) OVER (PARTITION BY {content}) AS same,
                min((rowid, file, line)) OVER (PARTITION BY id) AS namesake
            FROM {table} WHERE rowid IN (FROM suspects)
        """)
    clash = (
        "SELECT file, line, id, namesake FROM doubles WHERE id IS NOT NULL AND same <> namesake ORDER BY row LIMIT 1"
    )
    if found := work.row(clash):
        file, line, id_, (_, first_file, first_line) = found
        fix = " Give each row its own id, or map the role 'id' to no column." if kind == "triples" else ""
        raise UserError(
            f"{screened.files[file]}, line {line}: the id {excerpt(id_)} already stands for something else, "
            f"on line {first_line} of {screened.files[first_file]}.{fix}"
        )
    work.db.execute(f"""
        DELETE FROM doubles WHERE row = same[1];
        INSERT INTO skipped SELECT file, line, 'is a duplicate of line ' || same[3]
            || CASE WHEN same[2] = file THEN '' ELSE ' of ' || {screened.file_name("same[2]")} END FROM doubles;
    """)
    if kind == "triples":
        work.db.execute("INSERT INTO attached SELECT file, line, same[2], same[3] FROM doubles")
        _merge_kept(work)
    screened.duplicates += work.count("doubles")
    _keep(work, table, "rowid NOT IN (SELECT row FROM doubles)")


def _merge_kept(work: Workspace) -> None:
    """The row that stays takes the stored values of its duplicates, so that two labels that differ are not one."""
    for kept in (f"kept_{number}" for number in range(len(work.options.by))):
        work.db.execute(f"""
            UPDATE read_triples SET {kept} = said FROM (
                SELECT first, string_agg(DISTINCT {kept}, ' | ' ORDER BY {kept}) AS said FROM read_triples
                JOIN (SELECT same[1] AS first, unnest([row, same[1]]) AS row FROM doubles) ON rowid = row GROUP BY first
            ) WHERE rowid = first
        """)


def _content(screened: Screened, kind: str) -> str:
    return ", ".join(f'"{name}"' for name in FIELDS[kind] if name in screened.present[kind]) or "id"


def _suspects(work: Workspace, screened: Screened, kind: str) -> NDArray[np.int64]:
    """The rows that share a hash. Sorting hashes is several times cheaper than grouping by the strings."""
    hashes = work.column(f"SELECT if(id IS NULL, hash({_content(screened, kind)}), hash(id)) FROM read_{kind}")
    ordered = np.sort(hashes)
    return np.flatnonzero(np.isin(hashes, ordered[1:][ordered[1:] == ordered[:-1]]))
