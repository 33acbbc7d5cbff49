"""Draw docs/history.svg from the committed asv results."""

import itertools
import json
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

ROOT = Path(__file__).parent.parent
SHAPES = ("20640x9", "1000000x8", "20000x300")


def householder_times(run: dict) -> dict[str, float]:
    result = dict(zip(run["result_columns"], run["results"]["speed.EverySolver.time_solve"], strict=False))
    times = dict(zip(itertools.product(*result["params"]), result["result"], strict=True))
    return {shape: times["'householder'", repr(shape)] for shape in SHAPES}


def main() -> None:
    runs = [json.loads(path.read_text()) for path in ROOT.glob("results/asv/zen5-2core/*-env-*.json")]
    runs.sort(key=lambda run: run["date"])
    times, commits = [householder_times(run) for run in runs], [run["commit_hash"][:7] for run in runs]
    figure = Figure((7, 3.2), layout="constrained")
    ax = figure.subplots()
    for shape, marker in zip(SHAPES, "os^", strict=True):
        ax.plot(commits, [t[shape] / times[0][shape] for t in times], marker=marker, label=shape.replace("x", " × "))
    ax.set(ylim=(0, 1.2), xlabel="commit", ylabel="time of householder, first commit = 1")
    ax.tick_params(axis="x", labelsize=8)
    ax.legend(loc="lower left", ncols=3, frameon=False)
    with matplotlib.rc_context({"svg.hashsalt": "lsqbench"}):
        figure.savefig(ROOT / "docs/history.svg", metadata={"Date": None})


if __name__ == "__main__":
    main()
