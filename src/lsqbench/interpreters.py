"""An executor on fresh interpreters. They only compute, so killing them harms nothing.

`ProcessPoolExecutor` would leave named semaphores behind when a command is stopped, and its workers would outlive it.
"""

import os
import pickle
import subprocess
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from lsqbench.processes import private_pipes, python_calling


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _serve() -> None:
    """Until standard input ends."""
    source, pipe = private_pipes()
    with suppress(EOFError, BrokenPipeError), source, pipe:
        while True:
            task = pickle.load(source)
            reply: tuple[Any, Exception | None]
            try:
                function, arguments, keywords = pickle.loads(task)
                reply = function(*arguments, **keywords), None
            except Exception as error:
                reply = None, error
            pickle.dump(reply, pipe)
            pipe.flush()


class Interpreters(ThreadPoolExecutor):
    """Each thread hands its tasks to a process of its own, started on first use."""

    def __init__(self, count: int) -> None:
        super().__init__(count)
        self._children: dict[int, subprocess.Popen[bytes]] = {}

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        return super().submit(self._ask, pickle.dumps((function, arguments, keywords)))

    def _ask(self, task: bytes) -> Any:
        if (thread := threading.get_ident()) not in self._children:
            command = python_calling(__name__, _serve.__name__)
            self._children[thread] = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        child = self._children[thread]
        assert child.stdin
        assert child.stdout
        try:
            pickle.dump(task, child.stdin)
            child.stdin.flush()
            result, error = pickle.load(child.stdout)
        except (EOFError, BrokenPipeError):
            raise ChildProcessError(f"a worker process ended with status {child.wait()}") from None
        if error:
            raise error
        return result

    def __exit__(self, *_: object) -> None:
        """Waits for no task: whoever wanted a result has it by now."""
        self.shutdown(wait=False, cancel_futures=True)
        for child in list(self._children.values()):
            child.kill()
        self.shutdown()
        for child in self._children.values():
            with suppress(BrokenPipeError), child:
                pass
