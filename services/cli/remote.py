"""Commands for a server that runs elsewhere."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..domain.errors import UserError
from .audit_options import AuditFlags
from .downloads import EXPORTS, MERGES, REPORTS, format_named, save
from .flags import spread
from .import_options import GraphPath, ImportFlags
from .label_options import LabelFlags
from .terminal import AsJson, inert, progress_bar, user_errors

if TYPE_CHECKING:
    from ..client import Client

commands = typer.Typer()

DEFAULT_URL = "http://127.0.0.1:8000"
Url = Annotated[str, typer.Option(envvar="KGAUDIT_URL", help="The server's address.")]
Token = Annotated[
    str | None, typer.Option(envvar=["KGAUDIT_TOKEN", "KGAUDIT_ADMIN_TOKEN"], help="Safer set in the environment.")
]
AuditId = Annotated[str, typer.Argument(metavar="AUDIT", help="Its id, as `kgaudit list` shows it.")]
Output = Annotated[Path | None, typer.Option("--output", "-o", help="Default: standard output.", dir_okay=False)]


class ExportFormat(StrEnum):
    JSON = "json"
    CSV = "csv"
    JSONL = "jsonl"
    XLSX = "xlsx"


@contextmanager
def connected(url: str, token: str | None) -> Iterator["Client"]:
    from ..client import Client

    with user_errors():
        if not token:
            raise UserError("Give a token: set KGAUDIT_TOKEN, or pass --token.")
        with Client(url, token) as client:
            yield client


def show_judge_forecast(client: "Client", graph_id: str, settings: dict[str, Any], err: bool = False) -> None:
    """Before any text is sent. An earlier audit can only lessen the cost, so it is left out."""
    from ..domain.plans import JudgeSpec
    from .screens.judge import forecast_line

    if "judge" in settings and (forecast := client.forecast(graph_id, **settings | {"baseline": None}).judge):
        typer.echo(inert(forecast_line(JudgeSpec(**settings["judge"]), forecast)), err=err)


@commands.command()
@spread
def start(
    path: GraphPath,
    audit: AuditFlags,
    known: LabelFlags,
    flags: ImportFlags,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Upload a graph and start an audit of it. Prints the audit's id."""
    from .screens.display import describe

    with connected(url, token) as client:
        settings = audit.settings()
        with progress_bar() as progress:
            graph = client.upload(*flags.paths(path), options=known.importing(flags).options(), progress=progress)
        if graph.report and graph.report.skipped:
            typer.echo(f"Skipped {graph.report.skipped:,} rows: `kgaudit inspect` says why.", err=True)
        settings |= known.send(client, graph.id)
        show_judge_forecast(client, graph.id, settings, err=True)
        started = client.start_audit(graph.id, **settings)
    typer.echo(describe(started, "baseline" in settings), err=True)
    typer.echo(started.id)


@commands.command("list")
def list_audits(url: Url = DEFAULT_URL, token: Token = None, as_json: AsJson = False) -> None:
    """List the audits, newest first."""
    with connected(url, token) as client:
        audits = client.audits()
    if as_json:
        typer.echo(f"[{','.join(audit.model_dump_json() for audit in audits)}]")
        return
    for audit in audits:
        name = inert(audit.name) + (" (only a model's opinion)" if audit.spec.unattended else "")
        typer.echo(f"{audit.id}  {audit.created_at.astimezone():%Y-%m-%d %H:%M}  {audit.status:9}  {name}")


@commands.command()
def watch(audit_id: AuditId, url: Url = DEFAULT_URL, token: Token = None, as_json: AsJson = False) -> None:
    """Follow an audit to its end. The exit code carries a gate's decision."""
    from .screens.display import exit_code, follow, print_findings

    with connected(url, token) as client:
        if as_json:
            for estimate in client.watch(audit_id):
                typer.echo(estimate.model_dump_json())
        else:
            estimate = follow(client.watch(audit_id))
            print_findings(client.report(audit_id))
    raise typer.Exit(exit_code(estimate))


@commands.command()
def invite(
    audit_id: AuditId,
    name: Annotated[str, typer.Argument(help="The annotator's name.")],
    trusted: Annotated[bool, typer.Option("--trusted", help="Their answers need no second vote.")] = False,
    viewer: Annotated[bool, typer.Option("--viewer", help="A read-only link to the dashboard instead.")] = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Print a link that lets one person annotate one audit."""
    with connected(url, token) as client:
        typer.echo(client.url + client.invite(audit_id, name, "viewer" if viewer else "annotator", trusted).link)


@commands.command()
def report(
    audit_id: AuditId, output: Output = None, as_json: AsJson = False, url: Url = DEFAULT_URL, token: Token = None
) -> None:
    """Print an audit's findings, or save its report as HTML or JSON."""
    from .screens.display import print_findings

    with connected(url, token) as client:
        if output or as_json:
            save(client.download(audit_id, format_named(output, REPORTS, "json" if as_json else None)), output)
        else:
            print_findings(client.report(audit_id))


@commands.command()
def export(
    audit_id: AuditId,
    output: Output = None,
    format: Annotated[ExportFormat | None, typer.Option(help="Default: by the output's name, else json.")] = None,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Save the labels (csv, xlsx, jsonl), or the draws and answers that `verify` reads (json)."""
    with connected(url, token) as client:
        save(client.download(audit_id, format_named(output, EXPORTS, format)), output)


@commands.command()
def merges(audit_id: AuditId, output: Output = None, url: Url = DEFAULT_URL, token: Token = None) -> None:
    """Save the merge list of an audit of duplicates (csv or json): confirmed pairs, then likely ones."""
    with connected(url, token) as client:
        save(client.download(audit_id, format_named(output, MERGES)), output)
