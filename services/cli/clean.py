"""`kgaudit clean`: the largest part of a graph that is shown to be accurate enough."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..domain.cleaning.formats import PLAIN_TABLE, check_outputs, kept_format
from ..domain.errors import UserError
from .audit import Browser, UsualPort, keep_results, serving, show_console
from .audit_options import AuditFlags
from .downloads import save
from .flags import spread
from .import_options import GraphPath, ImportFlags
from .remote import show_judge_forecast
from .serve import Data, Host
from .terminal import GATE_CODES, UNFINISHED, inert, progress_bar, user_errors

if TYPE_CHECKING:
    from ..collector.reporting.schemas import Cleaned

commands = typer.Typer()

BAR, ROWS = 30, 9


@commands.command()
@spread
def clean(
    path: GraphPath,
    output: Annotated[Path, typer.Option("--output", "-o", help="For the kept triples. Its ending sets the format.")],
    wishes: AuditFlags,
    flags: ImportFlags,
    dropped: Annotated[Path | None, typer.Option(help="For the rest, as CSV.", show_default="beside it")] = None,
    terminal: Annotated[bool, typer.Option("--terminal", help="Ask the questions here, not in a browser.")] = False,
    browser: Browser = True,
    fresh: Annotated[bool, typer.Option("--fresh", help="Start again, and reuse no earlier answers.")] = False,
    host: Host = "127.0.0.1",
    port: UsualPort = None,
    data: Data = None,
) -> None:
    """Save the largest part of a graph that is shown to reach --keep-accuracy. Run it again to resume.

    Exits with 0 when done, 3 if only triples that people checked could be kept, and 5 if it is left unfinished.
    """
    from .screens.display import describe, follow
    from .screens.questions import ask_all

    with user_errors():
        if wishes.keep_accuracy is None:
            raise UserError("Say how accurate the kept part must be, such as --keep-accuracy 0.95.")
        settings, dropped = wishes.settings(), dropped or output.with_name(f"{output.stem}.dropped.csv")
        check_outputs(flags.paths(path), output, dropped)
    with user_errors(), serving(data, host, port) as server:
        client = server.client
        with progress_bar() as progress:
            graph = server.graph(flags.paths(path), flags.options(), progress)
        assert graph.report
        format = kept_format(output.suffix, graph.report.layout)
        if graph.report.skipped:
            typer.echo(f"Skipped {graph.report.skipped:,} rows, which are not kept: `kgaudit inspect` says why.")
        forecast = partial(show_judge_forecast, client, graph.id, settings)
        started, new = server.audit(graph.id, settings, fresh, before_new=forecast)
        live = started.status != "finished"
        verb = "Started" if new else "Resuming" if live else "Found the finished"
        typer.echo(f"{verb} audit {started.id}. Answers are kept in {server.data}.\n{describe(started, False)}")
        with suppress(KeyboardInterrupt):
            if live and terminal:
                ask_all(client, started.id, started.instructions)
            elif live:
                show_console(server, f"audit={started.id}&view=annotate", browser, "Annotate at")
                follow(client.watch(started.id))
        report = client.report(started.id)
        assert report.cleaning
        typer.echo(f"\n{inert(report.summary)}")
        _print_curve(report.cleaning)
        keep_results(server, started.id)
        if report.result.status != "finished":
            typer.echo(
                "Nothing was written. Run the same command to carry on, "
                f"or add --max-answers {max(1, report.result.answers)} to take what is shown so far."
            )
            raise typer.Exit(UNFINISHED)
        (content, own), rest = client.kept(started.id, format), client.dropped(started.id)
        save(content, output)
        save(rest, dropped)
        typer.echo(f"Wrote {output}{'' if own else f' as {PLAIN_TABLE}'}. The rest, with reasons, is in {dropped}.")
        if own and graph.report.layout == "graphrag":
            typer.echo("It replaces the table of relationships. Communities and their reports must be built again.")
    raise typer.Exit(0 if report.cleaning.kept.reached else GATE_CODES["fail"])


def _print_curve(cleaned: "Cleaned") -> None:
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
