"""Reads a file of rules: the native syntax, AMIE's or AnyBURL's output, or OWL and RDFS axioms."""

import io
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from ...domain.decoding import encoding_of
from ...domain.errors import TooLarge, UserError
from ..rdf_files import SUFFIXES as RDF_SUFFIXES
from . import axioms, mined
from .syntax import Rule, parse_rule

MAX_RULES = 500_000
MAX_RULE_CHARACTERS = 4_000
MAX_FILE_BYTES = 128 * 2**20

_ONTOLOGY_NAMES = ("rules", "axioms", "ontology", "schema")
_PEEK_BYTES = 2**16


def read_rules(path: Path) -> list[Rule]:
    """The file's rules in order. One that is repeated is kept once."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise TooLarge(f"{path.name}: a rules file may have at most {MAX_FILE_BYTES // 2**20} MiB.")
        found = axioms.read_axioms(path) if path.suffix.lower() in RDF_SUFFIXES else _read_lines(path)
        rules = list(islice(found, MAX_RULES + 1))
    except OSError as error:
        raise UserError(f"{path.name}: {error.strerror}.") from None
    if len(rules) > MAX_RULES:
        raise TooLarge(f"{path.name}: there may be at most {MAX_RULES:,} rules.")
    return list(dict.fromkeys(rules))


def is_rules_file(path: Path) -> bool:
    """Whether a file that came with a graph holds rules: by its name, or because a rule stands near its start."""
    suffix = path.suffix.lower()
    if suffix in RDF_SUFFIXES:
        return suffix in (".owl", ".rdfs") or path.stem.lower() in _ONTOLOGY_NAMES
    if suffix == ".rules" or path.name.lower() == "rules.txt":
        return True
    if suffix in (".md", ".json", ".jsonl", ".graphml") or not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(_PEEK_BYTES)
    return any(_is_rule(line) for _, line in _lines(start.decode(encoding_of(path), "replace")))


def _is_rule(line: str) -> bool:
    try:
        return bool(_parse(line, mined.PCA_CONFIDENCE).body)
    except UserError:
        return False


def _read_lines(path: Path) -> Iterator[Rule]:
    content = path.read_bytes()
    try:
        text = content.decode(encoding_of(path))
    except UnicodeDecodeError as error:
        number = content.count(b"\n", 0, error.start) + 1
        raise UserError(
            f"{path.name}, line {number}: this is not {error.encoding} text; save the file as UTF-8."
        ) from None
    headers = (mined.amie_confidence_column(line) for _, line in _lines(text[:_PEEK_BYTES]))
    column = next(filter(None, headers), None)
    for number, line in _lines(text):
        if column and "->" not in line and not mined.is_amie_rule(line):
            continue  # AMIE's log surrounds its table.
        try:
            yield _parse(line, column or mined.PCA_CONFIDENCE)
        except UserError as error:
            raise type(error)(f"{path.name}, line {number}: {error}.") from None


def _lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(map(str.strip, io.StringIO(text, newline=None)), start=1):
        if line and not line.startswith("#"):
            yield number, line


def _parse(line: str, confidence_column: int) -> Rule:
    if len(line) > MAX_RULE_CHARACTERS:
        raise TooLarge(f"a rule may have at most {MAX_RULE_CHARACTERS:,} characters")
    if mined.is_amie_rule(line):
        return mined.parse_amie(line, confidence_column)
    return mined.parse_anyburl(line) or parse_rule(line)
