"""Run kernels side by side on ordinary threads.

Numba's own thread pools are unsafe either across Python threads or across `fork`. Kernels that
release the GIL, on a pool that a forked child builds anew, are safe in both.
"""

import functools
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import pairwise
from typing import Any, TypeVar

import numba
import numpy as np
from threadpoolctl import ThreadpoolController

Task = TypeVar("Task")
Result = TypeVar("Result")

_ACCELERATE_VARIABLE = "VECLIB_MAXIMUM_THREADS"
_BLAS_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", _ACCELERATE_VARIABLE)


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS, thread_name_prefix="lsqbench")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


@functools.cache
def _blas_libraries() -> list[Any]:
    return ThreadpoolController().select(user_api="blas").lib_controllers


def _numba_limit() -> int:
    try:
        numba.threading_layer()
    except ValueError:  # not started, so no limit was set; asking would start it, and break a later fork
        return numba.config.NUMBA_NUM_THREADS
    return numba.get_num_threads()


@functools.cache
def _blas_is_hidden() -> bool:
    """threadpoolctl can neither read nor set the threads of Apple's Accelerate."""
    build: Any = np.show_config("dicts")
    return not _blas_libraries() or build["Build Dependencies"]["blas"]["name"] == "accelerate"


def _limits_in(*variables: str) -> list[int]:
    values = (os.environ.get(name, "").partition(",")[0].strip() for name in variables)  # OpenMP's may be a list
    return [int(value) for value in values if value.isdecimal() and int(value)]


def thread_limit() -> int:
    """The tighter of Numba's limit and BLAS's, so that each usual way to limit threads works."""
    unseen = _limits_in(*_BLAS_VARIABLES) if _blas_is_hidden() else ()
    cores = [len(os.sched_getaffinity(0))] if hasattr(os, "sched_getaffinity") else ()  # Numba reads it only once
    return min([_numba_limit(), *cores, *(library.num_threads for library in _blas_libraries()), *unseen])


@contextmanager
def one_thread() -> Iterator[None]:
    """For BLAS and so for our kernels. `threadpool_limits` would search the process for libraries each time."""
    before = [(library, library.num_threads) for library in _blas_libraries()]
    for library, _ in before:
        library.set_num_threads(1)
    try:
        yield
    finally:
        for library, threads in before:
            library.set_num_threads(threads)


def most_threads() -> int:
    """How many any solver may use now, ours or a library's. Timings are labelled with it."""
    unseen = [min([os.cpu_count() or 1, *_limits_in(_ACCELERATE_VARIABLE)])] if _blas_is_hidden() else ()
    return max([thread_limit(), *(library.num_threads for library in _blas_libraries()), *unseen])


def row_shares(rows: int, most: int) -> list[slice]:
    """Equal runs of rows, the longest first, for at most `most` threads."""
    if most < 2:
        return [slice(0, rows)]
    threads = min(most, thread_limit())
    return [slice(*ends) for ends in pairwise(-(-rows * i // threads) for i in range(threads + 1))]


class _Thread(threading.local):
    is_sharing = False


_thread = _Thread()


def _as_share(function: Callable[[Task], Result], task: Task) -> Result:
    _thread.is_sharing = True
    try:
        return function(task)
    finally:
        _thread.is_sharing = False


def side_by_side(function: Callable[[Task], Result], tasks: Sequence[Task]) -> list[Result]:
    """`function` of each task, in order. The calling thread takes the first."""
    if len(tasks) == 1 or _thread.is_sharing:  # a worker that waited for the pool could wait for ever
        return list(map(function, tasks))
    try:
        others = [_pool().submit(_as_share, function, task) for task in tasks[1:]]
    except RuntimeError:
        if threading.main_thread().is_alive():
            raise
        return list(map(function, tasks))  # pools close with the main thread, but other threads may go on
    return [_as_share(function, tasks[0]), *(other.result() for other in others)]


def in_shares(function: Callable[[Task], Result], tasks: Sequence[Task], most: int) -> list[Result]:
    """`function` of each task, in order, with a run of tasks for each of at most `most` threads."""
    if min(most, len(tasks)) < 2:
        return list(map(function, tasks))
    runs = side_by_side(lambda share: list(map(function, tasks[share])), row_shares(len(tasks), min(most, len(tasks))))
    return [result for run in runs for result in run]
