"""Calibration functions of the quadratic surrogate, for any loss[prediction, truth]."""

from . import bases, losses
from .calibration import (
    SolverError,
    WorstCase,
    calibration_function,
    consistency_level,
    worst_case,
)

__all__ = [
    "SolverError",
    "WorstCase",
    "bases",
    "calibration_function",
    "consistency_level",
    "losses",
    "worst_case",
]
