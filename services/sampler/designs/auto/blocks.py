"""A fixed partition of the triples into blocks: small sets that are cheaper to judge together than apart."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....domain.kernels import tiered_kernel
from ...graph import Graph, Groups, Rows

LARGEST_BLOCK = 12
"""A draw predicts every triple of each nominated block, so larger blocks slow it, and seldom is more worth taking."""
LARGEST_PASSAGE_BLOCK = 32
"""Once a long passage has been read its claims are cheap, so more of them are worth taking together."""

Tie = Literal["subject", "source", "passage", "nothing"]
"""What the triples of one block share. A `passage` is a source that has to be read."""
Joins = Literal["sourced", "direct", "certain", "all"]
"""The rule instances whose triples are kept together: `direct` ones are certain and have no linking premise,
and `sourced` ones also stay within one source."""


class Blocks(NamedTuple):
    """Block `b` holds `members[starts[b]:starts[b + 1]]`."""

    starts: Rows
    members: Rows
    block: Rows
    """For each triple."""
    ruled: NDArray[np.bool_]
    """For each block, whether a rule joined some of it."""

    def around(self, triple: int) -> list[int]:
        """The members of a triple's block."""
        block = self.block.item(triple)
        members: list[int] = self.members[self.starts.item(block) : self.starts.item(block + 1)].tolist()
        return members


def partition(graph: Graph, tie: Tie, joins: Joins) -> Blocks:
    return Blocks(**graph.derived(f"blocks-1-{tie}-{joins}", lambda: _partition(graph, tie, joins)._asdict()))


def usable_instances(graph: Graph, joins: Joins) -> NDArray[np.bool_]:
    grounding = graph.grounding
    usable = grounding.certain[grounding.rule] | (joins == "all")
    if joins in ("direct", "sourced"):
        usable &= np.diff(grounding.link_starts) == 0
    if joins == "sourced" and len(usable):
        sources, starts = graph.source[grounding.literal_triple], grounding.literal_starts[:-1]
        usable &= np.minimum.reduceat(sources, starts) == np.maximum.reduceat(sources, starts)
    return np.asarray(usable)


def _partition(graph: Graph, tie: Tie, joins: Joins) -> Blocks:
    grounding, usable = graph.grounding, usable_instances(graph, joins)
    groups = graph.by_source if tie in ("source", "passage") else graph.by_subject
    if tie == "nothing":
        groups = Groups(groups.starts[:1], groups.members)
    ring, size = _join(graph.population.triples, usable, grounding.literal_starts, grounding.literal_triple)
    largest = LARGEST_PASSAGE_BLOCK if tie == "passage" else LARGEST_BLOCK
    return Blocks(*_pack(ring, size, groups.starts, groups.members, largest))


@tiered_kernel()
def _join(
    triples: int, usable: NDArray[np.bool_], literal_starts: NDArray[np.int64], literal_triple: Rows
) -> tuple[Rows, NDArray[np.uint8]]:
    """Merge the triples of each instance while they fit a block. Each merged set is a circular linked list, or
    ring: returns each triple's successor in its ring, and the ring's size."""
    ring = np.arange(triples, dtype=np.int32)
    leader = ring.copy()
    size = np.ones(triples, np.uint8)
    for instance in range(len(usable)):
        if not usable[instance]:
            continue
        first, end = literal_starts[instance], literal_starts[instance + 1]
        total = 0
        for at in range(first, end):
            counted = False
            for before in range(first, at):
                counted |= leader[literal_triple[before]] == leader[literal_triple[at]]
            if not counted:
                total += int(size[leader[literal_triple[at]]])
        if total > LARGEST_BLOCK:
            continue
        kept = leader[literal_triple[first]]
        for at in range(first + 1, end):
            member = merged = leader[literal_triple[at]]
            if merged != kept:
                while leader[member] != kept:
                    leader[member] = kept
                    member = ring[member]
                ring[kept], ring[merged] = ring[merged], ring[kept]
        size[kept] = total
    for triple in range(triples):
        size[triple] = size[leader[triple]]
    return ring, size


@tiered_kernel()
def _pack(
    ring: Rows, size: NDArray[np.uint8], group_starts: NDArray[np.int64], group_members: Rows, largest: int
) -> tuple[Rows, Rows, Rows, NDArray[np.bool_]]:
    """Cut each group into blocks of nearly one size, keeping rings whole. A ring outside all groups is a block."""
    triples, groups = len(ring), len(group_starts) - 1
    starts, members = np.empty(triples + 1, np.int32), np.empty(triples, np.int32)
    block, ruled = np.full(triples, -1, np.int32), np.zeros(triples, np.bool_)
    blocks = placed = 0
    for group in range(groups + 1):
        first, end = (group_starts[group], group_starts[group + 1]) if group < groups else (0, triples)
        pieces = max(1, (end - first + largest - 1) // largest)
        full = (end - first + pieces - 1) // pieces if group < groups else 1
        filled = full
        for at in range(first, end):
            triple = group_members[at] if group < groups else at
            if block[triple] >= 0:
                continue
            if filled >= full or filled + size[triple] > largest:
                starts[blocks] = placed
                blocks += 1
                filled = 0
            ruled[blocks - 1] |= size[triple] > 1
            while block[triple] < 0:
                block[triple] = blocks - 1
                members[placed] = triple
                placed += 1
                filled += 1
                triple = ring[triple]
    starts[blocks] = placed
    return starts[: blocks + 1], members, block, ruled[:blocks]
