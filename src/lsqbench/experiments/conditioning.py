"""Is κ(XᵀX) = κ(X)², and what does rounding XᵀX do to it?"""

from collections.abc import Iterator

import numpy as np

from lsqbench.exact import condition_number
from lsqbench.exact.reference import Reference
from lsqbench.exact.spectrum import condition_by_orthogonalising
from lsqbench.experiments.study import Study
from lsqbench.metrics import unit_roundoff
from lsqbench.problems.families import lauchli
from lsqbench.problems.generate import make_problem
from lsqbench.table import Row


def conditioning(study: Study) -> Iterator[Row]:
    """κ(X) comes from Gram–Schmidt and κ(XᵀX) from an inverse: squaring one would prove nothing."""
    rows, cols, dtype = max(study.rows, study.cols), min(study.rows, study.cols), study.dtypes[0]
    rows = min(rows, max(1000, 2 * cols))  # κ does not need more, and each entry becomes a ball
    for kappa in study.kappa_grid(16):
        for seed in study.seed_range(3):
            problem = make_problem(rows, cols, kappa, dtype=dtype, seed=seed)
            X, exact = problem.X, Reference(problem.X, problem.y)
            yield {
                "dtype": dtype,
                "rows": rows,
                "cols": cols,
                "kappa_target": kappa,
                "seed": seed,
                "kappa": condition_by_orthogonalising(X) if exact.rank == cols else np.inf,
                "kappa_gram_exact": exact.gram_kappa,
                "kappa_gram_float": condition_number(X.T @ X),
                "unit_roundoff": unit_roundoff(dtype),
            }


def information(study: Study) -> Iterator[Row]:
    """Singular values of X beside those that the rounded XᵀX still holds."""
    X = make_problem(200, 20, 1e14, seed=study.seed).X
    recovered = np.sqrt(np.linalg.svd(X.T @ X, compute_uv=False))
    for index, (true, left) in enumerate(zip(np.linalg.svd(X, compute_uv=False), recovered, strict=True)):
        yield {"case": "spectrum", "x": index + 1, "from_design": true, "from_gram": left}
    for epsilon in np.logspace(-4, -12, 33):
        X = lauchli(3, 2, epsilon)
        gram = X.T @ X
        # The small eigenvalue of [[a, b], [b, a]] is a − b, and this subtraction is exact.
        smallest = np.sqrt(gram[0, 0] - gram[0, 1])
        yield {"case": "lauchli", "x": epsilon, "from_design": np.linalg.svd(X)[1][-1], "from_gram": smallest}
