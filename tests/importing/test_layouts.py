"""Each tool's output, in miniature, with the traps that it is known for."""

import json

import numpy as np
import pytest

from kgaudit.domain.errors import UserError
from tests.importing.saving import csv_text, json_lines, parquet, tsv, zipped


def marked(card):
    return [
        [passage.text[span.start : span.end] for span in passage.spans if span.role != "evidence"]
        for passage in card.passages
    ]


def test_headerless_splits_are_one_graph(load):
    imported = load({"train.txt": "b\tp\tc\na\tp\tb\n", "test.txt": "a\tp\tb\nhead\tq\tz\n"})
    assert imported.report.layout == "headerless"
    assert imported.claims == [("a", "p", "b"), ("head", "q", "z"), ("b", "p", "c")]
    assert imported.skipped == [(2, "is a duplicate of line 1 of test.txt")]


def test_a_row_of_data_that_reads_like_a_header_is_data(load):
    rows = [*((f"a{n}", "opposite", f"b{n}") for n in range(4)), ("head", "opposite", "tail")]
    assert load({"t.tsv": tsv(*rows)}).claims == rows


def test_an_unclear_first_row_needs_the_layout_or_a_column_map(load):
    files = {"t.csv": "wer,was,wen\na,p,b\n"}
    with pytest.raises(UserError, match="'headerless'"):
        load(files)
    assert load(files, layout="headerless").report.triples == 2
    assert load(files, columns={"subject": "Wen", "predicate": "was", "object": "1"}).claims == [("b", "p", "a")]


def test_four_columns_that_start_with_an_id_are_not_guessed_at(load):
    with pytest.raises(UserError, match="found no header"):
        load({"t.tsv": "t1\tAnn\tage\t41\nt2\tAnn\tknows\tBo\n"})


def test_openie_has_its_confidence_first(load):
    imported = load({"out.txt": "1.000\tCats\tchase\tmice\n0.5\tCats\thave\t4\n"})
    assert (imported.report.layout, imported.claims[1]) == ("openie", ("Cats", "have", "4"))
    assert imported.graph.scores.tolist() == [[1, 0.5]]


def test_source_is_the_subject_only_beside_a_target(load):
    edges = load({"t.csv": "source,target,label\na,b,p\n"})
    native = load({"t.csv": "subject,predicate,object,source,label\na,p,b,doc,1\n"})
    assert edges.claims == native.claims == [("a", "p", "b")]
    assert (edges.graph.population.has_sources, native.graph.population.has_sources) == (False, True)


def test_a_text_column_gives_each_triple_its_own_passage(load):
    rows = [
        ("Ann", "met", "Bo", "d1", "Ann met Bo."),
        ("Bo", "met", "Cy", "d1", "Then Bo met Cy."),
        ("A", "p", "B", "", ""),
    ]
    imported = load({"t.csv": csv_text(("subject", "predicate", "object", "source", "sentence"), *rows)})
    assert [[passage.text for passage in card.passages] for card in imported.cards] == [[rows[0][4]], [rows[1][4]], []]


def test_kgtk(load):
    rows = [
        ("e1", "Q1", "P1", "Q2", "wiki"),
        ("e2", "Q1", "label", "'Erde'@de", ""),
        ("e3", "Q1", "label", "'Earth'@en", ""),
    ]
    imported = load({"t.tsv": tsv(("id", "node1", "label", "node2", "source"), *rows)}, exclude_predicates=["label"])
    assert (imported.report.layout, imported.claims) == ("kgtk", [("Earth", "P1", "Q2")])


def test_kgx_shows_node_names_while_rules_use_curies(load):
    imported = load(
        {
            "kg_edges.tsv": tsv(
                ("subject", "predicate", "object"), ("X:1", "b:binds", "X:2"), ("X:2", "b:binds", "X:1")
            ),
            "kg_nodes.tsv": tsv(("id", "category", "name"), ("X:1", "b:Drug", "aspirin"), ("X:2", "b:Gene", "")),
            "mine.txt": 'certain: b:binds("X:1", Y) -> b:binds(Y, "X:1")\n',
        }
    )
    assert (imported.report.layout, imported.claims[0]) == ("kgx", ("aspirin", "b:binds", "X:2"))
    assert imported.report.rule_instances == 1


@pytest.mark.parametrize("prefix", ["", "output/create_final_"])
def test_graphrag(load, prefix):
    imported = load(
        {
            f"{prefix}relationships.parquet": parquet(
                ("id", "source", "target", "description", "weight", "text_unit_ids"),
                ("r1", "ANN", "BO", "Ann taught Bo.", 8.0, ["u1", "u2"]),
                ("r2", "BO", "GHOST", "", 1.0, ["u2"]),
            ),
            f"{prefix}entities.parquet": parquet(("title", "text_unit_ids"), ("ANN", ["u1", "u3"]), ("BO", ["u1"])),
            f"{prefix}text_units.parquet": parquet(
                ("id", "text"), ("u1", "Ann taught Bo."), ("u2", "Bo saw a ghost."), ("u3", "Ann left.")
            ),
        }
    )
    assert imported.claims == [("ANN", "", "BO"), ("BO", "is related to", "GHOST")]
    assert (imported.cards[0].description, marked(imported.cards[0])) == ("Ann taught Bo.", [["Ann", "Bo"], ["Bo"]])
    assert imported.graph.mention_ids() == ["ANN@u1", "ANN@u2", "ANN@u3", "BO@u1", "BO@u2", "GHOST@u2"]
    assert (imported.graph.population.pairs, imported.graph.score_names) == (4, ("weight",))
    assert imported.graph.object_mention.tolist() == [3, 5]


GRAPHML = """<?xml version='1.0'?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="d0" attr.name="source_id"/><key id="d1" attr.name="description"/>
<graph edgedefault="undirected">
<node id="&quot;ANN&quot;"><data key="d0">c1&lt;SEP&gt;c3</data></node>
<edge source="&quot;ANN&quot;" target="&quot;BO&quot;">
  <data key="d0">c1&lt;SEP&gt;c2</data><data key="d1">"Friends."&lt;SEP&gt;"Rivals."</data></edge>
<edge source="&quot;ANN&quot;" target=""/>
</graph></graphml>"""


def test_lightrag_in_a_zip(load):
    chunks = json.dumps({name: {"content": f"Ann and Bo, {name}"} for name in ("c1", "c2", "c3")}, indent=1)
    files = {"rag/graph_chunk_entity_relation.graphml": GRAPHML, "rag/kv_store_text_chunks.json": chunks}
    imported = load({"rag.zip": zipped(files | {"rag/vdb_chunks.json": "{}"})})
    (card,) = imported.cards
    assert (imported.report.layout, card.subject, card.description) == ("lightrag", "ANN", "Friends.\nRivals.")
    assert marked(card) == [["Ann", "Bo"]] * 2
    assert (imported.report.mentions, imported.skipped) == (5, [(8, "has no object")])


def test_broken_graphml_names_its_line(load):
    with pytest.raises(UserError, match=r"g\.graphml, line 5: not valid XML"):
        load({"g.graphml": GRAPHML.replace("</node>", "</nod>")})


NODES = [
    ("0", "Document", "d", "Ann knows Bo."),
    ("1", "Person", "Ann", ""),
    ("2", "Person", "Bo", ""),
    ("3", "Dog", "Bo", ""),
]
EDGES = [("0", "MENTIONS", "1", ""), ("0", "MENTIONS", "2", ""), ("1", "KNOWS", "2", 0.5), ("1", "MENTIONS", "3", "")]
APOC = {
    "all.json": json_lines(
        *(
            {"type": "node", "id": n, "labels": [kind], "properties": {"id": name, "text": text}}
            for n, kind, name, text in NODES
        ),
        *(
            {
                "type": "relationship",
                "id": n,
                "label": kind,
                "properties": {"p": p},
                "start": {"id": a},
                "end": {"id": b},
            }
            for n, (a, kind, b, p) in enumerate(EDGES)
        ),
    ),
    "all.csv": csv_text(
        ("_id", "_labels", "id", "text", "_start", "_end", "_type", "p"),
        *((n, f":{kind}", name, text, "", "", "", "") for n, kind, name, text in NODES),
        *(("", "", "", "", a, b, kind, p) for a, kind, b, p in EDGES),
    ),
}


@pytest.mark.parametrize("name", APOC)
def test_neo4j_joins_names_and_reads_documents_as_sources(load, name):
    imported = load({name: APOC[name]}, score_property="p")
    assert imported.claims == [("Ann", "KNOWS", "Bo (Person #2)"), ("Ann", "MENTIONS", "Bo (Dog #3)")]
    assert [[passage.text for passage in card.passages] for card in imported.cards] == [["Ann knows Bo."], []]
    assert (imported.report.layout, imported.report.mentions, imported.report.skipped) == ("neo4j", 2, 0)
    np.testing.assert_array_equal(imported.graph.scores, [[0.5, np.nan]])


TURTLE = """@prefix : <http://example.org/id/> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:q1 rdfs:label "Anna"@de, "Ann"@en .
:q1 :knows <http://example.org/resource/Bo_%C3%85s> {| :sure 0.5 ; :by :model |} .
<< :q1 :age 41 >> :sure 0.25 .
:r rdf:subject :q1 ; rdf:predicate :owns ; rdf:object [] ; :sure 0.75 .
"""


def test_rdf_has_labels_and_scores_but_no_claims_about_claims(load):
    imported = load({"g.ttl": TURTLE}, score_property="sure", exclude_predicates=["label"])
    assert imported.claims[:2] == [("Ann", "knows", "Bo Ås"), ("Ann", "age", "41")]
    assert imported.graph.scores.tolist() == [[0.5, 0.25, 0.75]]
    again = load({"g.ttl": TURTLE}, exclude_predicates=["label"])
    assert again.graph.fingerprint == imported.graph.fingerprint
    assert "numbers under 'http://example.org/id/sure'" in again.notes


def test_rdf_literals_differ_by_language_and_a_named_graph_is_a_source(load):
    imported = load({"g.nq": '<x:a> <x:p> "Paris"@en <x:g> .\n<x:a> <x:p> "Paris"@fr <x:g> .\n'})
    assert [(card.object, card.passages[0].source) for card in imported.cards] == [
        ("Paris (en)", "x:g"),
        ("Paris (fr)", "x:g"),
    ]


def test_an_rdf_file_may_hold_its_own_axioms(load):
    files = {
        "g.owl": "<x:p> a <http://www.w3.org/2002/07/owl#SymmetricProperty> . <x:a> <x:p> <x:b> . <x:b> <x:p> <x:a> ."
    }
    assert load(files).report.rules == 0
    assert load(files, rules_file="g.owl").report.rule_instances > 0


def test_broken_turtle_names_its_line(load):
    with pytest.raises(UserError, match=r"g\.ttl, line 2: .* end of line 1"):
        load({"g.ttl": TURTLE.replace("id/> .", "id/>")})
