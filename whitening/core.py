"""The numerical core under every method: set a matrix's leading singular values to one."""

import numpy as np
from numpy.typing import NDArray

from .arrays import Values, namespace

Array = NDArray[np.floating]

_EPS = float(np.finfo(np.float64).eps)

# The Gram route's error in an entry stays under eps * (largest eigenvalue / gap at the cut) / side. A matrix whose
# gap, times its side, is a smaller share of the largest eigenvalue than this takes the SVD.
_SMALLEST_GAP = 1e-7


def whiten(matrices: Array, rank: int, axis: int | None = -2, power: float = 1.0, noise: float = 0.0) -> Array:
    """Centre each matrix and return U V' over its leading singular directions (TWR, Eq. 13).

    Parameters
    ----------
    matrices : finite float64 array of shape (..., r, c)
    rank : the most directions to keep. Those beyond a matrix's numerical rank are dropped.
    axis : -2 subtracts the mean row, -1 each row's own mean, None nothing.
    power : singular values become (s / s_max) ** (1 - power), so 1 whitens fully.
    noise : the relative rounding error that the entries had before they became float64.

    Returns
    -------
    float64 array of shape (..., r, c)
    """
    shape = matrices.shape
    if (rank := min(rank, most_directions(shape, axis))) == 0:
        return np.zeros(shape)
    return decompose(matrices.reshape(-1, *shape[-2:]), rank, axis, power, noise)[0].reshape(shape)


def most_directions(shape: tuple[int, ...], axis: int | None) -> int:
    """The highest rank that a matrix can have once it is centred along `axis`."""
    return min(shape[-2] - (axis == -2), shape[-1] - (axis == -1))


def centre(stack: Values, axis: int | None) -> Values:
    """Subtract the mean along `axis`, if there is one."""
    return stack if axis is None else stack - stack.sum(axis=axis, keepdims=True) / stack.shape[axis]


def spectral_function(squares: Values, power: float, gains: Values | None) -> Values:
    """What the kept singular values become, from their squares (n, rank) in rising order."""
    values = 1.0 if power == 1 else (squares / squares[:, -1:]) ** ((1 - power) / 2)
    return values if gains is None else values * gains


def decompose(
    stack: Values, rank: int, axis: int | None, power: float, noise: float, gains: Values | None = None
) -> tuple[Values, Values, Values, Values, Values]:
    """`whiten` on a stack (n, r, c), with what its gradient needs. Below, k = min(r, c).

    `gains` (rank,) multiply the new singular values, the least first.

    Returns
    -------
    white : (n, r, c)
    squares : (n, k), the squared singular values of the centred matrices times `scale`, in rising order
    vectors : (n, k, k), with the singular vectors of the shorter side as columns
    floor : (n,), the square up to which a direction is only rounding error
    scale : 1, or (n, 1, 1)
    """
    xp, scale = namespace(stack), 1.0
    energy = xp.einsum("nij,nij->n", stack, stack)
    if not 1e-200 < energy.min() <= energy.max() < 1e200:
        # Squares would leave float64's range. A power of two rescales without rounding.
        largest = xp.amax(abs(stack), axis=(1, 2), keepdims=True)
        scale = xp.ldexp(xp.ones_like(largest), -xp.frexp(largest)[1].clip(min=-1022))
        stack = stack * scale
        energy = xp.einsum("nij,nij->n", stack, stack)
    # Centring a flat image leaves only rounding error, so rank is judged against the matrix before centring.
    floor = energy * (noise + max(stack.shape[1:]) * _EPS) ** 2
    stack = centre(stack, axis)

    white, squares, vectors, trusted = _by_gram(stack, rank, floor, power, gains)
    if not trusted.all():
        again = ~trusted
        white[again], squares[again], vectors[again] = _by_svd(stack[again], rank, floor[again], power, gains)
    return white, squares, vectors, floor, scale


def _by_gram(stack: Values, rank: int, floor: Values, power: float, gains: Values | None) -> tuple[Values, ...]:
    """Eqs. 2-4 and 10: quicker than the SVD, but it squares the condition number. Also says where that is harmless."""
    xp, tall = namespace(stack), stack.shape[1] >= stack.shape[2]
    squares, vectors = xp.linalg.eigh(stack.mT @ stack if tall else stack @ stack.mT)
    side = squares.shape[1]
    largest, last = squares[:, -1], squares[:, -rank]
    gap = last - squares[:, -rank - 1] if rank < side else last
    trusted = (gap > largest * (_SMALLEST_GAP / side)) & (last > floor)

    kept = xp.where(trusted[:, None], squares[:, -rank:], 1.0)
    factors = spectral_function(kept, power, gains) / xp.sqrt(kept)
    basis = vectors[:, :, -rank:]
    filters = (basis * factors[:, None, :]) @ basis.mT
    return (stack @ filters if tall else filters @ stack), squares, vectors, trusted


def _by_svd(stack: Values, rank: int, floor: Values, power: float, gains: Values | None) -> tuple[Values, ...]:
    """Algorithm 1 as printed, less the directions that are only rounding error."""
    xp, tall = namespace(stack), stack.shape[1] >= stack.shape[2]
    try:
        u, s, vt = xp.linalg.svd(stack, full_matrices=False)
    except np.linalg.LinAlgError:  # LAPACK's divide and conquer fails on a rare matrix; its QR iteration does not
        from scipy.linalg import svd

        u, s, vt = map(np.stack, zip(*(svd(one, False, lapack_driver="gesvd") for one in stack), strict=True))
    squares = xp.flip(s * s, (1,))
    real = squares[:, -rank:] > floor[:, None]
    values = real * spectral_function(xp.where(real, squares[:, -rank:], 1.0), power, gains)
    white = (u[:, :, :rank] * xp.flip(values, (1,))[:, None, :]) @ vt[:, :rank]
    return white, squares, xp.flip(vt.mT if tall else u, (2,))
