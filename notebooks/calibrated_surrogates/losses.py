"""Loss matrices, indexed as loss[prediction, truth], with entries between 0 and 1."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from ._inputs import Array, as_count, as_finite

__all__ = [
    "absolute",
    "abstain",
    "bits",
    "block_zero_one",
    "f1",
    "hamming",
    "jaccard",
    "mixed",
    "pairwise_ranking",
    "precision_at",
    "squared",
    "tree",
    "zero_one",
]

_MOST_LABELS = 8192
_MOST_BITS = 13
_MOST_ITEMS = 7


def _at_most(value: int, name: str, most: int, least: int = 1) -> int:
    if as_count(value, name, least) > most:
        raise ValueError(f"{name} = {value} is too large for a dense matrix: the limit is {most}")
    return int(value)


def _fraction(value: float, name: str) -> float:
    number = as_finite(value, name)
    if number.ndim or not 0 <= number <= 1:
        raise ValueError(f"{name} must be one number between 0 and 1, not {value!r}")
    return float(number)


def bits(T: int) -> Array:
    """All 2**T vectors of zeros and ones. Row i is i in binary, most significant bit first."""
    T = _at_most(T, "T", _MOST_BITS)
    return (np.arange(2**T)[:, None] >> np.arange(T - 1, -1, -1) & 1).astype(np.float64)


def zero_one(k: int) -> Array:
    """Every mistake among k labels costs 1."""
    return 1 - np.eye(_at_most(k, "k", _MOST_LABELS))


def block_zero_one(b: int, m: int) -> Array:
    """b consecutive blocks of m labels; only predicting the wrong block costs 1."""
    k = _at_most(as_count(b, "b") * as_count(m, "m"), "b * m", _MOST_LABELS)
    block = np.arange(k) // m
    return (block[:, None] != block).astype(np.float64)


def mixed(b: int, m: int, eta: float) -> Array:
    """A mistake costs eta inside a block and 1 across blocks."""
    eta = _fraction(eta, "eta")
    return (1 - eta) * block_zero_one(b, m) + eta * zero_one(b * m)


def tree(weights: Sequence[float], branching: int = 2) -> Array:
    """The labels are the leaves of a full tree with len(weights) levels below its root.

    A prediction pays weights[d] if its ancestor at depth d + 1 is not that of the truth.
    The weights are divided by their sum.
    """
    level_costs = as_finite(weights, "weights")
    if level_costs.ndim != 1 or (level_costs < 0).any() or not level_costs.sum() > 0:
        raise ValueError("weights must be a list of non-negative numbers with a positive sum")
    branching, depth = as_count(branching, "branching", 2), len(level_costs)
    k = _at_most(branching**depth, "branching ** len(weights)", _MOST_LABELS)
    loss = np.zeros((k, k))
    for level, cost in enumerate(level_costs / level_costs.sum(), start=1):
        loss += cost * block_zero_one(branching**level, branching ** (depth - level))
    return loss


def absolute(k: int) -> Array:
    """|i - j| / (k - 1) on k ordered labels."""
    grade = np.arange(_at_most(k, "k", _MOST_LABELS, least=2), dtype=np.float64)
    return np.abs(grade[:, None] - grade) / (k - 1)


def squared(k: int) -> Array:
    """(i - j)**2 / (k - 1)**2 on k ordered labels."""
    return absolute(k) ** 2


def abstain(classes: int, cost: float = 0.5) -> Array:
    """The 0-1 loss with one more prediction, the last, which always costs `cost`."""
    loss = zero_one(as_count(classes, "classes"))
    return np.vstack([loss, np.full(classes, _fraction(cost, "cost"))])


def _overlaps(T: int) -> tuple[Array, Array]:
    """For each pair of subsets of T items: the size of their intersection, and their sizes' sum."""
    sets = bits(T)
    sizes = sets.sum(axis=1)
    return sets @ sets.T, sizes[:, None] + sizes


def hamming(T: int) -> Array:
    """The fraction of T bits that are wrong. Labels are the rows of bits(T)."""
    common, total = _overlaps(T)
    return (total - 2 * common) / T


def f1(T: int) -> Array:
    """One minus the F1 score of two rows of bits(T), read as sets. Two empty sets cost 0."""
    common, total = _overlaps(T)
    return (total - 2 * common) / np.maximum(total, 1)


def jaccard(T: int) -> Array:
    """One minus intersection over union for two rows of bits(T). Two empty sets cost 0."""
    common, total = _overlaps(T)
    return (total - 2 * common) / np.maximum(total - common, 1)


def precision_at(T: int, top: int) -> Array:
    """The fraction of `top` chosen items, out of T, that are not relevant.

    The truths are the rows of bits(T); the predictions are those rows that have `top` ones.
    """
    sets = bits(T)
    if as_count(top, "top") > T:
        raise ValueError(f"top must be at most T = {T}, not {top}")
    return 1 - sets[sets.sum(axis=1) == top] @ sets.T / top


def pairwise_ranking(items: int) -> Array:
    """The fraction of pairs of items that two rankings order differently (Kendall's distance).

    Labels follow itertools.permutations(range(items)); entry a of one is the place of item a.
    """
    items = _at_most(items, "items", _MOST_ITEMS, least=2)
    places = np.array(list(itertools.permutations(range(items))))
    first, second = np.triu_indices(items, 1)
    order = np.sign(places[:, first] - places[:, second]).astype(np.float64)
    return (1 - order @ order.T / math.comb(items, 2)) / 2
