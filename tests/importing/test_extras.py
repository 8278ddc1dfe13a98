"""What is stored beside the claims, and the way back from a triple to its row."""

import random

import numpy as np
import pytest

from kgaudit.domain.inference_graphs import NONE
from kgaudit.sampler.importing import hashing
from kgaudit.sampler.importing.options import ImportOptions
from kgaudit.sampler.importing.originals import copy_rows
from tests.importing.saving import json_lines, tsv

EDGES = (
    'Note,head,relation,tail,source,model\n"a, b",x,p,y,c1,big\n,x,p,,c1,big\nok,y,p,ghost,c1,\nagain,x,p,y,c1,big\n'
)
FILES = {
    "edges.csv": EDGES,
    "nodes.tsv": tsv(("id", "type", "description"), ("x", "Dog", "Barks."), ("y", "Cat", ""), ("alone", "Eel", "")),
    "sources.jsonl": json_lines({"id": "c0", "text": "Nothing."}, {"id": "c1", "text": "X, y.", "document_id": "d"}),
}


@pytest.fixture(scope="module")
def graph(load):
    return load(FILES, by=["model"]).graph


def test_nodes_are_kept_with_their_types_and_missing_ends_are_known(graph):
    words = graph.words
    assert (words.entity_name.all(), graph.declared.tolist()) == (
        ["x", "y", "ghost", "alone"],
        [True, True, False, True],
    )
    assert (words.entity_type.all(), words.entity_description[0]) == (["Dog", "Cat", "", "Eel"], "Barks.")


def test_sources_are_kept_with_their_documents_even_if_nothing_came_of_them(graph):
    assert (graph.words.source_id.all(), graph.words.source_document.all()) == (["c1", "c0"], ["d", ""])


def test_a_kept_column_is_stored_as_categories(graph):
    assert (graph.kept["model"].codes.tolist(), graph.kept["model"].values.all()) == ([0, NONE], ["big"])


def test_rows_are_copied_in_the_users_own_columns(graph, tmp_path):
    assert copy_rows([graph.folder.with_suffix("")], ImportOptions(), graph, np.array([0]), tmp_path / "out.csv")
    header, first, *_, repeated = EDGES.splitlines()
    assert (tmp_path / "out.csv").read_text(encoding="utf-8").splitlines() == [header, first, repeated]


def test_lines_of_json_are_copied_as_they_are(load, tmp_path):
    rows = [{"s": "a", "p": "p", "o": n, "more": {"x": [1, "é"]}} for n in range(2)]
    graph = load({"t.jsonl": json_lines(*rows)}).graph
    assert copy_rows([graph.folder.with_suffix("")], ImportOptions(), graph, np.array([1]), tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").read_text(encoding="utf-8") == json_lines(rows[1])


def test_the_kernel_numbers_strings_as_a_dictionary_does(monkeypatch):
    chance = random.Random(1)
    strings = [bytes(chance.choices(b"ab\n", k=chance.randrange(8))) for _ in range(3_000)]
    given = np.array([len(s) for s in strings], np.int32), np.frombuffer(b"\n".join([*strings, b""]), np.uint8), 1_000
    codes, is_new = hashing.number_strings(*given)
    known = list(dict.fromkeys(filter(None, strings[:1_000])))
    assert codes.tolist() == [known.index(string) if string in known else NONE for string in strings]
    monkeypatch.setattr(hashing, "FEW_STRINGS", 0)
    np.testing.assert_array_equal(hashing.number_strings(*given), (codes, is_new))
