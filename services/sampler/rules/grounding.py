"""Finds the instances of rules in a graph (Qi et al., section 3.1).

The connection holds `triples(row, id, s, p, o, sm, om)`, `entities(row, name)` and `predicates(row, name)`.
Caps depend on the graph and the rules alone, never on a label, so they cannot bias an estimate.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import duckdb
import numpy as np
import scipy
from numpy.typing import NDArray

from ...domain.cards import RuleCard
from ...domain.inference_graphs import NONE
from .clauses import Clauses, linking_premises, simplified, thinned, without_mirror_images
from .instances import Grounding
from .joins import Matches, match, water_level
from .patterns import Pattern, Shape, Spread, compile_pattern
from .syntax import Rule

MATCHES_PER_TRIPLE = 8
"""A join may hold this many rows for each triple of its rule's largest predicate,"""
MATCHES_PER_RULE = 500_000
"""or this many if that is more,"""
MATCHES_IN_ALL = 200_000_000
"""which shrinks when there are so many rules that together they would pass this."""
MAX_INSTANCES = 12_000_000
"""Of all rules together, or half the number of triples if that is more."""
SPREAD_SAMPLE = 1_000_000
"""About how many triples are read to choose the order of joins."""


def ground(db: duckdb.DuckDBPyConnection, rules: Sequence[Rule]) -> Grounding:
    [(triples,)] = db.execute("SELECT count(*) FROM triples").fetchall()
    room = max(MAX_INSTANCES, triples // 2)
    capped = np.zeros(len(rules), np.bool_)
    counts = np.zeros(len(rules), np.int64)
    kept: list[Clauses] = []
    for clauses, cut_short in chain(_by_id(db, rules), _by_pattern(db, rules, room)):
        capped[cut_short] = True
        kept.append(clauses)
        counts += np.bincount(clauses.rule, minlength=len(rules))
        if counts.sum() > room:
            most = water_level(counts, np.ones_like(counts), room)
            kept = [thinned(each, most) for each in kept]
            capped |= counts > most
            counts = np.minimum(counts, most)
    cards = tuple(
        RuleCard(str(rule), rule.certain, rule.precision, count, flag)
        for rule, count, flag in zip(rules, counts.tolist(), capped.tolist(), strict=True)
    )
    return _assemble(cards, kept, triples)


def _by_id(db: duckdb.DuckDBPyConnection, rules: Sequence[Rule]) -> Iterator[tuple[Clauses, list[int]]]:
    rows = _look_up(db, "triples", "id", {reference.id for rule in rules for reference in rule.references})
    by_length = defaultdict(list)
    for index, rule in enumerate(rules):
        if rule.body and rule.references and all(reference.id in rows for reference in rule.references):
            by_length[len(rule.literals)].append(index)
    for indexes in by_length.values():
        triples = np.array([[rows[each.id] for each in rules[index].references] for index in indexes], np.int32)
        no_links = np.zeros(len(indexes), np.uint8), np.empty((0, 2), np.int32)
        yield simplified(Clauses(np.array(indexes, np.int32), triples, _signs(rules, indexes), *no_links)), []


def _by_pattern(db: duckdb.DuckDBPyConnection, rules: Sequence[Rule], room: int) -> Iterator[tuple[Clauses, list[int]]]:
    """Instances, batch by batch, each with the rules that were capped in it."""
    general = {index: rule for index, rule in enumerate(rules) if rule.body and rule.atoms}
    pairs = chain.from_iterable(
        chain(((atom.subject, atom.object) for atom in rule.atoms), rule.different) for rule in general.values()
    )
    entities = _rows_of(db, "entities", {term.name for pair in pairs for term in pair if term.constant})
    predicates = _rows_of(db, "predicates", {atom.predicate for rule in general.values() for atom in rule.atoms})
    spreads = _spreads(db, predicates.values())
    by_shape: defaultdict[Shape, list[Pattern]] = defaultdict(list)
    for index, rule in general.items():
        if pattern := compile_pattern(index, rule, predicates, entities, spreads):
            by_shape[pattern.shape].append(pattern)
    for patterns in by_shape.values():
        largest = max(spreads[predicate].triples for pattern in patterns for predicate in pattern.predicates)
        limit = max(MATCHES_PER_TRIPLE * largest, min(MATCHES_PER_RULE, MATCHES_IN_ALL // len(general)))
        for matches in match(db, patterns, min(limit, room)):
            yield _clauses(matches, rules), [pattern.rule for pattern in matches.patterns if matches.capped]


def _clauses(matches: Matches, rules: Sequence[Rule]) -> Clauses:
    patterns = matches.patterns
    indexes = [pattern.rule for pattern in patterns]
    which = np.searchsorted(indexes, matches.rule)
    steps = np.array([pattern.steps for pattern in patterns], np.uint8)[which]
    triples = np.take_along_axis(matches.triples, steps, axis=1)
    links = linking_premises(patterns[0].shape, matches.mentions)
    clauses = Clauses(matches.rule, triples, _signs(rules, indexes)[which], *links)
    if all(len(set(pattern.predicates)) == len(pattern.predicates) for pattern in patterns):
        return clauses
    return without_mirror_images(simplified(clauses))


def _signs(rules: Sequence[Rule], indexes: list[int]) -> NDArray[np.bool_]:
    return np.array([[literal.positive for literal in rules[index].literals] for index in indexes], np.bool_)


def _rows_of(db: duckdb.DuckDBPyConnection, table: str, names: set[str]) -> dict[str, int]:
    """Miners keep the angle brackets of an IRI and RDF readers drop them, so a name is tried both ways."""
    respelt = {name: name[1:-1] if name.startswith("<") and name.endswith(">") else f"<{name}>" for name in names}
    rows = _look_up(db, table, "name", {*names, *respelt.values()})
    return {name: rows[other] for name, other in respelt.items() if other in rows} | rows


def _look_up(db: duckdb.DuckDBPyConnection, table: str, column: str, names: set[str]) -> dict[str, int]:
    if not names:
        return {}
    query = f"""SELECT {column}, row FROM {table} WHERE {column} IN (SELECT unnest(from_json(?, '["VARCHAR"]')))"""
    return dict(db.execute(query, [json.dumps(list(names))]).fetchall())


def _spreads(db: duckdb.DuckDBPyConnection, predicates: Iterable[int]) -> dict[int, Spread]:
    """From a sample of one triple in `step`, which holds one in `step`² of the pairs that share an entity."""
    wanted = f"triples WHERE p IN ({', '.join(map(str, [NONE, *predicates]))})"
    sizes: dict[int, int] = dict(db.execute(f"SELECT p, count(*) FROM {wanted} GROUP BY p").fetchall())
    step = max(1, sum(sizes.values()) // SPREAD_SAMPLE)
    sample = f"FROM {wanted} AND hash(row) % {step} = 0"
    by_subject, by_object = (
        dict(
            db.execute(
                f"SELECT p, sum(n * (n - 1)) FROM (SELECT p, count(*) AS n {sample} GROUP BY p, {side}) GROUP BY p"
            ).fetchall()
        )
        for side in "so"
    )
    return {
        p: Spread(size, *(1 + step**2 * pairs.get(p, 0) / size for pairs in (by_subject, by_object)))
        for p, size in sizes.items()
    }


def _assemble(cards: tuple[RuleCard, ...], kept: list[Clauses], triples: int) -> Grounding:
    literal_triple = np.concatenate([np.empty(0, np.int32), *(c.triples[c.triples != NONE] for c in kept)])
    literal_positive = np.concatenate([np.empty(0, np.bool_), *(c.positive[c.triples != NONE] for c in kept)])
    literal_starts = _starts([(c.triples != NONE).sum(axis=1, dtype=np.uint8) for c in kept])
    link_starts = _starts([c.link_counts for c in kept])
    links = np.concatenate([np.empty((0, 2), np.int32), *(c.links for c in kept)])
    rule = np.concatenate([np.empty(0, np.int32), *(c.rule for c in kept)])
    kept.clear()
    triple_starts, triple_instances = _by_triple(literal_starts, literal_triple, triples)
    return Grounding(
        rules=cards,
        certain=np.array([card.certain for card in cards], np.bool_),
        rule=rule,
        literal_starts=literal_starts,
        literal_triple=literal_triple,
        literal_positive=literal_positive,
        link_starts=link_starts,
        links=links,
        triple_starts=triple_starts,
        triple_instances=triple_instances,
    )


def _by_triple(
    literal_starts: NDArray[np.int64], literal_triple: NDArray[np.int32], triples: int
) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """Where each triple's instances start, and the instances."""
    if not len(literal_triple):
        return np.zeros(triples + 1, np.int64), np.empty(0, np.int32)
    narrow_starts = literal_starts.astype(np.int32)  # or scipy would widen every index
    ones = np.ones(len(literal_triple), np.bool_)
    shape = len(literal_starts) - 1, triples
    by_triple = scipy.sparse.csr_array((ones, literal_triple, narrow_starts), shape=shape).tocsc()
    return by_triple.indptr.astype(np.int64), by_triple.indices.astype(np.int32, copy=False)


def _starts(counts: list[NDArray[np.uint8]]) -> NDArray[np.int64]:
    return np.cumsum(np.concatenate([np.zeros(1, np.uint8), *counts]), dtype=np.int64)
