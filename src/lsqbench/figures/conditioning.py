"""Figures of what happens to X itself: its κ, its singular values, its rank."""

from collections import Counter

import numpy as np
from matplotlib.patches import Patch, Rectangle

from lsqbench.figures.canvas import SERIES, Canvas
from lsqbench.figures.curves import KAPPA, by_kappa
from lsqbench.figures.style import literal
from lsqbench.metrics import unit_roundoff
from lsqbench.table import NoData

# Fill, ink, and the letter that tells them apart in grey.
_OUTCOMES = {
    "minimum-norm": ("#0072B2", "white", "N"),
    "minimiser": ("#A6D5F2", "black", "M"),
    "garbage": ("#E69F00", "black", "G"),
    "breakdown": ("#F0F0F0", "black", "B"),
    "error": ("#444444", "white", "E"),
}


def conditioning(canvas: Canvas) -> None:
    rows = canvas.results["conditioning"]
    rows = rows.keep(np.isfinite(rows["kappa"]))
    if not len(rows):
        raise NoData("every matrix was singular")
    (ax,) = canvas.panels(height=0.8)
    canvas.axes(ax, f"condition number {KAPPA}", "$@kappa(@X^T@X)$")
    names = {
        "kappa_gram_exact": "in exact arithmetic",
        "kappa_gram_float": f"as {literal(rows.first('dtype'))} forms it",
    }
    for (column, label), series in zip(names.items(), SERIES, strict=False):
        kappa, values = by_kappa(rows, column)
        canvas.line(ax, kappa, [np.median(seeds) for seeds in values], label, **{**series, "linestyle": "none"})
    ends = np.array([kappa.min() / 2, kappa.max() * 2])
    ceiling = 1 / rows.first("unit_roundoff")
    canvas.guide(ax, ends, ends**2, "$@kappa(@X)^2$", 1)
    canvas.guide(ax, ends, [ceiling] * 2, "$1/@roundoff$", 0)
    ax.set_ylim(top=max(ax.get_ylim()[1], 10 * ceiling))


def information(canvas: Canvas) -> None:
    table, (left, right) = canvas.results["information"], canvas.panels(2, 0.58)
    canvas.axes(left, "index", "singular value", log="y", title="a graded spectrum")
    canvas.axes(right, r"$\varepsilon$", "smallest singular value", title="Läuchli's matrix")
    left.xaxis.get_major_locator().set_params(integer=True, nbins=5)  # type: ignore[call-arg]
    floor = 1e-14
    for ax, case in ((left, "spectrum"), (right, "lauchli")):
        rows = table.where(case=case)
        canvas.line(ax, rows["x"], rows["from_design"], "from $@X$", **{**SERIES[0], "linestyle": "none"})
        recovered = np.where(rows["from_gram"] > 0, rows["from_gram"], floor)
        canvas.line(ax, rows["x"], recovered, "from the rounded $@X^T@X$", **{**SERIES[1], "linestyle": "none"})
        canvas.guide(ax, rows["x"], np.full(len(rows), unit_roundoff("float64") ** 0.5), r"$\sqrt{@roundoff}$")
    right.set_yticks([floor, 1e-12, 1e-8, 1e-4], ["0", "$10^{-12}$", "$10^{-8}$", "$10^{-4}$"])
    right.invert_xaxis()


def rank(canvas: Canvas) -> None:
    """A bar per solver and design, split by how often each outcome came up."""
    table = canvas.results["rank"]
    solvers, cases = canvas.solvers(table), table.distinct("case")
    (ax,) = canvas.panels(height=0.17 + 0.052 * len(solvers))
    for row, name in enumerate(solvers):
        for col, case in enumerate(cases):
            outcomes, left = Counter(table.where(solver=name, case=case)["outcome"].tolist()), col - 0.47
            for outcome, (fill, ink, letter) in _OUTCOMES.items():
                if width := 0.94 * outcomes[outcome] / outcomes.total():
                    ax.add_artist(Rectangle((left, row - 0.43), width, 0.86, facecolor=fill, linewidth=0))
                    if width > 0.15:
                        ax.text(
                            left + width / 2,
                            row,
                            letter,
                            color=ink,
                            ha="center",
                            va="center_baseline",
                            size="small",
                        )
                    left += width
    for outcome, (fill, _, letter) in _OUTCOMES.items():
        if outcome in table["outcome"]:
            canvas.key(f"{letter}: {outcome}", Patch(facecolor=fill))
    ax.set_xticks(range(len(cases)), [literal(case).replace(" ", "\n") for case in cases])
    ax.set_yticks(range(len(solvers)), [canvas.short_label(name, 30) for name in solvers])
    ax.set(xlim=(-0.5, len(cases) - 0.5), ylim=(len(solvers) - 0.5, -0.5), frame_on=False)
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    ax.grid(False)


def standardising(canvas: Canvas) -> None:
    table, (ax,) = canvas.results["standardising"], canvas.panels(height=0.62)
    canvas.axes(ax, "cause of the ill conditioning", KAPPA, log="y")
    places = np.arange(len(table))
    for shift, (version, fill) in enumerate(
        (("raw", "#08306B"), ("centred", "#4292C6"), ("standardised", "#DEEBF7")), -1
    ):
        bars = ax.bar(places + 0.27 * shift, table[version], 0.25, color=fill, edgecolor="black", linewidth=0.5)
        canvas.key(version, bars[0])
    ax.set_xticks(places, [literal(case) for case in table["case"]])
    ax.set_ylim(bottom=0.3)
    ax.grid(False, axis="x")
