"""The papers' figures that are drawn from faces, and so need a dataset."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from baselines import PCA, WhitenedPCA
from whitening import candidate_patches, law, twr
from whitening.patches import PatchGrid

from ...data.faces import Faces
from ...protocols.corruption import Corruption
from ..contact_sheet import grey, spread_over
from .drawing import Drawing, canvas, images_of, show_rows

_BAR_WIDTH = 0.05
_PAPERS_PEOPLE = (7, 23, 33)


def _side_lit(faces: Faces) -> np.ndarray:
    """The first person's image whose left and right differ most, among the brighter half."""
    images = faces.images[faces.codes == 0]
    bright = images[np.argsort(-images.mean(axis=(1, 2)))[: (len(images) + 1) // 2]]
    return bright[np.abs(bright - bright[:, :, ::-1]).sum(axis=(1, 2)).argmax()]


def rank_for(faces: Faces, of_32: int) -> int:
    """The paper's rank for 32x32, at this image size."""
    return max(1, round(of_32 / 32 * min(faces.images.shape[1:])))


def _histogram(axes: Axes, image: np.ndarray, title: str) -> None:
    edges = _BAR_WIDTH * np.arange(np.floor(image.min() / _BAR_WIDTH), np.ceil(image.max() / _BAR_WIDTH) + 1.5)
    axes.stairs(np.histogram(image, edges)[0], edges, fill=True, color="#4477aa")
    axes.set(title=title, xlabel="pixel value", ylabel="pixels")


def twr1(faces: Faces) -> Drawing:
    image, rank, figure = _side_lit(faces), rank_for(faces, 30), canvas(6, 2.4, faces.caveat)
    steps = {
        "(a) original": grey(image),
        "(b) less the mean row": image - image.mean(axis=0),
        "(c) whitened": twr(image, rank),
    }
    for axes, (title, picture) in zip(figure.subplots(1, 3), steps.items(), strict=True):
        show_rows(axes, [("", [picture])], title)
    return Drawing(figure, f"TWR's Fig. 1: the steps of TWR, with m = {rank}.")


def twr2(faces: Faces) -> Drawing:
    figure = canvas(7.5, 5.2, faces.caveat)
    rows = np.flatnonzero(faces.codes < 10)
    images, shown = faces.images[rows], spread_over(np.flatnonzero(faces.codes[rows] == 0), 10)
    inputs = {"(a) original faces as input": images, "(b) whitened faces as input": twr(images)}
    for axes, (title, stack) in zip(figure.subplots(2), inputs.items(), strict=True):
        pca = PCA(0.2).fit(stack)
        rebuilt = {
            "input": stack[shown],
            "PCA": pca.transform(stack[shown]) @ pca.components_ + pca.subspace_.mean,
            "PCA II": WhitenedPCA(0.2).fit_transform(stack)[shown] @ pca.components_,
        }
        lines = [(name, pictures.reshape(-1, *stack.shape[1:])) for name, pictures in rebuilt.items()]
        show_rows(
            axes, [(name, grey(row) if stack is images and name != "PCA II" else row) for name, row in lines], title
        )
    return Drawing(
        figure, "TWR's Fig. 2: faces rebuilt from their PCA and PCA II features, with a fifth of the components."
    )


def twr3(faces: Faces) -> Drawing:
    image, figure = _side_lit(faces), canvas(9, 2.5, faces.caveat)
    a, b, c, d = figure.subplots(1, 4)
    show_rows(a, [("", [grey(image)])], "(a) original")
    _histogram(b, image, "(b) its values")
    show_rows(c, [("", [twr(image)])], "(c) whitened")
    _histogram(d, twr(image), "(d) its values")
    return Drawing(figure, "TWR's Fig. 3: the pixel values of a face before and after TWR, in bars 0.05 wide.")


def twr4(faces: Faces) -> Drawing:
    people = [p for p in _PAPERS_PEOPLE if p in faces.labels.tolist()]
    people = people if len(people) == 3 else list(dict.fromkeys(faces.labels.tolist()))[:3]
    rows = np.isin(faces.labels, people)
    images, labels, figure = faces.images[rows], faces.labels[rows], canvas(9.5, 2.9, faces.caveat)
    panels = [
        (name, stack, reducer)
        for name, stack in (("original", images), ("whitened", twr(images)))
        for reducer in (PCA, WhitenedPCA)
    ]
    for axes, letter, (name, stack, reducer) in zip(figure.subplots(1, 4), "abcd", panels, strict=True):
        points = reducer(2).fit_transform(stack)
        for person, marker in zip(people, "o^s", strict=False):
            axes.scatter(*points[labels == person].T, s=12, marker=marker, label=str(person), alpha=0.8)
        axes.set_title(f"({letter}) {'PCA' if reducer is PCA else 'PCA II'}, {name}")
    figure.legend(*axes.get_legend_handles_labels(), title="person", loc="outside right upper", frameon=False)
    return Drawing(figure, f"TWR's Fig. 4: three people of {faces.name} on the first two components.")


def twr5(faces: Faces) -> Drawing:
    figure = canvas(7.5, 3.8, faces.caveat)
    lit, occluded = images_of(faces, 0, 10), images_of(faces, 1, 10)
    occluded[1::2] = Corruption("occlusion", 20)(occluded[1::2])
    panels = {"(a) changing light": lit, "(b) changing light, with generated occlusion": occluded}
    for axes, (title, images) in zip(figure.subplots(2), panels.items(), strict=True):
        show_rows(axes, [("original", list(grey(images))), ("TWR", list(twr(images)))], title)
    return Drawing(figure, "TWR's Fig. 5: sample faces and their whitening. The paper shows PIE in (a) and AR in (b).")


def twr6(faces: Faces) -> Drawing:
    figure = canvas(6.5, 4.4, faces.caveat)
    rows = [spread_over(np.flatnonzero(faces.subsets == subset), 7) for subset in range(1, 6)]
    show_rows(figure.subplots(), [(f"Subset {i + 1}", list(grey(faces.images[row]))) for i, row in enumerate(rows)])
    return Drawing(figure, "TWR's Fig. 6: samples of the five lighting subsets.")


def twr8(faces: Faces) -> Drawing:
    image, figure = _side_lit(faces), canvas(9, 2.5, faces.caveat)
    first, *others = figure.subplots(1, 4)
    _histogram(first, image, "(a) original")
    for axes, letter, rank in zip(others, "bcd", (rank_for(faces, m) for m in (10, 20, 30)), strict=True):
        _histogram(axes, twr(image, rank), f"({letter}) m = {rank}")
        axes.sharex(others[0])
    return Drawing(figure, "TWR's Fig. 8: the pixel values of one face for several ranks m, in bars 0.05 wide.")


def law1(faces: Faces) -> Drawing:
    image, figure = faces.images[0], canvas(9, 2.7, faces.caveat)
    h, w = (max(2, side // 4) for side in image.shape)
    kinds = {
        "(a) square": ((h, w), None),
        "(b) square, overlapping": ((h, w), (max(1, 3 * h // 4), max(1, 3 * w // 4))),
        "(c) oblong": ((h // 2, w), None),
        "(d) oblong, overlapping": ((h // 2, w), (max(1, 3 * h // 8), max(1, 3 * w // 4))),
    }
    for axes, (title, (patch, stride)) in zip(figure.subplots(1, 4), kinds.items(), strict=True):
        show_rows(axes, [("", [grey(image)])], title)
        grid = PatchGrid(image.shape, patch, stride)
        for i, j in np.ndindex(len(grid.rows), len(grid.columns)):
            corner, colour = (grid.columns[j] - 0.5, grid.rows[i] - 0.5), ("#ee7733", "#0077bb")[(i + j) % 2]
            axes.add_patch(Rectangle(corner, patch[1], patch[0], facecolor=(colour, 0.15), edgecolor=colour, lw=0.9))
    return Drawing(figure, "LAW's Fig. 1: square and oblong patches, without and with overlap.")


def law_table1(faces: Faces) -> Drawing:
    image = _side_lit(faces)
    patches = candidate_patches(image.shape)
    heights, widths = (sorted(set(sides)) for sides in zip(*patches, strict=True))
    blank, figure = np.full(image.shape, 255, np.uint8), canvas(6, 6.2, faces.caveat)
    rows = [[law(image, (p, q)) if (p, q) in patches else blank for q in widths] for p in heights]
    rows[-1][-1] = grey(image)
    axes = figure.subplots()
    show_rows(axes, [(f"p = {p}", row) for p, row in zip(heights, rows, strict=True)])
    axes.set_xticks((np.arange(len(widths)) + 0.5) * axes.get_xlim()[1] / len(widths), [f"q = {q}" for q in widths])
    axes.tick_params(labeltop=True, labelbottom=False)
    return Drawing(figure, "LAW's Table 1: one face (bottom right) whitened with each patch of p rows and q columns.")
