"""A library's solver, to be guarded as docs/guarding.md shows."""

import numpy as np

__version__ = "1.0"


def solve(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Columns are brought to one size first, so that their units cannot make the SVD drop one."""
    sizes = np.abs(X).max(axis=0)
    sizes[sizes == 0] = 1
    return np.linalg.lstsq(X / sizes, y)[0] / sizes
