"""Stored results in; figures and their words out. Nothing here measures or solves."""

import io
import re
import zlib
from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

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
        canvas.figure.set_dpi(160 if style.slides else 200)  # the PNG's, which can then reuse the layout's work
        shown = _shown(canvas, exhibit.present(canvas), canvas.legend)
        if not formats:
            return shown
        drawn = canvas.finish()
        return shown._replace(files={kind: _saved(drawn, kind) for kind in formats}, width=drawn.get_figwidth())


def _saved(drawn: Figure, kind: str) -> bytes:
    """Without dates, so that redrawing gives the same bytes."""
    if kind == "png":
        return _png(drawn, round(drawn.dpi))
    file = io.BytesIO()
    drawn.savefig(file, format=kind, metadata={"CreationDate" if kind == "pdf" else "Date": None})
    return file.getvalue() if kind == "pdf" else _compact(file.getvalue().decode()).encode()


def _compact(svg: str) -> str:
    """With short names, no indentation, and positions to a hundredth of a point: the report embeds every one."""
    svg = re.sub(r'<g id="[^"]*">', "<g>", svg)  # nothing refers to these
    svg = re.sub(r'(?<=<path id=")[^"]+|(?<=href="#)[^"]+', lambda name: f"g{zlib.crc32(name[0].encode()):x}", svg)
    svg = re.sub(r' d="[^"]*"', lambda path: re.sub(r"\s*([MLQCz])\s*", r"\1", path[0]), svg)
    svg = re.sub(r'style="[^"]*"', lambda style: re.sub(r"([:;]) ", r"\1", style[0]), svg)
    svg = re.sub(r' (?:d|x|y)="[^"]*"|translate\([^)]*\)', lambda place: re.sub(r"(\.\d\d)\d+", r"\1", place[0]), svg)
    return re.sub(r" *\n\s*", "\n", re.sub(r"(?<=>)\s+(?=<(?!g>))", "", svg))


def _png(drawn: Figure, dpi: int) -> bytes:
    """With a palette: line art loses nothing by it, and the file is a third of the size."""
    raw, packed = io.BytesIO(), io.BytesIO()
    drawn.savefig(raw, format="png", dpi=dpi, pil_kwargs={"compress_level": 0})
    Image.open(raw).convert("RGB").quantize(256, Image.Quantize.MEDIANCUT).save(packed, "png", dpi=(dpi, dpi))
    return packed.getvalue()
