"""What the run showed about statistics and time, in sentences. Every number is read from the results."""

from collections.abc import Iterator

import numpy as np

from lsqbench.figures.style import Style, literal
from lsqbench.figures.timing import pareto_front, speedups
from lsqbench.metrics import loglog_slope
from lsqbench.report.markup import number
from lsqbench.report.numerical_findings import listed, present
from lsqbench.report.summary import typical
from lsqbench.results import Results


def collinearity(results: Results, style: Style) -> Iterator[str]:
    table = results["collinearity"]
    miss = np.abs(table["simulated_sd"] / table["predicted_sd"] - 1).max()
    yield f"Over {table.first('draws'):.0f} draws of the noise, the simulation is within {miss:.1%} of the formula."
    at = table.where(gap=table["gap"][np.abs(np.log(table["kappa"] / 1e8)).argmin()])
    parts = (
        f"{style.label(name)} by {number(typical(at, name, 'rounding_error'))}"
        for name in present(at, ("solve", "householder"))
    )
    yield (
        f"At $@kappa$ = {number(at.first('kappa'))} the noise moves the coefficient by "
        f"{number(at.first('predicted_sd'))}, and rounding in {listed(parts)}."
    )


def ridge(results: Results, style: Style) -> Iterator[str]:
    table = results["ridge"]
    total = table["bias_squared"] + table["variance"]
    best = total.argmin()
    yield (
        f"The best $@ridge$ here, {number(table['ridge'][best])}, takes the squared error from {number(total[0])} to "
        f"{number(total[best])}, and $@kappa$ from {number(table['kappa'][0])} to {number(table['kappa'][best])}."
    )


def standardising(results: Results, style: Style) -> Iterator[str]:
    cases = results["standardising"].groups("case")
    parts = (
        f"from {number(row.first('raw'))} to {number(row.first('standardised'))} ({literal(case)})"
        for case, row in cases
    )
    yield f"Standardising takes $@kappa$ {listed(parts)}."


def gradient_descent(results: Results, style: Style) -> Iterator[str]:
    table = results["gradient-descent"]
    last, first = table["kappa"].argmax(), number(table["kappa"].min())
    kappa = f"{table['kappa'][last]:.0f}"
    yield (
        f"An error of {number(table.first('tolerance'))} takes {table['iterations'][last]:,.0f} iterations "
        f"at $@kappa$ = {kappa}."
    )
    if fitted := loglog_slope(table["kappa"], table["iterations"]):
        yield (
            f"The slope for $@kappa$ from {first} to {kappa} is {fitted.value:.2f} (95% interval {fitted.low:.2f} "
            f"to {fitted.high:.2f})."
        )


def runtime(results: Results, style: Style) -> Iterator[str]:
    rows = results["runtime"].where(sweep="rows")
    rows = rows.where(rows=rows["rows"].max())
    names = present(rows, ("cholesky", "householder", "householder-plain", "lapack-qr", "svd"))
    parts = (f"{style.label(name)} {number(1000 * rows.where(solver=name).first('seconds'))}" for name in names)
    yield (
        f"Milliseconds at {rows.first('rows'):.0f} × {rows.first('cols'):.0f}, input checks included: {listed(parts)}."
    )


def speed(results: Results, style: Style) -> Iterator[str]:
    table = results["speed"]
    shapes, seconds = speedups(table.where(threads=table["threads"].max()))
    ours = seconds["householder"]
    yield (
        f"At {shapes[-1]} on all threads, {style.label('householder')} runs at "
        f"{number(seconds['lapack'][-1] / ours[-1])} "
        f"times the speed of the best LAPACK route and {number(seconds['cholesky'][-1] / ours[-1])} times that of "
        f"{style.label('cholesky')}, which is {seconds['limit'][-1] / ours[-1]:.0%} of the hardware limit."
    )


def tradeoff(results: Results, style: Style) -> Iterator[str]:
    table = results["tradeoff"]
    yield (
        f"The problem is {table.first('rows'):.0f} × {table.first('cols'):.0f} with $@kappa$ = "
        f"{number(table.first('kappa'))}."
    )
    front = pareto_front(table.keep(np.isfinite(table["digits"])))
    parts = (
        f"{style.label(name)} ({row.first('digits'):.1f} digits in {number(1000 * row.first('seconds'))} ms)"
        for name, row in front.groups("solver")
    )
    yield f"On the front: {listed(parts)}."


def comparison(results: Results, style: Style) -> Iterator[str]:
    yield from map(literal, results.record.get("verdict", ()))
