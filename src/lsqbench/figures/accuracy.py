"""Figures of error against κ."""

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import BoundaryNorm

from lsqbench.figures.canvas import SERIES, Canvas, label_powers
from lsqbench.figures.curves import (
    FORWARD_ERROR,
    KAPPA,
    by_kappa,
    error_axis,
    error_curves,
    headline,
    measured,
    median_error,
    on_scale,
    roundoff_guides,
)
from lsqbench.figures.palette import HEADLINE, PEERS
from lsqbench.figures.style import literal
from lsqbench.metrics import unit_roundoff
from lsqbench.table import NoData, Table


def _forward_error(canvas: Canvas, rows: Table) -> None:
    (ax,) = canvas.panels(height=0.8)
    canvas.axes(ax, f"condition number {KAPPA}", f"forward error {FORWARD_ERROR}")
    error_curves(canvas, ax, rows, canvas.solvers(rows, HEADLINE))
    roundoff_guides(canvas, ax, rows)


def accuracy(canvas: Canvas) -> None:
    _forward_error(canvas, headline(canvas.results["accuracy"]))


def large_residual(canvas: Canvas) -> None:
    _forward_error(canvas, headline(canvas.results["accuracy"], large_residual=True))


def float32(canvas: Canvas) -> None:
    _forward_error(canvas, measured(canvas.results["float32"]))


def families(canvas: Canvas) -> None:
    table = canvas.results["accuracy"]
    names = measured(table).distinct("family")[1:]
    if not names:
        raise NoData("only one family was measured")
    for ax, name in zip(canvas.panels(len(names), 0.34, across=3, sharex=True, sharey=True), names, strict=True):
        rows = headline(table, family=name)
        canvas.axes(ax, title=literal(name))
        label_powers(ax.xaxis, 3)
        error_curves(canvas, ax, rows, canvas.solvers(rows, ("cholesky", "householder", "svd")), small=True)
        roundoff_guides(canvas, ax, rows)
    canvas.shared_labels(KAPPA, "forward error")


def backward_error(canvas: Canvas) -> None:
    rows = headline(canvas.results["accuracy"])
    (ax,) = canvas.panels(height=0.8)
    canvas.axes(ax, f"condition number {KAPPA}", r"backward error $\|\Delta @X\|\,/\,\|@X\|$")
    error_curves(canvas, ax, rows, canvas.solvers(rows, HEADLINE[:4]), "backward_error")
    roundoff_guides(canvas, ax, rows, (0,))


def hidden_error(canvas: Canvas) -> None:
    rows = headline(canvas.results["accuracy"])
    solvers, u = canvas.solvers(rows, ("solve",)), unit_roundoff(rows.first("dtype"))
    measures = {
        "forward_error": "coefficients",
        "fitted_error": "fitted values",
        "gradient": "gradient $@X^T@r$",
    }
    for ax, name in zip(canvas.panels(len(solvers)), solvers, strict=True):
        canvas.axes(ax, f"condition number {KAPPA}", "relative error", title=canvas.short_label(name, 30))
        floor = error_axis(ax, u)[0]
        for (column, label), series in zip(measures.items(), SERIES, strict=True):
            kappa, values = by_kappa(rows.where(solver=name), column)
            middle = on_scale(np.array([median_error(seeds) for seeds in values]), floor, u)
            canvas.line(ax, kappa, middle, label, **series)
        ax.set_xlim(kappa.min() / 3, kappa.max() * 3)


def residual_map(canvas: Canvas) -> None:
    rows = measured(canvas.results["residual-map"])
    solvers = canvas.solvers(rows, ("cholesky", "householder", "svd", "refined"))
    across = 4 if canvas.style.side_by_side else 2
    panels = canvas.panels(len(solvers), 0.48, across=across, sharex=True, sharey=True)
    levels = BoundaryNorm(np.arange(0, 17, 2), 256)
    kappas, residuals = np.unique(rows["kappa_target"]), np.unique(rows["residual"])
    for ax, name in zip(panels, solvers, strict=True):
        own, digits = rows.where(solver=name), np.full((len(residuals), len(kappas)), np.nan)
        digits[np.searchsorted(residuals, own["residual"]), np.searchsorted(kappas, own["kappa_target"])] = own[
            "digits"
        ]
        canvas.axes(ax, title=canvas.short_label(name, 16))
        label_powers(ax.xaxis, 3)
        ax.set_yticks([1e-16, 1e-8, 1])
        ax.grid(False)
        ax.pcolormesh(_edges(kappas), _edges(residuals), digits, norm=levels, cmap="cividis")
        failed = own.keep(np.isnan(own["digits"]))
        if len(failed):
            size = canvas.style.font_size / 3
            canvas.line(
                ax,
                failed["kappa_target"],
                failed["residual"],
                "fails",
                color="0.35",
                marker="x",
                linestyle="none",
                markersize=size,
            )
    canvas.shared_labels(KAPPA, r"residual $\|@r\|\,/\,\|@X@theta\|$")
    canvas.figure.colorbar(
        ScalarMappable(levels, "cividis"), ax=panels, label="correct digits", aspect=30, ticks=range(0, 17, 4)
    )


def _edges(centres: np.ndarray) -> np.ndarray:
    logs = np.log10(centres)
    half = np.diff(logs) / 2 if len(logs) > 1 else np.array([0.5])
    return 10 ** np.concatenate([logs[:1] - half[0], logs[:-1] + half[: len(logs) - 1], logs[-1:] + half[-1]])


def library_defaults(canvas: Canvas) -> None:
    rows = measured(canvas.results["library-defaults"])
    solvers = canvas.solvers(rows, (*PEERS, "refined"))
    for ax, column, label in zip(
        canvas.panels(2, 0.5), ("rank", "digits"), ("rank used", "correct digits"), strict=True
    ):
        canvas.axes(ax, f"{KAPPA}, from units alone", label, log="x")
        ax.yaxis.get_major_locator().set_params(integer=True, nbins=5)  # type: ignore[call-arg]
        for name in solvers:
            own = rows.where(solver=name)
            canvas.solver_line(ax, name, solvers, own["kappa"], own[column])
        ax.set_xlim(rows["kappa"].min() / 3, rows["kappa"].max() * 3)
