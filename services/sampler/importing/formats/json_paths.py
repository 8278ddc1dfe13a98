"""Finds rows in nested JSON. A path is a row of keys: lists are entered on the way, and `*` is every key of a map."""

import ast
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any, NamedTuple

from ....domain.errors import UserError
from ..id_names import is_written_as_name, names_it
from ..quoting import listing
from ..tables import WRAPPERS, IsHeader, match_key
from ..vocabulary import (
    EDGE_ENDS,
    EDGE_LISTS,
    END_SUFFIXES,
    NODE_IDS,
    NODE_LISTS,
    NODE_NAMES,
    OTHER_LISTS,
    SOURCE_LISTS,
    TOKENS,
    TRIPLE_ENDS,
    TRIPLE_HINTS,
    TRIPLE_LISTS,
)
from .grid import SAMPLE_ROWS

JsonPath = tuple[str, ...]
ANY_KEY = "*"
WAS_TEXT = "\x01text"
"""Marks an object whose rows had to be parsed from a string."""
MAX_DEPTH = 8
"""How far down rows are looked for. Pipelines reach about 4."""
MAX_FIELDS = 50
"""An object with more keys than this is a map, whose keys are data."""

_EDGES, _NODES, _SOURCES = (set(map(match_key, names)) for names in (EDGE_LISTS, NODE_LISTS, SOURCE_LISTS))
_ENDS = {match_key(end + suffix) for pair in TRIPLE_ENDS + EDGE_ENDS for end in pair for suffix in END_SUFFIXES}
_SUBJECTS = {match_key(first + suffix) for first, _ in TRIPLE_ENDS + EDGE_ENDS for suffix in END_SUFFIXES}


class Batch(NamedTuple):
    """The rows of one parent."""

    parent: dict[str, Any]
    """Its fields, then those of the objects around it. One whose name is taken is under `parent`."""
    rows: Iterable[Any]
    holder: dict[str, Any]
    """The parent as it stands in the file."""


def batches(value: Any, path: JsonPath, parent: dict[str, Any], holder: dict[str, Any]) -> Iterator[Batch]:
    if not path:
        yield Batch(parent, rows_in(value), holder)
    elif isinstance(value, list):
        for item in value:
            yield from batches(item, path, parent, holder)
    elif isinstance(value, dict) and path[0] == ANY_KEY:
        for key, child in value.items():
            yield from batches(child, path[1:], parent | {"key": key}, holder)
    elif isinstance(value, dict):
        inner = path[0] if path[0] in value else next(iter(other_spellings(path[0], value)), path[0])
        own = _plain_fields({key: field for key, field in value.items() if key != inner}, 3)
        shadowed = {key: parent[key] for key in own if key in parent}
        fields = parent | own | ({"parent": shadowed} if shadowed else {})
        yield from batches(value.get(inner), path[1:], fields, value)
    else:  # The extraction failed. Its document is still a source.
        yield Batch(parent, (), holder)


def other_spellings(key: str, keys: Iterable[str], words: Iterable[str] = (*TRIPLE_LISTS, *OTHER_LISTS)) -> list[str]:
    """Those of the `keys` that may stand for this one in an object that lacks it."""
    return [other for other in keys if other != key and {key.lower(), other.lower()} <= set(words)]


def rows_in(value: Any) -> Iterator[Any]:
    """An object is a row, and so is a list of cells. Any other list holds rows."""
    if isinstance(value, list) and not _is_cells(value):
        for item in value:
            yield from (item,) if _is_cell(item) else rows_in(item)
    elif value is not None:
        yield value


def _is_cell(value: Any) -> bool:
    return value is not None and not isinstance(value, list | dict)


def _is_cells(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and _is_cell(value[0])


def _plain_fields(value: dict[str, Any], depth: int) -> dict[str, Any]:
    fields = {}
    for key, field in value.items():
        if _is_cell(field):
            fields[key] = field
        elif isinstance(field, dict) and depth > 1 and len(field) <= MAX_FIELDS and match_key(key) not in _NODES:
            fields[key] = _plain_fields(field, depth - 1)
        elif isinstance(field, list) and key in TOKENS:
            words = chain.from_iterable(part if isinstance(part, list) else [part] for part in field)
            fields[key] = " ".join(word for word in words if isinstance(word, str)) or None
    return fields


def samples(values: Sequence[Any], path: JsonPath = ()) -> Iterator[tuple[JsonPath, list[Any]]]:
    """Every path that leads to rows, with the first of them."""
    if path and match_key(path[-1]) in _EDGES:
        values = [value for value in values if not _is_cells(value)]  # As in kg-gen, whose `edges` are predicates.
    rows = list(islice(chain.from_iterable(map(rows_in, values)), SAMPLE_ROWS))
    objects = [row for row in rows if isinstance(row, dict)]
    is_map = not any(isinstance(value, list) for value in values) and _is_map(objects, path)
    if rows and not is_map:
        yield path, rows
    if len(path) == MAX_DEPTH:
        return
    if is_map:
        children = chain.from_iterable(each.values() for each in objects)
        yield from samples(list(islice(children, SAMPLE_ROWS)), (*path, ANY_KEY))
        return
    for key in islice(dict.fromkeys(chain.from_iterable(objects)), MAX_FIELDS):
        if inner := [each[key] for each in objects if isinstance(each.get(key), list | dict)]:
            yield from samples(inner, (*path, key))


def _is_map(objects: list[dict[str, Any]], path: JsonPath) -> bool:
    """Whether the keys are ids or names, as in `{"doc 1": […], "doc 2": […]}`."""
    items = list(islice(chain.from_iterable(each.items() for each in objects), SAMPLE_ROWS))
    keys = {key for key, _ in items}
    if not items or any(_is_cell(child) for _, child in items):
        return False
    if _last_key(path) in (_EDGES | _NODES | _SOURCES) - {"data"} and path[-1] != ANY_KEY:
        return True
    if {match_key(key) for key in keys} & (_EDGES | _NODES | _ENDS):
        return False
    return len(keys) > MAX_FIELDS or all(re.search(r"[\d .]|^[A-Z]", key) for key in keys)


def _last_key(path: JsonPath) -> str:
    return next((match_key(key) for key in reversed(path) if key != ANY_KEY), "")


def spelt(path: JsonPath) -> str:
    return ".".join(path) or "."


def parsed_path(text: str) -> JsonPath:
    """Also as JSONPath or jq would spell it."""
    return tuple(key for key in re.sub(r"^\$|\[\*?\]", "", text.strip()).split(".") if key)


def find_rows(file: str, found: dict[JsonPath, list[Any]], is_header: IsHeader) -> JsonPath:
    """Objects with the wanted keys, or else lists of three cells, or else the file's only list."""
    keyed = [path for path, rows in found.items() if any(is_header(_keys(row)) for row in rows)]
    if () in keyed or all(isinstance(row, list) for row in found.get((), [None])):
        return ()
    named = [path for path in found if _last_key(path) in _EDGES]
    cells = [path for path, rows in found.items() if _are_triples(rows, path)]
    is_wrapper = len(found.get((), ())) <= 1
    lists = [path for path, rows in found.items() if path and isinstance(rows[0], dict) and is_wrapper and rows[1:]]
    for paths in (keyed, cells, [path for path in named if isinstance(found[path][0], dict)], lists):
        outermost = [path for path in paths if not any(path[:depth] in paths for depth in range(len(path)))]
        best = [path for path in outermost if path in named] or outermost
        if len(numbered := {tuple(ANY_KEY if key.isdecimal() else key for key in path) for path in best}) < len(best):
            best = sorted(numbered)
        if any(
            each[:-1] != best[0][:-1] or not other_spellings(best[0][-1], each[-1:], TRIPLE_LISTS) for each in best[1:]
        ):
            raise UserError(
                f"{file} holds several lists: {listing([spelt(path) for path in best])}. "
                f"Name the one with the triples, as in --rows {spelt(best[0])}."
            )
        if best:
            return best[0]
    return ()


def _keys(row: Any) -> list[str]:
    """Cytoscape wraps each element's fields in `data`."""
    if not isinstance(row, dict):
        return []
    return [*row, *(row["data"] if isinstance(row.get("data"), dict) else ())]


def _are_triples(rows: list[Any], path: JsonPath) -> bool:
    """Under a name such as `edges`, also pairs. Three words under any other name may be anything."""
    key = _last_key(path)
    widths = (2, 3, 4) if key in _EDGES else (3,) if not key or any(hint in key for hint in TRIPLE_HINTS) else ()
    return 4 * sum(isinstance(row, list) and len(row) in widths for row in rows) > 3 * len(rows)


def with_lists(value: Any) -> Any:
    """A model's answer is often stored as it came: a list of triples in a string, as JSON or as Python."""
    for key, text in list(value.items()) if isinstance(value, dict) else ():
        if isinstance(text, str) and text.startswith("[") and match_key(key) in _EDGES:
            with suppress(ValueError, SyntaxError, TypeError, MemoryError):
                is_json = re.match(r'[\[{\s]*("|\])', text)
                value[key] = json.loads(text if is_json else json.dumps(ast.literal_eval(text)))
                value[WAS_TEXT] = None
    return value


def find_beside(found: dict[JsonPath, list[Any]], rows: JsonPath, kind: str) -> JsonPath | None:
    """The list of nodes, or of sources, that has the same parent as the rows."""

    def holder(path: JsonPath) -> JsonPath:
        return path[: -2 if path[-1] == ANY_KEY else -1]

    names = _NODES if kind == "nodes" else _SOURCES
    paths = (path for path in found if rows and path and path != rows and holder(path) == holder(rows))
    return next((path for path in paths if _last_key(path) in names and isinstance(found[path][0], dict)), None)


def local_names(batch: Batch, key: str) -> dict[str, str]:
    """The names of the nodes that one document lists for itself: by their ids, or else by their places."""
    names = {}
    listed = batch.holder.get(key)
    for place, node in enumerate(listed if isinstance(listed, list) else ()):
        first = next(rows_in(node), None)
        fields = _cells(first)
        id_ = next((fields[key] for key in map(match_key, NODE_IDS) if key in fields), place)
        keys = ("name",) if is_written_as_name(str(id_)) else (*NODE_NAMES, "text")
        given = next((fields[key] for key in map(match_key, keys) if key in fields), None)
        label = fields["label"] if "label" in fields and names_it(str(id_), str(fields["label"])) else None
        if name := given or spanned(batch.holder, first) or label:
            names[str(id_)] = name
    return names


def _cells(node: Any) -> dict[str, Any]:
    """Its own, and its attributes."""
    parts = [*(node.get(wrapper) for wrapper in WRAPPERS), node] if isinstance(node, dict) else []
    return {
        match_key(key): cell for part in parts if isinstance(part, dict) for key, cell in part.items() if _is_cell(cell)
    }


def spanned(document: dict[str, Any], node: Any) -> str:
    """The words that a node covers: of its document's tokens, or else of its text."""
    cells, whole = _cells(node), document.get("tokens") or document.get("text")
    start, end = (str(cells.get(key, cells.get(f"{key}offset"))) for key in ("start", "end"))
    if not (isinstance(whole, list | str) and start.isdecimal() and end.isdecimal()):
        return ""
    part = whole[int(start) : int(end)]
    return part if isinstance(part, str) else " ".join(map(str, part))


def with_names(row: Any, names: dict[str, str]) -> Any:
    """Beside a subject that is no id, an object such as `2` is a number."""
    if isinstance(row, list) and str(row[0]) in names:
        return [cell if place == 1 else names.get(str(cell), cell) for place, cell in enumerate(row)]
    if isinstance(row, dict) and any(match_key(key) in _SUBJECTS and str(cell) in names for key, cell in row.items()):
        return {key: names.get(str(cell), cell) if match_key(key) in _ENDS else cell for key, cell in row.items()}
    return row
