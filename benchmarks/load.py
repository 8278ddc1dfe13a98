"""200 annotators over 20 audits, and 1,000 WebSocket watchers, against the embedded and the scaled set-up.

Rules join the twelve triples of each subject of the generated graph. Half of the audits use the default design, which
draws mostly single triples and so sends the most messages. Half draw whole subjects, which gives the search work. Half
of each audit's annotators are trusted, and half are a crowd whose answers need votes.

The last line is for the scaled set-up. `--only scaled --seconds 20` takes about a minute.
"""

import asyncio
import gc
import json
import random
import resource
import time
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import numpy as np
import psutil
import typer
import uvloop

from benchmarks.workforce import ANNOTATORS, Window, Workforce
from deploy.processes import Process, Service
from deploy.stack import Stack, scratch_folder
from tests.harness import ADMIN, Api, Oracle, folder_files

AUDITS = 20
DESIGNS = ("auto", "weighted")
SUBJECTS, TRIPLES_EACH = 8_000, 12
WARM_UP_SECONDS = 10
FLAT_OUT_SECONDS = 10
ENDLESS_MARGIN = 0.005
"""No audit ends during a timed run. Near its end an audit holds annotators back on purpose, so as to waste no work."""


class SetUp(StrEnum):
    EMBEDDED = "embedded"
    SCALED = "scaled"


def main(
    rate: Annotated[float, typer.Option(min=1, help="Answers offered a second.")] = 105,
    seconds: Annotated[float, typer.Option(min=1, help="Of steady load.")] = 40,
    only: SetUp | None = None,
    graph: Annotated[Path | None, typer.Option(help="A folder with gold files.", show_default="generated")] = None,
    memory: Annotated[bool, typer.Option(help="Ten minutes, in which audits end and others take their place.")] = False,
) -> None:
    files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(files, 16_384), files))
    with scratch_folder() as folder:
        if graph:
            (folder / "graph").symlink_to(graph.resolve())
        else:
            _write_graph(folder / "graph")
        for set_up in [only] if only else [SetUp.SCALED] if memory else list(SetUp):
            print(f"{set_up}:", flush=True)
            result = uvloop.run(_soak(folder, set_up, rate) if memory else _time(folder, set_up, rate, seconds))
    print(json.dumps(result))


def _write_graph(folder: Path) -> None:
    """Each subject has a source, and a tree of triples in which each implies its parent."""
    dice, triples, gold, sources = random.Random(0), ["id\tsubject\tpredicate\tobject\tsource"], ["id\tcorrect"], []
    for subject in range(SUBJECTS):
        right: list[bool] = []
        for kind in range(TRIPLES_EACH):
            right.append((kind == 0 or right[(kind - 1) // 2]) and dice.random() < 0.89)
            triples.append(f"t{subject}.{kind}\ts{subject}\tp{kind}\to{subject}\td{subject}")
            gold.append(f"t{subject}.{kind}\t{right[-1]:d}")
        text = " ".join(f"It is said that s{subject} p{kind} o{subject}." for kind in range(TRIPLES_EACH))
        sources.append(json.dumps({"id": f"d{subject}", "text": text}))
    rules = [f"certain: p{kind}(X, Y) -> p{(kind - 1) // 2}(X, Y)" for kind in range(1, TRIPLES_EACH)]
    folder.mkdir()
    files = {"triples.tsv": triples, "gold_triples.tsv": gold, "sources.jsonl": sources, "rules.txt": rules}
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines) + "\n", encoding="utf-8")


async def _time(folder: Path, set_up: SetUp, rate: float, seconds: float) -> dict[str, float]:
    async with _loaded(folder, set_up, rate, ENDLESS_MARGIN) as (force, processes):
        before = _processor_seconds(processes)
        steady, achieved = await _measure(force, force.window.gap, seconds)
        spent = _processor_seconds(processes) - before
        _, most = await _measure(force, 0, FLAT_OUT_SECONDS)
    shares = ", ".join(f"{name} {1000 * used / steady.answers:.1f}" for name, used in spent.most_common())
    print(f"  {achieved:.1f} answers/s of {rate:g} offered, and {steady.frames / seconds:,.0f} frames/s to watchers")
    print(f"  answer to next task: {_spread(steady.waits)}")
    print(f"  answer to watcher: {_spread(steady.delays)}")
    print(f"  processor ms for each answer: {1000 * spent.total() / steady.answers:.1f} ({shares})")
    print(f"  {force.ruled_draws:,} of {force.draws:,} draws had a rule instance")
    print(f"  saturates at {most:.0f} answers/s")
    return _result(force, achieved, steady)


async def _soak(folder: Path, set_up: SetUp, rate: float) -> dict[str, float]:
    async with _loaded(folder, set_up, rate, 0.05) as (force, processes):
        sizes, rates = [], []
        for minute in range(1, 11):
            rates.append((await _measure(force, force.window.gap, 60))[1])
            held = _mebibytes(processes)
            sizes.append(held.total())
            shares = ", ".join(f"{name} {size}" for name, size in held.items())
            print(f"  minute {minute}: {sizes[-1]} MiB ({shares}), {force.started} audits so far", flush=True)
    _report_faults(force)
    figures = {"answers_per_s": round(sum(rates) / len(rates), 1), "mib_at_5": sizes[4], "mib_at_10": sizes[9]}
    return figures | {"lost": force.lost}


@asynccontextmanager
async def _loaded(
    folder: Path, set_up: SetUp, rate: float, margin: float
) -> AsyncIterator[tuple[Workforce, Sequence[Process]]]:
    """A server under steady load. When the block ends, every answer has been looked for in the logs."""
    async with _serving(folder, set_up) as (url, processes), Api(url) as api, asyncio.TaskGroup() as teams:
        settings = {"graph_id": (await api.upload(folder_files(folder / "graph")))["id"], "margin": margin}
        force = Workforce(api, Oracle(folder / "graph"), settings, Window(AUDITS * ANNOTATORS / rate))
        for number in range(AUDITS):
            teams.create_task(force.team(number, DESIGNS[number % len(DESIGNS)]))
            while force.started <= number:
                await asyncio.sleep(0.02)
        gc.collect()
        gc.freeze()
        await asyncio.sleep(WARM_UP_SECONDS)
        yield force, processes
        force.working = False


@asynccontextmanager
async def _serving(folder: Path, set_up: SetUp) -> AsyncIterator[tuple[str, Sequence[Process]]]:
    async with AsyncExitStack() as undo:
        if set_up is SetUp.SCALED:
            stack = await undo.enter_async_context(Stack(folder, ADMIN))
            undo.callback(_show_errors, stack.services)
            yield stack.gateway.url, stack.processes
        else:
            server = Service(folder / "server", None, {"KGAUDIT_ADMIN_TOKEN": ADMIN, "KGAUDIT_DATA": "data"})
            undo.push_async_callback(server.stop)
            await server.start()
            undo.callback(_show_errors, [server])
            yield server.url, [server]


def _show_errors(services: Sequence[Service]) -> None:
    for service in services:
        for line in service.errors()[:3]:
            print(f"  {service.folder.name} logged: {line}")


async def _measure(force: Workforce, gap: float, seconds: float) -> tuple[Window, float]:
    """The window, and its answers a second. A wait that is still going on at its end is added to it later."""
    window = force.window = Window(gap)
    began = time.monotonic()
    await asyncio.sleep(seconds)
    force.window = Window(gap)
    return window, window.answers / (time.monotonic() - began)


def _result(force: Workforce, achieved: float, steady: Window) -> dict[str, float]:
    _report_faults(force)
    return {
        "answers_per_s": round(achieved, 1),
        "p99_ms": round(1000 * float(np.quantile(steady.waits, 0.99)), 1),
        "watcher_p50_ms": round(1000 * float(np.median(steady.delays)), 1),
        "lost": force.lost,
        "miscounted": force.miscounted,
        "rollouts": force.rollouts,
    }


def _report_faults(force: Workforce) -> None:
    print(f"  lost {force.lost}, miscounted {force.miscounted}, requests sent again {force.errors}", flush=True)


def _spread(seconds: list[float]) -> str:
    return "p50 {:.0f} ms, p99 {:.0f} ms, most {:.0f} ms".format(*1000 * np.quantile(seconds, [0.5, 0.99, 1]))


def _processor_seconds(processes: Sequence[Process]) -> Counter[str]:
    used = Counter({"load generator": time.process_time()})
    for process in processes:
        for member in process.family():
            with suppress(psutil.NoSuchProcess):
                used[_kind(process)] += sum(member.cpu_times()[:4])
    return used


def _mebibytes(processes: Sequence[Process]) -> Counter[str]:
    """Each process's own pages, without those that it shares, such as PostgreSQL's buffers and the graph's files."""
    held: Counter[str] = Counter()
    for process in processes:
        for member in process.family():
            with suppress(psutil.NoSuchProcess):
                pages = member.memory_info()
                held[_kind(process)] += (pages.rss - getattr(pages, "shared", 0)) // 2**20
    return held


def _kind(process: Process) -> str:
    return process.folder.name.partition("-")[0]


if __name__ == "__main__":
    typer.run(main)
