"""`kgaudit demo`: the example graph, audited through the real services by a simulated annotator."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from statistics import fmean
from threading import Event
from typing import TYPE_CHECKING, Any

import typer

from ..domain.scratch import scratch_folder
from .session import Browser, serving, show_console
from .terminal import progress_bar, user_errors

if TYPE_CHECKING:
    from ..client import Client
    from ..sampler.graph import Graph
    from ..simulator.gold import Gold

commands = typer.Typer()

SEED = 1
COMPARED_RUNS = 100
PACE = 0.04
"""Seconds an answer, so that a person can watch."""
CONSOLE_SECONDS = 120


@commands.command()
def demo(browser: Browser = True) -> None:
    """Watch a simulated annotator audit the example graph.

    A few lines that match words stand in for a model as its judge.
    """
    from .. import example
    from ..domain.plans import AuditSpec, make_plan
    from ..domain.wording import percent
    from ..example import stand_in
    from ..sampler.importing.options import ImportOptions
    from ..simulator.gold import Gold
    from .screens.display import console, follow, print_findings

    typer.echo("Starting the sampler, the helper and the collector. The first start compiles their kernels.")
    with (
        user_errors(),
        scratch_folder() as data,
        serving(data, "127.0.0.1", None) as server,
    ):
        client = server.client
        with progress_bar() as progress:
            graph_id = server.graph([example.FOLDER], ImportOptions(), progress).id
        graph = server.opened(graph_id)
        gold = Gold.read(example.FOLDER, graph, ("triples", "linking"))
        server.add_judge(stand_in.NAME, stand_in.judge)
        typer.echo("The judge is no language model, but a few lines that match words in the passage. It sees no label.")
        audit = client.start_audit(graph_id, name="the example graph", seed=SEED, judge={"model": stand_in.NAME})
        watched = show_console(server, f"audit={audit.id}", browser, "The console is at")
        with ThreadPoolExecutor(1) as annotator:
            stop = Event()
            work = annotator.submit(_annotate, client, audit.id, graph, gold, PACE * console.is_terminal, stop)
            try:
                follow(client.watch(audit.id))
            finally:
                stop.set()
            work.result()
        print_findings(client.report(audit.id))
        truth = gold.accuracies(graph, make_plan(AuditSpec(), graph.population))
        known = " and ".join(f"{percent(value)} for {measure}" for measure, value in truth.items() if value)
        typer.echo(f"\nThe truth, which only the simulated annotator knew, is {known}.")
        _compare(graph, gold)
        typer.echo("\nNow yours: kgaudit audit PATH --judge MODEL")
        if watched:
            typer.echo(f"The console stays open for {CONSOLE_SECONDS} s. Ctrl-C closes it.")
            with suppress(KeyboardInterrupt):
                time.sleep(CONSOLE_SECONDS)


def _annotate(client: "Client", audit_id: str, graph: "Graph", gold: "Gold", pace: float, stop: Event) -> None:
    from ..simulator.gold import VERDICTS

    verdicts = dict(zip(graph.triple_ids(), gold.verdicts, strict=True))
    things = dict(zip(graph.mention_ids(), gold.things, strict=True))
    replies: dict[str, Callable[[Any], Any]] = {
        "triple": lambda task: VERDICTS[verdicts[task.triple.id]],
        "mention": lambda task: next((c for c in task.candidates if things[c.id] == things[task.mention.id]), None),
    }
    try:
        for task in client.tasks(audit_id, "simulated"):
            if stop.wait(pace):
                return
            client.answer(task, replies[task.kind](task), "simulated")
    except Exception:
        client.steer(audit_id, "cancel")  # or the watcher would wait for ever
        raise


def _compare(graph: "Graph", gold: "Gold") -> None:
    """One audit is luck, so the savings are means over many."""
    from dataclasses import replace

    from ..domain.plans import AuditSpec, JudgeSpec, make_plan
    from ..example import stand_in
    from ..simulator.loop import ROLLOUTS
    from ..simulator.trials import run_many

    plan = make_plan(AuditSpec(measure="triples", seed=SEED), graph.population)
    judged = make_plan(plan.spec.model_copy(update={"judge": JudgeSpec(model=stand_in.NAME)}), graph.population)
    cards = map(graph.triple_card, range(graph.population.triples))
    gold = replace(gold, votes=[stand_in.judge(card).probability for card in cards])
    ways = {
        "plain random sampling": (replace(plan, spec=AuditSpec(design="srs")), None),
        "kgaudit, with rules asked in random order": (plan, None),
        "kgaudit, with rules and search": (plan, ROLLOUTS),
        "kgaudit, with those and the stand-in judge": (judged, ROLLOUTS),
    }
    typer.echo(f"\nTriple accuracy to ±5%, as the mean of {COMPARED_RUNS} simulated audits:")
    for way, (planned, rollouts) in ways.items():
        runs = run_many(graph, gold, planned, COMPARED_RUNS, rollouts, jobs=1)
        answers, inferred = fmean(run.answers for run in runs), fmean(run.inferred for run in runs)
        typer.echo(f"  {way:43}{answers:4.0f} answers, {inferred:3.0f} more saved by inference")
