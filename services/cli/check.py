"""`kgaudit check`: the faults that need no labels."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..domain.errors import UserError
from ..domain.scratch import scratch_folder
from .flags import spread, without
from .import_options import GraphPath, ImportFlags
from .terminal import GATE_CODES, AsJson, inert, progress_bar, user_errors

if TYPE_CHECKING:
    from ..domain.checks import CheckReport

commands = typer.Typer()

_FAIL_ON = "What fails: CHECK, CHECK=10 (more than 10), CHECK=2% (of the triples), any, default or none. Repeatable."


@commands.command()
@spread
def check(
    path: GraphPath,
    flags: Annotated[ImportFlags, without("by")],
    as_json: AsJson = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write every faulty row to this CSV file.", dir_okay=False)
    ] = None,
    fail_on: Annotated[list[str] | None, typer.Option(help=_FAIL_ON, metavar="CHECK", show_default=False)] = None,
) -> None:
    """List the faults that need no labels, with examples.

    Exits with 0 when done, and 3 if a check fails.
    """
    from ..sampler.checks.report import check_report, limits_of, rows_file
    from ..sampler.graph import Graph
    from ..sampler.importing.pipeline import import_graph

    with user_errors(), scratch_folder() as folder, progress_bar() as progress:
        limits = limits_of(fail_on or ())
        if output and output.suffix.lower() not in ("", ".csv"):
            raise UserError(f"Cannot write a {output.suffix} file. End the name in .csv.")
        if output and output.exists() and any(map(output.samefile, filter(Path.exists, flags.paths(path)))):
            raise UserError(f"{output} is the graph itself. Name another file.")
        skipped = import_graph(flags.paths(path), folder, flags.options(), progress).skipped
        progress("Checking", 0.9)
        graph = Graph.open(folder)
        report = check_report(graph, limits)
        if output:
            with output.open("wb") as file:
                file.writelines(rows_file(graph))
    if as_json:
        typer.echo(json.dumps(asdict(report) | {"skipped": skipped}, ensure_ascii=False))
    else:
        _print(report, skipped, output)
    raise typer.Exit(0 if report.passed else GATE_CODES["fail"])


def _print(report: "CheckReport", skipped: int, output: Path | None) -> None:
    typer.echo(report.summary)
    for found in report.findings:
        mark = typer.style("FAILS", "red") if found.fails else typer.style("warns", "yellow")
        typer.echo(f"\n{mark}  {typer.style(found.title, bold=True)} [{found.check}]: {found.amount}")
        typer.echo(f"       {found.explanation}")
        for example in found.examples:
            typer.echo(f"         {inert(str(example))}")
        if more := found.count - len(found.examples):
            typer.echo(f"         and {more:,} more")
    typer.echo()
    if report.nothing_found:
        typer.echo(f"Nothing found: {', '.join(report.nothing_found)}.")
    for reason in dict.fromkeys(report.not_run.values()):
        typer.echo(f"Not run: {', '.join(name for name, why in report.not_run.items() if why == reason)}. {reason}")
    if skipped:
        typer.echo(f"Rows that the import left out: {skipped:,}. `kgaudit inspect` says why.")
    if report.findings:
        typer.echo(f"Every row is in {output}." if output else "Pass -o FILE.csv for every row.")
