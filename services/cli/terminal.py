"""How every command reports a user's mistake and shows progress."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from ..domain.errors import Unavailable, UserError

TROUBLE = 1
BAD_INPUT = 2
GATE_CODES = {"fail": 3, "undecided": 4}
UNFINISHED = 5

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def inert(text: str) -> str:
    """Users' text must not steer the terminal."""
    return "".join(char if char.isprintable() else " " for char in text)


@contextmanager
def user_errors() -> Iterator[None]:
    """Turn a user's mistake into one message and exit code 2."""
    from pydantic import ValidationError

    try:
        yield
    except (UserError, Unavailable) as error:
        typer.echo(f"error: {inert(str(error))}", err=True)
        raise typer.Exit(BAD_INPUT if isinstance(error, UserError) else TROUBLE) from None
    except BrokenPipeError:
        raise
    except OSError as error:  # a full disk, or a file that may not be read or written
        place = f"{error.filename}: " if error.filename else ""
        typer.echo(f"error: {inert(place)}{error.strerror or error}.", err=True)
        raise typer.Exit(TROUBLE) from None
    except ValidationError as error:
        for fault in error.errors():
            typer.echo(f"error: {'.'.join(map(str, fault['loc']))}: {fault['msg']}", err=True)
        raise typer.Exit(BAD_INPUT) from None


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    """Yield a function of the stage's name and the share done. Draws only on a terminal."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task("", total=1)
        yield lambda stage, done: bar.update(task, description=escape(stage), completed=done)
