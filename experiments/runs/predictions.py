"""A table's predictions, and their file: a .npz archive of an index and a few long arrays."""

import io
import json
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..data.labels import codes_of
from ..experiment import MATCH, Matches, Prediction
from .records import TableRecord

COLUMNS = (
    "table",
    "dataset",
    "method",
    "column",
    "repeat",
    "image",
    "source",
    "person",
    "predicted",
    "runner_up",
    "run",
)


@dataclass(eq=False)
class People:
    """Who is in each image of a dataset, and where it came from."""

    labels: np.ndarray
    sources: list[str]

    def __post_init__(self) -> None:
        self.codes = codes_of(self.labels)
        self.names = self.labels[np.unique(self.codes, return_index=True)[1]]  #: by code


class Fit(NamedTuple):
    """One row's prediction for one split."""

    row: int
    column: str
    repeat: int
    split: int  #: `Split.identity`
    fixed_dim: bool  #: whether this is the second fit of a row under the papers' rule for dimensions
    people: People
    probes: np.ndarray  #: the images that were tested
    prediction: Prediction


def _scalars(prediction: Prediction) -> tuple:
    return prediction.matches and prediction.matches[1:], *prediction[3:]


def pack(fits: list[Fit]) -> bytes:
    """`answers` has 0 for a right prediction, otherwise 2 * (predicted + 2) + runner_up, and so compresses well."""
    datasets = {people: number for number, people in enumerate(dict.fromkeys(fit.people for fit in fits))}
    splits = {fit.split: fit.probes for fit in fits}
    dtype, answers = np.min_scalar_type(2 * max(len(people.names) for people in datasets) + 3), []
    for fit in fits:
        predicted, runner_up = fit.prediction[:2]
        wrong = predicted != fit.people.codes[fit.probes]
        answers.append((wrong * (2 * (predicted.astype(dtype) + 2) + runner_up)).ravel())
    index = {
        "datasets": [(people.labels.tolist(), people.sources) for people in datasets],
        "splits": [(split, len(probes)) for split, probes in splits.items()],
        "fits": [(*fit[:5], datasets[fit.people], len(fit.prediction[0]), *_scalars(fit.prediction)) for fit in fits],
    }
    arrays: dict[str, np.ndarray] = {
        "index": np.frombuffer(json.dumps(index).encode(), np.uint8),
        "probe_steps": np.diff(np.concatenate(list(splits.values())), prepend=0).astype(np.int32),
        "answers": np.concatenate(answers),
        "matches": np.concatenate([np.empty(0, MATCH), *(m.probes for fit in fits if (m := fit.prediction.matches))]),
    }
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, array in arrays.items():  # as numpy.savez_compressed does, but several times faster
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.lib.format.write_array(file, array)
    return buffer.getvalue()


def unpack(path: Path) -> list[Fit]:
    """What `pack` was given."""
    with np.load(path) as file:
        index, probes, answers = json.loads(file["index"].tobytes()), file["probe_steps"].cumsum(), file["answers"]
        matches = file["matches"]
    datasets = [People(np.array(labels), sources) for labels, sources in index["datasets"]]
    identities, sizes = zip(*index["splits"], strict=True)
    splits = dict(zip(identities, np.split(probes, np.cumsum(sizes)[:-1]), strict=True))
    fits, start = [], 0
    for row, column, repeat, split, fixed_dim, dataset, runs, gallery, *rest in index["fits"]:
        people, tested = datasets[dataset], splits[split]
        answer = answers[start : (start := start + runs * len(tested))].reshape(runs, -1)
        predicted = np.where(answer, answer.astype(int) // 2 - 2, people.codes[tested])
        own = None
        if gallery:
            own, matches = Matches(matches[: len(tested)], *gallery), matches[len(tested) :]
        prediction = Prediction(predicted.astype(np.min_scalar_type(-len(people.names))), answer % 2 == 1, own, *rest)
        fits.append(Fit(row, column, repeat, split, fixed_dim, people, tested, prediction))
    return fits


def as_frame(table: TableRecord, fits: list[Fit]) -> pd.DataFrame:
    """One line for each probe of each split, and for each run of k-means."""
    fits = [fit for fit in fits if not fit.fixed_dim]
    sizes = [fit.prediction.predicted.size for fit in fits]
    about = [(table.name, table.rows[fit.row].dataset, table.rows[fit.row].method, *fit[1:3]) for fit in fits]
    frame = pd.DataFrame(about, columns=COLUMNS[:5]).take(np.repeat(np.arange(len(fits)), sizes))
    sources = {people: np.array(people.sources, object) for people in {fit.people for fit in fits}}

    def lines(fit: Fit) -> tuple:
        (predicted, runner_up), people = fit.prediction[:2], fit.people
        images, named = np.tile(fit.probes, len(predicted)), people.names[predicted.ravel()]
        if (predicted < 0).any():
            named = np.where(predicted.ravel() < 0, np.array(None), named)
        runs = np.repeat(np.arange(len(predicted)), len(fit.probes))
        return images, sources[people][images], people.labels[images], named, runner_up.ravel(), runs

    for name, parts in zip(COLUMNS[5:], zip(*map(lines, fits), strict=True), strict=False):
        mixed = len({part.dtype.kind for part in parts}) > 1  # one dataset numbers its people and another names them
        frame[name] = np.concatenate(parts, dtype=object if mixed else None)
    return frame.reset_index(drop=True)
