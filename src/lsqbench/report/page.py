"""report.html, one offline file, and the snippets for lecture notes."""

from collections.abc import Mapping
from contextlib import suppress
from importlib.resources import files
from typing import Any
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from lsqbench.figures.style import Style
from lsqbench.report import markup
from lsqbench.report.checks import chapters
from lsqbench.report.lessons import LESSONS
from lsqbench.report.summary import summarise, summary_grid
from lsqbench.results import Results
from lsqbench.table import NoData


def _environment(record: dict[str, Any]) -> list[tuple[str, str]]:
    def pairs(values: dict[str, Any]) -> str:
        return ", ".join(f"{name} {value}" for name, value in values.items() if value not in (None, [], False))

    return [
        (
            "processor",
            f"{record.get('processor')}, {record.get('vector_bits')}-bit vectors, {record.get('threads')} threads",
        ),
        ("BLAS", "; ".join(map(pairs, record.get("blas", ())))),
        ("versions", pairs(record.get("versions", {}))),
        ("commit", record.get("commit") or "unknown"),
        ("options", pairs(record.get("options", {}))),
        ("seed", str(record.get("seed", "none"))),
    ]


def render_report(results: Results, style: Style, images: Mapping[str, str]) -> dict[str, str]:
    """The text of each file by its path, from the results and the SVG of each figure that there is."""
    snippets, sections, summary = {}, [], None
    for name, lesson in LESSONS.items():
        if name not in images:
            continue
        finding = lesson.finding(results, style)
        # A third smaller than base64. All that could leave the single-quoted attribute is encoded.
        source = "data:image/svg+xml," + quote(images[name].replace("\n", " "), safe=' /:=;,.()"')
        sections.append({"name": name, **lesson._asdict(), "finding": finding, "image": Markup(source)})
        caption = f"{style.say(lesson.caption)} {finding}".strip()
        snippets[f"{name}.tex"] = markup.latex_figure(name, caption)
        snippets[f"{name}.md"] = markup.markdown_figure(name, caption)
    with suppress(NoData):
        grid, caption = summary = summary_grid(summarise(results), style)
        table = markup.latex_table(grid)
        snippets["summary.tex"] = (
            f"\\begin{{table*}}\n\\centering\n{table}\\caption{{{markup.latex(caption)}}}\n\\end{{table*}}\n"
        )
        snippets["summary.md"] = f"{markup.markdown_table(grid)}\n{markup.markdown(caption)}\n"

    templates = jinja2.Environment(autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    templates.filters["text"] = lambda text: markup.html(style.say(text))
    page = templates.from_string(files(__package__).joinpath("report.html.jinja").read_text("utf-8")).render(
        sections=sections,
        summary=summary,
        chapters=list(chapters(results, style)),
        record=results.record,
        missing=[
            name for name in results.record.get("experiments", ()) if not (results.folder / f"{name}.csv").is_file()
        ],
        environment=_environment(results.record),
        wide=style.side_by_side,
    )
    return {f"snippets/{name}": text for name, text in snippets.items()} | {"report.html": page}
