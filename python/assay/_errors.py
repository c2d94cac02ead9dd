from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._results import Evaluation


class Error(ValueError):
    """A fault that you can mend. `hints` say how, in the words of the program."""

    __module__ = "assay"

    def __init__(self, message: str, hints: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.message = message
        self.hints = [hint for hint in hints if hint]
        self.result: Evaluation | None = None  # The other runs, where only some have no score.

    def __str__(self) -> str:
        lines = [self.message, *self.hints]
        flags = re.findall(r"(?<![\w-])--([a-z][a-z-]+)", re.sub("`.*?`", "", " ".join(lines)))
        if options := dict.fromkeys(flag.replace("-", "_") + "=" for flag in flags):
            lines.append("in Python: " + ", ".join(options))
        return "\n  ".join(lines)


class AssayWarning(UserWarning):
    """What the program prints after `warning:`."""

    __module__ = "assay"
