"""From the rows that ran to a table's record: their names, marks, notes and published values, and their fits."""

import math
from collections.abc import Mapping, Sequence
from itertools import permutations
from typing import Any

from ..metrics.verdicts import OTHER_DATA, published_cells
from ..runs.predictions import Fit
from ..runs.records import RowRecord, TableRecord
from .execution import RowResult
from .options import STEPS, Spec
from .tables import Row, Table

_DIMENSION_NOTE = (
    "As in the papers, the dimension of {} was chosen by test accuracy on unprocessed faces and reused after each "
    "preprocessor. The fixed-dimension figures take no such look."
)
_PUBLISHED_NOTE = "Published values are for the papers' own settings and dimensions, which table=1 to table=6 use."
_SHOWN_ELSEWHERE = (
    "protocol.k",
    "protocol.levels",
    "protocol.test",
    "dataset.people",
    "dataset.q",
    "protocol.n_splits",
)


def label_of(spec: Spec) -> str:
    """How an option is printed."""
    return spec["name"] if spec.get("label") is None else str(spec["label"])


def _family(row: Row) -> str:
    """The name as the papers print it, whatever the settings: TWR+PCA II."""
    prep, reducer, classifier = (label_of(getattr(row, step)) for step in STEPS)
    return "+".join(filter(None, [prep, reducer, "" if reducer and row.classifier.get("implied") else classifier]))


def _with(name: str, *details: str) -> str:
    return f"{name} ({', '.join(filter(None, details))})" if any(details) else name


def _swept(rows: Sequence[Row]) -> dict[Row, Spec]:
    """Each row's settings that another row, with the same option, has at another value."""
    values: dict[tuple, set[str]] = {}
    for row in rows:
        for key, (option, value) in row.settings.items():
            values.setdefault((key, option), set()).add(repr(value))
    return {
        row: {key: value for key, (option, value) in row.settings.items() if len(values[key, option]) > 1}
        for row in rows
    }


def _names(row: Row, swept: Spec) -> tuple[str, list[str]]:
    """The dataset's name, and the details that follow the method's."""
    hidden = (*_SHOWN_ELSEWHERE, *["protocol.q"] * ("kind" not in row.protocol))
    details: dict[bool, list[str]] = {True: [], False: [row.variant]}
    details[False] += [f"{key.partition('.')[2]} by CV" for key in row.tune]
    for key, value in swept.items():
        if key not in hidden and not key.endswith(".label"):
            details[key.startswith("dataset.")].append(f"{key.split('.', 1)[-1]}={value}")
    people = row.dataset.get("people", "all")
    return _with(row.dataset["name"], "" if people == "all" else f"{people} half", *details[True]), details[False]


def _marks(row: Row, mark: str) -> list[Any]:
    return [value for step in STEPS if (value := getattr(row, step).get(mark))]


def record_table(table: Table, results: Mapping[Row, RowResult]) -> tuple[TableRecord, list[Fit], list[Row]]:
    """The record, its fits, and the first row that asked for each of its rows. What was asked for twice counts once."""
    about, swept = table.about, _swept(table.rows)
    record = TableRecord(table.name, about["title"], about.get("section", ""), about.get("transposed", False))
    record.figure = about.get("figure", "")
    places: dict[tuple[str, str], int] = {}
    rows: list[Row] = []
    splits: dict[tuple[int, str], list[int]] = {}
    fits: list[Fit] = []
    for row in table.rows:
        result, (dataset, details) = results[row], _names(row, swept[row])
        drawn: dict[str, list[int]] = {}
        for split, _ in result.outcome.predictions:
            drawn.setdefault(split.column, []).append(split.identity)
        options = "+".join(getattr(row, step)["name"] for step in STEPS)
        for distinction in ("", options, *(f"no. {number}" for number in range(2, len(table.rows) + 1))):
            place = places.setdefault((dataset, method := _with(_family(row), *details, distinction)), len(rows))
            if place == len(rows):
                rows.append(row)
                record.rows.append(_row_record(dataset, method, row, result, about, swept[row]))
            same_splits = all(splits.get((place, column), ids) == ids for column, ids in drawn.items())
            if results[rows[place]].identity == result.identity and same_splits:
                break
        stored = record.rows[place]
        stored.columns = list(dict.fromkeys([*stored.columns, *result.columns]))
        stored.error = stored.error or result.outcome.error
        stored.published |= _published(method, row, result.columns, about)
        for fixed_dim, made in enumerate((result.outcome.predictions, result.outcome.with_fixed_dim)):
            fits += [
                Fit(place, split.column, split.repeat, split.identity, bool(fixed_dim), result.people, split.test, one)
                for split, one in made
                if result.people and (place, split.column) not in splits
            ]
        splits |= {(place, column): ids for column, ids in drawn.items()}

    pairs = list(zip(rows, record.rows, strict=True))
    record.notes = _notes(about, pairs, results, history=True)
    if not record.section and any(row.published for row in record.rows):
        record.notes.append(_PUBLISHED_NOTE)
    for dataset in dict.fromkeys(stored.dataset for stored in record.rows):
        own = [(row, stored) for row, stored in pairs if stored.dataset == dataset]
        record.paper_notes[dataset] = _notes(
            about, own, results, history=(seen := own[0][0].dataset.get("seen", False))
        )
        record.unseen += [dataset] * (not seen)
    if "fisher" in about:
        record.ratios = [
            (
                stored.dataset,
                patch,
                ratio,
                ratio == max(results[row].ratios.values()),
                about["fisher"]["frgc"].get(patch),
            )
            for row, stored in pairs
            for patch, ratio in results[row].ratios.items()
        ]
    if "compare_with" in about:
        by_method = {stored.method: row for row, stored in pairs}
        record.pairs = [(a, b) for a, b in permutations(by_method, 2) if _is_tested(by_method[a], by_method[b], about)]
    if "dimensions" in about:
        tried = [
            (stored.dataset, row.dataset.get("resize"), row.reducer["name"], column, dim, mean)
            for row, stored in pairs
            for column, curve in results[row].outcome.candidates.items()
            for dim, mean in curve.items()
        ]
        record.dimensions = list(dict.fromkeys(tried))
    return record, fits, rows


def _row_record(dataset: str, method: str, row: Row, result: RowResult, about: Spec, swept: Spec) -> RowRecord:
    judged = ""
    if about.get("published"):
        on_papers_data = row.papers_images and result.is_papers
        judged = OTHER_DATA if not on_papers_data else "repeats" if "repeats" in row.protocol else "one split"
    steps = [getattr(row, step)["name"] for step in STEPS]
    calibrated, tuned = bool(_marks(row, "calibrated")), bool(_marks(row, "tuned"))
    return RowRecord(
        dataset,
        method,
        steps,
        [],
        label_of(row.prep),
        calibrated,
        tuned,
        {},
        judged,
        result.caveat,
        "",
        row.all_metrics,
        swept,
    )


def _published(method: str, row: Row, columns: list[str], about: Spec) -> dict[str, Any]:
    tables = [about["published"]] if about.get("published") else []
    if not tables and not about.get("section") and row.papers_images:
        tables = row.dataset.get("published", [])
    name = method if about.get("section") == "papers" else _family(row)  # elsewhere, variants stand beside the original
    found = {column: cell for n in tables for column in columns if (cell := published_cells().get((n, name, column)))}
    return {column: [None if math.isnan(value) else value for value in cell] for column, cell in found.items()}


def _notes(
    about: Spec, rows: list[tuple[Row, RowRecord]], results: Mapping[Row, RowResult], history: bool
) -> list[str]:
    """`history` is how defaults and tables were chosen, which bears only on the faces that they were chosen on."""
    notes = [*(about.get("notes", ()) if history or not about.get("section") else ()), *(s.caveat for _, s in rows)]
    if chosen := list(
        dict.fromkeys(label_of(row.reducer) for row, _ in rows if row.dimensions and results[row].people)
    ):
        notes.append(_DIMENSION_NOTE.format(", ".join(chosen)))
    for row, stored in rows:
        for note in _marks(row, "note") + _marks(row, "history") * history:
            notes += [note[column] for column in stored.columns if column in note] if isinstance(note, dict) else [note]
    if any(row.tune for row, _ in rows):
        notes.append("Settings marked CV were chosen inside each split, by cross-validation on its training images.")
    notes += [f"Not run: {stored.error}" for row, stored in rows if results[row].excused and about.get("section")]
    return list(dict.fromkeys(str(note) for note in notes if note))


def _is_tested(row: Row, against: Row, about: Spec) -> bool:
    """A row meets the reference classifiers, and preps before its own last steps; an added row its neighbours."""
    same_head = all(getattr(row, step)["name"] == getattr(against, step)["name"] for step in STEPS[1:])
    if against.classifier["name"] in about["compare_with"] and not (against.variant or against.added):
        return True
    if row.added or against.added:
        return row.added and (same_head or row.prep["name"] == against.prep["name"])
    return same_head and against.prep["name"] in about["compare_with"]
