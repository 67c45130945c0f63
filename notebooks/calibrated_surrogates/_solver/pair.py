"""Close the gap between the two bounds of one pair at one eps, trying method after method."""

import math
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from .._inputs import Array
from . import methods
from .certificate import Line, Witness, best_line, best_scores, feasible, heights, is_zero
from .errors import SolverError
from .problem import Problem

# The relative gap allowed between two distances. H is a square, so its gap is twice as wide.
TOLERANCE = 4.5e-7


def threshold(witness: Witness | None) -> float:
    """The lower bound that a pair needs if it is not to matter beside this witness."""
    return math.inf if witness is None else (witness.distance + witness.error) * (1 - TOLERANCE)


class Pair:
    """The best witness and the best line found so far for predicted label j and rival i."""

    def __init__(self, problem: Problem, j: int, i: int, eps: float, line: Line) -> None:
        self.problem, self.j, self.i, self.line = problem, j, i, line
        slack = problem.slack(eps)
        self.eps = eps - slack
        self.gaps = problem.regret[j] - problem.regret[i]
        self.surplus = self.gaps - eps
        self.surplus[(self.gaps >= self.eps) & (self.surplus <= slack)] = 0.0
        self.witness: Witness | None = None
        self.height: Array | None = None

    def solve(self, start: Array, cutoff: float) -> None:
        """Work until the pair is solved, or shown to be no nearer than `cutoff`, or hopeless."""
        for method in (self._working_sets, self._whole, self._neighbours):
            with suppress(SolverError):
                for _ in method(start):
                    if self.line.at(self.eps) >= min(cutoff, threshold(self.witness)):
                        return
                    if self.witness is not None and self.witness.distance == 0:
                        return

    def _try_q(self, weights: Array) -> Array:
        witness, multipliers = best_scores(
            self.problem, self.j, self.i, feasible(weights, self.surplus)
        )
        if is_zero(self.problem, witness):
            witness = witness._replace(distance=0.0, error=0.0, shift=0 * witness.shift)
        if threshold(witness) < threshold(self.witness) and (
            witness.distance > 0 or witness.error == 0 and not self.problem.faithful
        ):
            self.witness = witness
        return multipliers

    def _try_multipliers(self, multipliers: Array) -> Array | None:
        """Returns how far each truth lies above the new line."""
        height = heights(self.problem, self.j, multipliers)
        if height is None:
            return None
        line = best_line(height, self.gaps, self.eps)
        if line.at(self.eps) > self.line.at(self.eps):
            self.line, self.height = line, height
        return height - line.slope * self.gaps - line.intercept

    def _working_sets(self, start: Array) -> Iterator[None]:
        if self.problem.span is None:
            return self._grow_labels(start)
        return self._grow_truths(start)

    def _grow_labels(self, start: Array) -> Iterator[None]:
        """Free scores: few labels tie with j at the optimum, so add them as they are needed."""
        problem, k = self.problem, len(self.problem.regret)
        chosen = np.zeros(k, dtype=bool)
        chosen[np.argsort(problem.regret @ start, kind="stable")[:12]] = True
        chosen[self.i], chosen[self.j] = True, False
        while True:
            labels = np.flatnonzero(chosen)
            q = methods.primal_free(problem, self.j, self.surplus, labels, 1e5)
            multipliers = self._try_q(q)
            yield
            self._try_multipliers(multipliers)
            yield
            multipliers[chosen] = 0.0
            wanted = np.argsort(-multipliers, kind="stable")[: len(labels)]
            if not multipliers[wanted[0]] > 0:
                return
            chosen[wanted[multipliers[wanted] > 0]] = True

    def _grow_truths(self, start: Array) -> Iterator[None]:
        """Restricted scores: the optimal q has a small support, so add truths as needed."""
        q = feasible(start, self.surplus)
        chosen = (q > 0) | (len(q) <= 32)
        chosen[self.surplus.argmax()] = True
        repeats = 0
        while repeats < 4:
            truths = np.flatnonzero(chosen)
            q, multipliers = methods.dual(self.problem, self.j, self.surplus, truths, q, 1e-4, 1.0)
            above = self._try_multipliers(multipliers)
            yield
            self._try_q(q)
            yield
            if above is not None:
                chosen[np.argsort(above, kind="stable")[: max(len(truths), 8)]] = True
            repeats += chosen.sum() == len(truths)

    def _whole(self, start: Array) -> Iterator[None]:
        """Both methods on all labels and truths, with a range of weights."""
        problem, truths = self.problem, np.arange(len(start))
        for weight, pull in ((1e5, 1e-3), (1e7, 1e-5), (1e4, 1e-1), (1e10, 1e-7)):
            with suppress(SolverError):
                self._try_multipliers(
                    self._try_q(methods.primal(problem, self.j, self.surplus, weight))
                )
            yield
            q = start if self.witness is None else self.witness.q
            size = max(self.eps if self.witness is None else self.witness.distance, 1e-15)
            for _ in range(3):
                with suppress(SolverError):
                    q, multipliers = methods.dual(
                        problem, self.j, self.surplus, truths, q, pull * size, size
                    )
                    self._try_multipliers(multipliers)
                    self._try_q(q)
                yield

    def _neighbours(self, start: Array) -> Iterator[None]:
        """A tiny distance has a noisy direction. A larger eps on the same piece has a clear one."""
        room = self.gaps.max() - self.eps
        for fraction in (0.5, 1e-1, 1e-2, 1e-3, 1e-4, 1e-6):
            other = Pair(self.problem, self.j, self.i, self.eps + fraction * room, Line(0.0, 0.0))
            for _ in other._working_sets(start):
                pass
            if other.line.at(self.eps) > self.line.at(self.eps):
                self.line = other.line
            if other.witness is not None:
                self._try_q(other.witness.q)
            yield
