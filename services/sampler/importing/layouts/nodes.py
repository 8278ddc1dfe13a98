"""Names joined by id: from a table of nodes, a list of labels, or columns beside a triple's own."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ..formats.grid import SAMPLE_ROWS
from ..id_names import names_it
from ..quoting import literal
from ..tables import NO_REMARKS, Part, Reading, Table, match_key
from ..vocabulary import NODE_IDS, NODE_NAME_PROPERTIES, NODE_NAMES, NODE_ROLES, Tool
from ..workspace import Workspace
from .headings import Roles, column_named

ROWS_COMPARED = 100_000
"""Of a table of names, when its columns are tried as the key."""
LONGEST_NAME = 80
"""A node with no name but a text no longer than this goes by that text."""


def is_nodes_header(cells: Sequence[str]) -> bool:
    keys = set(map(match_key, cells))
    groups = (NODE_IDS, (*NODE_NAMES, "label"), *NODE_ROLES.values())
    return ":id" in keys or sum(not keys.isdisjoint(map(match_key, names)) for names in groups) >= 2


def add_nodes(work: Workspace, reading: Reading, table: Table, tool: Tool) -> None:
    """The key is the column in which the triples' ends are found."""
    chosen = {
        role: column_named(table, name) for role, name in work.options.columns.items() if "node_" in role and name
    }
    keys = [chosen["node_id"]] if "node_id" in chosen else table.find_all(*NODE_IDS, *NODE_NAMES, "label")
    if not keys:
        work.note(f"{table.file} lacks a column 'id' or 'name', so it gives the nodes no names.")
        return
    if len(keys) > 1 and tool.layout != "neo4j":
        keys = _matching(work, reading, table, keys, ("subject", "object")) or keys
    fields = _node_fields(work, table, tool, keys[0])
    roles = {"node_name": "label", "node_type": "type", "node_description": "description"}
    fields |= {field: f"c{chosen[role]}" for role, field in roles.items() if role in chosen}
    if "node_name" in work.options.columns and "node_name" not in chosen:
        fields.pop("label", None)
    reading.nodes.append(Part(table.file, table.query, fields | {"name": table.key(keys[0]), "declared": "true"}))


def add_label_list(work: Workspace, reading: Reading, table: Table, *, of_predicates: bool, describes: bool) -> None:
    """Ids and names in either order, as they lie beside the splits of a benchmark."""
    columns = table.find_all(*NODE_IDS, *NODE_NAMES, "label") if table.has_header else []
    columns = columns if len(columns) > 1 else list(range(min(len(table.columns), 3)))
    keys = _matching(work, reading, table, columns, ("predicate",) if of_predicates else ("subject", "object"))
    if not keys or len(columns) < 2:
        work.note(f"{table.file} names nothing that the triples have.")
        return
    text = f"c{next(column for column in columns if column != keys[0])}::VARCHAR"
    rows = f"""
        SELECT * EXCLUDE (fault, doubt), {NO_REMARKS} FROM ({table.query})
        WHERE c{keys[0]}::VARCHAR <> '' AND try_cast({text} AS BIGINT) IS NULL
    """
    if not describes:
        role = "'predicate'" if of_predicates else "'entity'"
        reading.labels.append(Part(table.file, rows, {"name": f"c{keys[0]}", "label": text, "role": role}))
    elif not of_predicates:
        reading.nodes.append(Part(table.file, rows, {"name": f"c{keys[0]}", "description": text}))


def _matching(work: Workspace, reading: Reading, table: Table, columns: list[int], roles: Sequence[str]) -> list[int]:
    """The columns that hold some of the first triples' cells, the one with most first."""
    part = reading.triples[0]
    cells = ", ".join(f"tidy(({part.fields[role]})::VARCHAR)" for role in roles)
    counts = ", ".join(f"count(*) FILTER (tidy(c{column}::VARCHAR) IN (FROM used))" for column in columns)
    with work.reading(table.file):
        found = work.row(f"""
            WITH used AS MATERIALIZED (SELECT unnest([{cells}]) FROM (FROM ({part.rows}) LIMIT {10 * SAMPLE_ROWS}))
            SELECT {counts} FROM (FROM ({table.query}) LIMIT {ROWS_COMPARED})
        """)
    matches = dict(zip(columns, found or (), strict=True))
    return sorted(filter(matches.get, columns), key=lambda column: -matches[column])


def _node_fields(work: Workspace, table: Table, tool: Tool, key: int) -> dict[str, str]:
    """Each kind of node may keep its name under another heading. `label` is a name to some tools, a type to others."""
    roles = {**NODE_ROLES, "chunks": tool.roles.get("chunks", NODE_ROLES["chunks"])}
    found = {role: column for role, words in roles.items() if (column := table.find(*words)) is not None}
    fields = {role: chunk_ids(table, n) if role == "chunks" else f"c{n}" for role, n in found.items()}
    names = table.find_all(*NODE_NAMES)
    own = table.find("properties.id") if tool.internal_ids else key
    if (title := table.find("title")) != key and _is_about_name(work, table, own, title):
        names = [column for column in names if column != title]
    if tool.internal_ids:
        others = [n for n, heading in enumerate(table.columns) if re.fullmatch(r"properties\.\w*[nN]ame", heading)]
        names += [*table.find_all(*NODE_NAME_PROPERTIES), *others]
    elif (label := table.find("label")) is not None and label != key:
        if not table.has("name") and _holds_names(work, table, key, label):
            names.insert(0, label)
        else:
            fields.setdefault("type", f"nullif(c{label}, {table.cell('name')})")
    shown = [f"nullif(c{column}::VARCHAR, '')" for column in names if column != key]
    if "text" in fields and not tool.internal_ids and not _is_about_name(work, table, key, found["text"]):
        shown.append(f"if(length({fields['text']}::VARCHAR) <= {LONGEST_NAME}, {fields['text']}::VARCHAR, NULL)")
    if shown and key not in names[:1]:
        fields["label"] = f"coalesce({', '.join(shown)})"
    return fields


def _holds_names(work: Workspace, table: Table, key: int, column: int) -> bool:
    """Types come again and again, or stand beside ids that are names themselves."""
    pairs = _first_pairs(work, table, key, column)
    return 5 * len({label for _, label in pairs}) > 3 * len(pairs) and not _is_about_name(work, table, key, column)


def _is_about_name(work: Workspace, table: Table, key: int | None, column: int | None) -> bool:
    """Whether the ids are names already, of which this column says something else: a job title, or a type."""
    pairs = [] if key is None or column is None else _first_pairs(work, table, key, column)
    return 2 * sum(not names_it(*pair) for pair in pairs) >= len(pairs) > 0


def _first_pairs(work: Workspace, table: Table, key: int, column: int) -> list[tuple[str, str]]:
    with work.reading(table.file):
        return work.db.execute(f"""
            SELECT DISTINCT c{key}::VARCHAR, c{column}::VARCHAR AS label
            FROM (FROM ({table.query}) WHERE c{key} IS NOT NULL LIMIT {10 * SAMPLE_ROWS}) WHERE label <> ''
        """).fetchall()


def chunk_ids(table: Table, column: int) -> str:
    """From LightRAG's merged value, or from the text that a list becomes."""
    if match_key(table.columns[column]).removeprefix("properties.") == "sourceid":
        return rf"string_split_regex(nullif(c{column}::VARCHAR, ''), '<SEP>|\n')"
    return rf"""regexp_extract_all(c{column}::VARCHAR, '[^\s,''"\[\]]+')"""


def inline_names(work: Workspace, reading: Reading, table: Table, tool: Tool, roles: Roles) -> Roles:
    """Reads columns such as `subject_label`, `x_type` or `source.name`. Returns those that it used."""
    if tool.layout == "kgtk":
        reading.labels += _kgtk_labels(table)
        return {}
    used: Roles = {}
    if tool.internal_ids:  # The result of a Cypher query has its nodes in columns of their own.
        nodes = [column for column in sorted(table.objects) if table.has(f"{table.columns[column]}.labels")]
        roles = roles | ({"subject": nodes[0], "object": nodes[1]} if len(nodes) == 2 else {})
    views = {role: _about(table, roles[role]) for role in ("subject", "object", "predicate") if role in roles}
    shared = set(views["subject"]) & set(views["object"]) | {"label"}
    for role, headings in views.items():
        if role == "predicate":
            named = replace(table, columns=headings).find("label", "name", "surfaceform")
            fields = {} if named is None else {"label": f"c{named}"}
        else:
            about = [h if h in shared and (h != "type" or "value" not in shared) else "" for h in headings]
            fields = _node_fields(work, replace(table, columns=about), tool, roles[role])
        if f"{role}_label" in roles:
            fields["label"] = f"c{roles[f'{role}_label']}"
        elif f"{role}_label" in work.options.columns:
            fields.pop("label", None)
        if fields := {
            field: cell for field, cell in fields.items() if field in ("label", "type", "description", "text")
        }:
            used |= {f"{role}_{field}": _columns_in(cell)[0] for field, cell in fields.items()}
            fields["name"] = table.key(roles[role])
            cells = ", ".join(f"c{column}" for column in _columns_in(" ".join(fields.values())))
            rows = f"""
                SELECT min(line) AS line, {NO_REMARKS}, {cells} FROM ({table.query})
                WHERE fault IS NULL AND c{roles[role]}::VARCHAR <> '' GROUP BY {cells} ORDER BY line
            """
            if role == "predicate":
                reading.labels.append(Part(table.file, rows, fields | {"role": "'predicate'"}))
            else:
                reading.nodes.append(Part(table.file, rows, fields))
    return used


def _columns_in(sql: str) -> list[int]:
    return list(dict.fromkeys(map(int, re.findall(r"\bc(\d+)\b", sql))))


def _about(table: Table, column: int) -> list[str]:
    """The headings of the columns that tell of this one, less its own name. The others are empty."""
    stem = re.sub(r"(?<=.)(id|index|uri|iri|curie|name)$", "", match_key(table.columns[column]))
    keys = map(match_key, table.columns)
    return [key.removeprefix(stem).lstrip(".") if table.has_header and key.startswith(stem) else "" for key in keys]


def _kgtk_labels(table: Table) -> list[Part]:
    """From KGTK's `label` edges and its lifted `node1;label` columns. A string reads `'Douglas Adams'@en`."""
    node1, label, node2 = (table.cell(heading) for heading in ("node1", "label", "node2"))
    pairs = [(node1, f"CASE WHEN {label} = 'label' THEN {node2} END")]
    pairs += [(table.cell(end), table.cell(f"{end};label")) for end in ("node1", "label", "node2")]
    quoted = literal(r"""^['"](.*?)['"](@[\w-]+)?(\|.*)?$""")
    return [
        Part(
            table.file,
            f"FROM ({table.query}) WHERE {text} <> '' AND fault IS NULL",
            {
                "name": name,
                "label": f"regexp_replace({text}, {quoted}, '\\1')",
                "rank": f"({text} NOT LIKE '%@en')::INT",
            },
        )
        for name, text in pairs
        if text != "NULL"
    ]
