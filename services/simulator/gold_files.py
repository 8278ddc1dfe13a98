"""Reads the gold files, which only the simulated annotator may see."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..domain.errors import UserError
from ..sampler.graph import Graph


def gold_things(folder: Path, graph: Graph) -> NDArray[np.int64]:
    """For each mention, a number for the thing that it really names."""
    numbers: dict[str, int] = {}
    names = gold_column(folder / "gold_mentions.tsv", "entity", graph.mention_ids())
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int64)


def gold_rows(file: Path, columns: Sequence[str]) -> Iterator[list[str]]:
    """Each row's cells in these columns. Those that a short row lacks are empty."""
    try:
        with file.open(encoding="utf-8-sig", newline="") as stream:
            rows = csv.reader(stream, delimiter="\t", quoting=csv.QUOTE_NONE)
            headings = [name.strip().lower() for name in next(rows, [])]
            if not {*columns} <= {*headings}:
                names = [f"`{name}`" for name in columns]
                raise UserError(f"{file.name} needs the tab-separated columns {', '.join(names[:-1])} and {names[-1]}.")
            places = [headings.index(name) for name in columns]
            yield from ([row[at].strip() if at < len(row) else "" for at in places] for row in rows if row)
    except FileNotFoundError:
        raise UserError(f"There is no {file}. The simulation answers from it.") from None
    except (OSError, UnicodeError, csv.Error) as error:
        raise UserError(f"Cannot read {file} as UTF-8 text: {error}") from None


def gold_column(file: Path, heading: str, ids: list[str], complete: bool = True) -> list[str]:
    """One column of a gold file, in the order of the graph's rows."""
    values = {row[0]: row[1] for row in gold_rows(file, ("id", heading))}
    if complete and (missing := [name for name in ids if not values.get(name)]):
        raise UserError(f"{file.name} has no `{heading}` for {len(missing):,} of the ids, such as {missing[0]!r}.")
    return [values.get(name, "") for name in ids]
