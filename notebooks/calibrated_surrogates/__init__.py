"""Calibration functions of the quadratic surrogate, for any loss[prediction, truth]."""

from . import bases, losses

__all__ = [
    "bases",
    "losses",
]
