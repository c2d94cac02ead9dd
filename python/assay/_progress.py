"""Shows warnings, notes and progress while the engine works."""

from __future__ import annotations

import os
import sys
import warnings
from typing import Any

from . import _engine
from ._errors import AssayWarning


def in_notebook() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel")


def warn(message: str) -> None:
    """Names the user's line, however deep in this package it is called."""
    level, frame = 1, sys._getframe()
    while frame.f_back and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(__file__):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, AssayWarning, stacklevel=level)


class Listener:
    def __init__(self, quiet: bool = False) -> None:
        self.quiet = quiet
        self.terminal = _engine.Terminal()
        self.bar: Any = None

    def __enter__(self) -> Listener:
        return self

    def __exit__(self, *fault: object) -> None:
        self.terminal.progress("", 0, 0)
        if self.bar is not None:
            self.bar.update({"text/html": "", "text/plain": ""}, raw=True)

    def warn(self, message: str) -> None:
        if not self.quiet:
            self.terminal.progress("", 0, 0)
            warn(message)

    def note(self, message: str) -> None:
        if not self.quiet:
            self.terminal.progress("", 0, 0)
            print("note:", message, file=sys.stderr)

    def progress(self, work: str, done: int, total: int) -> None:
        if self.quiet:
            return
        if not in_notebook():
            self.terminal.progress(work, done, total)
            return
        from html import escape

        from IPython.display import display

        words = f"{work}: {done:,} of {total:,}"
        html = f'<progress value="{done}" max="{total}"></progress> {escape(words)}'
        shown = {"text/html": html, "text/plain": words}
        if self.bar is None:
            self.bar = display(shown, raw=True, display_id=True)
        else:
            self.bar.update(shown, raw=True)
