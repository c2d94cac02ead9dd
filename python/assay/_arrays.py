"""scikit-learn's arrays, as the columns of a table of predictions."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from . import _engine
from ._errors import Error
from ._tables import Column, cells_in, column_of, is_frame, table_of_columns
from ._values import text_of


def is_matrix(cells: Any) -> bool:
    return getattr(cells, "ndim", 1) == 2 and cells.dtype.kind in "biuf"


def is_of_marks(matrix: Any) -> bool:
    return bool(((matrix == 0) | (matrix == 1)).all())


class Arrays:
    def __init__(self, y_true: Any, classes: Sequence[Any] | None, has_predictions: bool) -> None:
        if classes is None and is_frame(y_true) and len(y_true.columns) > 1:
            classes = y_true.columns
        self.classes = None if classes is None else [text_of(each) for each in classes]
        self.columns: list[Column] = []
        self.rows: int | None = None
        self.has_predictions = has_predictions
        self.has_sets = False
        self.positive: str | None = None  # The label of a lone probability.
        self.add("y_true", "label", y_true)

    def labels_of(self, values: Any, matrix: Any, argument: str) -> list[str]:
        own = [text_of(each) for each in values.columns] if is_frame(values) else []
        numbers = [str(at) for at in range(matrix.shape[1])]
        names = own if own and own != numbers else self.classes or numbers
        if names is numbers and self.columns and not self.has_predictions:
            self.refuse_unless_numbered(numbers, argument)
        if len(names) != len(numbers):
            raise Error(f"{argument} has {len(numbers)} columns, for {len(names)} classes")
        return names

    def refuse_unless_numbered(self, numbers: list[str], argument: str) -> None:
        """Only a label that is a column's number tells which column is its own."""
        if len(self.columns[0]) > 2:
            return
        gold = self.gold if isinstance(self.gold, tuple) else self.gold.tolist()
        labels = {label for own in gold for label in own} if self.has_sets else set(gold)
        # As a text, "10" sorts before "2".
        known = {*range(len(numbers)), *(numbers if len(numbers) <= 10 else ())}
        if not labels <= known:
            raise Error(
                f"cannot tell which labels the {len(numbers)} columns of {argument} are of",
                ["name them, as with classes=model.classes_"],
            )

    def add(self, argument: str, name: str, values: Any) -> None:
        if values is None:
            return
        cells = cells_in(values, argument)
        if self.rows is None:
            self.rows = len(cells)
        if len(cells) != self.rows:
            raise Error(
                f"y_true has {self.rows:,} values, and {argument} has {len(cells):,}",
                ["give one value for each case"],
            )
        is_listed = len(cells) > 0 and isinstance(cells[0], list | tuple)
        if name == "label":
            self.gold = cells
            self.has_sets = (
                len(cells) > 0
                and isinstance(cells[0], Collection)
                and not isinstance(cells[0], str | bytes)
            )
        if name in ("confidence", "y_proba") or (self.classes and name in ("label", "predicted")):
            if is_listed and len(set(map(len, cells))) == 1:
                import numpy

                cells = numpy.array(cells) if is_matrix(numpy.array(cells[:1])) else cells
        if is_matrix(cells):
            self.add_matrix(argument, name, cells, self.labels_of(values, cells, argument))
        else:
            if name == "y_proba" and len(cells) > 0 and isinstance(cells[0], Mapping):
                name = "probabilities"
            elif name == "y_proba" and self.classes and len(self.classes) == 2:
                self.positive = self.classes[1]
            self.columns.append(column_of(name, cells, is_kept=True))

    def add_matrix(self, argument: str, name: str, matrix: Any, labels: list[str]) -> None:
        may_be_marks = name == "label" or (name == "predicted" and self.has_sets)
        if may_be_marks and is_of_marks(matrix):
            self.columns.append((name, matrix != 0, labels))
        elif name in ("predicted", "confidence", "y_proba") and matrix.dtype.kind == "f":
            scale = "logit" if (matrix < 0).any() else "prob"
            for at, label in enumerate(labels):
                self.columns.append(column_of(f"{scale}_{label}", matrix[:, at], is_kept=True))
        else:
            raise Error(
                f"{argument} has {len(labels)} values for each case",
                ["give one; or for several labels a case, lists of them or a matrix of 0 and 1"],
            )

    def table(self, name: str) -> _engine.Table:
        return table_of_columns(name, self.columns, keeps_empty_rows=True)
