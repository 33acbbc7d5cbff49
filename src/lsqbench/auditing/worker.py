"""Call the user's solver in a process of its own, where a hang or a crash can be survived."""

import os
import pickle
import queue
import subprocess
import sys
import threading
import warnings
from contextlib import suppress
from typing import IO, Any, NamedTuple

import cloudpickle
import numpy as np

from lsqbench.inputs import Floats
from lsqbench.processes import python_calling
from lsqbench.solvers.external import Function, coefficients_from, load_function


class Reply(NamedTuple):
    coef: Floats | None
    problem: str = ""  # why there are no coefficients
    modified: bool = False
    fatal: bool = False  # the process is gone


def _portable(function: Function | str) -> bytes:
    """By value where possible: the other process may be unable to import a test module."""
    module = sys.modules.get(getattr(function, "__module__", None) or "")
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
    def __init__(self, function: Function | str, timeout: float) -> None:
        """Raises ValueError if the function cannot be loaded within `timeout` seconds."""
        payload = _portable(function)
        self._process = subprocess.Popen(
            python_calling(__name__, serve.__name__), stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self._replies: queue.Queue[Reply] = queue.Queue()
        threading.Thread(target=self._listen, daemon=True).start()
        if failure := self.ask(payload, timeout).problem:
            self.close()
            raise ValueError(failure if failure.startswith("cannot load") else f"cannot load the solver: it {failure}")

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as replies, suppress(EOFError, pickle.UnpicklingError):
            while True:
                self._replies.put(pickle.load(replies))
        self._replies.put(Reply(None, f"ended its process with status {self._process.wait()}", fatal=True))

    def ask(self, message: Any, timeout: float) -> Reply:
        assert self._process.stdin
        with suppress(OSError):  # it has died, and the listener will say so
            _send(message, self._process.stdin)
        try:
            return self._replies.get(timeout=timeout)
        except queue.Empty:
            return Reply(None, f"hung: no answer in {timeout:.0f} s", fatal=True)

    def close(self) -> None:
        assert self._process.stdin
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            self._process.stdin.close()


def _send(message: Any, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _call(function: Function, X: Floats, y: Floats) -> Reply:
    given = X.copy(), y.copy()
    try:
        coef = coefficients_from(function, *given)
        reply = Reply(coef) if np.isfinite(coef).all() else Reply(None, "returned NaN or Inf")
    except (Exception, SystemExit) as error:
        reply = Reply(None, f"raised {type(error).__name__}: {error}"[:200])
    return reply._replace(modified=not (np.array_equal(given[0], X) and np.array_equal(given[1], y)))


def serve() -> None:
    # Keep the pipes private: the solver may print, or read its input.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    warnings.simplefilter("ignore")
    with suppress(EOFError):
        try:
            function = pickle.loads(pickle.load(requests))
            function = load_function(function) if isinstance(function, str) else function
        except Exception as error:
            return _send(Reply(None, str(error) if isinstance(error, ValueError) else f"raised {error!r}"), replies)
        _send(Reply(None), replies)
        while True:
            _send(_call(function, *pickle.load(requests)), replies)
