"""The `kgaudit` command. Command modules import their machinery only when run, so that `--help` is quick."""

import gc
import io
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from . import (
    audit,
    check,
    clean,
    compare,
    demo,
    generate,
    inspect,
    label_studio,
    panels,
    remote,
    rules,
    serve,
    simulate,
    upkeep,
    verify,
    workbook,
)


class _InPanels(TyperGroup):
    """Lists the commands by `panels.COMMANDS`."""

    def list_commands(self, ctx: Any) -> list[str]:
        panel_of = {name: panel for panel, names in panels.COMMANDS.items() for name in names}
        for name, command in self.commands.items():
            vars(command)["rich_help_panel"] = panel_of[name]
        return list(panel_of)


app = typer.Typer(
    cls=_InPanels,
    help="How much of a knowledge graph is right, for the least human checking.\n\nStart with: kgaudit audit PATH",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"kgaudit {version('kgaudit')}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit.")
    ] = False,
) -> None:
    gc.set_threshold(50_000)  # at the usual 700, collecting takes a fifth of the time to import the server
    for stream in (sys.stdout, sys.stderr):  # Windows would write to a pipe in a code page that lacks most characters
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


for module in (
    audit,
    compare,
    inspect,
    check,
    clean,
    rules,
    verify,
    demo,
    simulate,
    generate,
    serve,
    upkeep,
    remote,
    label_studio,
    workbook,
):
    app.add_typer(module.commands)
