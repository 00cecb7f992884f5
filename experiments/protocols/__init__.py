"""The protocols, which turn faces into splits."""

from .corruption import Corruption
from .given import GivenOrRandom, GivenSplit
from .split import Protocol, Split
from .splitters import ClusteringDraws, CorruptedSplits, LightingSubsets, RandomSplits

__all__ = [
    "ClusteringDraws",
    "CorruptedSplits",
    "Corruption",
    "GivenOrRandom",
    "GivenSplit",
    "LightingSubsets",
    "Protocol",
    "RandomSplits",
    "Split",
]
