"""The one list of solvers. Every experiment, contract test and figure takes its solvers from here."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec

import numpy as np

from lsqbench.errors import BreakdownError, unknown_name
from lsqbench.inputs import Flags, Floats, require_finite_problem, require_memory
from lsqbench.solvers import householder, lapack, normal_equations, peers
from lsqbench.solvers.answer import Answer
from lsqbench.solvers.refined import refined, refined_at_once


@dataclass(frozen=True)
class Solver:
    name: str
    method: Callable[[Floats, Floats], Answer]
    summary: str
    # Leading terms a·rows·cols² + b·cols³ of the flop count, where there is a simple one.
    flops: tuple[float, float] | None = None
    forms_gram: bool = False  # and so answers to the bound uκ²
    streams: bool = False  # reads X in place, in any precision, and checks the values in its own pass
    needs: str | None = None  # the optional package that provides a module of the solver's name
    # Solves a stack in one call, if it can. A problem whose coefficients it leaves not finite is solved alone.
    at_once: Callable[[Floats, Floats], Floats | None] | None = None

    def knowing(self, single: Flags | None) -> "Solver":
        """Told which of X's columns were stored as float32, if it is the solver that allows for their rounding."""
        return replace(self, method=partial(refined, single=single)) if self.method is refined else self

    @property
    def installed(self) -> bool:
        return self.needs is None or find_spec(self.name) is not None

    def run(self, X: Floats, y: Floats) -> Answer:
        """Solve a problem that came through `as_problem`."""
        if self.streams:
            return self.method(X, y)
        if self.needs and not self.installed:
            raise ValueError(f"solver {self.name!r} needs a package that is missing: pip install {self.needs}")
        require_finite_problem(X, y)
        if self.forms_gram and X.shape[1] > 5000:
            require_memory(X.shape[1], X.shape[1], copies=4)
        try:
            with np.errstate(all="ignore"):
                coef, rank = self.method(X.astype(y.dtype, copy=False), y)
        except BreakdownError:
            raise
        except np.linalg.LinAlgError as error:
            raise BreakdownError.because(f"{self.name} broke down: {str(error).rstrip('.')}") from error
        if not np.isfinite(coef).all():
            raise BreakdownError.because(f"{self.name} broke down: its coefficients are not finite")
        return coef.astype(y.dtype, copy=False), rank


SOLVERS = {
    solver.name: solver
    for solver in (
        Solver(
            "inverse",
            normal_equations.inverse,
            "inv(X.T @ X) @ X.T @ y, as textbooks print it",
            (3, 2),
            forms_gram=True,
        ),
        Solver("solve", normal_equations.lu, "LU on the normal equations", (1, 2 / 3), forms_gram=True),
        Solver(
            "cholesky",
            normal_equations.cholesky,
            "Cholesky on the normal equations",
            (1, 1 / 3),
            forms_gram=True,
        ),
        Solver("householder", householder.tiled, "our tiled, threaded Householder QR", (2, -2 / 3), streams=True),
        Solver("householder-plain", householder.plain, "the textbook Householder loop", (2, -2 / 3)),
        Solver("lapack-qr", lapack.qr, "LAPACK's Householder QR (gels)", (2, -2 / 3)),
        Solver("svd", lapack.svd, "LAPACK's SVD (gelsd), cut at eps·max(rows, cols)", (2, 2)),
        Solver("pivoted-qr", lapack.pivoted_qr, "LAPACK's pivoted QR (gelsy), same cutoff", (2, -2 / 3)),
        Solver(
            "refined",
            refined,
            "the default: our QR, refined to the last digit",
            (2, -2 / 3),
            streams=True,
            at_once=refined_at_once,
        ),
        Solver("numpy", peers.numpy, "numpy.linalg.lstsq at its defaults"),
        Solver("scipy", peers.scipy, "scipy.linalg.lstsq at its defaults"),
        Solver("sklearn", peers.sklearn, "scikit-learn's LinearRegression at its defaults", needs="scikit-learn"),
        Solver("statsmodels", peers.statsmodels, "statsmodels' OLS at its defaults", needs="statsmodels"),
    )
}


def find_solver(name: str) -> Solver:
    try:
        return SOLVERS[name]
    except (KeyError, TypeError):
        raise unknown_name("solver", name, SOLVERS) from None
