"""Stored results in; figures and their words out. Nothing here measures or solves."""

import io
import re
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import matplotlib.style
from matplotlib.figure import Figure
from PIL import Image

from lsqbench.errors import unknown_name
from lsqbench.plotting.canvas import Canvas
from lsqbench.plotting.exhibit import Chart, Exhibit, Text, Words
from lsqbench.plotting.style import Style, load_style
from lsqbench.plotting.view import View
from lsqbench.results.folder import Results
from lsqbench.results.table import NoData
from lsqbench.topics import exhibits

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
    folder: str | PathLike[str],
    name: str,
    style: str = "paper",
    config: str | PathLike[str] | None = None,
    solvers: Sequence[str] = (),
) -> Figure:
    """One figure of a results folder, to change or save as you like. `config` is a TOML file of settings."""
    look = load_style(style, None if config is None else Path(config), tuple(solvers))
    with _settings(look):
        canvas = Canvas(Results(Path(folder)), look)
        try:
            find_chart(name).present(canvas)
        except NoData as missing:
            raise ValueError(f"cannot draw {name!r}: {missing}") from None
        return canvas.finish()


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
        shown = _shown(canvas, exhibit.present(canvas), canvas.legend)
        if not formats:
            return shown
        drawn = canvas.finish()
        return shown._replace(files={kind: _saved(drawn, kind, style) for kind in formats}, width=drawn.get_figwidth())


def _saved(drawn: Figure, kind: str, style: Style) -> bytes:
    """Without dates, so that redrawing gives the same bytes."""
    if kind == "png":
        return _png(drawn, 160 if style.slides else 200)
    file = io.BytesIO()
    drawn.savefig(file, format=kind, metadata={"CreationDate" if kind == "pdf" else "Date": None})
    return file.getvalue() if kind == "pdf" else _compact(file.getvalue().decode()).encode()


def _compact(svg: str) -> str:
    """Without indentation, and with positions to a hundredth of a point: the report embeds every one."""
    svg = re.sub(r' (?:d|x|y)="[^"]*"|translate\([^)]*\)', lambda place: re.sub(r"(\.\d\d)\d+", r"\1", place[0]), svg)
    return re.sub(r" *\n\s*", "\n", svg)


def _png(drawn: Figure, dpi: int) -> bytes:
    """With a palette: line art loses nothing by it, and the file is a third of the size."""
    raw, packed = io.BytesIO(), io.BytesIO()
    drawn.savefig(raw, format="png", dpi=dpi, pil_kwargs={"compress_level": 0})
    Image.open(raw).convert("RGB").quantize(256, Image.Quantize.MEDIANCUT).save(packed, "png", dpi=(dpi, dpi))
    return packed.getvalue()
