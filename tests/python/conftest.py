"""Tests of the installed wheel; see `install`. Each runs in an empty folder."""

import json
import os
import random
import subprocess
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ASSAY_TEST_BUILD", PROJECT / "build"))
WORDS = {
    "billing": "invoice charge fee refund",
    "delivery": "parcel courier box late",
    "login": "password locked account code",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ASSAY_CACHE_DIR", str(tmp_path / ".cache"))
    return tmp_path


def tickets(count=90, seed=0):
    """One case in five has the words of any label, so that no classifier is always right."""
    chance = random.Random(seed)
    cases = []
    for number in range(count):
        label = list(WORDS)[number % 3]
        about = label if chance.random() < 0.8 else chance.choice(list(WORDS))
        words = chance.sample(WORDS[about].split(), 2)
        words += ["".join(chance.choices("bcdfgklmnp", k=7)) for _ in range(3)]
        cases.append({"id": f"c{number}", "text": " ".join(words), "label": label})
    return cases


def by_words(text):
    return next(label for label, words in WORDS.items() if text.split()[0] in words)


def write_lines(name, rows):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return name


def program(*arguments, status=0):
    """The built program, which shares no Python with the package."""
    command = [os.environ.get("ASSAY_TEST_PROGRAM", BUILD / "assay"), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stderr
    return done


def program_json(*arguments, status=0):
    return json.loads(program(*arguments, "--json", status=status).stdout)


def leaves(value, place=""):
    """Each value of the JSON by its place, so that a failure shows just what differs."""
    if not isinstance(value, dict | list) or not value:
        return {place: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {at: leaf for key, item in items for at, leaf in leaves(item, f"{place}/{key}").items()}
