"""Which rows of the accuracy table an exhibit is about."""

from lsqbench.plotting.readings import measured
from lsqbench.plotting.view import View
from lsqbench.results.table import NoData, Table
from lsqbench.topics.accuracy import ACCURACY


def all_families(view: View, large_residual: bool = False) -> Table:
    """The first precision of a run, at its least or its greatest residual."""
    rows = measured(view.results[ACCURACY])
    rows = rows.where(dtype=rows.first("dtype"))
    residuals = rows["residual"]
    if large_residual and residuals.max() == residuals.min():
        raise NoData("only one size of residual could be measured")
    return rows.where(residual=residuals.max() if large_residual else residuals.min())


def headline_rows(view: View, large_residual: bool = False) -> Table:
    """The same for the first family that has full rank."""
    rows = all_families(view, large_residual)
    return rows.where(family=rows.first("family"))
