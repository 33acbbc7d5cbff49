"""Each solver's colour, marker and dashes, the same in every figure.

Colours are Okabe and Ito's, which colour-blind readers can tell apart. No two solvers share a
marker, so the figures also work in grey.
"""

from typing import Any

_DASHED, _DOTTED, _MIXED = (0, (4, 1.5)), (0, (1, 1.2)), (0, (4, 1.2, 1, 1.2))
LOOKS: dict[str, tuple[str, Any, Any]] = {
    "inverse": ("#D55E00", "^", "-"),
    "solve": ("#E69F00", "s", _DASHED),
    "cholesky": ("#CC79A7", "D", _MIXED),
    "householder": ("#0072B2", "o", "-"),
    "householder-plain": ("#0072B2", "h", _DOTTED),
    "lapack-qr": ("#56B4E9", "v", _DASHED),
    "svd": ("#009E73", "P", _MIXED),
    "pivoted-qr": ("#009E73", "p", _DOTTED),
    "refined": ("#000000", "*", "-"),
    "numpy": ("#332288", "<", _DASHED),
    "scipy": ("#44AA99", ">", "-"),
    "sklearn": ("#882255", "X", _MIXED),
    "statsmodels": ("#999933", "d", _DOTTED),
}
_SPARE_COLOURS = ("#AA4499", "#661100", "#117733", "#666666")

HEADLINE = ("inverse", "solve", "cholesky", "householder", "lapack-qr", "svd")
PEERS = ("numpy", "scipy", "sklearn", "statsmodels")


def look(solver: str, field: list[str]) -> dict[str, Any]:
    """Keyword arguments for `plot`. A solver not listed here gets a star by its place in the run."""
    if solver in LOOKS:
        colour, marker, dashes = LOOKS[solver]
    else:
        place = [name for name in [*field, solver] if name not in LOOKS].index(solver)
        colour, marker, dashes = _SPARE_COLOURS[place % 4], (4 + 2 * place, 1, 0), "-"
    return {"color": colour, "marker": marker, "linestyle": dashes, "markerfacecolor": "none"}
