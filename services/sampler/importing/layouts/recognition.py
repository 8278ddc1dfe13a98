"""Finds the files that hold the triples, and reads them with what lies beside them."""

import re
from fnmatch import fnmatchcase
from functools import partial
from pathlib import PurePosixPath

from ....domain.errors import UserError
from ....domain.groups import BUILT_IN
from ...rdf_files import SUFFIXES as RDF_SUFFIXES
from ..files import Files, InputFile
from ..formats.json_rows import read_as_json
from ..formats.opening import TABLE_SUFFIXES, is_xml_graph, open_table
from ..quoting import identifier, listing
from ..tables import Reading, Table, Wanted
from ..vocabulary import NODE_LISTS, SOURCE_LISTS
from ..workspace import Workspace
from .companions import add_mentions_and_sources, add_names, is_bulk_file, is_label_list, is_named
from .headings import is_triples_header, names_documents, names_roles, tool_of
from .rdf import read_rdf
from .tabular import read_triples, without_nodes

_SHARD = re.compile(r"train|valid|dev|test|(?:part|data|triples|edges)[-_]\d+(?:[-.].*)?")
_NUMBERED_SHARD = re.compile(r"(train|valid|test)2id")
_EDGES = ("triples", "triplets", "edges", "relationships", "rels", "links")
_COMPANIONS = ("mentions", "sources", "nodes")
_NO_GRAPHS = (".yaml", ".yml", ".toml", ".env", ".log", ".py", ".pdf")


def read_graph(work: Workspace, files: Files) -> Reading:
    options = work.options
    chosen = [files.take(file) for file in _triples_files(work, files)]
    if not chosen:
        reading = Reading("table")
        add_mentions_and_sources(work, files, reading, [])
        return reading
    if options.layout == "rdf" or (not options.layout and not options.rows and _is_rdf(chosen[0])):
        if options.columns or options.scores or set(options.by) - set(BUILT_IN) or options.qualifiers or options.nodes:
            raise UserError("The layout 'rdf' has no columns to map. The layout 'table' reads any table.")
        return read_rdf(work, chosen)
    tables = _open_triples(work, files, chosen)
    tool = tool_of(tables[0], options)
    reading = read_triples(work, tables, tool)
    reading.tables = tables
    add_mentions_and_sources(work, files, reading, tables)
    add_names(work, files, reading, tables, tool, chosen[0])
    return reading


def _open_triples(work: Workspace, files: Files, chosen: list[InputFile]) -> list[Table]:
    options = work.options
    wanted = Wanted(
        partial(is_triples_header, options=options),
        options.sheet,
        options.rows,
        nodes=None if options.nodes and files.has(options.nodes) else options.nodes,
        is_row=partial(names_roles, options=options),
    )
    return [without_nodes(work, _unnested(work, file, open_table(work, file, wanted), wanted)) for file in chosen]


def _unnested(work: Workspace, file: InputFile, table: Table, wanted: Wanted) -> Table:
    """A table of documents may hold each one's triples in a cell."""
    if table.rows_path or table.json_lines or not table.has_header or table.is_xml:
        return table
    if not wanted.rows and (names_roles(table.columns, work.options) or not names_documents(table.columns)):
        return table
    cells = ", ".join(f"c{n} AS {identifier(heading)}" for n, heading in enumerate(table.columns))
    return read_as_json(work, file, f"SELECT {cells} FROM ({table.query})", wanted)


def is_graph_file(work: Workspace, file: InputFile) -> bool:
    """Known by name, so that no row of it is mistaken for a rule."""
    return file.name in (work.options.triples_file, work.options.nodes) or is_named(file, *_EDGES, *_COMPANIONS)


def _is_rdf(file: InputFile) -> bool:
    if file.suffix == ".xml":
        return b"22-rdf-syntax-ns" in file.head(1 << 16) and not is_xml_graph(file)
    if file.suffix == ".json":
        return bool(re.search(rb'^[^{]{0,99}\{\s*"@(id|type)"|"@(context|graph)"\s*:', file.head(4096)))
    return file.suffix in RDF_SUFFIXES


def _triples_files(work: Workspace, files: Files) -> list[InputFile]:
    """One file, or several that make one graph. None if there are only mentions."""
    if named := work.options.triples_file:
        matching = [file for file in files.left if fnmatchcase(PurePosixPath(file.name).name, named)]
        return matching if matching and not files.has(named) else [files.named(named)]
    others = [f for f in files.left if not is_named(f, *_COMPANIONS) and f.plain_name.name != _nodes_file(work)]
    rdf = [file for file in others if _is_rdf(file)]
    tables = [f for f in others if f.suffix in TABLE_SUFFIXES and not f.stem.startswith(("readme", "licen"))]
    xml = [file for file in others if is_xml_graph(file)]
    graphrag = [file for file in tables if file.stem.removeprefix("create_final_") == "relationships"]
    likely = [f for f in tables if not is_label_list(f) and not is_named(f, *NODE_LISTS, *SOURCE_LISTS)]
    if work.options.layout == "rdf" and rdf:
        return rdf
    for found, together in (
        (xml if work.options.layout in ("lightrag", "graphml") else [], False),
        ([file for file in tables if file.stem == "triples"], False),
        ([file for file in tables if is_bulk_file(file, b":START_ID", b"~from")], True),
        ([file for file in graphrag if file.suffix == ".parquet"] or graphrag, False),
        ([file for file in tables if _SHARD.fullmatch(file.stem)], True),
        ([file for file in tables if _NUMBERED_SHARD.fullmatch(file.stem)], True),
        ([file for file in tables if is_named(file, "triples", "edges")], False),
        (xml, False),
        ([file for file in tables if file.stem == "property_graph_store"], False),
        ([file for file in tables if is_named(file, *_EDGES, "graph_store")], False),
        ([file for file in rdf if file.suffix in RDF_SUFFIXES] or rdf, True),
        (likely or [file for file in tables if is_named(file, "relations")] or tables, False),
    ):
        if len(found) > 1 and not together:
            raise UserError(
                f"Several files could hold the triples: {listing([f.name for f in found])}. "
                "Name one, or several by a pattern such as '*.json'."
            )
        if found:
            return found
    if any(is_named(file, "mentions") and file.head(1) for file in files.left):
        return []
    if len(others) == 1 and others[0].suffix not in _NO_GRAPHS:
        return others
    given = (
        f"among {listing([file.name for file in files.left])}"
        if files.left
        else "(files named gold_* or votes* are never read)"
    )
    raise UserError(f"Found no graph {given}. Bring a table of subject, predicate and object, such as triples.tsv.")


def _nodes_file(work: Workspace) -> str:
    return (work.options.nodes or "").rpartition("/")[2].lower().removesuffix(".gz")
