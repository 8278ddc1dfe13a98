"""What `audit`, `compare` and `clean` share: their own server, the answering, and the results that they leave."""

import sys
import time
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .downloads import REPORTS, format_named, save
from .flags import option
from .panels import CONSOLE
from .serve import DATA_HELP, HOST_HELP, load_settings
from .terminal import UNFINISHED, user_errors

if TYPE_CHECKING:
    from ..client import Download
    from ..collector.reporting.schemas import Report
    from ..collector.schemas import EstimateView
    from ..sampler.schemas import AuditView
    from ..server.embedded import Embedded

LINGER_SECONDS = 3
"""So that annotators' pages hear of the end before the server goes."""

_WAYS_ON: dict[str | None, str] = {
    "margin": "A smaller --margin would carry it on. ",
    "budget": "A larger budget would carry it on. ",
}
_WAITING = (
    "Waiting for a person to answer there. With no one at hand, --judge MODEL --unattended gives a model's opinion."
)

_JSON = "Print the report as JSON, and all else to standard error."

Browser = Annotated[bool, option(CONSOLE, "Open the console in a browser.", default=True)]


@dataclass(frozen=True)
class SessionFlags:
    terminal: Annotated[bool, option(None, "Ask the questions here, not in a browser.", "--terminal")] = False
    fresh: Annotated[bool, option(None, "Start a new audit, and reuse no earlier answers.", "--fresh")] = False
    report: Annotated[Path | None, option(None, "Also save the report here (.html or .json).")] = None
    as_json: Annotated[bool, option(None, _JSON, "--json")] = False
    browser: Browser = True
    host: Annotated[str, option(CONSOLE, HOST_HELP, default=True)] = "127.0.0.1"
    port: Annotated[int | None, option(CONSOLE, "By default 8000, or any free one.", min=0, max=65535)] = None
    data: Annotated[Path | None, option(CONSOLE, DATA_HELP, default="kgaudit-data")] = None


class Session:
    """One run of a command that asks questions."""

    def __init__(self, server: "Embedded", flags: SessionFlags) -> None:
        self.server = server
        self.flags = flags
        self.report: Report | None = None
        self.console_in_use = False

    def conduct(
        self,
        started: "AuditView",
        new: bool,
        baseline_asked: bool = False,
        show: "Callable[[Report], None] | None" = None,
    ) -> "Report":
        """Have the audit answered, then print and save its results. `show` replaces the usual findings."""
        from .screens.display import describe, exit_code, print_findings

        client, live = self.server.client, started.status != "finished"
        verb = "Started" if new else "Resuming" if live else "Found the finished"
        typer.echo(f"\n{verb} audit {started.id}. Answers are kept in {self.server.data}.")
        typer.echo(describe(started, baseline_asked))
        if live:
            with suppress(KeyboardInterrupt):
                self._have_answered(started)
        report = self.report = client.report(started.id)
        (show or print_findings)(report)
        save_results(self.server, started.id)
        if file := self.flags.report:
            save(client.download(started.id, format_named(file, REPORTS)), file)
        if report.result.stopped_by == "unattended":
            typer.echo(_after_opinion(report.result))
        elif exit_code(report.result) == UNFINISHED:
            typer.echo("Run the same command to carry on.")
        elif not live:
            typer.echo(f"{_WAYS_ON.get(report.result.stopped_by, '')}Pass --fresh to start again.")
        else:
            self.console_in_use = not self.flags.terminal
        return report

    def _have_answered(self, audit: "AuditView") -> None:
        from .screens.display import follow
        from .screens.questions import ask_all

        client = self.server.client
        if self.flags.terminal:
            ask_all(client, audit.id, audit.instructions)
            return
        place = f"audit={audit.id}&view=annotate"
        if not audit.spec.unattended and not show_console(self.server, place, self.flags.browser, "Annotate at"):
            needs_people = audit.population.pair or audit.spec.keep_accuracy
            typer.echo("Waiting for a person to answer there." if needs_people else _WAITING)
        follow(client.watch(audit.id))


@contextmanager
def session(flags: SessionFlags) -> Iterator[Session]:
    with user_errors():
        if flags.report:
            format_named(flags.report, REPORTS)
        with (
            redirect_stdout(sys.stderr if flags.as_json else sys.stdout),
            serving(flags.data, flags.host, flags.port) as server,
        ):
            running = Session(server, flags)
            yield running
            if running.console_in_use:
                _linger()
        if flags.as_json and running.report:
            typer.echo(running.report.model_dump_json())


def _after_opinion(result: "EstimateView") -> str:
    assert result.judge
    if result.judge.state == "unreachable":
        return "Run the same command once the judge works. Its verdicts so far are kept."
    if result.judge.state == "capped":
        return "Run it again with a higher cap to carry on."
    if not result.judge.enough:
        return "Try another model, or pass --fresh to ask this one again."
    return "To have people check it, run the same command without --unattended."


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


def save_results(server: "Embedded", audit_id: str) -> None:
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
