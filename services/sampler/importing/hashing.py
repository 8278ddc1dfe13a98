"""Hashes that stay the same in every release, which DuckDB's do not, and the numbering of equal strings."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...domain.inference_graphs import NONE
from ...domain.kernels import kernel, tiered_kernel
from ..columns import Strings

Hashes = NDArray[np.uint64]
_BLOCK = 256
FEW_STRINGS = 50_000
"""Up to here a dictionary numbers strings in less time than it takes to load the kernel."""
FEW_BYTES = 500_000
"""The same for hashing in Python."""


def string_hashes(strings: Strings, count: int) -> Hashes:
    """Zero for an empty string."""
    hashes = np.zeros(count, np.uint64)
    if len(strings.packed):
        _fnv(strings.starts, strings.packed, hashes)
    return hashes


def number_strings(
    lengths: NDArray[np.int32], packed: NDArray[np.uint8], known: int
) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
    """Equal strings get one number, in order of first appearance. Also gives where each first appears.

    One byte follows each string in `packed`. NONE is for an empty string, and for one that the first `known` lack.
    """
    codes, is_new = np.full(len(lengths), NONE, np.int32), np.zeros(len(lengths), np.bool_)
    if len(lengths) > FEW_STRINGS and len(packed):
        _number(
            lengths, packed, known, codes, is_new, np.zeros(known + known // 3 + 1, np.int64), np.empty(known, np.int64)
        )
        return codes, is_new
    numbers: dict[bytes, int] = {}
    text, start = packed.tobytes(), 0
    for row, length in enumerate(lengths.tolist() if text else ()):
        string, start = text[start : start + length], start + length + 1
        if string and row < known and string not in numbers:
            numbers[string], is_new[row] = len(numbers), True
        codes[row] = numbers.get(string, NONE)
    return codes, is_new


def mix(state: Hashes, more: NDArray[np.unsignedinteger[Any]]) -> None:
    """Fold `more` into each hash, in a way that depends on the order. The multiplier is SplitMix64's."""
    state *= np.uint64(0xBF58476D1CE4E5B9)
    state ^= state >> np.uint64(31)
    state += more


@kernel
def _number(
    lengths: NDArray[np.int32],
    packed: NDArray[np.uint8],
    known: int,
    codes: NDArray[np.int32],
    is_new: NDArray[np.bool_],
    slots: NDArray[np.int64],
    spans: NDArray[np.int64],
) -> int:
    """A hash table with linear probing. A slot holds 31 bits of the hash above the string's number plus one.

    `spans` holds each numbered string's start above 25 bits of length. A block's slots are first all read, so that the
    waits for memory overlap; their sum is returned only so that the compiler keeps those reads.
    """
    tags, places = np.empty(_BLOCK, np.int64), np.empty(_BLOCK, np.int64)
    count, end, fetched = 0, -1, 0
    for first in range(0, len(lengths), _BLOCK):
        size = min(_BLOCK, len(lengths) - first)
        for each in range(size):
            places[each], end, state = end + 1, end + 1 + lengths[first + each], 0
            for place in range(places[each], end):
                state = (state ^ (state >> 29) ^ packed[place]) * 0x2545F4914F6CDD1D
            tags[each] = (state >> 33) & 0x7FFFFFFF
        for each in range(size):
            fetched += slots[tags[each] * len(slots) >> 31]
        for each in range(size):
            row, tag, start = first + each, tags[each], places[each]
            slot = tag * len(slots) >> 31
            while lengths[row] and slots[slot]:
                code = (slots[slot] & 0xFFFFFFFF) - 1
                if slots[slot] >> 32 == tag and _same(packed, spans[code], start, lengths[row]):
                    codes[row] = code
                    break
                slot = slot + 1 if slot + 1 < len(slots) else 0
            if lengths[row] and not slots[slot] and row < known:
                codes[row], is_new[row], spans[count] = count, True, start << 25 | lengths[row]
                count += 1
                slots[slot] = tag << 32 | count
    return fetched


@kernel
def _same(packed: NDArray[np.uint8], span: int, start: int, length: int) -> bool:
    same = 0
    while span & 0x1FFFFFF == length and same < length and packed[(span >> 25) + same] == packed[start + same]:
        same += 1
    return same == length


@tiered_kernel(FEW_BYTES)
def _fnv(starts: NDArray[np.int64], packed: NDArray[np.uint8], hashes: Hashes) -> None:
    """FNV-1a, 64 bits."""
    for row in range(len(hashes)):
        state = np.uint64(0xCBF29CE484222325)
        for place in range(starts[row], starts[row + 1] - 1):
            state = (state ^ np.uint64(packed[place])) * np.uint64(0x100000001B3)
            hashes[row] = state
