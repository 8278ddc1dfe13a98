"""Nothing is dropped or assumed without a word, and a refusal names its cause."""

import gzip
import math

import pytest

from kgaudit.domain.errors import TooLarge, UserError
from kgaudit.sampler.importing import limits
from kgaudit.sampler.importing.options import ImportOptions
from kgaudit.sampler.importing.pipeline import import_graph
from kgaudit.sampler.importing.report import ROWS_LISTED, SKIPPED_FILE
from tests.importing.saving import parquet, tsv, zipped

SPO = ("subject", "predicate", "object")
GOOD = tsv(SPO, ("a", "p", "b"))


def test_each_skipped_row_has_its_line_and_reason(load):
    text = (
        'Title\n\nsubject,predicate,object\na,p,"two\nlines"\n\nb,p,\nc,p,d,e\nsubject,predicate,object\nf,p,g\nf,p,g\n'
    )
    imported = load({"t.csv": text})
    assert imported.claims == [("a", "p", "two\nlines"), ("f", "p", "g")]
    assert imported.skipped == [
        (7, "has no object"),
        (8, "has 4 fields where 3 are expected"),
        (9, "repeats the header"),
        (11, "is a duplicate of line 10"),
    ]
    assert (imported.report.skipped, imported.report.duplicates) == (4, 1)


def test_a_markdown_rule_is_no_triple(load):
    imported = load({"t.md": "| subject | predicate | object |\n|---|---|---|\n| a | p | --- |\n"})
    assert (imported.claims, imported.skipped) == ([("a", "p", "---")], [(2, "is a ruled line")])


def test_files_beside_the_triples_may_have_nothing_to_add(load):
    imported = load(
        {"edges.csv": "source,target,type\na,b,p\n", "nodes.csv": "description,kind\na,x\n", "sources.jsonl": ""}
    )
    assert imported.claims == [("a", "p", "b")]
    assert "gives the nodes no names" in imported.notes


def test_a_broken_json_line_is_skipped(load):
    imported = load({"t.jsonl": '{"s": "a", "p": "p", "o": "b"}\n\n{"s": "c", "p\n{"s": "d", "p": "p", "o": 7}\n'})
    assert imported.claims == [("a", "p", "b"), ("d", "p", "7")]
    assert imported.skipped == [(3, "is not valid JSON")]


def test_rows_past_the_report_are_listed_in_a_file(load):
    imported = load({"t.tsv": GOOD + "a\t\tb\n" * (ROWS_LISTED + 5)})
    assert (imported.report.skipped, len(imported.skipped)) == (ROWS_LISTED + 5, ROWS_LISTED)
    last = (imported.graph.folder / SKIPPED_FILE).read_text().splitlines()[-1]
    assert last == f"t.tsv,{ROWS_LISTED + 7},has no predicate"


def test_a_triple_under_another_id_or_source_counts_again(load):
    by_id = load({"t.tsv": tsv(("id", *SPO), *((id_, "a", "p", "b") for id_ in "xyx"))})
    by_source = load({"t.tsv": tsv(("source", *SPO), *((source, "a", "p", "b") for source in "xyx"))})
    for imported in (by_id, by_source):
        assert (imported.report.triples, imported.report.repeats, imported.report.duplicates) == (2, 1, 1)
    assert by_id.graph.triple_ids() == ["x", "y"]


def test_one_id_for_two_triples_is_refused_until_unmapped(load):
    files = {"t.tsv": tsv(("id", *SPO), ("x", "a", "p", "b"), ("x", "c", "p", "d"))}
    with pytest.raises(UserError, match=r"line 3: the id 'x' already stands for something else, on line 2"):
        load(files)
    assert load(files, columns={"id": ""}).graph.triple_ids() == ["t0", "t1"]


def test_a_row_without_its_id_is_named_by_its_line(load):
    files = {"t.tsv": tsv(("id", *SPO), ("x", "a", "p", "b"), ("", "c", "p", "d"))}
    assert load(files).graph.triple_ids() == ["x", "t.tsv:3"]


def test_a_score_that_is_no_number_is_missing_and_noted(load):
    scores = ["high", "NA", "", "-1e2", "1,5", "1,234.5", "inf", "\uff12.\uff15"]
    imported = load({"t.tsv": tsv((*SPO, "confidence"), *((n, "p", "b", score) for n, score in enumerate(scores)))})
    read = [None if math.isnan(score) else score for score in imported.graph.scores[0].tolist()]
    assert read == [None, None, None, -100, 1.5, 1234.5, None, 2.5]
    assert "t.tsv, line 2 ('high') and 1 more: the confidence is not a number" in imported.notes


def test_a_short_row_is_kept_and_noted(load):
    imported = load({"t.tsv": tsv((*SPO, "confidence"), ("a", "p", "b"))})
    assert imported.claims == [("a", "p", "b")]
    assert "line 2: the row ends early" in imported.notes


def test_the_filter_on_predicates(load):
    files = {"t.tsv": tsv(SPO, ("a", "ex:p", "b"), ("a", "ex:q", "b"), ("a", "r", "b"))}
    kept = load(files, predicates=["p", "r"], exclude_predicates=["r"])
    assert (kept.claims, kept.report.filtered, kept.report.skipped) == ([("a", "ex:p", "b")], 2, 0)
    with pytest.raises(UserError, match=r"No triple has the predicate 'z'. The predicates are 'ex:p', 'ex:q', 'r'"):
        load(files, predicates=["z"])


def test_gold_files_are_never_read_and_other_files_are_named(load):
    imported = load({"graph.tsv": GOOD, "gold_triples.tsv": b"\xff\0", "votes.tsv": b"\xff\0", "plot.png": b"\x89"})
    assert imported.report.files == ["graph.tsv"]
    assert imported.report.notes == ["Not read: 'plot.png'."]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "Found no graph"),
        ({"rules.txt": "p(X, Y) -> q(X, Y)"}, "no graph to apply them to"),
        ({"t.csv": ""}, "t.csv is empty"),
        ({"t.csv": "\ufeff\n\n"}, "t.csv is empty"),
        ({"t.tsv": tsv(SPO)}, "t.tsv holds no triples"),
        ({"t.tsv": tsv(SPO, ("a", "", "b"))}, "No row can be used. t.tsv, line 2 has no predicate"),
        ({"t.csv": "Wer,Was,Wen\na,p,b\nc,p,d\n"}, "Its columns are 'Wer', 'Was', 'Wen'"),
        ({"t.csv": "subject,object,note\na,b,c\n"}, "no column for the predicate"),
        ({"t.csv": "subject,predicate,object,Object\na,p,b,c\n"}, "columns 3 and 4 are both headed"),
        ({"a.csv": GOOD, "b.csv": GOOD}, "Several files could hold the triples: 'a.csv', 'b.csv'"),
        ({"t.json": '[\n{"s": 1},\n{"s" 2}\n]'}, "t.json, line 3: not valid JSON"),
        ({"t.tsv": bytes(range(0, 256, 16)) * 9}, "t.tsv, line 1: this is not"),
        ({"t.parquet": parquet(SPO, ("a", "p", "b"))[:-9]}, "t.parquet is damaged"),
        ({"t.xlsx": b"PK\x03\x04 and no more"}, "t.xlsx is damaged"),
        ({"t.zip": b"not a zip"}, "t.zip cannot be unpacked"),
        ({"t.tsv.gz": gzip.compress(GOOD.encode())[:-9]}, "t.tsv.gz cannot be unpacked"),
        ({"triples.tsv": GOOD, "mentions.tsv": tsv(("id", "surface"), ("m", "x"))}, "needs a column 'entity'"),
        ({"triples.tsv": GOOD, "rules.txt": "\np(X, Y) -> \n"}, "rules.txt, line 2"),
    ],
)
def test_a_refusal_names_its_cause(load, files, message):
    with pytest.raises(UserError, match=message):
        load(files)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"t.tsv": GOOD + f"a\tp\t{'x' * (limits.FIELD_BYTES + 1)}\n"}, "line 3: the object is longer than 256 KiB"),
        ({"t.tsv": GOOD + "x" * (limits.LINE_BYTES + 1)}, "line 3: longer than the limit of 16 MiB"),
        ({"t.tsv.gz": gzip.compress(b"\n" * 2**21)}, "more than 500 times its size"),
        ({"t.zip": zipped({"t.tsv": b"\n" * 2**21})}, "more than 500 times its size"),
    ],
)
def test_input_past_a_limit_is_refused(load, monkeypatch, files, message):
    monkeypatch.setattr(limits, "UNPACK_ALLOWANCE", 2**20)
    with pytest.raises(TooLarge, match=message):
        load(files)


def test_an_option_cannot_name_a_file_that_was_not_given(load, tmp_path):
    (tmp_path / "rules.txt").write_text("p(X, Y) -> p(Y, X)")
    with pytest.raises(UserError, match="No file is named"):
        load({"t.tsv": GOOD}, rules_file=str(tmp_path / "rules.txt"))


def test_a_zip_member_lands_nowhere_but_in_scratch(tmp_path):
    (tmp_path / "in.zip").write_bytes(zipped({"../../../triples.tsv": GOOD}))
    assert import_graph([tmp_path / "in.zip"], tmp_path / "graph").triples == 1
    assert not list(tmp_path.rglob("*.tsv"))


def test_an_interrupted_import_leaves_nothing(tmp_path):
    def interrupt(stage, done):
        if done > 0.7:
            raise KeyboardInterrupt

    (tmp_path / "t.tsv").write_text(GOOD)
    with pytest.raises(KeyboardInterrupt):
        import_graph([tmp_path / "t.tsv"], tmp_path / "graph", ImportOptions(), interrupt)
    assert [path.name for path in tmp_path.iterdir()] == ["t.tsv"]
