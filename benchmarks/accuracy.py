"""Digits lost, so that a faster but sloppier commit shows. asv takes lower as better."""

import math
from fractions import Fraction

import numpy as np
from flint import fmpq, fmpq_mat

import lsqbench

from .common import SOLVERS, has_solver, require

CASES = ["1e2", "1e5", "1e7", "1e12", "1e10-residual", "rank-deficient"]
SEEDS = 16  # their mean moves little when only the order of roundings changes
FLOOR = 2.0  # under it, one last bit would count as a regression


def _rational(A: np.ndarray) -> fmpq_mat:
    return fmpq_mat(len(A), A.size // len(A), [fmpq(*value.as_integer_ratio()) for value in A.ravel().tolist()])


def _problem(case: str, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """X, y and the exact minimum-norm solution."""
    rng = np.random.default_rng(seed)
    U, V = np.linalg.qr(rng.standard_normal((60, 9)))[0], np.linalg.qr(rng.standard_normal((8, 8)))[0]
    kappa = 10.0 if case == "rank-deficient" else float(case.removesuffix("-residual"))
    X = U[:, :8] * np.geomspace(1, 1 / kappa, 8) @ V
    y = X @ rng.standard_normal(8) + (U[:, 8] if case.endswith("-residual") else 0)
    A = _rational(X)
    solution = (A.transpose() * A).solve(A.transpose() * _rational(y))
    theta = np.array([float(Fraction(int(value.p), int(value.q))) for value in solution.entries()])
    if case == "rank-deficient":  # twins share their coefficient equally
        return np.column_stack([X, X[:, 0]]), y, np.r_[theta[0] / 2, theta[1:], theta[0] / 2]
    return X, y, theta


def _lost(solver: str, X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> float:
    try:
        error = np.abs(lsqbench.solve(X, y, solver=solver) - theta).max() / np.abs(theta).max()
    except np.linalg.LinAlgError:
        return 16.0
    return min(16 + math.log10(max(error, 1e-16)), 16.0)


class Accuracy:
    version = "1"
    unit = "digits lost"
    param_names = ("solver", "case")
    params = (SOLVERS, CASES)

    def setup(self, solver: str, case: str) -> None:
        require(has_solver(solver))

    def track_digits_lost(self, solver: str, case: str) -> float:
        return max(FLOOR, sum(_lost(solver, *_problem(case, seed)) for seed in range(SEEDS)) / SEEDS)
