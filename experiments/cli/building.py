"""From an option's settings to the object that it names."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from hydra.utils import get_object, instantiate

from ..data.faces import Faces
from ..errors import InputError, describe
from ..protocols import CrossValidation, Protocol
from .options import Spec

#: Keys that describe an option to the harness and are not passed to its `_target_`.
_DESCRIPTIONS = {
    "method": {"name", "label", "note", "history", "calibrated", "tuned", "implied", "prep", "reducer"},
    "protocol": {"name", "classifier", "run_seed"},
    "dataset": {"name", "people", "q", "protocol", "published", "seen"},
}


def _arguments(spec: Spec, kind: str) -> Spec:
    return {key: value for key, value in spec.items() if key not in _DESCRIPTIONS[kind]}


class Builder:
    """Builds each dataset, protocol and estimator once."""

    def __init__(self, on_load: Callable[[Faces], None] = lambda faces: None) -> None:
        self._on_load = on_load
        self._built: dict[str, Any] = {}

    def _once(self, arguments: Spec, build: Callable[[], Any]) -> Any:
        key = json.dumps(arguments, sort_keys=True, default=str)
        if key not in self._built:
            try:
                self._built[key] = build()
            except (ValueError, OSError) as error:
                self._built[key] = error if isinstance(error, InputError) else InputError(describe(error))
        if isinstance(self._built[key], InputError):
            raise self._built[key]
        return self._built[key]

    def estimator(self, spec: Spec, kind: str = "method") -> Any:
        """The estimator or protocol, or None for the option `none`."""
        if "object" in spec:
            return spec["object"]
        arguments = _arguments(spec, kind)
        if not arguments and not spec.get("label"):
            return None

        def build() -> Any:
            if "_target_" not in arguments:
                raise InputError(f"{spec['name']}.yaml needs a line `_target_: module.Class`")
            try:
                return instantiate(arguments, _convert_="all")
            except Exception as error:  # importing the user's file may raise anything
                while error.__cause__ is not None and isinstance(error.__cause__, Exception):
                    error = error.__cause__
                raise InputError(f"cannot build {arguments['_target_']}: {describe(error)}") from error

        return self._once(arguments, build)

    def protocol(self, spec: Spec) -> Protocol:
        """The protocol, which may be written as any scikit-learn cross-validator."""
        built = self.estimator(spec, "protocol")
        if isinstance(built, Protocol):
            return built
        return self._once(
            {"cv": id(built), "seed": spec.get("run_seed")}, lambda: CrossValidation(built, spec.get("run_seed", 0))
        )

    def faces(self, spec: Spec) -> Faces:
        """The dataset, or the half of its people that the settings name."""
        arguments, people = _arguments(spec, "dataset"), spec.get("people", "all")

        def load() -> Faces:
            keywords = {key: value for key, value in arguments.items() if key != "_target_"}
            try:
                faces = spec["object"] if "object" in spec else get_object(arguments["_target_"])(**keywords)
            except (TypeError, KeyError, ImportError) as error:
                raise InputError(f"cannot load dataset={spec['name']}: {describe(error)}") from error
            if faces.codes.max() == 0:
                raise InputError(
                    f"all {len(faces.labels)} images are of one person, {faces.labels[0]}; see dataset.pattern"
                )
            return faces if faces.name == spec["name"] else replace(faces, name=spec["name"])

        def select() -> Faces:
            self._on_load(faces := whole.half(people))
            return faces

        identity = {**arguments, "object": id(spec.get("object")), "name": spec["name"]}
        whole = self._once(identity, load)
        return self._once({**identity, "people": people}, select)
