"""`lsqbench plot`, and the drawing that ends `run` and `compare --out`."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from lsqbench.cli.rendering import render_figures
from lsqbench.cli.terminal import Steps, say
from lsqbench.errors import unknown_name
from lsqbench.figures import FIGURES
from lsqbench.figures.style import Style, load_style
from lsqbench.report.folder import DrawingFolder
from lsqbench.report.page import render_report
from lsqbench.results import Results
from lsqbench.supervisor import leave_word
from lsqbench.table import NoData


def draw_all(folder: Path, style: Style, out: Path, names: Sequence[str] = ()) -> Path:
    """Every figure that the results support, or just those named, and then the report."""
    results, target = Results(folder), DrawingFolder(out)
    files, images = dict[str, bytes](), dict[str, str]()
    with Steps(1) as steps:
        steps.begin("drawing")
        for name, outcome in render_figures(results, style, list(names or FIGURES)).items():
            if not isinstance(outcome, NoData):
                files |= {f"figures/{name}.{suffix}": content for suffix, content in outcome.items()}
            elif names:
                raise ValueError(f"cannot draw {name!r}: {outcome}")
        for name in FIGURES:  # the report also shows those drawn earlier
            if (image := f"figures/{name}.svg") in files:
                images[name] = files[image].decode()
            elif target.drawn_earlier(image):
                images[name] = (out / image).read_text("utf-8")
        pages = {name: text.encode() for name, text in render_report(results, style, images).items()}
        leave_word(out)
        target.write(files | pages)
    return out / "report.html"


def redraw(
    folder: Path, solvers: list[str], names: list[str], style: str, config: Path | None, out: Path | None
) -> None:
    results, known = Results(folder), []
    for name in names:
        if name not in FIGURES:
            raise unknown_name("figure", name, FIGURES)
    for path in sorted(results.folder.glob("*.csv")) if solvers else ():
        with suppress(NoData):
            known += results[path.stem].distinct("solver")
    for name in solvers:
        if name not in known:
            raise unknown_name("solver", name, dict.fromkeys(known))
    if out and (out / "run.json").exists() and not out.samefile(results.folder):
        raise ValueError(f"{out} holds another run; choose another --out")
    say(draw_all(results.folder, load_style(style, config, tuple(solvers)), out or results.folder, names))
