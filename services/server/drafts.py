"""Folders for work in progress. One whose process was killed is removed by the next that comes by."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

_PREFIX = ".kgaudit-draft-"


@contextmanager
def draft_folder(parent: Path) -> Iterator[Path]:
    """A private, empty folder that lasts as long as the block."""
    clear_abandoned(parent)
    with tempfile.TemporaryDirectory(dir=parent, prefix=_PREFIX, ignore_cleanup_errors=True) as name:
        folder = Path(name)
        with _lock(folder):
            (folder / "work").mkdir()
            yield folder / "work"


def clear_abandoned(parent: Path) -> None:
    """A draft's lock dies with its process. One with no `work` in it may not have been locked yet."""
    for work in parent.glob(f"{_PREFIX}*/work"):
        with suppress(OSError):  # it is in use, or another user's
            with _lock(work.parent):
                shutil.rmtree(work)
            shutil.rmtree(work.parent)


def _lock(folder: Path) -> FileLock:
    return FileLock(folder / "lock", blocking=False)
