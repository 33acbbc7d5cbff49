"""Start one of our functions in a fresh interpreter."""

import os
import subprocess
import sys
from typing import BinaryIO

# Ctrl-C ends the process at once and in silence, even inside a long call. Whoever started it does the talking.
_START = """\
import signal, sys
if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
sys.path[:] = {path!r}
from {module} import {name}
{name}()
"""


def python_calling(module: str, function: str) -> list[str]:
    """The command, with this interpreter's options and import path."""
    options = subprocess._args_from_interpreter_flags()  # type: ignore[attr-defined]  # as multiprocessing does
    start = _START.format(path=list(map(str, sys.path)), module=module, name=function)
    return [sys.executable, *options, "-P", "-c", start]


def private_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Take over standard input and output. Whatever then prints goes to standard error, and has no input to read."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return pipes
