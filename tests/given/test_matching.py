import io
import json

import openpyxl
import pytest

from kgaudit.domain.errors import UserError
from kgaudit.domain.excerpts import claim_text, excerpt
from kgaudit.sampler.given.matching import match_column, match_rows
from kgaudit.sampler.given.reading import read_rows
from kgaudit.sampler.given.store import store_labels

TRIPLES = """subject,predicate,object,source,text,Geprüft
Ann,born in,Zürich,a,Ann was born in Zürich.,yes
Bo,owes,-5,a,Ann was born in Zürich.,
Bo,knows,Ann,b,Bo knows Ann well.,perhaps
Bo,knows,Ann,c,Bo never met Ann.,0
"""


@pytest.fixture(scope="module")
def graph(load):
    return load({"triples.csv": TRIPLES}, by=["Geprüft"]).graph


def workbook(*rows):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        b"id\tcorrect\nt0\t1\nt1\t0\nt2\t\n",
        "Checked in May\nSubject;Predicate;Object;Verdict\nANN;born in;Zürich ;WAHR\nBo;owes;'-5;FALSCH\n".encode(
            "cp1252"
        ),
        "source,target,label\r\nAnn,Zürich,Correct\r\nBo,-5,wrong\r\n".encode("utf-16"),
        b'{"id": "t0", "label": true}\n{"id": "t1", "label": false}\n{"kind": "mention", "id": "t2", "label": true}',
        json.dumps([{"id": "t0", "correct": 1.0}, {"id": "t1", "correct": 0}]).encode(),
        workbook(["head", "relation", "tail", "Correct?"], ["Ann", "born in", "Zürich", True], ["Bo", "owes", -5, 0]),
    ],
    ids=range(6),
)
def test_files_as_people_save_them(graph, content):
    labels, _, unmatched = match_rows(graph, read_rows(content))
    assert (labels, unmatched) == ({0: True, 1: False}, [])


def test_a_workbook_of_tasks_tells_twins_apart_by_their_evidence(graph):
    cards = [graph.triple_card(triple) for triple in (3, 2)]
    rows = [[claim_text(card), excerpt(card), verdict] for card, verdict in zip(cards, ("no", "Correct"), strict=True)]
    assert match_rows(graph, read_rows(workbook(["Claim", "Evidence", "Verdict"], *rows))).labels == {3: False, 2: True}


def test_a_row_that_could_be_about_another_triple_is_reported(graph):
    content = """id,subject,predicate,object,sources,label
t1,Ann,born in,Zürich,,1
t1,Bo,owes,5,,1
,Bo,knows,Ann,,1
t2,Bo,knows,Ann,c,0
,Bo,owes,-5,b,1
t9,,,,,1
t1,,,,,1
t1,,,,,0
t2,,,,,maybe
"""
    labels, _, unmatched = match_rows(graph, read_rows(content.encode()))
    assert labels == {0: True, 3: False}
    words = ["other words", "fits 2", "another source", "lacks", "contradicted", "contradicted", "'maybe'"]
    assert [row.row for row in unmatched] == [3, 4, 6, 7, 8, 9, 10]
    assert all(word in row.reason for word, row in zip(words, unmatched, strict=True))


def test_a_column_of_the_graph(graph):
    labels, _, unmatched = match_column(graph, "Geprüft")
    assert (labels, [row.text for row in unmatched]) == ({0: True, 3: False}, ["t2"])


@pytest.mark.parametrize(
    ("content", "column", "words"),
    [
        (b"id,mine\nt0,1\n", None, "needs a column headed label"),
        (b"id,label\nt0,1\n", "mine", "headed 'mine'"),
        (b"id,label\nx,1\n", None, "Row 2 .x. has an id"),
        (b"[1, 2]", None, "list of objects"),
        (b"PK\x03\x04junk", None, "damaged"),
        (b"", None, "empty"),
        (None, "other", "no stored column"),
    ],
)
def test_a_refusal_names_its_cause(graph, content, column, words):
    with pytest.raises(UserError, match=words):
        store_labels(graph, content, column)


@pytest.mark.parametrize(
    ("headings", "row", "matched"),
    [
        ("predicate,negated", "treats,true", {0: True}),
        ("predicate,negated", "treats,false", {1: True}),
        ("predicate,valid_from", "eases,2009", {2: True}),
        ("predicate,valid_from", "eases,1990", {}),
        ("predicate,dose", "causes,1.5 mg; daily", {3: True}),
        ("predicate,dose_qualifier", "causes,15 mg; daily", {}),
        ("type,note", "prevents,", {}),
    ],
)
def test_a_label_is_for_the_claim_with_its_negation_and_qualifiers(load, headings, row, matched):
    rows = "a,treats,b,true,,\na,treats,b,false,,\na,eases,b,,2009,\na,causes,b,,,1.5 mg; daily\n"
    graph = load({"t.csv": f"subject,predicate,object,negated,valid_from,dose_qualifier\n{rows}"}).graph
    labels = f"subject,object,label,{headings}\na,b,correct,{row}\n"
    assert match_rows(graph, read_rows(labels.encode())).labels == matched
