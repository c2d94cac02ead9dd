"""Hands frames, arrays and lists to the engine, whose own readers decide what they mean."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

from . import _engine
from ._errors import Error
from ._values import is_a, spell, text_of

Column = tuple[Any, ...]  # A name and its cells; see tables.h.

FORMS = (
    "give a path, a DataFrame, an Arrow table, a Dataset, a list of dicts, "
    'or {"text": texts, "label": labels}'
)


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def is_frame(value: object) -> bool:
    return is_a(value, "pandas", "DataFrame") or is_a(value, "polars", "DataFrame")


def is_table(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return bool(value) and isinstance(value[0], Mapping) and not holds_tables(value[0])
    if isinstance(value, Mapping):
        return not holds_tables(value)
    is_stream = hasattr(value, "__arrow_c_stream__") and not hasattr(value, "to_numpy")
    return is_stream or is_frame(value) or is_a(value, "datasets", "Dataset")


def holds_tables(named: Mapping[Any, Any]) -> bool:
    """Whether it is of splits, and not a row or a table's columns."""
    return (
        bool(named)
        and all(_engine.names_a_split(str(key)) and is_table(value) for key, value in named.items())
        or is_a(named, "datasets", "DatasetDict")
    )


def cells_in(values: Any, name: str) -> Any:
    """A tuple, or a NumPy array."""
    if isinstance(values, list | tuple | range):
        return tuple(values)
    if isinstance(values, str | bytes | Mapping | set | frozenset) or not (
        hasattr(values, "__iter__") or hasattr(values, "__array__")
    ):
        raise Error(
            f"{name} is of the type {type(values).__name__}", ["give a list, an array or a Series"]
        )
    import numpy

    if hasattr(values, "detach"):
        values = values.detach().cpu()
    if hasattr(values, "toarray"):
        values = values.toarray()
    if is_a(values, "numpy.ma", "MaskedArray") or not hasattr(values, "__array__"):
        return tuple(values)
    # As floats, whole numbers beside a missing one would lose digits.
    if is_a(values, "pandas", "Series") and not isinstance(values.dtype, numpy.dtype):
        return values.to_numpy(dtype=object)
    array = numpy.asarray(values)
    if array.ndim == 0:
        raise Error(f"{name} is one value", ["give a list, an array or a Series"])
    return array[:, 0] if array.shape[1:] == (1,) else array


def may_change(array: Any) -> bool:
    while is_a(array.base, "numpy", "ndarray"):
        array = array.base
    return bool(array.flags.writeable or array.base is None)


def column_of(name: str, cells: Any, is_kept: bool) -> Column:
    """A column that `is_kept` beyond the call must stay as it is, whatever becomes of the array."""
    if isinstance(cells, tuple):
        return name, cells
    kind = cells.dtype.kind
    if kind == "M":
        return name, tuple(cells)
    if cells.ndim > 1 or kind not in "biufU" or cells.dtype.str[1:] == "u8" or not cells.size:
        return name, tuple(cells.tolist())
    is_read = cells.dtype.str[1:] in ("b1", "i1", "i2", "i4", "i8", "u1", "f4", "f8")
    if kind == "U":
        cells = cells.astype(cells.dtype.newbyteorder("="), "C", copy=is_kept and may_change(cells))
        return name, cells.view("uint32").reshape(len(cells), -1)
    if not (is_read and cells.dtype.isnative and cells.flags.aligned):
        return name, cells.astype("float64" if kind == "f" else "int64")
    return name, cells.copy() if is_kept and may_change(cells) else cells


def refuse_other_orders(named: list[tuple[Any, Any]]) -> None:
    """pandas would pair such rows by their index, and scikit-learn by their position."""
    indexed = [(name, v.index) for name, v in named if is_a(v, "pandas", "Series", "DataFrame")]
    for name, index in indexed[1:]:
        first_name, first = indexed[0]
        if len(index) == len(first) and not index.equals(first) and first.is_unique:
            if index.is_unique and index.isin(first).all():
                raise Error(
                    f"{first_name} and {name} have the same index in another order",
                    ["pair them by it with .reindex(), or by position with .to_numpy()"],
                )


def table_of_columns(name: str, columns: list[Column], keeps_empty_rows: bool) -> _engine.Table:
    rows = len(columns[0][1]) if columns else 0
    for other, cells, *_ in columns:
        if len(cells) != rows:
            raise Error(
                f'{name}: "{columns[0][0]}" has {rows:,} values, and "{other}" has {len(cells):,}',
                ["give one value for each case"],
            )
    return _engine.table_of_columns(name, rows, columns, spell, keeps_empty_rows)


def columns_of_rows(rows: Sequence[Any], name: str) -> list[tuple[Any, Any]]:
    keys: dict[Any, None] = {}
    for number, row in enumerate(rows, 1):
        if not isinstance(row, Mapping):
            raise Error(f"{name}:{number}: the row is of the type {type(row).__name__}", [FORMS])
        keys.update(row)
    return [(key, [row.get(key) for row in rows]) for key in keys]


def columns_of_pandas(frame: Any) -> list[tuple[Any, Any]]:
    """With the levels of its index that have a name, as in its files."""
    levels = [level for level in frame.index.names if level is not None and level not in frame]
    return [*((level, frame.index.get_level_values(level)) for level in levels), *frame.items()]


def table_of(data: Any, name: str, is_kept: bool = False) -> _engine.Table:
    if is_a(data, "datasets", "Dataset"):
        # A slice heeds shuffle, select and filter, and the schema has the names of classes.
        metadata = data.features.arrow_schema.metadata
        data = data.with_format("arrow")[:].replace_schema_metadata(metadata)
    if is_a(data, "pandas", "DataFrame"):
        named = columns_of_pandas(data)
    elif hasattr(data, "__arrow_c_stream__") and is_table(data):
        return _engine.table_of_stream(name, data.__arrow_c_stream__())
    elif isinstance(data, Mapping):
        named = list(data.items())
        refuse_other_orders(named)
    elif isinstance(data, list | tuple):
        named = columns_of_rows(data, name)
    else:
        raise Error(f"{name} cannot be of the type {type(data).__name__}", [FORMS])
    columns = [
        column_of(text_of(key), cells_in(values, f'{name}: "{key}"'), is_kept)
        for key, values in named
    ]
    return table_of_columns(name, columns, False)
