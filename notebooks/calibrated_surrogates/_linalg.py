"""The one place that decides what the numerical span of a matrix is."""

import numpy as np

from ._inputs import Array

RANK_TOLERANCE = 1e-12


def orthonormal(matrix: Array) -> Array:
    """Orthonormal columns with the span of `matrix`; there are none if it is zero.

    Columns are brought to one size first, because a span does not depend on their units.
    A column that is at rounding level beside the largest counts as zero.
    """
    sizes = np.abs(matrix).max(axis=0)
    keep = sizes > 1e-15 * sizes.max()
    if not keep.any():
        return np.zeros((len(matrix), 0))
    left, singular, _ = np.linalg.svd(matrix[:, keep] / sizes[keep], full_matrices=False)
    return left[:, singular > RANK_TOLERANCE * singular[0]]


def squared_distances(points: Array) -> Array:
    """The matrix of squared Euclidean distances between the rows of `points`."""
    gram = points @ points.T
    lengths = np.diag(gram)
    return np.maximum(lengths[:, None] + lengths - 2 * gram, 0.0)
