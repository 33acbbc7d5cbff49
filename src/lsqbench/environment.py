"""What a result depends on, for run.json. No host name, user name or path."""

import platform
import subprocess
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

import llvmlite.binding
import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS, so that it is listed)
from threadpoolctl import threadpool_info

from lsqbench.kernels.vectors import VECTOR_BYTES
from lsqbench.solvers.registry import SOLVERS, Solver
from lsqbench.solvers.threads import thread_limit

_PACKAGES = (
    "lsqbench",
    "numpy",
    "scipy",
    "numba",
    "python-flint",
    "matplotlib",
    "scikit-learn",
    "statsmodels",
)


def _commit() -> str | None:
    """None unless this package is itself a git checkout, as opposed to installed inside one."""

    def git(*arguments: str) -> str:
        return subprocess.check_output(
            ["git", *arguments], cwd=Path(__file__).parent, text=True, stderr=subprocess.DEVNULL
        ).strip()

    try:
        git("ls-files", "--error-unmatch", "__init__.py")
        return git("rev-parse", "HEAD") + ("-dirty" if git("status", "--porcelain", ".") else "")
    except (OSError, subprocess.CalledProcessError):
        return None


def describe(field: Sequence[Solver] = ()) -> dict[str, Any]:
    installed = {package.name: package.version for name in _PACKAGES for package in metadata.distributions(name=name)}
    return {
        "commit": _commit(),
        "versions": {"python": platform.python_version(), **installed},
        "processor": f"{platform.machine()} {llvmlite.binding.get_host_cpu_name()}",
        "vector_bits": 8 * VECTOR_BYTES,
        "threads": thread_limit(),
        "blas": [
            {
                "library": pool["internal_api"],
                "version": pool["version"],
                "kernel": pool.get("architecture"),
                "threads": pool["num_threads"],
            }
            for pool in threadpool_info()
            if pool["user_api"] == "blas"
        ],
        # So that a folder can be drawn without importing a solver, and by a release that has other ones.
        "registered": {
            name: {"summary": solver.summary, "law": solver.law, "groups": solver.groups}
            for name, solver in SOLVERS.items()
        },
    }
