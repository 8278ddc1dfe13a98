"""The report's intervals for parts of a graph."""

from collections import defaultdict
from statistics import fmean

import pytest

from benchmarks.populations import Recipe, write_population
from kgaudit.collector.estimation.subsets import subset_accuracy
from kgaudit.domain.plans import AuditSpec, make_plan
from kgaudit.sampler.graph import Graph
from kgaudit.sampler.importing.pipeline import import_graph
from kgaudit.simulator.gold import Gold
from kgaudit.simulator.loop import LocalAudit


@pytest.mark.parametrize("recipe", [Recipe(0.7, predicate_effect=0.3, score=2), Recipe(0.7, whole=1)], ids=str)
def test_intervals_by_predicate_hold(tmp_path, recipe):
    write_population(tmp_path / "files", recipe)
    import_graph([tmp_path / "files"], tmp_path / "graph")
    graph = Graph.open(tmp_path / "graph")
    gold, held = Gold.read(tmp_path / "files", graph, ("triples",)), []
    part = graph.predicate % 4
    for seed in range(80):
        audit = LocalAudit(graph, make_plan(AuditSpec(seed=seed), graph.population))
        audit.run(gold.answer)
        labels = defaultdict(list)
        for triple, label in audit.estimation.estimator("triples").weighted().items():
            labels[part[triple]].append(label)
        for name, own in labels.items():
            if found := subset_accuracy(own, 0.95, census=False):
                held.append(found.low <= gold.verdicts[part == name].mean() <= found.high)
    assert len(held) > 200
    assert 0.93 <= fmean(held) < 1
