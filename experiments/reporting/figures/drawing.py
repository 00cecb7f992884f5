"""What all figures share: their inputs, rows of faces, and saving."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...data.faces import Faces
from ..contact_sheet import spread_over, viewable

#: Names are text, whatever dollar signs they hold.
_STYLE = {
    "pdf.fonttype": 42,
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "text.parse_math": False,
}


@dataclass(frozen=True)
class Drawing:
    """A figure and its caption."""

    figure: Figure
    caption: str


def render(draw: Callable[..., Drawing], *inputs: Any) -> tuple[str, dict[str, bytes]]:
    """A figure's caption, and its PNG and PDF with no date in them."""
    files = {}
    with style.context(["default", _STYLE]):
        drawing = draw(*inputs)
        for ending, metadata in (("png", {"Software": None}), ("pdf", {"CreationDate": None})):
            drawing.figure.savefig(
                buffer := io.BytesIO(),
                format=ending,
                dpi=130 if drawing.figure.get_figwidth() > 4 else 200,
                bbox_inches="tight",
                metadata=metadata,
            )
            files[ending] = buffer.getvalue()
    return drawing.caption, files


def canvas(width: float, height: float, *caveats: str) -> Figure:
    """A figure that says, in the picture itself, if its data is generated or approximate."""
    figure = Figure((width, height), layout="constrained")
    if text := " ".join(dict.fromkeys(filter(None, caveats))):
        figure.supxlabel(fill(text, int(18 * width)), fontsize=7, color="0.35")
    return figure


def images_of(faces: Faces, person: int, count: int) -> np.ndarray:
    """Up to `count` images of one person, spread over all theirs."""
    return faces.images[spread_over(np.flatnonzero(faces.codes == person), count)]


def show_rows(axes: Axes, rows: Sequence[tuple[str, Sequence[np.ndarray] | np.ndarray]], title: str = "") -> None:
    """Draw labelled rows of images as one mosaic. Any that are not yet 8-bit are scaled for viewing."""
    h, w = rows[0][1][0].shape
    gap = max(1, h // 20)
    mosaic = np.full((len(rows) * (h + gap) - gap, max(len(row) for _, row in rows) * (w + gap) - gap), 255, np.uint8)
    for line, (_, images) in enumerate(rows):
        for place, image in enumerate(images):
            top, left = line * (h + gap), place * (w + gap)
            mosaic[top : top + h, left : left + w] = image if image.dtype == np.uint8 else viewable(image)
    axes.imshow(mosaic, cmap="gray", vmin=0, vmax=255, interpolation="none")
    axes.set(xticks=[], title=title)
    axes.set_yticks(np.arange(len(rows)) * (h + gap) + h / 2, [label for label, _ in rows])
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
