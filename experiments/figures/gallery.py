"""Choosing each figure's data, and drawing it unless the cache has it."""

import base64
from collections.abc import Callable
from functools import cached_property
from importlib import import_module
from typing import Any

from baselines import PCA, NearestCentroid
from whitening import TWR

from ..building import Builder
from ..data.faces import Faces
from ..errors import InputError, MissingDataError
from ..options import Catalogue, Spec, interpolate
from ..output.folder import RunFolder
from ..output.report import judged_cells
from ..protocols import RandomSplits
from ..protocols.corruption import KINDS
from ..running.fingerprint import ALL_SOURCE, digest, own_source
from ..running.runner import Runner
from ..running.tasks import Job

_RANKS_OF_32 = (*range(2, 24, 2), *range(24, 33))


class Gallery:
    """Draws figures into a run folder. Faces are generated unless the user chose a `dataset`."""

    def __init__(self, folder: RunFolder, runner: Runner, builder: Builder, config: Spec, dataset: Spec | None) -> None:
        self.folder, self.runner, self.builder, self.config, self.dataset = folder, runner, builder, config, dataset
        self.made: list[str] = []

    def paper_figure(self, name: str) -> None:
        """One of the papers' figures."""
        if name == "twr7":
            sets = list({self._measured("pie"): 1, self._measured("yaleb"): 2}.items())[::-1]
            inputs = [(faces.name, faces.digest, q) for faces, q in sets]
            self._draw(name, "papers", "measurements.twr7", inputs, lambda: [self._rank_curve(*pair) for pair in sets])
            return
        faces = self._measured("yaleb") if name == "twr4" else self._portraits
        if name == "twr6" and faces.subsets is None:
            faces = self._named("synthetic")
        function = f"{'measurements' if name == 'twr4' else 'portraits'}.{name}"
        self._draw(name, "papers", function, (faces.name, faces.digest), lambda: faces)

    def plots(self, tables: list[str]) -> None:
        """The figures that these tables call for."""
        about = self.folder.manifest["tables"]
        judged = judged_cells(self.folder)
        if any(about[name]["section"] == "papers" for name in tables) and len(judged) and judged["mean"].notna().any():
            self._draw("agreement", "verdicts", "plots.agreement", judged.to_csv(), lambda: judged)
        for name in (name for name in tables if not about[name]["fisher"]):
            cells = self.folder.cells(name).dropna(subset="mean")
            for kind in KINDS:
                if len(part := cells[cells["column"].str.startswith(f"{kind}=")]):
                    stem = name if name.endswith(kind) else f"{name}_{kind}"
                    self._draw(stem, about[name]["section"], "plots.corruption_curves", part.to_csv(), part.copy)

    @cached_property
    def _portraits(self) -> Faces:
        return self.builder.faces(self.dataset) if self.dataset else self._named("synthetic")

    def _named(self, name: str) -> Faces:
        return self.builder.faces(interpolate(Catalogue().option("dataset", name), download=self.config["download"]))

    def _measured(self, name: str) -> Faces:
        """A figure without faces in it uses the paper's database where that can be had."""
        try:
            return self._portraits if self.dataset else self._named(name)
        except MissingDataError:
            return self._portraits

    def _rank_curve(self, faces: Faces, q: int) -> tuple[Faces, int, dict[int, list[float]]]:
        ranks = sorted({max(1, round(rank / 32 * min(faces.images.shape[1:]))) for rank in _RANKS_OF_32})
        splits = RandomSplits(q, seed=self.config["seed"])
        outcomes = self.runner.run([Job(faces, splits, TWR(rank), PCA(), NearestCentroid()) for rank in ranks])
        for outcome in outcomes:
            if outcome.error:
                raise InputError(outcome.error)
        return faces, q, {m: [score.accuracy for _, score in o.scores] for m, o in zip(ranks, outcomes, strict=True)}

    def _draw(self, name: str, section: str, function: str, inputs: object, argument: Callable[[], Any]) -> None:
        def render() -> dict[str, str]:
            from matplotlib import style  # only now, since a cached figure needs none of matplotlib

            from .drawing import STYLE

            module, _, attribute = function.partition(".")
            with style.context(["default", STYLE]):
                drawing = getattr(import_module(f".{module}", __package__), attribute)(argument())
                return {"caption": drawing.caption} | {
                    k: base64.b64encode(v).decode() for k, v in drawing.files().items()
                }

        stored = dict(
            self.runner.cache.remember(digest(function, own_source(*ALL_SOURCE), self.config["seed"], inputs), render)
        )
        caption = stored.pop("caption")
        self.folder.add_figure(
            name, caption, section, {ending: base64.b64decode(text) for ending, text in stored.items()}
        )
        self.made.append(f"figures/{name}")
