"""Error against κ, with the seeds' spread, and with failures drawn rather than dropped."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from lsqbench.figures.canvas import Canvas, power_of_ten
from lsqbench.inputs import Floats
from lsqbench.metrics import unit_roundoff
from lsqbench.table import NoData, Table

KAPPA = "$@kappa(@X)$"
FORWARD_ERROR = r"$\|@estimate - @theta\|\,/\,\|@theta\|$"
CEILING = 100.0  # larger errors are all equally useless


def measured(table: Table) -> Table:
    """The rows that have a place on a κ axis."""
    rows = table.keep(np.isfinite(table["kappa"]) & (table["status"] != "skipped"))
    if not len(rows):
        raise NoData("no full-rank problem was measured")
    return rows


def by_kappa(rows: Table, column: str) -> tuple[Floats, list[Floats]]:
    """For each target κ, the median measured κ and every seed's value."""
    groups = [group for _, group in sorted(rows.groups("kappa_target"), key=lambda pair: pair[0])]
    return np.array([np.median(group["kappa"]) for group in groups]), [group[column] for group in groups]


def median_error(values: Floats) -> float:
    """A failure counts as the worst error: the median of the survivors would flatter."""
    return float(np.median(np.where(np.isnan(values), np.inf, np.minimum(values, 1e300))))


def error_axis(ax: Axes, u: float, ticks: int = 5, failures: bool = False) -> tuple[float, float, float]:
    """Ticks from a marked floor for exact zeros to the ceiling, and above that a band for failures.

    Returns the floor, and the band's bottom and top.
    """
    span = -math.floor(math.log10(u))
    floor, low, high = (10.0**power for power in (-span * (1.2 if ticks > 3 else 1.45), 2 + span * 0.1, 2 + span * 0.3))
    powers = range(0, -span - 1, -max(1, span // (ticks - 1)))
    places = {floor: "exact", **{10.0**p: power_of_ten(10.0**p) for p in powers}}
    if failures:
        ax.axhspan(low, high, color="0.93", zorder=0, linewidth=0)
        places[math.sqrt(low * high)] = "fails"
    ax.set_yticks(list(places), list(places.values()))
    ax.set_ylim(floor / 10 ** (0.05 * span), high if failures else low)
    return floor, low, high


def on_scale(values: Floats, floor: float, u: float) -> Floats:
    """Zeros at the floor, and tiny or huge errors at the ends of the scale."""
    return np.where(values == 0, floor, np.where(np.isinf(values), np.nan, np.clip(values, u / 50, CEILING)))


def error_curves(
    canvas: Canvas,
    ax: Axes,
    rows: Table,
    solvers: Sequence[str],
    column: str = "forward_error",
    small: bool = False,
) -> None:
    """Median and range over seeds. A filled marker is a truncated answer."""
    u, size = unit_roundoff(rows.first("dtype")), canvas.style.font_size / 2 * (0.7 if small else 1)
    failing = [name for name in solvers if np.isnan(rows.where(solver=name)[column]).any()]
    floor, low, high = error_axis(ax, u, 3 if small else 5, bool(failing) or small)
    for name in solvers:
        own = rows.where(solver=name)
        kappa, values = by_kappa(own, column)
        middle = on_scale(np.array([median_error(seeds) for seeds in values]), floor, u)
        canvas.solver_line(ax, name, solvers, kappa, middle)
        ax.lines[-1].set_markersize(size)
        look = canvas.look(name)
        least, most = [
            on_scale(np.array([pick.reduce(seeds) for seeds in values]), floor, u) for pick in (np.fmin, np.fmax)
        ]
        ax.fill_between(kappa, least, most, where=np.isfinite(middle), color=look["color"], alpha=0.15, linewidth=0)
        cut = np.array([(status == "truncated").mean() >= 0.5 for status in by_kappa(own, "status")[1]])
        if cut.any():
            ax.plot(
                kappa[cut],
                middle[cut],
                linestyle="none",
                marker=look["marker"],
                color=look["color"],
                markersize=1.3 * size,
            )
        if name in failing:
            share = np.array([np.isnan(seeds).mean() for seeds in values])
            level = low * (high / low) ** ((failing.index(name) + 0.5) / len(failing))
            area = size**2 * share[share > 0]
            ax.scatter(
                kappa[share > 0],
                np.full(len(area), level),
                s=area,
                facecolors="none",
                marker=look["marker"],
                edgecolors=look["color"],
                linewidths=size / 6,
            )
    if any((rows.where(solver=name)["status"] == "truncated").any() for name in solvers):
        canvas.key("filled: truncated", color="0.35", marker="o", linestyle="none")


def roundoff_guides(canvas: Canvas, ax: Axes, rows: Table, powers: Sequence[int] = (1, 2)) -> None:
    u, labels = (
        unit_roundoff(rows.first("dtype")),
        ("$@roundoff$", r"$@roundoff\,@kappa$", r"$@roundoff\,@kappa^2$"),
    )
    for kind, power in enumerate(powers):
        kappa = np.array([1, (CEILING / u) ** (1 / max(power, 1))])
        canvas.guide(ax, kappa, u * kappa**power, labels[power], kind)


def headline(accuracy: Table, large_residual: bool = False, family: str | None = None) -> Table:
    """The first precision and full-rank family of a run, at its smallest or its largest residual."""
    rows = measured(accuracy)
    rows = rows.where(dtype=rows.first("dtype"), family=family or rows.first("family"))
    residuals = rows["residual"]
    if large_residual and residuals.max() == residuals.min():
        raise NoData("only one residual size was measured")
    return rows.where(residual=residuals.max() if large_residual else residuals.min())
