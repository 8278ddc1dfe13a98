"""A task shows the claim that the file made, and a guess that the data speaks against is refused."""

import re

import pytest

from kgaudit.domain.errors import UserError
from tests.importing.saving import csv_text, json_lines, tsv

SPO = ("subject", "predicate", "object")


def test_negation_and_qualifiers_are_part_of_a_claim(load):
    rows = [("False", ""), ("True", ""), ("", "female"), ("", "male"), ("perhaps", "NA"), ("", "")]
    files = {
        "t.tsv": tsv((*SPO, "negated", "sex_qualifier"), *(("a", "has", "b", *row) for row in rows), ("b", "has", "a")),
        "rules.txt": "certain: has(X, Y) -> has(Y, X)",
    }
    imported = load(files)
    shown = ["has", "NOT has", "has (sex: female)", "has (sex: male)", "has (negated: perhaps)", "has"]
    assert [claim[1] for claim in imported.claims] == shown
    assert (len(set(imported.graph.content.tolist())), imported.report.duplicates) == (6, 1)
    assert set(imported.graph.grounding.literal_triple.tolist()) == {0, 5}


def test_qualifiers_in_an_object_or_named_by_the_user(load):
    row = {"s": "Ann", "p": "led", "o": "Acme", "year": 2020, "qualifiers": {"as": "deputy"}}
    assert load({"t.jsonl": json_lines(row)}, qualifiers=["year"]).claims[0][1] == "led (as: deputy; year: 2020)"


def test_a_kgtk_edge_about_an_edge_qualifies_it(load):
    rows = [("e1", "Oslo", "population", "7"), ("e2", "e1", "year", "2020")]
    assert load({"t.tsv": tsv(("id", "node1", "label", "node2"), *rows)}).claims == [
        ("Oslo", "population (year: 2020)", "7")
    ]


def test_an_undirected_edge_says_so_and_is_one_claim_either_way(load):
    rows = [("a", "b", "Undirected", "met"), ("b", "a", "Undirected", "met"), ("a", "b", "Directed", "met")]
    imported = load({"t.csv": csv_text(("Source", "Target", "Type", "Label"), *rows, ("a", "c", "Undirected", ""))})
    either = "met (in either direction)"
    assert ([claim[1] for claim in imported.claims], imported.report.repeats) == (
        [either, either, "met", "is related to"],
        1,
    )


def test_undirected_graphml(load):
    edge = '<edge source="Oslo" target="Ann"><data key="relation">born in</data></edge>'
    imported = load({"g.graphml": f'<graphml><graph edgedefault="undirected">{edge}</graph></graphml>'})
    assert imported.claims == [("Oslo", "born in (in either direction)", "Ann")]


def test_edges_go_without_a_predicate_only_if_no_column_could_be_it(load):
    assert load({"t.csv": "from,to,weight\na,b,2\n"}).claims == [("a", "is related to", "b")]
    with pytest.raises(UserError, match="--column predicate=how"):
        load({"t.csv": "from,to,how\na,b,likes\n"})


@pytest.mark.parametrize("order", [(0, 2, 1), (1, 0, 2)])
def test_the_advice_on_another_order_of_columns_gives_the_right_graph(load, order):
    claims = [(f"Town{n}", ("north_of", "near")[n % 2], f"Town{7 * n % 30}") for n in range(1, 30)]
    files = {"train.txt": tsv(*([claim[place] for place in order] for claim in claims))}
    with pytest.raises(UserError, match="The first claims would read") as refusal:
        load(files)
    advice = dict(re.findall(r"--column (\w+)=(\d)", str(refusal.value))[:3])
    assert load(files, columns=advice).claims == claims


def test_a_guessed_predicate_that_is_never_the_same_is_refused(load):
    with pytest.raises(UserError, match="a predicate of its own"):
        load({"t.csv": csv_text(("source", "target", "name"), *((f"a{n}", "b", f"edge {n}") for n in range(60)))})


def test_bare_ids_are_audited_only_on_request(load):
    files = {"train.txt": "/m/01\t/x/y\t/m/02\n"}
    with pytest.raises(UserError, match=r"only ids.*--nodes.*--layout headerless"):
        load(files)
    assert load(files, layout="headerless").report.triples == 1


def test_neither_the_layout_nor_numbers_settle_what_they_do_not_say(load):
    with pytest.raises(UserError, match="map them by number"):
        load({"t.tsv": "x1\tIsA\toak\ttree\tnote\n"}, layout="headerless")
    with pytest.raises(UserError, match="If that row is a header"):
        load({"t.csv": "Wer,Was,Wen\na,p,b\n"}, columns={"subject": "1", "predicate": "2", "object": "3"})


@pytest.mark.parametrize(
    ("encoding", "claim"),
    [
        ("utf-8", ("IL-1β", "→", "5 €")),
        ("cp1251", ("Москва", "является столицей", "Россия")),
        ("cp1250", ("Łódź", "leży w województwie", "łódzkie, środkowa część")),
        ("gb18030", ("长江", "流经", "湖北省武汉市")),
    ],
)
def test_an_encoding_is_told_from_the_bytes(load, encoding, claim):
    assert load({"t.tsv": tsv(SPO, claim).encode(encoding)}).claims == [claim]


def test_wikidata_gives_its_claims_by_name_with_their_qualifiers(load):
    prefixes = {"wd": "entity/", "wdt": "prop/direct/", "p": "prop/", "ps": "prop/statement/", "pq": "prop/qualifier/"}
    turtle = "".join(f"@prefix {name}: <http://www.wikidata.org/{path}> .\n" for name, path in prefixes.items())
    turtle += """@prefix w: <http://wikiba.se/ontology#> . @prefix r: <http://www.w3.org/2000/01/rdf-schema#> .
        wd:Q1 r:label "Osloa"@eu, "Oslo"@en ; wdt:P1 7 ; p:P1 wd:s1, wd:s2 ; w:sitelinks 3 ; wdt:P3 wd:Q1 .
        wd:s1 w:rank w:NormalRank ; ps:P1 7 ; pq:P2 2020 . wd:s2 w:rank w:DeprecatedRank ; ps:P1 9 .
        wd:P1 r:label "population"@en . wd:P2 r:label "year"@en ."""
    assert load({"q.ttl": turtle}).claims == [("Oslo", "population (year: 2020)", "7"), ("Oslo", "P3", "Oslo")]


def test_a_blank_node_is_described_and_an_owl_annotation_is_no_claim(load):
    turtle = """@prefix : <http://example.org/ns#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
        :Ann :address [ :city :Leeds ] . :Ann :age 41 .
        [] a owl:Axiom ; owl:annotatedSource :Ann ; owl:annotatedProperty :age ; owl:annotatedTarget 41 ; :by :Bo ."""
    blank = "the address of Ann [city: Leeds]"
    assert set(load({"g.ttl": turtle}).claims) == {
        ("Ann", "address", blank),
        (blank, "city", "Leeds"),
        ("Ann", "age", "41"),
    }


def test_an_ontology_that_is_only_found_is_not_certain(load):
    files = {
        "g.ttl": "<a> <p> <b> . <b> <p> <a> .",
        "ontology.ttl": "<p> a <http://www.w3.org/2002/07/owl#SymmetricProperty> .",
    }
    found, named = (load(files, rules_file=name).graph.grounding.rules[0] for name in (None, "ontology.ttl"))
    assert (found.certain, named.certain, found.instances > 0) == (False, True, True)


def document(names, predicate, node):
    nodes = [{"id": f"ent_{'ab'[number]}"} | node(name) for number, name in enumerate(names)]
    return {
        "text": " ".join(names),
        "nodes": nodes,
        "edges": [{"source": "ent_a", "target": "ent_b", "type": predicate}],
    }


@pytest.mark.parametrize("apart", [False, True])
@pytest.mark.parametrize(
    "node",
    [
        lambda n: {"name": n},
        lambda n: {"text": n},
        lambda n: {"label": n},
        lambda n: {"label": "Thing", "properties": {"name": n}},
    ],
)
def test_ids_may_start_again_in_each_document(load, node, apart):
    documents = document(("Ann", "Oslo"), "born in", node), document(("Bo", "Acme"), "founded", node)
    if apart:
        imported = load({f"{n}.json": json_lines(each) for n, each in enumerate(documents)}, triples_file="*.json")
    else:
        imported = load({"all.jsonl": json_lines(*documents)})
    assert imported.claims == [("Ann", "born in", "Oslo"), ("Bo", "founded", "Acme")]


def test_ids_that_start_again_in_a_flat_table_are_refused_with_advice_that_works(load):
    rows = [("e1", "Ann", "born in", "e2", "Oslo"), ("e1", "Bo", "founded", "e2", "Acme")]
    files = {"t.csv": csv_text(("head_id", "head_name", "relation", "tail_id", "tail_name"), *rows)}
    with pytest.raises(UserError, match="'e1' is both 'Ann' and 'Bo'"):
        load(files)
    assert load(files, columns={"subject": "head_name", "object": "tail_name"}).claims[1] == ("Bo", "founded", "Acme")


@pytest.mark.parametrize("heading", ["title", "label", "content"])
@pytest.mark.parametrize(
    ("ids", "said", "replaced"),
    [
        (("Ann Lee", "Bo Dahl"), ("Engineer", "Manager"), False),
        (("ann_lee", "oslo"), ("Person", "City"), False),
        (("玛丽·居里", "华沙"), ("人物", "城市"), False),
        (("n1", "n2"), ("Ann Lee", "Bo Dahl"), True),
        (("alee", "dahl"), ("Ann Lee", "Bo Dahl"), True),
        (("MSFT", "EGLL"), ("Microsoft", "Heathrow"), True),
        (("ceo", "company"), ("Ann Lee", "Acme"), True),
        (("Apollo 11", "R2 (robot)"), ("Flight", "Machine"), False),
    ],
)
def test_an_id_that_is_a_name_keeps_it(load, heading, ids, said, replaced):
    nodes = csv_text(("id", heading), *zip(ids, said, strict=True))
    files = {"edges.csv": csv_text(("source", "target", "relation"), (*ids, "knows")), "nodes.csv": nodes}
    assert load(files).claims[0][::2] == (said if replaced else ids)


def test_a_models_keys_may_vary_and_a_failed_document_is_still_a_source(load):
    answers = [
        {"triples": [{"subject": "a", "predicate": "p", "object": "b"}]},
        {"Triplets": [{"head": "c", "relation": "q", "tail": "d"}]},
    ]
    flat = load({"t.jsonl": json_lines(*({"text": f"text {n}"} | each for n, each in enumerate(answers)))})
    deep = load({"t.jsonl": json_lines(*({"text": f"text {n}", "result": r} for n, r in enumerate([*answers, None])))})
    assert flat.claims == deep.claims == [("a", "p", "b"), ("c", "q", "d")]
    assert deep.report.sources == 3


def test_a_classifiers_tokens_are_the_passage_and_no_relation_is_no_claim(load):
    rows = [
        {"token": ["Ann", ",", "of", "Oslo"], "h": "Ann", "t": "Oslo", "relation": r} for r in ("of", "no_relation")
    ]
    imported = load({"t.jsonl": json_lines(*rows)})
    assert (imported.cards[0].passages[0].text, len(imported.claims), len(imported.skipped)) == ("Ann , of Oslo", 1, 1)


def test_a_weight_or_a_year_is_not_taken_for_something_else(load):
    weighted = {"t.tsv": tsv(("Ann", "Oslo", "0.5"), ("Bo", "Bergen", "0.7"))}
    with pytest.raises(UserError, match="edges with a weight") as refusal:
        load(weighted, layout="headerless")
    advice = dict(re.findall(r"--column (\w+)=(\d?)", str(refusal.value).partition("if not")[0]))
    assert load(weighted, layout="headerless", columns=advice).claims[0] == ("Ann", "is related to", "Oslo")
    dated = {"t.tsv": tsv(("Ann", "visited", "Oslo", "2009"), ("Ann", "visited", "Oslo", "2014"))}
    with pytest.raises(UserError, match="--qualifier 4"):
        load(dated, layout="headerless")
    assert load(dated, layout="headerless", qualifiers=["4"]).report.triples == 2


def test_duplicates_name_the_column_in_which_they_differ_and_keep_all_stored_values(load):
    files = {"t.csv": csv_text((*SPO, "year", "ok"), ("a", "p", "b", "2020", "yes"), ("a", "p", "b", "2021", "no"))}
    imported = load(files, by=["ok"])
    assert "give --qualifier year" in imported.notes
    assert imported.graph.kept["ok"].values.all() == ["no | yes"]


def test_other_keys_and_places_never_make_a_claim_up(load):
    partial = [
        {"subject": "Ann", "predicate": "worked at", "object": None, "from": "1902", "to": "1909", "tokens": 412}
    ]
    imported = load({"t.jsonl": json_lines(*partial, {"subject": "a", "predicate": "p", "object": "b"})})
    assert (imported.claims, imported.skipped, imported.report.sources) == (
        [("a", "p", "b")],
        [(1, "has no object")],
        0,
    )
    planets = {
        "entities": [{"name": name} for name in ("Mars", "Phobos", "Deimos")],
        "triples": [{"subject": "Mars", "predicate": "moons", "object": 2}],
    }
    assert load({"t.jsonl": json_lines(planets, planets)}).claims[0] == ("Mars", "moons", "2")


def test_ends_that_are_spans_read_as_their_words(load):
    spans = [
        {"id": n, "label": "ORG", "start_offset": start, "end_offset": start + 4} for n, start in ((7, 0), (8, 10))
    ]
    row = {"text": "Acme owns Bolt", "entities": spans, "relations": [{"from_id": 7, "to_id": 8, "type": "owns"}]}
    assert load({"t.jsonl": json_lines(row, row)}).claims[0] == ("Acme", "owns", "Bolt")


def test_numbered_entries_and_a_late_change_of_key_lose_no_triple(load):
    def triples(n):
        return [{"subject": f"s{n}", "predicate": "p", "object": "o"}]

    assert (
        load({"t.json": json_lines({"entries": [{str(n): {"set": triples(n)}} for n in range(3)]})}).report.triples == 3
    )
    late = ({"text": f"text {n}", "triples" if n < 300 else "relations": triples(n)} for n in range(310))
    assert load({"t.jsonl": json_lines(*late)}).report.triples == 310


def test_ids_that_start_again_for_each_type_are_refused(load):
    nodes = [(n, f"{kind}{n}", kind) for kind, count in (("Drug", 6), ("Illness", 2)) for n in range(count)]
    files = {"nodes.csv": csv_text(("id", "name", "type"), *nodes), "edges.csv": "source,relation,target\n0,treats,1\n"}
    with pytest.raises(UserError, match="ids stand for several things"):
        load(files)
