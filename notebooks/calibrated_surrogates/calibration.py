"""The calibration function of the quadratic surrogate, computed from its definition."""

import math
import sys
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ._inputs import Array, as_basis, as_eps, as_loss, as_reference
from ._solver.certificate import Witness
from ._solver.errors import SolverError
from ._solver.fitting import NEGLIGIBLE
from ._solver.level import level
from ._solver.problem import Problem, prepare
from ._solver.progress import Progress
from ._solver.search import sweep

__all__ = ["SolverError", "WorstCase", "calibration_function", "consistency_level", "worst_case"]

_MOST_LABELS = 1024


@dataclass(frozen=True, eq=False)
class WorstCase:
    """Where H(eps) is attained. If nothing is feasible, the bounds are inf and the rest is None.

    `q` is a distribution on the truths, and `scores` has one entry for each prediction and lies in
    the span of the basis. Label `predicted` has the top score, perhaps tied with others, and its
    risk under `q` exceeds that of label `rival` by at least eps.

    `value` is the excess surrogate risk of that point, so it is an upper bound on H(eps). `lower`
    is a lower bound from duality, and is within a relative 1e-6 of `value`.
    """

    value: float
    lower: float
    q: Array | None
    scores: Array | None
    predicted: int | None
    rival: int | None


def calibration_function(
    loss: ArrayLike,
    eps: ArrayLike,
    basis: ArrayLike | None = None,
    *,
    relative_to: str = "scores",
    progress: bool = True,
) -> float | Array:
    """H(eps): the least excess surrogate risk at which the excess task risk can reach eps.

    `loss` is indexed as loss[prediction, truth], with at most 1024 of each. The columns of `basis`
    span the scores; None means free scores. The excess task risk is measured from the best label
    that the scores can predict if `relative_to` is "scores", and from the best of all labels if it
    is "bayes". A call that runs for five seconds reports on stderr, unless `progress` is False.

    A number `eps` gives a float, and an array gives an array of the same shape. A value is inf
    where no excess is as large as eps. Each is certified to a relative 1e-6, or else SolverError
    is raised. An invalid argument, or a loss that is too large, raises ValueError.
    """
    reporter = Progress("calibration_function", progress)
    wanted = as_eps(eps)
    problem = _prepare(loss, basis, relative_to, reporter)
    grid, places = np.unique(wanted.ravel(), return_inverse=True)
    values = np.zeros(len(grid))
    values[grid > 0] = [
        math.inf if witness is None else _risk(problem, witness.distance)
        for witness, _ in sweep(problem, _in_units(problem, grid[grid > 0]), reporter)
    ]
    return values[places].reshape(wanted.shape) if wanted.ndim else float(values[0])


def worst_case(
    loss: ArrayLike,
    eps: float,
    basis: ArrayLike | None = None,
    *,
    relative_to: str = "scores",
    progress: bool = True,
) -> WorstCase:
    """H at one eps, with the distribution and the scores that attain it and a lower bound.

    The arguments and the errors are those of `calibration_function`.
    """
    reporter = Progress("worst_case", progress)
    wanted = as_eps(eps)
    if wanted.ndim:
        raise ValueError(f"eps must be one number, but its shape is {wanted.shape}")
    problem = _prepare(loss, basis, relative_to, reporter)
    if wanted == 0:
        return _at_zero(problem)
    witness, lower = next(sweep(problem, _in_units(problem, wanted.reshape(1)), reporter))
    if witness is None:
        return WorstCase(math.inf, math.inf, None, None, None, None)
    scores, distance = _scores(problem, witness)
    value, lower = _risk(problem, distance), _risk(problem, min(lower, distance))
    if value - lower > 1e-6 * value:
        raise SolverError(
            "the worst scores cannot be written accurately in double precision, because the loss "
            "is huge beside eps: subtract its offset, or use calibration_function for the value"
        )
    return WorstCase(value, lower, witness.q, scores, witness.predicted, witness.rival)


def consistency_level(
    loss: ArrayLike,
    basis: ArrayLike | None = None,
    *,
    relative_to: str = "scores",
    progress: bool = True,
) -> float:
    """The least level beyond which H is positive; exactly 0.0 for a consistent surrogate.

    The arguments and the errors are those of `calibration_function`.
    """
    reporter = Progress("consistency_level", progress)
    problem = _prepare(loss, basis, relative_to, reporter)
    return math.ldexp(level(problem, reporter)[0], problem.exponent)


def _prepare(
    loss: ArrayLike, basis: ArrayLike | None, relative_to: str, progress: Progress
) -> Problem:
    reference = as_reference(relative_to)
    _refuse_if_large(_apparent_shape(loss))
    matrix = as_loss(loss)
    _refuse_if_large(matrix.shape)
    return prepare(matrix, as_basis(basis, len(matrix)), reference, progress)


def _apparent_shape(loss: object) -> tuple[int, ...]:
    """The shape of an array or of nested lists, found without reading their entries."""
    if isinstance(loss, list | tuple) and loss:
        row = loss[0]
        return (
            (len(loss), len(row)) if isinstance(row, list | tuple) else (len(loss), *np.shape(row))
        )
    return tuple(getattr(loss, "shape", ()))


def _refuse_if_large(shape: tuple[int, ...]) -> None:
    if len(shape) == 2 and max(shape) > _MOST_LABELS:
        raise ValueError(
            f"loss has {shape[0]} predictions and {shape[1]} truths, but the exact solver takes at "
            f"most {_MOST_LABELS} of each: bound H with cs.bounds.theorem7 and cs.bounds.theorem8"
        )


def _in_units(problem: Problem, eps: Array) -> Array:
    """Positive eps in the problem's units, where every gap is below 1."""
    with np.errstate(over="ignore", under="ignore"):
        return np.clip(np.ldexp(eps, -problem.exponent), sys.float_info.min, 2.0)


def _risk(problem: Problem, distance: float) -> float:
    """The excess surrogate risk at a distance, in the caller's units."""
    with np.errstate(over="ignore", under="ignore"):
        risk = float(np.ldexp(distance / math.sqrt(2 * len(problem.regret)), problem.exponent) ** 2)
    if distance > 0 and not sys.float_info.min <= risk < math.inf:
        raise SolverError("H is outside the range of double precision: rescale the loss and eps")
    return risk


def _minimiser(problem: Problem, q: Array) -> Array:
    """-PLq, without the offset."""
    if problem.span is None:
        return -(problem.regret @ q)
    return -(problem.span @ (problem.coordinates @ q))


def _scores(problem: Problem, witness: Witness) -> tuple[Array, float]:
    """The witness's scores in the caller's units, and their distance once they are rounded."""
    best, offset = _minimiser(problem, witness.q), problem.offset @ witness.q
    scores = best + witness.shift - offset
    scores = np.minimum(scores, scores[witness.predicted])
    distance = float(np.linalg.norm(scores + offset - best)) if witness.distance else 0.0
    return np.ldexp(scores, problem.exponent) + 0.0, max(distance, witness.distance)


def _at_zero(problem: Problem) -> WorstCase:
    """H(0) = 0 is attained by the best scores for any q, with a label as its own rival."""
    k, m = problem.regret.shape
    q = (np.arange(m) == 0).astype(np.float64)
    best = _minimiser(problem, q)
    candidates = np.where(problem.pairs.any(axis=1) | (np.arange(k) == 0), best, -np.inf)
    j = int(np.argmax(candidates >= candidates.max() - NEGLIGIBLE * problem.blur[0]))
    scores, _ = _scores(problem, Witness(0.0, 0.0, j, j, q, np.zeros(k)))
    return WorstCase(0.0, 0.0, q, scores, j, j)
