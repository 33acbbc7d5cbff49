"""Linear least squares, measured against the exact answer."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lsqbench.auditing import audit as audit
    from lsqbench.auditing.findings import Audit as Audit
    from lsqbench.comparison import Comparison as Comparison
    from lsqbench.comparison import compare as compare
    from lsqbench.errors import BreakdownError as BreakdownError
    from lsqbench.exact import condition_number as condition_number
    from lsqbench.exact import exact_solution as exact_solution
    from lsqbench.problems.generate import Problem as Problem
    from lsqbench.problems.generate import make_problem as make_problem
    from lsqbench.regression import fit as fit
    from lsqbench.regression.lstsq import lstsq as lstsq
    from lsqbench.regression.result import Fit as Fit
    from lsqbench.report.figures import figure as figure
    from lsqbench.results.scores import Score as Score
    from lsqbench.solvers import solve as solve
    from lsqbench.sweeping import Sweep as Sweep
    from lsqbench.sweeping import sweep as sweep

# Each name loads on first use, so that `lsqbench --help` waits for neither NumPy nor Numba.
_HOMES = {
    "BreakdownError": "errors",
    "solve": "solvers",
    "exact_solution": "exact",
    "condition_number": "exact",
    "make_problem": "problems.generate",
    "Problem": "problems.generate",
    "fit": "regression",
    "lstsq": "regression.lstsq",
    "Fit": "regression.result",
    "figure": "report.figures",
    "compare": "comparison",
    "Comparison": "comparison",
    "sweep": "sweeping",
    "Sweep": "sweeping",
    "audit": "auditing",
    "Audit": "auditing.findings",
    "Score": "results.scores",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name == "estimators":
        return import_module(f"{__name__}.estimators")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
