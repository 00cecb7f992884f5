"""Whitening as differentiable PyTorch layers. Tensors (n, channels, h, w) in, the same out."""

try:
    import torch  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "whitening.torch needs PyTorch, which is the extra twr-law[torch]: in a clone, run pip install '.[torch]'",
        name=error.name,
    ) from error

from .layers import LAW, TWR, DenseWhitening
from .learned import LearnedWhitening

__all__ = ["LAW", "TWR", "DenseWhitening", "LearnedWhitening"]
