"""One table, however it was saved, gives one graph."""

import csv
import datetime
import gzip
import json
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgaudit.domain.errors import UserError
from tests.importing.saving import csv_text, json_lines, parquet, records, tsv, xlsx, zipped

HEADER = ("subject", "predicate", "object", "confidence")
ROWS = [
    ("Zoë Müller", "works for", "Acme, Inc.", 0.75),
    ("Namibia", "code", "NA", 0.125),
    ("James Bond", "number", "007", 0.5),
    ("nan", "is", 'a "flat" bread', 1.0),
]
CLAIMS = [row[:3] for row in ROWS]
PLAIN = tsv(HEADER, *ROWS)
CSV = csv_text(HEADER, *ROWS)
COMMAS = [(*row[:3], str(row[3]).replace(".", ",")) for row in ROWS]

SAVED = {
    "plain.tsv": PLAIN,
    "plain.csv": CSV,
    "bom.csv": CSV.encode("utf-8-sig"),
    "windows.csv": CSV.encode("cp1252"),
    "unicode.txt": csv_text(HEADER, *ROWS, delimiter="\t").encode("utf-16"),
    "all-quoted.tsv": csv_text(HEADER, *ROWS, delimiter="\t", quoting=csv.QUOTE_ALL),
    "old-mac.tsv": PLAIN.replace("\n", "\r"),
    "decomposed.tsv": unicodedata.normalize("NFD", PLAIN),
    "german.csv": "sep=;\n" + csv_text(HEADER, *COMMAS, delimiter=";"),
    "titled.csv": csv_text(("Export", "", "", ""), (), HEADER, ("",) * 4, *ROWS, (), delimiter=";"),
    "CAPITALS.CSV": csv_text([f" {heading.upper()} " for heading in HEADER], *ROWS),
    "padded.tsv": tsv(HEADER, *([f"\u00a0{cell} " for cell in row] for row in ROWS)),
    "pandas.csv": csv_text(("", *HEADER), *((number, *row) for number, row in enumerate(ROWS))),
    "percent.csv": csv_text(("head", "relation", "tail", "score"), *((*row[:3], f"{row[3]:.1%}") for row in ROWS)),
    "what [final]*.tsv": PLAIN.rstrip("\n"),
    "rows.jsonl": json_lines(*records(HEADER, *ROWS)),
    "mixed-case.jsonl": json_lines(*records(HEADER, *ROWS[:2]), *records([h.title() for h in HEADER], *ROWS[2:])),
    "lists.jsonl": json_lines(HEADER, *ROWS),
    "array.json": json.dumps(records(HEADER, *ROWS), indent=2).encode("utf-16"),
    "wrapped.json": json.dumps({"model": "m", "triples": records(HEADER, *ROWS)}),
    "by-column.json": json.dumps({h: dict(enumerate(row[n] for row in ROWS)) for n, h in enumerate(HEADER)}),
    "split.json": json.dumps({"columns": HEADER, "index": [0, 1, 2, 3], "data": ROWS}),
    "rows.parquet": parquet(HEADER, *ROWS),
    "book.xlsx": xlsx(About=[["Notes"]], Data=[["Title"], [], *((None, *row) for row in (HEADER, *ROWS))]),
    "packed.tsv.gz": gzip.compress(PLAIN.encode()),
    "folder.zip": zipped({"graph/triples.tsv": PLAIN, "__MACOSX/graph/._triples.tsv": "x"}),
}


@pytest.fixture(scope="module")
def fingerprint(load):
    return load({"triples.tsv": PLAIN}).graph.fingerprint


@pytest.mark.parametrize("name", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(load, fingerprint, name):
    imported = load({name: SAVED[name]})
    assert imported.claims == CLAIMS
    assert imported.graph.scores.tolist() == [[row[3] for row in ROWS]]
    assert imported.report.skipped == 0
    assert imported.graph.fingerprint == fingerprint


NAMES = (
    st.text(st.sampled_from("\"',;|\\/#{}[]%_=<>@ \t\naZ09é北🙂\x1b\u2028"), min_size=1, max_size=8)
    .map(lambda name: name.strip())
    .filter(bool)
)


@settings(max_examples=8, deadline=None, derandomize=True, database=None)
@given(st.lists(st.tuples(NAMES, NAMES, NAMES), min_size=10, max_size=30, unique=True))
@pytest.mark.parametrize("name", ["t.csv", "quoted.tsv", "t.jsonl", "t.parquet"])
def test_awkward_names_come_back_unchanged(load, name, rows):
    header = HEADER[:3]
    save = {
        "t.csv": lambda: csv_text(header, *rows),
        "quoted.tsv": lambda: csv_text(header, *rows, delimiter="\t", quoting=csv.QUOTE_ALL),
        "t.jsonl": lambda: json_lines(*records(header, *rows)),
        "t.parquet": lambda: parquet(header, *rows),
    }[name]
    assert load({name: save()}).claims == rows


@pytest.mark.parametrize(
    "rows",
    [
        [("a", "motto", '"Onward"'), ("b", "p", "c")],
        [('"Weird Al" Yankovic', "p", "b"), ("c", "p", '"x, y"')],
        [("a", "says", '"so it begins'), ("b", "height", '5"')],
        [('"a', "p", 'b"')],
    ],
)
def test_quotes_in_native_files_are_part_of_the_name(load, rows):
    assert load({"triples.tsv": tsv(HEADER[:3], *rows)}).claims == rows


def test_a_stray_quote_in_csv_swallows_no_other_row(load):
    text = 'subject,predicate,object\n"Weird Al" Yankovic,born in,"Downey, CA"\n"open,p,b\nc,p,d\n'
    assert load({"t.csv": text}).claims == [
        ('"Weird Al" Yankovic', "born in", "Downey, CA"),
        ('"open', "p", "b"),
        ("c", "p", "d"),
    ]


def test_workbook_cells_read_as_the_sheet_shows_them(load):
    rows = [HEADER[:3], ("Ada", "born", datetime.date(1915, 12, 10)), (None, "children", 3), (7.5, "is", True)]
    assert load({"t.xlsx": xlsx(Data=rows, merge="A2:A3")}).claims == [
        ("Ada", "born", "1915-12-10"),
        ("Ada", "children", "3"),
        ("7.5", "is", "TRUE"),
    ]


def test_a_date_that_a_workbook_cannot_give_back_is_not_misread(load):
    imported = load({"t.xlsx": xlsx(Data=[HEADER[:3], CLAIMS[0], ("Ada", "born", datetime.date(1815, 12, 10))])})
    assert imported.skipped == [(3, "has no object")]
    assert "line 3, hold a date before 1900" in imported.notes


def test_two_sheets_of_triples_need_a_choice(load):
    files = {"t.xlsx": xlsx(Old=[HEADER, ROWS[0]], New=[HEADER, ROWS[1]])}
    with pytest.raises(UserError, match="'Old', 'New'"):
        load(files)
    assert load(files, sheet="new").claims == [CLAIMS[1]]


def test_an_encoding_can_be_named(load):
    text = tsv(HEADER[:3], ("Москва", "столица", "Россия"))
    assert load({"t.tsv": text.encode("cp1251")}, encoding="cp1251").claims == [("Москва", "столица", "Россия")]
    with pytest.raises(UserError, match=r"t\.tsv, line 2: this is not utf-8"):
        load({"t.tsv": text.encode("cp1251")}, encoding="utf-8")


def test_a_character_across_the_end_of_the_sample_is_still_utf8(load, monkeypatch):
    monkeypatch.setattr("kgaudit.domain.decoding.SAMPLE_BYTES", 33)
    rows = [("北京北京", "is", "é")]
    assert load({"t.tsv": tsv(HEADER[:3], *rows)}).claims == rows
