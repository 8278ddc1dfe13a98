"""What a user may say about their files. With nothing said, the layout is recognised as a whole."""

from collections.abc import Iterable
from typing import Annotated, Literal, Self

from pydantic import Field

from ...domain.plans import Options

Layout = Literal["table", "headerless", "openie", "kgtk", "kgx", "graphrag", "lightrag", "graphml", "neo4j", "rdf"]
Role = Literal[
    "id", "subject", "predicate", "object", "description", "confidence", "source", "text",
    "subject_mention", "object_mention", "subject_label", "predicate_label", "object_label", "negated", "document",
    "node_id", "node_name", "node_type", "node_description",
]  # fmt: skip
Name = Annotated[str, Field(max_length=2_000)]
Names = Annotated[tuple[Name, ...], Field(max_length=10_000)]


class ImportOptions(Options):
    layout: Layout | None = None
    """Default: recognised from the files' names and columns."""
    columns: dict[Role, Name] = Field(default_factory=dict)
    """The column that plays each role: its heading, or its number from 1. An empty name leaves the role unfilled.
    The roles `node_*` are columns of the table of nodes."""
    rows: Name | None = None
    """Where the triples are in nested JSON, such as `docs.triples`. Lists are entered on the way, and `*` is every key
    of a map. Default: the one list that holds triples."""
    nodes: Name | None = None
    """The table that gives ids their names: one of the files given, a sheet, or a path in the JSON."""
    qualifiers: Names = ()
    """Columns that are part of the claim, such as a date, besides those named `*_qualifier`."""
    by: Annotated[tuple[Name, ...], Field(max_length=64)] = ()
    """Columns to store with the graph, to break results down by or to hold earlier labels."""
    scores: Names = ()
    """Columns to read as scores, besides those named `score_*`."""
    predicates: Names = ()
    """Audit only the triples with these predicates."""
    exclude_predicates: Names = ()
    """Leave out the triples with these predicates."""
    score_property: Name | None = None
    """RDF and Neo4j: the property that holds a triple's confidence."""
    triples_file: Name | None = None
    """The name, among the files given, of the one that holds the triples, or a pattern such as `*.json`."""
    rules_file: Name | None = None
    """The name, among the files given, of the one that holds the rules. Default: any that reads as rules."""
    sheet: Name | None = None
    """The sheet of a workbook that holds the triples."""
    delimiter: Annotated[str, Field(pattern=r'^[^"\r\n\x00]$')] | None = None
    """Default: whichever of tab, comma, semicolon and bar splits the rows evenly."""
    quoted: bool | None = None
    """Whether fields are quoted as in CSV. Default: yes, but between tabs only if the file shows it."""
    encoding: Annotated[str, Field(max_length=40)] | None = None
    """Of text files. Default: told from the bytes."""

    def also_by(self, columns: Iterable[str]) -> Self:
        """With these columns stored too, so that results are broken down by them."""
        return self.model_validate(self.model_dump() | {"by": tuple(dict.fromkeys([*self.by, *columns]))})
