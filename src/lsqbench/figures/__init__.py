"""Stored results in, Matplotlib figures out. Nothing here measures or solves."""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

import matplotlib.style
from matplotlib.figure import Figure
from PIL import Image

from lsqbench.errors import unknown_name
from lsqbench.figures import accuracy, conditioning, statistics, timing
from lsqbench.figures.canvas import Canvas
from lsqbench.figures.style import Style, load_style
from lsqbench.results import Results
from lsqbench.table import NoData

FIGURES: dict[str, Callable[[Canvas], None]] = {
    "conditioning": conditioning.conditioning,
    "information": conditioning.information,
    "accuracy": accuracy.accuracy,
    "families": accuracy.families,
    "float32": accuracy.float32,
    "large-residual": accuracy.large_residual,
    "residual-map": accuracy.residual_map,
    "backward-error": accuracy.backward_error,
    "hidden-error": accuracy.hidden_error,
    "polynomial": statistics.polynomial,
    "rank": conditioning.rank,
    "library-defaults": accuracy.library_defaults,
    "collinearity": statistics.collinearity,
    "ridge": statistics.ridge,
    "standardising": conditioning.standardising,
    "gradient-descent": statistics.gradient_descent,
    "runtime": timing.runtime,
    "speed": timing.speed,
    "tradeoff": timing.tradeoff,
    "comparison": timing.comparison,
}


@contextmanager
def _drawn(results: Results, name: str, style: Style) -> Iterator[Figure]:
    if name not in FIGURES:
        raise unknown_name("figure", name, FIGURES)
    with matplotlib.style.context(["default", style.rc]):  # the user's own matplotlibrc has no say
        canvas = Canvas(results, style)
        FIGURES[name](canvas)
        yield canvas.finish()


def figure(
    folder: str | PathLike[str],
    name: str,
    style: str = "paper",
    config: str | PathLike[str] | None = None,
    solvers: Sequence[str] = (),
) -> Figure:
    """One figure of a results folder, to change or save as you like. `config` is a TOML file of settings."""
    look = load_style(style, None if config is None else Path(config), tuple(solvers))
    try:
        with _drawn(Results(Path(folder)), name, look) as drawn:
            return drawn
    except NoData as missing:
        raise ValueError(f"cannot draw {name!r}: {missing}") from None


def render_figure(results: Results, name: str, style: Style) -> dict[str, bytes]:
    """As PDF, SVG and PNG, by suffix. Without dates, so that redrawing gives the same bytes."""
    with _drawn(results, name, style) as drawn:
        pdf, svg = io.BytesIO(), io.StringIO()
        drawn.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        drawn.savefig(svg, format="svg", metadata={"Date": None})
        png = _png(drawn, 160 if style.side_by_side else 200)
    return {"pdf": pdf.getvalue(), "svg": _compact(svg.getvalue()).encode(), "png": png}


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
