"""OWL and RDFS axioms as certain rules.

A functional property gives none: in OWL it makes two objects the same entity, and no triple false.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, pairwise
from pathlib import Path

from pyoxigraph import NamedNode

from ...domain.errors import TooLarge
from ..rdf_files import quads, syntax_of
from .syntax import MAX_LITERALS, Atom, Rule, Term

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
TYPE = RDF + "type"

MAX_MEMBERS = 1000

X, Y, Z = Term("X"), Term("Y"), Term("Z")

Statements = defaultdict[str, dict[object, list[object]]]
"""Objects by predicate and subject."""


def read_axioms(path: Path) -> Iterator[Rule]:
    statements = _read_statements(path)
    for predicate, objects_by_subject in list(statements.items()):
        for subject, objects in objects_by_subject.items():
            for object_ in objects:
                if isinstance(subject, NamedNode) and isinstance(object_, NamedNode):
                    yield from _rules_of(subject.value, predicate, object_.value)
    yield from _chains(statements)
    yield from _disjoint_sets(statements)


def _read_statements(path: Path) -> Statements:
    statements: Statements = defaultdict(dict)
    for quad in quads(path.name, path, syntax_of(path, path.suffix.lower())):
        if quad.predicate.value.startswith((RDF, RDFS, OWL)):
            statements[quad.predicate.value].setdefault(quad.subject, []).append(quad.object)
    return statements


def _rules_of(a: str, axiom: str, b: str) -> Iterator[Rule]:
    """What the statement `a axiom b` says about triples."""
    kind = (b if axiom == TYPE else axiom).removeprefix(OWL).removeprefix(RDFS)
    both_ways = [(a, b), (b, a)]
    match kind:
        case "SymmetricProperty":
            yield _certain(Atom(a, X, Y), Atom(a, Y, X))
        case "AsymmetricProperty":
            yield _certain(Atom(a, X, Y), Atom(a, Y, X, positive=False))
        case "TransitiveProperty":
            yield _certain(Atom(a, X, Y), Atom(a, Y, Z), Atom(a, X, Z))
        case "inverseOf":
            yield from (_certain(Atom(p, X, Y), Atom(q, Y, X)) for p, q in both_ways)
        case "subPropertyOf":
            yield _certain(Atom(a, X, Y), Atom(b, X, Y))
        case "equivalentProperty":
            yield from (_certain(Atom(p, X, Y), Atom(q, X, Y)) for p, q in both_ways)
        case "propertyDisjointWith":
            yield _certain(Atom(a, X, Y), Atom(b, X, Y, positive=False))
        case "domain":
            yield _certain(Atom(a, X, Y), _is_a(X, b))
        case "range":
            yield _certain(Atom(a, X, Y), _is_a(Y, b))
        case "subClassOf":
            yield _certain(_is_a(X, a), _is_a(X, b))
        case "equivalentClass":
            yield from (_certain(_is_a(X, c), _is_a(X, d)) for c, d in both_ways)
        case "disjointWith":
            yield _certain(_is_a(X, a), _is_a(X, b, positive=False))


def _chains(statements: Statements) -> Iterator[Rule]:
    for implied, lists in statements[OWL + "propertyChainAxiom"].items():
        for members in (_members(statements, first) for first in lists):
            steps = [member.value for member in members if isinstance(member, NamedNode)]
            if isinstance(implied, NamedNode) and 0 < len(steps) == len(members) < MAX_LITERALS:
                stops = [X, *(Term(f"Z{index}") for index in range(1, len(steps))), Y]
                body = (Atom(step, *ends) for step, ends in zip(steps, pairwise(stops), strict=True))
                yield _certain(*body, Atom(implied.value, X, Y))


def _disjoint_sets(statements: Statements) -> Iterator[Rule]:
    for node, lists in statements[OWL + "members"].items():
        for kind, axiom in (("AllDisjointProperties", "propertyDisjointWith"), ("AllDisjointClasses", "disjointWith")):
            if NamedNode(OWL + kind) in statements[TYPE].get(node, ()):
                names = [member.value for member in _members(statements, lists[0]) if isinstance(member, NamedNode)]
                for a, b in combinations(names, 2):
                    yield from _rules_of(a, OWL + axiom, b)


def _members(statements: Statements, node: object) -> list[object]:
    members: list[object] = []
    while node in statements[RDF + "first"]:
        members.append(statements[RDF + "first"][node][0])
        node = statements[RDF + "rest"].get(node, [None])[0]
        if len(members) > MAX_MEMBERS:
            raise TooLarge(f"A list in an axiom may have at most {MAX_MEMBERS:,} members.")
    return members


def _is_a(term: Term, kind: str, positive: bool = True) -> Atom:
    return Atom(TYPE, term, Term(kind, constant=True), positive)


def _certain(*literals: Atom) -> Rule:
    return Rule(literals[:-1], literals[-1], certain=True)
