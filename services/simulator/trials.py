"""Many audits of one graph, answered from its gold files, on every core."""

import gc
import math
import multiprocessing
import os
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from ..domain.comparisons import Figure, Winner
from ..domain.draws import InferredDraw
from ..domain.estimates import ByMeasure, Decision, Estimate, overall
from ..domain.kernels import always_compile
from ..domain.plans import DesignName, Plan
from ..sampler.graph import Graph
from .cleaning import KeptPart, KeptScore, kept_part, score_kept
from .gold import Gold
from .loop import ROLLOUTS, LocalAudit

WORTH_SHARING = 6.0
"""Seconds of work below which starting other processes would not pay."""
BATCH = 0.25
"""Seconds of work that a process is handed at a time."""


@dataclass(frozen=True)
class Run(ByMeasure):
    design: DesignName
    seed: int
    cost_s: float
    answers: int
    inferred: int
    """Triples that a rule labelled."""
    machine_s: float
    decision: Decision | None
    judge_calls: int = 0
    """The triples on which the judge was asked."""
    kept: KeptPart | None = None
    difference: Figure | None = None
    winner: Winner | None = None
    """These two are for a pair of graphs."""


def run_once(graph: Graph, gold: Gold, plan: Plan, rollouts: int | None = ROLLOUTS) -> Run:
    started = time.process_time()
    audit = LocalAudit(
        graph,
        plan,
        rollouts,
        judge=gold.votes.__getitem__ if gold.votes and plan.spec.judge else None,
        given=gold.given,
    )
    estimates = audit.run_team([gold.person(graph, plan)])
    inferred = [draw.inferred for draw in audit.draws.values() if isinstance(draw, InferredDraw) and draw.inferred]
    covered = round(inferred[-1].covered * plan.population.triples) if inferred else 0
    compared = estimates[plan.measures[0]].comparison
    return Run(
        design=plan.spec.design,
        seed=plan.seed,
        cost_s=audit.meter.seconds,
        answers=audit.meter.answers,
        inferred=max(audit.collector.inferred, covered - audit.meter.answers),
        machine_s=time.process_time() - started,
        **{str(measure): found for measure, found in estimates.items()},
        decision=overall(estimates[measure].decision for measure in plan.thresholds),
        kept=kept_part(audit, gold) if plan.spec.keep_accuracy else None,
        judge_calls=len(audit.sampler.judging.opinions) if audit.sampler.judging else 0,
        difference=compared.difference if compared else None,
        winner=compared.winner if compared else None,
    )


def run_many(
    graph: Graph,
    gold: Gold,
    plan: Plan,
    runs: int,
    rollouts: int | None = ROLLOUTS,
    jobs: int | None = None,
    progress: Callable[[float], None] = lambda done: None,
) -> list[Run]:
    """Each run has its own seed, made from the plan's, so the results do not depend on `jobs`."""
    plans = [replace(plan, seed=(plan.seed * 1_000_003 + number) % 2**53) for number in range(runs)]
    _warm_up(graph, gold, plans[0], rollouts)
    done = [run_once(graph, gold, plans[0], rollouts)]
    seconds, jobs = max(1e-4, done[0].machine_s), min(jobs or os.cpu_count() or 1, runs - 1)
    if jobs < 2 or seconds * runs < WORTH_SHARING:
        for each in plans[1:]:
            done.append(run_once(graph, gold, each, rollouts))
            progress(len(done) / runs)
        return done
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(jobs, spawn, _start_worker, (graph.folder, gold, rollouts)) as pool:
        for run in pool.map(_work, plans[1:], chunksize=math.ceil(BATCH / seconds)):
            done.append(run)
            progress(len(done) / runs)
    return done


def _warm_up(graph: Graph, gold: Gold, plan: Plan, rollouts: int | None) -> None:
    """Compile kernels and fill caches outside the timings, and keep the collector from walking all of numba."""
    always_compile()
    always_compile()
    run_once(graph, gold, plan, rollouts)
    gc.freeze()
    gc.set_threshold(50_000)


_bench: list[tuple[Graph, Gold, int | None]] = []
"""What a worker process audits."""


def _start_worker(folder: Path, gold: Gold, rollouts: int | None) -> None:
    _bench.append((Graph.open(folder), gold, rollouts))


def _work(plan: Plan) -> Run:
    graph, gold, rollouts = _bench[0]
    if not gc.get_freeze_count():
        _warm_up(graph, gold, plan, rollouts)
    return run_once(graph, gold, plan, rollouts)


@dataclass(slots=True)
class Score:
    """How the estimates of one measure compare with the truth. None where no run gave the figure."""

    gold: float | None
    coverage: float | None
    bias: float | None
    half_width: float | None


@dataclass(slots=True)
class Summary:
    """Means over the runs."""

    design: DesignName
    cost_s: float
    answers: float
    inferred: float
    machine_s: float
    scores: dict[str, Score]
    """By measure, or `difference`."""
    decisions: dict[Decision, float]
    winners: dict[Winner, float]
    kept: KeptScore | None


def summarise(runs: Sequence[Run], truths: Mapping[Any, float | None]) -> Summary:
    decisions = Counter(run.decision for run in runs if run.decision)
    winners = Counter(run.winner for run in runs if run.winner)
    return Summary(
        design=runs[0].design,
        cost_s=fmean(run.cost_s for run in runs),
        answers=fmean(run.answers for run in runs),
        inferred=fmean(run.inferred for run in runs),
        machine_s=fmean(run.machine_s for run in runs),
        scores={measure: _score([getattr(run, measure) for run in runs], gold) for measure, gold in truths.items()},
        kept=score_kept([run.kept for run in runs if run.kept]),
        decisions={decision: count / len(runs) for decision, count in sorted(decisions.items())},
        winners={winner: count / len(runs) for winner, count in sorted(winners.items())},
    )


def _score(found: list[Estimate | Figure | None], gold: float | None) -> Score:
    estimates = [each for each in found if each]
    if gold is None:
        return Score(None, None, None, None)
    errors = [each.estimate - gold for each in estimates if each.estimate is not None]
    intervals = [(each.low, each.high) for each in estimates if each.low is not None and each.high is not None]
    return Score(
        gold,
        coverage=fmean(low - 1e-9 <= gold <= high + 1e-9 for low, high in intervals) if intervals else None,
        bias=fmean(errors) if errors else None,
        half_width=fmean((high - low) / 2 for low, high in intervals) if intervals else None,
    )
