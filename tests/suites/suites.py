"""Small corpora, and a program whose mistakes a test chooses."""

import csv
import json
import random
import sys

from scoring import ScoringTest

TOPICS = {
    "billing": "invoice charge card payment fee",
    "delivery": "parcel courier late address box",
    "account": "password login email profile locked",
}

# Right, but for the first cases of a corpus, as many as wrong.json says. It notes what it is asked.
PROGRAM = """
import json, os, signal, sys
wrong = json.load(open("wrong.json"))
for line in sys.stdin:
    corpus, number = json.loads(line)["id"].split("-")
    with open("asked.txt", "a") as asked:
        print(corpus, file=asked)
    if wrong.get(corpus) == "kill":
        os.kill(os.getppid(), signal.SIGKILL)
        sys.exit()
    slip = int(number) < wrong.get(corpus, 0)
    label = ["billing", "delivery", "account"][(int(number) + slip) % 3]
    print(json.dumps({"label": label}), flush=True)
"""


class SuiteTest(ScoringTest):
    def setUp(self):
        super().setUp()
        self.write("program.py", PROGRAM)
        self.slip()
        self.program = f"exec:exec {sys.executable} program.py"  # So that assay is its parent.
        for name in "abc":
            self.corpus(f"{name}.csv", name)

    def table(self, name, header, rows):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        with open(self.folder / name, "w", newline="") as file:
            csv.writer(file).writerows([header, *rows])
        return name

    def corpus(self, name, prefix, test=60, train=60):
        chance = random.Random(prefix)
        every_word = " ".join(TOPICS.values()).split()
        rows = []
        for number in range(test + train):
            label = list(TOPICS)[number % 3]
            words = chance.sample(TOPICS[label].split(), 2) + chance.sample(every_word, 2)
            words += ["".join(chance.choices("bcdfgklmnp", k=7)) for _ in range(3)]
            split = "test" if number < test else "train"
            rows.append([f"{prefix}-{number}", " ".join(words), label, split])
        return self.table(name, ["id", "text", "label", "split"], rows)

    def slip(self, **wrong):
        self.write("wrong.json", json.dumps(wrong))

    def asked(self):
        """The corpora that the program was asked about since the last call."""
        file = self.folder / "asked.txt"
        names = set(file.read_text().split()) if file.exists() else set()
        file.unlink(missing_ok=True)
        return names

    def json(self, *arguments, status=0):
        return json.loads(self.assay(*map(str, arguments), "--json", status=status))

    def suite(self, *arguments, status=0):
        return self.json(*arguments, status=status)["suite"]

    def rows(self, run):
        lines = (self.folder / run["path"] / "predictions.jsonl").read_text().splitlines()
        return [json.loads(line) for line in lines]


def accuracies(suite):
    return {(c["corpus"], c["classifier"]): c["accuracy"]["value"] for c in suite["cells"]}
