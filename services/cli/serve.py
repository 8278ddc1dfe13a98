"""`kgaudit serve`."""

import gc
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .terminal import user_errors

if TYPE_CHECKING:
    from ..common.settings import Settings

commands = typer.Typer()

HOST_HELP = "The address to listen on. The default lets no other machine in."
DATA_HELP = "The folder for graphs and answers."

Host = Annotated[str, typer.Option(help=HOST_HELP)]
Port = Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")]
Data = Annotated[Path | None, typer.Option(help=DATA_HELP, show_default="kgaudit-data")]


class Service(StrEnum):
    SAMPLER = "sampler"
    HELPER = "helper"
    COLLECTOR = "collector"


def load_settings(data: Path | None) -> "Settings":
    from ..common.settings import Settings

    return Settings(data=data) if data else Settings()


@commands.command()
def serve(
    service: Annotated[Service | None, typer.Argument(help="Default: all three, in one process.")] = None,
    host: Host = "127.0.0.1",
    port: Port = 8000,
    data: Data = None,
) -> None:
    """Run the API and the console."""
    from ..common.logs import configure_logs
    from ..server.app import PARTS
    from ..server.running import interruption, run_loop, running

    async def run(settings: "Settings") -> None:
        names = [name for name in PARTS if service in (None, name)]
        async with running(settings, names, host, port) as server:
            stop = interruption()
            typer.echo(f"kgaudit is serving at {server.url}")
            if server.new_admin_token:
                typer.echo(f"Admin token, shown this once: {server.new_admin_token}")
            gc.freeze()  # a full collection stalls every request, so make it short and rare
            gc.set_threshold(5_000, 10, 50)
            await stop.wait()

    with user_errors():
        settings = load_settings(data)
        configure_logs(settings.log_level)
        run_loop(run(settings))
