"""`kgaudit simulate`: audits answered from the gold files, to see what a design costs and whether it holds."""

import json
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..domain.errors import UserError
from ..domain.scratch import scratch_folder
from .audit_options import DESIGNS, SpecFlags
from .flags import option, spread
from .import_options import ImportFlags
from .label_options import LabelFlags
from .panels import AUDIT, METHOD
from .terminal import progress_bar, user_errors

if TYPE_CHECKING:
    from ..domain.plans import Measure
    from ..simulator.trials import Summary

commands = typer.Typer()

_ablation = partial(typer.Option, rich_help_panel=METHOD)


@commands.command()
@spread
def simulate(
    folder: Annotated[Path, typer.Argument(help="A graph with gold_triples.tsv or gold_mentions.tsv.")],
    wishes: SpecFlags,
    known: LabelFlags,
    flags: ImportFlags,
    runs: Annotated[int, typer.Option(min=1, max=10**6, help="Audits for each design.")] = 200,
    seed: Annotated[int, typer.Option(help="The same seed gives the same audits.")] = 0,
    jobs: Annotated[int | None, typer.Option(min=1, max=256, help="Processes. Default: one for each core.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every run, and the summaries, as JSON.")] = False,
    design: Annotated[
        list[str] | None, option(None, f"{DESIGNS}. Repeat it to compare several.", default="auto")
    ] = None,
    judge: Annotated[
        str | None, option(None, "'recorded': the verdicts in votes_judge.tsv.", metavar="recorded")
    ] = None,
    against: Annotated[Path | None, option(AUDIT, "Compare the graph with this older one.", metavar="OTHER")] = None,
    to_margin: Annotated[bool, option(AUDIT, "With --against: do not stop at a clear winner.", "--to-margin")] = False,
    wald: Annotated[bool, _ablation("--wald", help="The papers' interval, which misses too often.")] = False,
    trust_rules: Annotated[bool, _ablation("--trust-rules", help="Let uncertain rules settle labels.")] = False,
    no_rules: Annotated[bool, _ablation("--no-rules", help="Leave the graph's rules out.")] = False,
    random_order: Annotated[bool, _ablation("--random-order", help="Ask in random order, with no search.")] = False,
    rollouts: Annotated[
        int | None, _ablation(min=0, max=10**6, help="Of the search, for each question. Default: 1000; 0 is greedy.")
    ] = None,
) -> None:
    """Run many audits with a simulated annotator, and print their coverage, bias and cost."""
    from ..domain.plans import AuditSpec, make_plan
    from ..sampler.graph import Graph
    from ..sampler.importing.pipeline import import_graph
    from ..simulator.gold import Gold
    from ..simulator.loop import ROLLOUTS
    from ..simulator.pairs import paired
    from ..simulator.trials import run_many, summarise

    with (
        user_errors(),
        scratch_folder() as scratch,
        progress_bar() as progress,
    ):
        settings = wishes.given() | {"seed": seed, "to_margin": to_margin, "judge": judge and {"model": judge}}
        if judge not in (None, "recorded"):
            raise UserError("A simulation calls no model: pass --judge recorded, to read votes_judge.tsv.")
        specs = [AuditSpec.model_validate(settings | {"design": name}) for name in dict.fromkeys(design or ["auto"])]
        flags = known.importing(flags)
        if no_rules:
            flags = _without_rules(flags, scratch / "none.rules")

        def imported(path: Path, name: str) -> Graph:
            import_graph(flags.paths(path), scratch / name, flags.options(), progress)
            return Graph.open(scratch / name)

        def gold_of(path: Path, graph: Graph, measures: "tuple[Measure, ...]") -> Gold:
            path = path if path.is_dir() else path.parent
            gold = Gold.read(path, graph, measures)
            return gold.with_recorded_judge(path, graph) if judge else gold

        graph, pair = imported(folder, "graph"), None
        if against:
            other = imported(against, "other")
            new, old = ((each, gold_of(at, each, ("triples",))) for each, at in ((graph, folder), (other, against)))
            graph = (pair := paired(new, old, scratch / "pair", specs[0].question)).graph
        plans = [replace(make_plan(spec, graph.population), wald=wald, trust_all_rules=trust_rules) for spec in specs]
        gold = pair.gold if pair else gold_of(folder, graph, tuple({each for plan in plans for each in plan.measures}))
        gold = replace(gold, given=known.read(graph, plans[0]))
        search = None if random_order else ROLLOUTS if rollouts is None else rollouts
        results = [
            run_many(graph, gold, plan, runs, search, jobs, partial(progress, plan.spec.design)) for plan in plans
        ]
        summaries = [
            summarise(done, {"difference": pair.difference} if pair else gold.accuracies(graph, plan))
            for done, plan in zip(results, plans, strict=True)
        ]
    if as_json:
        every_run = [asdict(run) for done in results for run in done]
        typer.echo(json.dumps({"runs": every_run, "summaries": [asdict(summary) for summary in summaries]}))
    else:
        _print_table(summaries, f"{runs:,} audits each, at {specs[0].confidence * 100:g}% confidence")


def _without_rules(flags: ImportFlags, scratch: Path) -> ImportFlags:
    """Naming an empty rules file keeps the folder's own from being read."""
    if flags.rules:
        raise UserError("--no-rules and --rules contradict each other.")
    scratch.write_text("# no rules\n", encoding="utf-8")
    return replace(flags, rules=scratch)


def _print_table(summaries: "list[Summary]", caption: str) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    columns = [_figures(summary) for summary in summaries]
    table = Table("", box=box.SIMPLE_HEAD)
    for summary in summaries:
        table.add_column(summary.design, justify="right")
    for name in dict.fromkeys(name for column in columns for name in column):
        table.add_row(name, *(column.get(name, "–") for column in columns))
    Console(highlight=False).print(caption, table)


def _figures(summary: "Summary") -> dict[str, str]:
    figures: dict[str, tuple[Any, str]] = {}
    for measure, score in summary.scores.items():
        figures[f"{measure}: true value"] = score.gold, "{:.2%}"
        figures[f"{measure}: coverage"] = score.coverage, "{:.1%}"
        figures[f"{measure}: bias"] = score.bias, "{:+.2%}"
        figures[f"{measure}: margin"] = score.half_width, "±{:.2%}"
    if summary.decisions:
        for decision in ("pass", "fail", "undecided"):
            figures[decision] = summary.decisions.get(decision, 0), "{:.1%}"
    figures |= {f"winner: {winner}": (share, "{:.1%}") for winner, share in summary.winners.items()}
    if summary.kept:
        figures["share kept"] = summary.kept.share, "{:.1%}"
        figures["kept: true accuracy"] = summary.kept.accuracy, "{:.1%}"
        figures["kept: under its target"] = summary.kept.missed, "{:.1%}"
    figures["human time"] = summary.cost_s, "{:,.0f} s"
    figures["answers"] = summary.answers, "{:,.1f}"
    figures["labels inferred"] = summary.inferred / max(1.0, summary.inferred + summary.answers), "{:.1%}"
    figures["machine time"] = summary.machine_s * 1000, "{:,.1f} ms"
    return {name: "–" if value is None else form.format(value) for name, (value, form) in figures.items()}
