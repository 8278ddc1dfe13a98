"""RDF in any syntax. A statement about a statement is no claim of its own, but it may hold that one's score."""

import re
from collections.abc import Iterator, Sequence

from pyoxigraph import BlankNode, DefaultGraph, Literal, NamedNode, RdfFormat, Triple

from ....domain.errors import UserError
from ...rdf_files import quads, syntax_of
from ...rules.axioms import OWL, RDF, RDFS
from ..files import InputFile
from ..quoting import excerpt, listing, literal
from ..tables import NO_REMARKS, Part, Reading, cell_columns, spool
from ..text import clean_text
from ..workspace import Workspace
from .rdf_labels import add_labels

_AXIOM_PARTS = {
    OWL + "annotatedSource": RDF + "subject",
    OWL + "annotatedProperty": RDF + "predicate",
    OWL + "annotatedTarget": RDF + "object",
}
"""OWL's own words for reifying a triple."""
_WIKIBASE = "http://wikiba.se/ontology#"
_COLUMNS = ("s", "p", "o", "graph", "value", "language")
_Row = tuple[str, str, str, str | None, str | None, str | None]


def read_rdf(work: Workspace, files: Sequence[InputFile]) -> Reading:
    _load(work, files)
    score = _score_property(work)
    reading = Reading(
        "rdf", score_names=["confidence"] if score else [], mapping={"confidence": score} if score else {}
    )
    add_labels(work, reading, files[0].name)
    is_wikibase = bool(work.count(f"statements WHERE prefix(p, '{_WIKIBASE}') OR contains(p, '/prop/statement/P')"))
    claims = "FROM statements"
    if is_wikibase:
        claims = _wikibase_claims(work)
    elif work.count("reifiers"):
        claims = _claims(work, score)
    fields = {
        "subject": "s",
        "predicate": "p",
        "object": "o",
        "source": "graph",
        "score_0": "score" if score and not is_wikibase else "NULL",
    } | ({"qualifiers": "qualifiers"} if is_wikibase else {})
    for number, file in enumerate(files):
        reading.triples.append(Part(file.name, f"SELECT *, {NO_REMARKS} FROM ({claims}) WHERE file = {number}", fields))
    if not is_wikibase and (labels := work.count(f"statements WHERE p = '{RDFS}label'")):
        work.note(f"{labels:,} rdfs:label statements count as triples. Exclude 'label' to use them only as names.")
    return reading


def _load(work: Workspace, files: Sequence[InputFile]) -> None:
    """`reifiers` holds the triple that each one stands for, whether by `rdf:reifies` or by `rdf:subject`."""
    work.db.execute(f"CREATE TABLE statements (file INT, line BIGINT, {', '.join(f'{c} VARCHAR' for c in _COLUMNS)})")
    for number, file in enumerate(files):
        rows = spool(work, file, _statements(work, file, f"_:{number}b" if number else "_:b"))
        work.db.execute(f"INSERT INTO statements SELECT {number}, line, {cell_columns(len(_COLUMNS))} FROM ({rows})")
    parts = ", ".join(f"min(o) FILTER (p = '{RDF}{part}') AS {part}" for part in ("subject", "predicate", "object"))
    work.db.execute(f"""
        CREATE TABLE reifiers AS FROM (
            SELECT s AS reifier, min(rowid) AS place, {parts} FROM statements
            WHERE p IN ('{RDF}subject', '{RDF}predicate', '{RDF}object')
            GROUP BY s, CASE WHEN language = '' THEN line END
        ) WHERE subject IS NOT NULL AND predicate IS NOT NULL AND object IS NOT NULL
    """)


def _score_property(work: Workspace) -> str | None:
    found = work.db.execute("""
        SELECT DISTINCT p FROM statements WHERE s IN (SELECT reifier FROM reifiers)
            AND try_cast(value AS DOUBLE) IS NOT NULL AND p NOT LIKE '%rdf-syntax-ns#object' ORDER BY p
    """).fetchall()
    properties: list[str] = [name for (name,) in found]
    if not (wanted := work.options.score_property):
        if properties:
            work.note(f"Triples carry numbers under {listing(properties)}. Name one as the score property to use it.")
        return None
    exact = [name for name in properties if name == wanted.strip("<>")]
    matches = exact or [name for name in properties if re.split(r"[/#:]", name)[-1] == wanted.rpartition(":")[2]]
    if len(matches) != 1:
        raise UserError(
            f"The score property {excerpt(wanted)} is not one of those that give a triple a number: "
            f"{listing(properties) or 'there are none'}."
        )
    return matches[0]


def _claims(work: Workspace, score: str | None) -> str:
    """Asserted triples, and those that are only reified, which is how some extractors write every one."""
    work.db.execute(f"""
        CREATE TABLE claims AS
        WITH asserted AS (SELECT rowid AS place, * FROM statements WHERE s NOT IN (SELECT reifier FROM reifiers)),
        reified AS (
            SELECT subject AS s, predicate AS p, object AS o, min(place) AS place, arg_min(value, place) AS score
            FROM reifiers LEFT JOIN (
                SELECT s AS reifier, arg_min(value, rowid) AS value
                FROM statements WHERE p = {literal(score)} GROUP BY s
            ) USING (reifier) GROUP BY ALL
        ),
        joined AS (
            SELECT s, p, o, score, coalesce(asserted.place, reified.place) AS place,
                asserted.place IS NULL AS unasserted
            FROM asserted FULL JOIN reified USING (s, p, o)
        )
        SELECT file, line, graph, joined.* FROM joined JOIN statements ON statements.rowid = place ORDER BY place
    """)
    work.note(f"{work.count('reifiers'):,} triples are reified. What is said about them is not audited.")
    if unasserted := work.count("claims WHERE unasserted"):
        work.note(f"{unasserted:,} triples are reified but not asserted. They are audited like the others.")
    return "FROM claims"


def _wikibase_claims(work: Workspace) -> str:
    """Wikidata says a thing twice: directly, and as a node with a rank and qualifiers. The rest is about the wiki."""
    work.db.execute(f"""
        CREATE TABLE claims AS
        WITH qualifiers AS (
            SELECT s AS node, string_agg(
                coalesce(a.label, local_name(p)) || ': ' || coalesce(b.label, local_name(o)), '; ' ORDER BY p, o
            ) AS qualifiers
            FROM statements LEFT JOIN rdf_labels a ON a.name = replace(p, '/prop/qualifier/', '/entity/')
                LEFT JOIN rdf_labels b ON b.name = o
            WHERE regexp_matches(p, '/prop/qualifier/P\\d+$') GROUP BY s
        ),
        stated AS (
            SELECT link.file, link.line, link.graph, link.s, replace(said.p, '/statement/', '/direct/') AS p, said.o,
                qualifiers
            FROM statements link JOIN statements said ON said.s = link.o LEFT JOIN qualifiers ON node = said.s
            WHERE regexp_matches(said.p, '/prop/statement/P\\d+$')
                AND said.s NOT IN (SELECT s FROM statements WHERE o = '{_WIKIBASE}DeprecatedRank')
        )
        FROM stated UNION ALL
        SELECT file, line, graph, s, p, o, NULL FROM statements ANTI JOIN stated USING (s, p, o)
        WHERE regexp_matches(p, '/prop/direct/P\\d+$')
        ORDER BY file, line
    """)
    if not work.count("claims"):
        raise UserError("The files are a Wikibase export, but hold none of its statements.")
    work.note(
        f"Of the {work.count('statements'):,} RDF triples in this Wikibase export, the claims "
        f"({work.count('claims'):,}) are audited. Labels, ranks, references and deprecated statements are not."
    )
    return "FROM claims"


def _statements(work: Workspace, file: InputFile, blank_prefix: str) -> Iterator[tuple[int, _Row]]:
    """`rdf:reifies` is spelt out as the three statements of the older style, marked by an empty language."""
    blanks: dict[str, int] = {}

    def name(term: object) -> str:
        """A parser names blank nodes at random, so they are numbered afresh."""
        if isinstance(term, NamedNode):
            return term.value
        if isinstance(term, BlankNode):
            return f"{blank_prefix}{blanks.setdefault(term.value, len(blanks))}"
        return str(term)

    syntax = syntax_of(file.path, file.suffix)
    is_xml = syntax == RdfFormat.RDF_XML
    path = file.path if is_xml else clean_text(work, file, one_document=syntax == RdfFormat.JSON_LD)
    for number, quad in enumerate(quads(file.name, path, syntax), 1):
        subject, predicate, object_ = name(quad.subject), quad.predicate.value, quad.object
        predicate = _AXIOM_PARTS.get(predicate, predicate)
        graph = None if isinstance(quad.graph_name, DefaultGraph) else name(quad.graph_name)
        if isinstance(object_, Triple) and predicate == RDF + "reifies":
            for part in ("subject", "predicate", "object"):
                term = getattr(object_, part)
                value = term.value if isinstance(term, Literal) else None
                yield number, (subject, RDF + part, name(term), graph, value, "")
        elif isinstance(object_, Literal):
            yield number, (subject, predicate, str(object_), graph, object_.value, object_.language)
        else:
            yield number, (subject, predicate, name(object_), graph, None, None)
