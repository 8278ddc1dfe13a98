"""On PYTHONPATH, this takes from every Python process what Windows lacks, and makes a default encoding an error."""

import asyncio
import os
import sys
import warnings

for module in ("fcntl", "grp", "pty", "pwd", "resource", "termios", "tty", "uvloop"):
    sys.modules[module] = None
for function in ("fork", "forkpty", "getpgid", "killpg", "nice", "setsid"):
    delattr(os, function)
asyncio.SelectorEventLoop.add_signal_handler = asyncio.AbstractEventLoop.add_signal_handler
warnings.filterwarnings("error", category=EncodingWarning, module="kgaudit")
