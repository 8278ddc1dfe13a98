"""A full disk, told apart from other failures to write."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from ..domain.errors import Unavailable

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)


@contextmanager
def disk_space() -> Iterator[None]:
    """Around writes to the data folder. They are worth trying again, so a message that caused one waits."""
    try:
        yield
    except OSError as error:
        if error.errno in _NO_ROOM:
            raise Unavailable("The disk that holds the graphs is full. Free some space, then try again.") from error
        raise
