import csv
import io
import json

import numpy as np
import pytest

from kgaudit.domain.errors import UserError
from kgaudit.sampler.checks.report import check_report, limits_of, rows_file
from kgaudit.sampler.checks.stems import occurring, stems_of
from kgaudit.sampler.columns import Strings
from kgaudit.sampler.designs.auto.features import features
from kgaudit.sampler.designs.auto.inputs import Inputs


def table(*rows):
    return "".join("\t".join(row.split("|")) + "\n" for row in rows)


def sources(**texts):
    return "".join(json.dumps({"id": name, "text": text}) + "\n" for name, text in texts.items())


def found(graph):
    return {each.check: sorted(map(str, each.examples)) for each in check_report(graph).findings}


def test_names_are_found_whatever_their_language_case_and_ending():
    cases = [
        ("EBENEZER SCROOGE", "said Scrooge's nephew", True),
        ("Ghosts", "a ghost came", True),
        ("Alex", "an alert man drank ale", False),
        ("Ann", "he planned it", False),
        ("STRASSE", "in der Straße", True),
        ("Zurich", "nach Zu\u0308rich", True),
        ("ISPARTA", "ısparta'da", True),  # noqa: RUF001
        ("Москва", "живёт в Москве", True),
        ("Москва", "живёт в Казани", False),
        ("ΑΘΗΝΑ", "στην Αθήνα", True),
        ("北京大学", "他毕业于北京大学。", True),
        ("上海", "他毕业于北京大学。", False),
        ("Google", "他在Google工作", True),
        ("Taylor", "他在北京工作", False),
        ("서울", "그는 서울에서 산다", True),
        ("ירושלים", "הוא גר בירושלים", True),
        ("مصر", "يعيش بمصر", True),
        ("दिल्ली", "वह दिल्ली में है", True),
        ("मुंबई", "वह दिल्ली में है", False),
        ("กรุงเทพ", "เขาอยู่ที่กรุงเทพมหานคร", True),
        ("ＩＢＭ", "🙂 at ibm", True),  # noqa: RUF001
    ]
    names, texts, expected = zip(*cases, strict=True)
    rows = np.random.default_rng(0).permutation(len(cases))
    seen = occurring(stems_of(Strings.of(names), len(names)), rows, Strings.of(texts), rows)
    assert [cases[row] for row, each in zip(rows, seen, strict=True) if each != expected[row]] == []


def test_a_leaked_name_is_told_from_one_that_another_source_has(load):
    triples = table(
        "subject|predicate|object|source",
        "Marie Curie|born in|Warsaw|a",
        "Marie Curie|born on|1867-11-07|a",
        "Marie Curie|worked in|Paris|a",
        "Pierre|worked in|Paris|b",
        "Taylor|inspects|The Device|b",
        "Nobody Checked|is in|Lyon|no-text",
    )
    texts = sources(a="Curie left the city of Warsaw.", b="Pierre kept the lab in the heart of Paris.")
    assert found(load({"triples.tsv": triples, "sources.jsonl": texts}).graph) == {
        "absent-names": ["Taylor", "The Device"],
        "named-elsewhere": ["Marie Curie → worked in → Paris: its source lacks Paris"],
    }


def test_a_mention_in_other_words_bears_its_entity_out(load):
    files = {
        "triples.tsv": table("subject|predicate|object|source", "United States|borders|Canada|a"),
        "mentions.tsv": table("id|entity|surface|source", "m|United States|America|a"),
        "sources.jsonl": sources(a="America borders Canada."),
    }
    assert found(load(files).graph) == {}


def test_names_in_another_language_than_the_text_raise_no_alarm(load):
    rows = [f"Name{chr(97 + n)}|knows|Other{chr(97 + n)}|a" for n in range(20)]
    files = {"triples.tsv": table("subject|predicate|object|source", *rows), "sources.jsonl": sources(a="他们认识。")}
    report = check_report(load(files).graph)
    assert (report.findings, "another language" in report.not_run["absent-names"]) == ((), True)


@pytest.fixture(scope="module")
def faulty(load):
    triples = table(
        "subject|predicate|object",
        "Ann|bornIn|Rome",
        "Ann|bornIn|Oslo",
        "Bo|bornIn|Rome",
        "Bo|born_in|UNKNOWN",
        "Bo|knows|Bo",
        "Nan|knows|=Cy",
        "Nan|likes|<entity_name>",
        "Nan|likes|未知",
        "Nan|P1.2|Bo",
        "Nan|P12|Bo",
        *(f"{name}|age|{age}" for age, name in enumerate(("Ann", "Bo", "Nan"))),
    )
    nodes = table(
        "id|type", *(f"{n}|x" for n in ("Ann", "Bo", "Nan", "Rome", "Oslo", "UNKNOWN", "<entity_name>", "未知", "Di"))
    )
    rules = "certain: bornIn(X, A) & A != B -> !bornIn(X, B)\nlikes(X, A) & A != B -> !likes(X, B)\n"
    return load({"triples.tsv": triples, "nodes.tsv": nodes, "rules.txt": rules}, nodes="nodes.tsv").graph


def test_each_fault_is_named_and_nothing_else(faulty):
    findings = found(faulty)
    assert [each.partition(", breaks bornIn(X, A)")[0] for each in findings.pop("rule-breaches")] == [
        "Ann → bornIn → Oslo: with Ann → bornIn → Rome",
        "Ann → bornIn → Rome: with Ann → bornIn → Oslo",
    ]
    assert findings == {
        "missing-nodes": ["=Cy"],
        "placeholders": ["<entity_name>", "UNKNOWN", "未知"],
        "self-loops": ["Bo → knows → Bo"],
        "predicate-spellings": ["born_in: also written bornIn"],
        "isolated-nodes": ["Di"],
    }
    assert check_report(faulty).suspect == 7
    assert "<entity_name>" not in check_report(faulty)._repr_html_()


def test_the_file_has_every_row_as_text(faulty):
    rows = list(csv.DictReader(io.StringIO(b"".join(rows_file(faulty)).decode("utf-8-sig"))))
    assert len(rows) == sum(each.triples or each.count for each in check_report(faulty).findings)
    assert [(row["name"], row["id"]) for row in rows if row["check"] == "missing-nodes"] == [("'=Cy", "t5")]


@pytest.mark.parametrize(
    ("fail_on", "failing"),
    [
        ([], {"rule-breaches", "missing-nodes", "placeholders"}),
        (["none"], set()),
        (["self-loops,isolated_nodes"], {"self-loops", "isolated-nodes"}),
        (["default", "rule-breaches=2", "placeholders=25%"], {"missing-nodes"}),
        (["any=1"], {"rule-breaches", "placeholders"}),
    ],
)
def test_what_fails_can_be_chosen(faulty, fail_on, failing):
    report = check_report(faulty, limits_of(fail_on))
    assert ({each.check for each in report.findings if each.fails}, report.passed) == (failing, not failing)


@pytest.mark.parametrize("wish", ["loops", "self-loops=many", "self-loops=-1", "none=3"])
def test_a_misspelt_limit_is_refused(wish):
    with pytest.raises(UserError):
        limits_of([wish])


def test_a_common_fault_becomes_a_score(load):
    rows = [f"s{n}|p|{'s' if n % 10 == 0 else 'o'}{n}" for n in range(100)]
    graph = load({"triples.tsv": table("subject|predicate|object", *rows)}).graph
    levels, is_score = Inputs(graph).features()
    assert (levels.shape[1], is_score[-1]) == (features(graph).levels.shape[1] + 1, True)
    assert np.flatnonzero(levels[:, -1] < levels[1, -1]).tolist() == list(range(0, 100, 10))
