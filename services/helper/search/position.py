"""A snapshot of what is left of one inference graph, in the form that the kernels search."""

import heapq
import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...domain.costs import CostMeter
from ...domain.draws import DrawKey
from ...domain.inference_graphs import NONE, MentionNode, QuestionKey, TripleNode, Verdict
from ...domain.questions import NEW_ENTITY, Reply
from ..inference.clauses import Link, Literal
from ..inference.graphs import Inference
from ..inference.linking import Group
from .layout import LINKS, MENTION, PROBLEM, SLOTS, TRIPLE, WIDTH, State

Node = TripleNode | MentionNode
Remainder = tuple[list[Literal], list[Link]]

MOST_CERTAIN = 0.999
"""No prediction counts as surer than this, so that every reply keeps some chance."""
DEFER_BELOW = -0.2
"""A task with a lower net gain (see `_rank`) is not asked just because its source is at hand.

Staying with a source saves 1.2 of a triple's 5.7 seconds in the `text` costs, which is 0.2 of a task.
"""
MOST_GROUPS = 4
"""Besides those that a premise names, only an entity's largest groups are told apart. More would use up the SLOTS."""


def live_clauses(inference: Inference, key: DrawKey) -> list[Remainder]:
    """The clauses that may still prove something. Without any, no answer can save another, and there is no search."""
    clauses = inference.draws[key].clauses
    if not clauses or inference.outcome(key):
        return []
    return [rest for rest in map(inference.remainder, clauses) if rest]


def prior(node: TripleNode) -> float:
    return min(max(node.prediction, 1 - MOST_CERTAIN), MOST_CERTAIN)


class Position:
    """Shares nothing with the inference or the meter, so another thread can search it while they change.

    An inference graph too large for the masks is seen through a window on its most promising tasks.
    """

    def __init__(
        self, inference: Inference, key: DrawKey, meter: CostMeter, source: int, clauses: list[Remainder]
    ) -> None:
        ranked = _rank(inference, key, clauses)[:WIDTH]
        self.tasks = [node for node, _ in ranked]
        self.problem: Any = np.zeros(1, PROBLEM)[0]
        self.problem["deferred"] = sum((gain < DEFER_BELOW) << task for task, (_, gain) in enumerate(ranked))
        self._slots: dict[Group, int] = {}
        self._leaders: dict[int, int] = {}
        """The slot of each mention that is a candidate."""
        self._task_of_slot: dict[int, int] = {}
        self._sources = {NONE: 0}
        self._revisions = inference.revisions
        groups, unread = self._lay_out_slots(inference, key, clauses)
        unpaid = self._lay_out_tasks(meter, inference.novelty)
        live = self._lay_out_clauses(inference, clauses)
        self.root = State((1 << len(self.tasks)) - 1, live, unpaid, groups, unread, self._sources.get(source, 0))

    def task_of(self, about: QuestionKey) -> int | None:
        """None if it is settled, or outside the window."""
        return next((n for n, task in enumerate(self.tasks) if task.key == about), None)

    def code(self, task: int, reply: Reply) -> int | None:
        """A reply as the kernels know it; None if they do not foresee it."""
        slot = int(self.problem["slot"][task])
        if slot <= TRIPLE and not self.problem["touches"][task]:
            return 0
        if isinstance(reply, Verdict):
            return None if reply is Verdict.UNSURE else int(reply is Verdict.CORRECT)
        return slot if reply == NEW_ENTITY else self._leaders.get(reply) if isinstance(reply, int) else None

    def describes(self, state: State, inference: Inference, key: DrawKey, source: int) -> bool:
        """Whether a state foreseen from this snapshot is where the draw and its annotator now stand."""
        code = self._sources.get(source, 0)
        if code != state.source and (state.source or self.problem["tasks_from"][code] & state.open):
            return False
        return inference.revisions == self._revisions and all(
            (inference.question(key, node) is not None) == (state.open >> task & 1)
            for task, node in enumerate(self.tasks)
        )

    def _lay_out_slots(self, inference: Inference, key: DrawKey, clauses: list[Remainder]) -> tuple[int, int]:
        """Give each entity its slots while they last, first those that premises name. Returns groups and unread."""
        named: dict[int, set[Group]] = {}
        for mention in (mention for _, links in clauses for link in links for mention in link):
            named.setdefault(inference.entity_of[mention], set()).add(inference.linking(mention).group(mention))
        asked: defaultdict[int, dict[Group, int]] = defaultdict(dict)
        for task, node in enumerate(self.tasks):
            if isinstance(node, MentionNode):
                asked[node.entity].setdefault(inference.entities[node.entity].group(node.mention), task)
        groups = unread = 0
        for entity in sorted(asked, key=lambda entity: entity not in named):
            linking = inference.entities[entity]
            seen = {*named.get(entity, ()), *heapq.nlargest(MOST_GROUPS, linking.placed, key=lambda g: len(g.members))}
            leaders = {group: group.leader for group in linking.placed if group.leader and group in seen}
            if not leaders:
                first = inference.first_mention(key, entity)
                leaders = {linking.group(first.mention): first}
            members, start = [*leaders, *asked[entity]], len(self._slots) + 1
            if start + len(members) > SLOTS + 1:
                continue
            for slot, group in enumerate(members, start):
                self._slots[group] = slot
                self.problem["peers"][slot] = (1 << len(members)) - 1 << start
                self.problem["size"][slot] = len(group.members)
                if leader := leaders.get(group):
                    self._leaders[leader.mention] = slot
                    groups |= slot << 4 * slot
                    unread |= (leader.mention not in linking.read) << slot
                else:
                    self._task_of_slot[slot] = asked[entity][group]
                self.problem["slot_source"][slot] = self._source((leader or self.tasks[asked[entity][group]]).source)
        return groups, unread

    def _lay_out_tasks(self, meter: CostMeter, novelty: float) -> int:
        """Fill in what each task costs. Returns the mask of triples whose subject is not yet paid for."""
        costs, problem = meter.costs, self.problem
        slots = {task: slot for slot, task in self._task_of_slot.items()}
        unpaid: defaultdict[int, int] = defaultdict(int)
        from_source: defaultdict[int, int] = defaultdict(int)
        rows = []
        for task, node in enumerate(self.tasks):
            source = self._source(node.source)
            from_source[source] |= 1 << task
            if isinstance(node, MentionNode):
                rows.append((costs.known_entity, source, slots.get(task, MENTION), 0.0, NONE))
                continue
            rows.append((costs.triple, source, TRIPLE, prior(node), node.subject))
            if costs.subject and node.subject not in meter.subjects[0]:
                unpaid[node.subject] |= 1 << task
        seconds, sources, places, priors, subjects = zip(*rows, strict=True)
        self._fill(seconds=seconds, source=sources, slot=places, prior=priors)
        self._fill(
            same_subject=[unpaid[subject] for subject in subjects],
            tasks_from=[source and from_source[source] for source in range(len(self._sources))],
        )
        problem["scored"] = sum(node.scored << task for task, node in enumerate(self.tasks))
        problem["slotted"] = sum(1 << task for task in slots)
        problem["saving"], problem["scale"] = min(costs.same_source, *seconds), sum(seconds) / len(seconds)
        problem["subject"], problem["new_entity"], problem["novelty"] = costs.subject, costs.new_entity, novelty
        return sum(unpaid.values())

    def _fill(self, **columns: Sequence[Any]) -> None:
        for name, column in columns.items():
            self.problem[name][: len(column)] = column

    def _source(self, source: int) -> int:
        return self._sources.setdefault(source, len(self._sources))

    def _lay_out_clauses(self, inference: Inference, clauses: list[Remainder]) -> int:
        """Returns the mask of clauses. Groups already known to differ become clauses with no literal."""
        task_of = {node.triple: task for task, node in enumerate(self.tasks) if isinstance(node, TripleNode)}
        rows: set[tuple[tuple[tuple[int, bool], ...], tuple[tuple[int, ...], ...]]] = set()
        for group, slot in self._slots.items():
            if slot in self._task_of_slot:
                rows.update(((), ((slot, peer),)) for other, peer in self._slots.items() if other in group.apart)
        for literals, links in clauses:
            tasks = sorted([(task_of.get(triple, NONE), correct) for triple, correct in literals])
            pairs = [tuple(self._slots.get(inference.linking(m).group(m), 0) for m in link) for link in links]
            if not (tasks and tasks[0][0] == NONE) and len(pairs) <= LINKS and all(map(all, pairs)):
                rows.add((tuple(tasks), tuple(pairs)))
        count = len(self.tasks)
        touches, satisfies, members, packed = [0] * count, [[0, 0] for _ in range(count)], [], []
        for clause, (held, joined) in enumerate(sorted(rows)[:WIDTH]):
            bit, mask, links_packed = 1 << clause, 0, 0
            for task, correct in held:
                mask |= 1 << task
                touches[task] |= bit
                satisfies[task][correct] |= bit
            for pair in joined:
                for slot in pair:
                    links_packed = links_packed << 4 | slot
                    if slot in self._task_of_slot:
                        touches[self._task_of_slot[slot]] |= bit
            members.append(mask)
            packed.append(links_packed)
        self._fill(touches=touches, satisfies=satisfies, members=members, links=packed)
        return (1 << len(members)) - 1


def _rank(inference: Inference, key: DrawKey, clauses: list[Remainder]) -> list[tuple[Node, float]]:
    """The open nodes in greedy order, unscored ones last, each with its net gain: the tasks that its answer is expected
    to settle, less the chance that others settle it."""
    ig = inference.draws[key].ig
    triples = {node.triple: node for node in ig.triples if node.triple not in inference.labels}
    gains: defaultdict[int, float] = defaultdict(float)
    linked: set[int] = set()
    for literals, links in clauses:
        fails = [1 - prior(triples[triple]) if correct else prior(triples[triple]) for triple, correct in literals]
        broken = math.prod(fails) / (1 + inference.novelty) ** len(links)
        forced = [broken / fail * triples[triple].scored for (triple, _), fail in zip(literals, fails, strict=True)]
        for (triple, _), own in zip(literals, forced, strict=True):
            gains[triple] += (sum(forced) - own) / max(len(forced) - 1, 1) - own
        linked.update(mention for link in links for mention in link)
    ranked: list[tuple[Node, float]] = [
        (node, gains[triple]) for triple, node in triples.items() if node.scored or triple in gains
    ]
    for node in dict.fromkeys(ig.mentions):
        if (node.scored or node.mention in linked) and inference.question(key, node):
            ranked.append((node, math.inf if node.mention in linked else 0.0))
    return sorted(ranked, key=lambda row: (not row[0].scored, -row[1]))
