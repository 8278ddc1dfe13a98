"""The stored graph: its columns against a slow reference, its cards, and its derived arrays."""

import json
import random
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pytest

from kgaudit.domain.errors import UserError
from kgaudit.domain.inference_graphs import NONE
from kgaudit.sampler.graph import Graph
from kgaudit.sampler.names import readable
from tests.importing.saving import json_lines, tsv

TEXT = "🙂 Bo met Bo Ek in Oslo."
NATIVE = {
    "triples.tsv": tsv(
        (
            "id",
            "subject",
            "predicate",
            "object",
            "source",
            "subject_mention",
            "object_mention",
            "score_b",
            "confidence",
        ),
        ("x", "Bo_Ek", "visited", "Oslo", "s1", "m2", "", 2, 1),
        ("y", "Oslo", "hosted", "Bo_Ek", "s2", "m1", "m9", 4, 3),
    ),
    "mentions.tsv": tsv(
        ("id", "entity", "surface", "source", "start", "end"),
        ("m1", "Bo_Ek", "Bo", "s1", "", ""),
        ("m2", "Bo_Ek", "", "s1", 9, 14),
    ),
    "sources.jsonl": json_lines({"id": "s1", "text": TEXT}),
}


def marked(found):
    return [
        (passage.text[span.start : span.end], span.role)
        for passage in found
        for span in passage.spans
        if span.role != "evidence"
    ]


def test_native_files_give_cards_with_spans(load):
    imported = load(NATIVE)
    graph, (first, second) = imported.graph, imported.cards
    assert marked(first.passages) == [("Bo Ek", "subject"), ("Oslo", "object")]
    assert [(passage.source, passage.text) for passage in second.passages] == [("s2", "")]
    assert [graph.mention_card(row).surface for row in (0, 1)] == ["Bo", "Bo Ek"]
    assert (graph.score_names, graph.scores.tolist()) == (("confidence", "score_b"), [[1, 3], [2, 4]])


def test_a_mention_that_is_unknown_or_of_another_entity_is_left_out_and_noted(load):
    imported = load(NATIVE)
    assert imported.graph.subject_mention.tolist() == [1, NONE]
    assert imported.graph.object_mention.tolist() == [NONE, NONE]
    assert all(f"such as '{name}'" in imported.notes for name in ("m1", "m9", "s2"))


def test_a_graph_may_have_only_mentions(load):
    graph = load({"mentions.tsv": NATIVE["mentions.tsv"]}).graph
    assert (graph.population.triples, graph.population.pairs, graph.triple_ids()) == (0, 1, [])


def test_columns_match_a_slow_reference_across_many_row_groups(load):
    """More rows than DuckDB puts in one row group, so that its threads could reorder them."""
    pick = random.Random(0).randrange
    rows = [(f"e{pick(9000)}", f"p{pick(9)}", f"e{pick(20000)}", f"s{pick(500)}" * pick(2)) for _ in range(260_000)]
    imported = load({"t.tsv": tsv(("subject", "predicate", "object", "source"), *rows)})
    graph, kept = imported.graph, list(dict.fromkeys(rows))
    subjects, _, objects, sources = zip(*kept, strict=True)
    number = {name: row for row, name in enumerate(dict.fromkeys(subjects + objects))}
    assert graph.words.entity_name.all() == list(number)
    assert graph.subject.tolist() == [number[name] for name in subjects]
    assert graph.object.tolist() == [number[name] for name in objects]
    assert graph.by_subject.members.tolist() == sorted(range(len(kept)), key=lambda row: number[subjects[row]])
    starts, members = graph.by_source
    assert members[starts[7] : starts[8]].tolist() == [
        n for n, s in enumerate(sources) if s == graph.words.source_id[7]
    ]
    assert imported.report.duplicates == len(rows) - len(kept) > 0
    assert all(rows[line - 2] in rows[: line - 2] for line, _ in imported.skipped[-3:])
    assert len(set(graph.content.tolist())) == len({row[:3] for row in kept})


def test_content_hashes_never_change_and_ignore_order(load):
    header, ab, ba = ("subject", "predicate", "object"), ("a", "p", "b"), ("b", "p", "a")
    one, other = (load({"t.tsv": tsv(header, *rows)}).graph for rows in ((ab, ba), (ba, ab)))
    assert one.content.tolist() == other.content.tolist()[::-1]
    assert one.content[0] == 8648464455060221262 != one.content[1]
    assert one.fingerprint == other.fingerprint != load({"t.tsv": tsv(header, ab)}).graph.fingerprint


def test_a_newer_format_is_refused(load):
    manifest = load(NATIVE).graph.folder / "graph.json"
    manifest.write_text(json.dumps({"format": 99}))
    with pytest.raises(UserError, match="newer kgaudit"):
        Graph.open(manifest.parent)


def test_those_who_derive_at_once_all_get_the_same_arrays(load):
    folder, together = load(NATIVE).graph.folder, Barrier(4)

    def derive(value):
        def compute():
            together.wait()
            return {"a": np.full(3, value), "b": np.full(3, value)}

        arrays = Graph.open(folder).derived("x", compute)
        return (*arrays["a"], *arrays["b"])

    with ThreadPoolExecutor(4) as pool:
        (agreed,) = set(pool.map(derive, range(4)))
    assert Graph.open(folder).derived("x", pytest.fail)["a"][0] == agreed[0] == agreed[-1]
    assert [path.name for path in (folder / "derived").iterdir()] == ["x"]


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("http://example.org/resource/AC/DC", "AC/DC"),
        ("<http://example.org/terms#Caf%C3%A9_noir>", "Café noir"),
        ("http://example.org/about/team", "http://example.org/about/team"),
        ("snake_case", "snake_case"),
    ],
)
def test_an_iri_is_shortened_but_a_web_address_is_not(name, shown):
    assert readable(name) == shown
