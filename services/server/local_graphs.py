"""What a data folder remembers of the files on this machine that its graphs came from."""

import filecmp
import hashlib
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from ..domain.folders import graph_files
from ..sampler.columns import INVENTORY, MANIFEST, flush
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


def mend(damaged: Path, whole: Path, same_files: bool) -> None:
    """Put back what a graph's folder has lost, from a new import that is known to hold the same rows in the same order.

    That is so if all that is left agrees with the new import, and either most is left or both read the `same_files`.
    """
    names = [name for name in _stored(whole) if name.parts[0] != "derived"]
    lost = [n for n in names if not (damaged / n).is_file() or not filecmp.cmp(damaged / n, whole / n, shallow=False)]
    if not same_files and 2 * len(lost) > len(names):
        return
    if all(_is_missing_or_cut(damaged / name, whole / name) for name in lost):
        for name in sorted(lost, key=lambda name: name.name == MANIFEST):
            (damaged / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(whole / name, damaged / name)
            flush((damaged / name).parent)


def _is_missing_or_cut(file: Path, whole: Path) -> bool:
    if not file.exists():
        return True
    with file.open("rb") as left, whole.open("rb") as right:
        return all(chunk == right.read(len(chunk)) for chunk in iter(lambda: left.read(1 << 20), b""))


def _stored(folder: Path) -> list[Path]:
    return [file.relative_to(folder) for file in folder.rglob("*") if file.is_file()]


def _columns(graph: Graph) -> set[Path]:
    stored = _stored(graph.folder)
    return {name for name in stored if name.parts[0] not in ("derived", SKIPPED_FILE, MANIFEST, INVENTORY)}


def _described(graph: Graph) -> object:
    return graph.fingerprint, graph.score_names, graph.grounding.rules, list(graph.kept)
