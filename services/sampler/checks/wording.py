"""Checks of how entities and predicates are written."""

import re
import unicodedata
from collections import defaultdict

import numpy as np

from ...domain.checks import Limit
from ..columns import Strings
from ..graph import Graph
from ..importing.hashing import string_hashes
from .check import Check, Found, NotApplicable

_PLACEHOLDERS = """
    unknown, unnamed, unspecified, undefined, none, null, n/a, n.a., #n/a, not applicable, not available,
    not specified, not mentioned, not provided, not stated, no data, tbd, todo, placeholder, unknown entity,
    unknown person, entity, entity name, entity_name, entity 1, entity 2, entity1, entity2, entity a, entity b,
    source entity, source_entity, target entity, target_entity, head entity, tail entity, [object object],
    unbekannt, keine angabe, inconnu, inconnue, non spécifié, desconocido, desconocida, no especificado, desconhecido,
    não especificado, sconosciuto, onbekend, nieznany, neznámý, okänd, bilinmiyor, tidak diketahui, không rõ,
    неизвестно, неизвестный, не указано, невідомо, άγνωστο, غير معروف, نامشخص, לא ידוע, अज्ञात, ไม่ทราบ,
    未知, 不详, 不詳, 不明, 未提及, 暂无, 无, なし, 알 수 없음, 없음, 미상
"""
_AS_WRITTEN = ("nan", "NaN", "NaT", "nil")
"""In other cases these are names."""
_BLANK = re.compile(r"[-–—?_.*\"'\s]+|[<\[{(]+\s*[>\]})]+|<\w+>|\{+\s*\w+\s*\}+|\[(?:\w*_\w*|(?i:name|unk|mask))\]")
"""Only punctuation, or the slot of a template."""
_BLANK_STARTS = np.frombuffer(b"-?_.*\"'<[{(\xe2", np.uint8)
LONGEST_BLANK = 32
_SEPARATORS = re.compile(r"(?<=\w)[\s_.'’-]+(?=[^\W\d])|(?<=[^\W\d])[\s_.'’-]+|^[\s_]+")
_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")
SHORTEST_UNACCENTED = 8
"""Between shorter predicates, an accent may well be what tells two words apart."""


def _placeholders(graph: Graph) -> Found:
    entities = len(graph.by_subject.starts) - 1
    names = graph.words.entity_label.or_else(graph.words.entity_name, entities)
    words = [word.strip() for word in _PLACEHOLDERS.split(",")]
    cases = [case(word) for word in words for case in (str.lower, str.upper, str.title, str.capitalize)]
    forms = [frame.format(word) for word in (*cases, *_AS_WRITTEN) for frame in ("{}", '"{}"', "<{}>", "[{}]", "({})")]
    wanted = string_hashes(Strings.of(forms), len(forms))
    found = np.isin(string_hashes(names, entities), wanted)
    short = np.flatnonzero(np.diff(names.starts) <= LONGEST_BLANK)
    odd = short[np.isin(names.packed[names.starts[short]], _BLANK_STARTS)]
    found[[entity for entity in odd.tolist() if _BLANK.fullmatch(names[entity])]] = True
    return Found(np.flatnonzero(found))


def _spellings(graph: Graph) -> Found:
    """Every spelling of a predicate but its commonest."""
    names, uses = graph.words.predicate_name.all(), np.bincount(graph.predicate)
    if not any(names):
        raise NotApplicable("The graph's edges have no predicates.")
    alike: defaultdict[str, list[int]] = defaultdict(list)
    for predicate in np.argsort(-uses, kind="stable")[: np.count_nonzero(uses)].tolist():
        alike[_spelling_aside(names[predicate])].append(predicate)
    pairs = np.array([(other, usual) for usual, *others in alike.values() for other in others], np.int64).reshape(-1, 2)
    return Found(pairs[:, 0], pairs[:, 1])


def _spelling_aside(name: str) -> str:
    plain = _SEPARATORS.sub("", unicodedata.normalize("NFKD", name).casefold())
    return _ACCENTS.sub("", plain) if len(name) >= SHORTEST_UNACCENTED and not plain.isascii() else plain


PLACEHOLDERS = Check(
    "placeholders",
    "Placeholder names",
    "These stand where a name was missing, and join things that have nothing in common.",
    "entity",
    _placeholders,
    limit=Limit(share=0.01),
    doubts_triples=True,
)
PREDICATE_SPELLINGS = Check(
    "predicate-spellings",
    "Predicates that differ only in spelling",
    "A query for one spelling misses the triples of the other.",
    "predicate",
    _spellings,
    lambda graph, predicate, usual: f"also written {graph.predicate_name(usual)}",
)
