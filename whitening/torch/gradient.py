"""LAW with what its gradient needs, and that gradient in closed form. Both take arrays or tensors.

For a tall centred matrix A whose Gram matrix is A'A = V diag(x) V', whitening is A V diag(f) V', where f is the new
singular value over the old. Its derivative needs only the divided differences (f_i - f_j) / (x_i - x_j) (Daleckii and
Krein). They stay finite where singular values tie or vanish, which the derivatives of U and V alone do not.

Below, k is the shorter side of A, and directions are in rising order.
"""

from functools import partial

from ..arrays import Values, beside, namespace
from ..core import centre, decompose, spectral_function
from ..reconstruction import PatchWhitening

_TIE = 1e-6  # squares closer than this share of their size are one value, where f's slope replaces its differences


def forward(how: PatchWhitening, noise: float, gains: Values, images: Values) -> tuple[Values, Values, Values]:
    """Whiten images (n, h, w), with `gains` (rank,) on the new singular values.

    Also returns the old singular values (n, k), with zero for rounding error, and V (n, k, k).
    """
    xp = namespace(images)
    rows = how.grid.as_rows(xp.asarray(images, dtype=xp.float64))
    white, squares, vectors, floor, scale = decompose(rows, how.rank, how.axis, how.power, noise, gains)
    singular = xp.sqrt(squares * (squares > floor[:, None]))
    return how.grid.merge(white), (singular[:, None] / scale)[:, 0], vectors


def backward(
    how: PatchWhitening, gains: Values, upstream: Values, images: Values, singular: Values, vectors: Values
) -> tuple[Values, Values, Values]:
    """The gradients of sum(upstream * white) by the images (n, h, w), the gains (n, rank) and the power (n,).

    Matrices are multiplied in the images' precision. Whatever could cancel is in float64.
    """
    xp, (grid, rank, axis, power) = namespace(images), how
    cast = partial(xp.asarray, dtype=images.dtype)
    # Whitening ignores scale, so work where the largest singular value is one and nothing can overflow.
    unit = 1 / xp.where(singular[:, -1:] > 0, singular[:, -1:], xp.inf)
    squares = (singular * unit) ** 2
    safe = xp.where(squares > 0, squares, 1.0)
    plain = (squares > 0) * spectral_function(safe, power, None) / xp.sqrt(safe)
    factors = xp.zeros_like(plain)
    factors[:, -rank:] = plain[:, -rank:] * gains

    # `merge` divides by the cover. But for that, it and `cut` are each other's transposes.
    cover = cast(beside(images, grid.cover)) if grid.growth > 1 else None
    incoming = grid.as_rows(upstream if cover is None else upstream / cover)
    matrices = cast(centre(grid.as_rows(xp.asarray(images, dtype=xp.float64)), axis) * unit[:, None])
    tall = grid.count >= grid.area
    left = (matrices if tall else matrices.mT) @ vectors
    pulled = (incoming if tall else incoming.mT) @ vectors
    coupling = left.mT @ pulled
    by_factor = xp.linalg.diagonal(coupling)
    shares = by_factor * factors

    inner = coupling + coupling.mT
    inner *= cast(_divided_differences(squares, factors, -power / 2 * factors / safe))
    inner[:, -1, -1] -= (1 - power) * shares.sum(axis=1)  # every new value is relative to the largest old one
    pulled *= cast(factors)[:, None]
    pulled += left @ inner
    by_images = grid.merge(centre(pulled @ vectors.mT if tall else vectors @ pulled.mT, axis))
    by_images *= cast(unit)[:, None] if cover is None else unit[:, None] * cover
    return by_images, (by_factor * plain)[:, -rank:], (shares * xp.log(safe)).sum(axis=1) / -2


def _divided_differences(x: Values, f: Values, slope: Values) -> Values:
    """(n, k) -> (n, k, k). Where two directions tie but their gains differ, whitening jumps; the jump is left out."""
    xp = namespace(x)
    run = x[:, :, None] - x[:, None]
    tied = abs(run) <= _TIE * x[:, None]
    return xp.where(tied, slope[:, None], (f[:, :, None] - f[:, None]) / (run + tied))
