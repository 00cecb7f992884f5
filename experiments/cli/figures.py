"""What the papers' figures and LAW's Table 2 need beyond a table's rows: their faces, and Fig. 7's experiment."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from joblib import Memory

from ..data.faces import Faces
from ..errors import MissingDataError, describe
from ..running.identity import own_source
from .building import Builder
from .job import Job
from .options import Spec, changed, resolved
from .tables import Row, Table, figure_names

_RANKS_OF_32 = (*range(2, 24, 2), *range(24, 33))


def _named(job: Job, name: str) -> Spec:
    return resolved("dataset", job.options.get("dataset", name), job.config)


def _dataset(job: Job, builder: Builder, papers: str | None = None) -> Spec:
    """The user's dataset. Without one, the paper's for a figure that shows no face, and else generated faces."""
    if job.chosen("dataset"):
        return job.value("dataset")
    changes = job.changes("dataset") if job.mode == "figure" else {}
    if papers and not changes:
        with suppress(MissingDataError):
            builder.faces(_named(job, papers))
            return _named(job, papers)
    return changed(_named(job, "synthetic"), "dataset", changes)


def figure_tables(job: Job, builder: Builder) -> list[Table]:
    """TWR's Fig. 7 is accuracy against the rank, which is a table like any other."""
    if "twr7" not in figure_names(job):
        return []
    job.options.load([("protocol", "splits"), ("prep", "twr"), ("reducer", "pca"), ("classifier", "centroid")])
    head = job.options.get("reducer", "pca"), job.options.get("classifier", "centroid")
    yaleb, pie = (_dataset(job, builder, name) for name in ("yaleb", "pie"))
    rows = []
    for dataset, q in [(yaleb, 2)] + [(pie, 1)] * (pie != yaleb):
        protocol = job.options.get("protocol", {"use": "splits", "q": q, "seed": job.settings["seed"]})
        side = min(builder.faces(dataset).images.shape[1:])
        for rank in sorted({max(1, round(rank / 32 * side)) for rank in _RANKS_OF_32}):
            prep = job.options.get("prep", {"use": "twr", "rank": rank})
            rows.append(Row(dataset, protocol, prep, *head, settings={"prep.rank": ("twr", rank)}))
    about = {"title": "TWR's Fig. 7", "section": "papers", "figure": "twr7", "compare_with": []}
    return [Table("figure_twr7", about, rows)]


def draw_figures(job: Job, builder: Builder, cache: Path | None) -> dict[str, Any]:
    """For each figure that is drawn from faces: its caption and files, or why it failed."""
    figures: dict[str, Any] = {}
    for name in (name for name in figure_names(job) if name != "twr7"):
        try:
            faces = builder.faces(_dataset(job, builder, "yaleb" if name == "twr4" else None))
            if name == "twr6" and faces.subsets is None:
                faces = builder.faces(_named(job, "synthetic"))
            figures[name] = _remembered(_portrait, faces, name, cache)
        except ValueError as error:
            figures[name] = describe(error)
    return figures


def fisher_ratios(faces: Faces, settings: Spec, cache: Path | None) -> dict[str, float]:
    """The Fisher ratio of a whole dataset after LAW with each patch size."""
    return _remembered(_ratios, faces, settings["rank"], cache)


def _remembered(function: Callable, faces: Faces, argument: Any, cache: Path | None) -> Any:
    try:
        function = Memory(cache, verbose=0).cache(function, ignore=["faces"])
    except OSError:  # the cache folder cannot be written
        return function(faces, argument, None)
    return function(faces, argument, (faces.digest, faces.name, faces.caveat, faces.labels, own_source()))


def _portrait(faces: Faces, name: str, key: object) -> tuple[str, dict[str, bytes]]:
    from ..reporting.figures import drawing, portraits  # matplotlib is slow to import

    return drawing.render(getattr(portraits, name), faces)


def _ratios(faces: Faces, rank: float, key: object) -> dict[str, float]:
    from whitening import FisherLAW

    return {f"{p}x{q}": ratio for (p, q), ratio in FisherLAW(rank=rank).fit(faces.images, faces.codes).ratios_.items()}
