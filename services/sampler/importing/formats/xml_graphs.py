"""GraphML and GEXF, as a table of edges with a table of nodes beside it. An attribute is `properties.NAME`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from xml.parsers import expat

from ....domain.errors import UserError
from ..files import CHUNK, InputFile
from ..tables import Table, write_lines
from ..workspace import Workspace
from .json_tables import LINE, Lines, json_table

SEPARATOR = "<SEP>"
"""Between the values that LightRAG has merged."""
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))
"""XML forbids these, but networkx writes them when a text from a PDF has them."""

Element = dict[str, Any]


def read_xml_graph(work: Workspace, file: InputFile) -> Table:
    parser = _Parser(file)
    path = write_lines(work, file, ((element[LINE], element) for element in parser.elements()))
    if not parser.edges:
        raise UserError(f"{file.name} holds no triples.")
    table = json_table(work, file.name, Lines(path, numbered=True))

    def only(tag: str) -> Table:
        columns = [heading if heading in parser.headings[tag] else "" for heading in table.columns]
        return replace(table, columns=columns, query=f"FROM ({table.query}) WHERE {table.cell('tag')} = '{tag}'")

    return replace(only("edge"), beside={"nodes": only("node")} if parser.headings["node"] else {}, is_xml=True)


def controls_in(file: InputFile) -> bytes:
    """The bytes to take out before parsing. In UTF-16 they are parts of ordinary characters."""
    return b"" if b"\0" in file.head(4) else _CONTROLS


def _unquoted(text: str) -> str:
    """nano-graphrag keeps the quotes that the language model put around each name and description."""
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] == '"' and '"' not in text[1:-1] else text


class _Parser:
    """Streams nodes and edges with their lines, which ElementTree does not give."""

    def __init__(self, file: InputFile) -> None:
        self.file = file
        self.keys: dict[tuple[str, str], str] = {}
        self.defaults: dict[str, dict[str, str]] = {"node": {}, "edge": {}}
        self.headings: dict[str, set[str]] = {"node": set(), "edge": set()}
        self.open: list[Element] = []
        self.closed: list[Element] = []
        self.edges = 0
        self.directed, self.in_label = True, False
        self.scope = self.key = ""
        self.text: list[str] = []
        self.expat = expat.ParserCreate(namespace_separator=" ")
        self.expat.StartElementHandler = self._start
        self.expat.EndElementHandler = self._end
        self.expat.CharacterDataHandler = self.text.append

    def elements(self) -> Iterator[Element]:
        controls = controls_in(self.file)
        try:
            with self.file.path.open("rb") as stream:
                while chunk := stream.read(CHUNK):
                    self.expat.Parse(chunk.translate(None, controls), not stream.peek(1))
                    yield from self.closed
                    self.closed.clear()
        except (expat.ExpatError, LookupError, ValueError):
            reason = expat.ErrorString(self.expat.ErrorCode)
            raise UserError(f"{self.file.name}, line {self.expat.ErrorLineNumber}: not valid XML ({reason}).") from None

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        get = attributes.get
        self._take_drawn_label()
        match tag := name.rpartition(" ")[2]:
            case "graph":
                self.directed = get("edgedefault", get("defaultedgetype")) not in ("undirected", "mutual")
            case "attributes":
                self.scope = get("class", "")
            case "key" | "attribute":
                self.scope, self.key = (
                    get("for", "all" if tag == "key" else self.scope),
                    get("attr.name", get("title", "")),
                )
                self.keys[self.scope, get("id", "")] = self.key
            case "node" | "edge":
                self.open.append(self._element(tag, attributes))
            case "data" | "attvalue" if self.open:
                key = get("key", get("for", ""))
                self.key = self.keys.get((self.open[-1]["tag"], key), self.keys.get(("all", key), key))
                self._set(self.key, get("value", ""))
        self.in_label = tag in ("NodeLabel", "EdgeLabel")
        self.text.clear()

    def _element(self, tag: str, attributes: dict[str, str]) -> Element:
        ends = ("id",) if tag == "node" else ("source", "target")
        element: Element = {end: _unquoted(attributes.get(end, "")) for end in ends}
        if tag == "edge":
            stated = attributes.get("directed", attributes.get("type"))
            element["directed"] = stated in ("true", "1", "directed") if stated else self.directed
        given = {name: attributes[name] for name in ("label", "labels", "kind", "weight") if name in attributes}
        return element | {"tag": tag, LINE: self.expat.CurrentLineNumber, "properties": self.defaults[tag] | given}

    def _end(self, name: str) -> None:
        self._take_drawn_label()
        text = "".join(self.text)
        match tag := name.rpartition(" ")[2]:
            case "default" if self.scope in self.defaults and self.key and text.strip():
                self.defaults[self.scope][self.key] = text.strip()
            case "data" if self.open:
                self._set(self.key, text)
            case "node" | "edge":
                element = self.open.pop()
                self.edges += tag == "edge"
                self.headings[tag].update(element, (f"properties.{key}" for key in element["properties"]))
                self.headings[tag] -= {"tag", LINE, "properties"}
                self.closed.append(element)
        self.text.clear()

    def _take_drawn_label(self) -> None:
        """yEd draws a label in place of storing one, and its text comes before any inner element."""
        if self.in_label and self.open and "label" not in self.open[-1]["properties"]:
            self._set("label", "".join(self.text))
        self.in_label = False

    def _set(self, key: str, text: str) -> None:
        """Merged values stand one on a line."""
        pieces = dict.fromkeys(filter(None, map(_unquoted, text.replace("\n", " ").split(SEPARATOR))))
        if key and pieces:
            self.open[-1]["properties"][key] = "\n".join(pieces)
