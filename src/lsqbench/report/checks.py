"""The parts of the report without a figure: examples to work by hand, claims, and the user's data."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from lsqbench.figures.style import Style, literal
from lsqbench.report.markup import Grid, number
from lsqbench.results import Results
from lsqbench.table import NoData


class Passage(NamedTuple):
    title: str
    text: str
    grid: Grid | None = None


def _decimal(value: float) -> str:
    return "–" if np.isnan(value) else f"{value:.16g}"


def hand_examples(results: Results, style: Style) -> Iterator[Passage]:
    header = ("solver", "intercept", "slope", r"$\|@X^T@r\|_\infty$", "trace $H$")
    for points, rows in results["hand-examples"].groups("case"):
        text = (
            rf"The means are $m_x$ = {rows.first('mean_x'):.6g} and $m_@y$ = {rows.first('mean_y'):.6g}. "
            r"The slope $\sum(x_i-m_x)(@y_i-m_@y)/\sum(x_i-m_x)^2$ is "
            f"{rows.first('formula_slope'):.6g}, and the line through the means has intercept "
            f"{rows.first('formula_intercept'):.6g}. The residual should be orthogonal to the columns, and the hat "
            f"matrix $H$ should have the rank, {rows.first('true_rank'):.0f}, as its trace."
        )
        cells = [
            (
                style.label(name),
                _decimal(own.first("intercept")),
                _decimal(own.first("slope")),
                number(own.first("gradient")),
                _decimal(own.first("trace")),
            )
            for name, own in rows.groups("solver")
            if own.first("status") != "skipped"
        ]
        yield Passage(f"Points {literal(points)}", text, Grid(header, cells))


_CLAIMS = {
    "lstsq": (
        "“numpy.linalg.lstsq uses QR.”",
        "It is always the SVD. Given a repeated column, it returned {singular_values_returned} singular values, which "
        "differ from the SVD's by {distance_from_svd}. Its distance from the minimum-norm solution was {numpy_error}; "
        "that of QR was {qr_error}.",
    ),
    "sklearn": (
        "“scikit-learn's LinearRegression is safe on ill-conditioned data, and returns $@X^+@y$.”",
        "At $@kappa$ = {kappa} it kept {rank} of {true_rank} directions and had {digits} correct digits, where QR had "
        "{qr_digits}. With an intercept beside a full set of dummies its fitted values erred by "
        "{trap_fitted_error}, but "
        "its coefficients lay {trap_error} from $@X^+@y$. It leaves the intercept out of the norm: "
        "its slopes have length "
        "{sklearn_slope_norm} against {pseudoinverse_slope_norm}, and all its coefficients {sklearn_norm} against "
        "{pseudoinverse_norm}.",
    ),
    "qr": (
        r"“The error of QR is always $@roundoff\,@kappa$.”",
        r"At $@kappa$ = {kappa}, its median error was {no_residual} times $@roundoff\,@kappa$ with no residual, and "
        "{large_residual} times with a residual as large as the fit.",
    ),
    "inverse": (
        "“The inverse fails without an error.”",
        "In {draws} draws at $@kappa$ = {kappa}, it raised an error {hard_raised} times and returned "
        "no correct digit in "
        "silence {hard_silently_wrong} times. On exactly singular designs the counts were {singular_raised} and "
        "{singular_silently_wrong}. Only a pivot that rounds to exactly zero stops it.",
    ),
}


def claims(results: Results, style: Style) -> Iterator[Passage]:
    table = results["claims"]
    for case, (claim, text) in _CLAIMS.items():
        if case not in table["case"]:
            yield Passage(claim, "Not measured: the library is not installed.")
            continue
        values = {name: row.first("value") for name, row in table.where(case=case).groups("quantity")}
        # Lengths differ only in later digits, and counts must not be rounded.
        words = {
            name: f"{value:.4g}" if name.endswith("_norm") or (value < 1e4 and value.is_integer()) else number(value)
            for name, value in values.items()
        }
        if case == "lstsq" and np.isnan(values["qr_error"]):
            words["qr_error"] = "undefined, as it broke down"
        with suppress(KeyError):  # the library itself broke down
            yield Passage(claim, text.format_map(words))


def own_data(results: Results, style: Style) -> Iterator[Passage]:
    scores = [
        (
            style.label(name),
            "–" if np.isnan(row.first("digits")) else f"{row.first('digits'):.1f}",
            number(row.first("backward_error")),
            number(1000 * row.first("seconds")),
            literal(row.first("status")),
        )
        for name, row in results["comparison"].groups("solver")
    ]
    reading = " ".join(map(literal, results.record.get("reading", ())))
    yield Passage("Solvers", reading, Grid(("solver", "digits", "backward error", "ms", "status"), scores))
    table = results["coefficients"]
    cells = [(literal(name), repr(value)) for name, value in zip(table["column"], table["value"].tolist(), strict=True)]
    yield Passage("Coefficients", "", Grid(("column", "coefficient"), cells))


def chapters(results: Results, style: Style) -> Iterator[tuple[str, list[Passage]]]:
    for title, write in (
        ("Your data", own_data),
        ("Three lines to fit by hand", hand_examples),
        ("Four things that lectures say", claims),
    ):
        with suppress(NoData):
            yield title, list(write(results, style))
