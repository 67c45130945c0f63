"""Rough lower bounds for a batch of pairs at once, from a few Frank-Wolfe steps on q.

Most pairs are some way above the minimum, and a rough bound is enough to dismiss them. A step
costs a few microseconds for each pair, where an exact solution costs hundreds.
"""

import numpy as np
from numpy.typing import NDArray

from .._inputs import Array
from .certificate import common_level, heights, intercepts
from .problem import Indices, Problem
from .table import Table


def capacity(problem: Problem) -> int:
    """How many pairs to screen at once: their arrays should fit in the processor's cache."""
    return max(24576 // max(problem.regret.shape), 128)


class Screen:
    """Each array has a row for each pair: its q, an `estimate` of its distance there, and so on."""

    pairs: Indices
    js: Indices
    age: Array
    estimate: Array
    slope: Array
    gaps: Array
    short: Array
    q: Array
    risks: Array
    multipliers: Array

    def __init__(self, table: Table, eps: float) -> None:
        self.table, self.problem, self.eps = table, table.problem, eps
        self.pairs = np.empty(0, dtype=np.intp)

    def add(self, pairs: Indices) -> None:
        """Start each new pair at a q under which its predicted label has a low risk."""
        earlier = {name: getattr(self, name) for name in Screen.__annotations__ if len(self.pairs)}
        regret, count = self.problem.regret, len(pairs)
        self.pairs, self.js = pairs, self.table.predicted[pairs]
        self.age, self.estimate, self.slope = np.zeros(count), np.zeros(count), np.ones(count)
        own = regret[self.js]
        self.gaps = own - regret[self.table.rival[pairs]]
        # Added to a row, this hides the truths whose gap is short; subtracted, it hides the rest.
        self.short = np.multiply(self.gaps < self.eps, 1e9)
        self.q = np.zeros(own.shape)
        self.risks = np.zeros((count, len(regret)))
        self.multipliers = np.zeros_like(self.risks)
        self._move(own, np.ones(count))
        for name, rows in earlier.items():
            setattr(self, name, np.concatenate([rows, getattr(self, name)]))

    def keep(self, wanted: NDArray[np.bool_]) -> None:
        if not wanted.all():
            rows = np.flatnonzero(wanted)
            for name in Screen.__annotations__:
                setattr(self, name, getattr(self, name).take(rows, axis=0))

    def step(self) -> None:
        """Update the multipliers, give the table the lines that they prove, and move q."""
        if self.problem.span is None:
            self._fit_free()
        else:
            self._fit_restricted()
        height, self.estimate = heights(self.problem, self.js, self.multipliers)
        self._move(height, 2 / (self.age + 3))
        intercept = intercepts(height, self.gaps, self.slope, self.eps)
        self.table.offer(self.pairs, self.slope, intercept, self.eps)
        self.age += 1

    def _fit_free(self) -> None:
        own = self.risks[np.arange(len(self.js)), self.js]
        level = common_level(self.risks, own[:, None])
        self.multipliers = np.maximum(level[:, None] - self.risks, 0.0)

    def _fit_restricted(self) -> None:
        """Greedy coordinate steps towards the multipliers of the projection on each cone."""
        projector, js, rows = self.problem.projector, self.js, np.arange(len(self.js))
        own, diagonal = projector[js], projector.diagonal()
        curvature = np.maximum(diagonal[js, None] + diagonal - 2 * own, 0.0)
        curvature[curvature < 1e-12] = 1e30
        multipliers = self.multipliers
        scores = multipliers.sum(axis=1)[:, None] * own - multipliers @ projector - self.risks
        for _ in range(4):
            excess = scores - scores[rows, js, None]
            change = np.maximum(excess / curvature, -multipliers)
            label = (change * (excess - 0.5 * change * curvature)).argmax(axis=1)
            amount = change[rows, label]
            multipliers[rows, label] += amount
            scores += amount[:, None] * (own - projector[label])

    def _move(self, height: Array, rate: Array) -> None:
        """Move q towards a feasible mixture of two truths that has a low height."""
        gaps, rows = self.gaps, np.arange(len(self.js))
        for _ in range(2):
            tilted = height - self.slope[:, None] * gaps
            right, left = (tilted + self.short).argmin(axis=1), (tilted - self.short).argmin(axis=1)
            ahead = gaps[rows, right]
            width = np.maximum(ahead - gaps[rows, left], 1e-12)
            self.slope = np.clip((height[rows, right] - height[rows, left]) / width, 0.0, 1e6)
        mixed = (self.slope > 0) & (self.short[rows, left] > 0)
        share = rate * mixed * np.clip((ahead - self.eps) / width, 0.0, 1.0)
        self.q *= (1 - rate)[:, None]
        self.q[rows, left] += share
        self.q[rows, right] += rate - share
        columns = self.problem.columns
        self.risks *= (1 - rate)[:, None]
        self.risks += share[:, None] * columns[left]
        self.risks += (rate - share)[:, None] * columns[right]
