"""Figures in which κ meets statistics and learning."""

import numpy as np

from lsqbench.figures.canvas import SERIES, Canvas
from lsqbench.figures.curves import KAPPA, median_error
from lsqbench.figures.style import literal


def collinearity(canvas: Canvas) -> None:
    table, (ax,) = canvas.results["collinearity"], canvas.panels(height=0.8)
    solvers = canvas.solvers(table, ("solve", "cholesky", "householder", "refined"))
    canvas.axes(ax, f"condition number {KAPPA}", "error in one coefficient")
    setting = table.where(solver=table.first("solver"), draw=0)
    kappa = setting["kappa"]
    canvas.line(
        ax,
        kappa,
        setting["predicted_sd"],
        r"noise: from $@sigma^2(@X^T@X)^{-1}$",
        color="0.7",
        linewidth=canvas.style.font_size / 3,
    )
    canvas.line(ax, kappa, setting["simulated_sd"], "noise: simulated", **{**SERIES[1], "linestyle": "none"})
    floor = 1e-20
    for name in solvers:
        errors = np.array(
            [median_error(draws["rounding_error"]) for _, draws in table.where(solver=name).groups("gap")]
        )
        canvas.solver_line(ax, name, solvers, kappa, np.where(np.isinf(errors), np.nan, np.maximum(errors, floor)))
    ax.set_yticks([floor, 1e-16, 1e-8, 1, 1e8], ["exact", "$10^{-16}$", "$10^{-8}$", "1", "$10^{8}$"])


def ridge(canvas: Canvas) -> None:
    table, (errors, kappas) = canvas.results["ridge"], canvas.panels(2, 0.52, sharex=True)
    penalty, total = table["ridge"], table["bias_squared"] + table["variance"]
    canvas.axes(errors, "penalty $@ridge$", "squared error of $@estimate$")
    canvas.line(errors, penalty, table["bias_squared"], "bias$^2$", **{**SERIES[1], "marker": ""})
    canvas.line(errors, penalty, table["variance"], "variance", **{**SERIES[2], "marker": ""})
    canvas.line(errors, penalty, total, "their sum", **{**SERIES[0], "marker": ""})
    canvas.line(errors, penalty, table["simulated_mse"], "simulated", **{**SERIES[0], "linestyle": "none"})
    errors.set_ylim(total.min() / 100, total.max() * 4)
    canvas.axes(kappas, "penalty $@ridge$", r"$@kappa$ of $[@X;\,\sqrt{@ridge}\,I]$")
    kappas.plot(penalty, table["kappa"], color="0.3")


def gradient_descent(canvas: Canvas) -> None:
    table, (ax,) = canvas.results["gradient-descent"], canvas.panels(height=0.66)
    canvas.axes(ax, f"condition number {KAPPA}", "iterations")
    canvas.line(ax, table["kappa"], table["iterations"], "measured", **{**SERIES[0], "linestyle": "none"})
    ends = np.array([1, 2 * table["kappa"].max()])
    canvas.guide(ax, ends, ends**2 * np.log(1 / table.first("tolerance")) / 2, r"theory, $\propto @kappa^2$", 1)
    ax.set_xlim(*ends)


def polynomial(canvas: Canvas) -> None:
    table = canvas.results["polynomial"]
    summary, (curves, errors) = table.where(case="coefficients"), canvas.panels(2, 0.54, sharex=True)
    solvers = canvas.solvers(summary, ("inverse", "solve", "cholesky", "householder"))
    canvas.axes(curves, "$t$", "fitted curve $\\times\\,1000$", log="")
    canvas.axes(errors, "$t$", "distance from exact fit", log="y")
    exact = table.where(case="curve", solver=solvers[0])
    t, truth = exact["t"], exact["exact_value"]
    canvas.line(curves, t, 1000 * truth, "exact fit", color="0.8", linewidth=canvas.style.font_size / 2.2)
    for name in solvers:
        values, status = (
            table.where(case="curve", solver=name)["value"],
            summary.where(solver=name).first("status"),
        )
        suffix = "" if status == "ok" else f" ({literal(status)})"
        canvas.solver_line(curves, name, solvers, t, 1000 * values, suffix)
        canvas.solver_line(errors, name, solvers, t, np.maximum(np.abs(values - truth), 1e-18), suffix)
    for ax in (curves, errors):
        shade = ax.axvspan(1, t.max(), color="0.93", zorder=0, linewidth=0)
        ax.set_xlim(0, t.max())
    canvas.key("beyond the data", shade)
