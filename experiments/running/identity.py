"""Digests that tell estimators apart by their settings, and code by its source."""

import hashlib
import io
import pickle
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any
from uuid import uuid4

_OWN = ("whitening", "baselines", "experiments")
#: Code that changes only with a version or with `own_source`, and reads no files of its own.
_KNOWN = {*_OWN, "sklearn", "numpy", "scipy", *sys.stdlib_module_names} - {"__main__"}
_NO_FILE = "<no file>"


def digest(*parts: object) -> str:
    """A SHA-256 of values whose repr is stable."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()


class _Describer(pickle.Pickler):
    """Writes classes and functions by name, and notes their modules."""

    modules: set[str]

    def persistent_id(self, value: Any) -> str | None:
        if not isinstance(value, type | FunctionType):
            return None
        self.modules.update(owner.__module__ for owner in getattr(value, "__mro__", [value]))
        module, name = value.__module__, value.__qualname__
        if getattr(sys.modules.get(module), name, None) is value:
            return f"{module}.{name}"
        self.modules.add(_NO_FILE)  # a lambda, or a local or replaced definition: its name does not say what it does
        return str(id(value))


def identify(estimator: Any) -> tuple[str, frozenset[str]]:
    """A digest of an unfitted estimator's settings, and the modules of any user's code in it."""
    describer = _Describer(buffer := io.BytesIO(), protocol=4)
    describer.modules = set()
    describer.fast = True  # otherwise the bytes would depend on which equal values are the same object
    try:
        describer.dump(estimator)
    except (TypeError, ValueError, RecursionError, pickle.PicklingError):  # such as a setting that holds a lock
        return uuid4().hex, frozenset({_NO_FILE})
    modules = frozenset(name for name in describer.modules if name.partition(".")[0] not in _KNOWN)
    return hashlib.sha256(buffer.getvalue()).hexdigest(), modules


def source_of(modules: Iterable[str]) -> str | None:
    """A digest of these modules' files, or None if one has none, as in a notebook."""
    with suppress(KeyError, AttributeError, TypeError, OSError):
        return digest([Path(sys.modules[name].__file__).read_bytes() for name in sorted(modules)])  # type: ignore[arg-type]
    return None


@cache
def own_source() -> str:
    """A digest of this project's code."""
    root = Path(__file__).parents[2]
    files = [file for package in _OWN for file in sorted((root / package).rglob("*.py"))]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
