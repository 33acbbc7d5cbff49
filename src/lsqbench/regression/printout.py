"""A fit as text: its table, and a sentence for each thing that a reader could otherwise get wrong."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from lsqbench.solvers.refined.solution import Norm
from lsqbench.text import listed, printable

if TYPE_CHECKING:
    from lsqbench.regression.result import Fit


def _label(column: int | str) -> str:
    return f"x{column}" if isinstance(column, int) else printable(column)


def _remarks(fit: "Fit", ridge: float) -> Iterator[str]:
    if fit.dependent_columns:
        how = "Dependent to working precision" if fit.rank_lowered else "Dependent, exactly or to rounding"
        yield f"* {how}, so not identifiable: {listed(list(map(_label, fit.dependent_columns)))}."
    if not fit.determined:
        yield "The coefficients are not determined, only the fit."
    if fit.norm == Norm.SCALED:
        why = "" if fit.rank_lowered else " The shortest in the units given would lose the fit to rounding."
        yield f"Of the coefficients that fit this well, these are the shortest with columns scaled alike.{why}"
    elif fit.dependent_columns and not ridge:
        yield "This is the minimum-norm solution at that rank."
    if fit.heavy_rows:
        yield "Some rows far outweigh the rest. That inflates κ, and is no fault of any column."
    if fit.nearly_dependent_columns:
        yield f"Nearly dependent, the worst first: {listed(list(map(_label, fit.nearly_dependent_columns)))}."


def describe(fit: "Fit", rows: int, ridge: float) -> str:
    columns: Sequence[int | str] = fit.names or range(len(fit.coef))
    width, marked = max(len("column"), *(len(_label(column)) for column in columns)), set(fit.dependent_columns)
    accuracy = (
        f"relative error of coef at most {fit.error_estimate:.1e}" if fit.determined else "no digit of coef is sure"
    )
    lines = [
        f"Least-squares fit: {rows} rows, {len(columns)} columns, rank {fit.rank}"
        + f", ridge {ridge:.6g}" * (ridge > 0),
        f"{'column':<{width}} {'coef':>24} {'stderr':>12}",
        *(
            f"{_label(column):<{width}} {value!s:>24} {error:>12.4g}" + " *" * (column in marked)
            for column, value, error in zip(columns, fit.coef, fit.stderr, strict=True)
        ),
        f"R² {fit.r2:.6g}{'' if fit.centred else ' (uncentred: the columns span no constant)'}, "
        f"MSE {fit.mse:.6g}, σ² {fit.sigma2:.6g}",
        f"κ {fit.kappa:.3g} ({fit.kappa_unit:.3g} with unit columns), {accuracy}",
    ]
    return "\n".join([*lines, *_remarks(fit, ridge)])
