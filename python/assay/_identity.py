"""What a model is, so that a stored run never resumes across an edit of it."""

from __future__ import annotations

import functools
import hashlib
import types
from collections.abc import Iterator
from typing import Any


def names_in(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from names_in(constant)


def used_by(function: types.FunctionType) -> Iterator[Any]:
    """Its prompts, thresholds and own functions. Counts and lists are taken for state."""
    outer = [function.__globals__.get(name) for name in names_in(function.__code__)]
    for cell in function.__closure__ or ():
        if cell != types.CellType():
            outer.append(cell.cell_contents)
    for value in outer:
        is_own = isinstance(value, types.FunctionType) and value.__module__ == function.__module__
        if is_own or isinstance(value, str | float):
            yield value


def facts(value: Any, seen: dict[int, Any]) -> Iterator[str]:
    if value is None or isinstance(value, str | bytes | int | float):
        yield repr(value)
        return
    yield value.__name__ if isinstance(value, type) else type(value).__name__
    if id(value) in seen:
        return
    seen[id(value)] = value
    parts: list[Any]
    if isinstance(value, types.CodeType):
        parts = [value.co_code, value.co_names, value.co_consts]
    elif isinstance(value, types.FunctionType):
        parts = [value.__code__, value.__defaults__, value.__kwdefaults__, *used_by(value)]
        parts.append(getattr(value, "__wrapped__", None))
    elif isinstance(value, types.MethodType):
        parts = [value.__func__, value.__self__]
    elif isinstance(value, functools.partial):
        parts = [value.func, value.args, value.keywords]
    elif isinstance(value, list | tuple):
        parts = list(value)
    elif isinstance(value, set | frozenset):
        parts = sorted(map(repr, value))
    elif isinstance(value, dict):
        parts = list(value.items())
    elif isinstance(value, type | types.ModuleType):
        parts = []
    elif hasattr(value, "tobytes") and hasattr(value, "dtype"):
        parts = value.tolist() if value.dtype == object else [value.tobytes()]
    else:
        names = ("__call__", "fit", "transform", "predict", "predict_proba")
        parts = [getattr(type(value), name, None) for name in names]
        if hasattr(value, "get_params"):
            parts.append(value.get_params(deep=False))
        else:
            parts += [
                v for v in getattr(value, "__dict__", {}).values() if isinstance(v, str | float)
            ]
            parts.append(getattr(value, "__wrapped__", None))
    for part in parts:
        yield from facts(part, seen)


def fingerprint(model: Any) -> str:
    text = "\n".join(facts(model, {}))
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
