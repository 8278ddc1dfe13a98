"""What makes RDF readable: labels, types and comments, and a description of each blank node.

These queries read the table `statements`, and leave the table `rdf_labels`.
"""

from ...rules.axioms import RDF, RDFS
from ..quoting import sql_list
from ..tables import NO_REMARKS, Part, Reading
from ..workspace import Workspace

_NAMING = (
    RDFS + "label",
    "http://www.w3.org/2004/02/skos/core#prefLabel",
    "http://schema.org/name",
    "https://schema.org/name",
    "http://xmlns.com/foaf/0.1/name",
    "http://purl.org/dc/terms/title",
)
_DESCRIBING = (
    RDFS + "comment",
    "http://schema.org/description",
    "http://www.w3.org/2004/02/skos/core#definition",
    "http://purl.obolibrary.org/obo/IAO_0000115",
)
_FOREIGN = "coalesce(language NOT LIKE 'en%' AND language <> 'mul', false)"
BLANK_FACTS = 6
"""How many of a blank node's statements describe it: enough for an address or an OWL restriction."""
BLANK_DEPTH = 3
"""How many levels of blank nodes inside one another are spelt out."""


def add_labels(work: Workspace, reading: Reading, file: str) -> None:
    """A Wikibase labels the property `entity/P19`, while its claims use `prop/direct/P19`."""
    work.db.execute(f"""
        CREATE TABLE rdf_labels AS
            SELECT s AS name, arg_min(value, ({_FOREIGN}, list_position({sql_list(_NAMING)}, p), rowid)) AS label
            FROM statements WHERE value <> '' AND p IN {sql_list(_NAMING)} GROUP BY s;
        INSERT INTO rdf_labels
            SELECT replace(name, '/entity/', '/prop/direct/') AS direct, label FROM rdf_labels
            WHERE regexp_matches(name, '/entity/P\\d+$') AND direct NOT IN (SELECT name FROM rdf_labels);
        INSERT INTO rdf_labels
            SELECT o, any_value(value || coalesce(' (' || nullif(language, '') || ')', ''))
            FROM statements WHERE value IS NOT NULL GROUP BY o;
        CREATE MACRO local_name(iri) AS regexp_extract(iri, '[^/#]*$');
    """)
    _describe_blank_nodes(work)
    rows = f"SELECT *, 0 AS line, {NO_REMARKS} FROM"
    reading.labels.append(Part(file, f"{rows} rdf_labels", {"name": "name", "label": "label"}))
    about = f"""(
        SELECT s, string_agg(DISTINCT coalesce(label, local_name(o)), ', ' ORDER BY coalesce(label, local_name(o)))
                FILTER (p = '{RDF}type') AS type,
            arg_min(value, ({_FOREIGN}, statements.rowid)) FILTER (p <> '{RDF}type') AS description
        FROM statements LEFT JOIN rdf_labels ON name = o WHERE p IN {sql_list([RDF + "type", *_DESCRIBING])} GROUP BY s
    )"""
    reading.nodes.append(Part(file, f"{rows} {about}", {"name": "s", "type": "type", "description": "description"}))


def _describe_blank_nodes(work: Workspace) -> None:
    """As `the address of Ann [street: Elm Road; city: Leeds]`. Inside another's description only the brackets show."""
    if not work.count("statements WHERE prefix(s, '_:') OR prefix(o, '_:')"):
        return
    work.db.execute("""
        CREATE TABLE blank_statements AS
            SELECT statements.rowid AS place, s, o, coalesce(a.label, local_name(s)) AS subject,
                coalesce(b.label, local_name(p)) AS predicate, c.label AS given, left(local_name(o), 200) AS object
            FROM statements LEFT JOIN rdf_labels a ON a.name = s LEFT JOIN rdf_labels b ON b.name = p
                LEFT JOIN rdf_labels c ON c.name = o
            WHERE prefix(s, '_:') OR prefix(o, '_:');
        CREATE TABLE blanks (name VARCHAR, facts VARCHAR);
    """)
    for _ in range(BLANK_DEPTH):
        work.db.execute(f"""
            CREATE OR REPLACE TABLE blanks AS
            SELECT s AS name, '[' || array_to_string(
                    min_by(predicate || ': ' || left(coalesce(given, facts, object), 200), place, {BLANK_FACTS}), '; '
                ) || CASE WHEN count(*) > {BLANK_FACTS} THEN '; …]' ELSE ']' END AS facts
            FROM blank_statements LEFT JOIN blanks ON name = o WHERE prefix(s, '_:') GROUP BY s
        """)
    work.db.execute("""
        INSERT INTO rdf_labels
        SELECT name, concat_ws(' ', coalesce(place, 'something'), facts) FROM blanks FULL JOIN (
            SELECT o AS name, arg_min('the ' || predicate || ' of ' || subject, place) AS place
            FROM blank_statements WHERE prefix(o, '_:') AND NOT prefix(subject, '_:') GROUP BY o
        ) USING (name) WHERE name NOT IN (SELECT name FROM rdf_labels)
    """)
