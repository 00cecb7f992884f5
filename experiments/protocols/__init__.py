"""The protocols, which turn faces into splits."""

from .corruption import Corruption
from .given import GivenOrRandom, GivenSplit
from .outside import CrossValidation
from .split import Protocol, Split
from .splitters import ClusteringDraws, CorruptedSplits, LightingSubsets, OpenSetSplits, RandomSplits

__all__ = [
    "ClusteringDraws",
    "CorruptedSplits",
    "Corruption",
    "CrossValidation",
    "GivenOrRandom",
    "GivenSplit",
    "LightingSubsets",
    "OpenSetSplits",
    "Protocol",
    "RandomSplits",
    "Split",
]
