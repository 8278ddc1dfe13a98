"""A temporary folder for a graph."""

import atexit
import gc
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Windows cannot delete a file while it is mapped, so what is still in use after the block goes at exit."""
    folder = Path(tempfile.mkdtemp(prefix="kgaudit-"))
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        if folder.exists():
            atexit.register(_remove_once_unmapped, folder)


def _remove_once_unmapped(folder: Path) -> None:
    gc.collect()
    shutil.rmtree(folder, ignore_errors=True)
