import itertools
import re
import shutil

import pytest
from support import ROOT

import lsqbench
from lsqbench.figures import FIGURES, render_figure
from lsqbench.figures.palette import LOOKS
from lsqbench.figures.style import load_style
from lsqbench.report import markup
from lsqbench.report.lessons import LESSONS
from lsqbench.results import Results

STUDY_FIGURES = [name for name in FIGURES if name != "comparison"]


def visible_texts(figure):
    texts = [*figure.texts, *(text for legend in figure.legends for text in legend.get_texts())]
    for ax in figure.axes:
        texts += [ax.title, ax.xaxis.label, ax.yaxis.label, *ax.texts]
        for axis in (ax.xaxis, ax.yaxis):
            low, high = sorted(axis.get_view_interval())
            texts += [
                t
                for tick in axis.get_major_ticks()
                if low <= tick.get_loc() <= high
                for t in (tick.label1, tick.label2)
            ]
    return [text for text in texts if text.get_visible() and text.get_text()]


@pytest.mark.parametrize("style", ["paper", "slides"])
@pytest.mark.parametrize("name", STUDY_FIGURES)
def test_no_text_is_clipped_or_overlaps(quick_run, name, style):
    figure = lsqbench.figure(quick_run, name, style)
    boxes = [(text.get_text(), text.get_window_extent().padded(-1)) for text in visible_texts(figure)]
    assert [
        label for label, box in boxes if not (figure.bbox.contains(*box.p0) and figure.bbox.contains(*box.p1))
    ] == []
    assert [(a, b) for (a, one), (b, other) in itertools.combinations(boxes, 2) if one.overlaps(other)] == []


@pytest.mark.parametrize("name", STUDY_FIGURES)
def test_the_users_solver_is_in_every_figure_of_solvers(quick_run, name):
    svg = (quick_run / "figures" / f"{name}.svg").read_text("utf-8")
    has_solvers = any(f"<!-- {solver}" in svg for solver in LOOKS)
    assert ("<!-- mine:fit" in svg) == has_solvers


def test_redrawing_gives_the_same_bytes_with_embedded_fonts(quick_run):
    for name in ("accuracy", "residual-map"):
        stored = {path.suffix[1:]: path.read_bytes() for path in quick_run.glob(f"figures/{name}.*")}
        assert render_figure(Results(quick_run), name, load_style()) == stored
    pdf = (quick_run / "figures/accuracy.pdf").read_bytes()
    assert b"/FontFile2" in pdf
    assert b"/Type3" not in pdf


def test_no_two_solvers_share_a_marker():
    assert len({marker for _, marker, _ in LOOKS.values()}) == len(LOOKS)


def test_the_report_is_one_offline_lesson(quick_run):
    page = (quick_run / "report.html").read_text("utf-8")
    assert page.count("<img") == page.count("src='data:") == page.count('class="finding"') == len(STUDY_FIGURES)
    assert not re.search(r"<script|<link|@(X|kappa|theta)|\bnan\b", page)
    assert page.index("fit by hand") < page.index("lectures say") < page.index("Method") < page.index("Environment")
    assert list(LESSONS) == list(FIGURES)


def test_settings_reach_figures_captions_and_report(quick_run, command, tmp_path):
    config = tmp_path / "notes.toml"
    config.write_text("width = 5\nfont = 'DejaVu Serif'\n[symbols]\nX = 'A'\n[labels]\nsvd = '<b>$a_1$</b> 5%'\n")
    figure = lsqbench.figure(quick_run, "accuracy", config=config)
    assert (figure.get_figwidth(), figure.axes[0].xaxis.label.get_fontname()) == (5, "DejaVu Serif")
    assert "{A}" in figure.axes[0].get_xlabel()
    assert r"<b>\$a_1\$</b> 5%" in [text.get_text() for text in figure.legends[0].get_texts()]
    assert command("plot", quick_run, "--figure", "accuracy", "--config", config, "--out", "notes")[0] == 0
    assert "&lt;b&gt;$a_1$&lt;/b&gt;" in (tmp_path / "notes/report.html").read_text("utf-8")
    assert r"\textless{}b\textgreater{}\$a\_1\$" in (tmp_path / "notes/snippets/summary.tex").read_text("utf-8")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("colour = 1", "unknown setting 'colour'"),
        ("width = 'wide'", "width must be a number"),
        ("font = 'No Such Font'", "not installed"),
        ("[symbols]\nbeta = 'b'", "unknown symbol 'beta'"),
        ("[symbols]\nX = '\\nosuchcommand'", "not simple LaTeX"),
        ('[symbols]\ntheta = "\\beta"', "single quotes"),
        ("width =", "notes.toml"),
    ],
)
def test_bad_settings_are_named(tmp_path, text, message):
    (tmp_path / "notes.toml").write_text(text)
    with pytest.raises(ValueError, match=message):
        load_style(config=tmp_path / "notes.toml")


def test_markup():
    assert markup.latex(r"5% of \$3 is $x_1$") == r"5\% of \$3 is $x_1$"
    assert markup.markdown(r"a|b \$ <i> $x_1$") == r"a\|b \$ \<i\> $x_1$"
    assert [markup.number(v) for v in (0.1234, 1e-6, 3.14e9)] == ["0.12", "$10^{-6}$", r"$3.1\times10^{9}$"]


def test_the_committed_results_still_open_whole(command, tmp_path):
    stored = tmp_path / "stored"
    shutil.copytree(ROOT / "results/reference", stored, ignore=shutil.ignore_patterns("figures", "snippets", "*.html"))
    assert command("plot", stored)[0] == 0
    assert sorted(path.stem for path in stored.glob("figures/*.pdf")) == sorted(STUDY_FIGURES)
    assert (stored / "snippets/summary.md").read_bytes() == (
        ROOT / "results/reference/snippets/summary.md"
    ).read_bytes()
