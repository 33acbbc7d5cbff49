"""Costs other than a solve's time: memory, import, first compile, the exact reference, a study."""

import os
import subprocess
import sys
import tempfile
import tracemalloc
from importlib.util import find_spec

import lsqbench

from .common import OURS, SOLVERS, gaussian, has_solver, require

_ONE_SOLVE = "import lsqbench; lsqbench.solve([[1.0], [2.0]], [1.0, 2.0], solver={!r})"


def _python(*arguments: str, **environment: str) -> None:
    subprocess.run([sys.executable, *arguments], env=os.environ | environment, check=True, capture_output=True)


class Memory:
    version = "1"
    unit = "bytes"
    param_names = ("solver",)
    params = (SOLVERS,)

    def setup(self, solver: str) -> None:
        require(has_solver(solver))
        self.X, self.y = gaussian("200000x32")
        lsqbench.solve(self.X, self.y, solver=solver)

    def track_extra_memory(self, solver: str) -> float:
        """By tracemalloc, since asv's peakmem counts the whole process. It misses numpy.linalg's workspace."""
        tracemalloc.start()
        lsqbench.solve(self.X, self.y, solver=solver)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return float(max(peak, 2**20))  # under a megabyte, it depends on how the threads overlap


class _Slow:
    version = "1"
    number = rounds = repeat = 1
    warmup_time = 0
    timeout = 180


class StartUp(_Slow):
    param_names = ("solver",)
    params = (OURS,)

    def setup(self, solver: str) -> None:
        require(has_solver(solver))

    def time_import_and_solve(self, solver: str) -> None:
        _python("-c", _ONE_SOLVE.format(solver))

    time_import_and_solve.repeat = 3

    def time_first_compile(self, solver: str) -> None:
        with tempfile.TemporaryDirectory() as empty:
            _python("-c", _ONE_SOLVE.format(solver), NUMBA_CACHE_DIR=empty)


class ExactReference(_Slow):
    repeat = 5
    param_names = ("shape",)
    params = (["200x20", "1000x50", "20640x9"],)

    def setup(self, shape: str) -> None:
        require(hasattr(lsqbench, "exact_solution"))
        self.X, self.y = gaussian(shape)

    def time_exact_solution(self, shape: str) -> None:
        lsqbench.exact_solution(self.X, self.y)


class Study(_Slow):
    def setup(self) -> None:
        require(find_spec("lsqbench.__main__") is not None)

    def time_quick_study(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            _python("-m", "lsqbench", "run", "--quick", "--out", folder)
