import duckdb
import numpy as np
import openpyxl
import pytest
from pyoxigraph import parse

from kgaudit.domain.errors import UserError
from kgaudit.sampler.graph import Graph
from kgaudit.sampler.importing.options import ImportOptions
from kgaudit.sampler.importing.originals import copy_rows
from kgaudit.sampler.importing.pipeline import import_graph


def copied(source, name, without):
    """Saves the graph without the triples that have this in their object."""
    import_graph([source], source.with_name("graph"))
    graph, out = Graph.open(source.with_name("graph")), source.with_name(name)
    kept = [n for n, entity in enumerate(graph.object) if without not in graph.entity_name(entity)]
    assert copy_rows([source], ImportOptions(), graph, np.array(kept), out)
    return out


def written(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def test_parquet_keeps_its_lists_and_numbers(tmp_path):
    rows = "('a', 'p', 'good', ['x', 'y'], 1.5::DOUBLE), ('b', 'p', 'bad', ['z'], 2)"
    duckdb.sql(f"FROM (VALUES {rows}) t(subject, predicate, object, tags, w)").to_parquet(str(tmp_path / "g.parquet"))
    out = copied(tmp_path / "g.parquet", "out.parquet", "bad")
    assert duckdb.read_parquet(str(out)).fetchall() == [("a", "p", "good", ["x", "y"], 1.5)]


def test_graphrag_gets_its_table_of_relationships_back(tmp_path):
    (folder := tmp_path / "output").mkdir()
    edge = "SELECT 'r' || n AS id, 'A' AS source, end_ AS target, 'So.' AS description, ['u'] AS text_unit_ids"
    ends = "FROM (VALUES (1, 'good'), (2, 'bad')) t(n, end_)"
    duckdb.sql(f"{edge} {ends}").to_parquet(str(folder / "relationships.parquet"))
    duckdb.sql(f"SELECT n AS id, end_ AS title, 'x' AS type {ends}").to_parquet(str(folder / "entities.parquet"))
    duckdb.sql("SELECT 'u' AS id, 'A text.' AS text").to_parquet(str(folder / "text_units.parquet"))
    out = copied(folder, "out.parquet", "bad")
    assert duckdb.read_parquet(str(out)).fetchall() == [("r1", "A", "good", "So.", ["u"])]


def test_in_a_workbook_text_stays_text(tmp_path):
    source = written(tmp_path / "g.csv", "subject,predicate,object,code,size\n=1+1,p,good,007,2.5\nb,p,bad,1,1\n")
    _, row = openpyxl.load_workbook(copied(source, "out.xlsx", "bad")).active
    assert [cell.value for cell in row] == ["=1+1", "p", "good", "007", 2.5]
    assert row[0].data_type == "s"


def test_rdf_loses_a_dropped_claim_with_all_that_is_said_of_it(tmp_path):
    source = written(
        tmp_path / "g.ttl",
        """@prefix : <http://e.org/> . @prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
        :a :p "gut"@de {| :score 0.9 |} .
        :a :p :bad {| :score 0.1 |} .
        [] rdf:subject :b ; rdf:predicate :p ; rdf:object :bad ; :score 0.2 .""",
    )
    left = [str(quad) for quad in parse(path=copied(source, "out.nt", "bad"))]
    assert len(left) == 3
    assert '<http://e.org/a> <http://e.org/p> "gut"@de' in left
    assert not any("bad" in line or "0.1" in line or "0.2" in line for line in left)


def test_a_wikibase_claim_goes_in_both_its_forms(tmp_path):
    claim = ":Q1 t:P1 :{0} ; p:P1 :s{0} . :s{0} s:P1 :{0} ."
    places = {"": "entity/", "t": "prop/direct/", "p": "prop/", "s": "prop/statement/"}
    prefixes = "".join(f"@prefix {name}: <http://w.org/{place}> .\n" for name, place in places.items())
    source = written(tmp_path / "g.ttl", prefixes + claim.format("good") + claim.format("bad"))
    text = copied(source, "out.nt", "bad").read_text(encoding="utf-8")
    assert (len(text.splitlines()), "bad" in text) == (3, False)


def test_named_graphs_are_not_lost_in_silence(tmp_path):
    with pytest.raises(UserError, match="named graphs"):
        copied(written(tmp_path / "g.nq", "<x:a> <x:p> <x:good> <x:g> ."), "out.ttl", "bad")


def test_graphml_is_the_same_but_for_the_dropped_edges(tmp_path):
    head = '<graphml><key id="d" for="edge" attr.name="label"/><graph>\n<node id="é"/>\n'
    good = '<edge source="é" target="good"><data key="d">p</data></edge>\n'
    bad = '<edge source="é" target="bad1"><data key="d">p</data></edge>\n<edge source="é" target="bad2" label="p"/>\n'
    source = written(tmp_path / "g.graphml", f"{head}{bad}{good}</graph></graphml>")
    assert copied(source, "out.graphml", "bad").read_text(encoding="utf-8") == f"{head}{good}</graph></graphml>"
