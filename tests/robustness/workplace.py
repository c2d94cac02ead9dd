"""A scratch folder with a small corpus, in which the real program is run."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
PROGRAM = os.environ["ASSAY_TEST_PROGRAM"]
TICKETS = "text,label\n" + "".join(
    f"refund invoice {n},billing\nmy café parcel {n},delivery\n" for n in range(5)
)
REPORT = '<testsuite><testcase classname="test_a" name="test_b">{}</testcase></testsuite>'


class Workplace(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.program = PROGRAM
        self.folder = self.home / "work"
        self.folder.mkdir()
        (self.home / "tmp").mkdir()
        self.environment = {
            "PATH": os.environ["PATH"],
            "TMPDIR": str(self.home / "tmp"),
            "ASSAY_CACHE_DIR": "cache",
        }
        self.write("tickets.csv", TICKETS)

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, "utf-8")

    def assay(self, command, status=0, variables=None, **options):
        """`command` is split at spaces. A status of None allows any."""
        done = subprocess.run(
            [self.program, *command.split()],
            cwd=self.folder,
            env=self.environment | (variables or {}),
            check=False,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options,
        )
        if status is not None:
            self.assertEqual(done.returncode, status, (command, done.stderr))
        return done
