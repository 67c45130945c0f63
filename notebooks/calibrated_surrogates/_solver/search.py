"""The minimum over all pairs, by branch and bound, for an increasing sequence of eps."""

import math
from collections.abc import Iterator

import numpy as np

from .._inputs import Array
from .certificate import Witness
from .errors import SolverError
from .level import level
from .pair import TOLERANCE, Pair, threshold
from .problem import Indices, Problem
from .progress import Progress
from .screen import Screen, capacity
from .table import Table

# Up to this many pairs are solved one by one; more are worth screening together.
FEW = 3
MOST_STEPS = 100


def sweep(
    problem: Problem, grid: Array, progress: Progress
) -> Iterator[tuple[Witness | None, float]]:
    """For each eps: the best witness, if there is one, and a lower bound over all pairs."""
    table, leader = Table(problem), 0
    path: list[tuple[float, Array]] = []
    for done, eps in enumerate(grid.tolist()):
        search = _Search(table, eps, progress, f"eps {done + 1} of {len(grid)}")
        lower = search.run(leader, _extrapolate(path, eps))
        if search.best is not None:
            path = [*(path[-1:] if search.leader == leader else []), (eps, search.best.q)]
            leader = search.leader
        yield search.best, lower


def _extrapolate(path: list[tuple[float, Array]], eps: float) -> Array | None:
    """A pair's best q is piecewise affine in eps, so the last two often give the next exactly."""
    if not path:
        return None
    (first, old), (last, new) = path[0], path[-1]
    if eps - last >= 1e6 * (last - first):
        return new
    return new + (new - old) * ((eps - last) / (last - first))


class _Search:
    """The search at one eps. The lines that it leaves in the table serve the next."""

    def __init__(self, table: Table, eps: float, progress: Progress, status: str) -> None:
        self.table, self.eps, self.progress, self.status = table, eps, progress, status
        self.low = eps - table.problem.slack(eps)
        self.best: Witness | None = None
        self.leader = 0
        self.tried: set[int] = set()

    def run(self, leader: int, start: Array | None) -> float:
        """Begin with the pair that led at the last eps, and return the lower bound."""
        table = self.table
        if not len(table.reach) or table.reach[0] < self.low:
            return math.inf
        if table.reach[leader] < self.low:
            leader, start = 0, None
        self._solve(leader, start)
        pairs = self._open()
        if len(pairs) > 8 * FEW:
            table.merge_symmetric(self.progress)
            pairs = self._open()
        if len(pairs) > FEW:
            self._screen(pairs[np.argsort(table.bounds(self.low, pairs), kind="stable")])
        else:
            for p in pairs.tolist():
                self._visit(p, None)
        if len(pairs):
            self._insist()
        lower, best = float(table.bounds(self.low).min()), self.best
        if best is not None and best.distance == 0:
            return 0.0
        # Bounds that meet only by grace of their rounding errors, or that cross, prove nothing.
        if best is None or max(best.error, lower - best.distance) > TOLERANCE * best.distance:
            if not self._vanishes():
                raise self._failure(self.leader)
            return 0.0
        return lower

    def _open(self, pairs: Indices | None = None) -> Indices:
        """The pairs, of those given or of all, that may still be nearer than the best."""
        below = self.table.bounds(self.low, pairs) < threshold(self.best)
        return np.flatnonzero(below) if pairs is None else pairs[below]

    def _is_open(self, p: int) -> bool:
        return bool(self.table.bounds(self.low, p) < threshold(self.best))

    def _screen(self, queue: Indices) -> None:
        """Pass the pairs through the screen, and solve those that look best or will not leave."""
        screen, most = Screen(self.table, self.low), capacity(self.table.problem)
        steps, room = 0, 32  # A small first batch may settle the matter.
        while len(queue) or len(screen.pairs):
            self.progress.report(f"{self.status}, {len(queue) + len(screen.pairs)} pairs to go")
            if len(queue) and len(screen.pairs) <= room // 2:
                count, room = room - len(screen.pairs), min(4 * room, most)
                fresh, queue = self._open(queue[:count]), queue[count:]
                if len(fresh):
                    screen.add(fresh)
                continue
            screen.step()
            patience = MOST_STEPS if len(queue) else min(MOST_STEPS, 4 * len(screen.pairs))
            due = screen.age >= patience
            first = screen.estimate.argmin()
            # Solving the best-looking pair now and then lowers the bar for all the others.
            steps += 1
            hopeful = steps >= 8 and steps.bit_count() == 1
            due[first] |= hopeful or screen.estimate[first] < threshold(self.best) * (1 - 1e-4)
            rows = np.flatnonzero(due)
            for row in rows[np.argsort(screen.estimate[rows], kind="stable")]:
                self._visit(int(screen.pairs[row]), screen.q[row])
            screen.keep(~due & (self.table.bounds(self.low, screen.pairs) < threshold(self.best)))

    def _visit(self, p: int, start: Array | None) -> None:
        if p not in self.tried and self._is_open(p):
            self._solve(p, start)

    def _solve(self, p: int, start: Array | None, thorough: bool = False) -> None:
        table = self.table
        self.progress.report(self.status)
        self.tried.add(p)
        pair = Pair(table.problem, int(table.predicted[p]), int(table.rival[p]), self.eps)
        pair.line = table.line(p)
        pair.solve(start, threshold(self.best), thorough)
        table.slope[p], table.intercept[p] = pair.line
        table.floor[p] = max(table.floor[p], pair.line.at(pair.eps))
        # A tie goes to the pair that came first, whatever the rounding.
        if threshold(pair.witness) < threshold(self.best) * (1 - 1e-9):
            self.best, self.leader = pair.witness, p

    def _insist(self) -> None:
        """Bring the slower methods to the pairs that are still open, and raise if one stays so."""
        for p in self._open().tolist():
            if self._is_open(p):
                self._solve(p, None, thorough=True)
            if self._is_open(p) and not self._vanishes():
                raise self._failure(p)

    def _failure(self, p: int) -> SolverError:
        table = self.table
        return SolverError(
            f"could not certify H({math.ldexp(self.eps, table.problem.exponent):g}): its bounds do "
            f"not meet for predicted label {table.predicted[p]} and rival {table.rival[p]}. Double "
            "precision runs out when eps, or its distance from the consistency level, is below "
            "about 1e-8 of the losses involved"
        )

    def _vanishes(self) -> bool:
        """Ask linear programming, which needs no distances, whether H is 0 here."""
        reached, witness = level(self.table.problem, self.progress)
        if witness is None or reached < self.low:
            return False
        self.best = witness
        return True
