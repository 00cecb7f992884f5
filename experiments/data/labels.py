"""Which of a file's vectors says who is in each image."""

import re
from typing import Any

import numpy as np

from ..errors import InputError
from .array_files import Variable
from .vocabulary import names_circumstance, names_labels, names_people

#: As NumPy, R, pandas and spreadsheets print a missing value.
_PRINTED_AS_MISSING = re.compile(r"|nan|NaN|NA|<NA>|NULL|(?i:#?n/a)|#[A-Z/0]+[!?]")


def codes_of(labels: Any) -> np.ndarray:
    """Number people in order of first appearance, so that what they are called changes nothing."""
    vector = np.asarray(labels).ravel()
    vector = vector if vector.dtype.kind == "U" else checked_labels(vector, "the labels")
    _, first, inverse = np.unique(vector, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse]


def checked_labels(labels: Any, name: str) -> np.ndarray:
    """Labels as whole numbers or text, none of them missing."""
    vector = np.asarray(labels).ravel()
    if vector.dtype.kind in "biu":
        return vector
    text = np.array(["" if label is None else str(label) for label in vector.tolist()])
    marks = set(filter(_PRINTED_AS_MISSING.fullmatch, set(text)))
    if all(len(label) == 2 and label.isalpha() for label in set(text)):  # initials: one of JAFFE's people is NA
        marks = set()
    missing = ~np.isfinite(vector) if vector.dtype.kind == "f" else np.isin(text, list(marks))
    if missing.any():
        raise InputError(f"label {int(missing.argmax()) + 1} of {name} is NaN or missing, so its person is unknown")
    return vector.astype(np.int64) if vector.dtype.kind == "f" and (vector % 1 == 0).all() else text


def as_vector(value: Variable) -> np.ndarray | None:
    """A vector, cells of single values, or a matrix of class indicators, as a vector."""
    if not isinstance(value, np.ndarray):
        return None
    if value.dtype.hasobject:
        cells = value.ravel(order="F")
        if not all(isinstance(cell, np.ndarray) and cell.size <= 1 and not cell.dtype.hasobject for cell in cells):
            return None
        value = np.array([cell.item() if cell.size else "" for cell in cells])
    if value.dtype.kind not in "buifUS" or value.size < 2:
        return None
    if value.size == max(value.shape):
        return np.char.decode(value.ravel(), "utf-8") if value.dtype.kind == "S" else value.ravel()
    if value.ndim == 2 and value.dtype.kind in "buif":
        for classes in np.argsort(value.shape, kind="stable"):
            if np.count_nonzero(value) == value.shape[1 - classes] and (value.sum(axis=classes) == 1).all():
                return value.argmax(axis=classes)
    return None


def could_be_labels(name: str, vector: np.ndarray) -> bool:
    """A flag, a trait such as gender, and a measurement do not say who someone is."""
    measured = vector.dtype.kind == "f" and (np.nan_to_num(vector) % 1).any() and len(np.unique(vector)) == len(vector)
    return vector.dtype != bool and not measured and not names_circumstance(name)


def choose_labels(vectors: dict[str, np.ndarray]) -> str:
    """The name of the vector that holds the people, among several with a value for each image."""
    if len(named := [name for name in vectors if names_people(name)]) == 1:
        return named[0]
    counts = {name: len(np.unique(vector)) for name, vector in vectors.items()}
    # File names and running numbers have a value for each image too, but name nobody twice.
    grouping = [name for name in vectors if 1 < counts[name] < len(vectors[name])]
    candidates = grouping or list(vectors)
    most = max(counts[name] for name in candidates)
    finest = [name for name in candidates if names_labels(name) and counts[name] == most]
    if len(finest) == 1:
        return finest[0]
    pairs = set(zip(*(vectors[name].tolist() for name in candidates), strict=True))
    if len(candidates) == 1 or (grouping and all(counts[name] == len(pairs) for name in candidates)):
        return candidates[0]
    raise InputError(f"{' and '.join(candidates)} could each be the labels; choose with dataset.labels=NAME")
