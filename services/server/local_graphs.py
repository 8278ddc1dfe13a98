"""What a data folder remembers of the files on this machine that its graphs came from."""

import filecmp
import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from ..domain.folders import graph_files
from ..sampler.columns import INVENTORY, MANIFEST
from ..sampler.graph import Graph
from ..sampler.importing.options import ImportOptions
from ..sampler.importing.report import SKIPPED_FILE


class ImportMemory:
    def __init__(self, data: Path) -> None:
        self._folder = data / "imported"

    def graph_id(self, signature: str) -> str | None:
        """The graph that files with this signature became."""
        file = self._folder / signature
        return file.read_text(encoding="ascii") if file.exists() else None

    def remember(self, signature: str, path: Path, graph_id: str) -> None:
        (self._folder / signature).write_text(graph_id, encoding="ascii")
        self._origin(graph_id).write_bytes(os.fsencode(path.resolve()))

    def origin(self, graph_id: str) -> Path | None:
        """None for a graph that was uploaded, or imported by release 0.1.0."""
        file = self._origin(graph_id)
        return Path(os.fsdecode(file.read_bytes())) if file.exists() else None

    def _origin(self, graph_id: str) -> Path:
        return self._folder / f"{graph_id}.origin"


def signature(paths: Sequence[Path], options: ImportOptions) -> str:
    """Changes when a file is touched. On Windows `st_ctime` is when it was made, and only `st_mtime` moves."""
    files = {file.resolve(): file.stat() for path in paths for file in graph_files(path)}
    stamps = [(file, found.st_size, found.st_ctime_ns, found.st_mtime_ns) for file, found in files.items()]
    return hashlib.sha256(repr((stamps, options)).encode()).hexdigest()


def identical(earlier: Graph, later: Graph) -> bool:
    """In every stored byte, so also in ids, text, scores and rules.

    An import by release 0.1.0, which has no inventory, may lack columns that later releases store.
    """
    names = _columns(earlier) | (_columns(later) if (earlier.folder / INVENTORY).exists() else set())
    same, _, _ = filecmp.cmpfiles(earlier.folder, later.folder, names, shallow=False)
    return len(same) == len(names) and _described(earlier) == _described(later)


def _columns(graph: Graph) -> set[Path]:
    stored = (file.relative_to(graph.folder) for file in graph.folder.rglob("*") if file.is_file())
    return {name for name in stored if name.parts[0] not in ("derived", SKIPPED_FILE, MANIFEST, INVENTORY)}


def _described(graph: Graph) -> object:
    return graph.fingerprint, graph.score_names, graph.grounding.rules, list(graph.kept)
