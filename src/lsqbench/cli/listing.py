"""`lsqbench list`."""

from lsqbench.cli.terminal import say, show_table
from lsqbench.problems.families import FAMILIES
from lsqbench.report.figures import charts
from lsqbench.solvers.registry import SOLVERS
from lsqbench.topics import experiments


def print_names() -> None:
    show_table(
        ("solver", "method", "groups"),
        (
            (s.name, s.summary + (f" (needs {s.missing})" if s.missing else ""), " ".join(s.groups))
            for s in SOLVERS.values()
        ),
    )
    show_table(("family", "kind", "design"), ((name, f.kind, f.summary) for name, f in FAMILIES.items()))
    say("Any spectrum can also be wide (rows < cols), and make_problem takes any rank.")
    show_table(
        ("experiment", "measures", "options"),
        ((name, e.summary, " ".join(e.options)) for name, e in experiments().items()),
    )
    say(f"Figures: {', '.join(charts())}")
