"""The program's JSON, with its keys as attributes."""

from __future__ import annotations

import functools
import math
import types
import typing
from collections.abc import Callable
from typing import Any

from ._values import text_of

types_of: Callable[[type], dict[str, Any]] = functools.cache(typing.get_type_hints)


class ByName(dict[str, Any]):
    """JSON's keys are texts, so the label 1 is found under "1"."""

    def __missing__(self, key: Any) -> Any:
        for name in (text_of(key), text_of(key).lower()):
            if not isinstance(key, str) and name in self:
                return self[name]
        raise KeyError(key)


def typed(value: Any, declared: Any) -> Any:
    """A key that no class declares, such as a new figure's, is still there."""
    parts = typing.get_args(declared)
    if isinstance(declared, types.UnionType):
        return typed(value, parts[0])
    if isinstance(value, list):
        return [typed(item, parts[0] if parts else None) for item in value]
    if not isinstance(value, dict):
        return value
    if typing.get_origin(declared) is dict:
        return ByName({key: typed(item, parts[1]) for key, item in value.items()})
    if value.keys() == {"value", "low", "high"}:
        return Estimate(value)
    is_record = isinstance(declared, type) and issubclass(declared, Record)
    return (declared if is_record else Record)(value)


class Record:
    """An object of the program's JSON. A key is an attribute, or goes in brackets."""

    def __init__(self, json: dict[str, Any]) -> None:
        self._json = json

    def to_dict(self) -> dict[str, Any]:
        """As the program prints it with --json."""
        import copy

        return copy.deepcopy(self._json)

    def __getitem__(self, key: str) -> Any:
        return typed(self._json[key], types_of(type(self)).get(key))

    def __contains__(self, key: str) -> bool:
        return key in self._json

    def __iter__(self) -> typing.Iterator[Any]:
        return iter(self._json)

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_"):
            if name in self._json:
                return self[name]
            if type(None) in typing.get_args(types_of(type(self)).get(name)):
                return None
        raise AttributeError(f'this {type(self).__name__} has no "{name}"', name=name, obj=self)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self._json})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Record) and self._json == other._json

    def __repr__(self) -> str:
        import reprlib

        shown = [f"{key}={reprlib.repr(self[key])}" for key in list(self._json)[:8]]
        return f"{type(self).__name__}({', '.join(shown + ['...'] * (len(self._json) > 8))})"


class Estimate(Record):
    """A figure with its 95% interval. Where it is undefined, all three are NaN."""

    value: float
    low: float
    high: float

    def __getitem__(self, key: str) -> float:
        return math.nan if self._json[key] is None else float(self._json[key])

    def __float__(self) -> float:
        return self.value

    def __format__(self, form: str) -> str:
        form = form or ".3f"
        return f"{self.value:{form}} [{self.low:{form}}, {self.high:{form}}]"

    def __repr__(self) -> str:
        return format(self)
