"""Stored results in; figures and their words out. Nothing here measures or solves."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import matplotlib.style
from matplotlib.figure import Figure

from lsqbench.errors import unknown_name
from lsqbench.plotting.canvas import Canvas
from lsqbench.plotting.exhibit import Chart, Exhibit, Text, Words
from lsqbench.plotting.style import Style, load_style
from lsqbench.plotting.view import View
from lsqbench.report.images import saved
from lsqbench.results.folder import Results
from lsqbench.results.table import NoData
from lsqbench.topics import exhibits

if TYPE_CHECKING:
    from lsqbench.sweeping import Sweep

FORMATS = ("pdf", "svg", "png")


class Shown(NamedTuple):
    """One exhibit, ready for any page."""

    words: Words  # whose caption now explains its marks and terms
    solvers: list[str]
    designs: list[str]
    files: dict[str, bytes]  # the figure, by suffix
    width: float = 0.0  # the figure's, in inches


def charts() -> dict[str, Chart]:
    return {name: exhibit for name, exhibit in exhibits().items() if isinstance(exhibit, Chart)}


def find_chart(name: str) -> Chart:
    if name not in charts():
        raise unknown_name("figure", name, charts())
    return charts()[name]


def _settings(style: Style) -> AbstractContextManager[None]:
    return matplotlib.style.context(["default", style.rc])  # the user's own matplotlibrc has no say


def figure(
    folder: "str | PathLike[str] | Sweep",
    name: str,
    style: str = "paper",
    config: str | PathLike[str] | Mapping[str, Any] | None = None,
    solvers: Sequence[str] | Mapping[str, str] = (),
) -> Figure:
    """One figure of a results folder or a sweep, to change or save as you like.

    `config` is a dict of settings, or a TOML file of them. `solvers` are names and groups to show in place of the
    figure's own choice, or a dict from label to name.
    """
    results = folder.results if hasattr(folder, "results") else Results(Path(folder))
    names = solvers.values() if isinstance(solvers, Mapping) else [solvers] if isinstance(solvers, str) else solvers
    settings = config if config is None or isinstance(config, Mapping) else Path(config)
    look = load_style(style, settings, tuple(results.solvers_named(names)))
    if isinstance(solvers, Mapping):
        look = replace(look, labels={**look.labels, **{solver: str(label) for label, solver in solvers.items()}})
    with _settings(look):
        canvas = Canvas(results, look)
        try:
            find_chart(name).present(canvas)
        except NoData as missing:
            raise ValueError(f"cannot draw {name!r}: {missing}") from None
        drawn = canvas.finish()
        drawn.draw_without_rendering()  # which puts every text where it will be
        return drawn


def _shown(view: View, words: Words, legend: Collection[str] = ()) -> Shown:
    cells = [cell for row in (words.grid.header, *words.grid.rows) for cell in row] if words.grid else []
    caption = view.full_caption(words.caption, *words.findings, *legend, *cells)
    return Shown(replace(words, caption=caption), list(view.solvers), list(view.designs), {})


def show(results: Results, exhibit: Exhibit, style: Style, formats: Collection[str] = FORMATS) -> Shown:
    """Raises `NoData` if the results do not support it."""
    if isinstance(exhibit, Text):
        view = View(results, style)
        return _shown(view, exhibit.present(view))
    with _settings(style):
        canvas = Canvas(results, style)
        canvas.figure.set_dpi(160 if style.slides else 200)  # the PNG's, which can then reuse the layout's work
        shown = _shown(canvas, exhibit.present(canvas), canvas.legend)
        if not formats:
            return shown
        drawn = canvas.finish()
        return shown._replace(files={kind: saved(drawn, kind) for kind in formats}, width=drawn.get_figwidth())
