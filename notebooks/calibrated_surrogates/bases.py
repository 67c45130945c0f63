"""Score spaces. A basis is a matrix F with one row per prediction; the scores are F @ theta."""

import numpy as np
from numpy.typing import ArrayLike

from ._inputs import Array, as_basis, as_count, as_loss, as_matrix
from ._linalg import orthonormal
from .losses import bits

__all__ = ["blocks", "projector", "separable", "spanning", "spans"]


def blocks(b: int, m: int) -> Array:
    """Indicators of b consecutive blocks of m labels: scores that are constant on blocks."""
    return np.repeat(np.eye(as_count(b, "b")), as_count(m, "m"), axis=0)


def separable(T: int) -> Array:
    """A constant column and the T bits written as -1 and +1: scores that add up over bits."""
    signs = 2 * bits(T) - 1
    return np.column_stack([np.ones(len(signs)), signs])


def spanning(loss: ArrayLike) -> Array:
    """A smallest basis that meets the span condition. Its columns are orthonormal.

    It has rank(loss) columns, except that the zero loss gets one column of zeros.
    """
    columns = orthonormal(as_loss(loss))
    return columns if columns.size else np.zeros((len(columns), 1))


def projector(basis: ArrayLike) -> Array:
    """The orthogonal projector on the span of the columns of `basis`, of any rank."""
    columns = orthonormal(as_matrix(basis, "basis"))
    return columns @ columns.T


def spans(basis: ArrayLike | None, loss: ArrayLike) -> bool:
    """Whether span(basis) contains span(loss), to 1e-10 of each column's largest entry."""
    L = as_loss(loss)
    F = as_basis(basis, len(L))
    if F is None:
        return True
    columns = orthonormal(F)
    sizes = np.abs(L).max(axis=0)
    slack = np.maximum(1e-10 * sizes, 1e-15 * sizes.max())
    return bool((np.abs(L - columns @ (columns.T @ L)) <= slack).all())
