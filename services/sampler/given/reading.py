"""The rows of a file of labels: a workbook, CSV or JSON, with columns found by their headings."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import NamedTuple

from ...domain.decoding import encoding_of
from ...domain.errors import TooLarge, UserError
from ...domain.given_labels import MOST_LABELS
from ...domain.spreadsheets import HEADER_ROWS, Sheet, cell_text, sheets

_HEADINGS = {
    "label": "label, verdict, correct, iscorrect, judgement, judgment, valid, isvalid",
    "id": "id, tripleid, edgeid, relationshipid",
    "subject": "subject, head, subj, s, from",
    "predicate": "predicate, relation, pred, rel, p, relationship, relationtype, relationshiptype, property, type",
    "object": "object, tail, obj, o, target, to",
    "description": "description",
    "source": "sources, source, sourceid",
    "claim": "claim",
    "evidence": "evidence, text, sentence",
    "kind": "kind",
    "negated": "negated, negation, isnegated",
}
"""For each field, in order of preference, without case or separators."""
_RIGHT = "correct right true yes y t 1 ok valid supported ✓ ✔ wahr vrai verdadero verdadeiro vero waar истина"
_WRONG = "incorrect wrong false no n f 0 error invalid unsupported ✗ ✘ falsch faux falso onwaar ложь"
_VERDICTS = dict.fromkeys(_RIGHT.split(), True) | dict.fromkeys(_WRONG.split(), False)
"""With the words that Excel writes for TRUE and FALSE in other languages."""
_NO_VERDICT = ("", "unsure", "unknown", "?", "n/a", "nan", "none", "null", "skip")
_STATEMENT_NUMBER = re.compile(r"^\d+\. ", re.MULTILINE)


class Row(NamedTuple):
    number: int
    label: str
    id: str = ""
    subject: str = ""
    predicate: str | None = None
    """None if the file does not say."""
    object: str = ""
    description: str = ""
    source: str = ""
    evidence: str = ""
    negated: str = ""
    others: Mapping[str, str] = {}
    """The further cells, any of which may hold a qualifier, by their `plain_heading`."""

    @property
    def text(self) -> str:
        return (" → ".join(filter(None, (self.subject, self.predicate, self.object))) or self.id)[:200]


def verdict_of(label: str) -> bool | None:
    """None for blank or unsure. Raises ValueError, with the rest of a sentence, for anything else."""
    word = label.strip().casefold().removesuffix(".0")
    if word not in _VERDICTS and word not in _NO_VERDICT:
        raise ValueError(f"has the label {label[:40]!r}, which is neither correct nor incorrect")
    return _VERDICTS.get(word)


def read_rows(content: bytes, column: str | None = None) -> list[Row]:
    """From every sheet with a column of labels, and either ids or the triples' words."""
    if (records := _json_records(content)) is not None:
        names = list(dict.fromkeys(name for record in records for name in record))
        lines = enumerate([names, *([_json_text(record.get(name)) for name in names] for record in records)])
        if (rows := _under_headings(lines, column)) is not None:
            return rows
    else:
        with sheets(content) as found:
            if tables := [rows for sheet in found if (rows := _under_headings(sheet, column)) is not None]:
                return _within_limit(chain.from_iterable(tables))
    wanted = f"a column headed {column!r}" if column else "a column headed label, verdict or correct (or name another)"
    raise UserError(f"The file of labels needs {wanted}, and either an id or a subject and an object.")


def _json_records(content: bytes) -> list[dict[str, object]] | None:
    """Of a list of objects, or of one object on each line. None if it is not JSON."""
    text = content.decode(encoding_of(content), errors="replace").lstrip("\ufeff \r\n")
    if not text.startswith(("{", "[")):
        return None
    try:
        records = (
            json.loads(text) if text[0] == "[" else [json.loads(line) for line in text.split("\n") if line.strip()]
        )
    except (ValueError, RecursionError):
        records = [None]
    if not all(isinstance(record, dict) for record in records):
        raise UserError("As JSON, a file of labels is a list of objects, or one object on each line.")
    return list(records)


def _json_text(value: object) -> str:
    return " | ".join(map(str, value)) if isinstance(value, list) else cell_text(value)


def _under_headings(lines: Sheet, column: str | None) -> list[Row] | None:
    for _, cells in islice(lines, HEADER_ROWS):
        places = _places(cells, column)
        if "label" in places and ({"id", "claim"} & places.keys() or {"subject", "object"} <= places.keys()):
            break
    else:
        return None
    return _within_limit(_rows(lines, places, [plain_heading(cell) for cell in cells]))


def _within_limit(found: Iterable[Row]) -> list[Row]:
    rows, labelled = [], 0
    for row in found:
        rows.append(row)
        if (labelled := labelled + bool(row.label)) > MOST_LABELS:
            raise TooLarge(f"The file has more than {MOST_LABELS:,} labels.")
    return rows


def _places(cells: Sequence[str], column: str | None) -> dict[str, int]:
    headings, places = [plain_heading(cell) for cell in cells], {}
    for field, names in _HEADINGS.items():
        wanted = [plain_heading(column)] if column and field == "label" else names.split(", ")
        if (name := next((name for name in wanted if name in headings), None)) is not None:
            places[field] = headings.index(name)
    if "subject" not in places and {"source", "target"} <= {*headings}:
        places["subject"] = headings.index("source")
        places = {field: place for field, place in places.items() if field == "subject" or place != places["subject"]}
    return places


def plain_heading(heading: str) -> str:
    return re.sub(r"[\s_?-]", "", heading.casefold())


def _rows(lines: Sheet, places: dict[str, int], headings: list[str]) -> Iterator[Row]:
    further = {name.removesuffix("qualifier"): n for n, name in enumerate(headings) if n not in places.values()}
    for number, cells in lines:
        fields = {field: cells[place] if place < len(cells) else "" for field, place in places.items()}
        if not any(fields.values()):
            continue
        if fields.pop("kind", "") == "mention":
            fields["label"] = ""
        if (claim := fields.pop("claim", "")) and not fields.get("subject"):
            fields |= _parts(claim)
        others = {name: cells[place] if place < len(cells) else "" for name, place in further.items()}
        yield Row(number, **fields, others=others)


def _parts(claim: str) -> dict[str, str]:
    """Of a claim as a workbook of tasks words it."""
    triple, _, description = claim.replace("\r", "").partition("\n")
    subject, *rest = (part.strip() for part in triple.split("→"))
    return {
        "subject": subject,
        "predicate": " → ".join(rest[:-1]),
        "object": rest[-1] if rest else "",
        "description": _STATEMENT_NUMBER.sub("", description) if "\n2. " in description else description,
    }
