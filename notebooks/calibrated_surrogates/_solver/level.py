"""The consistency level: the largest excess loss that the surrogate's own minimiser can have."""

import numpy as np
from scipy.optimize import linprog

from .problem import Problem
from .progress import Progress


def level(problem: Problem, progress: Progress) -> float:
    if problem.faithful:
        return 0.0
    best = 0.0
    upper = np.where(problem.pairs, problem.largest_gaps(), 0.0)
    while upper.max() > best + 1e-12:
        j, i = np.unravel_index(upper.argmax(), upper.shape)
        rows = problem.fitted[j] - problem.fitted
        gaps = problem.regret[j] - problem.regret
        k, m = rows.shape
        result = linprog(-gaps[i], np.vstack([rows, np.ones(m)]), np.append(np.zeros(k), 1))
        best = max(best, -result.fun)
        upper[j] = np.minimum(upper[j], (gaps + result.ineqlin.marginals[:k] @ rows).max(axis=1))
        upper[j, i] = 0
    return best if best > 1e-12 else 0.0
