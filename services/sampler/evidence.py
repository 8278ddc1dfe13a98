"""Ranks the sentences of a claim's sources by how likely each is to settle it, with no model and in any language.

A sentence scores the rarity of the claim's terms that it holds. Sentences are chosen greedily, and a term counts for
less each time that a chosen sentence has it, so that the next one tends to bring the part of the claim still missing.
The weights are round numbers, chosen on English fiction and encyclopaedia text.
"""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

STEM = 5
"""Words that begin with the same letters are mostly forms of one word, in languages that inflect at the end."""
REPEATED = 0.5
"""What is left of a term's weight once a chosen sentence has it."""
NAME = 2.0
SHORT_WORD = 0.3
"""The weights of a name's terms, and of a word of up to three letters, which in most languages is mere grammar."""
NEARBY = 0.15
FADING = 0.8
"""Evidence comes in runs, joined by pronouns and replies that share no term with the claim. So the sentences around a
chosen one gain this part of the best score, fading at this rate with each sentence between."""
LONGEST_SENTENCE = 600
"""Characters. A table or a text with no punctuation is cut at a line or a space."""

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
"""Thai, Lao, Burmese, Khmer, Japanese and Chinese, which put no space between words."""
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
ACCENT = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
_WORD = re.compile(r"(?:[^\W_]|[\u0900-\u0963\u0966-\u0dff])+")
"""With the vowel signs of Indian scripts, which are not letters."""
_CLOSERS = r"""["'’”»」』)\]_*]*"""
_END = re.compile(
    rf"[.!?…]+{_CLOSERS}\s+|[。！？।॥؟۔።։]+{_CLOSERS}\s*|\n\s*\n\s*|\n(?=[ \t]*(?:[-*•#|]|\d+[.)] ))"  # noqa: RUF001
)
_ABBREVIATION = re.compile(r"(?<![\w'’])(?:[^\W\d_]|Mrs?|Ms|Dr|St|Mt|Jr|Sr|Prof|vs)\.\s+")
_OPENERS = "\"'‘“«„(_*"  # noqa: RUF001

Place = tuple[int, int]
"""A start and an exclusive end."""


class Sentence(NamedTuple):
    start: int
    end: int
    terms: frozenset[str]


def terms(text: str) -> frozenset[str]:
    """Stems without case or accents; pairs of characters in scripts that have no spaces."""
    text = text.casefold()
    if text.isascii():
        return frozenset(word[:STEM] for word in set(_WORD.findall(text)))
    text = unicodedata.normalize("NFC", ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    pairs = (run[at : at + 2] for run in _UNSPACED_RUN.findall(text) for at in range(max(1, len(run) - 1)))
    return frozenset(word[:STEM] for word in set(_WORD.findall(_UNSPACED_RUN.sub(" ", text)))).union(pairs)


def count_words(text: str) -> int:
    """Two characters of a script without spaces take about as long to read as one word."""
    return len(_UNSPACED_RUN.sub(" ", text).split()) + sum(map(len, _UNSPACED_RUN.findall(text))) // 2


@lru_cache(maxsize=256)
def sentences(text: str) -> tuple[Sentence, ...]:
    cuts = [0, *(found.end() for found in _END.finditer(text) if _ends_sentence(text, found)), len(text)]
    places = (place for ends in pairwise(cuts) for place in pieces(text, *ends, LONGEST_SENTENCE))
    return tuple(Sentence(start, end, terms(text[start:end])) for start, end in places)


def pieces(text: str, start: int, end: int, longest: int) -> list[Place]:
    """Cut a stretch at the best break in the second half of each piece, and trim the white space."""
    places = []
    while start < end:
        cut = end
        if end - start > longest:
            breaks = (text.rfind(mark, start + longest // 2, start + longest) for mark in ("\n\n", ". ", *"。;\n "))
            cut = next((at + 1 for at in breaks if at >= 0), start + longest)
        if piece := text[start:cut].lstrip():
            places.append((cut - len(piece), cut - len(piece) + len(piece.rstrip())))
        start = cut
    return places


def _ends_sentence(text: str, found: re.Match[str]) -> bool:
    if found[0][0] not in ".!?…" or found[0].count("\n") > 1:
        return True
    if text[found.end() : found.end() + 4].lstrip(_OPENERS)[:1].islower():
        return False
    return not any(_ABBREVIATION.fullmatch(text, max(0, found.start() - back), found.end()) for back in range(1, 5))


def claim_terms(names: str, rest: str) -> dict[str, float]:
    """What to look for, with the weight of each term."""
    short = {term for term in terms(rest) if len(term) <= 3 and term.isalpha() and not _UNSPACED_RUN.match(term)}
    return dict.fromkeys(terms(rest), 1.0) | dict.fromkeys(short, SHORT_WORD) | dict.fromkeys(terms(names), NAME)


def rank(claim: Mapping[str, float], texts: Sequence[str], most: int) -> list[tuple[int, Place]]:
    """The best sentences, best first, each with the number of its text. None if nothing shares a term."""
    found = [(number, sentence) for number, text in enumerate(texts) for sentence in sentences(text)]
    sought = sorted(claim)
    holds = np.array([[term in sentence.terms for term in sought] for _, sentence in found], np.float64)
    if not holds.any():
        return []
    weights = np.log((len(found) + 1) / (holds.sum(axis=0) + 0.5)) * [claim[term] for term in sought]
    text, places = np.array([number for number, _ in found]), np.arange(len(found))
    gain, bonus = NEARBY * (holds @ weights).max(), np.zeros(len(found))
    chosen: list[tuple[int, Place]] = []
    while len(chosen) < most and (scores := holds @ weights + bonus).max() > 0:
        best = int(scores.argmax())
        number, sentence = found[best]
        chosen.append((number, (sentence.start, sentence.end)))
        weights[holds[best] > 0] *= REPEATED
        bonus += gain / len(chosen) * FADING ** np.abs(places - best) * (text == number)
        bonus[best] = -np.inf
    return chosen
