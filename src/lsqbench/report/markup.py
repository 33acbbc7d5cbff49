"""Text with $mathematics$, and tables of it, as HTML, LaTeX and Markdown. Users' text stays text."""

import re
import unicodedata

from latex2mathml.converter import convert
from markupsafe import Markup, escape

from lsqbench.prose import Grid, converted

# pdfLaTeX reads no Greek in text. Unicode spells λ without the b.
_GREEK = {
    letter: f"$\\{unicodedata.name(letter).split()[-1].lower().replace('lamda', 'lambda')}$"
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
_LATEX_NAMES = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "×": r"$\times$",
    "±": r"$\pm$",
    "·": r"$\cdot$",
    "−": "$-$",
    "ᵀ": "$^T$",
    **{digit: f"$^{value}$" for value, digit in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    **_GREEK,
    **{sign: "\\" + sign for sign in "&%$#_{}"},
}


def html(text: str) -> Markup:
    return Markup(converted(text, escape, convert))


def latex(text: str) -> str:
    return converted(text, lambda plain: plain.translate(str.maketrans(_LATEX_NAMES)), "${}$".format)


def markdown(text: str) -> str:
    return converted(text, lambda plain: re.sub(r"([\\`*_\[\]<>|$&#~])", r"\\\1", plain), "${}$".format)


def latex_table(grid: Grid) -> str:
    header, *rows = (" & ".join(map(latex, row)) + r" \\" for row in (grid.header, *grid.rows))
    start = rf"\begin{{tabular}}{{l{'r' * (len(grid.header) - 1)}}}"
    return "\n".join([start, r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}", ""])


def markdown_table(grid: Grid) -> str:
    header, *rows = ("| " + " | ".join(map(markdown, row)) + " |" for row in (grid.header, *grid.rows))
    return "\n".join([header, "|---|" + "---:|" * (len(grid.header) - 1), *rows, ""])
