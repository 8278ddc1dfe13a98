"""Builds the index of a graph's entities: a sparse matrix of entities by the keys that two of them might share."""

import re
from enum import IntEnum
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ...domain.inference_graphs import NONE
from ..graph import Graph
from ..names import readable
from .spelling import STEM, TRIGRAM_BITS, Keys, Spelling, bag

if TYPE_CHECKING:
    from scipy.sparse import csr_array

ALIASES = 4
"""The mentions of an entity whose wordings count as its names."""
MOST_KEYS = 64
"""Of an entity's sources, places and neighbours. A hub's further ones would cost time and say little."""
NEAR = 120
"""Characters, or about a sentence. A second name for a thing often stands beside the first."""

_NO_TYPE = ("", "unknown", "other")
_CODE = re.compile(r"\S*\d\S*")
_POSSESSIVE = re.compile(r"\w['\u2019][sS]? \w")


class Channel(IntEnum):
    """A kind of key. Trigrams come first, so that their hashes are their columns."""

    TRIGRAM = 0
    WORD = 1
    STEM = 2
    WORDING = 3
    """A whole name or alias, in any order of words."""
    ENDS = 4
    """The first and last words together, which are rare even where each is common."""
    ACRONYM = 5
    SOURCE = 6
    PLACE = 7
    NEIGHBOUR = 8


def entity_names(graph: Graph) -> list[str]:
    """As `Graph.entity_label` gives them, for all entities at once."""
    names = [readable(name) if "://" in name else name for name in graph.words.entity_name.all()]
    labels = graph.words.entity_label.all()
    return [label or name for label, name in zip(labels, names, strict=True)] if labels else names


def build_index(graph: Graph) -> dict[str, NDArray[Any]]:
    """A key weighs its inverse document frequency, and the product of two rows is a cosine in each channel."""
    from scipy.sparse import hstack

    names = entity_names(graph)
    size, (owners, aliases) = len(names), _aliases(graph)
    for owner, alias in zip(owners.tolist(), aliases, strict=True):
        if _CODE.fullmatch(names[owner]):  # such as Q42, which says nothing of the thing
            names[owner] = alias
    spelling = Spelling(names)
    words, (acronyms, is_acronym) = spelling.words(), spelling.acronyms()
    first, last = np.zeros(size, np.uint64), np.zeros(size, np.uint64)
    first[words.rows[::-1]], last[words.rows] = words.keys[::-1], words.keys
    every, wordings = np.arange(size), np.append(bag(words, size), bag(Spelling(aliases).words(), len(aliases)))
    blocks = [
        _matrix(spelling.trigrams(), size, 1 << TRIGRAM_BITS),
        _matrix(words, size),
        _matrix(spelling.words(STEM), size),
        _matrix(Keys(np.append(every, owners), wordings).where(wordings != 0), size),
        _matrix(Keys(every, first + last).where(first != last), size),
        _matrix(acronyms, size),
        *(_first_keys(_matrix(keys(graph), size)) for keys in (_sources, _places, _neighbours)),
    ]
    masses = np.column_stack([_weigh(block) for block in blocks])
    by_entity = hstack(blocks, format="csr")
    types = dict.fromkeys(_NO_TYPE, NONE)
    kinds = [types.setdefault(name.casefold(), len(types)) for name in graph.words.entity_type.all()]
    ends = Keys(np.append(graph.subject, graph.object), np.tile(np.arange(len(graph.subject)), 2))
    return {
        **_parts("by_entity", by_entity),
        **_parts("by_key", by_entity.T.tocsr()),
        **_parts("triples", _first_keys(_matrix(ends, size, max(1, len(graph.subject))))),
        "channel_starts": np.cumsum([0, *(block.shape[1] for block in blocks)]),
        "masses": masses,
        "last_word": last,
        "numbers": bag(words.where(spelling.is_number()), size),
        "is_acronym": is_acronym,
        "is_possessive": np.array(
            [("'" in name or "\u2019" in name) and bool(_POSSESSIVE.search(name)) for name in names]
        ),
        "type": np.array(kinds or [NONE] * size, np.int32),
    }


def _aliases(graph: Graph) -> tuple[NDArray[np.int32], list[str]]:
    """The wordings of each entity's first few mentions, with the entity of each."""
    starts, members = graph.by_entity
    chosen = members[np.arange(len(members)) - starts[graph.mention_entity[members]] < ALIASES]
    chosen = chosen[graph.words.surface.lengths(chosen) > 0]
    return graph.mention_entity[chosen], [graph.words.surface[mention] for mention in chosen.tolist()]


def _sources(graph: Graph) -> Keys:
    cited = graph.citing_triple
    entities = (graph.mention_entity, graph.subject, graph.object, graph.subject[cited], graph.object[cited])
    sources = np.concatenate((graph.mention_source, *[graph.source] * 2, *[graph.cited_source] * 2))
    return Keys(np.concatenate(entities), sources).where(sources != NONE)


def _places(graph: Graph) -> Keys:
    """Stretches of text, cut twice so that two mentions near a cut still share one."""
    placed = np.flatnonzero((graph.mention_start != NONE) & (graph.mention_source != NONE))
    start, source = graph.mention_start[placed].astype(np.int64), graph.mention_source[placed].astype(np.int64) << 32
    stretches = np.append(source + 2 * (start // NEAR), source + 2 * ((start + NEAR // 2) // NEAR) + 1)
    return Keys(np.tile(graph.mention_entity[placed], 2), stretches)


def _neighbours(graph: Graph) -> Keys:
    return Keys(np.append(graph.subject, graph.object), np.append(graph.object, graph.subject))


def _matrix(pairs: Keys, size: int, width: int | None = None) -> "csr_array":
    """Without a `width`, the keys are numbered first."""
    from scipy.sparse import csr_array

    rows, columns = pairs
    if width is None:
        distinct, columns = np.unique(columns, return_inverse=True)
        width = max(1, len(distinct))
    places = rows.astype(np.int32), columns.astype(np.int32)
    return csr_array((np.ones(len(rows), np.float32), places), shape=(size, width))


def _first_keys(matrix: "csr_array") -> "csr_array":
    matrix.data[np.arange(matrix.nnz) - np.repeat(matrix.indptr[:-1], np.diff(matrix.indptr)) >= MOST_KEYS] = 0
    matrix.eliminate_zeros()
    return matrix


def _weigh(matrix: "csr_array") -> NDArray[np.float32]:
    """Give each row a length of 1, in place. Returns the total weight of each row's keys."""
    holders = np.bincount(matrix.indices, minlength=matrix.shape[1])
    matrix.data = np.log1p(matrix.shape[0] / np.maximum(1, holders)).astype(np.float32)[matrix.indices]
    masses: NDArray[np.float32] = matrix.sum(axis=1)
    matrix.data = np.sqrt(matrix.data / np.repeat(masses, np.diff(matrix.indptr)))
    return masses


def _parts(name: str, matrix: "csr_array") -> dict[str, NDArray[Any]]:
    return {f"{name}_{part}": getattr(matrix, part) for part in ("data", "indices", "indptr")}
