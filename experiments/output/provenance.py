"""What a run must record for someone else to repeat it."""

import platform
import shlex
import sys
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from .. import __version__
from ..data.faces import Faces
from ..running.fingerprint import ALL_SOURCE, own_source
from ..tables.layout import METHOD_GROUPS, Table

_IMPORTED = {"numpy": "numpy", "scipy": "scipy", "scikit-learn": "sklearn", "pandas": "pandas", "joblib": "joblib"}
_IMPORTED |= {"hydra-core": "hydra", "pillow": "PIL", "matplotlib": "matplotlib"}


def describe_run(
    words: Sequence[str], configs: list[dict], tables: Sequence[Table], datasets: Sequence[Faces]
) -> dict[str, Any]:
    """The command, the resolved settings, the data's digests and the versions."""
    settings: dict[str, list] = {group: [] for group in ("dataset", "protocol", *METHOD_GROUPS)}
    for row in (row for table in tables for row in table.rows):
        for group, used in settings.items():
            if getattr(row, group) not in used:
                used.append(getattr(row, group))
    versions = {name: sys.modules[module].__version__ for name, module in _IMPORTED.items() if module in sys.modules}
    return {
        "command": shlex.join(["twr-law", *words]),
        "date": f"{datetime.now(UTC):%Y-%m-%d}",
        "seeds": sorted({config["seed"] for config in configs}),
        "versions": {"twr-law": __version__, "python": platform.python_version(), **versions},
        "source_sha256": own_source(*ALL_SOURCE, versions=False),
        "platform": f"{platform.system()} {platform.machine()}",
        "datasets": [
            {
                "summary": faces.summary(),
                "sha256": faces.digest,
                "skipped": faces.skipped,
                "duplicates": faces.dropped_copies or faces.duplicates,
            }
            for faces in datasets
        ],
        "settings": settings,
    }
