"""Python's models, as the engine asks them: see python_classifier.cpp."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, overload

from ._values import is_a, spell

if TYPE_CHECKING:
    from concurrent.futures import Future

# A case's number, the kind of its failure or "", JSON or a message, a traceback, and seconds.
Deliver = Callable[[int, str, str, str, float | None], None]
Doom = list[str] | None  # Why the run cannot go on, and then the mends.

USUAL_CALLS_IN_FLIGHT = 8


class Task(NamedTuple):
    labels: list[str]
    takes_sets: bool
    seed: int
    jobs: int
    timeout: float | None


class Texts(str):
    """A case with several texts: all of them joined, and in `texts` each by its column."""

    texts: dict[str, str]


def text_from(given: str | tuple[str, list[tuple[str, str]]]) -> str:
    if isinstance(given, str):
        return given
    joined = Texts(given[0])
    joined.texts = dict(given[1])
    return joined


def describe(fault: BaseException) -> str:
    import traceback

    words = traceback.format_exception_only(fault)[0 if not isinstance(fault, SyntaxError) else -1]
    return words.strip().encode(errors="replace").decode()


class Model:
    learns = False
    is_free = False
    size: int | None = None  # Of a list of texts, if it takes one.
    outputs: Sequence[str] = ()  # If it has labels of its own.
    gives_several = False

    def __init__(self, model: Any) -> None:
        from ._identity import fingerprint

        self.model = model
        self.identity = {"code_hash": fingerprint(model)}
        self.first_exception: BaseException | None = None

    def ask(self, texts: Any, task: Task) -> Any:
        return self.model(texts)

    def classify(self, texts: list[Any], task: Task, deliver: Deliver) -> Doom:
        return Asking(self, [text_from(text) for text in texts], task, deliver).finish()


class Asking:
    """Asks about each text once. An awaitable answer is waited for while others are asked."""

    def __init__(self, model: Model, texts: list[str], task: Task, deliver: Deliver) -> None:
        self.model, self.texts, self.task, self.deliver = model, texts, task, deliver
        cases, size = range(len(texts)), model.size or 1
        self.waiting = deque(cases[at : at + size] for at in cases[::size])
        self.running: dict[Future[Any], tuple[range, float]] = {}
        self.doom: Doom = None

    def finish(self) -> Doom:
        most = self.task.jobs or USUAL_CALLS_IN_FLIGHT
        try:
            while (self.waiting or self.running) and not self.doom:
                if self.waiting and len(self.running) < most:
                    self.ask(self.waiting.popleft())
                else:
                    self.collect()
        finally:
            for call in self.running:
                call.cancel()
        return self.doom

    def ask(self, cases: range) -> None:
        started = time.perf_counter()
        given = self.texts[cases.start : cases.stop]
        try:
            answer = self.model.ask(given if self.model.size else given[0], self.task)
        except Exception as fault:
            self.fail(cases, fault)
            return
        if isinstance(answer, Awaitable):
            from ._event_loop import start

            self.running[start(answer, self.task.timeout)] = cases, started
        else:
            self.settle(cases, answer, started)

    def collect(self) -> None:
        from concurrent.futures import FIRST_COMPLETED, CancelledError, wait

        # A signal that another thread took would not end a wait without a limit.
        for call in wait(self.running, 0.1, FIRST_COMPLETED).done:
            cases, started = self.running.pop(call)
            answer, fault = (None, CancelledError()) if call.cancelled() else call.result()
            if fault is None:
                self.settle(cases, answer, started)
            elif isinstance(fault, Exception):
                self.fail(cases, fault)
            else:
                raise fault

    def fail(self, cases: range, fault: Exception) -> None:
        """A list is halved until the texts that are to blame stand alone."""
        import traceback

        if len(cases) > 1:
            self.waiting.extendleft([cases[len(cases) // 2 :], cases[: len(cases) // 2]])
            return
        self.model.first_exception = self.model.first_exception or fault
        trace = "".join(traceback.format_exception(fault)).encode(errors="replace").decode()
        kind = "timeout" if isinstance(fault, TimeoutError) else "exception"
        self.deliver(cases.start, kind, describe(fault), trace, None)

    def settle(self, cases: range, answer: Any, started: float) -> None:
        seconds = time.perf_counter() - started
        try:
            answers = listed(answer) if self.model.size else [answer]
        except Exception as fault:  # A generator does its work only now.
            self.fail(cases, fault)
            return
        if answers is None or len(answers) != len(cases):
            got = f"a {type(answer).__name__}" if answers is None else f"{len(answers)} answers"
            mend = "return a list with one answer for each text, in their order"
            self.doom = [f"it returned {got} for {len(cases)} texts", mend]
            return
        for case, each in zip(cases, answers, strict=True):
            try:
                kind, content = "", spell(with_confidence_named(each))
                content.encode()
                if content == "null" and each is not None:
                    raise ValueError(f"it is {each}")
            except Exception as fault:
                kind, content = "malformed", f"the answer is no label: {describe(fault)}"
            self.deliver(case, kind, content, "", None if self.model.size else seconds)


def listed(answers: Any) -> list[Any] | None:
    if is_a(answers, "pandas", "DataFrame"):
        return list(answers.to_dict("records"))
    is_unordered = isinstance(answers, str | bytes | Mapping | set | frozenset)
    return None if is_unordered or not hasattr(answers, "__iter__") else list(answers)


def with_confidence_named(answer: Any) -> Any:
    if isinstance(answer, tuple) and len(answer) == 2 and not hasattr(answer, "_fields"):
        label, chance = answer
        if isinstance(chance, Mapping):
            return {"label": label, "probabilities": chance}
        is_whole = isinstance(chance, int) or is_a(chance, "numpy", "integer")
        is_number = hasattr(chance, "__float__") and not isinstance(chance, str)
        if chance is None or (is_number and not (is_whole and not isinstance(label, str))):
            return {"label": label, "confidence": chance}
    return answer


class Batch:
    """A function of a list of texts; see `batch`."""

    def __init__(self, function: Callable[[list[str]], Any], size: int) -> None:
        self.__wrapped__ = function
        self.size = size

    def __call__(self, texts: list[str]) -> Any:
        return self.__wrapped__(texts)


@overload
def batch(function: Callable[[list[str]], Any], size: int = 64) -> Batch: ...
@overload
def batch(*, size: int) -> Callable[[Callable[[list[str]], Any]], Batch]: ...
def batch(function: Callable[[list[str]], Any] | None = None, size: int = 64) -> Any:
    """Marks a function that takes up to `size` texts, and returns an answer for each."""
    if size < 1 or not (function is None or callable(function)):
        raise ValueError("assay.batch takes a function, and a size of 1 or more")
    return (lambda given: Batch(given, size)) if function is None else Batch(function, size)
