"""Every solver's digits and time on one problem."""

from lsqbench.plotting.canvas import Canvas
from lsqbench.plotting.exhibit import Chart, Words
from lsqbench.plotting.ranking import digits_against_time
from lsqbench.plotting.readings import at_kappa, residual_size
from lsqbench.prose import counted
from lsqbench.topics.tradeoff import FAMILY, TRADEOFF


def tradeoff(canvas: Canvas) -> Words:
    table = canvas.results[TRADEOFF]
    problem = (
        f"one {canvas.design(FAMILY)} design of {table.first('rows'):.0f} × {table.first('cols'):.0f} with "
        f"{at_kappa(table)} and {residual_size(table.first('residual'))}, on "
        f"{counted(table.first('threads'), 'thread')}"
    )
    return digits_against_time(canvas, table, problem)


EXHIBITS = (Chart("tradeoff", "So what should I call?", tradeoff),)
