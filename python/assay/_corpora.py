"""Tells one corpus from its splits, and from the corpora of a suite."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from . import _engine
from ._errors import Error
from ._progress import Listener
from ._tables import FORMS, is_path, is_table, table_of
from ._values import is_a

Given = str | os.PathLike[str] | _engine.Corpus


def is_corpus(value: Any) -> bool:
    return is_path(value) or is_table(value) or isinstance(value, Mapping)


def is_by_name(data: Any) -> bool:
    """A table's columns hold cells, which are no corpora."""
    if not isinstance(data, Mapping) or not data:
        return False
    is_row = all(map(is_path, data.values())) and ("text" in data or "label" in data)
    return all(map(is_corpus, data.values())) and not is_row


def is_of_splits(data: Any) -> bool:
    if is_a(data, "datasets", "DatasetDict"):
        return True
    return is_by_name(data) and any(_engine.names_a_split(str(key)) for key in data)


def splits_of(data: Mapping[Any, Any], name: str, listener: Listener) -> _engine.Corpus:
    if any(map(is_path, data.values())):
        raise Error(f"{name}: a split is a path", ["give the test file, and the other as train="])
    known = [key for key in data if _engine.names_a_split(str(key))]
    others = ", ".join(str(key) for key in data if key not in known)
    # Cases to score must not go missing. An unlabelled split beside the test split is common.
    if others and len(data) > 1 and not any(str(key).lower().startswith("test") for key in known):
        raise Error(
            f"{name}: cannot tell what these splits are for: {others}",
            ['choose among them, as in {"train": data["train"], "test": data[NAME]}'],
        )
    if others and known:
        listener.warn(f"{name}: left out, as they are not train, validation or test: {others}")
    parts = [(str(key), table_of(data[key], f"{name}[{key}]")) for key in known or data]
    return _engine.corpus_of_tables(name, parts)


def corpus_of(data: Any, name: str, listener: Listener) -> Given:
    if isinstance(data, str | os.PathLike):
        return data
    if is_of_splits(data):
        return splits_of(data, name, listener)
    return _engine.corpus_of_tables(name, [("", table_of(data, name))])


def corpora_of(data: Any, listener: Listener) -> list[tuple[str, Given]]:
    """Each with the name that it is given, if any."""
    if is_by_name(data) and not is_of_splits(data):
        return [(str(key), corpus_of(each, str(key), listener)) for key, each in data.items()]
    if not isinstance(data, list | tuple) or not data or is_table(data):
        return [("", corpus_of(data, "cases", listener))]
    if not all(map(is_corpus, data)):
        raise Error("the corpus is a list, but not of dicts or of corpora", [FORMS])
    return [("", corpus_of(each, f"cases {at}", listener)) for at, each in enumerate(data, 1)]
