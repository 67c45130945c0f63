"""How H and Theorem 6's sample size change with the number of bits."""

from typing import Any

import numpy as np

from .. import closed_forms, figures, sgd
from .._inputs import Array, as_count, as_positive
from ._shared import significant


def growth(eps: float = 0.01, largest: int = 77) -> None:
    """Move T, and see k, H(eps), DM and Theorem 6's n for two losses and two score spaces.

    The constants are those of `sgd.constants` with R = Q = 1.

    Args:
        eps: the target excess task risk. It may not exceed 1/2 or 2 / largest, beyond which
            the formulas for H are no longer exact.
        largest: T runs from 2 to this number of bits.
    """
    eps, largest = as_positive(eps, "eps"), as_count(largest, "largest", least=3)
    if eps > min(0.5, 2 / largest):
        raise ValueError(
            f"eps must be at most {min(0.5, 2 / largest):.4g}, the smaller of 1/2 and 2/largest, "
            f"for every H to be known exactly; it is {eps:g}"
        )
    if 2 * largest - 4 * np.log2(eps) > 1000:
        raise ValueError("n would overflow double precision: lower largest or raise eps")

    T = np.arange(2, largest + 1)
    cases: list[dict[str, Any]] = []
    for title, (H, DM) in _cases(eps, T).items():
        # Only the product DM enters. Each H equals its convex envelope at eps.
        n = [float(sgd.sample_size(product, 1, height)) for product, height in zip(DM, H)]
        cases.append(
            {
                "title": title,
                "H": [significant(height) for height in H],
                "DM": [significant(product) for product in DM],
                "n": [significant(size) if np.isfinite(size) else None for size in n],
            }
        )
    data = {"eps": eps, "T": T.tolist(), "cases": cases}

    figure, (left, right) = figures.subplots(2, 3.6)
    drawn = [case for case in cases if None not in case["n"]]
    for case, style in zip(drawn, ("-", "--", "-.")):
        left.semilogy(T, case["H"], style, label=case["title"], lw=2.6 if style == "--" else 1.8)
        right.semilogy(T, case["n"], style, lw=2.6 if style == "--" else 1.8)
    for case in cases[len(drawn) :]:
        left.plot([], [], " ", label=f"{case['title']}: $H = 0$, no guarantee")
    left.set(xlabel="bits $T$", title=f"$H(\\varepsilon)$ at $\\varepsilon = {eps:g}$")
    right.set(xlabel="bits $T$", title="Theorem 6's sample size $n$")
    figure.legend(loc="outside lower center", ncols=2)
    alt = (
        f"H({eps:g}) and Theorem 6's sample size n against T from 2 to {largest}, on logarithmic "
        "vertical axes. With free scores H falls and n rises exponentially; for the Hamming loss "
        f"with separable scores both change polynomially. At T = {largest}: "
        + "; ".join(
            f"{case['title']}, " + (f"n = {case['n'][-1]:.1e}" if case in drawn else "no guarantee")
            for case in cases
        )
        + "."
    )
    figures.show(figure, alt, explorer={"kind": "growth", "data": data})


def _cases(eps: float, T: np.ndarray) -> dict[str, tuple[Array, Array]]:
    """H(eps) and DM = 2 max_y ||P L[:, y]||^2 / k, without building anything of size k."""
    k = 2.0**T
    free = closed_forms.zero_one(eps, k)  # Also the Hamming loss's, for as long as eps <= 2/T.
    hamming = (1 + 1 / T) / 2
    return {
        "0-1, free": (free, 2 * (k - 1) / k),
        "Hamming, free": (free, hamming),
        "Hamming, separable": (closed_forms.hamming_separable(eps, T), hamming),
        # A column of the 0-1 loss is 1 - e_y, and ||P e_y||^2 = (T + 1) / k.
        "0-1, separable": (np.zeros(len(T)), 2 * (k - 2 + (T + 1) / k) / k),
    }
