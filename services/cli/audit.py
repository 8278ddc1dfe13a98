"""`kgaudit audit`: the main job, from files to a report."""

import sys
import time
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..domain.errors import UserError
from .audit_options import AuditFlags
from .downloads import REPORTS, format_named, save
from .flags import spread
from .import_options import GraphPath, ImportFlags
from .label_options import LabelFlags
from .remote import show_judge_forecast
from .serve import Data, Host, load_settings
from .terminal import UNFINISHED, progress_bar, user_errors

if TYPE_CHECKING:
    from ..client import Client, Download
    from ..collector.schemas import EstimateView
    from ..sampler.schemas import AuditView, GraphView
    from ..server.embedded import Embedded

commands = typer.Typer()

LINGER_SECONDS = 3
"""So that annotators' pages hear of the end before the server goes."""

_WAYS_ON: dict[str | None, str] = {
    "margin": "A smaller --margin would carry it on. ",
    "budget": "A larger budget would carry it on. ",
}
_WAITING = (
    "Waiting for a person to answer there. With no one at hand, --judge MODEL --unattended gives a model's opinion."
)

Terminal = Annotated[bool, typer.Option("--terminal", help="Ask the questions here, not in a browser.")]
Fresh = Annotated[bool, typer.Option("--fresh", help="Start a new audit, and reuse no earlier answers.")]
ReportFile = Annotated[Path | None, typer.Option(help="Also save the report here (.html or .json).")]
Browser = Annotated[bool, typer.Option(help="Open the console in a browser.")]
UsualPort = Annotated[int | None, typer.Option(min=0, max=65535, show_default="8000, or any free one")]


@commands.command()
@spread
def audit(
    path: GraphPath,
    wishes: AuditFlags,
    known: LabelFlags,
    flags: ImportFlags,
    terminal: Terminal = False,
    browser: Browser = True,
    fresh: Fresh = False,
    report: ReportFile = None,
    host: Host = "127.0.0.1",
    port: UsualPort = None,
    data: Data = None,
) -> None:
    """Audit a graph. Run it again to resume; after an edit, the earlier answers are reused.

    Exits with 0 when done, 3 if a gate fails, 4 if it is undecided, and 5 if the audit is left unfinished.
    Unattended, the codes follow the judge's opinion: 5 if it judged too little, and 1 if it is not working.
    """
    with user_errors():
        settings, options = wishes.settings(), known.importing(flags).options()
        if report:
            format_named(report, REPORTS)
        if terminal and wishes.unattended:
            raise UserError("--unattended asks no one, so it cannot go with --terminal.")
    with user_errors(), serving(data, host, port) as server:
        client = server.client
        with progress_bar() as progress:
            graph = server.graph(flags.paths(path), options, progress)
        settings |= known.send(client, graph.id)
        earlier = next(server.answered_audits(path), None)
        wanted = settings.get("baseline", None if fresh else "last") == "last"
        differs = earlier and (earlier.graph_id != graph.id or "focus" in settings)
        heir = wanted and earlier and differs and server.can_build_on(earlier)
        baseline = earlier.id if earlier and heir else None
        started, new = server.audit(graph.id, settings, fresh, baseline, partial(_introduce, client, graph, settings))
        if new and earlier and not fresh:
            typer.echo(f"\n{_earlier_answers(server, started, earlier)}")
        code = conduct(server, started, new, terminal, browser, report, "baseline" in settings)
    raise typer.Exit(code)


def conduct(
    server: "Embedded",
    started: "AuditView",
    new: bool,
    terminal: bool,
    browser: bool,
    report: Path | None,
    baseline_asked: bool = False,
) -> int:
    """Have the audit answered, print and keep its results, and give the exit code."""
    from .screens.display import describe, exit_code, follow, print_findings
    from .screens.questions import ask_all

    client = server.client
    live = started.status != "finished"
    verb = "Started" if new else "Resuming" if live else "Found the finished"
    typer.echo(f"\n{verb} audit {started.id}. Answers are kept in {server.data}.")
    typer.echo(describe(started, baseline_asked))
    with suppress(KeyboardInterrupt):
        if live and started.spec.unattended:
            follow(client.watch(started.id))
        elif live and terminal:
            ask_all(client, started.id, started.instructions)
        elif live:
            if not show_console(server, f"audit={started.id}&view=annotate", browser, "Annotate at"):
                typer.echo("Waiting for a person to answer there." if started.population.pair else _WAITING)
            follow(client.watch(started.id))
    findings = client.report(started.id)
    print_findings(findings)
    keep_results(server, started.id)
    if report:
        save(client.download(started.id, format_named(report, REPORTS)), report)
    code = exit_code(findings.result)
    if findings.result.stopped_by == "unattended":
        typer.echo(_after_opinion(findings.result))
    elif code == UNFINISHED:
        typer.echo("Run the same command to carry on.")
    elif not live:
        typer.echo(f"{_WAYS_ON.get(findings.result.stopped_by, '')}Pass --fresh to start again.")
    elif not terminal:
        _linger()
    return code


def _introduce(client: "Client", graph: "GraphView", settings: dict[str, Any]) -> None:
    """What a user should see before a new audit starts."""
    from .inspect import print_report

    if graph.report:
        print_report(graph.report)
    show_judge_forecast(client, graph.id, settings)


def _after_opinion(result: "EstimateView") -> str:
    assert result.judge
    if result.judge.state == "unreachable":
        return "Run the same command once the judge works. Its verdicts so far are kept."
    if result.judge.state == "capped":
        return "Run it again with a higher cap to carry on."
    if not result.judge.enough:
        return "Try another model, or pass --fresh to ask this one again."
    return "To have people check it, run the same command without --unattended."


def _earlier_answers(server: "Embedded", started: "AuditView", earlier: "AuditView") -> str:
    """A new audit never leaves the answers of the last one behind in silence."""
    if not server.can_build_on(earlier):
        return f"Audit {earlier.id} cannot be carried on: files of its graph are missing from {server.data}."
    if started.spec.focus and started.baseline == earlier.id:
        return f"This audits one group alone. Audit {earlier.id} keeps its result, and its answers are reused."
    if earlier.graph_id == started.graph_id:
        reuse = "" if started.baseline else f" Pass --baseline {earlier.id} to reuse its answers."
        return f"Audit {earlier.id} has other settings, so this is a new one.{reuse}"
    reuse = " Its answers are reused wherever they still apply; pass --fresh to start without them."
    return f"The graph has changed since audit {earlier.id}.{reuse if started.baseline == earlier.id else ''}"


@contextmanager
def serving(data: Path | None, host: str, port: int | None) -> Iterator["Embedded"]:
    from ..common.logs import configure_logs
    from ..server.embedded import embedded
    from ..server.running import PortTaken

    settings = load_settings(data)
    configure_logs("error")
    with ExitStack() as stack:
        try:
            server = stack.enter_context(embedded(settings, host, 8000 if port is None else port))
        except PortTaken:
            if port is not None:
                raise
            server = stack.enter_context(embedded(settings, host))
        yield server


def show_console(server: "Embedded", place: str, browser: bool, lead: str) -> bool:
    """Print the console's address, and say whether a browser opened it."""
    url = server.client.url
    if load_settings(None).admin_token:  # as in CI, where others read the log
        typer.echo(f"{lead} {url}/#{place} (sign in with KGAUDIT_ADMIN_TOKEN)\n")
    else:
        typer.echo(f"{lead} {url}/#token={server.token}&{place}")
        typer.echo("That link is the owner's. Invite others from the dashboard.\n")
    return browser and sys.stdout.isatty() and webbrowser.open(url + server.sign_in_links.issue(place))


def keep_results(server: "Embedded", audit_id: str) -> None:
    folder = server.data / "results" / audit_id
    folder.mkdir(parents=True, exist_ok=True)
    files: tuple[Download, ...] = ("report.html", "report.json", "labels.csv", "export.json")
    for name in files:
        save(server.client.download(audit_id, name), folder / name)
    typer.echo(f"\nThe full report is {folder / 'report.html'}, with the labels and the export beside it.")
    if "duplicates" in server.client.estimate(audit_id).margins:
        save(server.client.download(audit_id, "merges.csv"), folder / "merges.csv")
        typer.echo(f"The entities to merge are in {folder / 'merges.csv'}.")


def _linger() -> None:
    with suppress(KeyboardInterrupt, EOFError):
        if sys.stdin.isatty() and sys.stdout.isatty():
            input("The console is still open. Press Enter to close it. ")
        else:
            time.sleep(LINGER_SECONDS)
