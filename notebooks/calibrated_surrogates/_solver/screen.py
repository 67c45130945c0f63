"""Rough lower bounds for a batch of pairs at once, from a few Frank-Wolfe steps on q.

Most pairs are some way above the minimum, and a rough bound is enough to dismiss them. A step
costs a few microseconds for each pair, where an exact solution costs hundreds.
"""

import numpy as np
from numpy.typing import NDArray

from .._inputs import Array
from .certificate import common_level, heights, intercepts
from .problem import Indices
from .table import Table


class Screen:
    """The state of each pair in a batch: its q, and an `estimate` of its distance there."""

    def __init__(self, table: Table, pairs: Indices, eps: float) -> None:
        self.table, self.pairs, self.eps, self.steps = table, pairs, eps, 0
        problem = self.problem = table.problem
        self.js = table.predicted[pairs]
        self.gaps = problem.regret[self.js] - problem.regret[table.rival[pairs]]
        # Added to a row, this hides the truths whose gap is short; subtracted, it hides the rest.
        self.short = (self.gaps < eps) * 1e9
        self.slope = np.ones(len(pairs))
        self.q = np.zeros_like(self.gaps)
        self.multipliers = np.zeros((len(pairs), len(problem.regret)))
        self.risks = np.zeros_like(self.multipliers)
        self.estimate = np.zeros(len(pairs))
        self._move(problem.regret[self.js], 1.0)

    def step(self) -> None:
        """Update the multipliers, give the table the lines that they prove, and move q."""
        self._fit_free() if self.problem.span is None else self._fit_restricted()
        height, self.estimate = heights(self.problem, self.js, self.multipliers)
        self._move(height, 2 / (self.steps + 3))
        intercept = intercepts(height, self.gaps, self.slope, self.eps)
        self.table.offer(self.pairs, self.slope, intercept, self.eps)
        self.steps += 1

    def keep(self, wanted: NDArray[np.bool_]) -> None:
        if not wanted.all():
            self.pairs, self.js = self.pairs[wanted], self.js[wanted]
            self.gaps, self.short = self.gaps[wanted], self.short[wanted]
            self.slope, self.estimate = self.slope[wanted], self.estimate[wanted]
            self.q, self.risks = self.q[wanted], self.risks[wanted]
            self.multipliers = self.multipliers[wanted]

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

    def _move(self, height: Array, rate: float) -> None:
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
        self.q *= 1 - rate
        self.q[rows, left] += share
        self.q[rows, right] += rate - share
        columns = self.problem.columns
        self.risks *= 1 - rate
        self.risks += share[:, None] * columns[left]
        self.risks += (rate - share)[:, None] * columns[right]


def batches(table: Table, pairs: Indices) -> list[Indices]:
    """Small batches first, in case they settle the matter, then ones that just fit in a cache."""
    most = max(32768 // max(table.problem.regret.shape), 128)
    return np.split(pairs, [32, *range(160, len(pairs), most)])
