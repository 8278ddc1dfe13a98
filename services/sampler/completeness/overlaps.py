"""Gives each part of the text to one source, where chunks overlap or a source is there twice."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ...domain.inference_graphs import NONE
from ..columns import Strings
from ..evidence import LONGEST_SENTENCE, sentences

WORD, WINDOW = 8, 24
"""Bytes. The text is scanned in machine words, three at a time."""
SHORTEST = WINDOW + WORD
"""Bytes. A shorter overlap holds no sentence, and a shorter source can equal another by chance."""
SORTED_BY = 256
"""The leading bytes by which sources are looked up."""
BLOCK = 2**20
"""Machine words scanned at a time."""
_FIELD = re.compile(rb"[^\n:]{1,40}: [^\n]*\n+")
LONGEST_HEADING = 1_000
"""Bytes of lines such as "title: …", which chunkers put before every chunk of a document."""
_FACTORS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9], np.uint64)
"""Odd constants of xxHash."""


def divide(texts: Strings, sources: int) -> dict[str, NDArray[Any]]:
    """For each source, the bytes from `start` to `end` that are its own, and the chunks `before` and `after` it.

    Two chunks are parted where the last sentence of their overlap begins, since the first chunk may have cut it short.
    A source that only repeats another, its `before`, keeps nothing. `shift` is how many bytes later the shared text
    stands in a source than in its `before`.
    """
    lengths = texts.lengths(np.arange(sources))
    start, end = np.zeros(sources, np.int64), lengths.copy()
    before, after = np.full(sources, NONE), np.full(sources, NONE)
    headings, shift = _headings(texts, sources), np.zeros(sources, np.int64)
    for first, second, shared in sorted(_overlaps(texts, lengths, headings), key=lambda overlap: -overlap[2]):
        if before[second] != NONE or start[first] == lengths[first]:
            continue
        before[second], start[second], shift[second] = first, shared, shared - lengths[first]
        if shared < lengths[second] and after[first] == NONE:
            after[first] = second
            start[second] = headings[second] + _last_sentence(_bytes(texts, second, shared)[headings[second] :])
            end[first] -= shared - start[second]
    for source in np.flatnonzero(start < end).tolist():
        if not _bytes(texts, source)[start[source] : end[source]].decode().strip():
            end[source] = start[source]
    return {"start": start, "end": np.maximum(start, end), "before": before, "after": after, "shift": shift}


def _bytes(texts: Strings, source: int, most: int | None = None) -> bytes:
    return texts.packed[texts.starts[source] : texts.starts[source + 1] - 1][:most].tobytes()


def _headings(texts: Strings, sources: int) -> NDArray[np.int64]:
    """For each source, the length of the opening fields that another source has too."""

    def candidates(source: int) -> Iterator[bytes]:
        opening, end = _bytes(texts, source, LONGEST_HEADING), 0
        while field := _FIELD.match(opening, end):
            end = field.end()
            yield opening[:end]

    seen = Counter(hash(heading) for source in range(sources) for heading in candidates(source))
    shared = ((len(each) for each in candidates(source) if seen[hash(each)] > 1) for source in range(sources))
    return np.array([max(lengths, default=0) for lengths in shared], np.int64)


def _last_sentence(overlap: bytes) -> int:
    """Where it begins, or the overlap's end if no sentence begins inside."""
    tail = overlap.decode()[-2 * LONGEST_SENTENCE :]
    found = sentences(tail)
    return len(overlap) - (len(tail[found[-1].start :].encode()) if len(found) > 1 else 0)


def _overlaps(
    texts: Strings, lengths: NDArray[np.int64], headings: NDArray[np.int64]
) -> Iterator[tuple[int, int, int]]:
    """Two sources, and the byte up to which the second repeats the end of the first. Each gives only its longest."""
    heads: list[tuple[bytes, int]] = []
    seen: dict[tuple[int, int], int] = {}
    for source in np.flatnonzero(lengths >= SHORTEST).tolist():
        text = _bytes(texts, source)
        first = seen.setdefault((len(text), hash(text)), source)
        if first != source and _bytes(texts, first) == text:
            yield first, source, len(text)
        else:
            heads.append((text[headings[source] :][:SORTED_BY], source))
    heads.sort()
    open_ends = {source for _, source in heads}
    for place in _places_like_a_head(texts, (texts.starts[:-1] + headings)[lengths - headings >= SHORTEST]):
        first = int(texts.starts.searchsorted(place, "right")) - 1
        rest = texts.packed[place : texts.starts[first + 1] - 1]
        if first not in open_ends or len(rest) < SHORTEST:
            continue
        head = rest[:SORTED_BY].tobytes()
        at = bisect_left(heads, (head, NONE))
        for other, second in heads[at : at + SORTED_BY]:
            if not other.startswith(head):
                break
            shared = int(headings[second]) + len(rest)
            if second != first and shared <= lengths[second] and _bytes(texts, second, shared).endswith(rest.tobytes()):
                open_ends.remove(first)
                yield first, second, shared
                break


def _places_like_a_head(texts: Strings, heads: NDArray[np.int64]) -> Iterator[int]:
    """In rising order, the places in the packed text that may read the same as one of `heads`.

    Only aligned windows are hashed, so each head is entered at all eight of its shifts.
    """
    if not len(heads):
        return
    windows = sliding_window_view(texts.packed, WINDOW)
    shifted = [windows[heads + shift].view("<u8") @ _FACTORS for shift in range(WORD)]
    hashes = [np.unique(each) for each in shifted]
    bits = min(28, (64 * WORD * len(heads)).bit_length())
    cut = np.uint64(64 - bits)
    possible = np.zeros(2**bits, np.bool_)
    possible[np.concatenate(hashes) >> cut] = True
    words = texts.packed[: len(texts.packed) // WORD * WORD].view("<u8")
    for first in range(0, len(words) - 2, BLOCK):
        scanned = sliding_window_view(words[first : first + BLOCK + 2], WINDOW // WORD) @ _FACTORS
        near = np.flatnonzero(possible[scanned >> cut])
        found = [
            WORD * (first + near[own.take(own.searchsorted(scanned[near]), mode="clip") == scanned[near]]) - shift
            for shift, own in enumerate(hashes)
        ]
        places = np.sort(np.concatenate(found))
        yield from places[places >= 0].tolist()
