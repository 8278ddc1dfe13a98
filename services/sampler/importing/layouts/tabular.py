"""Reads tables of triples, whichever tool wrote them and whatever file they came from."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from ....domain.errors import TooLarge, UserError
from ....domain.groups import BUILT_IN
from .. import limits
from ..quoting import excerpt, literal, sql_list
from ..tables import PARENT, Part, Reading, Table, heading_key, match_key
from ..vocabulary import GENERIC_PREDICATES, PREDICATE_PROPERTIES, QUALIFIERS, STYLES, TOKENS, Tool
from ..workspace import Workspace
from .headerless import positional_columns
from .headings import (
    Roles,
    column_named,
    first_cells,
    is_edge_list,
    is_guessed_predicate,
    its_columns,
    other_words_for,
    predicate_columns,
    recognised_columns,
)
from .nodes import chunk_ids, inline_names

UNDESCRIBED = "is related to"
_AS_THEY_ARE = ("id", "description", "source", "text", "document", "subject_mention", "object_mention")


def read_triples(work: Workspace, tables: Sequence[Table], tool: Tool) -> Reading:
    """Several tables are the shards or splits of one, or hold one type of edge each."""
    first = tables[0]
    reading = Reading(tool.layout, internal_ids=tool.internal_ids, columns=_headings(first))
    positions = None
    if not first.has_header:
        reading.layout, positions = positional_columns(work, tables)
    for table in tables:
        if table.has_header != first.has_header or (positions and len(table.columns) != len(first.columns)):
            raise UserError(f"{table.file} and {first.file} have different columns. Name the file of triples.")
        _add_table(work, reading, table, tool, positions or recognised_columns(work, table, tool))
    if len(reading.score_names) > limits.SCORES:
        raise TooLarge(f"{first.file} has more than {limits.SCORES} score columns.")
    if first.rows_path:
        reading.mapping["rows"] = first.rows_path
    return reading


def _headings(table: Table) -> list[str]:
    return list(table.columns) if table.has_header else [str(n + 1) for n in range(len(table.columns))]


def _add_table(work: Workspace, reading: Reading, table: Table, tool: Tool, roles: Roles) -> None:
    if missing := [role for role in ("subject", "object") if role not in roles]:
        raise UserError(
            f"{table.file}: found no column for the {' or '.join(missing)}. {its_columns(table)} "
            "Map them to subject, predicate and object."
            + (" If the triples lie deeper, give their path with --rows." if table.json_lines or table.parents else "")
        )
    scores, qualifiers = _score_columns(work, table, tool, roles), _qualifier_columns(work, table, roles)
    kept = {  # a breakdown that every graph gets may be asked for without being a column
        number: column_named(table, name)
        for number, name in enumerate(work.options.by)
        if name not in BUILT_IN or table.find(name) is not None
    }
    used = {**roles, **scores, **{f"qualifier {n}": column for n, column in enumerate(qualifiers, 1)}}
    used |= {f"kept {number + 1}": column for number, column in kept.items()}
    used |= inline_names(work, reading, table, tool, roles)

    fields = {role: f"c{roles[role]}" for role in _AS_THEY_ARE if role in roles}
    fields |= {end: _end(table, roles[end]) for end in ("subject", "object")}
    fields["predicate"] = _predicate(work, table, tool, roles)
    has_no_ends = f"coalesce({fields['subject']}, {fields['object']}) IS NULL"
    for role, columns in other_words_for(table, roles).items():
        if columns and role in roles and role not in work.options.columns:
            others = f"coalesce({', '.join(f'c{column}' for column in columns)})"
            lacking = f"{fields[role]} IS NULL" if role == "predicate" else has_no_ends
            fields[role] = f"if({lacking}, {others}, {fields[role]})"
    predicate = fields["predicate"]
    if "text" not in {*roles, *work.options.columns} and (tokens := _tokens(work, table)) is not None:
        used["text"], fields["text"] = tokens, f"replace(c{tokens}, ', ', ' ')"
    if tool.untyped or "direction" in roles or predicate == "NULL":
        _check_untyped(work, table, tool, used, predicate)
        described = f"tidy({fields.get('description', 'NULL')}::VARCHAR) IS NOT NULL"
        fields["predicate"] = f"coalesce(tidy({predicate}::VARCHAR), if({described}, NULL, '{UNDESCRIBED}'))"
    fields |= _modifiers(table, roles, qualifiers, predicate)
    if "chunks" in roles:
        fields["chunks"] = chunk_ids(table, roles["chunks"])
    reading.score_names = list(dict.fromkeys([*reading.score_names, *scores]))
    fields |= {f"score_{reading.score_names.index(name)}": f"c{column}" for name, column in scores.items()}
    fields |= {f"kept_{number}": f"c{column}" for number, column in kept.items()}

    headings = _headings(table)
    inherited = all(headings[roles[role]].startswith(PARENT) for role in ("text", "source") if role in roles)
    reading.triples.append(Part(table.file, table.query, fields, table.parents if inherited else None))
    reading.mapping = {role: headings[column] for role, column in used.items()} | reading.mapping
    reading.guesses |= _guesses(work, table, tool, roles)


def _tokens(work: Workspace, table: Table) -> int | None:
    """The column that has a passage as a list of words, and not their count or their numbers."""
    columns = table.find_all(*TOKENS) if table.json_lines else []
    return next(
        (n for n in columns if any(re.search(r"[^\W\d], ", cell) for cell in first_cells(work, table, n))), None
    )


def _end(table: Table, column: int) -> str:
    """An id inside a document may mean something else in the next one, so there an end goes by its name."""
    name = table.find(f"{table.columns[column]}.name") if table.many_parents else None
    return table.key(column) if name is None else f"coalesce(c{name}, c{column})"


def _predicate(work: Workspace, table: Table, tool: Tool, roles: Roles) -> str:
    """Neo4j's bulk import takes the type of a file's edges from the command line, and so people name the file by it."""
    if "predicate" not in roles:
        by_file = tool.layout == "neo4j" and "predicate" not in work.options.columns
        return literal(PurePosixPath(table.file).name.removesuffix(".gz").rpartition(".")[0]) if by_file else "NULL"
    cell = f"c{roles['predicate']}"
    if "predicate" in work.options.columns or not table.has_header:
        return cell
    if table.is_xml:
        return f"coalesce({', '.join(f'c{column}' for column in predicate_columns(work, table, tool, roles))})"
    properties = table.find_all(*PREDICATE_PROPERTIES, *(("name",) if table.has("fact") else ()))
    if properties and is_guessed_predicate(table, roles["predicate"]):
        named, cell = ", ".join(f"nullif(c{column}::VARCHAR, '')" for column in properties), f"{cell}::VARCHAR"
        return f"if(upper({cell}) IN {sql_list(GENERIC_PREDICATES)}, coalesce({named}, {cell}), {cell})"
    return cell


def _check_untyped(work: Workspace, table: Table, tool: Tool, used: Roles, predicate: str) -> None:
    """Edges are read as having no predicate only if no column could be it."""
    if predicate != "NULL" or "description" in used or "predicate" in work.options.columns:
        return
    free = [n for n, heading in enumerate(table.columns) if heading and not heading.startswith(PARENT)]
    free = [n for n in free if n not in (*used.values(), *table.objects, *table.find_all(*STYLES))]
    ends = tuple(f"{table.columns[used[end]]}{mark}" for end in ("subject", "object") for mark in "._")
    wordy = [n for n in free if not table.columns[n].startswith(ends) and _holds_words(first_cells(work, table, n))]
    if tool.untyped and wordy:
        heading = table.columns[wordy[0]].removeprefix("properties.")
        work.note(f"The edges read '{UNDESCRIBED}'. If {excerpt(heading)} is their predicate, map it to that role.")
    elif wordy or not is_edge_list(table, used):
        raise UserError(
            f"{table.file}: found no column for the predicate. {its_columns(table)} Map one, as in --column "
            f"predicate={table.columns[wordy[0]] if wordy else 'NAME'}, or give --column predicate= if there is none."
        )


def _holds_words(cells: Sequence[str]) -> bool:
    """Not numbers, dates, truth values or ids."""
    words = [cell for cell in cells if re.fullmatch(r"[^\W\d]\D*|P\d+", cell) and cell.lower() not in ("true", "false")]
    return 2 * len(words) > len(cells)


def _modifiers(table: Table, roles: Roles, qualifiers: Sequence[int], predicate: str) -> dict[str, str]:
    """A cell about negation that says neither yes nor no is shown as it stands."""
    fields, headings = {}, _headings(table)
    shown = {_in_words(headings[column]): f"c{column}::VARCHAR" for column in qualifiers}
    if "negated" in roles:
        cell = f"c{roles['negated']}"
        fields["negated"] = f"nullif(truth({cell}), false)"
        shown[_in_words(headings[roles["negated"]])] = f"if(truth({cell}) IS NULL, {cell}::VARCHAR, NULL)"
    if shown:
        said = (
            f"if(is_missing({cell}), NULL, {literal(name + ': ')} || tidy({cell}))"
            for name, cell in sorted(shown.items())
        )
        fields["qualifiers"] = f"concat_ws('; ', {', '.join(said)})"
    tests = {"undirected": "truth({})", "directed": "NOT truth({})", "direction": "lower(trim({})) <> 'directed'"}
    if found := [test.format(f"nullif(c{roles[role]}::VARCHAR, '')") for role, test in tests.items() if role in roles]:
        fields["undirected"] = f"nullif(coalesce({', '.join(found)}) AND {predicate}::VARCHAR <> '', false)"
    return fields


def _in_words(heading: str) -> str:
    name = heading_key(heading).removeprefix("properties.").removeprefix("qualifiers.").removeprefix(PARENT)
    return f"column {name}" if name.isdecimal() else name.removesuffix("_qualifier").replace("_", " ")


def _qualifier_columns(work: Workspace, table: Table, roles: Roles) -> list[int]:
    """An object of qualifiers gives each of its fields."""
    found = [column_named(table, name) for name in work.options.qualifiers]
    if table.has_header:
        named = [n for n, heading in enumerate(table.columns) if re.search("qualifiers?$", match_key(heading))]
        found += [n for n in (*named, *table.find_all(*QUALIFIERS)) if n not in roles.values()]
    objects = tuple(f"{table.columns[column]}." for column in found if column in table.objects)
    found += [n for n, heading in enumerate(table.columns) if heading.startswith(objects)]
    return [column for column in dict.fromkeys(found) if column not in table.objects]


def _score_columns(work: Workspace, table: Table, tool: Tool, roles: Roles) -> dict[str, int]:
    scores = {"confidence": roles["confidence"]} if "confidence" in roles else {}
    named = [heading for heading in table.columns if table.has_header and heading_key(heading).startswith("score_")]
    for name in (*named, *filter(table.has, tool.scores), *work.options.scores):
        if (column := column_named(table, name)) not in scores.values():
            scores[heading_key(name)] = column
    return scores


def _guesses(work: Workspace, table: Table, tool: Tool, roles: Roles) -> set[str]:
    chosen, unheaded = work.options.columns, table.guessed or not table.has_header
    is_open = "predicate" in roles and "predicate" not in chosen and "predicate" not in tool.roles
    in_order = [roles.get(role) for role in ("subject", "predicate", "object")] == [0, 1, 2]
    guessed = {
        "order": is_open and unheaded and in_order,
        "predicate": is_open and (unheaded or is_guessed_predicate(table, roles["predicate"])),
        "names": not work.options.layout
        and "subject" not in chosen
        and bool(unheaded or table.parents or is_edge_list(table, roles)),
    }
    return {guess for guess, made in guessed.items() if made}


def without_nodes(work: Workspace, table: Table) -> Table:
    """An export of a property graph may hold its nodes and its edges in one table."""
    nodes = edges = table.columns
    if table.has_header and table.has("_id", "_start", "_end") and (start := table.find("_start")):
        is_node = f"{table.cell('_id')} <> '' AND coalesce(c{start}, '') = ''"
        named = [heading if heading.startswith("_") else f"properties.{heading}" for heading in table.columns]
        nodes = [heading if n < start else "" for n, heading in enumerate(named)]
        edges = [heading if n >= start or heading.startswith("_") else "" for n, heading in enumerate(named)]
    elif table.json_lines and (kind := table.find("type")) is not None:
        is_node = f"c{kind} IN ('node', 'entity', 'vertex')"
        if not work.count(f"(FROM ({table.query}) WHERE {is_node} LIMIT 1)"):
            return table
    else:
        return table
    test = f"coalesce({is_node} AND fault IS NULL, false)"
    rows = f"SELECT * REPLACE (NULL::VARCHAR AS doubt) FROM ({table.query}) WHERE {test}"
    beside = {"nodes": replace(table, columns=nodes, query=rows)}
    return replace(table, columns=edges, query=f"{rows} = false", beside=beside)
