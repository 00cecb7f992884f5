"""Per-image whitening: TWR, LAW and their successors. Arrays in, arrays out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .dense import dense_whitening
from .reconstruction import block_twr, law, twr

if TYPE_CHECKING:
    from .auto import AutoWhitening
    from .base import ImageTransformer
    from .estimators import LAW, TWR, BlockTWR, DenseWhitening
    from .fisher import FisherLAW, candidate_patches, fisher_ratio
    from .robust.matcher import RobustMatcher

__all__ = [
    "LAW",
    "TWR",
    "AutoWhitening",
    "BlockTWR",
    "DenseWhitening",
    "FisherLAW",
    "ImageTransformer",
    "RobustMatcher",
    "block_twr",
    "candidate_patches",
    "dense_whitening",
    "fisher_ratio",
    "law",
    "twr",
]


def __getattr__(name: str) -> Any:
    """Import scikit-learn, which is slow, only for those who ask for an estimator."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    modules = (
        import_module(f".{module}", __name__) for module in ("base", "estimators", "fisher", "auto", "robust.matcher")
    )
    return next(getattr(module, name) for module in modules if hasattr(module, name))
