"""Human time: as measured where an answer says how long it took, and otherwise by a model.

The model is equation 6 of Qi et al., with the subject term of Gao et al. and a term for the words to be read.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

from .inference_graphs import NONE, MentionNode, Standalone, TripleNode, Verdict
from .questions import MentionQuestion, Question, Reply, selection

CostModel = Literal["entity", "text", "reading"]

WORD_SECONDS = 60 / 238
"""Silent reading of non-fiction (Brysbaert, 2019)."""
EVIDENCE_WORDS = 30
SEARCHED = 0.15
"""To accept a claim takes a sentence or two, and this share of the source on average, since the marks sometimes miss.

To reject one takes the whole source.
"""
PRIOR_ANSWERS = 3.0
"""The model's own proportions count for as much as this many measured answers."""
LONGEST_LEARNT = 10.0
"""Times the model's cost of a full reading. A longer answer was interrupted, and teaches no more than one this long."""


@dataclass(frozen=True, slots=True)
class Costs:
    """Seconds that a person spends."""

    subject: float
    triple: float
    new_entity: float = 11.0
    known_entity: float = 10.0
    same_source: float = 0.0
    """Saved when the annotator's previous task had the same source."""
    word: float = 0.0
    """For each word of a source that has to be read. What was read for the previous task is not read again."""


PRESETS: dict[CostModel, Costs] = {
    "entity": Costs(subject=45.0, triple=25.0),
    "text": Costs(subject=0.0, triple=5.7, same_source=1.2),
    "reading": Costs(subject=0.0, triple=5.7, word=WORD_SECONDS),
}


def share_read(words: float, correct: float) -> float:
    """Of what is still unread in a source of this length, for a claim that has this chance of being correct."""
    return 1 - correct * max(0.0, 1 - SEARCHED - EVIDENCE_WORDS / max(words, 1.0))


class Pace:
    """Fits measured times to the model's two parts: judging a claim, and getting to know its subject or source."""

    def __init__(self) -> None:
        self._count = 0
        self._sums = [0.0] * 5

    def learn(self, judging: float, reading: float, seconds: float) -> None:
        self._count += 1
        products = (judging**2, judging * reading, reading**2, judging * seconds, reading * seconds)
        self._sums = [total + product for total, product in zip(self._sums, products, strict=True)]

    def applied(self, costs: Costs) -> Costs | None:
        """Least squares for a factor on each part, shrunk towards one factor for both. None until one was measured."""
        jj, jr, rr, js, rs = self._sums
        if not jj or not js:
            return None
        judging = reading = (js + rs) / (jj + 2 * jr + rr)
        if rr:
            ridge = PRIOR_ANSWERS / self._count
            a, d, y, z = jj * (1 + ridge), rr * (1 + ridge), js + ridge * jj * judging, rs + ridge * rr * reading
            least, determinant = judging / 20, a * d - jr**2
            judging, reading = max(least, (d * y - jr * z) / determinant), max(least, (a * z - jr * y) / determinant)
        return replace(
            costs,
            triple=costs.triple * judging,
            same_source=costs.same_source * judging,
            subject=costs.subject * reading,
            word=costs.word * reading,
        )


class CostMeter:
    """Adds up the answers of one audit and their cost."""

    def __init__(self, costs: Costs) -> None:
        self.costs = costs
        self.answers = 0
        self.seconds = 0.0
        self.timed = 0
        """The answers that said how long they took."""
        self.last_source: dict[str, int] = {}
        self.subjects: defaultdict[int, set[int]] = defaultdict(set)
        """The subjects paid for by first votes (key 0), second votes (1) and so on."""
        self._mentions: defaultdict[int, set[int]] = defaultdict(set)
        self._words_read: dict[str, float] = {}
        """By each annotator, in their latest source."""
        self._pace = Pace()

    @property
    def measured(self) -> Costs | None:
        """The model's constants for triples, as the measured times so far would have them."""
        return self._pace.applied(self.costs)

    def charge(
        self, question: Question, reply: Reply, annotator: str = "", vote: int = 0, seconds: float | None = None
    ) -> None:
        """Count one answer. `vote` is how many other people had answered the question before."""
        self.answers += 1
        before = self.seconds
        _CHARGES.get(question.key[0], CostMeter._charge_standalone)(self, question, reply, annotator, vote)
        if seconds is None:
            return
        if isinstance(question, TripleNode):
            costs, modelled = self.costs, self.seconds - before
            judging, longest = min(modelled, costs.triple), costs.subject + costs.triple + costs.word * question.words
            self._pace.learn(judging, modelled - judging, min(seconds, LONGEST_LEARNT * longest))
        self.timed += 1
        self.seconds = before + seconds

    def _charge_triple(self, question: TripleNode, reply: Reply, annotator: str, vote: int) -> None:
        costs, paid = self.costs, self.subjects[vote]
        known = self._words_read.get(annotator, 0.0) if self.last_source.get(annotator) == question.source else 0.0
        new = max(0.0, question.words - known) * share_read(question.words, reply == Verdict.CORRECT)
        subject = 0.0 if question.subject in paid else costs.subject
        self._read(question, costs.triple + subject + costs.word * new, annotator)
        self._words_read[annotator] = known + new
        paid.add(question.subject)

    def _charge_mention(self, question: MentionQuestion, reply: Reply, annotator: str, vote: int) -> None:
        """A mention that is first met as a candidate has to be read too, as a new entity."""
        costs = self.costs
        read = self._mentions[vote]
        for candidate in question.candidates:
            if candidate.mention not in read:
                read.add(candidate.mention)
                self._read(candidate, costs.new_entity, annotator)
        read.add(question.node.mention)
        known = any(reply == candidate.mention for candidate in question.candidates)
        self._read(question.node, costs.known_entity if known else costs.new_entity, annotator)

    def _charge_standalone(self, question: Standalone, reply: Reply, annotator: str, vote: int) -> None:
        self.last_source[annotator] = NONE
        self.seconds += question.seconds(selection(reply), self.costs)

    def _read(self, node: TripleNode | MentionNode, seconds: float, annotator: str) -> None:
        if node.source != NONE and self.last_source.get(annotator) == node.source:
            seconds = max(0.0, seconds - self.costs.same_source)
        else:
            self._words_read.pop(annotator, None)
        self.last_source[annotator] = node.source
        self.seconds += seconds


_CHARGES: dict[str, Callable[[CostMeter, Any, Reply, str, int], None]] = {
    "triple": CostMeter._charge_triple,
    "mention": CostMeter._charge_mention,
}
"""For the kinds of question whose cost depends on what was asked before."""
