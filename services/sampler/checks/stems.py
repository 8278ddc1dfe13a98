"""Whether a name occurs in a text, in any language and at hundreds of megabytes a second.

A name occurs if any of its words does, whatever the case, accents and ending. In doubt it does: an alarm must be rare.
"""

import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...domain.kernels import kernel
from ..columns import Strings
from ..evidence import ACCENT, STEM
from .check import Flags, Numbers

SHORTEST_WORD = 3
"""In European scripts. Shorter words are initials or grammar."""
FIRST_JOINING, FIRST_SYLLABIC = 0x590, 0x2E80
"""From Hebrew onwards in Unicode a word may begin inside another. From Chinese onwards two characters make a word."""
BREAK, DIGIT = 1, 2
"""What `_folding` makes of characters that are not letters."""
_ENDINGS = tuple(map(ord, "aeiouys"))
"""Latin letters that inflection replaces. In other alphabets any last letter may go."""
_MULTIPLIER = 0x2545F4914F6CDD1D

Longs = NDArray[np.int64]
Letters = NDArray[np.int32]


class Stems(NamedTuple):
    """Name `n` has `hashes[starts[n]:starts[n + 1]]`. One with none, such as a number, cannot be looked for."""

    starts: Longs
    hashes: Longs

    def without(self, common: "Stems") -> "Stems":
        kept = ~np.isin(self.hashes, common.hashes)
        return Stems(np.append(0, np.cumsum(kept))[self.starts], self.hashes[kept])


def stems_of(names: Strings, count: int) -> Stems:
    if not len(names.packed):
        return Stems(np.zeros(count + 1, np.int64), np.empty(0, np.int64))
    return Stems(*_stems(names.starts, names.packed, _folding()))


def occurring(stems: Stems, names: Numbers, texts: Strings, sources: Numbers) -> Flags:
    """For each pair of a name and a source."""
    order = np.argsort(sources, kind="stable")
    found = np.empty(len(order), np.bool_)
    pairs = names[order].astype(np.int32), sources[order].astype(np.int32)
    found[order] = _search(stems.starts, stems.hashes, *pairs, texts.starts, texts.packed, _folding())
    return found


@cache
def _folding() -> Letters:
    """For each character of the first plane, up to three plain ones, and then zeros. An accent has none."""
    table = np.zeros((0x10000, 3), np.int32)
    table[:, 0] = np.arange(0x10000)
    for code in (*range(0x3400), *range(0xF900, 0x10000)):
        plain = ACCENT.sub("", unicodedata.normalize("NFKD", chr(code).upper().casefold())).lower()
        kinds = [(char, unicodedata.category(char)) for char in unicodedata.normalize("NFC", plain)[:3]]
        codes = [ord(char) if kind[0] in "LM" else DIGIT if kind == "Nd" else BREAK for char, kind in kinds]
        table[code] = [*codes, 0, 0, 0][:3] if chr(code) != "\N{SOFT HYPHEN}" else 0
    return table


@kernel
def _fold(packed: NDArray[np.uint8], at: int, end: int, folding: Letters, letters: Letters) -> int:
    """Decode UTF-8 into `letters`, with a BREAK wherever the kind of script changes and at the end."""
    size = last = 0
    while at < end:
        code = np.int64(packed[at])
        more = 0 if code < 0x80 else 1 if code < 0xE0 else 2 if code < 0xF0 else 3
        if more:
            code &= 0x3F >> more
            for step in range(1, more + 1):
                code = code << 6 | packed[at + step] & 0x3F
        at += more + 1
        for part in range(3 if more else 1):
            letter = folding[code, part] if code < 0x10000 else BREAK * (part == 0)
            if not letter:
                break
            if (letter >= FIRST_JOINING) != (last >= FIRST_JOINING):
                letters[size] = BREAK
                size += 1
            letters[size] = last = letter
            size += 1
    letters[size] = BREAK
    return size + 1


@kernel
def _buffer(starts: Longs) -> Letters:
    longest = 0
    for row in range(len(starts) - 1):
        longest = max(longest, starts[row + 1] - starts[row])
    return np.empty(3 * longest + 2, np.int32)


@kernel
def _stems(starts: Longs, packed: NDArray[np.uint8], folding: Letters) -> tuple[Longs, Longs]:
    letters, firsts = _buffer(starts), np.zeros(len(starts), np.int64)
    hashes, count = np.empty(len(packed), np.int64), 0  # only the pages that are written take memory
    for name in range(len(starts) - 1):
        first, has_digit = 0, False
        for at in range(_fold(packed, starts[name], starts[name + 1] - 1, folding, letters)):
            has_digit |= letters[at] == DIGIT
            if letters[at] != BREAK:
                continue
            length, pieces = at - first, 1
            if letters[first] >= FIRST_SYLLABIC:
                length, pieces = min(2, length), max(1, length - 1)
            elif has_digit or length < (SHORTEST_WORD if letters[first] < FIRST_JOINING else 2):
                pieces = 0
            elif length > SHORTEST_WORD and (letters[at - 1] > 0x24F or letters[at - 1] in _ENDINGS):
                length -= 1
            for piece in range(first, first + pieces):
                state = 0
                for letter in letters[piece : piece + min(length, STEM)]:
                    state = (state + letter) * _MULTIPLIER
                hashes[count] = state | 1
                count += 1
            first, has_digit = at + 1, False
        firsts[name + 1] = count
    return firsts, hashes[:count].copy()


@kernel
def _slot(table: Longs, mask: int, stem: int) -> int:
    slot = stem >> 32 & mask
    while table[slot] and table[slot] != stem:
        slot = slot + 1 & mask
    return slot


@kernel
def _search(
    firsts: Longs,
    hashes: Longs,
    names: Letters,
    sources: Letters,
    starts: Longs,
    packed: NDArray[np.uint8],
    folding: Letters,
) -> Flags:
    """Each source is read once, and the beginnings of its words are looked up among the stems wanted of it."""
    found, letters = np.zeros(len(names), np.bool_), _buffer(starts)
    table, met = np.zeros(0, np.int64), np.zeros(0, np.bool_)
    end = 0
    while end < len(names):
        first, source, wanted, slots = end, sources[end], 0, 256
        while end < len(names) and sources[end] == source:
            wanted += firsts[names[end] + 1] - firsts[names[end]]
            end += 1
        while slots < 8 * wanted:
            slots *= 2
        if slots > len(table):
            table, met = np.zeros(slots, np.int64), np.zeros(slots, np.bool_)
        for slot in range(slots):
            table[slot], met[slot] = 0, False
        for pair in range(first, end):
            for at in range(firsts[names[pair]], firsts[names[pair] + 1]):
                table[_slot(table, slots - 1, hashes[at])] = hashes[at]
        previous = BREAK
        for at in range(_fold(packed, starts[source], starts[source + 1] - 1, folding, letters)):
            if letters[at] >= FIRST_JOINING or (previous <= DIGIT and letters[at] > DIGIT):
                state = 0
                for length in range(1, 3 if letters[at] >= FIRST_SYLLABIC else STEM + 1):
                    if letters[at + length - 1] == BREAK:
                        break
                    state = (state + letters[at + length - 1]) * _MULTIPLIER
                    if length >= SHORTEST_WORD or letters[at] >= FIRST_JOINING:
                        met[_slot(table, slots - 1, state | 1)] = True
            previous = letters[at]
        for pair in range(first, end):
            for at in range(firsts[names[pair]], firsts[names[pair] + 1]):
                found[pair] |= met[_slot(table, slots - 1, hashes[at])]
    return found
