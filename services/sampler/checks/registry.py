"""The checks, and their results for a graph, which are stored beside it."""

import zlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...domain.inference_graphs import NONE
from ..graph import Graph
from .check import Check, Flags, Found, NotApplicable, Numbers, degrees
from .duplicates import LIKELY_DUPLICATES
from .sources import ABSENT_NAMES, NAMED_ELSEWHERE
from .structure import ISOLATED_NODES, MISSING_NODES, RULE_BREACHES, SELF_LOOPS
from .wording import PLACEHOLDERS, PREDICATE_SPELLINGS

CHECKS = (
    ABSENT_NAMES,
    RULE_BREACHES,
    MISSING_NODES,
    PLACEHOLDERS,
    SELF_LOOPS,
    NAMED_ELSEWHERE,
    LIKELY_DUPLICATES,
    PREDICATE_SPELLINGS,
    ISOLATED_NODES,
)
"""The gravest first."""
VERSION = 1
"""Of the stored results. Raise it when a check changes what it finds."""
QUICK_ROWS, QUICK_BYTES = 25_000, 5_000_000
"""Up to this many triples and entities, and this much text, checking takes too little time to be put off."""

_DOUBTING = [check for check in CHECKS if check.doubts_triples]
_OTHERS = [check for check in CHECKS if not check.doubts_triples]


class Result(NamedTuple):
    check: Check
    rows: Numbers
    details: Numbers
    """As in `Found`, with the rows that touch the most triples first."""
    triples: Numbers
    """Those that are touched, in order."""
    obstacle: str
    """Why the check does not apply; empty if it does."""


def results(graph: Graph) -> list[Result]:
    found = {result.check.name: result for group in (_DOUBTING, _OTHERS) for result in _results(graph, group)}
    return [found[check.name] for check in CHECKS]


def doubts(graph: Graph) -> list[Result]:
    """The results that put triples in doubt."""
    return _results(graph, _DOUBTING)


def at_hand(graph: Graph, most_rows: int = QUICK_ROWS) -> bool:
    """Whether the results can be had without a wait."""
    rows = max(graph.population.triples, len(graph.by_subject.starts))
    if rows <= most_rows and len(graph.words.source_text.packed) <= QUICK_BYTES:
        return True
    return all((graph.folder / "derived" / stored_name(group)).exists() for group in (_DOUBTING, _OTHERS))


def stored_name(checks: Sequence[Check] = CHECKS) -> str:
    return f"checks-{VERSION}-{zlib.crc32(' '.join(check.name for check in checks).encode()):08x}"


def _results(graph: Graph, checks: Sequence[Check]) -> list[Result]:
    stored = graph.derived(stored_name(checks), lambda: _run(graph, checks))
    found = np.split(stored["found"], stored["found_ends"][:-1], axis=1)
    triples = np.split(stored["triples"], stored["triple_ends"][:-1])
    parts = zip(checks, found, triples, stored["obstacles"].tolist(), strict=True)
    return [Result(check, rows, details, touched, obstacle) for check, (rows, details), touched, obstacle in parts]


def _run(graph: Graph, checks: Sequence[Check]) -> Mapping[str, NDArray[Any]]:
    found, triples, obstacles = [], [], []
    for check in checks:
        try:
            (rows, details), obstacle = check.find(graph), ""
        except NotApplicable as reason:
            (rows, details), obstacle = Found(np.empty(0, np.int32)), str(reason)
        order, touched = _reach(graph, check, rows)
        found.append(np.array([rows, np.full(len(rows), NONE) if details is None else details], np.int32)[:, order])
        triples.append(touched.astype(np.int32))
        obstacles.append(obstacle)
    return {
        "found": np.concatenate(found, axis=1),
        "found_ends": np.cumsum([each.shape[1] for each in found]),
        "triples": np.concatenate(triples),
        "triple_ends": np.cumsum([len(each) for each in triples]),
        "obstacles": np.array(obstacles),
    }


def _reach(graph: Graph, check: Check, rows: Numbers) -> tuple[Numbers, Numbers]:
    """The order of the rows by how many triples each touches, and those triples."""
    if check.counts == "triple" or not len(rows):
        return np.arange(len(rows)), np.sort(rows)
    sizes = degrees(graph) if check.counts == "entity" else np.bincount(graph.predicate)
    faulty: Flags = np.zeros(len(sizes), np.bool_)
    faulty[rows] = True
    touched = faulty[graph.subject] | faulty[graph.object] if check.counts == "entity" else faulty[graph.predicate]
    return np.argsort(-sizes[rows], kind="stable"), np.flatnonzero(touched)
