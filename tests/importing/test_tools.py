"""One small graph, as each tool or pipeline would write it, gives the same claims."""

import io
import json
import tarfile

import duckdb
import pytest

from kgaudit.domain.errors import UserError
from tests.importing.saving import csv_text, json_lines, records, tsv, xlsx, zipped

CLAIMS = [("Ann", "knows", "Bo"), ("Bo", "owns", "Rex")]
TEXTS = ["Ann knows Bo.", "Bo owns Rex."]
IDS = {"Ann": "1", "Bo": "2", "Rex": "3"}
NAMES = [(id_, name) for name, id_ in IDS.items()]
NUMBERED = [(IDS[s], p, IDS[o]) for s, p, o in CLAIMS]
HRT, SPO, EDGE = ("head", "relation", "tail"), ("subject", "predicate", "object"), ("source", "label", "target")
PAIRS = list(zip(CLAIMS, TEXTS, strict=True))
TURTLE = "@prefix : <#> . :Ann :knows :Bo . :Bo :owns :Rex ."


def packed(files):
    saved = io.BytesIO()
    with tarfile.open(fileobj=saved, mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return saved.getvalue()


def node(id_, labels, **properties):
    return {"type": "node", "id": id_, "labels": labels.split(), "properties": properties}


def edge(start, label, end, **properties):
    return {
        "type": "relationship",
        "label": label,
        "start": {"id": start},
        "end": {"id": end},
        "properties": properties,
    }


def xml(root, keys, nodes, edges):
    body = "".join(nodes.format(*row) for row in NAMES) + "".join(edges.format(*row) for row in NUMBERED)
    return f"<{root}>{keys}<graph>{body}</graph></{root}>"


WITHOUT_TEXT = {
    "node-link": {
        "g.json": {"directed": True, "nodes": records(("id", "label"), *NAMES), "links": records(EDGE, *NUMBERED)}
    },
    "cytoscape": {
        "g.json": {
            "elements": {
                "nodes": [{"data": row} for row in records(("id", "name"), *NAMES)],
                "edges": [{"data": row} for row in records(("source", "interaction", "target"), *NUMBERED)],
            }
        }
    },
    "cypher": {
        "records.json": [
            {
                "n": node(IDS[o], "A", name=o),
                "r": {"start": IDS[s], "type": p, "end": IDS[o]},
                "m": node(IDS[s], "A", name=s),
            }
            for s, p, o in CLAIMS
        ]
    },
    "kg-gen": {"g.json": {"entities": list(IDS), "edges": ["knows", "owns", "is"], "relations": CLAIMS}},
    "llamaindex": {"graph_store.json": {"graph_dict": {s: [[p, o]] for s, p, o in CLAIMS}}, "docstore.json": {}},
    "sparql": {
        "r.json": {"results": {"bindings": records("spo", *([{"type": "uri", "value": v} for v in c] for c in CLAIMS))}}
    },
    "fenced": {"answer.txt": f"```json\n{json.dumps(records(HRT, *CLAIMS), indent=1)}\n```\n"},
    "label columns": {
        "t.csv": csv_text(
            ("subjectId", "subjectLabel", "rel", "rel_label", "objectId", "objectLabel"),
            *((IDS[s], s, f"P{len(p)}", p, IDS[o], o) for s, p, o in CLAIMS),
        )
    },
    "types as labels": {
        "edges.csv": csv_text((*EDGE, "source_label", "target_label"), *((*c, "Person", "Being") for c in CLAIMS)),
        "nodes.csv": "id,label\nAnn,Person\nBo,Person\nRex,Dog\n",
    },
    "marked header": {"t.tsv": tsv(("# made today",), ("#?s", "?p", "?o"), *CLAIMS)},
    "bulk import": {
        "people.csv": "personId:ID(P),name:string,:LABEL\n1,Ann,Person\n2,Bo,Person\n",
        "dogs.csv": ":ID(D),name\n1,Rex\n",
        "knows.csv": ":START_ID(P),:END_ID(P)\n1,2\n",
        "pets-header.csv": ":START_ID(P),:END_ID(D),:TYPE\n",
        "pets-part000.csv": "2,1,owns\n",
    },
    "openke": {
        "train2id.txt": "2\n0 1 0\n1 2 1\n",
        "entity2id.txt": "3\nAnn\t0\nBo\t1\nRex\t2\n",
        "relation2id.txt": "2\nknows\t0\nowns\t1\n",
    },
    "labels in json": {"train.tsv": tsv(*NUMBERED), "entities.json": {id_: {"label": name} for id_, name in NAMES}},
    "two sheets": {"g.xlsx": xlsx(Nodes=[("Id", "Label"), *NAMES], Edges=[EDGE, *NUMBERED])},
    "tar": {"g.tgz": packed({"g/x_edges.tsv": tsv(SPO, *NUMBERED), "g/x_nodes.tsv": tsv(("id", "name"), *NAMES)})},
    "tinkerpop": {
        "g.xml": xml(
            "graphml",
            '<key id="a" for="node" attr.name="name"/><key id="b" for="edge" attr.name="labelE"/>',
            '<node id="{}"><data key="a">{}\x0c</data></node>',
            '<edge source="{0}" target="{2}"><data key="b">{1}</data></edge>',
        )
    },
    "yed": {
        "g.graphml": xml(
            "graphml",
            '<key id="a" for="node"/><key id="b" for="edge"/>',
            '<node id="{}"><data key="a"><Shape><NodeLabel>{}<Model/></NodeLabel></Shape></data></node>',
            '<edge source="{0}" target="{2}"><data key="b"><Line><EdgeLabel>{1}</EdgeLabel></Line></data></edge>',
        )
    },
    "relative iris": {"g.ttl": TURTLE},
    "json-ld": {"g.json": [{"@id": s, f"http://example.org/{p}": {"@id": o}} for s, p, o in CLAIMS]},
}

ENTITIES = [node(id_, "__Entity__ Document", id=name) for id_, name in NAMES]
WITH_TEXT = {
    "in documents": {
        "g.jsonl": json_lines(*({"id": 7, "text": t, "triples": records(HRT, c)} for c, t in PAIRS), {"text": "Hm."})
    },
    "lists in documents": {"g.json": {"docs": [{"passage": t, "extracted_triples": [c]} for c, t in PAIRS]}},
    "a map of documents": {
        "g.json": {f"{c[0]}.txt": {"content": t, "kg": {"facts": records(SPO, c)}} for c, t in PAIRS}
    },
    "langchain": {
        "g.json": [
            {
                "nodes": [{"id": s}, {"id": o}],
                "relationships": [{"source": {"id": s, "type": "A"}, "target": {"id": o, "type": "B"}, "type": p}],
                "source": {"id": None, "page_content": text},
            }
            for (s, p, o), text in PAIRS
        ]
    },
    "ids within a document": {
        "g.jsonl": json_lines(
            *(
                {
                    "text": text,
                    "entities": records(("id", "name"), ("a", s), ("b", o)),
                    "rels": records(HRT, ("a", p, "b")),
                }
                for (s, p, o), text in PAIRS
            )
        )
    },
    "in a cell": {"t.csv": csv_text(("text", "triples"), *((text, [claim]) for claim, text in PAIRS))},
    "a file each": {f"part-{n}.json": {"text": t, "triples": [[*c, 0.5]]} for n, (c, t) in enumerate(PAIRS)},
    "docred": {
        "g.json": [
            {"sents": [t.split()], "vertexSet": [[{"name": o}], [{"name": s}]], "labels": [{"h": 1, "t": 0, "r": p}]}
            for (s, p, o), t in PAIRS
        ]
    },
    "graph builder": {
        "all.json": json_lines(
            *ENTITIES,
            node("d", "Document", fileName="a.pdf"),
            node("g", "__Community__", id="0-1"),
            *(node(f"c{n}", "Chunk", id=f"chunk{n}", text=text) for n, text in enumerate(TEXTS)),
            *(edge(*claim) for claim in NUMBERED),
            *(edge(f"c{n}", "HAS_ENTITY", end) for n, claim in enumerate(NUMBERED) for end in claim[::2]),
            *(edge("c0", "PART_OF", "d"), edge("c0", "SIMILAR", "c1"), edge("1", "IN_COMMUNITY", "g")),
        )
    },
    "graphiti": {
        "all.json": json_lines(
            *(node(id_, "Entity", name=name) for id_, name in NAMES),
            *(node(f"c{n}", "Episodic", name="chat", uuid=f"u{n}", content=text) for n, text in enumerate(TEXTS)),
            *(edge(s, "RELATES_TO", o, name=p, fact="So.", episodes=[f"u{n}"]) for n, (s, p, o) in enumerate(NUMBERED)),
            *(edge("c0", "MENTIONS", id_) for id_, _ in NAMES),
        )
    },
    "property store": {
        "graph_store.json": {"graph_dict": {}},
        "property_graph_store.json": {
            "nodes": {name: {"label": "entity", "name": name} for name in IDS}
            | {f"c{n}": {"label": "text_chunk", "text": text} for n, text in enumerate(TEXTS)},
            "relations": {
                p: {"label": p, "source_id": s, "target_id": o, "properties": {"triplet_source_id": f"c{n}"}}
                for n, (s, p, o) in enumerate([*CLAIMS, ("c0", "SOURCE", "gone")])
            },
            "triplets": CLAIMS,
        },
    },
}


def saved(files):
    return {name: data if isinstance(data, str | bytes) else json.dumps(data, indent=1) for name, data in files.items()}


def passages(imported):
    return [passage.text for card in imported.cards for passage in card.passages]


@pytest.mark.parametrize("tool", WITHOUT_TEXT)
def test_claims_read_by_their_names(load, tool):
    assert load(saved(WITHOUT_TEXT[tool])).claims == CLAIMS


@pytest.mark.parametrize("tool", WITH_TEXT)
def test_claims_come_with_their_passages_and_without_bookkeeping(load, tool):
    imported = load(saved(WITH_TEXT[tool]))
    assert (imported.claims, passages(imported), imported.skipped) == (CLAIMS, TEXTS, [])


def test_nested_parquet_is_read_like_json(load, tmp_path):
    (tmp_path / "in.json").write_text(WITH_TEXT["in documents"]["g.jsonl"], encoding="utf-8")
    duckdb.connect().read_json(str(tmp_path / "in.json")).write_parquet(str(tmp_path / "g.parquet"))
    imported = load({"g.parquet": (tmp_path / "g.parquet").read_bytes()})
    assert (imported.claims, passages(imported), imported.report.sources) == (CLAIMS, TEXTS, 3)


def test_of_a_graphrag_project_only_the_last_run_is_read(load):
    run = "source,target,description,text_unit_ids\nA,B,{},['u1' 'u2']\n".format
    project = {f"p/output/{day}/artifacts/create_final_relationships.csv": run(day) for day in ("0901", "0902")}
    (card,) = load({"p.zip": zipped(project | {"p/input/train.txt": "Once."})}).cards
    assert (card.description, sorted(passage.source for passage in card.passages)) == ("0902", ["u1", "u2"])


def test_options_reach_rows_and_names_that_are_not_recognised(load):
    document = {
        "body": TEXTS[0],
        "gold": [],
        "out": [{"wer": "1", "was": "knows", "wen": {"nr": "2"}}],
        "x": [{"a": 1}],
    }
    files = saved({"g.json": document, "wer.csv": csv_text(("Nummer", "Wort"), *NAMES)})
    columns = {"subject": "wer", "predicate": "was", "object": "wen.nr", "text": "body", "node_name": "Wort"}
    imported = load(files, rows="$.out[*]", nodes="wer.csv", columns=columns | {"node_id": "Nummer"})
    assert (imported.claims, passages(imported)) == (CLAIMS[:1], TEXTS[:1])


def test_two_lists_of_triples_need_a_choice(load):
    files = saved({"g.json": {"expected": records(HRT, CLAIMS[0]), "found": records(HRT, CLAIMS[1])}})
    with pytest.raises(UserError, match=r"'expected', 'found'.*--rows"):
        load(files)
    assert load(files, rows="found").claims == CLAIMS[1:]


def test_three_words_in_a_list_need_not_be_a_triple(load):
    with pytest.raises(UserError, match="--rows"):
        load({"g.jsonl": json_lines(*[{"text": TEXTS[0], "entities": list(IDS)}] * 3)})


def test_objects_and_lists_are_shown_in_words(load):
    objects = [
        {"name": "Bo", "type": "Person"},
        ["Bo", "Cy"],
        {"value": 5, "unit": "kg"},
        {"lat": 1, "lon": 2},
        "[1] a",
    ]
    imported = load({"g.jsonl": json_lines(*records(SPO, *(("Ann", "has", each) for each in objects)))})
    assert [claim[2] for claim in imported.claims] == ["Bo", "Bo, Cy", "5 kg", "lat: 1, lon: 2", "[1] a"]


def test_a_faulty_row_inside_a_document_is_reported_alone(load):
    rows = [list(CLAIMS[0]), ["Ann", "sleeps"], list(CLAIMS[1]), list(CLAIMS[1]), ["a", "b", "c"]]
    imported = load({"g.jsonl": json_lines({"text": "cut \ud83d", "triples": rows}) + "{oops\n"})
    assert imported.claims[:2] == CLAIMS
    assert sorted(imported.skipped) == [
        (1, "is a duplicate of line 1"),
        (1, "is not a list of 3 cells"),
        (2, "is not valid JSON"),
    ]


def test_documents_and_communities_may_be_what_a_graph_is_about(load):
    nodes = [
        node("1", "Document", name="Treaty"),
        node("2", "Community", name="Guild"),
        node("3", "Person", name="Ann"),
    ]
    edges = [edge("1", "MENTIONS", "3"), edge("2", "HAS_MEMBER", "3")]
    assert load({"all.json": json_lines(*nodes, *edges)}).report.triples == 2


@pytest.mark.parametrize("chunk", [[{"id": "c", "label": "Chunk", "properties": {"content": "So."}}], []])
def test_a_link_to_a_chunk_is_no_claim_with_or_without_its_text(load, chunk):
    nodes = [{"id": id_, "name": name, "label": "Person"} for id_, name in NAMES]
    ends = [*((*claim, "Person") for claim in NUMBERED), *((id_, "source", "c", "Chunk") for id_, _ in NAMES)]
    edges = records(("fromType", "from", "label", "to", "toType"), *(("Person", *each) for each in ends))
    imported = load({"g.json": json.dumps({"resultNodes": nodes + chunk, "resultEdges": list(edges)})})
    assert imported.claims == CLAIMS
    assert [text for text in passages(imported) if text] == ["So."] * 2 * len(chunk)
