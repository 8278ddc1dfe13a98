"""`kgaudit compare`: is the new graph better than the old one?"""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .audit_options import TRIPLES_ONLY, AuditFlags
from .flags import only, option, spread, without
from .import_options import ImportFlags
from .remote import show_judge_forecast
from .session import SessionFlags, session
from .terminal import inert, progress_bar, user_errors

if TYPE_CHECKING:
    from ..client import Client
    from ..sampler.schemas import GraphView

commands = typer.Typer()


@commands.command()
@spread
def compare(
    old: Annotated[Path, typer.Argument(help="The graph that you have: a file, a folder or an archive.")],
    new: Annotated[Path, typer.Argument(help="The graph that may be better.")],
    wishes: Annotated[AuditFlags, only(*TRIPLES_ONLY)],
    flags: Annotated[ImportFlags, without("by")],
    how: SessionFlags,
    to_margin: Annotated[
        bool, option(None, "Go on to the margin, even if the winner is clear.", "--to-margin")
    ] = False,
) -> None:
    """Find which of two graphs is better, in one blind audit of both.

    Run it again to resume.

    Exits with 0 if NEW is better, 3 if it is worse, 4 if neither wins, and 5 if the audit is left unfinished.
    """
    from .screens.display import exit_code

    with user_errors():
        settings, options = wishes.settings() | {"to_margin": to_margin}, flags.options()
    with session(how) as running:
        server = running.server
        with progress_bar() as progress:
            graphs = [server.graph(flags.paths(path), options, progress) for path in (new, old)]
            pair = server.pair(graphs[0].id, graphs[1].id, wishes.question, progress)
        introduce = partial(_introduce, server.client, graphs, pair, settings)
        started, is_new = server.audit(pair.id, settings, how.fresh, before_new=introduce)
        report = running.conduct(started, is_new)
    raise typer.Exit(exit_code(report.result))


def _introduce(client: "Client", graphs: "list[GraphView]", pair: "GraphView", settings: dict[str, Any]) -> None:
    from ..domain.comparison_wording import overlap_in_words

    assert pair.report
    assert pair.report.pair
    for graph in graphs:
        if graph.report and (graph.report.skipped or graph.report.notes):
            skipped = [f"{graph.report.skipped:,} rows were skipped."] if graph.report.skipped else []
            typer.echo(inert(" ".join([f"{graph.name}:", *skipped, *graph.report.notes])))
    for line in (overlap_in_words(pair.report.pair), *pair.report.notes):
        typer.echo(inert(line))
    show_judge_forecast(client, pair.id, settings)
