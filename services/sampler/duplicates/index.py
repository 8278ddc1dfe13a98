"""Asks the index of a graph's entities: for an entity's candidates, for the likeliest pairs, and for a typed name."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...domain.duplicates import CANDIDATES
from ...domain.inference_graphs import NONE
from ..graph import Graph
from .chances import PRIOR, SIGNS, Floats
from .indexing import Channel, build_index
from .spelling import Spelling

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Rows = NDArray[np.integer]

SHORTLIST = 40
"""For each entity, those that share most with it are compared in full."""
COMMON = 300
"""A key that more entities hold finds no candidates, though it still counts when two are compared."""
SMALL = 5_000
"""Up to this many entities, the candidates of all are worked out at once, which takes about a second."""
PAIRS_EACH, FEWEST_PAIRS = 15, 1_000_000
"""The search of a whole graph follows its rarest keys to this many pairs for each entity, or in all if that is more."""
PAIRS_COMPARED = 50_000
"""Of those, the ones that share most are compared in full."""
BLOCK = 20_000
"""Rows that are multiplied at a time, to bound memory."""
LEAST_MATCH = 0.4
"""A name is found if it holds this much of what was typed, which allows for a slip in a short word."""

_CONTEXT_WEIGHT = 0.3
"""On the shortlist, shared sources, places and neighbours count for less than a shared name."""
_VERSION = "entity-index-1"


class Candidates(NamedTuple):
    """A row for each entity asked about, with the likeliest first."""

    others: NDArray[np.int32]
    """NONE where there are fewer."""
    signs: Floats
    """Shape (entities, CANDIDATES, len(SIGNS))."""


class EntityIndex:
    """Built when it is first needed, and kept beside the graph."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._arrays = arrays = graph.derived(_VERSION, lambda: build_index(graph))
        self.size, self._starts = len(arrays["masses"]), arrays["channel_starts"]
        self._by_entity = self._matrix("by_entity", self._starts[-1])
        self._by_key = self._matrix("by_key", self.size)

    def candidates(self, entities: Rows) -> Candidates:
        """They depend on the graph alone, so that what an audit counts does not change as it goes."""
        if self.size > SMALL:
            return self._candidates(entities)
        stored = self._graph.derived(f"{_VERSION}-candidates", lambda: self._candidates(np.arange(self.size))._asdict())
        return Candidates(stored["others"][entities], stored["signs"][entities])

    def likely_pairs(self) -> tuple[Rows, Rows, Floats]:
        """Two entities and their signs, for the pairs of the whole graph whose names are most alike."""
        holders = np.diff(self._by_key.indptr[: self._starts[Channel.SOURCE] + 1])
        counts = np.bincount(holders[holders <= COMMON], minlength=COMMON + 1) * np.arange(COMMON + 1) ** 2
        common = max(2, int(np.searchsorted(np.cumsum(counts), max(FEWEST_PAIRS, PAIRS_EACH * self.size))) - 1)
        best = np.empty((3, 0))
        for start in range(0, self.size, BLOCK):
            entities = np.arange(start, min(self.size, start + BLOCK))
            row, other, shared = self._sharing(entities, common, context=0.0)
            best = np.hstack([best, np.stack([entities[row], other, shared])[:, entities[row] < other]])
            if best.shape[1] > PAIRS_COMPARED:
                best = best[:, np.argpartition(-best[2], PAIRS_COMPARED)[:PAIRS_COMPARED]]
        first, second = best[:2].astype(np.int64)
        return first, second, self.signs(first, second)

    def search(self, typed: str, limit: int) -> list[int]:
        """The entities whose names hold most of what was typed, and among equals the shortest."""
        trigrams = np.unique(Spelling([typed]).trigrams().keys)
        holding = self._by_key[trigrams]
        held = np.bincount(holding.indices, minlength=self.size) / max(1, len(trigrams))
        found = np.flatnonzero(held >= LEAST_MATCH)
        order = np.lexsort((self._arrays["masses"][found, Channel.TRIGRAM], -held[found]))
        return list(found[order[:limit]].tolist())

    def triples(self, entity: int) -> list[int]:
        """Some of those that name the entity at either end."""
        start, end = self._arrays["triples_indptr"][entity : entity + 2]
        return list(self._arrays["triples_indices"][start:end].tolist())

    def signs(self, first: Rows, second: Rows) -> Floats:
        """A row for each pair, in the order of `SIGNS`."""
        blocks = [self._signs(first[at : at + BLOCK], second[at : at + BLOCK]) for at in range(0, len(first), BLOCK)]
        return np.concatenate([np.empty((0, len(SIGNS)), np.float32), *blocks])

    def _candidates(self, entities: Rows) -> Candidates:
        row, other, shared = self._sharing(entities, COMMON, _CONTEXT_WEIGHT)
        kept, _ = _best_of_each(row, shared, SHORTLIST)
        row, other = row[kept], other[kept]
        signs = self.signs(entities[row], other)
        kept, place = _best_of_each(row, signs @ PRIOR, CANDIDATES)
        shape = len(entities), CANDIDATES
        found = Candidates(np.full(shape, NONE, np.int32), np.zeros((*shape, len(SIGNS)), np.float32))
        found.others[row[kept], place], found.signs[row[kept], place] = other[kept], signs[kept]
        return found

    def _sharing(self, entities: Rows, common: int, context: float) -> tuple[Rows, Rows, Floats]:
        """For each pair that shares a rare key: the place in `entities`, the other entity, and how much they share."""
        own = self._by_entity[entities]
        weights = np.where(own.indices < self._starts[Channel.SOURCE], 1.0, context)
        own.data = (own.data * weights * (self._holders(own.indices) <= common)).astype(np.float32)
        own.eliminate_zeros()
        shared = (own @ self._by_key).tocoo()
        apart = entities[shared.row] != shared.col
        return shared.row[apart], shared.col[apart], shared.data[apart]

    def _signs(self, first: Rows, second: Rows) -> Floats:
        shared = self._by_entity[first].multiply(self._by_entity[second]).tocoo()
        channel = np.searchsorted(self._starts, shared.col, side="right") - 1
        cells = np.bincount(shared.row * len(Channel) + channel, shared.data, len(first) * len(Channel))
        cosine, both = cells.reshape(-1, len(Channel)).T, np.stack([first, second])
        masses = self._arrays["masses"][both].T
        # The part of the shorter name that the longer one holds.
        held = cosine * np.sqrt(masses.max(axis=2) / np.maximum(masses.min(axis=2), 1e-9))
        rarest, in_words = np.full(len(first), np.inf), channel == Channel.WORD
        np.minimum.at(rarest, shared.row[in_words], self._holders(shared.col[in_words]))
        last, numbers, acronym, possessive, kind = (
            self._arrays[name][both] for name in ("last_word", "numbers", "is_acronym", "is_possessive", "type")
        )
        same_wording, typed = cosine[Channel.WORDING] > 0, (kind != NONE).all(axis=0)
        signs: dict[str, Any] = {
            "any pair": np.ones(len(first)),
            "spelling": cosine[Channel.TRIGRAM],
            "stems": cosine[Channel.STEM],
            "one name holds the other": held[Channel.WORD] ** 2,
            "each has a word of its own": (held[Channel.STEM] > 0) & (held[Channel.STEM] < 0.999),
            "others share those words": np.log(np.where(np.isinf(rarest) | same_wording, 2, rarest) - 1),
            "same wording": same_wording,
            "same last word": (last[0] == last[1]) & (last[0] != 0),
            "acronym": (cosine[Channel.ACRONYM] > 0) & acronym.any(axis=0),
            "different numbers": (numbers[0] != numbers[1]) * (numbers != 0).mean(axis=0) ** 2,
            "one is a possessive": (possessive[0] != possessive[1]) & ~same_wording,
            "a shared source": cosine[Channel.SOURCE] > 0,
            "sources": cosine[Channel.SOURCE],
            "near in the text": cosine[Channel.PLACE] > 0,
            "neighbours": cosine[Channel.NEIGHBOUR],
            "same type": typed & (kind[0] == kind[1]),
            "different types": typed & (kind[0] != kind[1]),
        }
        return np.column_stack([signs[name] for name in SIGNS]).astype(np.float32)

    def _holders(self, keys: Rows) -> Rows:
        starts: Rows = self._by_key.indptr
        return starts[keys + 1] - starts[keys]

    def _matrix(self, name: str, width: int) -> "csr_array":
        from scipy.sparse import csr_array

        data, indices, starts = (self._arrays[f"{name}_{part}"] for part in ("data", "indices", "indptr"))
        return csr_array((data, indices, starts), shape=(len(starts) - 1, width))


def _best_of_each(rows: Rows, scores: Floats, most: int) -> tuple[Rows, Rows]:
    """Where each row's highest scores are, and the rank of each within its row."""
    order = np.lexsort((-scores, rows))
    ranks = np.arange(len(order)) - np.searchsorted(rows[order], rows[order])
    return order[ranks < most], ranks[ranks < most]
