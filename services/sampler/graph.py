"""An imported graph: immutable, memory-mapped columns. Everything is named by its row number."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..domain.cards import MentionCard, Passage, RuleCard, TripleCard
from ..domain.comparisons import ONLY_NEW, ONLY_OLD, SHARED, Origin, Pairing
from ..domain.inference_graphs import NONE, RuleInstance
from ..domain.plans import Population
from ..domain.source_pages import PageWanted
from .cards import Cards
from .columns import Strings, open_array, open_arrays, open_manifest, publish_arrays
from .completeness.corpus import Corpus
from .names import readable
from .profile import profiled, words_shown
from .rules.instances import Grounding

Rows = NDArray[np.int32]


class Groups(NamedTuple):
    """Group `g` holds `members[starts[g]:starts[g + 1]]`, in ascending order."""

    starts: NDArray[np.int64]
    members: Rows


class Words(NamedTuple):
    """The strings behind the row numbers. A string is empty where the input has none."""

    triple_id: Strings
    description: Strings
    mention_id: Strings
    surface: Strings
    entity_name: Strings
    entity_label: Strings
    predicate_name: Strings
    predicate_label: Strings
    source_id: Strings
    source_text: Strings
    source_document: Strings
    """The document that a source is a chunk of."""
    entity_type: Strings
    entity_description: Strings
    qualifiers: Strings
    """What narrows a triple's claim, such as `point in time: 2020; sex: female`."""


class Categories(NamedTuple):
    """A column of the input that was kept. Triple `t` has `values[codes[t]]`, or nothing where the code is NONE."""

    codes: Rows
    values: Strings


class Origins(NamedTuple):
    """For each triple of a pair, its row and id in each of the two graphs. NONE and empty where that one lacks it."""

    new_row: Rows
    old_row: Rows
    reworded: NDArray[np.bool_]
    new_id: Strings
    old_id: Strings

    def parts(self) -> Rows:
        return np.select([self.old_row == NONE, self.new_row == NONE], [ONLY_NEW, ONLY_OLD], SHARED).astype(np.int32)

    def of(self, triple: int) -> Origin:
        return Origin(self.new_id[triple] or None, self.old_id[triple] or None, bool(self.reworded[triple]))


@dataclass(frozen=True, eq=False)
class Graph:
    population: Population
    fingerprint: str
    """Of the content: the same whatever the file format."""

    subject: Rows
    """An entity row for each triple. Subjects and objects share one numbering."""
    predicate: Rows
    object: Rows
    source: Rows
    """NONE where a triple has no source. Triples and mentions share one numbering."""
    subject_mention: Rows
    object_mention: Rows
    scores: NDArray[np.float32]
    """Shape (len(score_names), triples); NaN where missing. `confidence` comes first, if there is one."""
    score_names: tuple[str, ...]
    content: NDArray[np.uint64]
    """A hash of each triple's claim, negation and qualifiers included, that is stable across versions."""
    by_subject: Groups
    by_source: Groups

    mention_entity: Rows
    mention_source: Rows
    mention_content: NDArray[np.uint64]
    """A hash of each mention's source id, span and surface, but not its entity."""
    by_entity: Groups
    """The mentions linked to each entity."""

    grounding: Grounding

    folder: Path
    words: Words
    mention_start: Rows
    mention_end: Rows
    """Offsets as the input gave them; NONE where it did not."""
    citing_triple: Rows
    cited_source: Rows
    """Pairs, in order of triple, for the triples that have further sources after their first."""
    negated: NDArray[np.bool_] | None = None
    undirected: NDArray[np.bool_] | None = None
    """For each triple. None if there is no such triple."""
    declared: NDArray[np.bool_] | None = None
    """Whether each entity is in the table of nodes, whose entities are numbered even if no triple has them."""
    kept: Mapping[str, Categories] = field(default_factory=dict)
    """By the name given in the import option `keep`."""
    origins: Origins | None = None
    """Set if it is the union of two graphs."""
    _derived: dict[str, Mapping[str, NDArray[Any]]] = field(default_factory=dict, repr=False)

    @classmethod
    def open(cls, folder: Path) -> Self:
        manifest = open_manifest(folder)
        rules = tuple(RuleCard(**rule) for rule in manifest["rules"])
        parts: dict[str, Any] = open_arrays(folder / "arrays")
        for name in ("by_subject", "by_source", "by_entity"):
            parts[name] = Groups(*(open_array(folder / name, part) for part in Groups._fields))
        if pair := manifest["population"].get("pair"):
            manifest["population"]["pair"] = Pairing(**pair)
            origins: dict[str, Any] = {name: Strings.open(folder / "words", name) for name in ("new_id", "old_id")}
            origins |= open_arrays(folder / "pair")
            parts["origins"] = Origins(**origins)
        graph = cls(
            population=Population(**manifest["population"]),
            fingerprint=manifest["fingerprint"],
            score_names=tuple(manifest["score_names"]),
            grounding=Grounding(rules, **open_arrays(folder / "grounding")),
            folder=folder,
            words=Words(*(Strings.open(folder / "words", name) for name in Words._fields)),
            kept={
                name: Categories(
                    open_array(folder / "kept", f"codes_{n}"), Strings.open(folder / "kept", f"values_{n}")
                )
                for n, name in enumerate(manifest.get("kept", ()))
            },
            **parts,
        )
        return replace(graph, population=profiled(graph))

    def triple_card(self, triple: int) -> TripleCard:
        return self._cards.triple(triple)

    def mention_card(self, mention: int) -> MentionCard:
        return self._cards.mention(mention)

    def source_page(self, wanted: PageWanted) -> Passage | None:
        return self._cards.page(wanted)

    def claimed_predicate(self, triple: int) -> str:
        """The predicate with all that changes the claim, so that no front end can leave any of it out."""
        predicate = self.predicate_label(self.predicate[triple])
        if self.negated is not None and self.negated[triple]:
            predicate = f"NOT {predicate or 'related'}"
        remarks = [self.words.qualifiers[triple]]
        if self.undirected is not None and self.undirected[triple]:
            remarks.append("in either direction")
        remark = "; ".join(filter(None, remarks))
        return f"{predicate} ({remark})".lstrip() if remark else predicate

    def statements(self, triple: int) -> list[str]:
        """A description that was merged from several has one on each line."""
        return [line for line in self.words.description[triple].split("\n") if line.strip()]

    def triple_ids(self) -> list[str]:
        return self.words.triple_id.all()

    def mention_ids(self) -> list[str]:
        return self.words.mention_id.all()

    def predicate_name(self, predicate: int) -> str:
        """As in the input, which is how rules name it."""
        return self.words.predicate_name[predicate]

    def entity_name(self, entity: int) -> str:
        """As in the input, which is how rules name it."""
        return self.words.entity_name[entity]

    def predicate_label(self, predicate: int) -> str:
        return self.words.predicate_label[predicate] or readable(self.predicate_name(predicate), predicate=True)

    def entity_label(self, entity: int) -> str:
        return self.words.entity_label[entity] or readable(self.entity_name(entity))

    def derived(self, name: str, compute: Callable[[], Mapping[str, NDArray[Any]]]) -> Mapping[str, NDArray[Any]]:
        """Arrays that a design works out from the graph: computed once, stored beside it, then memory-mapped.

        They outlive a release, so a change to `compute` needs a new name.
        """
        if name not in self._derived:
            folder = self.folder / "derived" / name
            if not folder.exists():
                publish_arrays(folder, compute())
            self._derived[name] = open_arrays(folder)
        return self._derived[name]

    def sources(self, triple: int) -> list[int]:
        """Every source that the triple was drawn from."""
        if self.source[triple] == NONE:
            return []
        first, last = self.citing_triple.searchsorted(np.array([triple, triple + 1], np.int32))
        return [int(self.source[triple]), *self.cited_source[first:last].tolist()]

    def within_one_source(self, instance: RuleInstance) -> bool:
        """Whether its triples have the very same sources, so that what supports one is there for the others."""
        cited = {frozenset(self.sources(triple)) for triple, _ in (*instance.body, instance.head)}
        return len(cited) == 1 and all(cited)

    @cached_property
    def source_words(self) -> NDArray[np.float32]:
        """For each source, about how many words a task shows of it."""
        return words_shown(self, np.arange(len(self.by_source.starts) - 1))

    @cached_property
    def corpus(self) -> Corpus:
        return Corpus(self)

    @cached_property
    def _cards(self) -> Cards:
        return Cards(self)
