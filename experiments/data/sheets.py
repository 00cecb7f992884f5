"""A CSV file or a list, as spreadsheets and Windows save it, as named columns."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from math import isqrt
from pathlib import PurePosixPath

import numpy as np

from ..errors import InputError
from .archives import Entry, natural_order
from .array_files import Variable
from .layout import Layout
from .limits import check_unpacked_size
from .listed_files import find_listed
from .pictures import without_picture_ending
from .vocabulary import names_labels, names_people

ENDINGS = (".csv", ".tsv", ".txt", ".lst", ".list")

_SEPARATORS = "\t;|, "  # in this order, since a comma may also be the decimal sign and a space part of a name
_SAMPLED_ROWS = 40
_FEWEST_PIXELS = 16
_MOST_UNNAMED_LABELS = 3
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_TEXT = np.dtypes.StringDType()


def is_sheet(name: str) -> bool:
    """Whether a file's ending is that of a CSV file or a list."""
    return PurePosixPath(name).suffix.lower() in ENDINGS


def read_sheet(entry: Entry, layout: Layout) -> dict[str, Variable]:
    """Each column by its heading, or as `column1` and so on. All columns of pixels are one variable, `pixels`."""
    variables: dict[str, Variable] = {}
    try:
        headings, cells, lines = _table(_text(entry))
        taken = [index for index, column in enumerate(cells[:_SAMPLED_ROWS].T) if _holds_files(column.tolist())]
        for index in (taken := [index for index in taken if layout.images in (None, headings[index])][:1]):
            variables[headings[index]] = find_listed(cells[:, index].tolist(), lines, entry)
        if not taken and (taken := _pixel_columns(headings, cells, lines, layout)):
            pixels = _numbers(cells[:, taken], lines)
            rows = slice(-1 if _ends_with_totals(pixels) else None)
            variables["pixels"], cells = pixels[rows], cells[rows]
    except (InputError, csv.Error) as error:
        raise InputError(f"{entry.name}: {error}") from error
    others = sorted(set(range(len(headings))) - set(taken))
    return variables | {headings[index]: _tidy(cells[:, index]) for index in others}


def _holds_files(cells: list[str]) -> bool:
    return not _NUMBER.fullmatch(cells[0]) and _kind(cells) == "file"


def _ends_with_totals(pixels: np.ndarray) -> bool:
    """Whether the last row is a spreadsheet's sum of the others, as far as it may have been rounded."""
    return len(pixels) > 3 and pixels[-1].any() and np.allclose(pixels[-1], pixels[:-1].sum(axis=0), rtol=1e-3)


def _text(entry: Entry) -> str:
    from charset_normalizer import from_bytes

    with entry.open() as file:
        check_unpacked_size(file.seek(0, io.SEEK_END), entry.name, text=True)
        file.seek(0)
        return str(from_bytes(file.read(), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best() or "")


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty or a comment, with their line numbers."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    for row in reader:
        if any(map(str.strip, row)) and not row[0].startswith("# "):
            yield reader.line_num, row


def _width(row: list[str]) -> int:
    return next(index + 1 for index in reversed(range(len(row))) if row[index].strip())


def _separator(text: str) -> str:
    for separator in _SEPARATORS:
        try:
            widths = [_width(row) for _, row in islice(_rows(text, separator), _SAMPLED_ROWS)]
        except csv.Error:  # a whole row of pixels as one field
            continue
        if 2 * sum(width > 1 for width in widths) > len(widths):
            return separator
    return ","


def _kind(cells: list[str]) -> str:
    """What most of these cells hold: a "number", a picture's "file", or other "text"."""

    def kind(cell: str) -> str:
        if _NUMBER.fullmatch(cell):
            return "number"
        return (
            "file"
            if without_picture_ending(cell) != cell or re.search(r"[^\d\s][/\\]\S|\d\.[a-z]{3,}$", cell)
            else "text"
        )

    return Counter(kind(cell.strip()) for cell in cells).most_common(1)[0][0]


def _table(text: str) -> tuple[list[str], np.ndarray, list[int]]:
    """The headings, the cells below them as text, and each row's line in the file. Titles are left out."""
    numbered = [(line, np.array(row[: _width(row)], _TEXT)) for line, row in _rows(text, _separator(text))]
    if not numbered:
        raise InputError("it is empty, or not text")
    width = max(len(row) for _, row in numbered)
    cells = np.zeros((len(numbered), width), _TEXT)
    for index, (_, row) in enumerate(numbered):
        cells[index, : len(row)] = np.strings.strip(row)
    first = _first_data_row(cells)
    if first == len(cells):
        raise InputError("it has headings and no rows")
    used = (cells[first:] != "").any(axis=0)
    headed = first and 2 * np.count_nonzero(cells[first - 1, used] != "") > used.sum()
    if headed:  # if an empty column of people were dropped, another could be taken for it
        used |= [names_people(heading) for heading in cells[first - 1].tolist()]
    headings = [(cells[first - 1, index] if headed else "") or f"column{index + 1}" for index in np.flatnonzero(used)]
    return headings, cells[first:, used], [line for line, _ in numbered[first:]]


def _first_data_row(cells: np.ndarray) -> int:
    """The first row that has a file's name, or numbers, where the last rows have."""
    kinds = [_kind(column.tolist()) for column in cells[-_SAMPLED_ROWS:, :_FEWEST_PIXELS].T]
    kind = next((kind for kind in ("file", "number") if kind in kinds), None)
    for index, row in enumerate(cells[:_SAMPLED_ROWS].tolist()):
        numbers = [cell for cell in row if cell.isdecimal()]
        if len(numbers) >= _FEWEST_PIXELS and (np.diff(list(map(int, numbers))) == 1).all():
            return index + 1  # pandas numbers the columns that have no name
        telling = [cell for cell, usual in zip(row, kinds, strict=False) if usual == kind]
        if kind is None:
            return int(any(names_labels(cell) or names_people(cell) for cell in row))
        if _kind(telling) == kind and 2 * np.count_nonzero(cells[index] != "") >= np.count_nonzero(cells[-1] != ""):
            return index
    raise InputError("it has no rows of pixels or of files")


def _numbers(cells: np.ndarray, lines: list[int]) -> np.ndarray:
    try:
        return np.strings.replace(cells, ",", ".").astype(float)
    except ValueError:
        row, cell = next((i, c) for i, row in enumerate(cells.tolist()) for c in row if not _NUMBER.fullmatch(c))
        raise InputError(f"line {lines[row]} has {repr(cell) if cell else 'nothing'} where a pixel should be") from None


def _pixel_columns(headings: list[str], cells: np.ndarray, lines: list[int], layout: Layout) -> list[int]:
    """The columns of numbers that are named alike, less any at the ends that hold labels."""
    stems = [re.sub(r"[\d.]+", "", heading).lower() for heading in headings]
    usual = Counter(stems).most_common(1)[0][0]
    columns = [index for index, stem in enumerate(stems) if stem == usual and headings[index] != layout.labels]
    ends = {*columns[:_MOST_UNNAMED_LABELS], *columns[-_MOST_UNNAMED_LABELS:]}
    columns = [index for index in columns if index not in ends or _kind(cells[:, index].tolist()) == "number"]
    if len(columns) < _FEWEST_PIXELS:
        return []
    area = layout.shape[0] * layout.shape[1] if layout.shape else isqrt(len(columns)) ** 2
    spare = [extra for size in (area, 3 * area) if 0 <= (extra := len(columns) - size) <= _MOST_UNNAMED_LABELS]
    extra = spare[0] if spare else int(len(columns) == len(headings))

    def pixel_like(column: int, neighbour: int) -> float:
        """Labels are whole numbers, often without gaps, and do not vary with the next column as a pixel does."""
        values, beside = _numbers(cells[:, [columns[column], columns[neighbour]]], lines).T
        if (values % 1).any() or values.std() == 0:
            return 1.0
        without_gaps = len(np.unique(values)) == np.ptp(values) + 1
        return (float(np.corrcoef(values, beside)[0, 1]) if beside.std() else 0.0) - 0.5 * without_gaps

    fits = [
        min(pixel_like(lead, lead + 1), pixel_like(lead - extra - 1, lead - extra - 2)) for lead in range(extra + 1)
    ]
    lead = int(np.argmax(fits))
    if extra and fits[lead] - sorted(fits)[-2] < 0.2:
        ends_named = f"dataset.labels={headings[columns[0]]} or dataset.labels={headings[columns[-1]]}"
        raise InputError(f"the first or the last column could be the labels; choose {ends_named}")
    return sorted(columns[lead : len(columns) - extra + lead], key=lambda index: natural_order(headings[index].lower()))


def _tidy(column: np.ndarray) -> np.ndarray:
    """Text in which letter case, spacing, and how a whole number was printed, make no difference."""
    spellings: dict[str, str] = {}

    def tidy(cell: str) -> str:
        cell = " ".join(unicodedata.normalize("NFKC", cell).split())
        if _NUMBER.fullmatch(cell) and not cell.isdecimal() and (number := float(cell.replace(",", "."))).is_integer():
            return str(int(number))
        return spellings.setdefault(cell.casefold(), cell)

    return np.array([tidy(cell) for cell in column.tolist()])
