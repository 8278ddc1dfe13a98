"""The import options as command-line flags, shared by every command that reads a graph."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..domain.errors import UserError
from .flags import option
from .panels import READING

if TYPE_CHECKING:
    from ..sampler.importing.options import ImportOptions

GraphPath = Annotated[
    Path, typer.Argument(help="A graph: one file, a folder, or an archive of a folder.", show_default=False)
]


def _flag(name: str, text: str, metavar: str | None = "NAME") -> Any:
    return option(READING, text, name, metavar=metavar)


_LAYOUTS = "table, headerless, openie, kgtk, kgx, graphrag, lightrag, graphml, neo4j or rdf"


@dataclass(frozen=True)
class ImportFlags:
    rules: Annotated[Path | None, _flag("--rules", "Native, AMIE, AnyBURL or OWL rules.", "FILE")] = None
    layout: Annotated[str | None, _flag("--layout", f"If it is not recognised: {_LAYOUTS}.")] = None
    columns: Annotated[
        list[str] | None, _flag("--column", "Map a column, by heading or number. Repeatable.", "ROLE=COLUMN")
    ] = None
    rows: Annotated[str | None, _flag("--rows", "Where the triples are in nested JSON: docs.triples.", "PATH")] = None
    nodes: Annotated[
        str | None, _flag("--nodes", "The names of the ids: a file, a sheet or a path in the JSON.", "TABLE")
    ] = None
    qualifiers: Annotated[
        list[str] | None, _flag("--qualifier", "This column is part of the claim. Repeatable.", "COLUMN")
    ] = None
    by: Annotated[list[str] | None, _flag("--by", "Also break results down by this column. Repeatable.", "COLUMN")] = (
        None
    )
    scores: Annotated[list[str] | None, _flag("--score", "Read this column as a score. Repeatable.", "COLUMN")] = None
    predicates: Annotated[list[str] | None, _flag("--predicate", "Read only this predicate. Repeatable.")] = None
    exclude_predicates: Annotated[
        list[str] | None, _flag("--exclude-predicate", "Leave out this predicate. Repeatable.")
    ] = None
    score_property: Annotated[str | None, _flag("--score-property", "RDF, Neo4j: the confidence's property.")] = None
    triples_file: Annotated[str | None, _flag("--triples-file", "The file in the folder with the triples.")] = None
    sheet: Annotated[str | None, _flag("--sheet", "The sheet in the workbook with the triples.")] = None
    delimiter: Annotated[str | None, _flag("--delimiter", "One character, or 'tab'.", "CHAR")] = None
    quoted: Annotated[bool | None, _flag("--quoted/--unquoted", "Whether fields are quoted as in CSV.", None)] = None
    encoding: Annotated[str | None, _flag("--encoding", "Such as cp1251 or shift_jis.")] = None

    def paths(self, path: Path) -> list[Path]:
        """What to import or upload."""
        return [file for file in (path, self.rules, self._nodes_file()) if file]

    def _nodes_file(self) -> Path | None:
        return Path(self.nodes) if self.nodes and Path(self.nodes).is_file() else None

    def options(self) -> "ImportOptions":
        from ..sampler.importing.options import ImportOptions

        if any("=" not in pair for pair in self.columns or ()):
            raise UserError("--column takes ROLE=COLUMN, such as subject=Person.")
        given = {name: value for name, value in vars(self).items() if value is not None and name != "rules"}
        given["columns"] = dict(pair.split("=", 1) for pair in self.columns or ())
        given["rules_file"] = self.rules.name if self.rules else None
        given["nodes"] = file.name if (file := self._nodes_file()) else self.nodes
        given["delimiter"] = "\t" if self.delimiter in ("tab", "\\t") else self.delimiter
        return ImportOptions.model_validate(given)
