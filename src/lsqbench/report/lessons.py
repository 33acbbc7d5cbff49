"""The lesson: for each figure a question, a caption that says what is drawn, and what was found."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from lsqbench.figures.style import Style
from lsqbench.report import numerical_findings as numerical
from lsqbench.report import practical_findings as practical
from lsqbench.results import Results
from lsqbench.table import NoData


class Lesson(NamedTuple):
    question: str
    caption: str
    find: Callable[[Results, Style], Iterator[str]]

    def finding(self, results: Results, style: Style) -> str:
        sentences = []
        with suppress(NoData):  # a partial run supports fewer sentences
            for sentence in self.find(results, style):
                sentences.append(sentence)
        return style.say(" ".join(sentences))


LESSONS = {
    "conditioning": Lesson(
        "Does forming $@X^T@X$ square the condition number?",
        "The condition number of $@X^T@X$ against that of $@X$, each measured by its own route. In exact arithmetic "
        "it follows $@kappa(@X)^2$. The rounded matrix cannot follow much past $1/@roundoff$, where $@roundoff$ is "
        "the unit roundoff: beyond that it is another matrix.",
        numerical.conditioning,
    ),
    "information": Lesson(
        "Where does the information go?",
        "Singular values of $@X$, and those recovered from the rounded $@X^T@X$. Whatever lies below "
        r"$\sqrt{@roundoff}$ of the largest is lost before any solver starts. Läuchli's matrix is a row of ones "
        r"above $\varepsilon I$; its Gram matrix holds $1+\varepsilon^2$.",
        numerical.information,
    ),
    "accuracy": Lesson(
        "How many digits does that cost?",
        r"Error against the exact solution of the stored numbers. The normal equations follow $@roundoff\,@kappa^2$; "
        r"QR and the SVD follow $@roundoff\,@kappa$ while the residual is small. Lines are medians and bands the "
        "range over seeds. Marks in the top band are failures, larger where more seeds failed.",
        numerical.accuracy,
    ),
    "families": Lesson(
        "Is that special to one kind of matrix?",
        "The same measurement on other spectra, and on designs that people meet.",
        numerical.families,
    ),
    "float32": Lesson(
        "And in single precision?",
        r"Forward error in float32. The normal equations run out of digits near $@kappa = 1/\sqrt{@roundoff}$, a "
        "condition number that ordinary data reaches.",
        numerical.float32,
    ),
    "large-residual": Lesson(
        r"Is the error of QR always $@roundoff\,@kappa$?",
        "Forward error when the model fits badly. Any backward stable method errs by about "
        r"$@roundoff(@kappa + @kappa^2\rho)$, where $\rho = \|@r\|/(\|@X\|\|@theta\|)$: the square belongs to the "
        "problem.",
        numerical.large_residual,
    ),
    "residual-map": Lesson(
        "When does the residual start to matter?",
        "Correct digits over condition number and residual size. The normal equations pay the square everywhere, QR "
        "and the SVD only where the residual is large. Refinement in extra precision avoids both.",
        numerical.residual_map,
    ),
    "backward-error": Lesson(
        "Is the inverse worse than LU or Cholesky?",
        "The smallest change to $@X$ that makes each answer exact. The three normal-equation methods have much the "
        "same forward error; this measure tells them apart.",
        numerical.backward_error,
    ),
    "hidden-error": Lesson(
        "Would I notice a wrong answer?",
        r"Three errors of one answer. The gradient $@X^T@r$, relative to $\|@X\|^2\|@estimate\|$, and the fitted "
        "values $@X@estimate$ can both look fine when the coefficients have no correct digit.",
        numerical.hidden_error,
    ),
    "polynomial": Lesson(
        "Can one see it go wrong?",
        r"Trefethen and Bau's fit of a polynomial of degree 14 to a multiple of $\exp(\sin 4t)$ at 100 points. The "
        "inverse can miss the data itself; LU hides its wrong coefficients until the curve leaves the data.",
        numerical.polynomial,
    ),
    "rank": Lesson(
        "What if the solution is not unique?",
        "With dependent columns, many $@theta$ minimise the loss. A solver may return the shortest of them, another "
        "minimiser, or garbage that does not even fit; or it may break down. Split bars differ between seeds.",
        numerical.rank,
    ),
    "library-defaults": Lesson(
        "What do the libraries do by default?",
        "Independent features in ever more different units. Each library treats singular values under its own "
        "cutoff as zero, and then answers another question.",
        numerical.library_defaults,
    ),
    "collinearity": Lesson(
        "Does rounding matter beside the noise?",
        "Two features become collinear. Under Gaussian noise, least squares is maximum likelihood and $@estimate$ "
        "has covariance $@sigma^2(@X^T@X)^{-1}$. That standard deviation is drawn beside each solver's rounding "
        "error.",
        practical.collinearity,
    ),
    "ridge": Lesson(
        "What does ridge buy?",
        r"Minimising $\|@y - @X@theta\|^2 + @ridge\|@theta\|^2$ trades variance for bias, and lowers the condition "
        "number of the problem that is solved.",
        practical.ridge,
    ),
    "standardising": Lesson(
        "Does standardising cure it?",
        "Two features beside an intercept. Centring removes the part of $@kappa$ that an offset causes, and scaling "
        "the part that units cause. Neither touches collinearity.",
        practical.standardising,
    ),
    "gradient-descent": Lesson(
        "Does gradient descent escape the square?",
        "Regression as one neuron, trained at the best fixed learning rate. The loss has Hessian $2@X^T@X$, so the "
        "iterations grow as $@kappa(@X)^2$.",
        practical.gradient_descent,
    ),
    "runtime": Lesson(
        "What does stability cost?",
        "Best time for one solve of an $@rows$ × $@cols$ design. QR takes twice the flops of Cholesky. Where the "
        "tuned kernel is faster all the same, that is engineering: the plain loop does the same arithmetic.",
        practical.runtime,
    ),
    "speed": Lesson(
        "How fast can QR be?",
        "Speed relative to the fastest of LAPACK's gels, geqrt and tpqrt, each at its best block size. The limit is "
        "the slower of reading the data once and doing QR's flops at the rate of a matrix product.",
        practical.speed,
    ),
    "tradeoff": Lesson(
        "So what should I call?",
        "Correct digits against time on one ill-conditioned problem. No solver beats one on the Pareto front in both.",
        practical.tradeoff,
    ),
    "comparison": Lesson(
        "How many digits of this regression are right?",
        "Correct digits against time on your data. No solver beats one on the Pareto front in both.",
        practical.comparison,
    ),
}
