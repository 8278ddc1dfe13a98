"""The flags for labels that people already have."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .flags import option
from .import_options import ImportFlags
from .panels import AUDIT
from .terminal import inert

if TYPE_CHECKING:
    from ..client import Client
    from ..domain.given_labels import GivenLabels, MatchedLabels
    from ..domain.plans import Plan
    from ..sampler.graph import Graph

UNMATCHED_SHOWN = 20

_LABELS = "Labels that you already have, as a workbook, CSV or JSON. No one is asked them again."
_COLUMN = "The column that holds such labels: in that file, or else in the graph's own."


@dataclass(frozen=True)
class LabelFlags:
    labels: Annotated[Path | None, option(AUDIT, _LABELS, metavar="FILE")] = None
    label_column: Annotated[str | None, option(AUDIT, _COLUMN, metavar="NAME")] = None

    def __bool__(self) -> bool:
        return bool(self.labels or self.label_column)

    def importing(self, flags: ImportFlags) -> ImportFlags:
        """A column of the graph's own file has to be stored with it."""
        if self.labels or not self.label_column:
            return flags
        return replace(flags, by=list(dict.fromkeys([*(flags.by or ()), self.label_column])))

    def send(self, client: "Client", graph_id: str) -> dict[str, Any]:
        """Returns the audit's setting."""
        return {"labels": show_matched(client.send_labels(graph_id, self.labels, self.label_column))} if self else {}

    def read(self, graph: "Graph", plan: "Plan") -> "GivenLabels | None":
        """Without a server."""
        from ..sampler.given.store import store_labels, stored_labels

        if not self:
            return None
        matched = store_labels(graph, self.labels.read_bytes() if self.labels else None, self.label_column)
        return stored_labels(graph, plan, show_matched(matched))


def show_matched(matched: "MatchedLabels") -> str:
    """Returns their id."""
    typer.echo(str(matched), err=True)
    for row in matched.unmatched[:UNMATCHED_SHOWN]:
        typer.echo(f"  {inert(str(row))}", err=True)
    if rest := matched.unmatched[UNMATCHED_SHOWN:]:
        typer.echo(f"  Also: {inert(', '.join(str(row.row or row.text) for row in rest))}.", err=True)
    return matched.id
