"""Joins the triples with their nodes, and sets apart what a pipeline wrote about its own work.

Links to chunks, documents and communities are no claims: they give passages and mentions. Where entities were merged
by name over many chunks, each (entity, chunk) is a mention, so that the merging can be audited as linking.

Leaves the tables `nodes` and `labels`.
"""

from . import vocabulary as words
from .quoting import sql_list
from .screening import Screened
from .tables import Reading
from .workspace import Workspace


def join(work: Workspace, screened: Screened, reading: Reading) -> None:
    _name_ids_by_file(work, screened)
    _gather_nodes(work, reading.internal_ids)
    links = _find_links(work)
    if links:
        work.note(f"Links to chunks, documents and communities ({links:,}) give passages, and are no claims.")
    if links or reading.internal_ids:
        _rewrite_triples(work, screened, reading.internal_ids)
    if "chunks" in screened.present["triples"]:
        _cite_chunks(work, screened)
    _add_passages(work, screened)
    _choose_labels(work, reading.internal_ids)
    if reading.layout == "kgtk" and "id" in screened.present["triples"]:
        _qualify_edges(work, screened)


def _name_ids_by_file(work: Workspace, screened: Screened) -> None:
    """Where each file lists its own nodes and their ids start again, an end goes by its name in that file."""
    name = screened.file_name
    listing = work.count(f"(SELECT DISTINCT {name()} FROM read_nodes WHERE declared)") if screened.files else 0
    if listing < 2:
        return
    work.db.execute(f"""
        CREATE TABLE own_names AS SELECT {name()} AS home, name AS node, arg_min(label, rowid) AS own FROM read_nodes
        WHERE declared AND label IS NOT NULL AND home IN (SELECT {name()} FROM (SELECT DISTINCT file FROM read_triples))
        GROUP BY ALL
    """)
    shared = "(SELECT count(DISTINCT own) AS names FROM own_names GROUP BY node HAVING count(*) > 1)"
    if (reused := work.count(f"{shared} WHERE names > 1")) > 1 and 2 * reused > work.count(shared):
        for table, column in (("read_triples", "subject"), ("read_triples", "object"), ("read_nodes", "name")):
            work.db.execute(
                f"UPDATE {table} SET {column} = own FROM own_names WHERE {column} = node AND {name()} = home"
            )


def _gather_nodes(work: Workspace, internal_ids: bool) -> None:
    """Where ids are internal, namesakes and nameless nodes are told apart by their type and id."""

    def among(types: tuple[str, ...]) -> str:
        return f"list_has_any(types, {sql_list(types)})"

    first = ", ".join(
        f"arg_min({f}, rowid) AS {f}" for f in ("label", "type", "description", "text", "alias", "document")
    )
    name = """
        CASE WHEN given IS NULL THEN tag WHEN count(*) OVER (PARTITION BY given) = 1 THEN given
             ELSE given || ' (' || tag || ')' END
    """
    work.db.execute(rf"""
        CREATE TABLE nodes AS SELECT * EXCLUDE (types, tag, given), {name if internal_ids else "node"} AS name FROM (
            SELECT * REPLACE (nullif(array_to_string(shown_types, ', '), '') AS type),
                CASE WHEN {among(words.ENTITY_TYPES)} THEN NULL
                     WHEN {among(words.PASSAGE_TYPES)} AND text IS NOT NULL THEN 'passage'
                     WHEN {among(words.PASSAGE_TYPES + words.DOCUMENT_TYPES)} THEN 'document'
                     WHEN {among(words.GROUP_TYPES)} THEN 'group' END AS kind,
                coalesce(shown_types[1], 'node') || ' #' || node AS tag,
                coalesce(if(kind = 'passage', alias, NULL), label) AS given
            FROM (
                SELECT *, string_split_regex(trim(type, ':'), if(prefix(type, ':'), ':', '[,;|] ?')) AS types,
                    list_filter(types, lambda each: NOT prefix(each, '__') AND each <> 'Entity') AS shown_types
                FROM (
                    SELECT name AS node, min(rowid) AS place, min(file) AS file, min(line) AS line,
                        coalesce(bool_or(declared), false) AS declared, {first}
                    FROM read_nodes GROUP BY name
                )
            )
        ) ORDER BY place
    """)


def _find_links(work: Workspace) -> int:
    """A `Document` or a `Community` may also be what a graph is about, so the predicate must agree."""
    has_kinds = work.count("nodes WHERE kind IS NOT NULL")
    has_texts = bool(has_kinds and work.count("nodes WHERE kind IN ('passage', 'document') AND text IS NOT NULL"))
    work.db.execute(f"""
        CREATE TABLE links AS
            SELECT edge.rowid AS row, a.name AS first, b.name AS second, a.kind AS first_kind, b.kind AS second_kind,
                upper(predicate) IN {sql_list(words.MENTION_LINKS)} AS mentions
            FROM (SELECT rowid, * FROM read_triples WHERE {bool(has_kinds)}) AS edge
                LEFT JOIN nodes a ON a.node = subject LEFT JOIN nodes b ON b.node = object
            WHERE 'passage' IN (a.kind, b.kind)
                OR 'document' IN (a.kind, b.kind) AND mentions
                    AND ({has_texts} OR list_has_any([a.type, b.type], {sql_list(words.CHUNK_TYPES)}))
                OR 'group' IN (a.kind, b.kind) AND predicate IN {sql_list(words.GROUP_LINKS)}
                    AND ({has_texts} OR predicate = 'IN_COMMUNITY')
                OR a.kind IS NOT NULL AND b.kind IS NOT NULL AND predicate IN {sql_list(words.STRUCTURE_LINKS)}
                    AND ({has_texts} OR predicate <> 'PART_OF');
        UPDATE nodes SET kind = NULL WHERE kind <> 'passage' AND NOT ({has_texts} AND text IS NOT NULL)
            AND NOT EXISTS (FROM links WHERE first = name) AND NOT EXISTS (FROM links WHERE second = name);
        CREATE VIEW both_ways AS
            SELECT first AS chunk, first_kind AS kind, second AS other, second_kind AS other_kind, mentions FROM links
            UNION ALL SELECT second, second_kind, first, first_kind, mentions FROM links;
        CREATE TABLE mentioned AS
            SELECT DISTINCT other AS entity, chunk FROM both_ways
            WHERE mentions AND kind IN ('passage', 'document') AND other_kind IS NULL AND other IS NOT NULL;
    """)
    return work.count("links")


def _rewrite_triples(work: Workspace, screened: Screened, internal_ids: bool) -> None:
    """A claim that names no chunk was drawn from those that mention both its ends."""
    unknown = "'node #' || " if internal_ids else ""
    work.db.execute(f"""
        CREATE OR REPLACE TABLE read_triples AS
        WITH claims AS (
            SELECT edge.rowid AS row, edge.* REPLACE (
                coalesce(a.name, {unknown}subject) AS subject, coalesce(b.name, {unknown}object) AS object
            )
            FROM read_triples edge LEFT JOIN nodes a ON a.node = subject LEFT JOIN nodes b ON b.node = object
            WHERE edge.rowid NOT IN (SELECT row FROM links)
        ), shared AS (
            SELECT row, list(a.chunk ORDER BY a.chunk) AS shared FROM claims
            JOIN mentioned a ON a.entity = subject JOIN mentioned b ON b.entity = object AND b.chunk = a.chunk
            GROUP BY row
        )
        SELECT * EXCLUDE (row, shared) REPLACE (coalesce(nullif(chunks, []), shared) AS chunks)
        FROM claims LEFT JOIN shared USING (row) ORDER BY row
    """)
    if work.count("mentioned"):
        screened.present["triples"].add("chunks")


def _cite_chunks(work: Workspace, screened: Screened) -> None:
    """A triple's first chunk is its source, and `chunks` keeps the others."""
    linked = ""
    if not work.count("read_mentions"):
        linked = "".join(f", {end} || '@' || chunks[1] AS {end}_mention" for end in ("subject", "object"))
        work.db.execute("""
            INSERT INTO read_mentions BY NAME
            SELECT 0 AS file, 0 AS line, entity || '@' || chunk AS id, entity, chunk AS source FROM (
                SELECT subject AS entity, unnest(chunks) AS chunk FROM read_triples
                UNION SELECT object, unnest(chunks) FROM read_triples
                UNION SELECT nodes.name, unnest(chunks) FROM read_nodes JOIN nodes ON node = read_nodes.name
                    WHERE kind IS NULL
                UNION FROM mentioned
            ) ORDER BY entity, chunk
        """)
        screened.present["mentions"] = {"id", "entity", "source"}
    work.db.execute(f"""
        CREATE OR REPLACE TABLE read_triples AS
        SELECT * REPLACE (coalesce(chunks[1], source) AS source, nullif(chunks[2:], []) AS chunks {linked})
        FROM read_triples
    """)
    screened.present["triples"] |= {"source", "subject_mention", "object_mention"}


def _add_passages(work: Workspace, screened: Screened) -> None:
    work.db.execute("""
        INSERT INTO read_sources BY NAME
            SELECT file, line, name AS id, text, coalesce(whole, document) AS document FROM nodes LEFT JOIN (
                SELECT chunk AS name, min(other) AS whole FROM both_ways
                WHERE other_kind = 'document' AND kind = 'passage' GROUP BY chunk
            ) USING (name)
            WHERE kind = 'passage' OR kind = 'document' AND name NOT IN (
                SELECT chunk FROM both_ways WHERE other_kind = 'passage' AND chunk IS NOT NULL
            ) ORDER BY place;
        DELETE FROM nodes WHERE kind IS NOT NULL;
    """)
    if work.count("read_sources"):
        screened.present["sources"] |= {"id", "text"}


def _choose_labels(work: Workspace, internal_ids: bool) -> None:
    """A label without a role serves any, unless its id is a number: entity 0 is not predicate 0."""
    work.db.execute(f"""
        INSERT INTO read_labels BY NAME
            SELECT name, label, -1 AS rank FROM nodes WHERE label IS NOT NULL AND NOT {internal_ids};
        CREATE TABLE labels AS SELECT name, arg_min(label, place) FILTER (role IS NULL OR role = 'entity') AS entity,
                arg_min(label, place) FILTER (role = 'predicate' OR role IS NULL AND try_cast(name AS BIGINT) IS NULL)
                    AS predicate,
                arg_min(label, place) FILTER (role = 'document') AS document
            FROM (SELECT *, (coalesce(rank, 0), rowid) AS place FROM read_labels)
            WHERE label IS NOT NULL GROUP BY name
    """)


def _qualify_edges(work: Workspace, screened: Screened) -> None:
    """In KGTK an edge about an edge is a qualifier of that one."""
    work.db.execute("""
        CREATE TABLE qualifying AS
            SELECT about.rowid AS row, about.file, about.line, edge.rowid AS edge, edge.file AS edge_file,
                edge.line AS edge_line,
                coalesce(a.predicate, about.predicate) || ': ' || coalesce(b.entity, about.object) AS said
            FROM read_triples about JOIN read_triples edge ON about.subject = edge.id AND edge.id <> edge.subject
                LEFT JOIN labels a ON a.name = about.predicate LEFT JOIN labels b ON b.name = about.object;
        INSERT INTO attached SELECT file, line, edge_file, edge_line FROM qualifying;
    """)
    if count := work.count("qualifying"):
        work.note(f"Edges about other edges ({count:,}) were read as their qualifiers.")
        work.db.execute("""
            CREATE OR REPLACE TABLE read_triples AS
            SELECT read_triples.* REPLACE (nullif(concat_ws('; ', qualifiers, said), '') AS qualifiers)
            FROM read_triples
            LEFT JOIN (SELECT edge, string_agg(said, '; ' ORDER BY said) AS said FROM qualifying GROUP BY edge)
                ON edge = read_triples.rowid
            WHERE read_triples.rowid NOT IN (SELECT row FROM qualifying) ORDER BY read_triples.rowid
        """)
        screened.present["triples"].add("qualifiers")
