"""Whether a graph's folder still holds all that the import wrote."""

import shutil
from pathlib import Path

from ..domain.errors import Conflict, NotFound, Unavailable
from .columns import Strings, lost_files
from .graph import Graph
from .importing.report import SKIPPED_FILE

_IRREPLACEABLE = ("added-", "births-")
"""Of the derived arrays, these come from an earlier version of the graph, and so cannot be worked out again."""


class DamagedGraph(Conflict):
    def __init__(self, cause: str) -> None:
        super().__init__(
            f"The graph's files are incomplete: {cause}. Its answers are safe. "
            "Put its folder back from a backup, or run `kgaudit audit` on the same files and data folder."
        )
        self.cause = cause


def open_whole(folder: Path) -> Graph:
    """Raises DamagedGraph if a file that an audit needs is missing or cut short."""
    if not folder.is_dir():
        raise DamagedGraph(f"the folder {folder.name} is missing")
    try:
        if lost := [name for name in lost_files(folder) if name != SKIPPED_FILE]:
            raise DamagedGraph(f"{lost[0]} is missing or cut short")
        _discard_incomplete_derived(folder)
        graph = Graph.open(folder)
    except FileNotFoundError as error:
        raise DamagedGraph(f"{Path(error.filename).name} is missing") from error
    except (NotFound, TypeError, KeyError, ValueError, EOFError) as error:  # how NumPy and `Graph` meet a gap
        raise DamagedGraph("a file is missing or cut short") from error
    if any(_is_cut(strings) for strings in graph.words):
        raise DamagedGraph("a file of text is cut short")
    return graph


def damage(folder: Path) -> str | None:
    """What is wrong with the folder, if anything."""
    try:
        open_whole(folder)
    except DamagedGraph as error:
        return error.cause
    except (Unavailable, OSError):
        pass  # there is no room, or no right, to store what opening derives
    return next((f"{name} is missing or cut short" for name in lost_files(folder)), None)


def _discard_incomplete_derived(folder: Path) -> None:
    """They are worked out again when they are next needed."""
    for derived in folder.glob("derived/[!.]*"):
        if lost_files(derived) or not any(derived.glob("*.npy")):
            if derived.name.startswith(_IRREPLACEABLE):
                raise DamagedGraph(f"derived/{derived.name} is incomplete")
            shutil.rmtree(derived, ignore_errors=True)


def _is_cut(strings: Strings) -> bool:
    return len(strings.packed) > 0 and len(strings.packed) < strings.starts[-1]
