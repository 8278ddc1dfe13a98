"""A graph of invented people, of whom some are there twice."""

import random

SYLLABLES = [first + vowel for first in "bdfgklmnprstvz" for vowel in "aeiou"]


def people(count, twice, hidden=0.0, seed=0):
    """The files of a graph in which a share of the people have a second name. A `hidden` one is nothing like it."""
    dice, rows = random.Random(seed), []

    def word():
        return "".join(dice.choices(SYLLABLES, k=4)).title()

    for person in range(count):
        given, family, source = word(), word(), f"d{person // 5}"
        rows.append((f"{given} {family}", source, person))
        if dice.random() < twice:
            other = dice.choice([f"Dr. {family}", family, f"{given} {family[:-1]}"])
            rows.append((word(), f"far{person}", person) if dice.random() < hidden else (other, source, person))
    mentions = "".join(f"m{n}\t{name}\t{name}\t{source}\n" for n, (name, source, _) in enumerate(rows))
    gold = "".join(f"m{n}\tp{person}\n" for n, (*_, person) in enumerate(rows))
    return {"mentions.tsv": f"id\tentity\tsurface\tsource\n{mentions}", "gold_mentions.tsv": f"id\tentity\n{gold}"}


SMALL = {
    "triples.tsv": (
        "subject\tpredicate\tobject\ttext\n"
        "Ada Lovelace\twrote\t=Notes\tIn 1843 Ada Lovelace wrote the Notes.\n"
        "Lovelace\twrote\t=The Notes\tLovelace wrote them in English.\n"
        "Enchantress\tknew\tBabbage\tThe Enchantress knew Babbage.\n"
    )
}
THINGS = {"Ada Lovelace": 1, "Lovelace": 1, "Enchantress": 1, "=Notes": 2, "=The Notes": 2, "Babbage": 3}
