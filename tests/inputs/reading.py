"""What the tests of inputs share."""

import json
from pathlib import Path

from conformance import ProgramTest

HERE = Path(__file__).resolve().parent


class Reading(ProgramTest):
    def cases(self, corpus, *flags):
        return [
            json.loads(line)
            for line in self.assay("corpus", "export", corpus, *flags)[0].splitlines()
        ]

    def pairs(self, corpus, *flags):
        return [(case["text"], case["label"]) for case in self.cases(corpus, *flags)]

    def run_of(self, *words):
        return self.printed("eval", *words)["runs"][0]

    def scored(self, table, *flags):
        return self.run_of("score", self.write("p.csv", table), *flags)

    def refusal(self, *words):
        return self.assay(*words, status=2)[1]

    def assert_refused(self, table, cause, *flags, command=("score",)):
        self.assertRegex(self.refusal(*command, self.write("p.csv", table), *flags), cause)

    def cap_memory(self, mebibytes):
        """The sanitizers reserve more address space than any cap."""
        capped = ["sh", "-c", f'ulimit -v {mebibytes * 1024} && exec "$@"', "sh"]
        self.launcher = capped
        with self.start("--version") as program:
            program.communicate()
        if program.returncode != 0:
            self.launcher = []
