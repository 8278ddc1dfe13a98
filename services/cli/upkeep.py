"""`kgaudit migrate`, `kgaudit backup` and `kgaudit restore`."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..domain.errors import UserError
from .serve import Data, load_settings
from .terminal import TROUBLE, user_errors

if TYPE_CHECKING:
    from ..server.backup import Manifest

commands = typer.Typer()


@commands.command()
def migrate(data: Data = None) -> None:
    """Bring the database up to this release's schema, as `serve` does when it starts."""
    import asyncio

    from ..common.logs import configure_logs
    from ..server.running import migrate_only

    with user_errors():
        settings = load_settings(data)
        configure_logs(settings.log_level)
        before, after = asyncio.run(migrate_only(settings))
    typer.echo(f"The database is {'already' if before == after else 'now'} at schema {after}.")


@commands.command()
def backup(
    file: Annotated[Path, typer.Argument(dir_okay=False, help="The zip file to write.")],
    data: Data = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
) -> None:
    """Write every graph, audit, answer and token to one file. The server may keep running.

    Exits with 1 if files of a graph are missing. The backup then holds everything else.
    """
    import asyncio

    from ..server.backup import back_up

    with user_errors(), _tidy_if_terminated():
        if file.exists() and not force:
            raise UserError(f"{file} exists. Choose another name, or pass --force.")
        if not file.parent.is_dir():
            raise UserError(f"There is no folder {file.parent}.")
        manifest = asyncio.run(back_up(load_settings(data), file))
    _conclude(f"Wrote {file}", manifest)


@commands.command()
def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="From `kgaudit backup`.")], data: Data = None
) -> None:
    """Fill a new installation, embedded or scaled, from a backup of either kind."""
    import asyncio

    from ..server import backup

    with user_errors(), _tidy_if_terminated():
        manifest = asyncio.run(backup.restore(load_settings(data), file))
    _conclude(f"Restored {file}", manifest)


def _conclude(deed: str, manifest: "Manifest") -> None:
    typer.echo(f"{deed} ({manifest}){', but it is incomplete' if manifest.damaged else ''}.")
    for graph_id, cause in manifest.damaged.items():
        typer.echo(f"error: graph {graph_id} is not whole: {cause}. Its audits and answers are included.", err=True)
    if manifest.damaged:
        raise typer.Exit(TROUBLE)


@contextmanager
def _tidy_if_terminated() -> Iterator[None]:
    """SIGTERM unwinds the stack, which removes the partial copy."""
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
