"""Random inference graphs with a hidden truth that obeys their rules, and a person who knows it."""

import random
from dataclasses import dataclass

from kgaudit.domain.costs import CostMeter
from kgaudit.domain.draws import DrawKey
from kgaudit.domain.inference_graphs import InferenceGraph, MentionNode, RuleInstance, TripleNode, Verdict
from kgaudit.domain.plans import AuditSpec, Population, make_plan
from kgaudit.domain.questions import NEW_ENTITY
from kgaudit.helper.inference.graphs import Inference

KEY = DrawKey("triples", 0)
YES, NO, UNSURE = Verdict.CORRECT, Verdict.INCORRECT, Verdict.UNSURE


def inference_of(*igs, cost_model="text"):
    inference = Inference(make_plan(AuditSpec(cost_model=cost_model, seed=0), Population(1, 2, 2, 1, True)))
    for number, ig in enumerate(igs):
        inference.add(DrawKey("triples", number), ig)
    return inference


def triple(number, prediction=0.5, source=-1, scored=True):
    return TripleNode(number, number, source, prediction, scored)


def implies(premise, conclusion, rule=0, links=()):
    return RuleInstance(rule, ((premise, True),), (conclusion, True), links)


def rivals(predictions):
    """At most one of the triples is correct."""
    count = len(predictions)
    instances = [RuleInstance(0, ((a, True),), (b, False)) for a in range(count) for b in range(a)]
    return InferenceGraph(tuple(map(triple, range(count), predictions)), (), tuple(instances))


@dataclass
class World:
    correct: dict[int, bool]
    thing: dict[int, int]
    """For each mention, what it really refers to."""

    def obeys(self, instance):
        return (
            any(self.thing[a] != self.thing[b] for a, b in instance.links)
            or any(self.correct[number] != value for number, value in instance.body)
            or self.correct[instance.head[0]] == instance.head[1]
        )

    def reply(self, question):
        if isinstance(question, TripleNode):
            return YES if self.correct[question.triple] else NO
        same = (c.mention for c in question.candidates if self.thing[c.mention] == self.thing[question.node.mention])
        return next(same, NEW_ENTITY)


def random_ig(rng: random.Random, triples, entities=(), rules=None, context=0.0):
    """`entities` gives each one's number of mentions, and `context` the share of unscored nodes."""
    sources = max(2, (triples + sum(entities)) // 3)
    nodes = tuple(
        TripleNode(n, rng.randrange(3), rng.randrange(sources), rng.uniform(0.1, 0.9), not n or rng.random() >= context)
        for n in range(triples)
    )
    owners = [entity for entity, size in enumerate(entities) for _ in range(size)]
    mentions = tuple(MentionNode(n, e, rng.randrange(sources), rng.random() >= context) for n, e in enumerate(owners))
    instances = []
    for rule in range(max(1, triples * 2 // 3) if rules is None else rules):
        start = rng.randrange(max(1, triples - 7))
        chosen = rng.sample(range(start, min(triples, start + 8)), min(triples, rng.choice((2, 2, 3))))
        head, *body = ((number, rng.random() < 0.6) for number in chosen)
        joins = rng.sample(range(len(entities)), min(len(entities), rng.choice((0, 1, 1, 2))))
        links = tuple(tuple(rng.sample([m.mention for m in mentions if m.entity == e], 2)) for e in joins)
        instances.append(RuleInstance(rule, tuple(body), head, links))
    return InferenceGraph(nodes, mentions, tuple(instances))


def random_case(rng: random.Random, *shape, **options):
    """A world of independent triples and a Chinese restaurant for each entity, and a graph whose rules hold in it."""
    ig = random_ig(rng, *shape, **options)
    thing, seated = {}, {}
    for node in ig.mentions:
        others = seated.setdefault(node.entity, [])
        thing[node.mention] = rng.choice([node.mention, *others])
        others.append(thing[node.mention])
    world = World({node.triple: rng.random() < node.prediction for node in ig.triples}, thing)
    return InferenceGraph(ig.triples, ig.mentions, tuple(filter(world.obeys, ig.instances))), world


def annotate(ig, world, chooser, rollouts=0, cost_model="text"):
    """Answer a case to its end. Returns the inference and the meter."""
    inference = inference_of(ig, cost_model=cost_model)
    meter = CostMeter(inference.plan.costs)
    while question := chooser(inference, KEY, meter, "", rollouts, meter.answers):
        reply = world.reply(question)
        meter.charge(question, reply)
        inference.decide(question, reply)
    return inference, meter
