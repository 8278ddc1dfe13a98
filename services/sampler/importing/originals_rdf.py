"""Copies a graph of RDF without some of its claims."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from pyoxigraph import DefaultGraph, Quad, RdfFormat, Triple, serialize

from ...domain.errors import UserError
from ..rdf_files import BASE, SUFFIXES, quads, syntax_of
from ..rules.axioms import OWL, RDF
from .files import InputFile
from .text import clean_text
from .workspace import Workspace

_PARTS = {
    **{RDF + part: place for place, part in enumerate(("subject", "predicate", "object"))},
    **{OWL + "annotated" + part: place for place, part in enumerate(("Source", "Property", "Target"))},
}
_Claim = tuple[str, ...]


def copy_rdf(work: Workspace, files: Sequence[InputFile], dropped: Collection[int], out: Path) -> None:
    """All but the statements at these origins, and what is said about them. Names and the ontology stay."""
    found = {(n << 32) + line: quad for n, file in enumerate(files) for line, quad in enumerate(_read(work, file), 1)}
    gone = [found.pop(origin) for origin in dropped]
    claims = {_claim(quad) for quad in gone}
    nodes: set[object] = {quad.subject for quad in gone if quad.predicate.value in (*_PARTS, RDF + "reifies")}
    nodes.update(node for node, claim in _reified([*found.values()]) if claim in claims)
    links = {quad.object: quad.subject for quad in gone if "/prop/P" in quad.predicate.value}  # to Wikibase statements
    twins = {
        (str(links[quad.subject]), str(quad.predicate).replace("/statement/", "/direct/"), str(quad.object))
        for quad in found.values()
        if quad.subject in links
    }
    left = [
        quad
        for quad in found.values()
        if quad.subject not in nodes and quad.subject not in links and not (twins and _claim(quad) in twins)
    ]
    syntax = SUFFIXES[out.suffix]
    if not syntax.supports_datasets and not all(isinstance(quad.graph_name, DefaultGraph) for quad in left):
        raise UserError(f"The graph has named graphs, which {out.suffix} cannot hold. Ask for .trig or .nq.")
    serialize(left, out, syntax, base_iri=BASE if _has_relative_names(left) else None)


def _read(work: Workspace, file: InputFile) -> Iterator[Quad]:
    syntax = syntax_of(file.path, file.suffix)
    path = file.path if syntax == RdfFormat.RDF_XML else clean_text(work, file, one_document=True)
    return quads(file.name, path, syntax)


def _claim(statement: Quad | Triple) -> _Claim:
    return str(statement.subject), str(statement.predicate), str(statement.object)


def _reified(statements: Sequence[Quad]) -> Iterator[tuple[object, _Claim]]:
    """Each node that stands for a triple, with that triple."""
    parts: dict[object, list[str]] = {}
    for quad in statements:
        if quad.predicate.value == RDF + "reifies" and isinstance(quad.object, Triple):
            yield quad.subject, _claim(quad.object)
        elif (place := _PARTS.get(quad.predicate.value)) is not None:
            parts.setdefault(quad.subject, ["", "", ""])[place] = str(quad.object)
    yield from ((node, tuple(claim)) for node, claim in parts.items())


def _has_relative_names(statements: Sequence[Quad]) -> bool:
    return any(BASE in str(quad) for quad in statements)
