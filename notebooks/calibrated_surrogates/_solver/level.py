"""The consistency level: the largest excess loss that the surrogate's own minimiser can have.

For each pair this is a linear program: maximise (L[j] - L[i]) @ q over the q whose best scores,
-PLq, put label j on top. It lets sum(q) fall below 1, so that q = 0 is always feasible.
"""

import numpy as np
from scipy.optimize import linprog

from .._inputs import Array
from .certificate import Witness
from .errors import SolverError
from .fitting import NEGLIGIBLE
from .problem import Indices, Problem
from .progress import Progress
from .screen import Screen, capacity
from .table import Table

TOLERANCE = 1e-9


def level(problem: Problem, progress: Progress) -> tuple[float, Witness | None]:
    """The level, and a point at distance 0 that attains it if it is positive."""
    if problem.faithful:
        return 0.0, None
    search = _Search(problem, progress)
    search.run()
    return search.value, search.witness


class _Search:
    def __init__(self, problem: Problem, progress: Progress) -> None:
        self.problem, self.progress, self.table = problem, progress, Table(problem)
        self.residue = NEGLIGIBLE * problem.blur
        self.value = 0.0
        self.witness: Witness | None = None
        # upper[j, i] is an upper bound on the linear program of that pair.
        self.upper = np.zeros(problem.pairs.shape)
        self.upper[self.table.predicted, self.table.rival] = self.table.reach

    @property
    def target(self) -> float:
        return self.value * (1 + TOLERANCE)

    def run(self) -> None:
        self._try_single_truths()
        pairs = self._open(np.arange(len(self.table.reach)))
        if len(pairs) > 8:
            self.table.merge_symmetric(self.progress)
        pairs = self._open(pairs)
        for batch in np.split(pairs, range(16, len(pairs), capacity(self.problem))):
            self.progress.report("screening pairs of labels")
            self._settle(self._open(batch))

    def _open(self, pairs: Indices) -> Indices:
        """A pair whose distance is positive at the level found so far cannot raise it."""
        table = self.table
        above = self.upper[table.predicted[pairs], table.rival[pairs]] > self.target
        return pairs[above & (table.bounds(self.target, pairs) <= 0)]

    def _settle(self, pairs: Indices) -> None:
        while len(pairs):
            screen, before = Screen(self.table, self.target), self.value
            screen.add(pairs)
            while len(screen.pairs) and screen.age[0] < min(40, 8 * len(screen.pairs)):
                screen.step()
                screen.keep(self.table.bounds(self.target, screen.pairs) <= 0)
            # Solve the survivors until the level rises, which makes screening worthwhile again.
            for p in screen.pairs[np.argsort(screen.estimate, kind="stable")]:
                if self.value <= before * (1 + TOLERANCE) and len(self._open(np.array([p]))):
                    self._solve(int(self.table.predicted[p]), int(self.table.rival[p]))
            pairs = self._open(screen.pairs)

    def _try_single_truths(self) -> None:
        problem = self.problem
        on_top = problem.fitted <= problem.fitted.min(axis=0) + self.residue
        predictable = problem.pairs.any(axis=1, keepdims=True)
        rivals = problem.pairs.T.any(axis=1, keepdims=True)
        if predictable.any():
            worst = np.where(on_top & predictable, problem.regret, -np.inf)
            best = np.where(rivals, problem.regret, np.inf)
            gaps = worst.max(axis=0) - best.min(axis=0)
            y = gaps.argmax()
            if gaps[y] > 0:
                q = (np.arange(len(gaps)) == y).astype(np.float64)
                self._try(int(worst[:, y].argmax()), int(best[:, y].argmin()), q)

    def _try(self, j: int, i: int, q: Array) -> None:
        """Accept q if it really puts label j on top and its gap is more than rounding residue."""
        risks, residue = self.problem.fitted @ q, float(self.residue @ q)
        gap = float((self.problem.regret[j] - self.problem.regret[i]) @ q)
        if risks[j] <= risks.min() + residue and gap > max(self.value, 16 * residue):
            self.value, self.witness = gap, Witness(0.0, 0.0, j, i, q, np.zeros(len(risks)))

    def _solve(self, j: int, i: int) -> None:
        problem = self.problem
        self.progress.report("solving linear programs")
        rows, gaps = problem.fitted[j] - problem.fitted, problem.regret[j] - problem.regret
        rows[np.abs(rows) <= self.residue] = 0.0
        k, m = rows.shape
        sizes = np.abs(rows).max(axis=1)
        sizes[sizes == 0] = 1.0
        # HiGHS has absolute tolerances, so a gain makes them tighter.
        for method, gain in (("highs-ds", 1.0), ("highs-ds", 1e4), ("highs-ipm", 1e2)):
            scales, unit = gain / sizes, gain / gaps[i].max()
            result = linprog(
                -unit * gaps[i],
                np.vstack([scales[:, None] * rows, np.ones(m)]),
                np.append(np.zeros(k), 1.0),
                method=method,
                options={
                    "presolve": False,
                    "primal_feasibility_tolerance": 1e-10,
                    "dual_feasibility_tolerance": 1e-10,
                },
            )
            if result.x is None:
                continue
            q = np.maximum(result.x, 0.0)
            if q.sum() > 0:
                self._try(j, i, q / q.sum())
            # Any multipliers bound the programs of all of j's rivals, whatever the solver says.
            multipliers = np.maximum(-result.ineqlin.marginals[:k], 0.0) * scales / unit
            excuse = (16 + min(multipliers.sum(), 1e3)) * self.residue
            bounds = (gaps - multipliers @ rows - excuse).max(axis=1)
            self.upper[j] = np.minimum(self.upper[j], bounds)
            if self.upper[j, i] <= self.target:
                return
        raise SolverError(
            "could not certify the consistency level: "
            f"its bounds do not meet for predicted label {j} and rival {i}"
        )
