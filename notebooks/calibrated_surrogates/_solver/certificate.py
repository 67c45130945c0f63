"""Upper and lower bounds on a pair's distance. Nothing here trusts where its input came from."""

import math
from typing import NamedTuple

import numpy as np

from .._inputs import Array
from .cones import NEGLIGIBLE, normals, stable_fit
from .problem import ULP, Problem


class Witness(NamedTuple):
    """A feasible point. `shift` is s + PLq, and `error` is the rounding error of its length."""

    distance: float
    error: float
    predicted: int
    rival: int
    q: Array
    shift: Array


class Line(NamedTuple):
    """A lower bound on a pair's distance that holds at every eps."""

    slope: float
    intercept: float

    def at(self, eps: float) -> float:
        return self.slope * eps + self.intercept


def feasible(weights: Array, surplus: Array) -> Array:
    """A distribution near `weights` with surplus @ q >= 0. Some surplus must be non-negative."""
    q = np.maximum(weights, 0.0)
    balance = float(surplus @ q)
    if balance < 0:
        # Either thin out the truths that fall short or add to the best one, whichever moves less.
        short = surplus < 0
        fraction = min(balance / float(surplus[short] @ q[short]), 1.0)
        best = surplus.argmax()
        if -balance < surplus[best] * fraction * q[short].sum():
            q[best] -= balance / surplus[best]
        else:
            q[short] *= 1 - fraction
    total = q.sum()
    if not total > 0:
        q[surplus.argmax()] = total = 1.0
    return q / total


def best_scores(problem: Problem, j: int, i: int, q: Array) -> tuple[Witness, Array]:
    """The scores nearest to -PLq with label j on top, and the multipliers of s[j] >= s[c]."""
    if problem.span is None:
        risks = problem.regret @ q
        # Label j rises, and the labels that it passes sink, to their common mean.
        level = ((risks[j] + np.sort(risks).cumsum()) / np.arange(2, len(risks) + 2)).min()
        multipliers = np.maximum(level - risks, 0.0)
        multipliers[j] = 0.0
        shift = -multipliers
        shift[j] = risks[j] - level
        error = 2 * ULP * risks[j]
    else:
        rows, point = normals(problem.span, j, problem.noise), problem.coordinates @ q
        multipliers = stable_fit(rows.T, point, problem.noise)
        move = multipliers @ rows
        shift = problem.span @ move
        error = problem.noise * float(problem.sizes @ q)
        violation = -float((rows @ (move - point)).min())
        if violation > NEGLIGIBLE * (error + problem.noise * multipliers.sum()):
            return Witness(math.inf, 0.0, j, i, q, shift), multipliers
    return Witness(math.sqrt(shift @ shift), float(error), j, i, q, shift), multipliers


def is_zero(problem: Problem, witness: Witness) -> bool:
    """Whether the distance is rounding residue while the excess loss plainly is not."""
    residue = NEGLIGIBLE * witness.error
    if problem.faithful or witness.distance > residue:
        return False
    gap = (problem.regret[witness.predicted] - problem.regret[witness.rival]) @ witness.q
    return bool(gap > 1e3 * residue)


def heights(problem: Problem, j: int, multipliers: Array) -> Array | None:
    """L.T @ Pw / ||Pw|| for w = sum of multipliers[c] * (e_j - e_c), rounded downwards.

    For each feasible point, ||P(s + Lq)|| >= heights @ q. None stands for Pw = 0.
    """
    w = -np.maximum(multipliers, 0.0)
    w[j] = 0.0
    total = w[j] = -w.sum()
    if problem.span is None:
        length = math.sqrt(w @ w)
        w -= ULP * np.abs(w)
        return w @ problem.fitted / length if length > 0 else None
    length = float(np.linalg.norm(w @ problem.span))
    if not length > NEGLIGIBLE * problem.noise * total:
        return None
    error = problem.noise * total
    return (w @ problem.fitted - error * problem.sizes) / (length + error)


def best_line(height: Array, gaps: Array, eps: float) -> Line:
    """The highest line at eps that lies below all points (gaps[y], height[y]), with slope >= 0."""
    surplus = gaps - eps
    reach = surplus >= 0
    slope = 0.0
    if not reach[height.argmin()]:
        high, ahead = height[reach], surplus[reach]
        low, behind = height[~reach], surplus[~reach]
        # Walk to the edge of the lower convex hull that crosses eps, turning about each end in turn.
        right = high.argmin()
        for _ in range(len(gaps)):
            slopes = (high[right] - low) / (ahead[right] - behind)
            left = slopes.argmax()
            slope = max(float(slopes[left]), 0.0)
            turned = ((high - low[left]) / (ahead - behind[left])).argmin()
            if turned == right:
                break
            right = turned
    return Line(slope, float((height - slope * gaps).min()))
