"""`kgaudit rules`: rules that a graph seems to follow, for a person to review."""

from pathlib import Path
from typing import Annotated

import typer

from ..domain.errors import UserError
from ..domain.scratch import scratch_folder
from .flags import spread, without
from .import_options import GraphPath, ImportFlags
from .terminal import progress_bar, user_errors

commands = typer.Typer()


@commands.command()
@spread
def rules(
    path: GraphPath,
    flags: Annotated[ImportFlags, without("by")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write to this new file rather than print.", dir_okay=False)
    ] = None,
    min_support: Annotated[int, typer.Option(min=1, max=10**9, help="The fewest triples that a rule concludes.")] = 5,
    min_precision: Annotated[
        float, typer.Option(min=0, max=1, help="The least share of a rule's bodies that have their head.")
    ] = 0.5,
    limit: Annotated[int, typer.Option(min=1, help="The most rules to suggest.")] = 100,
) -> None:
    """Suggest symmetric, inverse, implied and two-step rules, as a rules file to review."""
    from ..sampler.graph import Graph
    from ..sampler.importing.pipeline import import_graph
    from ..sampler.rules.suggesting import rules_file, suggest

    with user_errors():
        if output and output.exists():
            raise UserError(f"{output} exists already, and may hold rules that someone reviewed. Name a new file.")
        with (
            scratch_folder() as folder,
            progress_bar() as progress,
        ):
            import_graph(flags.paths(path), folder, flags.options(), progress)
            progress("Looking for rules", 0)
            suggestions = suggest(Graph.open(folder), min_support, min_precision, limit)
        if not suggestions:
            typer.echo("Found no new rule. A lower --min-support or --min-precision may find some.", err=True)
            return
        text = "\n".join(rules_file(suggestions))
        if output is None:
            typer.echo(text)
        else:
            try:
                output.write_text(f"{text}\n", encoding="utf-8")
            except OSError as error:
                raise UserError(f"Cannot write {output}: {error.strerror}.") from None
    typer.echo(f"Rules suggested: {len(suggestions):,}. Review them, then pass the file with --rules.", err=True)
