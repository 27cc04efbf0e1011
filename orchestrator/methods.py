"""Finding a trainer by name, and resolving its config: defaults, then a preset, then overrides."""

import dataclasses
import importlib
import sys
from collections.abc import Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_origin, get_type_hints

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from orchestrator.fingerprint import ROOT, fingerprint, module_file
from orchestrator.yamlfile import read_yaml
from trainers.errors import InputError, suggest
from trainers.settings import Settings

if TYPE_CHECKING:
    from trainers.loop import Trainer

Values = dict[str, Any]
DEFAULT_PRESET = "quick"


def built_in() -> list[str]:
    return sorted(path.parent.name for path in (ROOT / "trainers").glob("*/trainer.py"))


@cache
def find_method(name: str) -> "Method":
    return Method(name)


class Method:
    """A folder under trainers/, or a user's `module:Class`, which may lie in the working folder."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.module, _, self.attribute = name.partition(":")
        if self.attribute:
            if str(Path.cwd()) not in sys.path:
                sys.path.append(str(Path.cwd()))  # last, so that a `trainers` folder there does not shadow ours
            self.settings: type[Settings] = self.trainer().config_class
            self.file = Path(str(sys.modules[self.module].__file__)).resolve()
            self.root = self.file.parents[self.module.count(".") + (self.file.name == "__init__.py")]
        elif name.isidentifier() and module_file(f"trainers.{name}.config"):
            self.module, self.attribute, self.root = f"trainers.{name}.trainer", "Trainer", ROOT
            self.settings = importlib.import_module(f"trainers.{name}.config").Config
            self.file = Path(str(module_file(f"trainers.{name}.config")))
        else:
            raise InputError(
                f"there is no trainer '{name}'. {suggest(name, built_in())} Name your own as module:Class."
            )
        self.fields = {field.name: field for field in dataclasses.fields(self.settings)}
        self.types = get_type_hints(self.settings)

    def trainer(self) -> "type[Trainer]":
        """The class itself, which imports torch."""
        try:
            trainer = getattr(importlib.import_module(self.module), self.attribute)
        except Exception as error:  # a user's module can raise anything
            raise InputError(f"cannot load {self.name}: {type(error).__name__}: {error}.") from error
        if not hasattr(trainer, "config_class"):
            raise InputError(f"{self.name} has no config_class. See docs/extending.md for what a trainer needs.")
        return trainer

    @property
    def code(self) -> str:
        return fingerprint(self.module, root=self.root)

    @cached_property
    def layers(self) -> list[Values]:
        path = self.file.with_name("presets.yaml")
        return read_yaml(path.read_bytes(), str(path)) if path.exists() else []

    @cached_property
    def presets(self) -> list[str]:
        named = {name for layer in self.layers for name in _as_list(layer["when"].get("preset", []))}
        return sorted({DEFAULT_PRESET, *named})

    def resolve(self, preset: str, overrides: Mapping[str, Any], data: str = "") -> Values:
        """The whole config as JSON values. `data` is `demo` or the data's kind, which a preset may depend on."""
        values = {key: value for key, (value, _) in self.sourced(preset, overrides, data).items()}
        self.config(values).check()
        return values

    def sourced(self, preset: str, overrides: Mapping[str, Any], data: str = "") -> dict[str, tuple[Any, str]]:
        """Each setting's value, and the source that its preset gives for it."""
        if preset not in self.presets:
            raise InputError(f"{self.name} has no preset '{preset}'. {suggest(preset, self.presets)}")
        given = {key: (self.typed(key, value), "") for key, value in overrides.items()}
        values = {key: (self.typed(key, field.default), "") for key, field in self.fields.items()} | given
        for layer in self.layers:
            facts = {key: str(value) for key, (value, _) in values.items()} | {"preset": preset, "data": data}
            if all(facts[key] in _as_list(wanted) for key, wanted in layer["when"].items()):
                values |= {
                    key: (self.typed(key, v), layer.get("source", "")) for key, v in layer["set"].items()
                } | given
        return values

    def paper(self, values: Mapping[str, Any]) -> dict[str, tuple[Any, str]]:
        """The settings that the `paper` preset fixes for the same task, each with its source."""
        if "paper" not in self.presets:
            return {}
        selectors = {key: values[key] for layer in self.layers for key in layer["when"] if key in self.fields}
        return {key: found for key, found in self.sourced("paper", selectors).items() if found[1]}

    def departures(self, values: Mapping[str, Any]) -> Values:
        """The paper's value of each setting that differs from it."""
        return {key: value for key, (value, _) in self.paper(values).items() if values[key] != value}

    def config(self, values: Mapping[str, Any]) -> Settings:
        if unknown := values.keys() - self.fields.keys():
            raise InputError(f"this run has the setting '{min(unknown)}', which {self.name} no longer has.")
        frozen: Values = {key: tuple(value) if isinstance(value, list) else value for key, value in values.items()}
        return self.settings(**frozen)

    def typed(self, key: str, value: Any) -> Any:
        """A value in its setting's own type, so that `3`, `3.0` and `"3"` make the same run."""
        if key not in self.fields:
            raise InputError(f"{self.name} has no setting '{key}'. {suggest(key, self.fields)}")
        if get_origin(self.types[key]) is tuple and isinstance(value, str):
            value = value.strip("[]() ").replace(",", " ").split()
        try:
            adapter = _adapter(self, key)
            return adapter.dump_python(adapter.validate_python(value), mode="json")
        except ValidationError as error:
            cause = error.errors()[0]["msg"].replace("Input", "it").partition(", unable")[0]
            raise InputError(f"{key}={value} is not allowed: {cause}.") from error


@cache
def _adapter(method: Method, key: str) -> TypeAdapter[Any]:
    field = Annotated[method.types[key], Field(**method.fields[key].metadata)]  # type: ignore[name-defined]
    return TypeAdapter(field, config=ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True))


def _as_list(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value
