"""Drives the real program in a scratch folder, and holds JSON to the schemas."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from functools import cache
from pathlib import Path

from jsonschema import Draft202012Validator

SOURCE = Path(__file__).resolve().parents[2]
FORMATS = SOURCE / "tests" / "formats"
PROGRAM = os.environ["ASSAY_TEST_PROGRAM"]
sys.path.insert(0, str(SOURCE / "tests" / "action"))  # For its stand-ins.


@cache
def published(name):
    return json.loads((SOURCE / "schemas" / f"{name}.schema.json").read_text())


def schema_names():
    return sorted(path.name.split(".")[0] for path in (SOURCE / "schemas").glob("*.schema.json"))


def closed(node, name):
    """With its references filled in, and refusing each key that it does not describe."""
    if isinstance(node, list):
        return [closed(item, name) for item in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        file, _, pointer = node["$ref"].partition("#")
        name = file.removesuffix(".schema.json") or name
        target = published(name)
        for step in pointer.split("/")[1:]:
            target = target[step]
        return closed(target, name)
    result = {key: closed(value, name) for key, value in node.items() if key != "$defs"}
    if "type" in node and "properties" in node:
        # A row that is added to the table of figures needs no entry in a schema.
        figure = {"type": "object", "required": ["value", "low", "high"]}
        result["additionalProperties"] = figure if "macro_f1" in node["properties"] else False
    return result


@cache
def validator(name):
    return Draft202012Validator(closed(published(name), name))


def faults(name, value):
    errors = validator(name).iter_errors(value)
    return [
        f"{list(e.absolute_path)}: {[c.message[:200] for c in e.context or [e]]}" for e in errors
    ]


def lines_of(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


class ProgramTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.cache = self.home / "the cache?"
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "ASSAY_CACHE_DIR": str(self.cache),
            "HF_HUB_OFFLINE": "1",
        }
        self.launcher = []

    def serve(self, stand_in):
        self.addCleanup(stand_in.close)
        return stand_in

    def write(self, name, content):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, list):
            content = "".join(json.dumps(row) + "\n" for row in content)
        path.write_text(content)
        return path

    def start(self, *words):
        return subprocess.Popen(
            [*self.launcher, PROGRAM, *map(str, words)],
            cwd=self.home,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def assay(self, *words, status=0):
        with self.start(*words) as program:
            out, err = program.communicate()
        self.assertEqual(program.returncode, status, out + err)
        return out, err

    def holds(self, name, value):
        self.assertEqual(faults(name, value), [], name)
        return value

    def printed(self, name, *words, status=0):
        return self.holds(name, json.loads(self.assay(*words, "--json", status=status)[0]))

    def stored(self, name, path):
        return self.holds(name, json.loads((self.home / path).read_text()))
