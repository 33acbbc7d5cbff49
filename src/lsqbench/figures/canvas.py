"""What all figures share: panels, logarithmic axes, solvers' lines and the legend."""

import math
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from lsqbench.figures.palette import LOOKS, look
from lsqbench.figures.style import Style
from lsqbench.results import Results
from lsqbench.table import NoData, Table

GUIDES: Sequence[dict[str, Any]] = (
    {"color": "0.35", "linestyle": (0, (1, 1.5))},
    {"color": "0.35", "linestyle": (0, (6, 2))},
)
# For lines that are not solvers.
SERIES: Sequence[dict[str, Any]] = (
    {"color": "#000000", "marker": "o", "markerfacecolor": "none", "linestyle": "-"},
    {"color": "#B2182B", "marker": "x", "linestyle": (0, (4, 1.5))},
    {"color": "#2166AC", "marker": "+", "linestyle": (0, (1, 1.2))},
)


def power_of_ten(value: float, _: object = None) -> str:
    exponent = round(math.log10(value))
    return "1" if exponent == 0 else f"$10^{{{exponent}}}$"


def label_powers(axis: Axis, ticks: int = 6) -> None:
    axis.set_major_locator(LogLocator(numticks=ticks))
    axis.set_major_formatter(FuncFormatter(power_of_ten))
    axis.set_minor_locator(NullLocator())


class Canvas:
    """One figure in the making."""

    def __init__(self, results: Results, style: Style) -> None:
        self.results, self.style = results, style
        self.figure = Figure(layout="constrained")
        self._legend: dict[str, Artist] = {}
        self._field: list[str] = []
        self._plot_height = 0.0

    def panels(self, count: int = 1, height: float = 0.72, across: int = 0, **sharing: Any) -> list[Axes]:
        """`height` is a panel's, as a share of the figure's width, on paper."""
        style = self.style
        across = min(count, across or (3 if style.side_by_side else 1))
        down = math.ceil(count / across)
        self._plot_height = style.width * (max(0.5, 0.19 * down) if style.side_by_side else height * down)
        grid = self.figure.subplots(down, across, squeeze=False, **sharing).ravel().tolist()
        for position, spare in enumerate(grid[count:], count):
            spare.remove()
            grid[position - across].tick_params(labelbottom=True)
        return grid[:count]

    def axes(self, ax: Axes, x: str = "", y: str = "", log: str = "xy", title: str = "") -> None:
        say = self.style.say
        ax.set(xlabel=say(x), ylabel=say(y), title=say(title))
        for name, axis in (("x", ax.xaxis), ("y", ax.yaxis)):
            if name in log:
                ax.set(**{f"{name}scale": "log"})
                label_powers(axis)

    def shared_labels(self, x: str, y: str) -> None:
        """For a grid of panels. The legend's own layout has no room for a label of the figure."""
        for ax in self.figure.axes:
            ax.set_xlabel(self.style.say(x))
        self.figure.supylabel(self.style.say(y), fontsize=self.style.font_size)

    def solvers(self, table: Table, wanted: Iterable[str] | None = None) -> list[str]:
        """Those that the figure's point needs, and any that the user brought."""
        self._field = table.distinct("solver")
        ran = table.keep(table["status"] != "skipped").distinct("solver")
        if self.style.solvers:
            chosen = [name for name in ran if name in self.style.solvers]
        else:
            needed = set(LOOKS if wanted is None else wanted)
            chosen = [name for name in ran if name in needed or name not in LOOKS] or ran
        if not chosen:
            raise NoData("none of these solvers has results")
        return chosen

    def look(self, solver: str) -> dict[str, Any]:
        return look(solver, self._field)

    def solver_line(self, ax: Axes, solver: str, among: Sequence[str], x: Any, y: Any, suffix: str = "") -> None:
        """Neighbours take turns to show their marker, so that lines that coincide all stay visible."""
        turns, drawn = 3 if len(x) >= 6 else 1, np.pad(np.isfinite(y), 1)
        alone = ~drawn[:-2] & ~drawn[2:]  # no line would show such a point
        marked = alone | (np.arange(len(x)) % turns == among.index(solver) % turns)
        ax.plot(x, y, markevery=np.flatnonzero(marked).tolist(), **self.look(solver))
        self.key(self.style.label(solver) + suffix, **self.look(solver))

    def line(self, ax: Axes, x: Any, y: Any, label: str, **style: Any) -> None:
        ax.plot(x, y, **style)
        self.key(label, **style)

    def guide(self, ax: Axes, x: Any, y: Any, label: str, kind: int = 0) -> None:
        """A line from theory. It does not stretch the axes."""
        ax.add_artist(Line2D(x, y, zorder=1.5, **GUIDES[kind]))
        self.key(label, **GUIDES[kind])

    def key(self, label: str, handle: Artist | None = None, **style: Any) -> None:
        self._legend.setdefault(self.style.say(label), handle or Line2D([], [], **style))

    def short_label(self, solver: str, width: int = 20) -> str:
        return textwrap.fill(self.style.label(solver), width)

    def finish(self) -> Figure:
        """Add the legend where it can cover nothing, and fix the layout."""
        style, figure = self.style, self.figure
        figure.set_size_inches(style.width, self._plot_height)
        for ax in figure.axes:
            if not ax.xaxis.get_tick_params().get("labelbottom", True):  # it shares the axis below
                ax.set_xlabel("")
        beside = style.side_by_side and len(figure.axes) == 1
        labels = [text if "$" in text else textwrap.fill(text, 30) for text in self._legend]
        for columns in range(1 if beside else min(len(labels), 6), 0, -1) if labels else ():
            place: Any = "outside right center" if beside else "outside lower center"
            legend = figure.legend(self._legend.values(), labels, loc=place, ncols=columns)
            width, height = legend.get_window_extent().transformed(figure.dpi_scale_trans.inverted()).size
            if width <= 0.98 * style.width or columns == 1:
                extra = 0 if beside else height * (0.5 if style.side_by_side else 1)
                figure.set_size_inches(style.width, max(self._plot_height + extra, 1.05 * height))
                break
            legend.remove()
        figure.draw_without_rendering()
        figure.set_layout_engine("none")  # every format then gets the same layout, and gets it faster
        return figure
