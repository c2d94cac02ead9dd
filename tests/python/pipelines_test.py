"""Pipelines of the real transformers, against its stored answers."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import assay
import pytest
from conftest import PROJECT
from scoring import python_with_transformers

FAMILY = PROJECT / "tests/classifiers/family"
JOB = """
import json, sys
import assay
from transformers import pipeline

for line in sys.stdin:
    kind, folder, cases, options = json.loads(line)
    assay.evaluate(cases, pipeline(kind, model=folder), **options).runs[0].save(kind + ".jsonl")
"""


@pytest.mark.skipif(
    not shutil.which("micromamba"), reason="transformers is installed with micromamba"
)
def test_fine_tuned_and_zero_shot(folder):
    known = json.loads((FAMILY / "reference.json").read_text())
    labels, zero_shot = known["labels"], known["roberta"]["zero_shot"]
    pairs = [
        {"id": str(at), "a": a, "b": b, "label": labels[at % 3]}
        for at, (a, b) in enumerate(known["pairs"])
    ]
    texts = [{"id": label, "text": known["texts"][0], "label": label} for label in zero_shot]
    jobs = [
        ["text-classification", str(FAMILY / "roberta"), pairs, {"text_column": ["a", "b"]}],
        ["zero-shot-classification", str(FAMILY / "roberta"), texts, {}],
    ]
    for part in Path(assay.__file__).parents[1].glob("assay*"):
        (folder / part.name).symlink_to(part)
    subprocess.run(
        [python_with_transformers(), "-c", JOB],
        input="".join(json.dumps(job) + "\n" for job in jobs),
        text=True,
        check=True,
        env=os.environ | {"HF_HUB_OFFLINE": "1"},
    )

    def chances(name):
        rows = map(json.loads, Path(f"{name}.jsonl").read_text().splitlines())
        return {row["id"]: row["probabilities"] for row in rows}

    assert chances("text-classification") == {
        str(at): pytest.approx(dict(zip(labels, expected, strict=True)), abs=1e-4)
        for at, expected in enumerate(known["roberta"]["pairs"])
    }
    assert chances("zero-shot-classification") == dict.fromkeys(
        zero_shot, pytest.approx(zero_shot, abs=1e-4)
    )
