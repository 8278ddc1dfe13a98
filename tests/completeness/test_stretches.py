"""All text is in exactly one task, and a task shows what the graph has."""

import pytest

from kgaudit.sampler.completeness.cards import fact_scope, facts_card
from tests.completeness.graphs import imported, write


def cards(graph):
    corpus = graph.corpus
    return [
        facts_card(graph, corpus.question(source, number))
        for source in corpus.sizes.nonzero()[0].tolist()
        for number in range(len(corpus.layout(source).stretches))
    ]


@pytest.mark.parametrize(("heading", "overlap"), [("", 90), ("title: Café.\n", 170), ("", 330)])
def test_overlapping_chunks_give_each_sentence_whole_to_one_task(tmp_path, heading, overlap):
    told = [f"Zoë number {n} met René number {n * 7} in room {n * 13} on a wet day." for n in range(40)]
    book = " ".join(told)
    starts = range(0, len(book) - overlap, 500 - overlap)
    sources = {f"s{start * 31 % 97}-{start}": heading + book[start : start + 500] for start in reversed(starts)}
    sources |= {"copy": heading + book[:500], "blank": "  \n "}
    graph = imported(write(tmp_path / "in", sources=sources, triples=[("Zoë", "met", "René", "copy")]))
    found = cards(graph)
    assert [sum(sentence in card.text for card in found) for sentence in told] == [1] * len(told)
    names = graph.words.source_id.all()
    for sentence in told:
        places = {
            graph.corpus.locate(names.index(n), text.index(sentence)) for n, text in sources.items() if sentence in text
        }
        assert len(places) == 1
    assert all(card.claims for card in found if told[0] in card.text)


def test_a_source_that_gave_nothing_has_a_task_with_claims_from_elsewhere(tmp_path):
    graph = imported(write(tmp_path / "in"))
    shown = {card.passage.source: [claim.id for claim in card.claims] for card in cards(graph)}
    assert shown == {"a": ["t0"], "b": ["t1"], "c": ["t1", "t2"]}
    assert graph.corpus.finder.search("Alan Turing went to cambridge") == [2]
    assert graph.corpus.finder.search("?") == graph.corpus.finder.search("bananas") == []


def test_among_hundreds_of_claims_the_one_stated_comes_first(tmp_path):
    triples = [(f"P{n}", "visited", f"T{n}", "long") for n in range(400)]
    text = " ".join(f"In the spring of that year {s} at long last visited the town of {o}." for s, _, o, _ in triples)
    graph = imported(write(tmp_path / "in", sources={"long": text}, triples=triples))
    source = graph.corpus.layout(0)
    assert source.claims.sum() == pytest.approx(400)
    assert [graph.corpus.question(0, number).claims[0] for number in (0, 200, 399)] == [0, 200, 399]
    card = facts_card(graph, graph.corpus.question(0, 399))
    assert card.text.startswith("In the spring of that year P399")
    assert card.passage.text[card.context :].startswith("In the spring of that year P398")
    assert fact_scope(graph) == "A fact links two things by one of these relations: visited."


def test_the_instructions_name_entity_types_but_not_an_extractors_slips(tmp_path):
    folder = write(tmp_path / "in")
    types = "id,type\nAda Byron,PERSON\nLondon,city\nEngland,geo<>a country: it is green.\n"
    (folder / "nodes.csv").write_text(types, encoding="utf-8")
    assert sorted(fact_scope(imported(folder)).partition("kinds: ")[2].strip(".").split(", ")) == ["city", "person"]
