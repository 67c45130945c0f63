"""The book's figure style, its tables, and drawing on the three-label simplex."""

import base64
import io
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import matplotlib
import matplotlib.rcsetup
import numpy as np
from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from numpy.typing import ArrayLike

from ._inputs import Array

__all__ = ["COLOURS", "heat", "regions", "show", "simplex_xy", "subplots", "table"]

# Okabe and Ito's palette, which stays distinct under the common colour-vision deficiencies.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")

_STYLE: dict[Any, Any] = {
    "axes.facecolor": "white",
    "axes.prop_cycle": matplotlib.rcsetup.cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": "medium",
    "errorbar.capsize": 2,
    "figure.facecolor": "white",
    "font.size": 10.5,
    "image.cmap": "cividis",
    "legend.fontsize": 9.5,
    "legend.frameon": False,
    "lines.linewidth": 1.8,
    "lines.markersize": 5,
}
_INCHES = 6.6
_CORNERS = np.array([[0.0, 0.0], [1.0, 0.0], [0.5, np.sqrt(3) / 2]])


def subplots(
    columns: int = 1,
    height: float = 3.4,
    *,
    sharey: bool = False,
    width_ratios: Sequence[float] | None = None,
) -> tuple[Figure, Any]:
    """A page-wide figure and its axes. This sets Matplotlib's defaults to the book's style."""
    matplotlib.rcParams.update(_STYLE)
    figure = Figure(figsize=(_INCHES, height), layout="constrained")
    return figure, figure.subplots(1, columns, sharey=sharey, width_ratios=width_ratios)


def show(figure: Figure, alt: str, *, explorer: Mapping[str, Any] | None = None) -> None:
    """Display `figure` as an opaque picture with the alternative text `alt`.

    `explorer` holds the data from which the website draws an interactive version.
    """
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=160, transparent=False, metadata={"Software": None})
    metadata: dict[str, Any] = {"image/png": {"alt": alt, "width": round(105 * _INCHES)}}
    if explorer is not None:
        metadata["explorer"] = dict(explorer)
    bundle = {"image/png": base64.b64encode(picture.getvalue()).decode(), "text/plain": alt}
    display(bundle, metadata=metadata, raw=True)


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    """Display a table. Cells are Markdown, so print names that come from a file instead."""
    lines = [header, [":--"] * len(header), *rows]
    text = "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
    display({"text/markdown": text, "text/plain": text}, raw=True)


def simplex_xy(q: ArrayLike) -> Array:
    """Where distributions on three labels are drawn: the x coordinates, then the y coordinates."""
    return (np.asarray(q, dtype=float) @ _CORNERS).T


def _pixels(size: int = 600) -> tuple[Array, np.ndarray]:
    """The distributions under the pixels of the triangle, and which pixels those are."""
    x, y = np.meshgrid(np.linspace(0, 1, size), np.linspace(0, 1, size))
    q = np.stack([1 - x - y / 2, x - y / 2, y], axis=-1)
    inside = np.asarray(q.min(axis=-1) > 0)
    return q[inside], inside


def _draw(axes: Axes, image: Array, corners: Sequence[str]) -> AxesImage:
    drawn = axes.imshow(image, origin="lower", extent=(0, 1, 0, _CORNERS[2, 1]))
    axes.fill(*_CORNERS.T, fill=False, color="black", linewidth=1)
    for (x, y), name, shift in zip(_CORNERS, corners, (-0.06, -0.06, 0.05)):
        axes.text(x, y + shift, name, ha="center", va="center", parse_math=False)
    axes.set(xlim=(-0.13, 1.13), ylim=(-0.12, 0.98))
    axes.set_axis_off()
    return drawn


def regions(
    axes: Axes,
    decide: Callable[[Array], np.ndarray],
    names: Sequence[str],
    corners: Sequence[str] | None = None,
) -> None:
    """Colour the simplex by `decide`, which maps rows of distributions to indices into `names`.

    The corners are named by `corners`, or else by the first three names.
    """
    q, inside = _pixels()
    decisions = np.asarray(decide(q), dtype=int)
    image = np.ones((*inside.shape, 3))
    tints = 0.6 + 0.4 * np.array([to_rgb(colour) for colour in COLOURS])
    image[inside] = tints[decisions % len(tints)]
    _draw(axes, image, names[:3] if corners is None else corners)
    for label in np.unique(decisions):
        x, y = simplex_xy(q[decisions == label].mean(axis=0))
        axes.text(x, y, names[label], ha="center", va="center", style="italic", parse_math=False)


def heat(axes: Axes, value: Callable[[Array], Array], corners: Sequence[str]) -> AxesImage:
    """Shade the simplex by `value`, which maps rows of distributions to numbers."""
    q, inside = _pixels()
    image = np.full(inside.shape, np.nan)
    image[inside] = value(q)
    return _draw(axes, image, corners)
