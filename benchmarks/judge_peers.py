"""Published ways to use a judge's verdicts, on the sets that have recorded ones: `python -m benchmarks.judge_peers`.

Each peer gets the verdicts on 3,000 random triples, and stops the first time that its half-width is within ±5%, after
at least 30 labels. All of a run's possible stops are worked out at once from running sums. PPI++'s last interval is
checked against the authors' package, which must be installed: `make bench-judge-peers` does that.

Both papers treat the graph as a sample of an endless one. The `-fpc` rows take the graph's own variance out again.
"""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import NormalDist, geometric_mean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from ppi_py import ppi_mean_ci

from benchmarks.sets import SHARED, Bench, opened
from kgaudit.domain.costs import PRESETS, CostModel

SETS = ("real/ollie", "real/clausie", "documents/redocred-a", "documents/redocred-b", "real/factbench", "real/nell")
REFERENCE = "srs-wilson-fpc"
MARGIN, Z = 0.05, NormalDist().inv_cdf(0.975)
JUDGED, FEWEST_LABELS, MOST_LABELS = 3000, 30, 600
UNIFORM_PART = 0.5
"""Of active inference's sampling rule. The rest follows the judge's uncertainty, √(p(1 − p))."""
RUNS_CHECKED = 20

Floats = NDArray[np.float64]
COUNTS = np.arange(1, MOST_LABELS + 1)


class Trace(NamedTuple):
    """The triples in the order in which they are labelled, and the estimate and its variance after each."""

    triples: NDArray[np.int64]
    estimate: Floats
    variance: Floats

    def corrected(self, size: int) -> "Trace":
        share = self.estimate.clip(0, 1)
        return self._replace(variance=self.variance - share * (1 - share) / size)

    def stop(self) -> tuple[int, float, float]:
        """The labels taken, and the interval's ends."""
        half = Z * np.sqrt(self.variance.clip(0))
        at = np.flatnonzero((half <= MARGIN) & (COUNTS >= FEWEST_LABELS))[0]
        return at + 1, self.estimate[at] - half[at], self.estimate[at] + half[at]


def running_mean(values: Floats) -> Floats:
    return values[:MOST_LABELS].cumsum() / COUNTS


def wilson(pool: NDArray[np.int64], labels: Floats) -> Trace:
    share, step = running_mean(labels[pool]), Z**2 / COUNTS * (len(labels) - COUNTS) / (len(labels) - 1)
    variance = (step * share * (1 - share) + step**2 / 4) / (Z * (1 + step)) ** 2
    return Trace(pool, (share + step / 2) / (1 + step), variance)


def ppi(pool: NDArray[np.int64], labels: Floats, votes: Floats) -> Trace:
    """PPI++ (Angelopoulos, Duchi and Zrnic, 2023): the pool's first triples are labelled, and the rest are not."""
    y, f, rest = labels[pool], votes[pool], len(pool) - COUNTS
    mean_y, mean_f, mean_ff = running_mean(y), running_mean(f), running_mean(f * f)
    covariance = running_mean(y * f) - mean_y * mean_f
    rest_f, rest_ff = (f.sum() - COUNTS * mean_f) / rest, (f @ f - COUNTS * mean_ff) / rest
    power = (covariance / ((1 + COUNTS / rest) * f.var(ddof=1))).clip(0, 1)
    residual = mean_y * (1 - mean_y) - 2 * power * covariance + power**2 * (mean_ff - mean_f**2)
    return Trace(pool, mean_y + power * (rest_f - mean_f), residual / COUNTS + power**2 * (rest_ff - rest_f**2) / rest)


def active(pool: NDArray[np.int64], labels: Floats, votes: Floats, random: np.random.Generator) -> Trace:
    """Active inference (Zrnic and Candès, 2024), with a budget that grows by one label at a time."""
    f = votes[pool]
    doubt = np.sqrt(f * (1 - f))
    rule = UNIFORM_PART + (1 - UNIFORM_PART) * doubt / doubt.mean()
    budgets = random.random(len(pool)) / rule  # the least at which each triple is labelled
    order = budgets.argsort()
    taken, budget = order[:MOST_LABELS], budgets[order[1 : MOST_LABELS + 1]]
    lift = (labels[pool[taken]] - f[taken]) / rule[taken]
    estimate = f.mean() + lift.cumsum() / budget / len(pool)
    squares = f @ f + 2 * (f[taken] * lift).cumsum() / budget + (lift**2).cumsum() / budget**2
    trace = Trace(pool[taken], estimate, (squares / len(pool) - estimate**2) / len(pool))
    assert budget[trace.stop()[0] - 1] * rule.max() <= 1, "the running sums assume that no probability is capped at 1"
    return trace


def check_with_package(trace: Trace, labels: Floats, votes: Floats) -> None:
    count, *ours = trace.stop()
    labelled, rest = trace.triples[:count], trace.triples[count:]
    assert np.allclose(np.ravel(ppi_mean_ci(labels[labelled], votes[labelled], votes[rest], alpha=0.05)), ours)


def peers(bench: Bench, model: CostModel, runs: int) -> dict[str, tuple[float, float]]:
    """Each one's mean cost and coverage."""
    graph, costs, random = bench.graph, PRESETS[model], np.random.default_rng(1)
    labels, votes = bench.gold.verdicts.astype(np.float64), np.array(bench.gold.votes, np.float64)
    size, truth, results = len(labels), labels.mean(), defaultdict(list)
    assert labels.max() == 1, "the peers take no unsure labels"
    for run in range(runs):
        pool = random.permutation(size)[:JUDGED]
        traces = {"ppi_py": ppi(pool, labels, votes), "active": active(pool, labels, votes, random)}
        if run < RUNS_CHECKED:
            check_with_package(traces["ppi_py"], labels, votes)
        traces |= {f"{name}-fpc": trace.corrected(size) for name, trace in traces.items()}
        for name, trace in ({REFERENCE: wilson(pool, labels)} | traces).items():
            count, low, high = trace.stop()
            subjects, sources = graph.subject[trace.triples[:count]], graph.source[trace.triples[:count]]
            saved = costs.same_source * np.count_nonzero(sources[1:] == sources[:-1])
            results[name].append(
                (costs.triple * count + costs.subject * len(set(subjects)) - saved, low <= truth <= high)
            )
    return {name: tuple(np.mean(rows, axis=0)) for name, rows in results.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--datasets", type=Path, default=SHARED / "datasets")
    parser.add_argument("--runs", type=int, default=2000)
    parser.add_argument("--own-runs", type=int, default=200, help="of kgaudit itself; 0 leaves it out")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    table = defaultdict(list)
    for name in SETS:
        with opened(options.datasets / name, jobs=options.jobs) as plain:
            bench = Bench(plain.graph, plain.gold.with_recorded_judge(options.datasets / name, plain.graph), plain.jobs)
            model: CostModel = "text" if bench.graph.population.has_sources else "entity"
            found = peers(bench, model, options.runs)
            if options.own_runs:
                own = bench.audit(options.own_runs, judge={"model": "recorded"}, measure="triples", cost_model=model)
                found["kgaudit"] = own.cost_s, own.scores["triples"].coverage
        for method, result in found.items():
            table[method].append(result)
    print("| Method |", *(f"`{Path(name).name}` |" for name in SETS), "Saving |")
    print("|---|" + "--:|" * (len(SETS) + 1))
    for method, row in table.items():
        saving = geometric_mean(plain / cost for (plain, _), (cost, _) in zip(table[REFERENCE], row, strict=True))
        print(f"| `{method}` |", *(f"{cost:,.0f} s, {coverage:.1%} |" for cost, coverage in row), f"{saving:.2f}× |")


if __name__ == "__main__":
    main()
