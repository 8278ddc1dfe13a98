"""`kgaudit inspect`: how the files are read, before anyone spends time on them."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..domain.scratch import scratch_folder
from .flags import spread
from .import_options import GraphPath, ImportFlags
from .terminal import AsJson, inert, progress_bar, user_errors

if TYPE_CHECKING:
    from ..sampler.importing.report import ImportReport

commands = typer.Typer()

SKIPPED_SHOWN = 20
CELL_CHARACTERS = 160


@commands.command()
@spread
def inspect(
    path: GraphPath,
    flags: ImportFlags,
    as_json: AsJson = False,
    skipped: Annotated[
        Path | None, typer.Option(help="Write every skipped row's line and reason to this CSV file.", dir_okay=False)
    ] = None,
) -> None:
    """Show how a graph's files are read: layout, columns, a preview, and every row left out."""
    from ..domain.errors import UserError
    from ..sampler.importing.pipeline import RulesAlone, import_graph
    from ..sampler.importing.report import SKIPPED_FILE

    with user_errors(), scratch_folder() as folder:
        try:
            with progress_bar() as progress:
                report = import_graph(flags.paths(path), folder, flags.options(), progress)
        except RulesAlone as alone:
            report = alone.report
        if skipped and report.layout:
            try:
                shutil.copyfile(Path(folder, SKIPPED_FILE), skipped)
            except OSError as error:
                raise UserError(f"Cannot write {skipped}: {error.strerror}.") from None
    if as_json:
        typer.echo(report.model_dump_json())
    else:
        print_report(report)


def print_report(report: "ImportReport") -> None:
    from rich.console import Console
    from rich.table import Table

    console = Console(markup=False, highlight=False, emoji=False)
    facts = Table.grid(padding=(0, 2))
    facts.add_column(style="bold")
    facts.add_column(overflow="fold")
    for name, value in _facts(report).items():
        if value:
            facts.add_row(name, inert(value))
    console.print(facts)
    if report.preview:
        claim = "predicate" if any(triple.predicate for triple in report.preview) else "description"
        preview = Table("id", "subject", claim, "object", *list(report.preview[0].scores)[:1], box=None, pad_edge=False)
        for triple in report.preview:
            subject, predicate, object_ = triple.shown_as
            scores = ["" if score is None else f"{score:g}" for score in triple.scores.values()][:1]
            cells = (triple.id, subject, predicate or triple.description or "", object_, *scores)
            preview.add_row(*(inert(cell[:CELL_CHARACTERS]) for cell in cells))
        console.print("", preview)
    remarks = [f"Skipped: {row.file}, line {row.line} {row.reason}." for row in report.skipped_rows[:SKIPPED_SHOWN]]
    if report.skipped > SKIPPED_SHOWN:
        remarks.append(f"Skipped: {report.skipped - SKIPPED_SHOWN:,} more. `kgaudit inspect --skipped FILE` lists all.")
    if remarks := remarks + [f"Note: {note}" for note in report.notes]:
        console.print("", *map(inert, remarks), sep="\n", soft_wrap=True)


def _facts(report: "ImportReport") -> dict[str, str]:
    mapped = [role if role == column else f"{role} = {column}" for role, column in report.mapping.items()]
    unused = [column for column in report.columns if column and column not in report.mapping.values()]
    return {
        "Layout": f"{report.layout or 'rules'} ({', '.join(report.files)})",
        "Columns": ", ".join(mapped),
        "Unused columns": ", ".join(unused),
        "Triples": f"{report.triples:,}, with {report.entities:,} entities and {report.predicates:,} predicates",
        "Repeats": f"{report.repeats:,} kept, under another id or source" if report.repeats else "",
        "Mentions": f"{report.mentions:,}",
        "Sources": f"{report.sources:,}",
        "Rules": f"{report.rules:,}" + (f", with {report.rule_instances:,} instances" if report.rules else ""),
        "Filtered out": f"{report.filtered:,}" if report.filtered else "",
        "Skipped": f"{report.skipped:,}"
        + (f", of which duplicates: {report.duplicates:,}" if report.duplicates else ""),
    }
