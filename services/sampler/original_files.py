"""Where the files that each graph was imported from are, so that part of it can be saved in its own form."""

import hashlib
import json
import secrets
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from ..domain.errors import UserError
from ..domain.folders import graph_files
from .importing.options import ImportOptions

_RECORD, _UPLOAD, _DIGEST = "original.json", "files", "digest"
MOST_HASHED = 2**27
"""Bytes. Larger files would take over a tenth of a second, and are known by their sizes and times of change."""


class Original(BaseModel):
    paths: list[Path]
    options: ImportOptions
    stamps: list[tuple[int, int]]
    """Each file's size and time of change."""

    @classmethod
    def as_it_is(cls, paths: Sequence[Path], options: ImportOptions) -> Self:
        found = [file.stat() for file in _files(paths)]
        stamps = [(each.st_size, each.st_mtime_ns) for each in found]
        return cls(paths=[path.absolute() for path in paths], options=options, stamps=stamps)


class OriginalFiles:
    """Uploads are kept here. Files on this machine stay where they are."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def keep_upload(self, graph_id: str, files: Path, options: ImportOptions) -> None:
        (self.folder / graph_id).mkdir(parents=True, exist_ok=True)
        kept = Path(shutil.move(files, self.folder / graph_id / _UPLOAD))
        self.remember(graph_id, Original.as_it_is([kept], options))

    def remember(self, graph_id: str, original: Original) -> None:
        (self.folder / graph_id).mkdir(parents=True, exist_ok=True)
        text = json.dumps(original.model_dump(), default=str)  # unlike pydantic's, it takes a name that is not UTF-8
        (self.folder / graph_id / _RECORD).write_text(text, encoding="ascii")
        if not (digest := self.folder / graph_id / _DIGEST).exists():  # of the files as they were before any label
            digest.write_text(_digest(original), encoding="ascii")

    def restore(self, graph_id: str, saved: Path) -> None:
        """Take over a graph's folder from a backup. An upload in it has a new path, and new times of change."""
        original = _recorded(saved)
        shutil.rmtree(self.folder / graph_id, ignore_errors=True)
        if (saved / _DIGEST).exists():
            (self.folder / graph_id).mkdir(parents=True)
            shutil.copy(saved / _DIGEST, self.folder / graph_id)
        if (saved / _UPLOAD).exists():
            self.keep_upload(graph_id, saved / _UPLOAD, original.options)
        else:
            self.remember(graph_id, original)

    def find(self, graph_id: str) -> Original | None:
        """None if they are gone or have changed: their rows may then be other triples."""
        try:
            original = _recorded(self.folder / graph_id)
            return original if Original.as_it_is(original.paths, original.options) == original else None
        except (OSError, UserError, ValueError):
            return None

    def same(self, graph_id: str, other_id: str) -> bool:
        """Whether two graphs are known to have been read from the same bytes."""
        digests = [self.folder / each / _DIGEST for each in (graph_id, other_id)]
        return graph_id == other_id or (all(map(Path.exists, digests)) and len({*map(Path.read_bytes, digests)}) == 1)


def _digest(original: Original) -> str:
    digest = hashlib.sha256(repr([size for size, _ in original.stamps]).encode())
    if sum(size for size, _ in original.stamps) > MOST_HASHED:
        digest.update(repr((original.paths, original.stamps)).encode())
        return digest.hexdigest()
    with suppress(OSError, UserError):  # a backup may name files that this machine lacks
        for file in _files(original.paths):
            digest.update(file.read_bytes())
        return digest.hexdigest()
    return secrets.token_hex()


def _files(paths: Sequence[Path]) -> list[Path]:
    return [file for path in paths for file in graph_files(path)]


def _recorded(folder: Path) -> Original:
    return Original.model_validate(json.loads((folder / _RECORD).read_bytes()))
