"""Call the user's solver in a process of its own, where a hang or a crash can be survived."""

import pickle
import queue
import subprocess
import sys
import threading
import time
import warnings
from contextlib import suppress
from functools import partial
from typing import IO, Any, Literal, NamedTuple

import cloudpickle
import numpy as np
import psutil
from numba.core.event import install_timer
from threadpoolctl import threadpool_limits

from lsqbench.inputs import Floats
from lsqbench.loading import load_function
from lsqbench.memory import usable_bytes
from lsqbench.problems.generate import Problem
from lsqbench.processes import private_pipes, python_calling
from lsqbench.solvers.external import Function, coefficients_from

_WATCH_SECONDS = 0.1  # between looks at the memory of a call that is still running


class Reply(NamedTuple):
    coef: Floats | None
    problem: str = ""  # why there are no coefficients
    modified: bool = False
    fatal: bool = False  # the process is gone, or is still busy
    raised: bool = False
    ran_out_of: Literal["time", "memory"] | None = None
    compiling: float = 0.0  # seconds of the call that Numba took


def _portable(function: Function | str) -> bytes:
    """By value where possible: the other process may be unable to import a test module."""
    inner = function.func if isinstance(function, partial) else function
    module = sys.modules.get(getattr(inner, "__module__", None) or "")
    local = module is not None and "site-packages" not in (getattr(module, "__file__", None) or "site-packages")
    if local and not str(getattr(module, "__name__", "")).startswith("lsqbench"):
        cloudpickle.register_pickle_by_value(module)
        try:
            with suppress(Exception):
                return cloudpickle.dumps(function)
        finally:
            cloudpickle.unregister_pickle_by_value(module)
    try:
        return cloudpickle.dumps(function)
    except Exception as error:
        raise ValueError(
            f"cannot send the solver to another process ({error}); pass it as 'module:function'"
        ) from error


class Worker:
    def __init__(self, function: Function | str) -> None:
        self._payload = _portable(function)
        self._process = subprocess.Popen(
            python_calling(__name__, serve.__name__), stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self._replies: queue.Queue[Reply] = queue.Queue()
        threading.Thread(target=self._listen, daemon=True).start()

    def load(self, timeout: float) -> Reply:
        """Raises ValueError if the function cannot be loaded, for any reason but a want of time or memory."""
        reply = self._ask(self._payload, timeout)
        if (failure := reply.problem) and not reply.ran_out_of:
            raise ValueError(failure if failure.startswith("cannot load") else f"cannot load the solver: it {failure}")
        return reply

    def solve(self, problem: Problem, timeout: float) -> Reply:
        return self._ask((problem.X, problem.y), timeout)

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as replies, suppress(EOFError, pickle.UnpicklingError):
            while True:
                self._replies.put(pickle.load(replies))
        self._replies.put(Reply(None, f"ended its process with status {self._process.wait()}", fatal=True))

    def _ask(self, message: Any, timeout: float) -> Reply:
        assert self._process.stdin
        with suppress(OSError):  # it has died, and the listener will say so
            _send(message, self._process.stdin)
        deadline = time.monotonic() + timeout
        while (left := deadline - time.monotonic()) > 0:
            with suppress(queue.Empty):
                return self._replies.get(timeout=min(left, _WATCH_SECONDS))
            if self._is_filling_memory():
                self._process.kill()
                return Reply(None, "took over half of the memory", fatal=True, ran_out_of="memory")
        return Reply(None, f"hung or is slow: no answer in {timeout:.0f} s", fatal=True, ran_out_of="time")

    def _is_filling_memory(self) -> bool:
        """A solver that forms all of Q asks for 115 GB at 120000 rows, and not every system refuses."""
        with suppress(psutil.Error):
            return psutil.Process(self._process.pid).memory_info().rss > usable_bytes() / 2
        return False

    def close(self) -> None:
        assert self._process.stdin
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            self._process.stdin.close()


def _send(message: Any, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def reply_from(function: Function, X: Floats, y: Floats) -> Reply:
    given = X.copy(), y.copy()
    compiling: list[float] = []
    try:
        with install_timer("numba:compile", compiling.append):
            coef = coefficients_from(function, *given)
        reply = Reply(coef) if np.isfinite(coef).all() else Reply(None, "returned NaN or Inf")
    except (Exception, SystemExit) as error:
        ran_out_of: Literal["memory"] | None = "memory" if isinstance(error, MemoryError) else None
        reply = Reply(None, f"raised {type(error).__name__}: {error}"[:200], raised=True, ran_out_of=ran_out_of)
    untouched = np.array_equal(given[0], X) and np.array_equal(given[1], y)
    return reply._replace(modified=not untouched, compiling=sum(compiling))


def serve() -> None:
    requests, replies = private_pipes()
    warnings.simplefilter("ignore")
    with suppress(EOFError):
        try:
            function = pickle.loads(pickle.load(requests))
            function = load_function(function) if isinstance(function, str) else function
        except Exception as error:
            return _send(Reply(None, str(error) if isinstance(error, ValueError) else f"raised {error!r}"), replies)
        _send(Reply(None), replies)
        threadpool_limits(1, "blas")  # on a busy machine, its threads would wait for each other until time ran out
        while True:
            _send(reply_from(function, *pickle.load(requests)), replies)
