"""`kgaudit workbook`"""

from itertools import chain, takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..domain.errors import UserError
from .downloads import save
from .remote import DEFAULT_URL, AuditId, Token, Url, connected
from .terminal import TROUBLE, inert

if TYPE_CHECKING:
    from ..client import Client

commands = typer.Typer()
workbook = typer.Typer(help="Have an expert answer in a spreadsheet.", no_args_is_help=True)
commands.add_typer(workbook, name="workbook")

Annotator = Annotated[str | None, typer.Option(help="The expert's name. Needed if several have workbooks.")]


@workbook.command("out")
def hand_out(
    audit_id: AuditId,
    output: Annotated[Path, typer.Option("--output", "-o", help="A new .xlsx file.", dir_okay=False)],
    annotator: Annotator = None,
    max_rows: Annotated[int | None, typer.Option(help="Default: what the audit will probably need.")] = None,
    days: Annotated[float | None, typer.Option(help="How long its tasks are kept from others. Default: 7.")] = None,
    wait: Annotated[bool, typer.Option(help="Let the audit's judge get ahead first, for fewer rows.")] = True,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Save a workbook of tasks, with a verdict to choose on each row."""
    with connected(url, token) as client:
        if output.suffix.lower() != ".xlsx":
            raise UserError("A workbook's name must end in .xlsx.")
        if output.exists():
            raise UserError(f"{output} already exists, and may hold someone's answers. Choose another name.")
        if wait:
            _let_judge_get_ahead(client, audit_id)
        made = client.workbook(audit_id, annotator, max_rows, days)
        save(made.content, output)
    typer.echo(f"Saved {made.rows:,} tasks. When they are answered: kgaudit workbook back {audit_id} {output}")


def _let_judge_get_ahead(client: "Client", audit_id: str) -> None:
    """A workbook's tasks are all drawn at once, so only the verdicts given by then can steer them."""
    from .screens.display import follow

    now = client.estimate(audit_id)
    if now.awaits_judge:
        typer.echo("Letting the judge get ahead, so that the workbook needs fewer rows. --no-wait skips this.")
        follow(chain([now], takewhile(lambda estimate: estimate.awaits_judge, client.watch(audit_id))))


@workbook.command("back")
def take_back(
    audit_id: AuditId,
    file: Annotated[Path, typer.Argument(help="As Excel, OpenDocument or CSV.", exists=True, dir_okay=False)],
    annotator: Annotated[str | None, typer.Option(help="Who answered. Default: whoever it was made for.")] = None,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Store a workbook's answers. Safe to run again. Exits with 1 if a row could not be used."""
    from .screens.display import print_findings

    with connected(url, token) as client:
        receipt = client.return_workbook(audit_id, file, annotator)
        typer.echo(
            f"{receipt.stored:,} new answers, {receipt.changed:,} changed, {receipt.unchanged:,} already stored, "
            f"{receipt.blank:,} rows blank."
        )
        for rejected in receipt.rejected:
            typer.echo(f"Row {rejected.row} was not used. {inert(rejected.error)}", err=True)
        if receipt.status == "finished":
            print_findings(client.report(audit_id))
        else:
            typer.echo(f"The audit needs more answers. For the next workbook: kgaudit workbook out {audit_id} -o FILE")
    raise typer.Exit(TROUBLE if receipt.rejected else 0)


@workbook.command()
def cancel(audit_id: AuditId, annotator: Annotator = None, url: Url = DEFAULT_URL, token: Token = None) -> None:
    """Give a workbook's tasks to others. If it comes back after all, its answers still count."""
    with connected(url, token) as client:
        client.cancel_workbook(audit_id, annotator)
