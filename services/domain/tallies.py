"""Counts of the votes behind a sample's labels, from which the collector works out how often those labels are wrong."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from .draws import AnyDraw, LinkingDraw
from .inference_graphs import NONE, Basis, Outcome, QuestionKey, Verdict
from .measures import MEASURES


class Pattern(NamedTuple):
    """How one question was voted on and labelled. The fields are those of a `Tally`."""

    yes: int
    no: int
    label: bool
    trusted: bool


Patterns = tuple[tuple[Pattern, int], ...]
"""Each with the number of questions that had it."""


class VoteCounts:
    """The questions behind one measure's completed draws, each counted once."""

    def __init__(self, earlier: Patterns = ()) -> None:
        self.patterns = Counter(dict(earlier))
        """Of the measure's own kind of question, without those that people were unsure of."""
        self.bases: Counter[Basis] = Counter()
        """Of every question on which the crowd voted, also a mention that a rule needed."""
        self.mentions = 0
        self._seen: set[QuestionKey] = set()
        self._entities: set[int] = set()

    def add(self, draw: AnyDraw, outcome: Outcome) -> None:
        if draw.given:
            return
        kind = MEASURES[draw.key.measure].kind
        yes_or_no = all(question.yes_or_no for question in draw.ig.questions)
        for tally in outcome.tallies:
            if tally.about not in self._seen:
                self.bases[tally.basis] += 1
                if yes_or_no and tally.about[0] == kind and tally.label is not None:
                    self.patterns[Pattern(tally.yes, tally.no, tally.label, tally.basis == "trusted")] += 1
        if outcome.tallies:
            self._seen.update(tally.about for tally in outcome.tallies)
        if isinstance(draw, LinkingDraw):
            self._add_trusted_mentions(draw.visit.entity, outcome)
            return
        for question, reply in zip(draw.ig.questions, outcome.replies, strict=True):
            if yes_or_no and reply and question.key not in self._seen:
                self.patterns[_TRUSTED[not reply.empty]] += 1
        for triple, label in outcome.triples.items():
            if label.rule == NONE and label.verdict is not Verdict.UNSURE and (kind, triple) not in self._seen:
                self.patterns[_TRUSTED[label.verdict is Verdict.CORRECT]] += 1

    def _add_trusted_mentions(self, entity: int, outcome: Outcome) -> None:
        """No one is asked about an entity's first mention."""
        self.mentions += len(outcome.groups)
        for mention, group in outcome.groups.items():
            if group == NONE or ("mention", mention) in self._seen:
                continue
            if group == mention and entity not in self._entities:
                self._entities.add(entity)
            else:
                self.patterns[_TRUSTED[group != mention]] += 1


def confirmed(outcome: Outcome | None) -> Outcome | None:
    """None if one of its labels still lacks a second vote."""
    return None if outcome and any(tally.basis == "unconfirmed" for tally in outcome.tallies) else outcome


def patterns_of(completed: Iterable[tuple[AnyDraw, Outcome]], earlier: Patterns) -> Patterns:
    counts = VoteCounts(earlier)
    for draw, outcome in completed:
        counts.add(draw, outcome)
    return tuple(sorted(counts.patterns.items()))


_TRUSTED = {label: Pattern(0, 0, label, trusted=True) for label in (False, True)}
