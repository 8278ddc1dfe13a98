"""`kgaudit audit`: the main job, from files to a report."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..domain.errors import UserError
from .audit_options import AuditFlags
from .flags import spread, without
from .import_options import GraphPath, ImportFlags
from .label_options import LabelFlags
from .remote import show_judge_forecast
from .session import SessionFlags, session
from .terminal import progress_bar, user_errors

if TYPE_CHECKING:
    from ..client import Client
    from ..sampler.schemas import AuditView, GraphView
    from ..server.embedded import Embedded

commands = typer.Typer()


@commands.command()
@spread
def audit(
    path: GraphPath,
    wishes: Annotated[AuditFlags, without("keep_accuracy")],
    known: LabelFlags,
    flags: ImportFlags,
    how: SessionFlags,
) -> None:
    """Find how much of a graph is right, and where its errors are.

    Run it again to resume. After an edit, the earlier answers are reused.

    Exits with 0 when done, 3 if a gate fails, 4 if it is undecided, and 5 if the audit is left unfinished.

    Unattended, the codes follow the judge's opinion: 5 if it judged too little, and 1 if it is not working.
    """
    from .screens.display import exit_code

    with user_errors():
        settings, options, fresh = wishes.settings(), known.importing(flags).options(), how.fresh
        if how.terminal and wishes.unattended:
            raise UserError("--unattended asks no one, so it cannot go with --terminal.")
    with session(how) as running:
        server, client = running.server, running.server.client
        with progress_bar() as progress:
            graph = server.graph(flags.paths(path), options, progress)
        settings |= known.send(client, graph.id)
        earlier = server.earlier_audit(path, settings.get("focus"))
        wanted = settings.get("baseline", None if fresh else "last") == "last"
        differs = earlier and (earlier.graph_id != graph.id or "focus" in settings)
        heir = wanted and earlier and differs and server.can_build_on(earlier)
        baseline = earlier.id if earlier and heir else None
        started, new = server.audit(graph.id, settings, fresh, baseline, partial(_introduce, client, graph, settings))
        if new and earlier and not fresh and {*started.measures} & {*earlier.measures} & {"triples", "linking"}:
            typer.echo(f"\n{_earlier_answers(server, started, earlier)}")
        report = running.conduct(started, new, "baseline" in settings)
    raise typer.Exit(exit_code(report.result))


def _introduce(client: "Client", graph: "GraphView", settings: dict[str, Any]) -> None:
    """What a user should see before a new audit starts."""
    from .inspect import print_report

    if graph.report:
        print_report(graph.report)
    show_judge_forecast(client, graph.id, settings)


def _earlier_answers(server: "Embedded", started: "AuditView", earlier: "AuditView") -> str:
    """A new audit never leaves the answers of the last one behind in silence."""
    if not server.can_build_on(earlier):
        return f"Audit {earlier.id} cannot be carried on: files of its graph are missing from {server.data}."
    if started.spec.focus and started.baseline == earlier.id:
        return f"This audits one group alone. Audit {earlier.id} keeps its result, and its answers are reused."
    if earlier.fingerprint == started.fingerprint and started.baseline == earlier.id:
        return f"The claims are those of audit {earlier.id}. Its answers are reused wherever they still apply."
    if earlier.graph_id == started.graph_id:
        reuse = "" if started.baseline else f" Pass --baseline {earlier.id} to reuse its answers."
        return f"Audit {earlier.id} has other settings, so this is a new one.{reuse}"
    reuse = " Its answers are reused wherever they still apply; pass --fresh to start without them."
    return f"The graph has changed since audit {earlier.id}.{reuse if started.baseline == earlier.id else ''}"
