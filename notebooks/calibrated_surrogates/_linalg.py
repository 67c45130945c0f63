"""The one place that decides what the numerical span of a matrix is."""

import numpy as np

from ._inputs import Array

RANK_TOLERANCE = 1e-12


def orthonormal(matrix: Array) -> Array:
    """Orthonormal columns with the span of `matrix`; there are none if it is zero.

    Columns are brought to one size first, because a span does not depend on their units.
    A column that is at rounding level beside every larger one counts as zero, as do smaller ones.
    """
    return conditioned_span(matrix)[0]


def conditioned_span(matrix: Array) -> tuple[Array, float]:
    """orthonormal(matrix), and the factor by which rounding errors in it are magnified."""
    sizes = np.abs(matrix).max(axis=0)
    ordered = np.append(np.sort(sizes)[::-1], 0.0)
    keep = sizes > ordered[1:][ordered[1:] <= 1e-15 * ordered[:-1]][0]
    if not keep.any():
        return np.zeros((len(matrix), 0)), 1.0
    left, singular, _ = np.linalg.svd(matrix[:, keep] / sizes[keep], full_matrices=False)
    rank = int((singular > RANK_TOLERANCE * singular[0]).sum())
    return left[:, :rank], float(singular[0] / singular[rank - 1])


def squared_distances(points: Array) -> Array:
    """The matrix of squared Euclidean distances between the rows of `points`."""
    gram = points @ points.T
    lengths = np.diag(gram)
    return np.maximum(lengths[:, None] + lengths - 2 * gram, 0.0)
