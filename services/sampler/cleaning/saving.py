"""Writes the kept triples in the graph's own form where it can, and else as a plain table."""

import json
from pathlib import Path
from typing import get_args

import numpy as np

from ...domain.cleaning.formats import TableFormat
from ...domain.errors import Conflict
from ..importing.options import ImportOptions
from ..importing.originals import copy_rows, save_table
from ..importing.quoting import file_literal, identifier
from ..importing.workspace import workspace
from ..original_files import Original
from .selection import Selection


def save_kept(selection: Selection, original: Original | None, out: Path) -> bool:
    """The format is the one that `out` ends in. False if the file is a plain table. Its folder is used for scratch."""
    triples = np.flatnonzero(selection.kept)
    if original and copy_rows(original.paths, original.options, selection.graph, triples, out):
        return True
    if out.suffix[1:] not in get_args(TableFormat):
        cause = "cannot be copied into it" if original else "have changed or are no longer at hand"
        raise Conflict(f"Cannot write {out.suffix}: the graph's own files {cause}. Ask for a table, such as .csv.")
    headings, scores = selection.headings, selection.graph.score_names
    with workspace(out.with_name("scratch"), ImportOptions()) as work:
        with (rows := work.new_file()).open("w", encoding="utf-8") as lines:
            lines.writelines(json.dumps(dict(zip(headings, row, strict=True))) + "\n" for row in selection.kept_rows())
        types = ", ".join(f"{identifier(name)}: '{'DOUBLE' if name in scores else 'VARCHAR'}'" for name in headings)
        save_table(work, f"FROM read_ndjson({file_literal(rows)}, columns = {{{types}}})", out)
    return False
