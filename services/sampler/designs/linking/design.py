"""Designs for linking accuracy. docs/methods/measures.md gives the reasoning."""

import heapq
from collections.abc import Iterator
from itertools import combinations, islice

import numpy as np
from numpy.typing import NDArray

from ....domain.draws import LinkingDraw
from ....domain.inference_graphs import NONE, Outcome
from ....domain.plans import Plan
from ...graph import Graph
from ..design import Design, DrawRandomness
from ..tags import mention_tags, uniform
from .frame import LinkingFrame


def linking_design(graph: Graph, plan: Plan) -> Design[LinkingDraw]:
    """Under one seed, `auto` draws much the same mentions from every version of a graph."""
    if plan.spec.design == "auto":
        return RisingLevel(graph, plan)
    return WithReplacement(graph, plan, depth=2 if plan.spec.design == "srs" else 3)


class WithReplacement:
    """An entity in proportion to its share, then `depth` of its mentions. With a depth of 2: a random pair."""

    def __init__(self, graph: Graph, plan: Plan, depth: int) -> None:
        self._frame = LinkingFrame(graph, plan.spec.linking_unit)
        self._random = DrawRandomness(plan.seed, "linking")
        self._depth = depth
        self._number = 0
        self._linked = graph.population.linked_mentions
        self._drawn: set[int] = set()

    def propose(self) -> LinkingDraw | None:
        if len(self._drawn) == self._linked:
            return None
        frame, random = self._frame, self._random.generator(self._number)
        place = int(frame.cumulative.searchsorted(random.random() * frame.cumulative[-1]))
        members = frame.mentions(place)
        mentions = members[random.choice(len(members), min(self._depth, len(members)), replace=False)].tolist()
        last = len(self._drawn) + len(set(mentions) - self._drawn) == self._linked
        return frame.draw(self._number, place, mentions, last)

    def record(self, draw: LinkingDraw) -> None:
        self._number += 1
        self._drawn.update(node.mention for node in draw.ig.mentions)

    def learn(self, draw: LinkingDraw, outcome: Outcome | None) -> None:
        """Labels change nothing."""


class RisingLevel:
    """Sequential Poisson sampling of entities (Ohlsson, 1998), which goes deeper where an entity is sure to be taken.

    A level rises from 0. An entity is first visited when `level·share` passes its own uniform random number, and is
    kept at `2·level·share` mentions from then on. So a wrong link weighs about the same wherever it is found.
    """

    def __init__(self, graph: Graph, plan: Plan) -> None:
        self._frame = LinkingFrame(graph, plan.spec.linking_unit)
        self._tags, self._seed = mention_tags(graph), plan.seed
        self._depth = Depth(plan.margin("linking"))
        self._number = 0
        self._left = graph.population.linked_mentions
        # An anchor is also a mention's tag, so it is inverted: the two must not share a random number.
        self._entry_levels = uniform(~self._frame.anchors, plan.seed) / self._frame.shares
        self._unvisited = ascending(self._entry_levels)
        self._due: list[tuple[float, int]] = []
        """A heap of (level, place): the next unvisited entity, and each visited one with mentions left."""
        self._taken: dict[int, int] = {}
        self._queues: dict[int, MentionQueue] = {}
        self._admit()

    def propose(self) -> LinkingDraw | None:
        if not self._due:
            return None
        level, place = self._due[0]
        taken = self._taken.get(place, 0)
        if place not in self._queues:
            self._queues[place] = MentionQueue(self._frame.mentions(place), self._tags, self._seed)
        mentions = self._queues[place].between(taken, taken + 1 if taken else self._depth.choose(len(self._taken)))
        return self._frame.draw(self._number, place, mentions, len(mentions) == self._left, level)

    def record(self, draw: LinkingDraw) -> None:
        _, place = heapq.heappop(self._due)
        if place not in self._taken:
            self._admit()
        taken = self._taken[place] = self._taken.get(place, 0) + len(draw.ig.mentions)
        if taken < self._frame.sizes[place]:
            heapq.heappush(self._due, ((taken + 1) / (2 * self._frame.shares.item(place)), place))
        self._number += 1
        self._left -= len(draw.ig.mentions)

    def learn(self, draw: LinkingDraw, outcome: Outcome | None) -> None:
        if draw.visit.size > 2 and len(draw.ig.mentions) > 1:
            groups = [outcome.groups[node.mention] for node in draw.ig.mentions[:3]] if outcome else []
            self._depth.learn(draw.key.number, [group for group in groups if group != NONE])

    def _admit(self) -> None:
        for place in islice(self._unvisited, 1):
            heapq.heappush(self._due, (self._entry_levels.item(place), place))


class MentionQueue:
    """One entity's mentions, in the order of their permanent random numbers."""

    def __init__(self, members: NDArray[np.int32], tags: NDArray[np.uint64], seed: int) -> None:
        self._rest = (members.item(index) for index in ascending(uniform(tags[members], seed)))
        self._head: list[int] = []

    def between(self, start: int, stop: int) -> list[int]:
        self._head.extend(islice(self._rest, max(0, stop - len(self._head))))
        return self._head[start:stop]


class Depth:
    """How many mentions a first visit takes: two, or three where that lowers variance × cost.

    With a the share of right pairs among three mentions, the third takes the mean of a(1 − a) off a pair's variance.
    """

    PRIOR_VISITS = 8
    PRIOR_ACCURACY = 0.95
    """The visits that the prior accuracy counts for, and that accuracy. It is high so that visits start shallow."""
    PRIOR_DEEP_VISITS = 40
    """The weight of the expected saving against the observed one.

    It is large because a chance run of low savings would end deep visits, and with them all evidence to the contrary.
    """

    def __init__(self, margin: float) -> None:
        self._padding = 0.3 * margin
        """What the interval's padding adds to the variance of a visit, whatever its depth."""
        self._seen: dict[int, tuple[float, ...]] = {}
        self._sums = np.zeros(4)

    def learn(self, number: int, groups: list[int]) -> None:
        self._sums -= self._seen.pop(number, 0.0)
        if agree := [one == other for one, other in combinations(groups, 2)]:
            right = sum(agree) / len(agree)
            self._seen[number] = (1, right, len(groups) == 3, right * (1 - right))
            self._sums += self._seen[number]

    def choose(self, visited: int) -> int:
        """Every third deep visit takes four: the fewest that tell variance within entities from that between them."""
        visits, right, deep_visits, saved = self._sums.tolist()
        accuracy = (right + self.PRIOR_VISITS * self.PRIOR_ACCURACY) / (visits + self.PRIOR_VISITS)
        variance = accuracy * (1 - accuracy)
        # A third is saved if errors are stray mentions, and nearly two thirds if entities are split many ways.
        expected = variance * (2 - accuracy) / 3
        saving = (saved + self.PRIOR_DEEP_VISITS * expected) / (deep_visits + self.PRIOR_DEEP_VISITS)
        if 3 * saving <= variance + self._padding:
            return 2
        return 3 if visited % 3 else 4


def ascending(keys: NDArray[np.float64]) -> Iterator[int]:
    """The places of the keys from the least up, without sorting more of them than are asked for."""
    done, wanted = 0, 1024
    while done < len(keys):
        wanted = min(wanted, len(keys))
        head = np.argpartition(keys, wanted - 1)[:wanted].copy()
        yield from head[np.argsort(keys[head])][done:].tolist()
        done, wanted = wanted, wanted * 16
