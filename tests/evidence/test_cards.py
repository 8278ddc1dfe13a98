"""What a task opens on, and that nothing is out of reach."""

import pytest

from kgaudit.domain.excerpts import claim_text, excerpt, whole_text, with_quote, words_left
from kgaudit.domain.plans import AuditSpec, make_plan
from kgaudit.sampler.evidence import claim_terms, rank, sentences
from kgaudit.sampler.passages import CONTEXT, LONGEST_WHOLE, Sought, Source
from tests.importing.saving import json_lines, tsv

FILLER = "The rain went on over the grey roofs of the town. " * 15


def evidence(card):
    return [p.text[span.start : span.end] for p in card.passages for span in p.spans if span.role == "evidence"]


def graphrag(description, *chunks):
    ids = ", ".join(f"u{n}" for n in range(len(chunks)))
    return {
        "relationships.csv": f'id,source,target,description,text_unit_ids\nr,ANN,BOB,"{description}","[{ids}]"\n',
        "text_units.csv": "id,text\n" + "".join(f'u{n},"{text}"\n' for n, text in enumerate(chunks)),
    }


@pytest.mark.parametrize(
    ("claim", "before", "best"),
    [
        ("Ann founded the bakery", "Ann met Mr. Lee. The day was long. ", "A bakery's founding fell to Ann."),
        ("Ελένη ίδρυσε αρτοποιείο", "Η Ελένη ήρθε. ", "ΙΔΡΥΣΕ ΤΟ ΑΡΤΟΠΟΙΕΙΟ."),  # noqa: RUF001
        ("Мария основательница пекарни", "Мария пришла. Шёл дождь. ", "Она основала пекарню."),
        ("李明创办了面包店", "李明来了。天在下雨。", "面包店是他创办的。"),
        ("सीता बेकरी मालिक", "सीता आई। बारिश हुई। ", "वह बेकरी की मालिक है।"),
        ("ليلى أسست المخبز", "هل جاءت ليلى؟ ", "هي أَسَّسَت المخبز."),
    ],
)
def test_the_sentence_that_settles_a_claim_comes_first_in_any_language(claim, before, best):
    text = f"{before}{best} {before}"
    _, (start, end) = rank(claim_terms("", claim), [text], 5)[0]
    assert text[start:end] == best


def test_sentences_cover_the_text_and_none_is_endless():
    text = "Dr. J. Smith came, e.g. by bus. 'No!' he said.\nIt wasn't. So\n\n" + "cell " * 400
    found = [text[start:end] for start, end, _ in sentences(text)]
    assert found[:4] == ["Dr. J. Smith came, e.g. by bus.", "'No!' he said.", "It wasn't.", "So"]
    assert " ".join(found).split() == text.split()
    assert max(map(len, found)) <= 600


def test_a_merged_claim_has_every_chunk_with_the_best_first(load):
    chunks = ["Ann met Bob.", "Ann met Bob again.", "Ann met Bob once more.", f"{FILLER}Ann sued Bob."]
    (card,) = load(graphrag("Ann later sued Bob", *chunks)).cards
    assert sorted(passage.text for passage in card.passages) == sorted(chunks)
    assert evidence(card)[0] == "Ann sued Bob."
    assert "Ann⟧ sued ⟦Bob" in excerpt(card).splitlines()[0]
    assert words_left(card) > 100
    assert whole_text(card).count("The rain") == 15


def test_each_statement_is_shown_and_gets_its_own_evidence(load):
    deeds = ["taught", "robbed", "painted", "married", "rescued", "poisoned"]
    description = "\n".join(f"Ann {deed} Bob." for deed in deeds)
    files = {
        "triples.jsonl": json_lines(
            {"subject": "Ann", "predicate": "knew", "object": "Bob", "description": description, "source": "s"}
        ),
        "sources.jsonl": json_lines({"id": "s", "text": "".join(f"{FILLER}Ann {deed} Bob. " for deed in deeds)}),
    }
    (card,) = load(files).cards
    assert evidence(card) == list(card.statements) == description.splitlines()
    assert claim_text(card).endswith("6. Ann poisoned Bob.")


def test_a_summary_of_several_chunks_is_shown_as_its_sentences(load):
    (card,) = load(graphrag("Ann met Bob. She sued him.", "Ann met Bob.", "Ann sued Bob.")).cards
    assert card.statements == ("Ann met Bob.", "She sued him.")


def test_a_quote_comes_first_only_if_it_is_in_the_source(load):
    (card,) = load(graphrag("Ann sued Bob", "Ann sued Bob.", f"{FILLER}She took\nhim to Lee’s court.")).cards
    assert evidence(with_quote(card, '"she took him to Lee\'s court."'))[0].startswith("She took\nhim")
    assert with_quote(card, "She took him to the cleaners") == card
    assert with_quote(card, "") == card


def test_a_very_long_source_is_searched_and_says_where_its_parts_are(load):
    text = f"Ann and Bob. {FILLER * 200}Then Ann sued Bob. {FILLER * 200}"
    files = {
        "triples.tsv": tsv(("subject", "predicate", "object", "source"), ("Ann", "sued", "Bob", "s")),
        "sources.jsonl": json_lines({"id": "s", "text": text}),
    }
    (card,) = load(files).cards
    assert evidence(card)[0] == "Then Ann sued Bob."
    assert sum(len(passage.text) for passage in card.passages) < LONGEST_WHOLE
    for passage in card.passages:
        start, end, _ = passage.part
        assert passage.text.strip("…") == text[start:end]


@pytest.mark.parametrize(("gap", "parts"), [(10, 1), (LONGEST_WHOLE, 2)])
def test_a_very_long_source_is_cut_around_given_offsets(gap, parts):
    text = f"{'-' * LONGEST_WHOLE}Ann{'-' * gap}Bo{'-' * 9000}"
    sought = [
        Sought(role, name, at := text.index(name), at + len(name))
        for role, name in (("subject", "Ann"), ("object", "Bo"))
    ]
    found = Source("s", text).passages(sought, {})
    assert [p.text[span.start : span.end] for p in found for span in p.spans] == ["Ann", "Bo"]
    assert [len(passage.text) < 2 * CONTEXT + 20 for passage in found] == [True] * parts


@pytest.mark.parametrize(
    ("text", "sought", "start"),
    [
        ("Annual report by ANN", Sought("mention", "Ann"), 17),
        ("İİ ann", Sought("mention", "Ann"), 3),
        ("我在北京工作", Sought("mention", "北京"), 2),
        ("Ann, ééé Ann", Sought("mention", "Ann", 12, 15), 9),
        ("Ann and Ann", Sought("mention", "Ann", 8, 11), 8),
        ("Ann said she won", Sought("mention", "Annie", 9, 12), 9),
    ],
)
def test_a_surface_is_found(text, sought, start):
    assert Source("s", text).passages([sought], {})[0].spans[0].start == start


def test_the_nearest_pair_of_names_is_marked():
    (passage,) = Source("s", "Bo left. Later, Ann met Bo.").passages(
        [Sought("subject", "Ann"), Sought("object", "Bo")], {}
    )
    assert [span.start for span in passage.spans] == [16, 24]


def test_names_in_chunks_are_measured_as_links_only_when_asked(load):
    population = load(graphrag("Ann met Bob", "Ann met Bob.", "Bob met Ann.")).graph.population
    assert make_plan(AuditSpec(), population).measures == ("triples",)
    assert make_plan(AuditSpec(measure="both"), population).measures == ("triples", "linking")


def test_a_mention_with_no_passage_shows_its_triples(load):
    rows = [("Paris", "capital of", "France", "m1"), ("Paris", "son of", "Priam", "m2")]
    files = {
        "triples.tsv": tsv(("subject", "predicate", "object", "subject_mention"), *rows),
        "mentions.tsv": tsv(("id", "entity", "surface"), ("m1", "Paris", "Paris"), ("m2", "Paris", "Paris")),
    }
    graph = load(files).graph
    assert excerpt(graph.mention_card(1)) == "Paris → son of → Priam"
    assert "linking" in make_plan(AuditSpec(), graph.population).measures
