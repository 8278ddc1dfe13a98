"""Parses a file of RDF, whether it holds a graph or an ontology."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from pyoxigraph import Quad, RdfFormat, parse

from ..domain.errors import TooLarge, UserError

SUFFIXES = {
    ".ttl": RdfFormat.TURTLE,
    ".n3": RdfFormat.N3,
    ".nt": RdfFormat.N_TRIPLES,
    ".nq": RdfFormat.N_QUADS,
    ".trig": RdfFormat.TRIG,
    ".jsonld": RdfFormat.JSON_LD,
    ".rdf": RdfFormat.RDF_XML,
    ".rdfs": RdfFormat.RDF_XML,
    ".owl": RdfFormat.RDF_XML,
}
BASE = "http://relative.invalid/resource/"
"""Of relative IRIs. It is the same for every file, so that an ontology's names meet its graph's."""
MAX_DEPTH = 64
"""Of JSON-LD, whose parser needs memory in the square of the depth. Real documents reach about 10."""
MAX_ENTITY_BYTES = 4_096
"""Of an XML entity once expanded. Ontologies use them to shorten IRIs."""

_HEAD_BYTES = 1 << 20
_JSON_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"')
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_ENTITY = re.compile(rb"""<!ENTITY\s+(\S+)\s+(?:"([^"]*)"|'([^']*)')""")


def syntax_of(path: Path, suffix: str) -> RdfFormat:
    """By the first bytes where they tell: ontology editors save Turtle as `.owl`, and RDF/XML as anything."""
    start = _head(path).lstrip(b"\xef\xbb\xbf \t\r\n")
    if start.startswith((b"<?xml", b"<rdf:", b"<!")):
        return RdfFormat.RDF_XML
    named = RdfFormat.JSON_LD if suffix == ".json" else SUFFIXES.get(suffix, RdfFormat.TURTLE)
    return RdfFormat.TURTLE if named == RdfFormat.RDF_XML else named


def quads(name: str, path: Path, syntax: RdfFormat) -> Iterator[Quad]:
    if syntax == RdfFormat.JSON_LD:
        _check_depth(name, path)
    if syntax == RdfFormat.RDF_XML:
        _check_entities(name, path)
    try:
        with path.open("rb") as stream:
            stream.seek(3 if stream.read(3) == b"\xef\xbb\xbf" else 0)
            yield from parse(stream, syntax, base_iri=BASE, lenient=True)
    except SyntaxError as error:
        raise UserError(_syntax_message(name, error)) from None
    except MemoryError:
        raise TooLarge(f"{name} has a statement that is too long to read.") from None


def _head(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(_HEAD_BYTES)


def _check_depth(name: str, path: Path) -> None:
    brackets = np.frombuffer(_JSON_STRING.sub(b"", path.read_bytes()).translate(None, _NOT_BRACKETS), np.uint8)
    steps = np.where(np.isin(brackets, list(b"[{")), np.int8(1), np.int8(-1))
    if steps.cumsum(dtype=np.int32).max(initial=0) > MAX_DEPTH:
        raise TooLarge(f"{name} is nested more than {MAX_DEPTH} deep. Flatten it, or save it as Turtle.")


def _check_entities(name: str, path: Path) -> None:
    sizes: dict[bytes, int] = {}
    for entity, double, single in _ENTITY.findall(_head(path)):
        value = double or single
        sizes[entity] = len(value) + sum(sizes.get(inner, 0) for inner in re.findall(rb"&([^;&]+);", value))
        if sizes[entity] > MAX_ENTITY_BYTES:
            raise TooLarge(f"{name} declares an XML entity of more than {MAX_ENTITY_BYTES:,} bytes.")


def _syntax_message(name: str, error: SyntaxError) -> str:
    """The parser notices a missing full stop only at the next statement."""
    reason = re.sub(r"^Parser error [^:]*: ", "", error.msg)[:300].rstrip(".")
    if not error.lineno:
        return f"{name}: {reason}."
    at_start = error.offset == 1 and error.lineno > 1
    earlier = f" The fault may be at the end of line {error.lineno - 1}." if at_start else ""
    return f"{name}, line {error.lineno}: {reason}.{earlier}"
