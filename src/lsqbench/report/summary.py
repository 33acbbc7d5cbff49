"""The study in one table: each solver's error slope, and what it has left at a hard κ."""

import math
from typing import NamedTuple

import numpy as np

from lsqbench.figures.curves import headline, median_error
from lsqbench.figures.style import Style, literal
from lsqbench.metrics import Slope, loglog_slope
from lsqbench.report.markup import Grid, number
from lsqbench.results import Results
from lsqbench.table import Table

# Above the floor that rounding sets, and below where the normal equations have nothing left to lose.
WINDOWS = {"float64": (1e2, 1e7), "float32": (1e1, 1e3)}


def window(rows: Table) -> tuple[float, float]:
    return WINDOWS[rows.first("dtype")]


def slope(rows: Table, solver: str) -> Slope | None:
    """Of forward error against measured κ. Truncated answers solve another problem, and are left out."""
    (low, high), own = window(rows), rows.where(solver=solver)
    own = own.keep((own["kappa_target"] >= low) & (own["kappa_target"] <= high) & (own["status"] == "ok"))
    return loglog_slope(own["kappa"], own["forward_error"])


def nearest(rows: Table, kappa: float) -> Table:
    """The rows whose target κ is closest to this one."""
    targets = rows["kappa_target"]
    return rows.where(kappa_target=targets[np.abs(np.log(targets / kappa)).argmin()])


def typical(rows: Table, solver: str, column: str = "forward_error") -> float:
    """The median error over seeds; NaN if most of them failed."""
    value = median_error(rows.where(solver=solver)[column])
    return value if math.isfinite(value) else math.nan


def setting(rows: Table) -> str:
    residual = rows.first("residual")
    return (
        f"{literal(rows.first('family'))} designs of {rows.first('rows'):.0f} × {rows['cols'].max():.0f} "
        f"in {literal(rows.first('dtype'))}, "
        + (f"residual {number(residual)} times the fit" if residual else "no residual")
    )


class Line(NamedTuple):
    solver: str
    slope: str
    digits: str
    backward_error: float
    trouble: str  # what first goes wrong, at `trouble_from`
    trouble_from: float


class Summary(NamedTuple):
    lines: list[Line]
    window: tuple[float, float]
    kappa: float  # at which digits and backward error are read
    setting: str


def summarise(results: Results) -> Summary:
    rows = headline(results["accuracy"])
    hard, lines = nearest(rows, window(rows)[1]), []
    for name, own in rows.groups("solver"):
        fitted, failed = slope(rows, name), own.keep(own["status"] != "ok")
        first = nearest(failed, 1) if len(failed) else None
        lines.append(
            Line(
                name,
                str(fitted or "–"),
                f"{np.median(np.nan_to_num(hard.where(solver=name)['digits'])):.1f}",
                typical(hard, name, "backward_error"),
                first.first("status") if first else "",
                first.first("kappa_target") if first else math.nan,
            )
        )
    return Summary(lines, window(rows), hard.first("kappa_target"), setting(rows))


def summary_grid(summary: Summary, style: Style) -> tuple[Grid, str]:
    """The table and its caption."""
    rows = [
        (
            style.label(line.solver),
            line.slope,
            line.digits,
            number(line.backward_error),
            f"{literal(line.trouble)} from {number(line.trouble_from)}" if line.trouble else "",
        )
        for line in summary.lines
    ]
    low, high = map(number, summary.window)
    caption = (
        f"Measured on {summary.setting}. The slope is that of log forward error against log $@kappa$ from {low} "
        f"to {high}, with its 95% interval, leaving out truncated answers and exact ones. Digits and backward "
        f"error are medians at $@kappa$ = {number(summary.kappa)}."
    )
    return Grid(("solver", "slope", "digits", "backward error", "first trouble"), rows), style.say(caption)
