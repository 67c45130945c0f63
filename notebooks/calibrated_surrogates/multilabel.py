"""Multi-label prediction with the quadratic surrogate. Nothing here has the size k = 2**T.

Labels are arrays of zeros and ones, one row per example and one column for each of T tags.
`loss` is "hamming" or "f1". The kernel is exp(-||x - x'||**2 / width**2); by default width**2
is the total variance of the training inputs.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import solve, solve_triangular

from ._inputs import Array, as_matrix, as_positive
from .sgd import Objective

__all__ = ["Model", "decode", "fit_ridge", "fit_sgd", "hamming_objective", "task_loss"]

_MOST_EXAMPLES = 20_000


def _as_tags(value: ArrayLike, name: str) -> Array:
    tags = as_matrix(value, name)
    if (wrong := (tags != 0) & (tags != 1)).any():
        raise ValueError(f"{name} must hold only zeros and ones, but it contains {tags[wrong][0]}")
    return tags


def _is_f1(loss: str) -> bool:
    if loss not in ("hamming", "f1"):
        raise ValueError(f"loss must be 'hamming' or 'f1', not {loss!r}")
    return loss == "f1"


def hamming_objective(Y: ArrayLike) -> Objective:
    """The Hamming surrogate with separable scores, for SGD. Truth i stands for row i of Y."""
    signs = 2 * _as_tags(Y, "Y") - 1
    n, T = signs.shape
    return Objective(1.0, np.column_stack([np.full(n, 0.5), -signs / (2 * T)]))


def _ideal_coordinates(Y: Array, loss: str) -> Array:
    """For each row y, the theta whose scores are -L[:, y]. For F1 they are 1 - L[:, y]."""
    if not _is_f1(loss):
        return -hamming_objective(Y).targets
    n, T = Y.shape
    sizes = Y.sum(axis=1)
    shares = 2 * Y[:, None, :] / (np.arange(1, T + 1)[:, None] + sizes[:, None, None])
    return np.column_stack([sizes == 0, shares.reshape(n, T * T)])


def decode(theta: ArrayLike, loss: str = "hamming") -> np.ndarray:
    """The tags with the highest score, for each row of theta.

    For "hamming", a row is a constant and one weight per tag. For "f1", it is the score of the
    empty set and then, for each size from 1 to T, one weight per tag; ties go to the smaller set.
    """
    rows = as_matrix(theta, "theta")
    if not _is_f1(loss):
        return (rows[:, 1:] > 0).astype(int)
    n, T = len(rows), round((rows.shape[1] - 1) ** 0.5)
    if T == 0 or rows.shape[1] != T * T + 1:
        raise ValueError(f"for F1, theta must have T * T + 1 columns, not {rows.shape[1]}")
    weights = rows[:, 1:].reshape(n, T, T)
    places = np.argsort(np.argsort(-weights, axis=2, kind="stable"), axis=2)
    best_of_size = places <= np.arange(T)[:, None]
    size = np.column_stack([rows[:, 0], (weights * best_of_size).sum(axis=2)]).argmax(axis=1)
    return (best_of_size[np.arange(n), size - 1] & (size > 0)[:, None]).astype(int)


def task_loss(predicted: ArrayLike, Y: ArrayLike, loss: str = "hamming") -> Array:
    """The loss of each row of `predicted` against the same row of Y."""
    guess, truth = _as_tags(predicted, "predicted"), _as_tags(Y, "Y")
    if guess.shape != truth.shape:
        raise ValueError(f"predicted has the shape {guess.shape}, but Y has {truth.shape}")
    wrong = (guess != truth).sum(axis=1)
    return wrong / (np.maximum((guess + truth).sum(axis=1), 1) if _is_f1(loss) else truth.shape[1])


def _kernel(left: Array, right: Array, width: float) -> Array:
    centre = right.mean(axis=0)
    a, b = (left - centre) / width, (right - centre) / width
    return np.exp(np.minimum(2 * a @ b.T - (a**2).sum(axis=1)[:, None] - (b**2).sum(axis=1), 0))


@dataclass(frozen=True, eq=False)
class Model:
    """A fitted predictor, with the loss that it decodes for and the width of its kernel."""

    loss: str
    width: float
    _inputs: Array = field(repr=False)
    _coefficients: Array = field(repr=False)

    def theta(self, X: ArrayLike) -> Array:
        """The coordinates of the scores at each row of X, laid out as `decode` reads them."""
        new, columns = as_matrix(X, "X"), self._inputs.shape[1]
        if new.shape[1] != columns:
            raise ValueError(f"X must have {columns} columns, as in training, not {new.shape[1]}")
        parts = np.split(new, range(2048, len(new), 2048))
        return np.vstack([_kernel(x, self._inputs, self.width) @ self._coefficients for x in parts])

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The predicted tags, as zeros and ones, for each row of X."""
        return decode(self.theta(X), self.loss)


def _training_set(
    X: ArrayLike, Y: ArrayLike, loss: str, width: float | None
) -> tuple[Array, Array, float]:
    inputs, tags = as_matrix(X, "X"), _as_tags(Y, "Y")
    if len(inputs) != len(tags):
        raise ValueError(f"X has {len(inputs)} rows, but Y has {len(tags)}")
    if len(inputs) > _MOST_EXAMPLES:
        raise ValueError(
            f"{len(inputs)} examples make too large a kernel matrix: the limit is {_MOST_EXAMPLES}"
        )
    if width is None:
        width = float(np.sqrt(inputs.var(axis=0).sum())) or 1.0
    return inputs, _ideal_coordinates(tags, loss), as_positive(width, "width")


def fit_ridge(
    X: ArrayLike,
    Y: ArrayLike,
    *,
    loss: str = "hamming",
    width: float | None = None,
    alpha: float = 1.0,
) -> Model:
    """Minimise the summed surrogate loss plus `alpha` times the matching squared RKHS norm."""
    alpha = as_positive(alpha, "alpha")
    inputs, ideal, width = _training_set(X, Y, loss, width)
    system = _kernel(inputs, inputs, width)
    system[np.diag_indices_from(system)] += alpha
    return Model(loss, width, inputs, solve(system, ideal, assume_a="pos", overwrite_a=True))


def fit_sgd(
    X: ArrayLike,
    Y: ArrayLike,
    *,
    loss: str = "hamming",
    width: float | None = None,
    step: float | None = None,
) -> Model:
    """One pass of averaged kernel SGD over the rows in their order, without projection.

    The default step, 2 / sqrt(n), is the limit of Theorem 5's step as the ball grows.
    """
    inputs, ideal, width = _training_set(X, Y, loss, width)
    n = len(inputs)
    step = 2 / n**0.5 if step is None else as_positive(step, "step")
    if step > 2:
        raise ValueError(f"step must be at most 2, beyond which SGD diverges; it is {step}")
    # Step t adds step * (ideal[t] - theta so far at x_t), and these equations are triangular.
    system = step * _kernel(inputs, inputs, width)
    added = solve_triangular(system, step * ideal, lower=True, unit_diagonal=True)
    return Model(loss, width, inputs, added * (n - 1 - np.arange(n))[:, None] / n)
