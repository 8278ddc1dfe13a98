"""Names for triples and mentions that last from one version of a graph to the next, and random numbers tied to them."""

import hashlib

import numpy as np
from numpy.typing import NDArray

from ...domain.inference_graphs import NONE
from ..graph import Graph, Rows

Tags = NDArray[np.uint64]


def triple_tags(graph: Graph) -> Tags:
    return graph.derived("triple-tags-1", lambda: {"tags": told_apart(graph.content)})["tags"]


def cited_triple_tags(graph: Graph) -> Tags:
    """For the question whether its sources support a triple: with other sources, it is another claim."""
    return graph.derived("cited-triple-tags-1", lambda: {"tags": told_apart(graph.content + cited_sources(graph))})[
        "tags"
    ]


def mention_tags(graph: Graph) -> Tags:
    return graph.derived("mention-tags-1", lambda: {"tags": told_apart(graph.mention_content)})["tags"]


def uniform(tags: Tags, seed: int) -> NDArray[np.float64]:
    """A number in (0, 1] for each tag: its permanent random number under this seed."""
    salt = np.random.SeedSequence(seed).generate_state(1, np.uint64)
    return ((_scrambled(tags ^ salt) >> np.uint64(11)) + 1.0) / 2.0**53


def reseeded(*seeds: int) -> int:
    """A seed whose random numbers have nothing to do with those of any that it is made from."""
    return int(np.random.SeedSequence((*seeds, len(seeds))).generate_state(1)[0])


def successors(old: Tags, new: Tags) -> Rows:
    """For each old tag, its place among the new ones, or NONE."""
    rows = np.full(len(old), NONE, np.int32)
    if len(new):
        old_order, new_order = np.argsort(old), np.argsort(new)
        found = new_order[np.minimum(new[new_order].searchsorted(old[old_order]), len(new) - 1)]
        rows[old_order] = np.where(new[found] == old[old_order], found, NONE)
    return rows


def cited_sources(graph: Graph) -> Tags:
    """For each triple, a hash of its sources in any order. A source is known by its text, or else by its id."""
    words = graph.words
    names = (words.source_text[row] or words.source_id[row] for row in range(len(graph.by_source.starts) - 1))
    digests = b"".join(hashlib.blake2b(name.encode(), digest_size=8).digest() for name in names)
    hashes = np.append(np.frombuffer(digests, "<u8"), np.uint64(0))  # NONE indexes the last
    cited: Tags = hashes[graph.source]
    np.add.at(cited, graph.citing_triple, hashes[graph.cited_source])
    return cited


def told_apart(content: Tags, by_count: bool = True) -> Tags:
    """Copies of one content are numbered. `by_count` gives all new tags if their count changes: none can be traced."""
    rows = _repeated(content)
    rows = rows[np.argsort(content[rows], kind="stable")]
    firsts, counts = runs(content[rows])
    copy = np.arange(len(rows)) - np.repeat(firsts, counts)
    tags = content.copy()
    tags[rows] ^= _scrambled((np.repeat(counts * by_count, counts) << 32 | copy).astype(np.uint64))
    return tags


def _repeated(content: Tags) -> NDArray[np.intp]:
    """The rows whose content another row has too, in ascending order."""
    ordered, low_bits = np.sort(content), np.uint64((1 << len(content).bit_length()) - 1)
    twice = np.unique(ordered[1:][ordered[1:] == ordered[:-1]])
    suspect = np.zeros(low_bits + np.uint64(1), bool)  # a sieve, several times faster than an argsort of them all
    suspect[twice & low_bits] = True
    rows = np.flatnonzero(suspect[content & low_bits])
    return rows[np.isin(content[rows], twice)]


def runs(ordered: NDArray[np.integer]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Where each run of equal values starts, and its length."""
    changes = np.ones(len(ordered), bool)
    changes[1:] = ordered[1:] != ordered[:-1]
    firsts = np.flatnonzero(changes)
    return firsts, np.diff(firsts, append=len(ordered))


def _scrambled(values: Tags) -> Tags:
    """The output function of SplitMix64: one to one, and every bit in moves every bit out."""
    values = (values ^ values >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ values >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return values ^ values >> np.uint64(31)
