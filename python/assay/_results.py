"""What the calls return."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from . import _engine, _frames
from ._errors import Error
from ._parts import Calibration, Confusion, Figures, GatedRun, LabelFigures, Pair, Suite
from ._progress import Listener
from ._record import Estimate, Record

if TYPE_CHECKING:
    import pathlib

Path = str | os.PathLike[str]

# A notebook's file holds each page that it shows.
INLINE_TEXT_BYTES = 2 << 20
MOST_INLINE_ROWS = 200_000


class Failure(NamedTuple):
    """A case with no answer. For an exception, `traceback` is as Python prints it."""

    id: str
    kind: str
    message: str
    traceback: str


class Result(Record):
    def __init__(self, shown: _engine.Shown) -> None:
        self._shown: _engine.Shown | None = shown

    @cached_property
    def _json(self) -> dict[str, Any]:  # type: ignore[override]
        return dict(json.loads(self._held().json()))

    def _held(self) -> Any:
        if self._shown is None:
            raise Error(
                "this result was pickled, which keeps only its figures",
                ["to keep its cases, store it with save() and open it with assay.load()"],
            )
        return self._shown

    def __getstate__(self) -> dict[str, Any]:
        return {"_json": self._json, "_shown": None}

    def __deepcopy__(self, memo: object) -> Result:
        return self

    def __str__(self) -> str:
        return repr(self) if self._shown is None else self._shown.text().rstrip()

    def to_markdown(self) -> str:
        return str(self._held().markdown())

    def _repr_markdown_(self) -> str | None:
        return None if self._shown is None else self._shown.markdown()


class Scored(Result):
    """What one run and several have in common."""

    def _each(self) -> list[Run]:
        raise NotImplementedError

    def _leaderboard(self) -> list[_frames.Row]:
        return [_frames.leaderboard_row(run._json) for run in self._each()]

    def __str__(self) -> str:
        return repr(self) if self._shown is None else self.to_text()

    def to_text(self, detail: Literal["brief", "screen", "full"] = "screen") -> str:
        """What the program prints."""
        return str(self._held().screen(detail)).rstrip()

    def to_latex(self) -> str:
        return str(self._held().latex())

    def to_html(self, path: Path | None = None, *, no_text: bool = False) -> str:
        """The report's page, which is also written to `path`."""
        page = str(self._held().html(no_text, 0, Listener()))
        if path is not None:
            _engine.write(path, page)
        return page

    def to_pandas(self, table: Literal["leaderboard", "labels", "cases"] = "leaderboard") -> Any:
        """A row for each classifier, for each of its labels, or for each of its cases."""
        import pandas

        if table == "leaderboard":
            return _frames.frame_of(self._leaderboard())
        if table == "labels":
            return _frames.frame_of([r for run in self._each() for r in _frames.label_rows(run)])
        if table == "cases":
            return pandas.concat(map(_frames.case_frame, self._each()), ignore_index=True)
        raise Error(f'there is no table "{table}"', ["choose leaderboard, labels or cases"])

    def _repr_markdown_(self) -> None:
        return None

    def _repr_html_(self) -> str | None:
        from html import escape

        runs = self._each()
        if self._shown is None or all(run.no_score for run in runs):
            return None
        if sum(run.n for run in runs) > MOST_INLINE_ROWS:
            return f"<pre>{escape(self.to_text())}</pre>"
        page = self._held().html(False, INLINE_TEXT_BYTES, Listener(quiet=True))
        # Without a base of its own, the page's links would lead to the notebook's address.
        page = page.replace("<head>", '<head><base href="about:srcdoc">', 1)
        return (
            '<iframe title="assay report" sandbox="allow-scripts allow-downloads" '
            f'style="width: 100%; height: 720px; border: 0" srcdoc="{escape(page)}"></iframe>'
        )


class Run(Scored, Figures):
    """One classifier's answers on one corpus, with their figures."""

    classifier: str
    corpus: str | None
    per_label: int | None
    draw: int | None
    path: str
    n: int
    cases: int
    units: int
    errors: int
    errors_by_kind: dict[str, int]
    answered: float
    no_score: str | None
    tied_with_best: bool | None
    accuracy_before_floor: Estimate
    per_class: dict[str, LabelFigures]
    confusion: Confusion | None
    calibration: Calibration
    slices: dict[str, dict[str, Record]]
    perturbations: dict[str, Record] | None
    warnings: list[str]

    def __init__(self, among: Evaluation, at: int) -> None:
        self._shown = among._shown and among._held().one(at)
        self._json = among._json["runs"][at]

    def _each(self) -> list[Run]:
        return [self]

    @property
    def kind(self) -> str:
        return str(self._json.get("kind", "single"))

    @property
    def failures(self) -> list[Failure]:
        """The cases that `errors` counts."""
        return [Failure(*parts) for parts in self._held().failures(0)] if self.errors else []

    def save(self, path: Path = "results") -> pathlib.Path:
        """Stores it below that folder, or in a file of predictions if `path` ends in .jsonl."""
        is_file = os.fspath(path).endswith(".jsonl")
        if not is_file and self._json["run"] is None:
            from urllib.parse import quote

            path, is_file = os.path.join(path, quote(self.classifier, " #") + ".jsonl"), True
        saved: pathlib.Path = self._held().save(0, path, is_file)
        return saved

    def _headline(self) -> str:
        figure = self._held().leader(0) if self._shown else "accuracy"
        score = "no score" if self.no_score else f"{figure} {self[figure]}"
        return f"{_engine.printable(self.classifier)}: {score}"

    def __repr__(self) -> str:
        unanswered = f", {self.errors:,} with no answer" if self.errors else ""
        return f"<Run {self._headline()}, {self.cases:,} cases{unanswered}>"


class Evaluation(Scored):
    """Runs, in the order given. With one run, it also has that run's attributes."""

    suite: Suite | None

    @cached_property
    def runs(self) -> list[Run]:
        return [Run(self, at) for at in range(len(self._json["runs"]))]

    def _each(self) -> list[Run]:
        return self.runs

    def _ranked(self) -> list[Run]:
        return [self.runs[at] for at in self._held().ranking()] if self._shown else self.runs

    def _leaderboard(self) -> list[_frames.Row]:
        if self.suite is None:
            return [_frames.leaderboard_row(run._json) for run in self._ranked()]
        first, last = (*_frames.PLACE, "draws"), ("sd", "best", "tied_with_best")
        return [_frames.flat(cell, first, last) for cell in self._json["suite"]["cells"]]

    def __iter__(self) -> Iterator[Run]:
        return iter(self.runs)

    def __len__(self) -> int:
        return len(self.runs)

    def __contains__(self, key: str) -> bool:
        return key in self._json or any(run.classifier == key for run in self.runs)

    def __getitem__(self, key: str | int) -> Any:
        """A run by its place or its classifier's name, or a key of the JSON."""
        if isinstance(key, int):
            return self.runs[key]
        if key in self._json:
            return self.runs if key == "runs" else super().__getitem__(key)
        named = [run for run in self.runs if run.classifier == key]
        if len(named) != 1:
            raise KeyError(f'{len(named)} runs are called "{key}"; choose one of .runs')
        return named[0]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name in ("runs", "suite", *self._json):
            return super().__getattr__(name)
        if len(self.runs) > 1 and hasattr(self.runs[0], name):
            raise AttributeError(f'there are {len(self.runs)} runs; each of .runs has its "{name}"')
        return getattr(self.runs[0], name)

    def save(self, path: Path = "results") -> list[pathlib.Path]:
        """Stores each run below that folder."""
        runs = self.runs
        files = [run.classifier for run in runs if run._json["run"] is None]
        if len(set(files)) < len(files) or (len(runs) > 1 and os.fspath(path).endswith(".jsonl")):
            raise Error("several runs would share one file", ["save each of .runs by itself"])
        return [run.save(path) for run in runs]

    def __repr__(self) -> str:
        if self.suite is not None:
            names = ", ".join(dict.fromkeys(cell.classifier for cell in self.suite.cells))
            corpora = ", ".join(self.suite.corpora)
            return _engine.printable(f"<Evaluation of {names} on {corpora}, {len(self)} runs>")
        lines = [run._headline() for run in self._ranked()]
        return (
            "<Evaluation " + ";\n            ".join(lines[:10] + ["..."] * (len(lines) > 10)) + ">"
        )


class Comparison(Result):
    """Every pair of runs. With one pair, it also has that pair's attributes."""

    pairs: list[Pair]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name in self._json:
            return super().__getattr__(name)
        if len(self.pairs) > 1:
            raise AttributeError(f'there are {len(self.pairs)} pairs; look for "{name}" in .pairs')
        return getattr(self.pairs[0], name)

    def to_pandas(self) -> Any:
        """A row for each pair. A figure is b's minus a's."""
        first = ("a", "b", "verdict", "p_value", "p_holm", "n", "fixed_count", "broken_count")
        return _frames.frame_of([_frames.flat(pair, first) for pair in self._json["pairs"]])

    def __repr__(self) -> str:
        def words(pair: Pair) -> str:
            figure = pair._json.get("figure", "accuracy")
            change = f"{pair.verdict}, {figure} {pair[figure]:+.3f}, p = {pair.p_holm:.2g}"
            return _engine.printable(f"{pair.a} to {pair.b}: {change}")

        lines = [words(pair) for pair in self.pairs[:10]] + ["..."] * (len(self.pairs) > 10)
        return "<Comparison " + ";\n            ".join(lines) + ">"


class Gate(Result):
    """True only if it passed, so `assert assay.gate(...)` holds too."""

    passed: bool
    verdict: Literal["passed", "failed", "inconclusive"]
    reasons: list[str]
    runs: list[GatedRun]

    def __bool__(self) -> bool:
        return self.passed

    def assert_passed(self) -> None:
        """Fails a test, in the gate's own words, if it failed or could not tell."""
        __tracebackhide__ = True
        if not self.passed:
            reasons = map(_engine.printable, self.reasons)
            raise AssertionError(f"gate {self.verdict}: " + "; ".join(reasons) + f"\n\n{self}")

    def __repr__(self) -> str:
        reasons = ": " + "; ".join(self.reasons[:3]) if self.reasons else ""
        return _engine.printable(f"<Gate {self.verdict}{reasons}>")
