"""`kgaudit clean`: the largest part of a graph that is shown to be accurate enough."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..domain.cleaning.formats import PLAIN_TABLE, check_outputs, kept_format
from ..domain.errors import UserError
from .audit_options import TRIPLES_ONLY, AuditFlags
from .downloads import save
from .flags import only, spread
from .import_options import GraphPath, ImportFlags
from .remote import show_judge_forecast
from .session import SessionFlags, session
from .terminal import GATE_CODES, UNFINISHED, inert, progress_bar, user_errors

if TYPE_CHECKING:
    from ..collector.reporting.schemas import Report

commands = typer.Typer()

BAR, ROWS = 30, 9


@commands.command()
@spread
def clean(
    path: GraphPath,
    output: Annotated[Path, typer.Option("--output", "-o", help="For the kept triples. Its ending sets the format.")],
    wishes: Annotated[AuditFlags, only("keep_accuracy", *TRIPLES_ONLY)],
    flags: ImportFlags,
    how: SessionFlags,
) -> None:
    """Save the largest part of a graph that is shown to be accurate enough.

    The rest goes beside it, with reasons, in NAME.dropped.csv. Run it again to resume.

    Exits with 0 when done, 3 if only triples that people checked could be kept, and 5 if it is left unfinished.
    """
    with user_errors():
        if wishes.keep_accuracy is None:
            raise UserError("Say how accurate the kept part must be, such as --keep-accuracy 0.95.")
        settings, dropped = wishes.settings(), output.with_name(f"{output.stem}.dropped.csv")
        check_outputs(flags.paths(path), output, dropped)
    with session(how) as running:
        server, client = running.server, running.server.client
        with progress_bar() as progress:
            graph = server.graph(flags.paths(path), flags.options(), progress)
        assert graph.report
        format = kept_format(output.suffix, graph.report.layout)
        if graph.report.skipped:
            typer.echo(f"Skipped {graph.report.skipped:,} rows, which are not kept: `kgaudit inspect` says why.")
        forecast = partial(show_judge_forecast, client, graph.id, settings)
        started, new = server.audit(graph.id, settings, how.fresh, before_new=forecast)
        report = running.conduct(started, new, show=_print_findings)
        finished = report.result.status == "finished"
        if not finished:
            answers = max(1, report.result.answers)
            typer.echo(f"Nothing was written. To take what is shown so far, add --max-answers {answers}.")
        else:
            (content, own), rest = client.kept(started.id, format), client.dropped(started.id)
            save(content, output)
            save(rest, dropped)
            form = "" if own else f" as {PLAIN_TABLE}"
            typer.echo(f"Wrote {output}{form}. The rest, with reasons, is in {dropped}.")
            if own and graph.report.layout == "graphrag":
                typer.echo("It replaces the table of relationships. Build the communities and their reports again.")
    if not finished:
        raise typer.Exit(UNFINISHED)
    assert report.cleaning
    raise typer.Exit(0 if report.cleaning.kept.reached else GATE_CODES["fail"])


def _print_findings(report: "Report") -> None:
    typer.echo(f"\n{inert(report.summary)}")
    cleaned = report.cleaning
    assert cleaned
    if not (curve := cleaned.curve):
        return
    kept = cleaned.kept
    wanted = [kept.share, *((row + 1) / (ROWS + 1) for row in range(ROWS + 1))]
    nearest = [min(curve, key=lambda point: abs(point.share - share)) for share in wanted]
    typer.echo(f"\n Kept  Accuracy, estimated (the target is {100 * kept.target:g}%)")
    for point in sorted(set(nearest), key=lambda point: point.share):
        bar = "█" * round(BAR * point.accuracy)
        mark = "  ← the cut" if kept.cut and point == nearest[0] else ""
        typer.echo(f"{point.share:5.0%}  {bar:{BAR}} {point.accuracy:4.0%} ({point.low:.0%} to {point.high:.0%}){mark}")
