"""Whether a node's id is its name already, so that a `label` or `title` beside it says something else about it."""

import re

from .vocabulary import ENTITY_KINDS

_NUMBERED = re.compile(r"(?i)(node|entity|item|person|id)\W*(\d+|[a-z])")
_UNCASED = re.compile(r"[\u0590-\u0e7f\u3040-\u9fff\uac00-\ud7af·・]{2,}")


def is_written_as_name(id_: str) -> bool:
    """As `Oslo`, `Apollo 11` and `华沙` are, and `n1`, `ent_a` and `MSFT` are not."""
    word = id_.istitle() and len(id_) > 2 and not re.search(r"[\d_:/]", id_)
    words = bool(re.search(r"[^\W\d_]{2}\S* \S", id_))
    return (word or words or bool(_UNCASED.fullmatch(id_))) and not _NUMBERED.fullmatch(id_)


def is_kind(said: str) -> bool:
    return said.casefold() in ENTITY_KINDS


def names_it(id_: str, said: str) -> bool:
    """`Marie Curie` names `Curie`. `Engineer`, `Person` and a sentence about her do not."""
    if is_kind(said) or not is_written_as_name(id_):
        return not is_kind(said)
    return id_[:3].lower() in said.lower() and len(said.split()) <= len(id_.split()) + 2
