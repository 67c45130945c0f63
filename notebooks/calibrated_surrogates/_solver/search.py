"""The minimum over all pairs, by branch and bound, for an increasing sequence of eps."""

import math
from collections.abc import Iterator

import numpy as np

from .._inputs import Array
from .certificate import Line, Witness
from .errors import SolverError
from .pair import Pair, threshold
from .problem import Problem
from .progress import Progress


def sweep(
    problem: Problem, grid: Array, progress: Progress
) -> Iterator[tuple[Witness | None, float]]:
    """For each eps: the best witness, if there is one, and a lower bound over all pairs."""
    reach = problem.largest_gaps()
    js, rivals = np.nonzero(problem.pairs & (reach > 0))
    reach = reach[js, rivals]
    slope, intercept = np.zeros(len(js)), np.zeros(len(js))
    if problem.faithful:
        if problem.span is None:
            slope += math.sqrt(0.5)
        else:
            slope = 1 / np.linalg.norm(problem.span[js] - problem.span[rivals], axis=1)
    last = 0
    for eps in grid.tolist():
        low = eps - problem.slack(eps)
        bounds = np.where(reach >= low, np.maximum(slope * low + intercept, 0), np.inf)
        todo = bounds.copy()
        best = None
        while len(todo) and todo.min() < threshold(best):
            progress.report("solving")
            p = last if best is None and todo[last] < np.inf else int(todo.argmin())
            pair = Pair(problem, int(js[p]), int(rivals[p]), eps, Line(slope[p], intercept[p]))
            start = np.zeros(len(pair.gaps))
            start[pair.gaps.argmax()] = 1
            pair.solve(start, threshold(best))
            slope[p], intercept[p] = pair.line
            bounds[p], todo[p] = max(pair.line.at(low), 0), np.inf
            if threshold(pair.witness) < threshold(best) * (1 - 1e-9):
                best, last = pair.witness, p
        lower = float(bounds.min(initial=np.inf))
        if lower < threshold(best):
            raise SolverError("the bounds on H do not meet")
        yield best, lower
