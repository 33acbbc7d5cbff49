"""Work that times nothing, done here or on an executor, with the same results in the same order."""

import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from contextlib import redirect_stdout
from functools import lru_cache
from typing import Any, TypeVar

import cloudpickle

from lsqbench.interpreters import usable_cores
from lsqbench.kernels.threads import one_thread

Task = TypeVar("Task")
Result = TypeVar("Result")

_unpacked = lru_cache(maxsize=1)(cloudpickle.loads)  # so that a function that compiles does so once in each process


def _call(packed: bytes, task: Any) -> Any:
    with one_thread():
        return _unpacked(packed)(task)


def _workers(executor: Executor) -> int:
    """`Executor` has no word for it, so this knows the standard library's pools and Dask's."""
    if client := getattr(executor, "_client", None):
        return max(1, sum(client.nthreads().values()))
    return getattr(executor, "_max_workers", None) or usable_cores()


def in_order(function: Callable[[Task], Result], tasks: Iterable[Task], executor: Executor | None) -> Iterator[Result]:
    """`function` of each task, with two tasks in flight for each worker.

    Each call has one thread, so that its rounding errors depend neither on where it runs nor on the number of cores.
    """
    if executor is None:
        for task in tasks:
            with one_thread():
                result = function(task)
            yield result
        return
    packed, most = cloudpickle.dumps(function), 2 * _workers(executor)  # which can send a lambda
    waiting = deque[Future[Result]]()
    # Calls on threads of this process would undo each other's changes to these three.
    with one_thread(), warnings.catch_warnings(), redirect_stdout(sys.stdout):
        try:
            for task in tasks:
                waiting.append(executor.submit(_call, packed, task))
                if len(waiting) >= most:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        finally:
            for future in waiting:
                future.cancel()
