"""The harness: config -> experiment -> predictions -> metrics -> reports."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from .api import load_dataset as load_dataset
    from .api import run_experiment as run_experiment
    from .data.faces import Faces as Faces
    from .data.files import load_faces as load_faces
    from .metrics.paired import compare as compare
    from .protocols import ClusteringDraws as ClusteringDraws
    from .protocols import CorruptedSplits as CorruptedSplits
    from .protocols import Corruption as Corruption
    from .protocols import GivenSplit as GivenSplit
    from .protocols import LightingSubsets as LightingSubsets
    from .protocols import OpenSetSplits as OpenSetSplits
    from .protocols import RandomSplits as RandomSplits
    from .runs.csv_files import read_results as read_results
    from .runs.folder import read_run as read_run

_HOMES = {
    "api": ("load_dataset", "run_experiment"),
    "data.faces": ("Faces",),
    "data.files": ("load_faces",),
    "runs.folder": ("read_run",),
    "runs.csv_files": ("read_results",),
    "protocols": (
        "ClusteringDraws",
        "CorruptedSplits",
        "Corruption",
        "GivenSplit",
        "LightingSubsets",
        "OpenSetSplits",
        "RandomSplits",
    ),
    "metrics.paired": ("compare",),
}
__all__ = [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> Any:
    """Import on first use, so that --help waits for none of it."""
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f".{module}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
