"""`kgaudit label-studio`"""

from typing import Annotated

import typer

from .remote import DEFAULT_URL, AuditId, Token, Url, connected

commands = typer.Typer()


@commands.command("label-studio")
def label_studio(
    audit_id: AuditId,
    studio_url: Annotated[str, typer.Option(envvar="LABEL_STUDIO_URL", help="Label Studio's address.")],
    studio_token: Annotated[
        str, typer.Option(envvar="LABEL_STUDIO_API_KEY", help="A personal or legacy token. Safer in the environment.")
    ],
    project: Annotated[int | None, typer.Option(help="An empty project's number. Default: a new project.")] = None,
    trusted: Annotated[bool, typer.Option("--trusted", help="Its answers need no second vote.")] = False,
    name: Annotated[str | None, typer.Option(help="Needed for an audit's second project.")] = None,
    queue: Annotated[int, typer.Option(help="How many unanswered tasks to keep there.")] = 10,
    poll_seconds: Annotated[float, typer.Option(help="How often to look for answers.")] = 5,
    webhooks: Annotated[bool, typer.Option(help="Have Label Studio announce answers, besides polling.")] = True,
    callback_url: Annotated[
        str | None, typer.Option(help="The server's address as Label Studio reaches it. Default: --url.")
    ] = None,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Connect an audit to a Label Studio project. Prints the project's address; the server does the rest."""
    from ..helper.platforms.schemas import ChannelView

    studio = {
        "url": studio_url,
        "token": studio_token,
        "project": project,
        "queue": queue,
        "poll_seconds": poll_seconds,
    }
    with connected(url, token) as client:
        studio["callback_url"] = (callback_url or client.url) if webhooks else None
        body = {"audit_id": audit_id, "name": name, "trusted": trusted, "label_studio": studio}
        linked = client.call(ChannelView, "POST", "/v1/channels", json=body).label_studio
    assert linked
    typer.echo(linked.url)
    if webhooks and not linked.webhooks:
        typer.echo("Label Studio will not call this server's address, so answers are found by polling.", err=True)
    if not trusted:
        typer.echo("Answers are confirmed by someone else, so it takes two people or more, or --trusted.", err=True)
