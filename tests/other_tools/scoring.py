"""Runs the real program in a scratch folder."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parents[1]
PROGRAM = os.environ.get("ASSAY_TEST_PROGRAM", PROJECT / "build/assay")


def python_with_transformers():
    """Of this Python's version, so that the wheel serves it too."""
    version = "python={}.{}".format(*sys.version_info)
    tool = [PROJECT / "scripts/conda-tool", "transformers", "5", "pytorch-cpu", version]
    return Path(subprocess.check_output(tool, text=True).strip()).with_name("python")


class ScoringTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return name

    def assay(self, *arguments, status=0, feed=b""):
        """Returns standard output, and leaves standard error in `self.said`."""
        done = subprocess.run(
            [PROGRAM, *arguments],
            cwd=self.folder,
            input=feed,
            capture_output=True,
            env=os.environ | {"XDG_CACHE_HOME": str(self.folder / "cache")},
        )
        allowed = (0, 1) if status is None else (status,)
        self.said = " ".join(done.stderr.decode().split())
        self.assertIn(
            done.returncode,
            allowed,
            self.said + done.stdout.decode(),
        )
        return done.stdout.decode()

    def runs(self, *arguments, **options):
        return json.loads(self.assay("score", "--json", *arguments, **options))["runs"]

    def score(self, *arguments, **options):
        (run,) = self.runs(*arguments, **options)
        return run

    def cells(self, run):
        labels, counts = run["confusion"]["labels"], run["confusion"]["counts"]
        return {
            (labels[gold], labels[answer]): count
            for gold, row in enumerate(counts)
            for answer, count in enumerate(row)
            if count
        }
