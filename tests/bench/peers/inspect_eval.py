"""Inspect's side of the contest: inspect_eval.py CASES URL CONNECTIONS.

Like assay, it stores every case. The display, the live log and the control channel are off.
"""

import json
import sys

from inspect_ai import Task, eval
from inspect_ai.dataset import FieldSpec, json_dataset
from inspect_ai.scorer import pattern
from inspect_ai.solver import generate, system_message

cases, url, connections = sys.argv[1:]
dataset = json_dataset(cases, FieldSpec(input="text", target="label", id="id"))
labels = ", ".join(sorted({sample.target for sample in dataset}))
task = Task(
    dataset=dataset,
    solver=[system_message(f"Answer in JSON, with a label of: {labels}."), generate()],
    scorer=pattern(r'"label": "(\w+)"'),
)
(log,) = eval(
    task,
    model="openai-api/loopback/instant",
    model_base_url=url,
    model_args={"api_key": "none"},
    max_connections=int(connections),
    display="none",
    ctl_server=False,
    log_realtime=False,
    log_model_api=False,
    log_buffer=len(dataset),
    log_header_only=True,
)
accuracy = log.results.scores[0].metrics["accuracy"].value
print(json.dumps({"n": log.results.completed_samples, "accuracy": accuracy}))
