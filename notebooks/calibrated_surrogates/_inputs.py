"""Turn what a caller passes into checked float arrays, or say what is wrong with it."""

import numbers
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Reference = Literal["scores", "bayes"]


def as_finite(value: ArrayLike, name: str) -> Array:
    """A float copy of `value`, every entry of which is a finite real number."""
    try:
        raw = np.asarray(value)
        if raw.dtype.kind in "cSU" or value is None:
            raise TypeError(f"got {'complex numbers' if raw.dtype.kind == 'c' else 'text or None'}")
        array = raw.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a rectangular array of real numbers ({error})") from None
    if not np.isfinite(array).all():
        where = tuple(int(i) for i in np.argwhere(~np.isfinite(array))[0])
        what = "NaN" if np.isnan(array[where]) else "infinite"
        entry = f"{name}{list(where)}" if where else name
        raise ValueError(f"{name} must be finite, but {entry} is {what}")
    return array


def as_matrix(value: ArrayLike, name: str) -> Array:
    matrix = as_finite(value, name)
    if matrix.ndim != 2 or matrix.size == 0:
        raise ValueError(f"{name} must be a non-empty 2-D array, but its shape is {matrix.shape}")
    return matrix


def as_loss(loss: ArrayLike) -> Array:
    return as_matrix(loss, "loss")


def as_basis(basis: ArrayLike | None, k: int) -> Array | None:
    """The matrix F for k predictions; None stands for free scores."""
    if basis is None:
        return None
    matrix = as_matrix(basis, "basis")
    if len(matrix) != k:
        raise ValueError(
            f"basis must have one row for each of the {k} predictions, "
            f"but its shape is {matrix.shape}"
        )
    return matrix


def as_eps(eps: ArrayLike) -> Array:
    array = as_finite(eps, "eps")
    if (array < 0).any():
        raise ValueError(f"eps must not be negative, but it contains {array.min():g}")
    return array


def as_reference(relative_to: str) -> Reference:
    if relative_to == "scores":
        return "scores"
    if relative_to == "bayes":
        return "bayes"
    raise ValueError(f"relative_to must be 'scores' or 'bayes', not {relative_to!r}")


def as_count(value: int, name: str, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)


def as_positive(value: float, name: str) -> float:
    number = as_finite(value, name)
    if number.ndim or number <= 0:
        raise ValueError(f"{name} must be one positive number, not {value!r}")
    return float(number)
