"""Which column of a table of triples plays which role."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ....domain.errors import UserError
from ..formats.grid import SAMPLE_ROWS, filled
from ..options import ImportOptions
from ..quoting import excerpt, listing
from ..tables import PARENT, Table, heading_key, match_key
from ..vocabulary import (
    DIRECTIONS,
    DOCUMENT_ROLES,
    EDGE_ENDS,
    EDGE_LISTS,
    EDGE_TYPES,
    END_SUFFIXES,
    PASSAGES,
    PREDICATE_SUFFIXES,
    PREDICATES,
    ROLES,
    TOOLS,
    TRIPLE_ENDS,
    XML_TOOLS,
    Tool,
)
from ..workspace import Workspace

Roles = dict[str, int]


def _spellings(pairs: Sequence[tuple[str, str]], suffix: str) -> list[tuple[str, str]]:
    return [(match_key(first + suffix), match_key(second + suffix)) for first, second in pairs]


_ENDS = [pair for suffix in END_SUFFIXES for pair in _spellings(TRIPLE_ENDS + EDGE_ENDS, suffix)]
_FIRST_ENDS = {first for first, _ in _ENDS}
_TRIPLE_ENDS = {pair for suffix in END_SUFFIXES for pair in _spellings(TRIPLE_ENDS, suffix)}
_PREDICATES = [name + suffix for suffix in PREDICATE_SUFFIXES for name in PREDICATES]
_PREDICATE_IDS = [name + suffix for name in PREDICATES if name != "edge" for suffix in ("_id", "_uri", "_iri")]
KNOWN = {word for group in (*TRIPLE_ENDS, *EDGE_ENDS, PREDICATES, EDGE_TYPES, *ROLES.values()) for word in group}


def names_roles(cells: Sequence[str], options: ImportOptions) -> bool:
    """Whether these headings, or keys of a JSON object, are those of a triple."""
    keys = set(map(match_key, cells))
    chosen = (name for role, name in options.columns.items() if role in ("subject", "predicate", "object"))
    named = {match_key(name) for name in chosen if name and not name.isdecimal()}
    if named and all(name in keys or name.partition(".")[0] in keys for name in named):
        return True
    if keys >= {"fromname", "toname", "value"}:  # Label Studio's annotations
        return False
    is_neo4j = keys >= {"start", "end"} and (keys >= {"type", "label"} or "relationship" in keys)
    return is_neo4j or (bool(keys & _FIRST_ENDS) and any(first in keys and second in keys for first, second in _ENDS))


def is_triples_header(cells: Sequence[str], options: ImportOptions) -> bool:
    if options.layout in ("headerless", "openie"):
        return False
    named = [name for name in options.columns.values() if name and not name.isdecimal()]
    is_full = options.layout == "table" and not named and filled(cells) >= 3
    return names_roles(cells, options) or names_documents(cells) or is_full


def names_documents(cells: Sequence[str]) -> bool:
    """Each row is a passage, with a cell that lists its triples."""
    keys = set(map(match_key, cells))
    return all(not keys.isdisjoint(map(match_key, words)) for words in (PASSAGES, EDGE_LISTS))


def usual_ends(table: Table) -> tuple[int, int] | None:
    found = ((table.find(first), table.find(second)) for first, second in _ENDS)
    return next(((first, second) for first, second in found if first is not None and second is not None), None)


def other_words_for(table: Table, roles: Roles) -> dict[str, list[int]]:
    """The further columns of the ends and the predicate, in JSON whose keys differ from one object to the next."""
    if not (table.json_lines or table.parents):
        return {}
    pairs = [(table.find(first), table.find(second)) for first, second in _spellings(TRIPLE_ENDS + EDGE_ENDS, "")]
    both = [(first, second) for first, second in pairs if first is not None and second is not None]
    words = "predicate", "relation", "relationship"
    found = {"subject": [n for n, _ in both], "object": [n for _, n in both], "predicate": table.find_all(*words)}
    return {role: [n for n in columns if n not in roles.values()] for role, columns in found.items()}


def is_edge_list(table: Table, roles: Roles) -> bool:
    """Its ends are called something like source and target, and not subject and object."""
    return tuple(match_key(table.columns[roles[end]]) for end in ("subject", "object")) not in _TRIPLE_ENDS


def tool_of(table: Table, options: ImportOptions) -> Tool:
    """The first that fits names the layout, and any other adds its words."""
    has_ends = usual_ends(table) is not None
    fitting = [
        tool
        for tool in (XML_TOOLS if table.is_xml else TOOLS)
        if table.has_header and table.has(*tool.marks) and not (has_ends and "subject" in tool.roles)
    ]
    marks = [tool.marks for tool in TOOLS if tool.layout == options.layout != "table"]
    if marks and not table.is_xml and not any(tool.layout == options.layout for tool in fitting):
        raise UserError(
            f"The layout '{options.layout}' needs the columns {listing(marks[0])}. "
            f"{table.file} has {listing(table.columns)}."
        )
    if not fitting or (options.layout in ("table", "kgx") and not table.is_xml):
        return Tool(options.layout or "table")
    roles = {role: words for tool in reversed(fitting) for role, words in tool.roles.items()}
    return replace(fitting[0], roles=roles)


def chosen_columns(table: Table, options: ImportOptions) -> dict[str, int | None]:
    chosen = {role: name for role, name in options.columns.items() if not role.startswith("node_")}
    if options.score_property:
        chosen.setdefault("confidence", options.score_property)
    return {role: column_named(table, name) if name else None for role, name in chosen.items()}


def recognised_columns(work: Workspace, table: Table, tool: Tool) -> Roles:
    """What the user chose, and for each other role a column with a usual heading that is still free."""
    chosen = chosen_columns(table, work.options)
    roles = {role: column for role, column in chosen.items() if column is not None}

    def assign(role: str, columns: Sequence[int]) -> None:
        free = [column for column in columns if column not in roles.values()]
        if free and role not in chosen and role not in roles:
            roles[role] = column_named(table, table.columns[free[0]])

    ends = usual_ends(table)
    for place, (end, lone) in enumerate((("subject", "head"), ("object", "tail"))):
        assign(end, [ends[place]] if ends else table.find_all(*tool.roles.get(end, (end, lone))))
    if table.guessed and table.has("predicate", "object"):
        assign("subject", table.find_all(PARENT + "key"))
    if "subject" not in roles or "object" not in roles:
        return roles
    assign("direction", [c for c in table.find_all("type", "direction") if _holds_directions(work, table, c)])
    assign("predicate", predicate_columns(work, table, tool, roles))
    for role, headings in DOCUMENT_ROLES.items() if table.parents else ():
        if role == "text" or "text" in roles or table.many_parents:
            assign(role, [c for c in table.find_all(*(PARENT + h for h in headings)) if c not in table.objects])
    for role, headings in {**ROLES, **tool.roles}.items():
        assign(role, [c for c in table.find_all(*headings) if _may_play(table, role, c)])
    return roles


def predicate_columns(work: Workspace, table: Table, tool: Tool, roles: Roles) -> list[int]:
    """Best first. A column that is empty, or holds measures, has some other meaning."""
    if "predicate" in tool.roles:
        return table.find_all(*tool.roles["predicate"])
    types = EDGE_TYPES if is_edge_list(table, roles) else ("type",) if table.parents else ()
    found = [*table.find_all(*_PREDICATES), *table.find_all(*types), *table.find_all(*_PREDICATE_IDS)]
    found = [column for column in found if column not in roles.values() or column == roles.get("predicate")]
    if len(found) < 2:
        return found
    measure = re.compile(r"-?\d*\.\d+(e-?\d+)?")
    return sorted(found, key=lambda column: all(map(measure.fullmatch, first_cells(work, table, column))))


def is_guessed_predicate(table: Table, column: int) -> bool:
    return column not in table.find_all(*_PREDICATES)


def _may_play(table: Table, role: str, column: int) -> bool:
    """An id inside a document or among attributes need not be unique. `source_id` beside `target_id` is an end."""
    heading = table.columns[column]
    if role == "id":
        return not table.many_parents and "." not in heading
    twin = re.sub("(?i)source", "target", heading)
    return column not in table.objects and (twin == heading or not table.has(twin))


def _holds_directions(work: Workspace, table: Table, column: int) -> bool:
    cells = first_cells(work, table, column)
    return bool(cells) and all(cell.strip().lower() in DIRECTIONS for cell in cells)


def first_cells(work: Workspace, table: Table, column: int) -> list[str]:
    """Those of the first rows that are not empty."""
    with work.reading(table.file):
        rows = work.db.execute(f"SELECT c{column}::VARCHAR FROM ({table.query}) LIMIT {SAMPLE_ROWS}").fetchall()
    return [cell for (cell,) in rows if cell]


def column_named(table: Table, name: str) -> int:
    """By heading, or by number from 1."""
    matches = [column for column, heading in enumerate(table.columns) if heading_key(heading) == heading_key(name)]
    if table.has_header and len(matches) > 1:
        numbers = " and ".join(str(column + 1) for column in matches)
        raise UserError(f"{table.file}: columns {numbers} are both headed {excerpt(name)}. Map one by its number.")
    if table.has_header and (matches := matches or table.find_all(name, PARENT + name)):
        return matches[0]
    if name.isdecimal() and 1 <= int(name) <= len(table.columns):
        return int(name) - 1
    raise UserError(f"{table.file} has no column {excerpt(name)}. {its_columns(table)}")


def its_columns(table: Table) -> str:
    return f"Its columns are {listing([heading for heading in table.columns if heading])}."
