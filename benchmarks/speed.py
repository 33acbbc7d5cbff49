"""The time of one solve. Explicit versions keep a benchmark's history when its code is edited."""

import functools

import numpy as np

import lsqbench

from .common import OURS, SOLVERS, gaussian, has_solver, require


@functools.cache  # asv calls setup before every repeat
def _checked_problem(solver: str, shape: str, dtype: str, order: str) -> tuple[np.ndarray, np.ndarray]:
    require(has_solver(solver))
    X, y = gaussian(shape.removesuffix("-rank45"))
    if shape.endswith("-rank45"):
        X[:, 45:] = X[:, :5]
    X, y = X.astype(dtype, order=order, copy=False), y.astype(dtype)
    coef = lsqbench.solve(X, y, solver=solver)
    gradient = np.einsum("ij,i->j", X, y - np.einsum("ij,j->i", X, coef))  # einsum wakes no BLAS threads
    assert np.abs(gradient).max() < np.finfo(dtype).eps ** 0.5 * len(X) ** 0.5
    return X, y


class _Solve:
    version = "1"
    rounds = 1
    repeat = (3, 15, 0.2)
    warmup_time = 0.01

    def setup(self, solver: str, shape: str, dtype: str = "float64", order: str = "C") -> None:
        self.X, self.y = _checked_problem(solver, shape, dtype, order)

    def time_solve(self, solver: str, *_: str) -> None:
        lsqbench.solve(self.X, self.y, solver=solver)


class EverySolver(_Solve):
    param_names = ("solver", "shape")
    params = (SOLVERS, ["50x4", "1000x10", "20640x9", "1000000x8", "20000x300"])


class LargeShapes(_Solve):
    param_names = ("solver", "shape")
    params = ([*OURS, "numpy"], ["200000x32", "100000x100", "8000x1000"])


class Layouts(_Solve):
    param_names = ("solver", "shape", "dtype", "order")
    params = (
        [*OURS, "cholesky", "lapack-qr"],
        ["1000000x8", "20000x100"],
        ["float64", "float32"],
        ["C", "F"],
    )


class MinimumNorm(_Solve):
    param_names = ("solver", "shape")
    params = (["refined", "numpy"], ["200x5000", "100000x50-rank45"])
