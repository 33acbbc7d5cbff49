"""What the run showed about rounding error, in sentences. Every number is read from the results.

Each function yields sentences until the results lack something that the next one needs.
"""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from lsqbench.figures.curves import headline, measured
from lsqbench.figures.palette import HEADLINE, PEERS
from lsqbench.figures.style import Style
from lsqbench.metrics import loglog_slope, unit_roundoff
from lsqbench.report.markup import number
from lsqbench.report.summary import nearest, setting, slope, typical, window
from lsqbench.results import Results
from lsqbench.table import NoData, Table


def listed(parts: Iterable[str]) -> str:
    words = list(parts)
    if not words:
        raise NoData("nothing to list")
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else words[0]


def present(rows: Table, wanted: Iterable[str]) -> list[str]:
    ran = rows.keep(rows["status"] != "skipped").distinct("solver")
    return [name for name in wanted if name in ran]


def conditioning(results: Results, style: Style) -> Iterator[str]:
    rows = results["conditioning"]
    if fitted := loglog_slope(rows["kappa"], rows["kappa_gram_exact"]):
        yield (
            f"In exact arithmetic the slope is {fitted.value:.2f} (95% interval {fitted.low:.2f} to "
            f"{fitted.high:.2f}), for $@kappa$ from {number(rows['kappa'].min())} to {number(rows['kappa'].max())}."
        )
    last = nearest(rows, 1e300)
    yield (
        f"At $@kappa(@X)$ = {number(np.median(last['kappa']))}, the true $@kappa(@X^T@X)$ is "
        f"{number(np.median(last['kappa_gram_exact']))} and that of the rounded matrix is "
        f"{number(np.median(last['kappa_gram_float']))}."
    )


def information(results: Results, style: Style) -> Iterator[str]:
    rows, lauchli = (results["information"].where(case=case) for case in ("spectrum", "lauchli"))
    lost = np.abs(rows["from_gram"] / rows["from_design"] - 1) > 0.5
    yield f"{lost.sum()} of the {len(rows)} singular values come back wrong by more than half."
    singular = lauchli.where(from_gram=0.0)["x"].max()
    yield rf"Läuchli's Gram matrix is exactly singular from $\varepsilon$ = {number(singular)} down."


def _slopes(rows: Table, style: Style) -> Iterator[str]:
    yield f"Measured on {setting(rows)}, {len(rows.distinct('seed'))} seeds."
    low, high = map(number, window(rows))
    fits = [(style.label(name), fitted) for name in present(rows, HEADLINE) if (fitted := slope(rows, name))]
    parts = (f"{label} {fitted.value:.2f} ± {fitted.high - fitted.value:.2f}" for label, fitted in fits)
    yield f"Slopes for $@kappa$ from {low} to {high}, with 95% intervals: {listed(parts)}."


def accuracy(results: Results, style: Style) -> Iterator[str]:
    yield from _slopes(headline(results["accuracy"]), style)


def large_residual(results: Results, style: Style) -> Iterator[str]:
    yield from _slopes(headline(results["accuracy"], large_residual=True), style)


def _errors_at(rows: Table, kappa: float, solvers: Iterable[str], column: str, style: Style) -> str:
    at = nearest(rows, kappa)
    errors = ((style.label(name), typical(at, name, column)) for name in present(at, solvers))
    parts = (f"{label} {'fails' if np.isnan(error) else number(error)}" for label, error in errors)
    return f"$@kappa$ = {number(float(np.median(at['kappa'])))}: {listed(parts)}"


def families(results: Results, style: Style) -> Iterator[str]:
    rows = headline(results["accuracy"], family="mixed-units")
    errors = _errors_at(rows, 1e16, ("cholesky", "householder", "svd"), "forward_error", style)
    yield f"Where $@kappa$ comes from units alone, only a cutoff does harm. Forward errors there at {errors}."


def float32(results: Results, style: Style) -> Iterator[str]:
    rows, wall = measured(results["float32"]), unit_roundoff("float32") ** -0.5
    yield rf"Here $1/\sqrt{{@roundoff}}$ = {wall:.0f}."
    for kappa in (wall / 1.1, 3 * wall):
        yield f"Forward errors at {_errors_at(rows, kappa, ('solve', 'householder'), 'forward_error', style)}."


def residual_map(results: Results, style: Style) -> Iterator[str]:
    at = nearest(measured(results["residual-map"]), 1e6)
    digits = {
        name: np.nan_to_num(at.where(solver=name)["digits"])
        for name in present(at, ("cholesky", "householder", "refined"))
    }
    parts = (f"{style.label(name)} from {values[0]:.1f} to {values[-1]:.1f}" for name, values in digits.items())
    yield (
        f"At $@kappa$ = {number(at.first('kappa'))}, growing the residual from {number(at['residual'].min())} to "
        f"{number(at['residual'].max())} times the fit takes the digits of {listed(parts)}."
    )


def backward_error(results: Results, style: Style) -> Iterator[str]:
    yield f"Backward errors at {_errors_at(headline(results['accuracy']), 1e6, HEADLINE[:4], 'backward_error', style)}."


def hidden_error(results: Results, style: Style) -> Iterator[str]:
    at = nearest(headline(results["accuracy"]), 1e8)
    coef, fitted, gradient = (number(typical(at, "solve", c)) for c in ("forward_error", "fitted_error", "gradient"))
    yield (
        f"At $@kappa$ = {number(at.first('kappa'))}, the coefficients from {style.label('solve')} err by {coef}, "
        f"its fitted values by {fitted}, and its gradient is {gradient}."
    )


def polynomial(results: Results, style: Style) -> Iterator[str]:
    rows = results["polynomial"].where(case="coefficients")
    yield (
        f"$@kappa$ = {number(rows.first('kappa'))}, and the last coefficient is exactly "
        f"{rows.first('exact_last'):.11f}."
    )
    found = ((name, rows.where(solver=name).first("last")) for name in present(rows, HEADLINE[:4]))
    yield listed(
        f"{style.label(name)} {'breaks down' if np.isnan(last) else f'gives {last:.11g}'}" for name, last in found
    ).join(("For it, ", "."))


def rank(results: Results, style: Style) -> Iterator[str]:
    table = results["rank"]
    always = [name for name, own in table.groups("solver") if (own["outcome"] == "minimum-norm").all()]
    counts = Counter(table["outcome"].tolist())
    yield (
        f"Of {len(table)} solves, {counts['garbage']} returned garbage without an error and "
        f"{counts['breakdown']} broke down."
    )
    yield f"The minimum-norm solution came every time from {listed(map(style.label, always))}."


def library_defaults(results: Results, style: Style) -> Iterator[str]:
    rows = measured(results["library-defaults"])
    yield f"With unit columns, $@kappa$ never exceeds {number(rows['kappa_unit'].max())} in these problems."
    cut = rows.where(status="truncated")
    parts = (
        f"{style.label(name)} from {number(cut.where(solver=name)['kappa'].min())}" for name in present(cut, PEERS)
    )
    yield f"Yet directions are dropped, on this grid of $@kappa$, by {listed(parts)}."
    yield (
        f"The default, {style.label('refined')}, keeps at least "
        f"{rows.where(solver='refined')['digits'].min():.1f} digits throughout."
    )
