"""Whether a graph's folder still holds all that the import wrote."""

from pathlib import Path

from ..domain.errors import Conflict, NotFound
from .columns import Strings
from .graph import Graph


class DamagedGraph(Conflict):
    def __init__(self, cause: str) -> None:
        super().__init__(
            f"The graph's files are incomplete: {cause}. Its answers are safe. "
            "Put its folder back from a backup, or import the graph again for a new audit."
        )
        self.cause = cause


def open_whole(folder: Path) -> Graph:
    """Raises DamagedGraph if a file is missing or cut short."""
    if not folder.is_dir():
        raise DamagedGraph(f"the folder {folder.name} is missing")
    try:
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
    return None


def _is_cut(strings: Strings) -> bool:
    return len(strings.packed) > 0 and len(strings.packed) < strings.starts[-1]
