"""What NMR needs of the singular values of many tall matrices (n, r, c), from their Gram matrices."""

import numpy as np

from whitening.core import Array


def nuclear_norms(matrices: Array) -> Array:
    """The sum of each matrix's singular values."""
    return np.sqrt(np.maximum(np.linalg.eigvalsh(matrices.mT @ matrices), 0)).sum(axis=1)


def right_vectors(matrices: Array) -> Array:
    """Each matrix's right singular vectors, as columns."""
    exact = matrices.astype(np.float64, copy=False)
    return np.linalg.eigh(exact.mT @ exact).eigenvectors.astype(matrices.dtype, copy=False)


def clip_singular_values(matrices: Array, bases: Array, slack: float = np.inf) -> Array:
    """Lower each singular value above one to one. What is taken away is the singular value thresholding.

    That is A f(A'A) with f(x) = 1 / sqrt(max(x, 1)). `bases` are the `right_vectors` of nearby matrices, in which A'A
    is nearly diagonal, and f's divided differences account for the rest to first order (Daleckii and Krein). A basis
    for which that rest has a sum of squares over `slack` is first renewed, in place.
    """
    turned, values, rest = _in_basis(matrices, bases)
    if (stale := np.einsum("nij,nij->n", rest, rest) > slack).any():
        bases[stale] = right_vectors(matrices[stale])
        turned[stale], values[stale], rest[stale] = _in_basis(matrices[stale], bases[stale])
    above, below = np.maximum(values, 1), np.minimum(values, 1)
    rise, flat = (np.abs(part[:, :, None] - part[:, None, :]) for part in (above, below))
    roots = np.sqrt(above)
    rest *= rise / ((rise + flat + 1e-20) * (-roots[:, :, None] - roots[:, None, :]))
    np.einsum("nii->ni", rest)[:] = 1 / roots
    return turned @ (rest @ bases.mT)


def _in_basis(matrices: Array, bases: Array) -> tuple[Array, Array, Array]:
    """A V, the diagonal of its Gram matrix, and the rest of that as it is once each column is clipped."""
    turned = matrices @ bases
    gram = turned.mT @ turned
    diagonal = np.einsum("nii->ni", gram)
    values, diagonal[:] = diagonal.copy(), 0
    gains = 1 / np.sqrt(np.maximum(values, 1))
    gram *= gains[:, :, None] * gains[:, None, :]
    return turned, values, gram
