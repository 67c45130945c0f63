"""Close the gap between the two bounds of one pair at one eps, trying method after method."""

import math
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from .._inputs import Array
from . import methods
from .certificate import Line, Witness, best_line, best_scores, feasible, heights, is_zero
from .errors import SolverError
from .fitting import ULP
from .problem import Problem

# The relative gap allowed between two distances. H is a square, so its gap is twice as wide.
TOLERANCE = 4.5e-7


def threshold(witness: Witness | None) -> float:
    """The lower bound that a pair needs if it is not to matter beside this witness."""
    return math.inf if witness is None else (witness.distance + witness.error) * (1 - TOLERANCE)


class Pair:
    """The best witness and the best line found so far for predicted label j and rival i."""

    def __init__(self, problem: Problem, j: int, i: int, eps: float) -> None:
        self.problem, self.j, self.i = problem, j, i
        self.gaps = problem.regret[j] - problem.regret[i]
        # Gaps that equal eps up to rounding must count as reaching it, so eps gives way to them.
        self.eps = float(self.gaps.min(initial=eps, where=self.gaps >= eps - problem.slack(eps)))
        self.surplus = self.gaps - self.eps
        self.surplus[(0 < self.surplus) & (self.surplus <= 4 * ULP * eps)] = 0.0
        self.witness: Witness | None = None
        self.line = Line(0.0, 0.0)

    def solve(self, start: Array | None, cutoff: float, thorough: bool) -> None:
        """Work until the pair is solved, or is no nearer than `cutoff`, or the methods run out."""
        start = feasible(np.zeros(len(self.gaps)) if start is None else start, self.surplus)
        for method in (self._neighbours, self._whole) if thorough else (self._working_sets,):
            with suppress(SolverError):
                for _ in method(start):
                    bound = max(self.line.at(self.eps), 0.0)
                    if bound >= min(cutoff, self._goal(thorough)):
                        return

    def _goal(self, thorough: bool) -> float:
        """The quick method goes well beyond the tolerance, because that costs little."""
        if thorough or self.witness is None:
            return threshold(self.witness)
        return self.witness.distance * (1 - 1e-10) - 8 * self.witness.error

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

    def _try_multipliers(self, multipliers: Array) -> Array:
        """Returns how far each truth lies above the new line."""
        height = heights(self.problem, np.array([self.j]), multipliers[None])[0][0]
        line = best_line(height, self.gaps, self.eps)
        if line.at(self.eps) > self.line.at(self.eps):
            self.line = line
        return height - line.slope * self.gaps - line.intercept

    def _working_sets(self, start: Array) -> Iterator[None]:
        multipliers = self._try_q(start)
        yield
        self._try_multipliers(multipliers)
        yield
        if self.problem.span is None:
            yield from self._grow_labels(start, multipliers > 0)
        else:
            yield from self._grow_truths(start)

    def _grow_labels(self, start: Array, chosen: NDArray[np.bool_]) -> Iterator[None]:
        """Free scores: few labels tie with j at the optimum, so add them as they are needed."""
        problem = self.problem
        chosen[np.argsort(problem.regret @ start, kind="stable")[: chosen.sum() + 6]] = True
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
        q = start
        chosen = (q > 0) | (len(q) <= 32)
        chosen[self.surplus.argmax()] = True
        # A weak pull takes a long step, and a strong one then removes its rounding error.
        for pull in (1e-4, 1e-2, 1e-5, 1e-2):
            truths = np.empty(0, dtype=np.intp)
            while chosen.sum() > len(truths):
                truths = np.flatnonzero(chosen)
                q, multipliers = methods.dual(
                    self.problem, self.j, self.surplus, truths, q, pull, 1
                )
                above = self._try_multipliers(multipliers)
                yield
                self._try_q(q)
                yield
                wanted = np.argsort(above, kind="stable")[: max(len(truths), 8)]
                chosen[wanted[above[wanted] < above[truths].min() + 1e-9]] = True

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
        room = float(self.surplus.max())
        for fraction in (0.5, 1e-1, 1e-2, 1e-3, 1e-4, 1e-6):
            other = Pair(self.problem, self.j, self.i, self.eps + fraction * room)
            other.solve(start, math.inf, thorough=False)
            if other.line.at(self.eps) > self.line.at(self.eps):
                self.line = other.line
            if other.witness is not None:
                self._try_q(other.witness.q)
            yield
