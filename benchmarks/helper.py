"""The search: its speed, how close it comes to the best order, and what speculation does for the annotator.

python -m benchmarks.helper
"""

import asyncio
import json
import random
import time
from collections.abc import Iterator
from statistics import fmean, quantiles, stdev

from kgaudit.domain.costs import CostMeter
from kgaudit.domain.draws import DrawKey
from kgaudit.domain.effort import MachineTime
from kgaudit.domain.inference_graphs import NONE
from kgaudit.helper.search.order import choose, choose_at_random
from kgaudit.helper.search.position import Position, live_clauses
from kgaudit.helper.search.speculation import QUICK_ROLLOUTS, ROLLOUTS, Speculator
from kgaudit.helper.search.tree import Tree, compile_kernels, replies
from tests.reasoning.cases import KEY, annotate, inference_of, random_case, random_ig
from tests.reasoning.reference import Orders

Shape = tuple[int, tuple[int, ...]]
"""An IG's triples, and the mentions of each of its entities. Each entity's first mention is no task."""

PER_REPLY, LONG = ROLLOUTS // 2, 5_000
SMALL: dict[Shape, int] = {(5, ()): 12, (7, ()): 12, (8, ()): 6, (10, ()): 3, (4, (3,)): 8, (5, (2, 3)): 3}
LARGE: dict[Shape, int] = {(30, ()): 60, (24, (3, 3, 3)): 20, (60, ()): 25}


def tasks(shape: Shape) -> str:
    mentions = sum(shape[1]) - len(shape[1])
    return f"{shape[0]} triples" + (f", {mentions} mentions" if mentions else "")


def positions(shape: Shape, count: int) -> Iterator[Position]:
    """The opening positions of random IGs in which no triple is settled before the first answer."""
    rng = random.Random(0)
    while count:
        inference = inference_of(random_ig(rng, *shape))
        if not inference.labels and (clauses := live_clauses(inference, KEY)):
            count -= 1
            yield Position(inference, KEY, CostMeter(inference.plan.costs), NONE, clauses)


def searched(position: Position, rollouts: int, state=None) -> Tree:
    tree = Tree(position, state or position.root, rollouts, seed=0)
    tree.grow(rollouts)
    return tree


def speed(shape: Shape, count: int) -> int:
    """Rollouts a second of processor time. Every search starts from an empty tree, and pays for making it."""
    problems = list(positions(shape, count))
    started = time.process_time()
    rollouts = sum(searched(position, PER_REPLY).rollouts for position in problems)
    rate = round(rollouts / (time.process_time() - started))
    print(f"  {tasks(shape):26}{rate:12,}")
    return rate


def regret() -> float:
    print("Expected cost over the exact optimum, on IGs where a random order costs at least 2% more")
    print(f"  {'':26}{'IGs':>5}{'random':>9}{'greedy':>9}{QUICK_ROLLOUTS:9,}{PER_REPLY:9,} rollouts")
    rng, every = random.Random(0), []

    def show(name: str, rows: list[list[float]]) -> None:
        print(f"  {name:26}{len(rows):5}", *(f"{fmean(column):8.2%}" for column in zip(*rows, strict=True)), flush=True)

    for shape, count in SMALL.items():
        rows: list[list[float]] = []
        while len(rows) < count:
            orders = Orders(random_ig(rng, *shape))
            if not orders.worlds:
                continue
            best, at_random = orders.optimum(), orders.random_order()
            if best and at_random >= 1.02 * best:
                costs = [at_random, *(orders.cost(choose, rollouts) for rollouts in (0, QUICK_ROLLOUTS, PER_REPLY))]
                rows.append([cost / best - 1 for cost in costs])
        show(tasks(shape), rows)
        every += rows
    show("all", every)
    return fmean(row[-1] for row in every)


def large() -> None:
    print("Seconds an IG where no optimum is known; ± is the standard error of the difference from greedy")
    print(f"  {'':26}{'IGs':>5}{'greedy':>9}{'random':>14}{QUICK_ROLLOUTS:14,}{LONG:14,} rollouts")
    for shape, count in LARGE.items():
        rng = random.Random(0)
        cases = [random_case(rng, *shape) for _ in range(count)]
        greedy = [annotate(*case, choose)[1].seconds for case in cases]
        cells = []
        for chooser, rollouts in ((choose_at_random, 0), (choose, QUICK_ROLLOUTS), (choose, LONG)):
            costs = [annotate(*case, chooser, rollouts)[1].seconds for case in cases]
            error = stdev(cost - base for cost, base in zip(costs, greedy, strict=True)) / count**0.5
            cells.append(f"{fmean(costs):7.1f} ± {error:3.1f}")
        print(f"  {tasks(shape):26}{count:5}{fmean(greedy):9.1f}", *cells, flush=True)


def splitting() -> None:
    """The loss of a choice is read from a tree that was grown until it was solved."""
    print("Seconds lost in the choice after a reply (9 triples), by how the rollouts were split between the replies")
    print(f"  {'rollouts':>8}{'by probability':>16}{'evenly':>9}")
    losses = {total: ([], []) for total in (100, 400, 1600)}
    for position in positions((9, ()), 400):
        branches = replies(position, searched(position, QUICK_ROLLOUTS).best())
        exact = [{task: cost for task, cost, _ in searched(position, 10**5, state).costs()} for *_, state in branches]
        for total, (weighted, even) in losses.items():
            for found, shares in ((weighted, [b[1] for b in branches]), (even, [1 / len(branches)] * len(branches))):
                loss = 0.0
                for (_, chance, state), costs, share in zip(branches, exact, shares, strict=True):
                    if costs:
                        task = searched(position, round(total * share), state).best()
                        loss += chance * (costs[task] - min(costs.values()))
                found.append(loss)
    for total, (weighted, even) in losses.items():
        print(f"  {total:8,}{fmean(weighted):16.4f}{fmean(even):9.4f}")


async def speculation(annotators: int, think: float = 0.5, seconds: float = 5.0) -> None:
    """Each annotator works through IGs of 12 triples in an audit of their own, while a timer watches the loop."""
    speculator, waits, lags = Speculator(), [], []
    await speculator.warm_up()
    end = time.perf_counter() + seconds

    async def work(name: str) -> None:
        rng, key = random.Random(name), DrawKey("triples", 0)
        while time.perf_counter() < end:
            ig, world = random_case(rng, 12)
            inference = inference_of(ig)
            meter = CostMeter(inference.plan.costs)
            speculator.prepare(name, inference, key, meter)
            await asyncio.sleep(rng.uniform(0.5, 1.5) * think)
            while time.perf_counter() < end:
                started = time.perf_counter()
                if not (question := speculator.choose(name, inference, key, meter, name)):
                    break
                speculator.begin(name, inference, key, meter, name, question)
                waits.append(time.perf_counter() - started)
                await asyncio.sleep(rng.uniform(0.5, 1.5) * think)
                reply = world.reply(question)
                speculator.answered(name, name, reply)
                meter.charge(question, reply, name)
                inference.decide(question, reply)

    async def watch() -> None:
        await asyncio.sleep(think / 2)
        while (asleep := time.perf_counter()) < end:
            await asyncio.sleep(0.001)
            lags.append(time.perf_counter() - asleep - 0.001)

    names = [str(number) for number in range(annotators)]
    await asyncio.gather(watch(), *map(work, names))
    await speculator.close()
    lag = 1000 * quantiles(lags, n=100, method="inclusive")[-1]
    if not annotators:
        print(f"  {'none':>10}{lag:64.2f}{1000 * max(lags):13.2f}")
        return
    spent = sum(map(speculator.drain, names), MachineTime())
    wait = 1000 * quantiles(waits, n=100, method="inclusive")[-1]
    print(
        f"  {annotators:10}{spent.hits / (spent.hits + spent.misses):8.0%}{spent.rollouts // len(waits):17,}"
        f"{spent.overlapped_s / spent.machine_s:12.0%}{wait:14.2f}{lag:13.2f}{1000 * max(lags):13.2f}"
    )


def main() -> None:
    compile_kernels()
    print("Rollouts a second on one core")
    rates = {"rollouts_per_s": speed((30, ()), 20), "rollouts_per_s_mentions": speed((24, (3, 3, 3)), 20)}
    for shape, count in (((60, ()), 20), ((7, ()), 1000), ((7, (3, 3)), 100)):
        speed(shape, count)
    excess = regret()
    large()
    splitting()
    print("Speculation on one thread, with half a second to read each task")
    print("  annotators    hits  rollouts a task  overlapped  p99 wait, ms  p99 lag, ms  max lag, ms")
    for annotators in (0, 1, 20, 200):
        asyncio.run(speculation(annotators))
    print(json.dumps({**rates, "regret": round(excess, 5)}))


if __name__ == "__main__":
    main()
