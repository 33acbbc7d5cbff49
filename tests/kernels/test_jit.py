import shutil
from pathlib import Path

from support import python

import lsqbench


def test_an_upgrade_never_runs_a_stale_kernel(tmp_path):
    """Numba by itself would miss this: the edit is in another file than the cached function."""
    package = tmp_path / "lsqbench"
    shutil.copytree(Path(lsqbench.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    code = """
import numpy as np
from lsqbench.kernels.correction import first_guess
print(first_guess(np.array([[2.0]]), np.array([6.0]), 0, np.array([0]), 1)[0, 0], len(first_guess.stats.cache_hits))
"""
    assert python(code, cwd=tmp_path) == "3.0 0"
    assert python(code, cwd=tmp_path) == "3.0 1"
    helper = package / "kernels" / "triangular.py"
    helper.write_text(helper.read_text("utf-8").replace("x[j] /= R[j, j]", "x[j] /= 2 * R[j, j]"), "utf-8")
    assert python(code, cwd=tmp_path) == "1.5 0"


def test_right_on_a_processor_without_wide_vectors_or_fma(tmp_path):
    code = """
import numpy as np, lsqbench
problem = lsqbench.make_problem(700, 14, kappa=1e8)
exact = lsqbench.exact_solution(problem.X, problem.y)
for solver in "householder", "refined":
    print(np.abs(lsqbench.solve(problem.X, problem.y, solver) - exact).max() / np.abs(exact).max())
"""
    output = python(code, NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES="", NUMBA_CACHE_DIR=str(tmp_path))
    householder, refined = map(float, output.split())
    assert householder < 1e-7
    assert refined < 1e-15
