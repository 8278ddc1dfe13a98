"""Copies GraphML or GEXF without some of its edges."""

from collections.abc import Collection
from pathlib import Path
from xml.parsers import expat

from .files import InputFile
from .formats.xml_graphs import controls_in


def copy_xml_graph(file: InputFile, lines: Collection[int], out: Path) -> None:
    """Byte for byte, but with only the edges that start on these lines."""
    content = file.path.read_bytes().translate(None, controls_in(file))
    parser = expat.ParserCreate(namespace_separator=" ")
    bounds = [0]
    """Where copying starts and stops, in turn."""
    resume = False

    def at_any_event(*_: object) -> None:
        nonlocal resume
        if resume:
            bounds.append(parser.CurrentByteIndex)
        resume = False

    def at_start(name: str, _: object) -> None:
        at_any_event()
        if name.rpartition(" ")[2] == "edge" and parser.CurrentLineNumber not in lines:
            bounds.append(parser.CurrentByteIndex)

    def at_end(name: str) -> None:
        nonlocal resume
        at_any_event()
        resume = name.rpartition(" ")[2] == "edge" and len(bounds) % 2 == 0

    parser.StartElementHandler, parser.EndElementHandler, parser.CommentHandler = at_start, at_end, at_any_event
    parser.Parse(content, True)
    bounds.append(len(content))
    out.write_bytes(b"".join(content[start:end] for start, end in zip(bounds[::2], bounds[1::2], strict=True)))
