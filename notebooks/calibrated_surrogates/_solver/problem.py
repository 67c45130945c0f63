"""A loss and a score space, brought to the form and the units that the solver works in."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .._inputs import Array, Reference
from .._linalg import conditioned_span
from .cones import predictable
from .errors import SolverError
from .fitting import NEGLIGIBLE, ULP
from .progress import Progress

Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Problem:
    """Losses are in units of 2**exponent, in which the largest regret is between 1/2 and 1."""

    exponent: int
    loss: Array
    regret: Array  # L less the minimum of each column
    fitted: Array  # PL, up to a constant in each column
    span: Array | None  # orthonormal columns; None for free scores
    coordinates: Array  # span.T @ L, without the offset; empty for free scores
    offset: Array  # what was taken from each column of L because the scores can absorb it
    faithful: bool  # fitted is regret up to rounding, as under the span condition
    misfit: float  # how far apart they then are, if an ill-conditioned basis makes that matter
    noise: float  # the relative rounding error of a projection
    blur: Array  # the rounding error of each column of fitted
    magnitude: float  # the largest entry of L as it was given
    pairs: NDArray[np.bool_]  # pairs[j, i]: j can be predicted and i is a rival

    def slack(self, eps: float) -> float:
        """A gap that falls short of eps by no more than this is equal to it up to rounding."""
        return min(4 * ULP * self.magnitude, 1e-9 * eps) + 4 * ULP * eps

    @cached_property
    def projector(self) -> Array:
        return np.eye(len(self.loss)) if self.span is None else self.span @ self.span.T

    @cached_property
    def columns(self) -> Array:
        """The transpose of `fitted`, laid out so that picking truths is quick."""
        return np.ascontiguousarray(self.fitted.T)


def prepare(loss: Array, basis: Array | None, reference: Reference, progress: Progress) -> Problem:
    k = len(loss)
    # Powers of two change no digit. The first keeps the subtraction from overflowing.
    coarse = math.frexp(np.abs(loss).max())[1]
    loss = np.ldexp(loss, -coarse)
    fine = math.frexp(np.ptp(loss, axis=0).max())[1]
    loss = np.ldexp(loss, -fine)
    offset = loss.min(axis=0)
    regret, misfit = loss - offset, 0.0

    span, condition = (None, 1.0) if basis is None else _span(basis)
    if span is None or span.shape[1] == k:
        span, fitted, coordinates, faithful = None, regret, np.empty((0, 0)), True
        noise, blur, wins = ULP, ULP * regret.max(axis=0), np.ones(k, dtype=bool)
    else:
        span, noise = span if span.size else np.zeros((k, 1)), ULP * condition
        coordinates, sizes = span.T @ regret, np.linalg.norm(regret, axis=0)
        ones = span.sum(axis=0)
        if np.abs(span @ ones - 1).max() > NEGLIGIBLE * noise * math.sqrt(k):
            if np.linalg.norm(ones) > NEGLIGIBLE * noise * math.sqrt(k):
                coordinates, sizes = span.T @ loss, np.linalg.norm(loss, axis=0)
            offset = np.zeros_like(offset)
        blur = noise * sizes
        _require_resolution(regret, blur.max())
        fitted = span @ coordinates
        spread = np.ptp(fitted - regret, axis=0)
        faithful = bool((spread <= NEGLIGIBLE * blur).all())
        if (spread <= NEGLIGIBLE * ULP * sizes).all():
            fitted, blur = regret, ULP * sizes
        else:
            misfit = float((spread + blur).max())
        wins = predictable(span, noise, progress)

    pairs = wins[:, None] & (wins | (reference == "bayes")) & ~np.eye(k, dtype=bool)
    return Problem(
        exponent=coarse + fine,
        loss=loss,
        regret=regret,
        fitted=fitted,
        span=span,
        coordinates=coordinates,
        offset=offset,
        faithful=faithful,
        misfit=misfit,
        noise=noise,
        blur=blur,
        magnitude=float(np.abs(loss).max()),
        pairs=pairs,
    )


def _span(basis: Array) -> tuple[Array, float]:
    """conditioned_span, unless the answer hangs on a column that may be rounding residue."""
    span, condition = conditioned_span(basis)
    sizes = np.abs(basis).max(axis=0)
    columns = basis[:, sizes > 0] / sizes[sizes > 0]
    if np.abs(columns - span @ (span.T @ columns)).max(initial=0.0) > 1e-8:
        raise SolverError(
            "a column of the basis is at rounding level beside the others: "
            "rescale it if it is meant, and remove it if it is not"
        )
    return span, condition


def _require_resolution(regret: Array, error: float) -> None:
    """Refuse if projecting the loss would blur its ordinary entries."""
    positive = regret[regret > 0]
    if positive.size and error > 1e-8 * np.median(positive):
        raise SolverError(
            "the loss cannot be projected on the basis accurately enough: the columns of the basis "
            "are nearly dependent, or the loss has a huge offset or entries of very different sizes"
        )
