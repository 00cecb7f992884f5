"""Pictures of faces in rows: the contact sheet of a dataset, and the demo's picture."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from whitening import dense_whitening, law, twr

from ..data.faces import Faces

_TILE_HEIGHT, _GAP, _MARGIN, _HEADER = 64, 2, 110, 24
_PEOPLE, _EACH = 8, 10


def grey(images: np.ndarray) -> np.ndarray:
    """Images whose white is 1 as 8-bit grey."""
    return np.rint(255 * images.clip(0, 1)).astype(np.uint8)


def viewable(image: np.ndarray) -> np.ndarray:
    """A preprocessed image as 8-bit grey. One with both signs has zero at mid grey and 3 RMS at white."""
    low, high = min(image.min(), 0), image.max()
    if low < 0:
        low, high = np.array([-3, 3]) * np.sqrt(np.square(image).mean())
    if high == low:
        return np.full(image.shape, 128, np.uint8)
    return grey((image - low) / (high - low))


def sheet(title: str, rows: Sequence[tuple[str, Sequence[np.ndarray]]]) -> bytes:
    """A PNG of labelled rows of 8-bit images."""
    h, w = rows[0][1][0].shape
    width, font = min(4 * _TILE_HEIGHT, max(1, round(w * _TILE_HEIGHT / h))), ImageFont.load_default(13)
    across = max(_MARGIN + max(len(images) for _, images in rows) * (width + _GAP), int(font.getlength(title)) + 10)
    canvas = Image.new("L", (across, _HEADER + len(rows) * (_TILE_HEIGHT + _GAP)), 255)
    draw = ImageDraw.Draw(canvas)
    draw.text((4, 4), title, font=font, fill=0)
    for line, (label, images) in enumerate(rows):
        top = _HEADER + line * (_TILE_HEIGHT + _GAP)
        draw.text((4, top + _TILE_HEIGHT // 2 - 8), label[:15], font=font, fill=0)
        for place, image in enumerate(images):
            tile = Image.fromarray(image).resize((width, _TILE_HEIGHT), Image.Resampling.BOX)
            canvas.paste(tile, (_MARGIN + place * (width + _GAP), top))
    buffer = io.BytesIO()
    canvas.save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()


def spread_over(rows: np.ndarray, count: int) -> np.ndarray:
    """Up to `count` of `rows`, evenly spaced."""
    return rows[np.linspace(0, len(rows) - 1, min(count, len(rows))).astype(int)]


def contact_sheet(faces: Faces) -> bytes:
    """A few images of a few people, as they were loaded."""
    people = [np.flatnonzero(faces.codes == code) for code in spread_over(np.unique(faces.codes), _PEOPLE)]
    shown = [faces.images[spread_over(rows, _EACH)] for rows in people]
    low, high = min(0, *(images.min() for images in shown)), max(images.max() for images in shown)
    rows = [
        (str(faces.labels[rows[0]]), list(grey((images - low) / (high - low or 1))))
        for rows, images in zip(people, shown, strict=True)
    ]
    return sheet(f"{faces.name}, as loaded. {faces.caveat}", rows)


def demo_sheet(faces: Faces) -> bytes:
    """One person's images, as they are and whitened."""
    images = faces.images[spread_over(np.flatnonzero(faces.codes == 0), _EACH)]
    rows = [("original", list(grey(images)))]
    methods = {"TWR": twr(images), "LAW": law(images), "dense": dense_whitening(images)}
    rows += [(name, [viewable(image) for image in white]) for name, white in methods.items()]
    return sheet(faces.caveat, rows)
