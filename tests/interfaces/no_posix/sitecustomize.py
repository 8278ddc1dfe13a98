"""On PYTHONPATH, this takes from every Python process what Windows lacks, and makes a default encoding an error."""

import asyncio
import errno
import os
import sys
import warnings
from contextlib import suppress
from pathlib import Path

for module in ("fcntl", "grp", "pty", "pwd", "resource", "termios", "tty", "uvloop"):
    sys.modules[module] = None
for function in ("fork", "forkpty", "getpgid", "killpg", "nice", "setsid"):
    delattr(os, function)
asyncio.SelectorEventLoop.add_signal_handler = asyncio.AbstractEventLoop.add_signal_handler
warnings.filterwarnings("error", category=EncodingWarning, module="kgaudit")


def _in_use():
    """The files that this process has mapped or open, where the system tells."""
    if not (process := Path("/proc/self")).exists():
        return set()
    files = {line.split(maxsplit=5)[-1] for line in (process / "maps").read_text(encoding="utf-8").splitlines()}
    for link in (process / "fd").iterdir():
        with suppress(FileNotFoundError):  # another thread has just closed it
            files.add(str(link.readlink()))
    return files


def _refuse_files_in_use(event, arguments):
    """Windows does not delete, move or overwrite a file in use, or a folder that holds one."""
    if event == "os.remove" or event == "os.rename":
        path, folder = arguments[0], arguments[-1 if event == "os.remove" else 2]
    elif event == "open" and not isinstance(arguments[0], int) and arguments[2] & os.O_TRUNC:
        path, folder = arguments[0], -1
    else:
        return
    path = Path(f"/proc/self/fd/{folder}" if folder != -1 else "", os.fsdecode(path)).resolve()
    if path.suffix != ".lock" and path.name != "lock" and any(Path(file).is_relative_to(path) for file in _in_use()):
        raise PermissionError(errno.EACCES, "The file is in use", str(path))


sys.addaudithook(_refuse_files_in_use)
