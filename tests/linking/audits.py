"""Small graphs, and audits of them that are answered from gold labels."""

from scipy.stats import binom

from benchmarks.versions import build, including_deleted
from kgaudit.domain.plans import AuditSpec, make_plan
from kgaudit.simulator.loop import LocalAudit
from kgaudit.simulator.trials import run_many, summarise


def coverage_floor(runs):
    """Intervals that hold 95% of the time cover less than this in under one set of so many runs in ten."""
    return binom.ppf(0.1, runs, 0.95) / runs


def imported(tmp_path_factory, rows):
    measure = "triples" if "subject" in rows[0] else "linking"
    return build(tmp_path_factory.mktemp("version") / "files", rows, measure)


def triple_rows(labels, prefix="o"):
    return [
        {"subject": f"s{prefix}{row}", "predicate": "p", "object": f"{prefix}{row}", "gold": str(label)}
        for row, label in enumerate(labels)
    ]


def plan_for(graph, seed=1, **spec):
    return make_plan(AuditSpec(seed=seed, **spec), graph.population)


def audited(graph, gold, earlier=None, annotator=None, **spec):
    """The finished audit, its estimate, and the truth."""
    plan = plan_for(graph, **spec)
    audit = earlier.followed_by(graph, plan) if earlier else LocalAudit(graph, plan, 0)
    measure = plan.measures[0]
    audit.gold = including_deleted(gold, graph, getattr(earlier, "gold", None))
    return audit, audit.run(annotator or audit.gold.answer)[measure], gold.accuracies(graph, plan)[measure]


def simulated(graph, gold, runs, **spec):
    plan = plan_for(graph, **spec)
    return summarise(run_many(graph, gold, plan, runs, 0, jobs=1), gold.accuracies(graph, plan))
