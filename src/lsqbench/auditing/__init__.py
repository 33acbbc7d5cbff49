"""Grade the user's own solver."""

from collections.abc import Sequence
from contextlib import closing

from numpy.typing import DTypeLike
from threadpoolctl import threadpool_limits

from lsqbench.auditing.cases import verdict_cases
from lsqbench.auditing.findings import Audit, conclude
from lsqbench.auditing.interview import Interview
from lsqbench.auditing.probes import all_probes
from lsqbench.auditing.request import checked_shapes, name_and_function, standard_for
from lsqbench.auditing.standards import Shape
from lsqbench.auditing.worker import Worker
from lsqbench.inputs import require_real, require_whole
from lsqbench.solvers.external import Function


def audit(
    solver: Function | str,
    seconds: float = 18.0,
    *,
    dtype: DTypeLike = "float64",
    shape: Shape | Sequence[Shape] | None = None,
    seed: int = 0,
) -> Audit:
    """Is `solver(X, y)` backward stable? It may also be named, as "module:function" or as a registered solver.

    It runs in another process, for about `seconds` at most, not counting Numba's compiling. If that is too little,
    the verdict is inconclusive. `shape` is (rows, cols) or a list of them, in place of the audit's own shapes.
    """
    require_real("seconds", seconds, 1)
    require_whole("seed", seed, 0)
    standard, shapes = standard_for(dtype), None if shape is None else checked_shapes(shape)
    name, function = name_and_function(solver, seed)
    # Our BLAS threads would spin after each problem is built, on the cores that the solver needs.
    with closing(Worker(function)) as worker, threadpool_limits(1, "blas"):
        cases = verdict_cases(standard, shapes, seed)
        record = Interview(worker, seconds).conduct(cases, list(all_probes(standard.dtype, seed)))
        return conclude(name, standard, seed, record)
