"""Digests that change whenever an estimator's parameters or source do."""

import ast
import hashlib
import inspect
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from importlib import import_module
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any

import joblib
import numpy as np

#: For `own_source`: the files that can change a score, and all of them.
SCORING_SOURCE = (
    "whitening/**/*.py",
    "baselines/**/*.py",
    "experiments/running/*.py",
    "experiments/protocols/corruption.py",
)
ALL_SOURCE = ("whitening/**/*.py", "baselines/**/*.py", "experiments/**/*.py")

_OWN = ("whitening", "baselines", "experiments")
_VERSIONED = ("numpy", "scipy", "sklearn", "pandas", "joblib")
_STANDARD_LIBRARY = sys.stdlib_module_names - {"__main__"}
_INSTALLED = tuple({sysconfig.get_path("purelib"), sysconfig.get_path("platlib")})
_seen: dict[Path, tuple[object, bytes]] = {}


class NoSourceError(Exception):
    """Code without a file, as in a notebook, whose changes cannot be noticed."""


def digest(*parts: object) -> str:
    """A SHA-256 of values whose repr is stable."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()


@lru_cache(maxsize=8)
def own_source(*patterns: str, versions: bool = True) -> str:
    """A digest of this project's files that match, and of the numerical libraries' versions."""
    root = Path(__file__).parents[2]
    files = sorted(file for pattern in patterns for file in root.glob(pattern))
    libraries = [import_module(name).__version__ for name in ("numpy", "scipy", "sklearn") if versions]
    return digest(libraries, hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest())


def fingerprint(value: Any, modules: set[str]) -> str:
    """A digest of an estimator or parameter. The modules that define its parts are added to `modules`."""
    if isinstance(value, str | bytes | int | float | np.generic | None):
        return repr(value)
    if isinstance(value, list | tuple):
        return digest([fingerprint(item, modules) for item in value])
    if isinstance(value, dict):
        return digest(sorted((str(key), fingerprint(item, modules)) for key, item in value.items()))
    if isinstance(value, partial):
        return fingerprint(["partial", value.func, value.args, value.keywords], modules)
    if inspect.isclass(value) or inspect.isfunction(value):
        modules.update(owner.__module__ for owner in getattr(value, "__mro__", [value]))
        if "<" in value.__qualname__:  # a lambda or a local definition: its name and file do not settle what it does
            modules.add("<local>")
            return f"local {id(value)}"
        return f"{value.__module__}.{value.__qualname__}"
    if hasattr(value, "get_params"):
        parameters = {key: item for key, item in value.get_params(deep=False).items() if key != "n_jobs"}
        return fingerprint([type(value), parameters], modules)
    return digest(fingerprint(type(value), modules), joblib.hash(value))


def foreign_files(modules: set[str]) -> dict[str, Path]:
    """The files of the user's code: these modules, and all that they import from outside other installed packages."""
    files: dict[str, Path] = {}
    waiting = [(name, name.partition(".")[0]) for name in modules]
    while waiting:
        name, importer = waiting.pop()
        top = name.partition(".")[0]
        if name in files or top in _OWN or top in _VERSIONED or top in _STANDARD_LIBRARY:
            continue
        file = _file_of(name, top == importer)
        if file is None and name in modules:
            raise NoSourceError(name)
        if file is not None and (top == importer or not str(file).startswith(_INSTALLED)):
            files[name] = file
            waiting += [(imported, top) for imported in _imports(name, file)]
    return files


def foreign_source(modules: set[str]) -> str:
    """A digest of the user's code behind these modules."""
    return digest(sorted((name, _running_source(name, file)) for name, file in foreign_files(modules).items()))


def _running_source(name: str, file: Path) -> bytes:
    """A module's source as first seen since it was loaded. An edit that is not yet running must not be credited."""
    spec = getattr(sys.modules.get(name), "__spec__", None)
    if spec is None or _seen.get(file, (None,))[0] is not spec:  # importing or reloading makes a new spec
        _seen[file] = spec, file.read_bytes()
    return _seen[file][1]


def _file_of(name: str, may_import_parent: bool) -> Path | None:
    origin = getattr(sys.modules.get(name), "__file__", None)
    parent = name.rpartition(".")[0]
    if origin is None and name not in sys.modules and (not parent or may_import_parent or _is_local(parent)):
        with suppress(ImportError, ValueError, AttributeError):  # `from a import b` need not name a module
            origin = getattr(find_spec(name), "origin", None)
    return Path(origin) if origin and Path(origin).is_file() else None


def _is_local(name: str) -> bool:
    spec = find_spec(name.partition(".")[0])
    return spec is not None and not (spec.origin or "").startswith(_INSTALLED)


def _imports(name: str, file: Path) -> Iterator[str]:
    package = name if file.stem == "__init__" else name.rpartition(".")[0]
    for node in ast.walk(ast.parse(file.read_bytes())) if file.suffix == ".py" else ():
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            base = resolve_name("." * node.level + (node.module or ""), package)
            yield from (base, *(f"{base}.{alias.name}" for alias in node.names))
