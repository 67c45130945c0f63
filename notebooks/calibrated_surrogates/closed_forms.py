"""The calibration functions that are known exactly, for 0 <= eps <= 1.

Each formula is written once, in SymPy. Calling one gives numbers; `.symbolic` gives the formula.
There are k labels, in b >= 2 blocks of m labels, or made of T bits.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import sympy
from numpy.typing import ArrayLike

from ._inputs import Array, as_eps, as_finite

__all__ = [
    "block_free",
    "block_tied",
    "hamming_separable",
    "mixed_free",
    "mixed_tied",
    "zero_one",
]

_eps, _k, _b, _m, _T, _eta = sympy.symbols("eps k b m T eta", positive=True)


class _ClosedForm:
    def __init__(self, formula: sympy.Expr, least: dict[sympy.Symbol, int]) -> None:
        self._least = least
        self.symbolic = sympy.Lambda((_eps, *least), formula)

    @cached_property
    def _numeric(self) -> Callable[..., ArrayLike]:
        return sympy.lambdify(self.symbolic.variables, self.symbolic.expr, "numpy")

    def __call__(self, eps: ArrayLike, *sizes: ArrayLike) -> Array:
        if len(sizes) != len(self._least):
            raise TypeError(f"the arguments are {self.symbolic.variables}")
        levels = as_eps(eps)
        if (levels > 1).any():
            raise ValueError("the formula holds for eps <= 1 only; beyond that H is infinite")
        values = [as_finite(size, str(name)) for name, size in zip(self._least, sizes)]
        for (name, least), value in zip(self._least.items(), values):
            if (value < least).any() or (name == _eta and (value >= 1).any()):
                domain = "0 <= eta < 1" if name == _eta else f"{name} >= {least}"
                raise ValueError(f"the formula holds for {domain} only")
        return np.asarray(self._numeric(levels, *values), dtype=np.float64)[()]


#: Proposition 10, zero_one(eps, k): the 0-1 loss with free scores.
zero_one = _ClosedForm(_eps**2 / (4 * _k), {_k: 2})

#: Proposition 11, block_free(eps, b, m): the block 0-1 loss with free scores.
block_free = _ClosedForm(_eps**2 / (4 * _b * _m) * 2 * _m / (_m + 1), {_b: 2, _m: 1})

#: Proposition 12, block_tied(eps, b): the block 0-1 loss with scores constant on blocks.
block_tied = _ClosedForm(_eps**2 / (4 * _b), {_b: 2})

#: Proposition 13, hamming_separable(eps, T): the Hamming loss with separable scores.
hamming_separable = _ClosedForm(_eps**2 / (8 * _T), {_T: 1})

#: Proposition 14, mixed_free(eps, b, m, eta): the mixed loss with free scores.
mixed_free = _ClosedForm(
    sympy.Piecewise(
        (_eps**2 / (4 * _b * _m), _eps * (1 - _eta) <= _eta),
        (
            (2 * _m * _eps**2 - _eta * (_eps + 1) * (_m - 1) * (2 * _eps - _eps * _eta - _eta))
            / (4 * _b * _m * (_m + 1)),
            True,
        ),
    ),
    {_b: 2, _m: 1, _eta: 0},
)

#: Proposition 15, mixed_tied(eps, b, m, eta): the mixed loss with scores constant on blocks,
#: relative to the best label that those scores can predict.
mixed_tied = _ClosedForm(
    sympy.Piecewise(
        (0, _eps <= _eta / 2),
        (((_eps - _eta / 2) * (_eta / _m + 1 - _eta) / (1 - _eta / 2)) ** 2 / (4 * _b), True),
    ),
    {_b: 2, _m: 2, _eta: 0},
)
