"""Upper and lower bounds on a pair's distance. Nothing here trusts where its input came from."""

import math
from typing import NamedTuple

import numpy as np

from .._inputs import Array
from .cones import normals, stable_fit
from .fitting import NEGLIGIBLE, ULP
from .problem import Indices, Problem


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


def common_level(risks: Array, own: Array | float) -> Array:
    """With free scores, the predicted label and those that it passes meet at their mean risk."""
    totals = np.sort(risks).cumsum(axis=-1) + own
    return (totals / np.arange(2.0, risks.shape[-1] + 2)).min(axis=-1)


def best_scores(problem: Problem, j: int, i: int, q: Array) -> tuple[Witness, Array]:
    """The scores nearest to -PLq with label j on top, and the multipliers of s[j] >= s[c]."""
    if problem.span is None:
        risks = problem.regret @ q
        level = common_level(risks, risks[j])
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
        error = float(problem.blur @ q)
        violation = -float((rows @ (move - point)).min())
        if violation > NEGLIGIBLE * (error + ULP * multipliers.sum()):
            return Witness(math.inf, 0.0, j, i, q, shift), multipliers
    return Witness(math.sqrt(shift @ shift), float(error), j, i, q, shift), multipliers


def is_zero(problem: Problem, witness: Witness) -> bool:
    """Whether the distance is rounding residue while the excess loss plainly is not."""
    residue = NEGLIGIBLE * witness.error
    if problem.faithful or witness.distance > residue:
        return False
    gap = (problem.regret[witness.predicted] - problem.regret[witness.rival]) @ witness.q
    return bool(gap > 1e3 * residue)


def heights(problem: Problem, js: Indices, multipliers: Array) -> tuple[Array, Array]:
    """L.T @ Pw / ||Pw||, rounded downwards, and ||Pw||, for each j and row of multipliers.

    Here w is the sum of multipliers[c] * (e_j - e_c). Scores with j on top have w @ s >= 0, so
    ||P(s + Lq)|| >= height @ q by Cauchy-Schwarz. If Pw = 0, the height is 0, which says nothing.
    """
    own = np.arange(len(js)), js
    w = np.minimum(-multipliers, 0.0)
    w[own] = 0.0
    total = -w.sum(axis=1)
    w[own] = total
    projected = w if problem.span is None else w @ problem.span
    length = np.sqrt(np.einsum("ij,ij->i", projected, projected))
    error = problem.noise * total
    scale = np.where(length > NEGLIGIBLE * error + 1e-150, length + error, np.inf)[:, None]
    if problem.span is None:
        w[own] -= 2 * error
        return (w / scale) @ problem.fitted, length
    return (w @ problem.fitted - total[:, None] * problem.blur) / scale, length


def intercepts(height: Array, gaps: Array, slope: Array, eps: float) -> Array:
    """Any slope >= 0 gives a line, since height @ q >= slope * gaps @ q + the least difference."""
    return (height - slope[..., None] * gaps).min(axis=-1) - 2 * ULP * slope * eps


def best_line(height: Array, gaps: Array, eps: float) -> Line:
    """The highest line at eps that lies below all points (gaps[y], height[y]), with slope >= 0."""
    surplus = gaps - eps
    reach = surplus >= 0
    slope = 0.0
    if not reach[height.argmin()]:
        high, ahead = height[reach], surplus[reach]
        low, behind = height[~reach], surplus[~reach]
        # Walk to the edge of the lower convex hull that crosses eps, pivoting on each end in turn.
        right = high.argmin()
        for _ in range(len(gaps)):
            slopes = (high[right] - low) / (ahead[right] - behind)
            left = slopes.argmax()
            slope = max(float(slopes[left]), 0.0)
            turned = ((high - low[left]) / (ahead - behind[left])).argmin()
            if turned == right:
                break
            right = turned
    return Line(slope, float(intercepts(height, gaps, np.array(slope), eps)))
