"""The pairs that could matter, each with the best lower bound that is known for it."""

import math

import numpy as np
from scipy.spatial.distance import cdist

from .._inputs import Array
from .certificate import Line
from .problem import Indices, Problem
from .progress import Progress
from .symmetry import orbits


class Table:
    """Entry p is the pair of predicted[p] and rival[p]. It is feasible up to eps = reach[p].

    Pairs stand in order of decreasing reach, and then of their labels. That order breaks ties.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        regret = problem.regret
        gaps = np.array([(row - regret).max(axis=1) for row in regret])
        predicted, rival = np.nonzero(problem.pairs & (gaps > 0))
        order = np.argsort(-gaps[predicted, rival], kind="stable")
        self.predicted, self.rival = predicted[order], rival[order]
        self.reach: Array = gaps[self.predicted, self.rival]
        self.slope, self.intercept = self._theorem7()
        # Distances grow with eps, so a bound at one eps is a floor for all that follow.
        self.floor = np.zeros(len(self.reach))
        self._merged = False

    def _theorem7(self) -> tuple[Array, Array]:
        """The lines of w = e_j - e_i, where the span condition holds."""
        problem, zeros = self.problem, np.zeros(len(self.reach))
        if problem.span is None:
            return zeros + math.sqrt(0.5), zeros
        if not problem.faithful:
            return zeros.copy(), zeros
        lengths = cdist(problem.span, problem.span)[self.predicted, self.rival] + problem.noise
        return 1 / lengths, -problem.misfit / lengths

    def line(self, p: int) -> Line:
        return Line(float(self.slope[p]), float(self.intercept[p]))

    def bounds(self, eps: float, pairs: Indices | int | None = None) -> Array:
        """Lower bounds on the distances of some pairs, or of all that are feasible at eps."""
        where = slice(np.count_nonzero(self.reach >= eps)) if pairs is None else pairs
        return np.maximum(self.slope[where] * eps + self.intercept[where], self.floor[where])

    def offer(self, pairs: Indices, slope: Array, intercept: Array, eps: float) -> None:
        """Keep those of the new lines that are higher at eps."""
        higher = slope * eps + intercept > self.slope[pairs] * eps + self.intercept[pairs]
        self.slope[pairs[higher]], self.intercept[pairs[higher]] = slope[higher], intercept[higher]

    def merge_symmetric(self, progress: Progress) -> None:
        """Drop every pair that is a copy of an earlier one, by making its bound infinite."""
        if not self._merged:
            self._merged = True
            _, first = np.unique(
                orbits(self.problem, progress)[self.predicted, self.rival], return_index=True
            )
            kept = self.floor[first]
            self.floor[:] = np.inf
            self.floor[first] = kept
