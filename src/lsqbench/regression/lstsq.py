"""`numpy.linalg.lstsq`'s interface on the default solver."""

import math
from contextlib import nullcontext
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg.lapack import dgesdd

from lsqbench import frames, refined
from lsqbench.inputs import Flags, Floats, as_floats, in_working_precision, require_finite
from lsqbench.kernels.factor import triangle_of
from lsqbench.kernels.stopping import U
from lsqbench.kernels.threads import one_thread
from lsqbench.solvers.stacks import as_targets, naming_the_problem

_numpy_lstsq = np.linalg.lstsq  # bound now, since a program may put ours in its place
# Sides of an SVD. In between, BLAS's threads would only spin on the cores that ours need.
_WAKES_THREADS, _NEEDS_THREADS = 40, 900


class _Found(NamedTuple):
    """Of one real problem, or with leading axes of a stack."""

    x: Floats  # columns × sides
    residuals: Floats  # ‖r‖², for each side
    rank: Any
    values: Floats


def _singular_values(A: Floats) -> Floats:
    """Of a square or wide matrix."""
    if A.size < _WAKES_THREADS**2:
        return dgesdd(A, 0)[1]  # NumPy's wrapper would take as long again
    A = A if len(A) == A.shape[1] else triangle_of(A.T)
    with one_thread() if len(A) < _NEEDS_THREADS else nullcontext():
        return np.linalg.svd(A, compute_uv=False)


def _margins(values: Floats, rcond: float) -> Floats:
    """By how much each singular value clears LAPACK's cut, in units of the rounding errors of an SVD."""
    largest = np.maximum(values[..., :1], np.finfo(np.float64).tiny)
    return (values / largest - (rcond if 0 < rcond < 1 else U)) / (4 * U)


def _with_cut(
    A: Floats, B: Floats, rcond: float, default: _Found, is_shortest: bool, reduced: tuple[Floats, Floats]
) -> _Found:
    """The default's answer if it has the rank that the cut leaves, and otherwise LAPACK's."""
    margins = _margins(default.values, rcond)
    if (np.abs(margins) > 1).all():
        if is_shortest and (margins > 0).sum() == default.rank:
            return default
        x, _, rank, _ = _numpy_lstsq(reduced[0].astype(np.float64, copy=False), reduced[1], rcond)
    else:  # rounding errors decide the rank, so let them be NumPy's own
        x, _, rank, _ = _numpy_lstsq(A.astype(np.float64, copy=False), B, rcond)
    if is_shortest and rank == default.rank:
        return default
    misses = B - A @ x
    return _Found(x, np.einsum("ij,ij->j", misses, misses), rank, default.values)


def _one(A: Floats, B: Floats, rcond: float | None, single: Flags | None = None) -> _Found:
    (rows, cols), sides = A.shape, B.shape[1]
    if not A.size:
        return _Found(np.zeros((cols, sides)), np.einsum("ij,ij->j", B, B), 0, np.zeros(0))
    if not sides:
        x, residuals, rank, values = _one(A, np.zeros((rows, 1), B.dtype), rcond, single)
        return _Found(x[:, :0], residuals[:0], rank, values)
    coef, rank, factor, _ = refined.solve(refined.System(A, B, single, tol=_tol(A, rcond)), factor=True)
    assert factor
    R, projected = (A, B) if factor.triangle is None else (factor.triangle[:cols].T, factor.triangle[cols:].T)
    with np.errstate(over="ignore"):
        default = _Found(coef, np.square(factor.residuals), rank, _singular_values(R))
    return default if rcond is None else _with_cut(A, B, rcond, default, factor.is_determined, (R, projected))


def _tol(A: Floats, rcond: float | None) -> float | None:
    """An rcond is a cut of the user's own, to be made in the numbers as stored."""
    return refined.numpys_tol(*A.shape[-2:]) if rcond is None else None


def _stack(A: Floats, B: Floats, rcond: float | None) -> _Found:
    """Small problems are solved in one call, and any that it leaves one by one."""
    stack = A.shape[:-2]
    rows, cols = A.shape[-2:]
    sides = B.shape[-1]
    count = math.prod(stack)
    A = A.reshape(count, rows, cols)
    B = B.reshape(count, rows, sides)
    found = _Found(
        np.empty((count, cols, sides)),
        np.empty((count, sides)),
        np.empty(count, int),
        np.empty((count, min(rows, cols))),
    )
    done: Any = np.zeros(count, bool)
    if A.size and B.size and (quick := refined.solve_stack(refined.System(A, B, tol=_tol(A, rcond)), factor=True)):
        assert quick.factor
        ranks, is_determined, residuals, triangles = quick.factor
        done = np.isfinite(quick.coef[:, 0]).all(axis=1)
        found.x[done] = quick.coef[done]
        found.rank[done] = ranks[done]
        found.residuals[done] = np.square(residuals[done])
        R = A[done].astype(np.float64, copy=False) if triangles is None else triangles[done, :cols]
        found.values[done] = np.linalg.svd(R, compute_uv=False)
        if rcond is not None:
            margins = _margins(found.values[done], rcond)
            agrees = (np.abs(margins) > 1).all(axis=1) & ((margins > 0).sum(axis=1) == ranks[done])
            done[done] = agrees & (is_determined[done] > 0)
    for problem in np.flatnonzero(~done).tolist():
        with naming_the_problem(problem, stack):
            for whole, part in zip(found, _one(A[problem], B[problem], rcond), strict=True):
                whole[problem] = part
    return _Found(*(whole.reshape((*stack, *whole.shape[1:])) for whole in found))


def _parts(name: str, value: ArrayLike) -> tuple[Floats, Floats | None]:
    """Real and imaginary."""
    if type(value) is np.ndarray and value.dtype.kind != "c":
        return as_floats(name, value), None
    if isinstance(value, np.ma.MaskedArray) and not np.ma.is_masked(value):  # as netCDF files give their data
        value = value.data
    if not np.iscomplexobj(value) or hasattr(value, "toarray") or isinstance(value, np.ma.MaskedArray):
        return as_floats(name, value), None
    array = np.asarray(value)
    return as_floats(name, array.real), as_floats(name, array.imag)


def _check(A: Floats, B: Floats, rcond: object) -> None:
    if A.ndim < 2:
        raise np.linalg.LinAlgError(f"a must have at least two dimensions, but has shape {A.shape}")
    if A.ndim == 2 and (B.ndim not in (1, 2) or len(B) != len(A)):
        raise np.linalg.LinAlgError(f"Incompatible dimensions: a has shape {A.shape}, so b cannot have {B.shape}")
    if rcond is not None and (not isinstance(rcond, Real) or math.isnan(rcond)):
        raise TypeError(f"rcond must be a number or None, not {rcond!r}")


def _name_what_is_not_finite(parts: list[tuple[str, Floats | None]]) -> None:
    """In the user's own terms, and as the error that NumPy would raise."""
    try:
        for name, part in parts:
            if part is not None and part.size:
                require_finite(name, part)
    except ValueError as error:
        raise np.linalg.LinAlgError(str(error)) from None


def lstsq(a: ArrayLike, b: ArrayLike, rcond: float | None = None) -> tuple[Any, Floats, Any, Floats]:
    """x, residuals, rank and singular values, as `numpy.linalg.lstsq` returns them.

    With no `rcond`, what NumPy would take for rounding noise is dropped unless it helps to fit b. With one, singular
    values up to `rcond` times the largest count as zero. `a` may be complex, or a stack as in `solve`.
    """
    (A, A_imaginary), (B, B_imaginary) = _parts("a", a), _parts("b", b)
    rcond = rcond.item() if isinstance(rcond, np.ndarray) and rcond.size == 1 else rcond
    _check(A, B, rcond)
    single = None
    if A is not a:
        frames.require_same_index(a, b, "a", "b")
        single = frames.single_columns(a)
    (rows, cols), is_vector, copies = A.shape[-2:], B.ndim < A.ndim, 1 if A_imaginary is None else 2
    B = as_targets(A, B, empty=True) if A.ndim > 2 else in_working_precision(B, A)
    dtype, is_complex = B.dtype, A_imaginary is not None or B_imaginary is not None
    real_A, real_B = A, B[..., None] if is_vector else B
    if is_complex:  # [Re −Im; Im Re] has each singular value twice. A real A just gets twice the sides
        imaginary = np.zeros_like(real_B) if B_imaginary is None else B_imaginary.reshape(real_B.shape)
        real_B = np.concatenate([real_B, imaginary], axis=-copies)
        real_A = A if A_imaginary is None else np.block([[A, -A_imaginary], [A_imaginary, A]])
    try:
        x, residuals, rank, values = (
            _one(real_A, real_B, rcond, single) if A.ndim == 2 else _stack(real_A, real_B, rcond)
        )
    except ValueError:
        _name_what_is_not_finite([("a", A), ("a", A_imaginary), ("b", B), ("b", B_imaginary)])
        raise
    x = x.astype(dtype, copy=False)
    if is_complex:
        real, imaginary = np.split(x, 2, axis=-copies)
        x, rank, values = real + 1j * imaginary, -(-rank // copies), values[..., ::copies]
        residuals = residuals if copies == 2 else np.add(*np.split(residuals, 2, axis=-1))
    if rows <= cols or (A.ndim == 2 and rank < cols):
        residuals = residuals[..., :0]
    elif A.ndim > 2:
        residuals[rank < cols] = np.nan
    x, residuals = x[..., 0] if is_vector else x, residuals.astype(dtype, copy=False)
    if type(b) is not np.ndarray and isinstance(b, np.ndarray):  # such as np.matrix
        x, residuals = b.__array_wrap__(x), b.__array_wrap__(residuals)
    return x, residuals, np.int32(rank), values.astype(dtype, copy=False)
