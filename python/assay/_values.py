"""Python's values as JSON has them, which is how the engine takes them."""

from __future__ import annotations

import enum
import json
import math
import os
import re
import sys
from collections.abc import Iterable, Mapping
from typing import Any


def is_a(value: object, module: str, *classes: str) -> bool:
    """Without importing the module: whoever has such a value has done that."""
    loaded = sys.modules.get(module)
    return isinstance(value, tuple(getattr(loaded, name, ()) for name in classes))


def plain(value: Any) -> Any:
    if isinstance(value, enum.Enum):
        return value.value if isinstance(value, int) or isinstance(value.value, str) else value.name
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None if math.isnan(value) else str(value)
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, Mapping):
        return {text_of(key): plain(item) for key, item in value.items()}
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return plain(value._asdict())
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(map(plain, value), key=str)
    if type(value).__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return None
    if is_a(value, "numpy", "datetime64"):
        return None if str(value) == "NaT" else str(value)
    for method in ("tolist", "isoformat", "model_dump", "as_py", "to_list"):
        if hasattr(value, method) and not isinstance(value, type):
            return plain(getattr(value, method)())
    if hasattr(value, "__dataclass_fields__") and not isinstance(value, type):
        return {name: plain(getattr(value, name)) for name in value.__dataclass_fields__}
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if type(value).__name__ in ("Decimal", "UUID", "Interval", "Period", "timedelta"):
        return str(value)
    raise TypeError(f"it is of the type {type(value).__name__}")


def text_of(value: Any) -> str:
    made = plain(value)
    return made if isinstance(made, str) else str(made)


def typed_labels(labels: Iterable[str]) -> dict[str, Any]:
    """Each as pandas would have read it: whole numbers or flags, if all are."""
    distinct = set(labels)
    if all(re.fullmatch("0|-?[1-9][0-9]{0,17}", label) for label in distinct):
        return {label: int(label) for label in distinct}
    if distinct <= {"true", "false", "True", "False"}:
        return {label: label.lower() == "true" for label in distinct}
    return {label: label for label in distinct}


def spell(value: Any) -> str:
    return json.dumps(plain(value), ensure_ascii=False, separators=(",", ":"))
