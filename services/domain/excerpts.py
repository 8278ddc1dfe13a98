"""A task's evidence as plain text, for places that cannot fold a passage, and a judge's quote as evidence."""

import re
from dataclasses import replace
from itertools import pairwise

from .cards import MentionCard, Passage, Span, TripleCard

SHORT = 500
"""Characters. A passage up to this long is quicker to read whole than in pieces."""
AROUND_NAMES = 200
"""Characters shown on each side of a name, in a passage with no evidence marked."""
SHORTEST_QUOTE = 8
LONGEST_QUOTE = 2_000

_HASH = re.compile(r"(?<![/=])\b([0-9a-f]{8})[0-9a-f]{24,}\b")
"""As long as an MD5 or longer, and not part of a link."""
_LIKE = str.maketrans("‘’“”„«»–—İ", '\'\'"""""--I')  # noqa: RUF001


def opening(passage: Passage) -> list[tuple[int, int]]:
    """The stretches of a passage to show first, in the order in which to read them."""
    if len(passage.text) <= SHORT:
        return [(0, len(passage.text))] if passage.text else []
    return [(span.start, span.end) for span in passage.spans if span.role == "evidence"]


def openings(card: TripleCard | MentionCard) -> list[tuple[Passage, list[tuple[int, int]]]]:
    """What a task opens on. With no evidence anywhere, that is the first passage around its names, or its start."""
    if any(span.role == "evidence" for passage in card.passages for span in passage.spans):
        marked = [passage for passage in card.passages if any(span.role == "evidence" for span in passage.spans)]
        return [(passage, opening(passage)) for passage in marked]
    return [(passage, opening(passage) or _around_names(passage)) for passage in card.passages[:1] if passage.text]


def words_left(card: TripleCard | MentionCard) -> int:
    """How many words of its passages a task does not open on."""
    shown = sum(len(passage.text[start:end].split()) for passage, places in openings(card) for start, end in places)
    return max(0, sum(len(passage.text.split()) for passage in card.passages) - shown)


def claim_text(card: TripleCard) -> str:
    """The triple on one line, then its description or its numbered statements."""
    statements = [f"{number}. {statement}" for number, statement in enumerate(card.statements, 1)]
    claim = "  →  ".join(filter(None, (card.subject, card.predicate, card.object)))
    return "\n".join(filter(None, (claim, *(statements or [card.description or ""]))))


def claim_line(card: TripleCard, whole: bool = False) -> str:
    """The triple and its description on one line. Unless `whole`, only the first of several statements is given."""
    claim = " → ".join(filter(None, (card.subject, card.predicate, card.object)))
    first, *rest = card.statements or [card.description or ""]
    return ": ".join(filter(None, (claim, " ".join([first, *(rest if whole else "…" * bool(rest))]))))


def excerpt(card: TripleCard | MentionCard) -> str:
    """What to read first, one stretch on each line, with the names in ⟦brackets⟧."""
    lines = [" ".join(_bracketed(passage, *place).split()) for passage, places in openings(card) for place in places]
    triples = card.triples if isinstance(card, MentionCard) else ()
    return "\n".join([*lines, *triples] or map(source_line, card.passages))


def whole_text(card: TripleCard | MentionCard) -> str:
    """Every passage in full, each above the name of its source."""
    return "\n\n".join(
        f"{_bracketed(passage, 0, len(passage.text))}\n{source_line(passage)}".strip() for passage in card.passages
    )


def source_line(passage: Passage) -> str:
    where = ", characters {:,} to {:,} of {:,}".format(*passage.part) if passage.part else ""
    return f"Source: {citation(passage)}{where}"


def citation(passage: Passage) -> str:
    """The source's document, if that is known, and its id."""
    short = short_id(passage.source)
    return f"{passage.document} ({short})" if passage.document not in (None, passage.source) else short


def short_id(name: str) -> str:
    """Of a hash, enough is kept to search for."""
    return _HASH.sub(r"\1…", name)


def split_at_names(passage: Passage, start: int, end: int) -> list[tuple[str, bool]]:
    """A stretch of the passage in pieces, and whether each is a name."""
    names = [span for span in passage.spans if span.role != "evidence"]
    cuts = sorted({start, end, *(edge for span in names for edge in (span.start, span.end) if start < edge < end)})
    return [(passage.text[a:b], any(span.start <= a < span.end for span in names)) for a, b in pairwise(cuts)]


def with_quote(card: TripleCard, quote: str) -> TripleCard:
    """Put a quote first among the evidence, if it really is in a passage: case, spacing and quotation marks aside."""
    words = _plain(quote).strip("\"' .…").split()
    if not SHORTEST_QUOTE <= len("".join(words)) <= LONGEST_QUOTE:
        return card
    pattern = re.compile(r"\s+".join(map(re.escape, words)))
    for passage in card.passages:
        if found := pattern.search(_plain(passage.text)):
            evidence = [span for span in passage.spans if span.role == "evidence"]
            touched = [span for span in evidence if span.start < found.end() and found.start() < span.end]
            start = min([found.start(), *(span.start for span in touched)])
            end = max([found.end(), *(span.end for span in touched)])
            names = [span for span in passage.spans if span.role != "evidence"]
            spans = (*names, Span(start, end, "evidence"), *(span for span in evidence if span not in touched))
            others = (other for other in card.passages if other is not passage)
            return replace(card, passages=(replace(passage, spans=spans), *others))
    return card


def _plain(text: str) -> str:
    """Of the same length."""
    return text.translate(_LIKE).lower()


def _around_names(passage: Passage) -> list[tuple[int, int]]:
    start = max(0, min((span.start for span in passage.spans), default=0) - AROUND_NAMES)
    end = max((span.end for span in passage.spans), default=AROUND_NAMES) + AROUND_NAMES
    return [(start, min(end, len(passage.text)))]


def _bracketed(passage: Passage, start: int, end: int) -> str:
    return "".join(f"⟦{text}⟧" if is_name else text for text, is_name in split_at_names(passage, start, end))
