"""Checks that show the reader what they established, and raise CheckFailed otherwise.

A claim is Markdown. A numerical check also fails on NaN, and when there is nothing to compare.
"""

import numpy as np
import sympy
from IPython.display import display
from numpy.typing import ArrayLike

__all__ = ["CheckFailed", "at_most", "close", "holds", "identity"]


class CheckFailed(AssertionError):
    """A claim of the book is false for the values that it was tried on."""


def _report(text: str) -> None:
    display({"text/markdown": text, "text/plain": text}, raw=True)


def identity(left: sympy.Basic, right: sympy.Basic, name: str, *, shown: str = "") -> None:
    """Have SymPy reduce left - right to zero, and display `name` = right.

    `name` is LaTeX. So is `shown`, which stands in for a right side that is too long to read.
    """
    difference = sympy.sympify(left - right).doit()
    entries = list(difference) if isinstance(difference, sympy.MatrixBase) else [difference]
    if not entries:
        raise CheckFailed(f"{name}: there is nothing to compare")
    for entry in entries:
        if sympy.expand(entry) != 0 and (residue := sympy.simplify(entry)) != 0:
            raise CheckFailed(f"{name}: the two sides differ by {residue}")
    _report(rf"**SymPy confirms** $\displaystyle {name} = {shown or sympy.latex(right)}$")


def _verdict(passed: ArrayLike, claim: str, *sides: ArrayLike) -> None:
    passed, *values = (array.ravel() for array in np.broadcast_arrays(passed, *sides))
    if passed.size == 0:
        raise CheckFailed(f"{claim}: there is nothing to compare")
    if not passed.all():
        first = int(np.argmin(passed))
        found = " against ".join(f"{side[first]:.10g}" for side in values)
        count = f"false in {(~passed).sum()} of {passed.size} cases"
        raise CheckFailed(f"{claim}: {count}" + (f", first with {found}" if found else ""))
    cases = f" on {passed.size:,} values" if passed.size > 1 else ""
    _report(f"**Checked{cases}:** {claim}.")


def holds(condition: ArrayLike, claim: str) -> None:
    """Require every entry of the Boolean `condition` to be true."""
    truth = np.asarray(condition)
    if truth.size and truth.dtype != bool:
        raise TypeError(f"condition must be Boolean, not {truth.dtype}")
    _verdict(truth, claim)


def close(
    actual: ArrayLike, expected: ArrayLike, claim: str, *, rtol: float = 1e-5, atol: float = 0.0
) -> None:
    """Require equality, to a relative tolerance. Equal infinities agree."""
    left, right = np.asarray(actual, dtype=float), np.asarray(expected, dtype=float)
    _verdict(np.isclose(left, right, rtol=rtol, atol=atol), claim, left, right)


def at_most(
    lower: ArrayLike, upper: ArrayLike, claim: str, *, rtol: float = 2e-6, atol: float = 0.0
) -> None:
    """Require lower <= upper. The default slack is twice the accuracy of the solver."""
    left, right = np.asarray(lower, dtype=float), np.asarray(upper, dtype=float)
    _verdict((left <= right) | np.isclose(left, right, rtol=rtol, atol=atol), claim, left, right)
