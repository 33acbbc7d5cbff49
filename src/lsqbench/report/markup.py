"""Text with $mathematics$, and tables of it, as HTML, LaTeX and Markdown. Users' text stays text."""

import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from latex2mathml.converter import convert
from markupsafe import Markup, escape

from lsqbench.figures.style import MATH

_LATEX_NAMES = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "×": r"$\times$",
    **{sign: "\\" + sign for sign in "&%$#_{}"},
}


class Grid(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def number(value: float) -> str:
    """Two significant digits."""
    if math.isnan(value):
        return "–"
    if math.isinf(value):
        return r"$\infty$"
    if value == 0 or 0.01 <= abs(value) < 1e4:
        return f"{float(f'{value:.2g}'):g}"
    mantissa, exponent = f"{value:.1e}".split("e")
    factor = "" if mantissa == "1.0" else rf"{mantissa}\times"
    return f"${factor}10^{{{int(exponent)}}}$"


def _convert(text: str, plain: Callable[[str], str], mathematics: Callable[[str], str]) -> str:
    pieces = MATH.split(text)
    return "".join(mathematics(piece) if i % 2 else plain(piece.replace(r"\$", "$")) for i, piece in enumerate(pieces))


def html(text: str) -> Markup:
    return Markup(_convert(text, escape, convert))


def latex(text: str) -> str:
    return _convert(text, lambda plain: plain.translate(str.maketrans(_LATEX_NAMES)), "${}$".format)


def markdown(text: str) -> str:
    return _convert(text, lambda plain: re.sub(r"([\\`*_\[\]<>|$&#~])", r"\\\1", plain), "${}$".format)


def latex_table(grid: Grid) -> str:
    header, *rows = (" & ".join(map(latex, row)) + r" \\" for row in (grid.header, *grid.rows))
    start = rf"\begin{{tabular}}{{l{'r' * (len(grid.header) - 1)}}}"
    return "\n".join([start, r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}", ""])


def markdown_table(grid: Grid) -> str:
    header, *rows = ("| " + " | ".join(map(markdown, row)) + " |" for row in (grid.header, *grid.rows))
    return "\n".join([header, "|---|" + "---:|" * (len(grid.header) - 1), *rows, ""])


def latex_figure(name: str, caption: str) -> str:
    return (
        "\\begin{figure}\n  \\centering\n"
        f"  \\includegraphics[width=\\columnwidth,height=0.7\\textheight,keepaspectratio]{{figures/{name}.pdf}}\n"
        f"  \\caption{{{latex(caption)}}}\n  \\label{{fig:{name}}}\n\\end{{figure}}\n"
    )


def markdown_figure(name: str, caption: str) -> str:
    return f"![{name}](../figures/{name}.svg)\n\n{markdown(caption)}\n"
