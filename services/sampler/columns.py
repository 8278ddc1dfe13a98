"""How a graph lies on disk: a manifest, one `.npy` file for each array, and strings packed end to end."""

import errno
import json
import os
import tempfile
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..domain.errors import NotFound, UserError
from .disk import disk_space

FORMAT = 1
MANIFEST = "graph.json"
INVENTORY = "files.json"
"""The size of each file that a folder was written with. Release 0.1.0 wrote none."""

_PARSING = threading.Lock()
"""numpy reads a file's header with `ast`, which Python 3.11 cannot run in two threads at once."""


def save_array(folder: Path, name: str, array: NDArray[Any]) -> None:
    try:
        np.save(folder / f"{name}.npy", array, allow_pickle=False)
    except OSError as error:
        if error.errno is None:  # NumPy reports a short write without its cause
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)) from error
        raise


def open_array(folder: Path, name: str) -> NDArray[Any]:
    """A read-only view: a plain array indexes several times faster than `np.memmap`."""
    with _PARSING:
        return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))


def open_arrays(folder: Path) -> dict[str, NDArray[Any]]:
    return {file.stem: open_array(folder, file.stem) for file in sorted(folder.glob("*.npy"))}


@disk_space()
def publish_arrays(folder: Path, arrays: Mapping[str, NDArray[Any]]) -> None:
    """Make the folder appear whole or not at all. If another process gets there first, its arrays stand."""
    folder.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
        draft = Path(scratch, "draft")
        draft.mkdir()
        for name, array in arrays.items():
            save_array(draft, name, array)
        _save_inventory(draft)
        flush(draft)
        try:
            draft.rename(folder)
        except OSError as error:
            if error.errno not in (errno.ENOTEMPTY, errno.EEXIST):
                raise


def flush(folder: Path) -> None:
    """Wait for the disk, so that a power cut cannot leave a finished name on unfinished bytes."""
    for file in folder.iterdir():
        if file.is_file():
            flush_file(file)


def flush_file(file: Path) -> None:
    with file.open("rb+") as stream:
        os.fsync(stream.fileno())


def _save_inventory(folder: Path) -> None:
    files = [file.relative_to(folder) for file in sorted(folder.rglob("*")) if file.suffix in (".npy", ".utf8", ".csv")]
    sizes = {file.as_posix(): (folder / file).stat().st_size for file in files if file.parts[0] != "scratch"}
    (folder / INVENTORY).write_text(json.dumps(sizes), encoding="utf-8")


def lost_files(folder: Path) -> list[str]:
    """Those that are missing or not of the size that they were written with."""
    if not (folder / INVENTORY).exists():
        return []
    sizes = json.loads((folder / INVENTORY).read_bytes())
    return [
        name for name, size in sizes.items() if not (folder / name).exists() or (folder / name).stat().st_size != size
    ]


def save_manifest(folder: Path, manifest: Mapping[str, Any]) -> None:
    """Written last: a folder without a manifest is no graph."""
    _save_inventory(folder)
    draft = folder / f"{MANIFEST}.draft"
    draft.write_text(json.dumps({"format": FORMAT, **manifest}), encoding="utf-8")
    flush(folder)
    draft.rename(folder / MANIFEST)


def open_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
    except FileNotFoundError:
        raise NotFound("The graph's files are missing. Import it again.") from None
    if manifest["format"] > FORMAT:
        raise UserError(
            f"The graph was imported by a newer kgaudit (format {manifest['format']}; this one reads up to {FORMAT}). "
            "Upgrade kgaudit, or import the graph again."
        )
    return manifest


@dataclass(frozen=True, eq=False)
class Strings:
    """String `i` is `packed[starts[i]:starts[i + 1]]`, in UTF-8, less the line feed that ends it."""

    starts: NDArray[np.int64]
    packed: NDArray[np.uint8]

    @staticmethod
    def packed_file(folder: Path, name: str) -> Path:
        return folder / f"{name}.utf8"

    @classmethod
    def open(cls, folder: Path, name: str) -> Self:
        """A column that was never written reads as empty strings."""
        starts = open_array(folder, name) if (folder / f"{name}.npy").exists() else np.zeros(1, np.int64)
        packed = np.memmap(cls.packed_file(folder, name), mode="r") if starts[-1] else np.empty(0, np.uint8)
        return cls(starts, np.asarray(packed))

    @classmethod
    def of(cls, strings: Sequence[str]) -> Self:
        encoded = [f"{string}\n".encode(errors="replace") for string in strings]
        return cls._joined(np.fromiter(map(len, encoded), np.int64), np.frombuffer(b"".join(encoded), np.uint8))

    @classmethod
    def _joined(cls, sizes: NDArray[np.int64], packed: NDArray[np.uint8]) -> Self:
        """Read-only, like a stored column, or each kernel would be compiled a second time."""
        starts = np.append(0, np.cumsum(sizes))
        starts.flags.writeable = packed.flags.writeable = False
        return cls(starts, packed)

    def or_else(self, other: Self, count: int) -> Self:
        """Each of the strings, or the other column's where it is empty."""
        own = self.lengths(np.arange(count)) > 0
        if own.all() or not own.any():
            return self if own.any() else other
        sizes, other_sizes = np.diff(self.starts), np.diff(other.starts)
        chosen = np.where(own, sizes, other_sizes)
        from_own, packed = np.repeat(own, chosen), np.empty(chosen.sum(), np.uint8)
        packed[from_own] = self.packed[np.repeat(own, sizes)]
        packed[~from_own] = other.packed[np.repeat(~own, other_sizes)]
        return self._joined(chosen, packed)

    def __getitem__(self, row: int) -> str:
        """A column that holds no text at all has no file."""
        if not len(self.packed):
            return ""
        return str(self.packed[self.starts[row] : self.starts[row + 1] - 1].data, "utf-8")

    def lengths(self, rows: NDArray[np.integer]) -> NDArray[np.int64]:
        """In bytes."""
        return self.starts[rows + 1] - self.starts[rows] - 1 if len(self.packed) else np.zeros(len(rows), np.int64)

    def all(self) -> list[str]:
        packed = self.packed.tobytes()
        return [packed[start : end - 1].decode() for start, end in pairwise(self.starts.tolist())]
