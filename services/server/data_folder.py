"""The data folder: private to its user, and held by one process at a time."""

import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ..common.db.database import Database
from ..domain.errors import UserError
from .drafts import clear_abandoned

_FOLDERS = ("graphs", "uploads", "originals", "imported", "results")
"""All that kgaudit keeps in the data folder, besides the database."""


@contextmanager
def data_folder(folder: Path, database: Database, with_graphs: bool = True) -> Iterator[None]:
    """Make the folder, and close what kgaudit keeps there to other users. With SQLite, keep a second server out.

    A folder that was there already may be used for other things, so its own permissions stay as they are.
    """
    with ExitStack() as stack:
        try:
            if not folder.exists():
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                (folder / ".gitignore").write_bytes(b"*\n")
            if not database.shared:
                stack.enter_context(FileLock(f"{database.url.database}.lock", blocking=False, mode=0o600))
                _make_database_private(Path(str(database.url.database)))
            if with_graphs:
                for name in _FOLDERS:
                    (folder / name).mkdir(mode=0o700, exist_ok=True)
                    _make_private(folder / name)
                clear_abandoned(folder / "graphs")
        except Timeout:
            raise UserError(f"Another kgaudit is using {folder}. Stop it, or choose another --data.") from None
        except OSError as error:
            raise UserError(f"Cannot write to {error.filename or folder}: {error.strerror}.") from None
        yield


def _make_database_private(file: Path) -> None:
    """SQLite gives the files that it adds the permissions of the database."""
    if not file.exists():
        file.touch(mode=0o600)
    for suffix in ("", "-wal", "-shm"):
        _make_private(Path(f"{file}{suffix}"))


def _make_private(path: Path) -> None:
    """Some disks have no permissions to set, and only a file's owner may set them."""
    with suppress(FileNotFoundError, PermissionError):
        path.chmod(stat.S_IMODE(path.stat().st_mode) & ~0o077)
