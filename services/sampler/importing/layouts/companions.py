"""The tables that lie beside the triples: mentions, passages, nodes and lists of names."""

import re
from collections.abc import Mapping, Sequence

from ....domain.errors import UserError
from ..files import Files, InputFile
from ..formats.opening import JSON_SUFFIXES, TABLE_SUFFIXES, WORKBOOK_SUFFIXES, open_table
from ..formats.workbook import sheet_named
from ..quoting import listing
from ..tables import Part, Reading, Table, Wanted, match_key
from ..vocabulary import MENTION_ROLES, NODE_LISTS, SOURCE_LISTS, SOURCE_ROLES, Tool
from ..workspace import Workspace
from .nodes import add_label_list, add_nodes, is_nodes_header

_LABEL_LIST = re.compile(
    r"(.*[_.-])?(?:(?P<predicates>rel|relations?|predicates?|propert(y|ies))|ent|entity|entities|node|mid|id|labels|names)"
    r"((2|_to_|[_.-])(id|text|name|label|dict|map|desc|description)s?(long)?)?"
)


def is_named(file: InputFile, *kinds: str) -> bool:
    """`nodes.tsv`; as KGX names it, `anything_nodes.tsv`; or as with one file a type, `db.nodes.Person.csv`."""
    stem = file.stem.removeprefix("create_final_")
    words = re.split(r"[_. -]", stem)
    return file.suffix in TABLE_SUFFIXES and (
        stem in kinds or words[-1] in kinds or bool({*kinds} & {*stem.split(".")})
    )


def is_bulk_file(file: InputFile, *marks: bytes) -> bool:
    """The files of a bulk import into Neo4j or Neptune have any names, and say in their header what they hold."""
    header = file.head(4096).partition(b"\n")[0] if file.suffix in (".csv", ".tsv") else b""
    return any(re.search(re.escape(mark) + rb"\b", header) for mark in marks)


def is_label_list(file: InputFile) -> bool:
    return file.suffix in TABLE_SUFFIXES and bool(_LABEL_LIST.fullmatch(file.stem))


def add_mentions_and_sources(work: Workspace, files: Files, reading: Reading, tables: Sequence[Table]) -> None:
    if file := _companion(files, "mentions"):
        reading.mentions.append(_part(_open(work, files.take(file), MENTION_ROLES), MENTION_ROLES, "entity"))
    inner = [table.beside["sources"] for table in tables if "sources" in table.beside]
    inner = [table for table in inner if table.find(*SOURCE_ROLES["id"]) is not None]
    if file := _companion(files, "sources") or (_companion(files, *SOURCE_LISTS) if _cites(reading) else None):
        inner.append(_open(work, files.take(file), SOURCE_ROLES))
    reading.sources += [_part(table, SOURCE_ROLES, "id") for table in inner]
    if reading.layout == "graphrag" and (file := _companion(files, "documents")):
        titles = {"name": ("id",), "label": ("title",)}
        part = _part(_open(work, files.take(file), titles), titles, "name")
        reading.labels.append(Part(part.file, part.rows, {**part.fields, "role": "'document'"}))
    if not reading.sources and reading.layout in ("graphrag", "lightrag"):
        needed = "text_units.parquet" if reading.layout == "graphrag" else "kv_store_text_chunks.json"
        work.note(f"Without {needed} beside the graph, tasks show no passage.")


def _cites(reading: Reading) -> bool:
    return any("source" in part.fields or "chunks" in part.fields for part in reading.triples)


def add_names(
    work: Workspace, files: Files, reading: Reading, tables: Sequence[Table], tool: Tool, main: InputFile
) -> None:
    named = work.options.nodes
    chosen = [_header_key(name) for role, name in work.options.columns.items() if role.startswith("node_") and name]
    wanted = Wanted(lambda cells: is_nodes_header(cells) or any(_header_key(cell) in chosen for cell in cells))
    found = [table.beside["nodes"] for table in tables if "nodes" in table.beside]
    if named and files.has(named):
        found = [open_table(work, files.take(files.named(named)), wanted)]
    elif main.suffix in WORKBOOK_SUFFIXES and (sheet := named or sheet_named(main, NODE_LISTS)):
        found = [open_table(work, main, wanted._replace(sheet=sheet))]
    elif named and not found:
        files.named(named)
    elif not found:
        found = [open_table(work, files.take(file), wanted) for file in _node_files(files, reading)]
    for table in found:
        if table.has_header:
            add_nodes(work, reading, table, tool)
        else:
            add_label_list(work, reading, table, of_predicates=False, describes=False)
    if (
        found
        and reading.layout == "table"
        and not tables[0].many_parents
        and tables[0].has("subject", "predicate", "object")
    ):
        reading.layout = "kgx"
    for file in [file for file in files.left if is_label_list(file) and file.head(1) and reading.layout != "graphrag"]:
        _add_label_file(work, files, reading, file, wanted)


def _header_key(name: str) -> str:
    return "" if name.isdecimal() else match_key(name) or " "


def _add_label_file(work: Workspace, files: Files, reading: Reading, file: InputFile, wanted: Wanted) -> None:
    """Such a file is only found by its name, so one that is no table is left unread."""
    try:
        table = open_table(work, files.unzipped(file), wanted)
    except UserError:
        return
    files.take(file)
    of_predicates = bool((kind := _LABEL_LIST.fullmatch(file.stem)) and kind["predicates"])
    add_label_list(work, reading, table, of_predicates=of_predicates, describes=bool(re.search("long|desc", file.stem)))


def _node_files(files: Files, reading: Reading) -> list[InputFile]:
    """GraphRAG's early table `nodes` has a row for each level of communities."""
    if reading.layout == "graphrag":
        return [file] if (file := _companion(files, "entities")) else []
    if bulk := [file for file in files.left if is_bulk_file(file, b":ID", b"~id")]:
        return bulk
    file = _companion(files, "nodes") or _companion(files, *NODE_LISTS)
    return [file] if file and file.suffix != ".dict" else []


def _companion(files: Files, *kinds: str) -> InputFile | None:
    found = [file for file in files.left if is_named(file, *kinds) and file.head(1)]
    found = [file for file in found if file.stem.removeprefix("create_final_") in kinds] or found
    found = [file for file in found if file.suffix == ".parquet"] or found
    if len(found) > 1 and len(kinds) == 1:
        raise UserError(f"Several files could hold the {kinds[0]}: {listing([file.name for file in found])}. Keep one.")
    return found[0] if len(found) == 1 else None


def _open(work: Workspace, file: InputFile, roles: Mapping[str, Sequence[str]]) -> Table:
    def is_header(cells: Sequence[str]) -> bool:
        keys = set(map(match_key, cells))
        return sum(not keys.isdisjoint(map(match_key, names)) for names in roles.values()) >= 2

    is_store = file.stem.startswith("kv_store") and file.suffix in JSON_SUFFIXES
    return open_table(work, file, Wanted(is_header, rows="*" if is_store else None))


def _part(table: Table, roles: Mapping[str, Sequence[str]], required: str) -> Part:
    if not table.has_header or table.find(*roles[required]) is None:
        raise UserError(f"{table.file} needs a column '{roles[required][0]}'. It has {listing(table.columns)}.")
    fields = {field: table.cell(*names) for field, names in roles.items()}
    return Part(table.file, table.query, {field: cell for field, cell in fields.items() if cell != "NULL"})
