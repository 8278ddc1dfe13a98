"""Small graphs with their sources."""

import json

from kgaudit.sampler.graph import Graph
from kgaudit.sampler.importing.pipeline import import_graph

SOURCES = {
    "a": "Ada Byron was born in London and later married William King in a quiet ceremony.",
    "b": "Nothing at all was extracted from here, although London lies in England, on the Thames.",
    "c": "London is the capital of England and has been so for a very long time.",
}
TRIPLES = [
    ("Ada Byron", "born in", "London", "a"),
    ("London", "lies in", "England", "c"),
    ("Turing", "studied at", "Cambridge", "c"),
]


def files(sources=SOURCES, triples=TRIPLES):
    rows = ["id\tsubject\tpredicate\tobject\tsource", *("\t".join((f"t{n}", *row)) for n, row in enumerate(triples))]
    texts = (json.dumps({"id": name, "text": text}) for name, text in sources.items())
    return {"triples.tsv": "\n".join(rows) + "\n", "sources.jsonl": "\n".join(texts) + "\n"}


def write(folder, **parts):
    folder.mkdir(exist_ok=True)
    for name, text in files(**parts).items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def imported(folder):
    import_graph(list(folder.iterdir()), folder.with_name("imported"))
    return Graph.open(folder.with_name("imported"))
