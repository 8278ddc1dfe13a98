"""Writes synthetic graphs with gold labels, after the SYN-IG graphs of Qi et al., appendix D.1.

The 28 rules are every choice of signs for one to three premises and a conclusion. Each one's conclusion can be
the next one's first premise, so instances chain into small *motifs*. Labels are drawn without regard to the
rules, and a conclusion that would break its rule is moved to a predicate that no rule names. The rules are
therefore true, yet most instances do not fire and their signs do not give the labels away.
"""

import shutil
from collections import defaultdict
from collections.abc import Callable
from itertools import combinations, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import duckdb
import numpy as np
from numpy.typing import NDArray

from ..domain.errors import TooLarge, UserError

MAX_TRIPLES = 500_000_000
CHUNK = 500_000
"""Triples made at a time. Chunks share no entity, so memory does not grow with the graph."""
MOTIF_SHARE = 0.6
LONGEST_CHAIN = 3
TRIPLES_PER_SOURCE = 3
FREE_PREDICATES = 30

FILES = ("triples.tsv", "gold_triples.tsv", "mentions.tsv", "gold_mentions.tsv", "rules.txt")

SIGNS = [signs for premises in (1, 2, 3) for signs in product((True, False), repeat=premises + 1)]
FIRST_PREDICATE = np.cumsum([0, *(len(signs) - 1 for signs in SIGNS)]).tolist()
"""Rule `r` names the predicates from `FIRST_PREDICATE[r]` to `FIRST_PREDICATE[r + 1]`, its conclusion's."""
FIRST_FREE_PREDICATE = FIRST_PREDICATE[-1] + 1

Numbers = NDArray[np.int64]
Columns = dict[str, NDArray[Any]]


class _Motif(NamedTuple):
    triples: list[tuple[int, int, int]]
    """Subject, predicate and object, with entities numbered from 0."""
    instances: list[tuple[int, list[int]]]
    """A rule, and its triples."""
    entities: int


def generate(
    folder: Path,
    triples: int,
    *,
    accuracy: float = 0.65,
    linking_accuracy: float = 0.8,
    seed: int = 0,
    mentions: bool = True,
    progress: Callable[[str, float], None] | None = None,
) -> None:
    """Write the native files and the gold files into `folder`. The same arguments give the same bytes."""
    if triples > MAX_TRIPLES:
        raise TooLarge(f"A generated graph may have at most {MAX_TRIPLES:,} triples.")
    if triples < 1 or seed < 0 or not (0 <= accuracy <= 1 and 0 <= linking_accuracy <= 1):
        raise UserError("Ask for at least one triple, accuracies between 0 and 1, and a seed that is not negative.")
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=".generating-") as scratch, duckdb.connect() as db:
        draft = Path(scratch)
        (draft / "rules.txt").write_text(
            "".join(f"{_rule_text(rule)}\n" for rule in range(len(SIGNS))), encoding="utf-8"
        )
        first = {"t": 0, "e": 0, "m": 0, "s": 0}
        for start in range(0, triples, CHUNK):
            random = np.random.default_rng([seed, start])
            chunk = _chunk(min(CHUNK, triples - start), accuracy, linking_accuracy if mentions else 1.0, random)
            _append(db, draft, *chunk, first, mentions)
            if progress:
                progress("Generating", first["t"] / triples)
        for name in FILES:
            (folder / name).unlink(missing_ok=True)
            if (draft / name).exists():
                (draft / name).rename(folder / name)


def _pattern(rule: int) -> list[tuple[int, int, int]]:
    """A path of premises, closed by the conclusion. A single premise is inverted."""
    premises, predicate = len(SIGNS[rule]) - 1, FIRST_PREDICATE[rule]
    path = [(step, predicate + step, step + 1) for step in range(premises)]
    return [*path, (1, predicate + 1, 0) if premises == 1 else (0, predicate + premises, premises)]


def _rule_text(rule: int) -> str:
    *body, head = (
        f"{'' if positive else '!'}p{predicate}({'ABCD'[subject]}, {'ABCD'[object_]})"
        for (subject, predicate, object_), positive in zip(_pattern(rule), SIGNS[rule], strict=True)
    )
    return f"certain: {' & '.join(body)} -> {head}"


def _motif(rules: range) -> _Motif:
    triples = [(0, FIRST_PREDICATE[rules[0]], 1)]
    instances = []
    entities = 2
    for rule in rules:
        _, *rest = _pattern(rule)
        bound = [triples[-1][0], triples[-1][2], *range(entities, entities + len(rest) - 1)]
        entities += len(rest) - 1
        instances.append((rule, list(range(len(triples) - 1, len(triples) + len(rest)))))
        triples += [(bound[subject], predicate, bound[object_]) for subject, predicate, object_ in rest]
    return _Motif(triples, instances, entities)


def _lay_motifs(room: int, random: np.random.Generator) -> tuple[Numbers, dict[int, Numbers], int]:
    """As many random motifs as fit: their triples, each rule's instances, and the number of entities."""
    motifs = [
        _motif(range(rule, rule + length))
        for length in range(1, LONGEST_CHAIN + 1)
        for rule in range(len(SIGNS) - length + 1)
    ]
    kinds = random.integers(len(motifs), size=room // 2)
    sizes = np.array([(len(motif.triples), motif.entities) for motif in motifs])[kinds]
    fits = sizes[:, 0].cumsum() <= room
    kinds, sizes = kinds[fits], sizes[fits]
    first_triple, first_entity = (sizes.cumsum(axis=0) - sizes).T[:, :, None]
    triples = np.empty((sizes[:, 0].sum(), 3), np.int64)
    instances = defaultdict(list)
    for kind, motif in enumerate(motifs):
        rows, entities = first_triple[kinds == kind], first_entity[kinds == kind]
        triples[rows + np.arange(len(motif.triples))] = np.array(motif.triples) + entities[:, :, None] * [1, 0, 1]
        for rule, members in motif.instances:
            instances[rule].append(rows + members)
    return triples, {rule: np.concatenate(some) for rule, some in instances.items()}, int(sizes[:, 1].sum())


def _free_triples(count: int, entities: int, random: np.random.Generator) -> Numbers:
    """Triples that no rule names. They come in runs on one subject, and tie the motifs' entities together."""
    known = entities + count // 4 + 1
    popular = random.permutation(known)[(known * random.random((2, count)) ** 1.25).astype(np.int64)]
    subject = popular[0][(random.random(count) < 0.5).cumsum() % max(count, 1)]
    predicate = FIRST_FREE_PREDICATE + (FREE_PREDICATES * random.random(count) ** 2).astype(np.int64)
    _, firsts = np.unique(subject * known + popular[1], return_index=True)
    shared = np.zeros(count, np.bool_)
    shared[firsts] = (random.random(len(firsts)) < 0.4) & (subject != popular[1])[firsts]
    return np.stack([subject, predicate, np.where(shared, popular[1], known + np.arange(count))], axis=1)


def _chunk(size: int, accuracy: float, linking_accuracy: float, random: np.random.Generator) -> tuple[Columns, Columns]:
    in_motifs, instances, entities = _lay_motifs(int(size * MOTIF_SHARE), random)
    triples = np.concatenate([in_motifs, _free_triples(size - len(in_motifs), entities, random)])
    ends, predicate = triples[:, ::2], triples[:, 1].copy()
    source = (random.random(size) < 1 / TRIPLES_PER_SOURCE).cumsum()

    # An entity has one mention in each source. A pair is right when neither of its mentions is a namesake.
    keys, mention = np.unique(ends * (size + 1) + source[:, None], return_inverse=True)
    mention_entity, mention_source = np.divmod(keys, size + 1)
    namesake = random.random(len(keys)) >= np.sqrt(linking_accuracy)
    referent = np.where(namesake, np.arange(len(keys)), -1)

    # Errors gather in bad sources, and confidence sees them through noise.
    quality = 0.5 * random.standard_normal(size + 1)[source] + random.standard_normal(size)
    correct = np.zeros(size, np.bool_)
    correct[np.argsort(-quality)[: round(accuracy * size)]] = True
    confidence = 1 / (1 + np.exp(-0.7 * (quality + 1.2 * random.standard_normal(size)) - 0.5))

    for rule, members in instances.items():
        broken = _breaks(rule, correct[members], referent[mention[members]])
        predicate[members[broken, -1]] = FIRST_FREE_PREDICATE + rule
    return (
        {
            "t": np.arange(size),
            "subject": ends[:, 0].copy(),
            "predicate": predicate,
            "object": ends[:, 1].copy(),
            "confidence": confidence.round(4),
            "s": source,
            "sm": mention[:, 0].copy(),
            "om": mention[:, 1].copy(),
            "correct": correct,
        },
        {"m": np.arange(len(keys)), "e": mention_entity, "s": mention_source, "namesake": namesake},
    )


def _breaks(rule: int, correct: NDArray[np.bool_], referents: Numbers) -> NDArray[np.bool_]:
    """Instances whose body and linking premises hold while their conclusion does not."""
    holds = correct == SIGNS[rule]
    broken: NDArray[np.bool_] = holds[:, :-1].all(axis=1) & ~holds[:, -1]
    places = [(triple, side, ends[2 * side]) for triple, ends in enumerate(_pattern(rule)) for side in (0, 1)]
    for (triple, side, variable), (other, other_side, other_variable) in combinations(places, 2):
        if variable == other_variable:
            broken &= referents[:, triple, side] == referents[:, other, other_side]
    return broken


def _append(
    db: duckdb.DuckDBPyConnection, folder: Path, triples: Columns, found: Columns, first: dict[str, int], mentions: bool
) -> None:
    """Add one chunk to the files, numbering on from `first`, which is then moved past it."""

    def name(kind: str, column: str | None = None) -> str:
        return f"'{kind}' || ({column or kind} + {first[kind]})"

    its_mentions = f", {name('m', 'sm')} AS subject_mention, {name('m', 'om')} AS object_mention" if mentions else ""
    queries = {
        "triples.tsv": f"""{name("t")} AS id, {name("e", "subject")} AS subject, 'p' || predicate AS predicate,
            {name("e", "object")} AS object, confidence, {name("s")} AS source {its_mentions} FROM triples""",
        "gold_triples.tsv": f"{name('t')} AS id, correct::INT AS correct FROM triples",
    }
    if mentions:
        queries["mentions.tsv"] = f"""{name("m")} AS id, {name("e")} AS entity, {name("e")} AS surface,
            {name("s")} AS source, NULL AS start, NULL AS "end" FROM mentions"""
        queries["gold_mentions.tsv"] = f"""{name("m")} AS id,
            {name("e")} || if(namesake, '_' || {name("m")}, '') AS entity FROM mentions"""
    db.register("triples", triples)
    db.register("mentions", found)
    part = folder / "part"
    for file, query in queries.items():
        db.sql(f"SELECT {query}").write_csv(str(part), sep="\t", header=first["t"] == 0)
        with part.open("rb") as written, (folder / file).open("ab") as whole:
            shutil.copyfileobj(written, whole)
    for kind, numbers in (("t", triples["t"]), ("s", triples["s"]), ("m", found["m"]), ("e", found["e"])):
        first[kind] += int(numbers[-1]) + 1
