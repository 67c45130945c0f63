"""Figures to play with.

Each function shows a still picture and attaches the data from which the website draws an
interactive version. The scripts that do so are in `book/_static/explorers`.
"""

from ._growth import growth
from ._simplex import simplex
from ._worst_case import worst_case

__all__ = ["growth", "simplex", "worst_case"]
