"""Human time: equation 6 of Qi et al., with the subject term of Gao et al."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from .inference_graphs import NONE, MentionNode, TripleNode
from .questions import MentionQuestion, Question, Reply

CostModel = Literal["entity", "text"]


@dataclass(frozen=True, slots=True)
class Costs:
    """Seconds that a person spends."""

    subject: float
    triple: float
    new_entity: float = 11.0
    known_entity: float = 10.0
    same_source: float = 0.0
    """Saved when the annotator's previous task had the same source."""


PRESETS: dict[CostModel, Costs] = {
    "entity": Costs(subject=45.0, triple=25.0),
    "text": Costs(subject=0.0, triple=5.7, same_source=1.2),
}


class CostMeter:
    """Adds up the answers of one audit and their cost."""

    def __init__(self, costs: Costs) -> None:
        self.costs = costs
        self.answers = 0
        self.seconds = 0.0
        self.last_source: dict[str, int] = {}
        self.subjects: defaultdict[int, set[int]] = defaultdict(set)
        """The subjects paid for by first votes (key 0), second votes (1) and so on."""
        self._mentions: defaultdict[int, set[int]] = defaultdict(set)

    def charge(self, question: Question, reply: Reply, annotator: str = "", vote: int = 0) -> None:
        """Count one answer. `vote` is how many other people had answered the question before."""
        self.answers += 1
        _CHARGES[question.key[0]](self, question, reply, annotator, vote)

    def _charge_triple(self, question: TripleNode, reply: Reply, annotator: str, vote: int) -> None:
        costs, paid = self.costs, self.subjects[vote]
        self._read(question, costs.triple + (0.0 if question.subject in paid else costs.subject), annotator)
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

    def _read(self, node: TripleNode | MentionNode, seconds: float, annotator: str) -> None:
        if node.source != NONE and self.last_source.get(annotator) == node.source:
            seconds = max(0.0, seconds - self.costs.same_source)
        self.last_source[annotator] = node.source
        self.seconds += seconds


_CHARGES: dict[str, Callable[[CostMeter, Any, Reply, str, int], None]] = {
    "triple": CostMeter._charge_triple,
    "mention": CostMeter._charge_mention,
}
"""How each kind of question is charged."""
