"""Coverage with a team, when wrong triples take five times as long and a tenth of the leases are abandoned.

The services' own states and lease logic run on a simulated clock, with messages delivered at once.
"""

import argparse
import asyncio
import heapq
import json
import random
import tempfile
from collections import deque
from pathlib import Path
from statistics import fmean

from benchmarks.populations import Recipe, write_population
from kgaudit.collector.state import CollectorState
from kgaudit.domain.inference_graphs import Verdict
from kgaudit.domain.messages import AuditCreated, Controls
from kgaudit.domain.plans import AuditSpec, make_plan
from kgaudit.domain.review import ReviewPolicy
from kgaudit.helper.actions import Actions
from kgaudit.helper.dispatch import Applicant
from kgaudit.helper.schemas import Judgement
from kgaudit.helper.search.speculation import Speculator
from kgaudit.helper.state import HelperState
from kgaudit.sampler.graph import Graph
from kgaudit.sampler.importing.pipeline import import_graph
from kgaudit.sampler.state import Drawn, SamplerState
from kgaudit.simulator.gold import Gold

SECONDS, SLOWER, ABANDONED, LEASE_SECONDS = 20, 5, 0.1, 300


class Services:
    """Stands in for the helper's turn, and for the bus."""

    def __init__(self, graph, plan):
        names = dict.fromkeys(("audit_id", "graph_id", "graph_name", "fingerprint"), "")
        controls = Controls(plan, "", "", LEASE_SECONDS)
        created = AuditCreated(**names, created_at=0, review=ReviewPolicy(), controls=controls)
        self.states = {
            "sampler": SamplerState(created, graph),
            "helper": HelperState(created),
            "collector": CollectorState(created),
        }
        self.state = self.states["helper"]
        self.record = self.state.apply
        self.mail, self.committed = deque(), deque(maxlen=0)
        self.send = self.mail.append

    def announce(self, message):
        self.states[message.sender].apply(message)
        self.send(message)

    def settle(self, actions):
        sampling = self.states["sampler"]
        while True:
            for draw in sampling.owed_draws():
                sampling.apply(Drawn(draw=draw))
                self.send(sampling.in_words(draw))
            for message in self.states["collector"].news():
                self.announce(message)
            actions.report_outcomes()
            if not self.mail:
                return
            while self.mail:
                message = self.mail.popleft()
                for recipient in message.recipients:
                    self.states[recipient].apply(message)


async def audit(graph, gold, spec, annotators, speculator):
    """The collector's final view. Someone who abandons a lease is replaced by a newcomer."""
    services, dice = Services(graph, make_plan(spec, graph.population)), random.Random(spec.seed)
    actions = Actions(services, speculator)
    agenda = [(0.0, f"a{number}", None) for number in range(annotators)]
    services.settle(actions)
    while agenda:
        actions.now, name, lease = heapq.heappop(agenda)
        if lease:
            actions.answer(lease.task, name, Judgement(verdict=gold.answer(lease.question)), "trusted")
            services.settle(actions)
        lease = await actions.lease(Applicant(name, trusted=True))
        services.settle(actions)
        if lease and dice.random() < ABANDONED:
            heapq.heappush(agenda, (actions.now + SECONDS, f"{name}+", None))
        elif lease:
            pace = SECONDS * (SLOWER if gold.answer(lease.question) == Verdict.INCORRECT else 1)
            heapq.heappush(agenda, (actions.now + pace * dice.uniform(0.5, 1.5), name, lease))
        elif services.state.status != "finished":
            heapq.heappush(agenda, (actions.now + SECONDS, name, None))
    speculator.forget("")
    return services.states["collector"].view()


async def measure(folder, runs, annotators, margin=0.05):
    with tempfile.TemporaryDirectory() as scratch:
        import_graph([folder], Path(scratch))
        graph, speculator = Graph.open(Path(scratch)), Speculator()
        gold = Gold.read(folder, graph, ("triples",))
        specs = [AuditSpec(seed=seed, margin=margin, measure="triples") for seed in range(runs)]
        truth = gold.accuracies(graph, make_plan(specs[0], graph.population))["triples"]
        views = [await audit(graph, gold, spec, annotators, speculator) for spec in specs]
        await speculator.close()
    return {
        "annotators": annotators,
        "coverage": fmean(view.triples.low <= truth <= view.triples.high for view in views),
        "bias": round(fmean(view.triples.estimate for view in views) - truth, 4),
        "answers": fmean(view.answers for view in views),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="a graph with gold labels; default: a generated one")
    parser.add_argument("--runs", type=int, default=500)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as generated:
        write_population(Path(generated), Recipe(0.85, subject_effect=0.3))
        for team in (1, 20):
            print(json.dumps(asyncio.run(measure(arguments.folder or Path(generated), arguments.runs, team))))
