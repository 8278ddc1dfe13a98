"""KGEval beside its baselines, its constraint ablation, and its soft labels as a prediction.

python -m benchmarks.kgeval [--datasets ../shared/datasets] [--runs 20]
"""

import csv
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import typer
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from kgaudit.domain.inference_graphs import Label, Outcome, Verdict
from kgaudit.domain.plans import AuditSpec, DesignOptions, Plan, make_plan
from kgaudit.sampler.designs.kgeval import KGEval
from kgaudit.sampler.designs.kgeval.coupling import Coupling, couple
from kgaudit.sampler.designs.kgeval.soft_logic import UNKNOWN, SoftLogic
from kgaudit.sampler.graph import Graph
from kgaudit.sampler.importing.pipeline import import_graph
from kgaudit.sampler.rules.syntax import parse_rule

Gold = NDArray[np.bool_]
Matrix = NDArray[np.float64]
FOLDS = 10


class RandomControl(KGEval):
    """The same inference; the next triple is any that has no label."""

    def choose(self, candidates: NDArray[np.intp]) -> int:
        return int(np.random.default_rng([self._plan.seed, len(candidates)]).choice(candidates))


class MaxDegree(KGEval):
    """The same inference; the next triple is the one in most rule instances."""

    def choose(self, candidates: NDArray[np.intp]) -> int:
        return int(candidates[np.diff(self._graph.grounding.triple_starts)[candidates].argmax()])


class IndependentCascade(RandomControl):
    """No soft logic: an answer is copied to each unlabelled triple that shares a rule instance with it."""

    def observe(self, answers: dict[int, bool]) -> None:
        grounding, logic = self._graph.grounding, self.logic
        members = csr_array(
            (np.ones(len(grounding.literal_triple)), grounding.literal_triple, grounding.literal_starts)
        )
        logic.soft[list(answers)], logic.labelled[list(answers)] = list(answers.values()), True
        for triple, correct in answers.items():
            near = members[grounding.triple_instances[slice(*grounding.triple_starts[triple : triple + 2])]].indices
            near = near[~logic.labelled[near]]
            logic.soft[near], logic.labelled[near] = correct, True


class Unnormalised(KGEval):
    """Inferred labels count as they are."""

    def normalise(self, inferred: Matrix, overall: float) -> Matrix:
        return inferred


class Result(NamedTuple):
    queries: float
    micro: float
    macro: float
    """Both as the poster scores them: 1 − the error of the estimate; for macro, its mean over the predicates."""
    right: float
    """The share of triples whose final label is the gold one."""
    estimate: float
    slowest_s: float


def audit(design: KGEval, graph: Graph, gold: Gold) -> Result:
    slowest = 0.0
    while True:
        start = time.process_time()
        draw = design.propose()
        slowest = max(slowest, time.process_time() - start)
        assert draw is not None
        if draw.last:
            break
        design.record(draw)
        triple = draw.ig.triples[0].triple
        design.learn(draw, Outcome({triple: Label(Verdict.CORRECT if gold[triple] else Verdict.INCORRECT)}, {}))
    assert draw.inferred is not None
    assert draw.inferred.covered == 1
    labels = design.logic.soft > UNKNOWN
    errors = np.bincount(graph.predicate, design.masses()[1] - gold) / np.bincount(graph.predicate)
    micro = draw.inferred.micro
    return Result(
        draw.key.number,
        1 - abs(micro - gold.mean()),
        1 - np.abs(errors).mean(),
        np.mean(labels == gold),
        micro,
        slowest,
    )


def methods(graph: Graph) -> Iterator[tuple[str, Callable[[Graph, Plan], KGEval], int]]:
    """Each row's name, design and seed set."""
    whole, seeds = couple(graph.grounding), DesignOptions().seed_set
    controls = {"Random": RandomControl, "Max-Degree": MaxDegree, "Independent-Cascade": IndependentCascade}
    for name, design in (controls | {"KGEval": KGEval}).items():
        yield name, partial(design, coupling=whole), seeds
    yield "KGEval, mass not normalised", partial(Unnormalised, coupling=whole), seeds
    yield "KGEval, no seed set", partial(KGEval, coupling=whole), 0
    body = np.array([len(parse_rule(rule.text).body) for rule in graph.grounding.rules])[graph.grounding.rule]
    yield "without 3-triple bodies", partial(KGEval, coupling=couple(graph.grounding, body < 3)), seeds
    yield "without 2- and 3-triple bodies", partial(KGEval, coupling=couple(graph.grounding, body < 2)), seeds
    yield "without converses", partial(KGEval, coupling=couple(graph.grounding, converses=False)), seeds


def compare(graph: Graph, gold: Gold, runs: int) -> None:
    SoftLogic(couple(graph.grounding), 0.8).observe({0: True})  # Compiles the kernels.
    print("| Method | Queries | Micro | Macro | Labels right | Estimates | Slowest choice |\n" + "|---" * 7 + "|")
    for name, design, seed_set in methods(graph):
        options = DesignOptions(seed_set=seed_set)
        specs = [AuditSpec(design="kgeval", seed=seed, design_options=options) for seed in range(runs)]
        results = np.array([audit(design(graph, make_plan(spec, graph.population)), graph, gold) for spec in specs])
        mean, spread, low, high = (Result(*f(results, axis=0)) for f in (np.mean, np.std, np.min, np.max))
        print(
            f"| {name} | {mean.queries:.0f} ± {spread.queries:.0f} | {mean.micro:.3f} | {mean.macro:.3f} "
            f"| {mean.right:.1%} | {low.estimate:.1%} to {high.estimate:.1%} | {high.slowest_s:.2f} s |",
            flush=True,
        )


def soft_labels(coupling: Coupling, gold: Gold, asked: NDArray[np.intp]) -> Matrix:
    """Each triple's pull towards correct and towards wrong. One that was asked is predicted from the other folds."""

    def given(triples: NDArray[np.intp]) -> Matrix:
        logic = SoftLogic(coupling, threshold=2)  # Nothing is rounded.
        logic.observe({int(triple): bool(gold[triple]) for triple in triples})
        return logic.soft

    soft = given(asked)
    for fold in np.array_split(asked, FOLDS):
        soft[fold] = given(np.setdiff1d(asked, fold))[fold]
    return 4 * np.stack([np.maximum(soft - UNKNOWN, 0), np.minimum(soft - UNKNOWN, 0)], axis=1)


def held_out_brier(features: Matrix, gold: Gold, asked: NDArray[np.intp]) -> float:
    """Of a logistic model with standard normal priors, and a wider one on its intercept."""
    x = np.column_stack([np.full(len(gold), 3.0), features])

    def loss(weights: Matrix) -> tuple[float, Matrix]:
        scores = x[asked] @ weights
        value = np.logaddexp(0, scores).sum() - scores @ gold[asked] + weights @ weights / 2
        return value, x[asked].T @ (expit(scores) - gold[asked]) + weights

    fitted = minimize(loss, np.zeros(x.shape[1]), jac=True, method="L-BFGS-B").x
    return float(np.delete((expit(x @ fitted) - gold) ** 2, asked).mean())


def predict(graph: Graph, gold: Gold, runs: int) -> None:
    coupling = couple(graph.grounding)
    degrees = np.log([np.bincount(column)[column] for column in (graph.subject, graph.object)]).T
    plain = np.column_stack([np.eye(graph.predicate.max() + 1)[graph.predicate], (degrees - degrees.mean(axis=0)) / 2])
    print("\n| Labels | Constant | Predicate and degree | With soft labels | Change |\n" + "|---" * 5 + "|")
    for labels in (50, 100, 200, 300):
        scores = []
        for seed in range(runs):
            asked = np.random.default_rng(seed).permutation(len(gold))[:labels]
            models = (plain[:, :0], plain, np.column_stack([plain, soft_labels(coupling, gold, asked)]))
            scores.append([held_out_brier(features, gold, asked) for features in models])
        constant, before, after = np.array(scores).T
        change = (after - before) / before.mean()
        print(
            f"| {labels} | {constant.mean():.4f} | {before.mean():.4f} | {after.mean():.4f} "
            f"| {change.mean():+.1%} ± {change.std() / runs**0.5:.1%} |",
            flush=True,
        )


def main(datasets: Path = Path("../shared/datasets"), runs: int = 20, brier: bool = True) -> None:
    for name in ("nell", "yago"):
        folder = datasets / "real" / name
        with TemporaryDirectory() as scratch, (folder / "gold_triples.tsv").open() as file:
            import_graph([folder], Path(scratch))
            graph = Graph.open(Path(scratch))
            correct = {row["id"]: row["correct"] == "1" for row in csv.DictReader(file, delimiter="\t")}
            gold = np.array([correct[triple] for triple in graph.triple_ids()])
            print(f"\n## {name}: {len(gold):,} triples, {gold.mean():.1%} correct\n")
            compare(graph, gold, runs)
            if brier:
                predict(graph, gold, runs)


if __name__ == "__main__":
    typer.run(main)
