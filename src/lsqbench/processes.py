"""Start one of our functions in a fresh interpreter."""

import subprocess
import sys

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
