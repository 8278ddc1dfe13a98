"""What names can have in common, as pairs of a name's row and a key. It works on all names at once, for speed."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

TRIGRAM_BITS = 20
"""Trigrams are hashed, so that a query needs no vocabulary. A script has some ten thousand, so few collide."""
STEM = 4
"""Letters. Inflected and derived forms of a word mostly keep this many."""
LONGEST_NAME = 200
"""Characters. A longer name is a sentence or a literal, and is compared by its start."""

_DROPPED = re.compile("[\u0300-\u036f.'\u2019]")
_GAP = re.compile(r"[^\w\n]+|_+")
_IDEOGRAPH = re.compile("[\u3400-\u9fff]")
_ACRONYM = re.compile(r"(?:\w+ )?((?:[^\W\d_]\.?){2,6})")
_MIX = np.uint64(0x9E3779B97F4A7C15)
"""2⁶⁴ over the golden ratio: Knuth's multiplicative hash."""
_SPACE, _BREAK = ord(" "), ord("\n")


class Keys(NamedTuple):
    rows: NDArray[np.integer]
    keys: NDArray[np.integer]

    def where(self, kept: NDArray[np.bool_]) -> "Keys":
        return Keys(self.rows[kept], self.keys[kept])


class Spelling:
    """Names without case, accents and punctuation. Each Chinese character counts as a word."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        text = "\n".join([name[:LONGEST_NAME].replace("\n", " ") for name in names])
        text = _GAP.sub(" ", _DROPPED.sub("", unicodedata.normalize("NFKD", text).casefold()))
        text = " " + _IDEOGRAPH.sub(r" \g<0> ", text).replace("\n", " \n ") + " "
        self._codes = codes = np.frombuffer(text.encode("utf-32-le"), np.uint32)
        self._row = np.cumsum(codes == _BREAK, dtype=np.int32)
        self._is_letter = (codes != _SPACE) & (codes != _BREAK)
        edges = np.flatnonzero(np.diff(self._is_letter)) + 1
        self._starts, self._lengths = edges[::2], edges[1::2] - edges[::2]
        self._word_row = self._row[self._starts]

    def trigrams(self) -> Keys:
        """One around each letter, so the first and last of a word have a space in theirs."""
        at = np.flatnonzero(self._is_letter)
        hashes = np.zeros(len(at), np.uint64)
        for step in (-1, 0, 1):
            hashes = (hashes + self._codes[at + step]) * _MIX
        return Keys(self._row[at], (hashes >> np.uint64(64 - TRIGRAM_BITS)).astype(np.int32))

    def words(self, letters: int = LONGEST_NAME) -> Keys:
        """In order, each hashed by at most this many of its first letters."""
        hashes, going = np.zeros(len(self._starts), np.uint64), np.arange(len(self._starts))
        for place in range(letters):
            if not len(going := going[self._lengths[going] > place]):
                break
            hashes[going] = _mixed(hashes[going] + self._codes[self._starts[going] + place])
        return Keys(self._word_row, hashes)

    def is_number(self) -> NDArray[np.bool_]:
        """For each word, whether it starts or ends with a digit."""
        ends = self._codes[np.stack([self._starts, self._starts + self._lengths - 1])]
        return np.asarray(((ends >= ord("0")) & (ends <= ord("9"))).any(axis=0))

    def acronyms(self) -> tuple[Keys, NDArray[np.bool_]]:
        """Each name that may be an acronym, with the names whose initials spell it; and which names are the former."""
        short = {
            row: found[1].replace(".", "").casefold()
            for row, name in enumerate(self._names)
            if name[-2:].isupper() and (found := _ACRONYM.fullmatch(name)) and found[1].isupper()
        }
        numbers = {letters: number for number, letters in enumerate(dict.fromkeys(short.values()))}
        pairs = [(row, numbers[letters]) for row, letters in short.items()]
        for row, name in enumerate(self._names if short else ()):
            if " " in name and row not in short:
                pairs += [(row, numbers[letters]) for letters in _initials(name) if letters in numbers]
        is_short = np.zeros(len(self._names), bool)
        is_short[list(short)] = True
        return Keys(*np.array(pairs, np.int64).reshape(-1, 2).T), is_short


def bag(words: Keys, size: int) -> NDArray[np.uint64]:
    """For each row, a hash of its words in any order; 0 if it has none."""
    sums = np.zeros(size, np.uint64)
    np.add.at(sums, words.rows, words.keys.astype(np.uint64))
    return sums


def _initials(name: str) -> set[str]:
    """With and without the small words, and with and without a first one such as "The"."""
    words = name[:LONGEST_NAME].replace("-", " ").split()
    every = "".join([word[0] for word in words]).casefold()
    capitals = "".join([word[0] for word in words if word[0].isupper()]).casefold()
    return {every, capitals, capitals[1:], "".join([word[0] for word in words if len(word) > 3]).casefold()}


def _mixed(hashes: NDArray[np.uint64]) -> NDArray[np.uint64]:
    hashes = hashes * _MIX
    return hashes ^ (hashes >> np.uint64(29))
