"""The entity linking graph of Qi et al., section 3.2: which of one entity's mentions are the same thing.

Answers are kept as facts about pairs, and transitivity is a union-find over them. A group is *placed* once it is known
to differ from every group placed before it, so the placed groups are a partition that holds for the whole audit.
"""

from collections import deque
from dataclasses import dataclass, field
from math import comb

from ...domain.inference_graphs import NONE, MentionNode, QuestionKey
from ...domain.questions import CANNOT_TELL, NEW_ENTITY, MentionQuestion

MOST_CANDIDATES = 7
"""What one task may show: about as many things as a person can hold in mind (Miller, 1956)."""
LEADING_GROUPS = 3
"""Under half of a task's candidates, so that pairs found in the other groups show a long tail before it is cut off."""


@dataclass(frozen=True, slots=True)
class MentionAnswer:
    question: MentionQuestion
    reply: int


@dataclass(eq=False, slots=True)
class Group:
    """Mentions known to be the same thing."""

    members: list[int]
    apart: set["Group"] = field(default_factory=set)
    """The groups known to be something else."""
    leader: MentionNode | None = None
    """The mention that stands for it, once it is placed."""


class LinkingGraph:
    def __init__(self, moved: list[int]) -> None:
        """Each mention whose placement may have changed is appended to `moved`."""
        self.answers: dict[tuple[QuestionKey, frozenset[int]], MentionAnswer] = {}
        """By the question's key and options, since a mention may be asked again with other candidates."""
        self.placed: list[Group] = []
        self.unsure: set[int] = set()
        self.read: set[int] = set()
        self._moved = moved
        self._novel: set[int] = set()
        """Mentions taken to be a new thing without being compared with every placed group."""
        self._scored: dict[int, MentionNode] = {}
        self._wanted: dict[int, MentionNode] = {}
        """Scored, or already read. No other mention may lead a group, since a candidate has to be read."""
        self._groups: dict[int, Group] = {}
        self._joins: dict[int, list[tuple[int, MentionAnswer]]] = {}

    def group(self, mention: int) -> Group:
        group = self._groups.get(mention)
        if group is None:
            group = self._groups[mention] = Group([mention])
        return group

    def placement(self, mention: int) -> int | None:
        """The mention that stands for this one's group, NONE if a person could not tell, or None while it is open."""
        if mention in self.unsure:
            return NONE
        leader = self.group(mention).leader
        return None if leader is None else leader.mention

    def candidates(self, mention: int) -> tuple[MentionNode, ...]:
        apart = self.group(mention).apart
        return tuple(group.leader for group in self.placed if group.leader and group not in apart)

    def question(self, node: MentionNode, tolerance: float) -> MentionQuestion | None:
        """The largest groups come first, a few at a time.

        The rest are not asked about if the pairs found in small groups, and one more, are under `tolerance` as a share
        of the entity's pairs: matches missed among strays then lower its accuracy by less than that.
        """
        candidates = self.candidates(node.mention)
        if len(candidates) <= MOST_CANDIDATES:
            return MentionQuestion(node, candidates) if candidates else None
        largest = sorted(candidates, key=lambda candidate: -len(self.group(candidate.mention).members))
        sizes = sorted((len(group.members) for group in self.placed), reverse=True)
        in_small_groups = sum(comb(size, 2) for size in sizes[LEADING_GROUPS:])
        final = in_small_groups + 1 < tolerance * comb(sum(sizes), 2)
        return MentionQuestion(node, tuple(largest[:MOST_CANDIDATES]), final)

    def score(self, node: MentionNode) -> None:
        """From now on this mention has to be placed."""
        self._scored.setdefault(node.mention, node)
        self._wanted.setdefault(node.mention, node)
        self._place(node.mention)

    def record(self, answer: MentionAnswer) -> list[int] | None:
        """Returns the mentions that joined another group; or None if this revises earlier facts and needs `rebuild`."""
        key, mention = (answer.question.key, answer.question.options), answer.question.node.mention
        replaced = self.answers.pop(key, None)
        self.answers[key] = answer
        unseats = answer.reply == CANNOT_TELL and self.group(mention).leader
        if replaced or unseats:
            return None
        joined = self._apply(answer)
        if joined is not None:
            for node in answer.question.candidates:
                self._place(node.mention)
            group = self.group(mention)
            self._place_groups([group, *group.apart] if joined else [group])
        return joined

    def separate(self, first: int, second: int) -> None:
        """Take in that a rule proved two mentions to be different things."""
        self._set_apart(self.group(first), self.group(second))
        self._place_groups([self.group(first), self.group(second)])

    def rebuild(self) -> None:
        """Start again from the answers alone. Where they contradict each other the later one wins."""
        leaders = [group.leader.mention for group in self.placed if group.leader]
        self._moved.extend(self._scored)
        self.placed, self.unsure, self._groups, self._joins = [], set(), {}, {}
        self._wanted, self._novel = dict(self._scored), set()
        for answer in reversed(self.answers.values()):
            self._apply(answer)
        for mention in (*leaders, *self._wanted):
            self._place(mention)

    def path(self, start: int, end: int) -> list[MentionAnswer]:
        """The answers that make two mentions of one group the same thing."""
        reached: dict[int, tuple[int, MentionAnswer] | None] = {end: None}
        frontier = deque([end])
        while start not in reached:
            mention = frontier.popleft()
            for other, answer in self._joins[mention]:
                if other not in reached:
                    reached[other] = mention, answer
                    frontier.append(other)
        answers = []
        while step := reached[start]:
            start, answer = step
            answers.append(answer)
        return answers

    def _apply(self, answer: MentionAnswer) -> list[int] | None:
        """Add those of an answer's facts that fit the rest; None if some did not."""
        node, candidates, final = answer.question
        for read in (*candidates, node):
            self._wanted.setdefault(read.mention, read)
            self.read.add(read.mention)
        group = self.group(node.mention)
        if answer.reply == CANNOT_TELL:
            self.unsure.add(node.mention)
            self._moved.append(node.mention)
            return []
        if answer.reply == NEW_ENTITY:
            others = [self.group(candidate.mention) for candidate in candidates]
            for other in others:
                if other is not group:
                    self._set_apart(group, other)
            if final:
                self._novel.add(node.mention)
            return None if group in others else []
        other = self.group(answer.reply)
        if other in group.apart:
            return None
        if other is group:
            return []
        self._joins.setdefault(node.mention, []).append((answer.reply, answer))
        self._joins.setdefault(answer.reply, []).append((node.mention, answer))
        return self._merge(other, group)

    @staticmethod
    def _set_apart(first: Group, second: Group) -> None:
        first.apart.add(second)
        second.apart.add(first)

    def _merge(self, kept: Group, joining: Group) -> list[int]:
        if joining.leader or (not kept.leader and len(joining.members) > len(kept.members)):
            kept, joining = joining, kept
        kept.members += joining.members
        for mention in joining.members:
            self._groups[mention] = kept
        for other in joining.apart:
            other.apart.remove(joining)
            self._set_apart(kept, other)
        self._moved.extend(joining.members)
        return joining.members

    def _place_groups(self, groups: list[Group]) -> None:
        for mention in sorted(mention for group in groups if not group.leader for mention in group.members):
            self._place(mention)

    def _place(self, mention: int) -> None:
        group = self.group(mention)
        if group.leader or mention in self.unsure or mention not in self._wanted:
            return
        if mention in self._novel or group.apart.issuperset(self.placed):
            group.leader = self._wanted[mention]
            self.placed.append(group)
            self._moved.extend(group.members)
