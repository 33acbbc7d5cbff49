"""The one list of solvers. Every experiment, contract test and figure takes its solvers from here."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np

from lsqbench.errors import BreakdownError, unknown_name
from lsqbench.inputs import Flags, Floats, require_finite_problem, require_memory
from lsqbench.solvers import householder, lapack, normal_equations, peers
from lsqbench.solvers.answer import Answer
from lsqbench.solvers.refined import refined, refined_at_once
from lsqbench.traits import Group, Law


class Package(NamedTuple):
    name: str  # as pip knows it
    module: str


@dataclass(frozen=True)
class Solver:
    name: str
    method: Callable[..., Answer]  # of X and y
    summary: str
    law: Law = Law.STABLE  # which a guest is held to, as it declares none
    _: KW_ONLY
    groups: tuple[Group, ...] = ()
    needs: Package | None = None
    takes_seed: bool = False  # as the keyword `seed`, which must have a default
    # Leading terms a·rows·cols² + b·cols³ of the flop count, where there is a simple one.
    flops: tuple[float, float] | None = None
    square_workspace: bool = False  # allocates cols × cols, however few the rows
    checks_input: bool = False  # takes X in any precision, and checks the values in its own pass
    compiles: bool = False  # on the first call with each kind of input
    # Solves a stack in one call, if it can. A problem whose coefficients it leaves not finite is solved alone.
    at_once: Callable[[Floats, Floats], Floats | None] | None = None
    guest: Callable[..., object] | None = None  # the user's own function, as they gave it

    def knowing(self, single: Flags | None) -> "Solver":
        """Told which of X's columns were stored as float32, if it is the solver that allows for their rounding."""
        return replace(self, method=partial(refined, single=single)) if self.method is refined else self

    def seeded(self, seed: int) -> "Solver":
        return replace(self, method=partial(self.method, seed=seed)) if self.takes_seed else self

    @property
    def missing(self) -> str | None:
        """The package that it needs, if that is not installed."""
        return self.needs.name if self.needs and find_spec(self.needs.module) is None else None

    @property
    def installed(self) -> bool:
        return not self.missing

    def run(self, X: Floats, y: Floats) -> Answer:
        """Solve a problem that came through `as_problem`."""
        if self.checks_input:
            return self.method(X, y)
        if self.needs and self.missing:
            raise ValueError(f"solver {self.name!r} needs a package that is missing: pip install {self.missing}")
        require_finite_problem(X, y)
        if self.square_workspace and X.shape[1] > 5000:
            require_memory(X.shape[1], X.shape[1], copies=4)
        try:
            with np.errstate(all="ignore"):
                answer = self.method(X.astype(y.dtype, copy=False), y)
        except BreakdownError:
            raise
        except np.linalg.LinAlgError as error:
            raise BreakdownError.because(f"{self.name} broke down: {str(error).rstrip('.')}") from error
        if not np.isfinite(answer.coef).all():
            raise BreakdownError.because(f"{self.name} broke down: its coefficients are not finite")
        answer.coef = answer.coef.astype(y.dtype, copy=False)
        return answer


_normal_equations = partial(Solver, law=Law.SQUARED, groups=(Group.LECTURE,), square_workspace=True)
_qr = partial(Solver, flops=(2, -2 / 3))
_library = partial(Solver, groups=(Group.LIBRARIES,))

SOLVERS = {
    solver.name: solver
    for solver in (
        _normal_equations(
            "inverse", normal_equations.inverse, "inv(X.T @ X) @ X.T @ y, as textbooks print it", flops=(3, 2)
        ),
        _normal_equations("solve", normal_equations.lu, "LU on the normal equations", flops=(1, 2 / 3)),
        _normal_equations("cholesky", normal_equations.cholesky, "Cholesky on the normal equations", flops=(1, 1 / 3)),
        _qr(
            "householder",
            householder.tiled,
            "our tiled, threaded Householder QR",
            groups=(Group.LECTURE,),
            checks_input=True,
            compiles=True,
        ),
        _qr("householder-plain", householder.plain, "the textbook Householder loop", compiles=True),
        _qr("lapack-qr", lapack.qr, "LAPACK's Householder QR (gels)", groups=(Group.LECTURE,)),
        Solver(
            "svd", lapack.svd, "LAPACK's SVD (gelsd), cut at eps·max(rows, cols)", groups=(Group.LECTURE,), flops=(2, 2)
        ),
        _qr("pivoted-qr", lapack.pivoted_qr, "LAPACK's pivoted QR (gelsy), cut at eps·max(rows, cols)"),
        _qr(
            "refined",
            refined,
            "the default: our QR, refined to the last digit",
            Law.LAST_DIGIT,
            checks_input=True,
            compiles=True,
            at_once=refined_at_once,
        ),
        _library("numpy", peers.numpy, "numpy.linalg.lstsq at its defaults"),
        _library("scipy", peers.scipy, "scipy.linalg.lstsq at its defaults"),
        _library(
            "sklearn",
            peers.sklearn,
            "scikit-learn's LinearRegression at its defaults",
            needs=Package("scikit-learn", "sklearn"),
        ),
        _library(
            "statsmodels",
            peers.statsmodels,
            "statsmodels' OLS at its defaults",
            needs=Package("statsmodels", "statsmodels"),
        ),
    )
}


def find_solver(name: str) -> Solver:
    try:
        return SOLVERS[name]
    except (KeyError, TypeError):
        raise unknown_name("solver", name, SOLVERS) from None
