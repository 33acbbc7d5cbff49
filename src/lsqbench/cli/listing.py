"""`lsqbench list`."""

from lsqbench.cli.terminal import say, show_table
from lsqbench.experiments import EXPERIMENTS
from lsqbench.figures import FIGURES
from lsqbench.problems.families import FAMILIES
from lsqbench.solvers.registry import SOLVERS


def print_names() -> None:
    show_table(
        ("solver", "method"),
        ((s.name, s.summary + ("" if s.installed else f" (needs {s.needs})")) for s in SOLVERS.values()),
    )
    show_table(("family", "kind", "design"), ((name, f.kind, f.summary) for name, f in FAMILIES.items()))
    say("Any spectrum can also be wide (rows < cols), and make_problem takes any rank.")
    show_table(("experiment", "measures"), ((name, e.summary) for name, e in EXPERIMENTS.items()))
    say(f"Figures: {', '.join(FIGURES)}")
