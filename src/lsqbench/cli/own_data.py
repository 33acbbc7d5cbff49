"""`lsqbench compare`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from lsqbench.cli.terminal import Steps, cell, note, say, show_json, show_table, standard_json
from lsqbench.comparison import Comparison, compare
from lsqbench.metrics import certified_digits
from lsqbench.problems.files import read_dataset
from lsqbench.problems.files.dataset import Dataset, TableOptions
from lsqbench.results import require_unused, start_folder, write_table
from lsqbench.solvers.external import choose_solvers
from lsqbench.supervisor import leave_word


def compare_file(
    path: Path,
    options: TableOptions,
    rhs: Path | None,
    solvers: list[str],
    exact: bool,
    as_json: bool,
    out: Path | None,
) -> None:
    if out:
        require_unused(out)
    with Steps(len(choose_solvers(solvers)) + 2) as steps:
        steps.begin(f"reading {path.name}")
        data = read_dataset(path, options, rhs)
        result = compare(data.X, data.y, solvers, exact=exact, names=data.names, progress=steps.begin)
    scores = [asdict(score) for score in result]
    if data.certified is not None:
        for score in scores:
            answer = result.answers.get(score["solver"])
            score["certified_digits"] = None if answer is None else certified_digits(answer, data.certified)
    facts = _facts(path, data, result)
    coefficients = [
        {"column": name, "value": value} for name, value in zip(result.names, result.coef.tolist(), strict=True)
    ]
    if as_json:
        show_json(facts | {"solvers": scores, "coefficients": coefficients})
    else:
        _show(data, result, scores)
    if out:
        (note if as_json else say)(str(_save(out, facts, scores, coefficients)))


def _facts(path: Path, data: Dataset, result: Comparison) -> dict[str, Any]:
    names = ("rows", "cols", "rank", "kappa", "kappa_unit", "exact", "safe", "troublesome", "verdict")
    facts = {"file": path.name, "reading": data.reading, **{name: getattr(result, name) for name in names}}
    if data.certified is not None:
        facts |= {
            "certified": data.certified.tolist(),
            "certified_digits": certified_digits(result.coef, data.certified),
        }
    return facts


def _show(data: Dataset, result: Comparison, scores: list[dict[str, Any]]) -> None:
    source = "exact" if result.exact else "refined"
    say(
        *data.reading,
        f"{result.rows} rows × {result.cols} columns, {source} rank {result.rank}, "
        f"κ {result.kappa:.3g} ({result.kappa_unit:.3g} with unit columns)",
    )
    formats = {
        "digits": ".1f",
        "certified_digits": ".1f",
        "backward_error": ".1e",
        "rank": "d",
        "seconds": ".2g",
    }
    shown = [name for name in formats if name in scores[0]]
    show_table(
        ("solver", *(name.replace("_", " ") for name in shown), "status"),
        ((s["solver"], *(cell(s[name], formats[name]) for name in shown), s["status"]) for s in scores),
    )
    columns = {"column": result.names, f"{source} coefficient": result.coef.tolist()}
    if data.certified is not None:
        columns["certified"] = data.certified.tolist()
    show_table(list(columns), zip(*columns.values(), strict=True))
    say(
        *(f"{s['solver']}: {s['note']}" for s in scores if s["status"] in ("error", "skipped")),
        *result.verdict,
    )


def _save(out: Path, facts: dict[str, Any], scores: list[dict[str, Any]], coefficients: list[dict[str, Any]]) -> Path:
    from lsqbench import environment
    from lsqbench.cli.drawing import draw_all  # Matplotlib is slow to import, and only --out needs it
    from lsqbench.figures.style import load_style

    leave_word(out)
    start_folder(out, standard_json(facts) | environment.describe())
    write_table(out, "comparison", scores)
    write_table(out, "coefficients", coefficients)
    return draw_all(out, load_style(), out)
