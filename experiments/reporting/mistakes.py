"""The page of the images that each method got wrong most often, beside whom it took them for."""

import base64
import io
from collections.abc import Iterable
from html import escape

import numpy as np
from PIL import Image

from ..data.faces import Faces
from ..experiment import Prediction
from ..protocols import Split
from .contact_sheet import grey

_SHOWN, _LARGEST_SIDE = 6, 96
_PAGE = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><title>twr-law mistakes</title><style>
body {{ font: 15px/1.4 system-ui, sans-serif; max-width: 66rem; margin: 2rem auto; padding: 0 1rem; }}
figure {{ display: inline-block; width: 19rem; margin: 0 1rem 1rem 0; vertical-align: top; overflow-wrap: anywhere; }}
img {{ height: 96px; max-width: 100%; object-fit: contain; image-rendering: pixelated; }}
figcaption {{ font-size: 13px; }}
</style></head><body><h1>The most frequent mistakes</h1><p>{}</p>
<p>On the left is a probe as it was loaded. On the right is the most similar training image of the person that it was
most often taken for. This page shows faces: do not publish it without the right to.</p>
{}</body></html>
"""


def worst_mistakes(faces: Faces, predictions: list[tuple[Split, Prediction]]) -> str:
    """One method's part of the page, as HTML."""
    if not predictions:
        return ""
    probes = np.concatenate([np.tile(split.test[one.counted], len(one.predicted)) for split, one in predictions])
    named = np.concatenate([one.predicted[:, one.counted].ravel() for _, one in predictions])
    fits = np.repeat(range(len(predictions)), [one.predicted[:, one.counted].size for _, one in predictions])
    wrong = np.flatnonzero((named != faces.codes[probes]) & (named >= 0))
    counts, tries = np.bincount(probes[wrong]), np.bincount(probes)
    figures = []
    for image in (image for image in np.argsort(-counts, kind="stable")[:_SHOWN] if counts[image]):
        its = wrong[probes[wrong] == image]
        person = np.bincount(named[its]).argmax()
        train = predictions[fits[its[named[its] == person][0]]][0].train
        theirs = train[faces.codes[train] == person]
        match = theirs[np.square(faces.images[theirs] - faces.images[image]).sum(axis=(1, 2)).argmin()]
        caption = (
            f"{faces.sources[image]}, person {faces.labels[image]}: wrong in {counts[image]} of {tries[image]} tests, "
            f"most often as person {faces.labels[match]}"
        )
        picture = f'<img alt="" src="data:image/png;base64,{_pair(faces.images[[image, match]])}">'
        figures.append(f"<figure>{picture}<figcaption>{escape(caption)}</figcaption></figure>")
    return "\n".join(figures) or "<p>It made no mistakes.</p>"


def _pair(images: np.ndarray) -> str:
    left, right = grey(images)
    picture = Image.fromarray(np.hstack([left, np.full((len(left), 1 + len(left) // 32), 255, np.uint8), right]))
    picture.thumbnail((2 * _LARGEST_SIDE, _LARGEST_SIDE))
    picture.save(buffer := io.BytesIO(), "PNG", compress_level=1)
    return base64.b64encode(buffer.getvalue()).decode()


def mistakes_page(title: str, parts: Iterable[tuple[str, str]]) -> str:
    """The page, from each method's name and its `worst_mistakes`."""
    return _PAGE.format(escape(title), "".join(f"<h2>{escape(name)}</h2>\n{part}\n" for name, part in parts if part))
