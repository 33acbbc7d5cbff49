"""Time any callable."""

import statistics
import time
from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

Result = TypeVar("Result")


class Timing(NamedTuple, Generic[Result]):
    result: Result  # of the last call, so that what was timed can be checked
    best: float
    median: float


def time_calls(function: Callable[[], Result], budget: float, least: int = 1) -> Timing[Result]:
    """Call at least `least` times, and on until `budget` seconds are spent. Warm `function` up first."""
    times: list[float] = []
    deadline = time.perf_counter() + budget
    while len(times) < least or time.perf_counter() < deadline:
        start = time.perf_counter()
        result = function()
        times.append(time.perf_counter() - start)
    return Timing(result, min(times), statistics.median(times))


def settle() -> None:
    """Let BLAS's workers stop spinning, or they would take a core from the next contender."""
    time.sleep(0.12)
