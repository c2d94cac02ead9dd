"""Remakes the logs beside it with Inspect itself (0.3.298) and its mock model.

Needs `pip install inspect-ai`. The answers are scripted, so the figures mean nothing.
"""

import gzip
import itertools
import os
import shutil
import tempfile
from pathlib import Path

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.log import read_eval_log, write_eval_log
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import choice, exact, includes, match, pattern
from inspect_ai.solver import generate, multiple_choice

HERE = Path(__file__).resolve().parent
LABELS = ["billing", "bug", "feature"]
# The text, its label, its channel, and the answers of two epochs. None is an outage.
TICKETS = [
    ("I was charged twice", "billing", "web", ["billing", "billing"]),
    ("The app crashes", "bug", "app", ["Bug.", "billing"]),
    ("Refund my order", "billing", "app", ["The label is billing", "billing"]),
    ("Add a dark mode", "feature", "web", ["bug", " feature\n"]),
    ("Login is broken", "bug", "web", ["bug", None]),
    ("Export to CSV, please", "feature", "app", ["I cannot tell", "feature"]),
]
LETTERS = ["ANSWER: A", "It crashes.\nANSWER: B", "ANSWER: C", "ANSWER: C", "no idea", "ANSWER: C"]


def scripted(name, answers):
    turns = {row[0]: itertools.cycle(each) for row, each in zip(TICKETS, answers, strict=True)}

    def reply(messages, *_):
        answer = next(next(turn for text, turn in turns.items() if text in messages[-1].text))
        if answer is None:
            raise RuntimeError("the service is down")
        output = ModelOutput.from_content(name, answer)
        output.usage = ModelUsage(input_tokens=10, output_tokens=2, total_tokens=12)
        return output

    return get_model(f"mockllm/{name}", custom_outputs=reply, memoize=False)


def run(name, model, **task):
    task = inspect_ai.Task(name="tickets", **task)
    (made,) = inspect_ai.eval(task, model=model, display="none", max_samples=1)
    log = read_eval_log(made.location)
    failed = [part for part in [log, *log.samples] if part.error]
    for part in failed:  # Tracebacks name the machine's folders.
        part.error.traceback = part.error.traceback_ansi = ""
        if part is not log:
            part.events = []
    if failed:
        write_eval_log(log, f"{name}.eval")
    shutil.copy(f"{name}.eval" if failed else made.location, HERE / f"{name}.eval")
    if log.error:
        return
    write_eval_log(log, f"{name}.json")
    packed = gzip.compress(Path(f"{name}.json").read_bytes(), mtime=0)
    (HERE / f"{name}.json.gz").write_bytes(packed)


def main():
    tickets = [
        Sample(input=text, target=label, id=f"t{at + 1}", metadata={"channel": channel})
        for at, (text, label, channel, _) in enumerate(TICKETS)
    ]
    answers = [row[3] for row in TICKETS]
    plain = {"dataset": tickets, "solver": generate()}
    run("match", scripted("small", answers), scorer=match(), **plain)
    run("stopped", scripted("small", [each[1:] for each in answers]), scorer=match(), **plain)
    scorers = [match(), exact(), includes(), pattern("(billing|bug|feature)")]
    large = scripted("large", answers)
    run("epochs", large, scorer=scorers, epochs=2, fail_on_error=False, **plain)
    questions = [
        Sample(input=text, choices=LABELS, target="ABC"[LABELS.index(label)])
        for text, label, *_ in TICKETS
    ]
    letters = scripted("small", [[each] for each in LETTERS])
    run("choice", letters, dataset=questions, solver=multiple_choice(), scorer=choice())


with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    main()
