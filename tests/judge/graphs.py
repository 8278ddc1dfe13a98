"""A graph in which seven claims of ten are right, and who knows which."""

import json
import re

from kgaudit.sampler.graph import Graph
from kgaudit.sampler.importing.pipeline import import_graph

SIZE, ACCURACY = 300, 0.7


def knows(claim):
    return int(re.search(r"thing ?(\d+)", claim)[1]) % 10 < 7


def person(task):
    return {"verdict": "correct" if knows(task["triple"]["object"]) else "incorrect"}


def files(size=SIZE, **scores):
    """Each score is a function of the row's number."""
    header = ["id", "subject", "predicate", "object", "source", *scores]
    rows = (
        [f"t{n}", f"name{n}", "has", f"thing{n}", f"d{n // 6}", *(score(n) for score in scores.values())]
        for n in range(size)
    )
    filler = "Nothing happened that day, and no one wrote of it. " * 12
    texts = ({"id": f"d{n}", "text": f"{filler}The last sentence is number {n}."} for n in range(size // 6 + 1))
    return {
        "triples.tsv": "".join("\t".join(map(str, row)) + "\n" for row in (header, *rows)),
        "sources.jsonl": "\n".join(map(json.dumps, texts)),
    }


def saved(folder, contents):
    (folder / "input").mkdir(exist_ok=True)
    for name, text in contents.items():
        (folder / "input" / name).write_text(text)
    return folder / "input"


def imported(folder, contents):
    import_graph(list(saved(folder, contents).iterdir()), folder / "graph")
    return Graph.open(folder / "graph")
