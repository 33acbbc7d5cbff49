"""`lsqbench plot`, and the drawing that ends `run` and `compare --out`."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from lsqbench.cli.rendering import Jobs, Outcomes, render
from lsqbench.cli.terminal import note, say
from lsqbench.plotting.style import Style, load_style
from lsqbench.progress import Steps
from lsqbench.report.figures import FORMATS, Shown, charts, find_chart
from lsqbench.report.folder import DrawingFolder
from lsqbench.report.page import render_report
from lsqbench.report.snippets import DECK, deck, frame, frame_path, snippets
from lsqbench.results.folder import Results
from lsqbench.results.table import NoData, NotRun
from lsqbench.supervisor import leave_word
from lsqbench.topics import TOPICS, exhibits, exhibits_of

REPORT = "report.html"


def _jobs(target: DrawingFolder, names: Sequence[str]) -> Jobs:
    """The report also shows figures drawn earlier. It draws them anew, so that each still matches its caption."""
    jobs: dict[str, Sequence[str]] = {}
    for name in exhibits():
        if name not in charts():
            jobs[name] = ()
        elif not names or name in names:
            jobs[name] = FORMATS
        elif target.drawn_earlier(f"figures/{name}.svg"):
            jobs[name] = ("svg",)
    return jobs


def _omissions(results: Results, outcomes: Outcomes) -> Iterator[str]:
    """Nobody needs telling that an experiment which they did not ask for has no figure."""
    asked, reasons = results.record.get("experiments", ()), dict[str, list[str]]()
    for topic in TOPICS:
        for exhibit in exhibits_of(topic):
            outcome = outcomes.get(exhibit.name)
            if isinstance(outcome, NoData) and (topic in asked or not isinstance(outcome, NotRun)):
                reasons.setdefault(str(outcome), []).append(exhibit.name)
    for reason, names in reasons.items():
        yield f"Left out {', '.join(names)}: {reason}."


def _files(shown: Mapping[str, Shown], style: Style, target: DrawingFolder) -> dict[str, bytes]:
    """Each figure with its snippets and frame."""
    images, texts = dict[str, bytes](), dict[str, str]()
    for name, one in shown.items():
        images |= {f"figures/{name}.{suffix}": content for suffix, content in one.files.items()}
        texts |= snippets(name, one, style)
        # An earlier frame is renewed in any style, or its takeaway would speak of another figure.
        if one.files and (style.slides or target.drawn_earlier(frame_path(name))):
            texts[frame_path(name)] = frame(name, exhibits()[name].question, one, style)
    if style.slides:
        texts[DECK] = deck(n for n in charts() if frame_path(n) in texts or target.drawn_earlier(frame_path(n)))
    return images | {path: text.encode() for path, text in texts.items()}


def draw_all(folder: Path, style: Style, out: Path, names: Sequence[str] = ()) -> dict[str, Shown]:
    """Every figure that the results support, or just those named, and then the report. Returns what that shows."""
    results, target = Results(folder), DrawingFolder(out)
    with Steps(1) as steps:
        steps.begin("drawing")
        outcomes = render(results, style, _jobs(target, names))
        for name in names:
            if isinstance(outcomes[name], NoData):
                raise ValueError(f"cannot draw {name!r}: {outcomes[name]}")
        shown = {name: outcome for name, outcome in outcomes.items() if isinstance(outcome, Shown)}
        omissions = list(_omissions(results, outcomes))
        wanted = {name: one for name, one in shown.items() if not (names and one.files) or name in names}
        files = _files(wanted, style, target) | {REPORT: render_report(results, style, shown, omissions).encode()}
        leave_word(out)
        target.write(files)
    for omission in omissions:
        note(f"Note: {omission}")
    return shown


def redraw(
    folder: Path, solvers: list[str], names: list[str], style: str, config: Path | None, out: Path | None
) -> None:
    results = Results(folder)
    for name in names:
        find_chart(name)
    solvers = results.solvers_named(solvers)
    if out and (out / "run.json").exists() and not out.samefile(results.folder):
        raise ValueError(f"{out} holds another run; choose another --out")
    out = out or results.folder
    shown = draw_all(results.folder, load_style(style, config, tuple(solvers)), out, names)
    if solvers and (unaffected := [name for name in names if not shown[name].solvers]):
        note(f"Note: --solver has no effect on {', '.join(unaffected)}.")
    say(out / REPORT)
