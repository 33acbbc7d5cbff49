"""The `conditioning` and `accuracy` figures side by side, with a caption short enough to share a page."""

from lsqbench.plotting.canvas import KAPPA, Canvas
from lsqbench.plotting.curves import draw_forward_error
from lsqbench.plotting.exhibit import Chart, Words
from lsqbench.plotting.readings import extremes, hard_problems, problems
from lsqbench.topics.accuracy.selection import headline_rows
from lsqbench.topics.conditioning.present import draw_gram, gram_rows
from lsqbench.traits import Group


def headline(canvas: Canvas) -> Words:
    gram, rows = gram_rows(canvas), canvas.of_solvers(headline_rows(canvas), Group.LECTURE)
    left, right = canvas.panels(2, 0.38, across=2, wide=True)
    canvas.axes(right, KAPPA, "forward error", ticks=5)
    draw_gram(canvas, left, gram, own_legend=True)
    left.set_xlabel(right.get_xlabel())
    draw_forward_error(canvas, {right: rows}, rows.first("residual"))
    return Words(
        f"Left: $@kappa$ of $@X^T@X$ for {canvas.design('geometric')} designs, beside $1/@roundoff$. "
        f"Right: relative error on {problems(canvas, rows)}.",
        takeaway=extremes(canvas, hard_problems(rows), "forward_error", "an error"),
    )


EXHIBITS = (Chart("headline", "What is the lesson in one picture?", headline),)
