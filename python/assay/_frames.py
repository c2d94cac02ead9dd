"""Results as pandas frames. They only arrange what the engine has computed."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ._values import typed_labels

if TYPE_CHECKING:
    from ._results import Run

Row = dict[str, Any]

PLACE = ("classifier", "corpus", "per_label", "draw")


def flat(record: Row, first: Sequence[str] = (), last: Sequence[str] = ()) -> Row:
    """The keys named, with a column for each estimate and each end of its interval between."""
    row = {key: record[key] for key in first if record.get(key) is not None}
    for key, value in record.items():
        if isinstance(value, dict) and value.get("value") is not None and "low" in value:
            row |= {key: value["value"], f"{key}_low": value["low"], f"{key}_high": value["high"]}
    return row | {key: record[key] for key in last if record.get(key) is not None}


def place_of(run: Run) -> Row:
    return {key: run[key] for key in PLACE if key in run and run[key] not in (None, "")}


def leaderboard_row(run: Row) -> Row:
    figures = {**run, **run["calibration"].get("intervals", {})}
    figures |= {key: value for key, value in run["calibration"].items() if key not in figures}
    return flat(figures, (*PLACE, "n"), ("log_loss", "answered", "errors", "tied_with_best"))


def label_rows(run: Run) -> list[Row]:
    typed = typed_labels(run._json["per_class"])
    return [
        place_of(run) | {"label": typed[label]} | flat(figures, last=["support"])
        for label, figures in run._json["per_class"].items()
    ]


def case_frame(run: Run) -> Any:
    import pandas

    header, holds_numbers, rows = run._held().cases(0)
    frame = pandas.DataFrame(rows, columns=header)
    frame = frame.mask(frame == "")
    for name, is_number in zip(header, holds_numbers, strict=True):
        if is_number:
            frame[name] = frame[name].astype(float)
    typed, has_sets = typed_labels(run._json["per_class"]), run.kind == "multi"

    def labels_in(cell: str) -> Any:
        if has_sets and cell.startswith("["):
            return [typed.get(label, label) for label in json.loads(cell)]
        return typed.get(cell, cell)

    for name in ("label", "predicted", "raw_predicted"):
        frame[name] = frame[name].map(labels_in, na_action="ignore")
    for at, (name, value) in enumerate(place_of(run).items()):
        if name not in frame:
            frame.insert(at, name, value)
    return frame


def frame_of(rows: list[Row]) -> Any:
    import pandas

    frame = pandas.DataFrame(rows)
    return frame[sorted(frame, key=lambda name: PLACE.index(name) if name in PLACE else len(PLACE))]
