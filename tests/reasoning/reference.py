"""Slow and obvious: truth tables, closure by repetition, and the best order by dynamic programming."""

import itertools
import math
from collections import Counter, defaultdict
from statistics import fmean

from kgaudit.domain.costs import CostMeter
from tests.reasoning.cases import KEY, World, inference_of


def partitions(items):
    """Every way to say which items are the same thing, each named by its first item."""
    if not items:
        return [{}]
    *rest, last = items
    return [{**known, last: thing} for known in partitions(rest) for thing in {*known.values(), last}]


def worlds(ig):
    """Every world that obeys the rules, with its weight under the model of `random_case`."""
    entities = defaultdict(list)
    for node in ig.mentions:
        entities[node.entity].append(node.mention)
    for parts in itertools.product(*map(partitions, entities.values())):
        thing = {mention: name for part in parts for mention, name in part.items()}
        seating = math.prod(math.factorial(size - 1) for size in Counter(thing.values()).values())
        for values in itertools.product((False, True), repeat=len(ig.triples)):
            pairs = list(zip(ig.triples, values, strict=True))
            world = World({node.triple: value for node, value in pairs}, thing)
            if all(map(world.obeys, ig.instances)):
                yield world, seating * math.prod(n.prediction if value else 1 - n.prediction for n, value in pairs)


def closure(instances, known, same=lambda a, b: False):
    """The labels that follow from `known`, forwards and by contraposition, given the confirmed links."""
    known = dict(known)
    while True:
        before = len(known)
        for instance in instances:
            if not all(same(*link) for link in instance.links):
                continue
            unmet = [(number, value) for number, value in instance.body if known.get(number) != value]
            head, value = instance.head
            if not unmet:
                known.setdefault(head, value)
            elif len(unmet) == 1 and known.get(head) == (not value):
                known.setdefault(unmet[0][0], not unmet[0][1])
        if len(known) == before:
            return known


class Orders:
    """Exact expected costs for one small case, from the real inference and meter and a table of all worlds."""

    def __init__(self, ig, cost_model="text"):
        self.ig, self.cost_model = ig, cost_model
        self.costs = inference_of(cost_model=cost_model).plan.costs
        self.worlds = list(worlds(ig))

    def optimum(self):
        def every_question(inference, meter):
            return filter(None, (inference.question(KEY, node) for node in self.ig.triples + self.ig.mentions))

        return self._expect(every_question, min, (), self.worlds, {})

    def cost(self, chooser, rollouts):
        def its_choice(inference, meter):
            return [chooser(inference, KEY, meter, "", rollouts, 0)]

        return self._expect(its_choice, min, (), self.worlds, {})

    def random_order(self):
        return self._expect(lambda inference, meter: inference.questions(KEY), fmean, (), self.worlds, {})

    def _expect(self, options, combine, history, possible, memo):
        """The expected seconds of the whole case, given the answers so far."""
        meter = CostMeter(self.costs)
        for question, reply in history:
            meter.charge(question, reply)
        state = frozenset(history), meter.last_source.get("")
        if state not in memo:
            inference, costs = inference_of(self.ig, cost_model=self.cost_model), []
            for question, reply in history:
                inference.decide(question, reply)
            for question in () if inference.outcome(KEY) else options(inference, meter):
                split = defaultdict(list)
                for row in possible:
                    split[row[0].reply(question)].append(row)
                after = [self._expect(options, combine, (*history, (question, r)), split[r], memo) for r in split]
                costs.append(fmean(after, [sum(weight for _, weight in part) for part in split.values()]))
            memo[state] = combine(costs) - meter.seconds if costs else 0.0
        return meter.seconds + memo[state]
