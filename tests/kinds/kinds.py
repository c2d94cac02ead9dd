"""Files of each kind of label, and JSON that is held to its schema."""

import csv
import json
import random

from conformance import faults
from scoring import PROJECT, ScoringTest

DATA = PROJECT.parent / "shared/data"
WORDS = {
    "billing": "invoice charge fee",
    "delivery": "parcel courier box",
    "rude": "idiot fool useless",
}


def tagged_cases(count, seed=0):
    """Each label has words of its own, and a case has any number of them."""
    chance = random.Random(seed)
    cases = []
    for number in range(count):
        labels = [label for label in WORDS if chance.random() < 0.4]
        words = [word for label in labels for word in chance.sample(WORDS[label].split(), 2)]
        words += ["".join(chance.choices("bcdfgklmnp", k=7)) for _ in range(3)]
        split = "test" if number % 4 == 0 else "train"
        cases.append({"id": f"c{number}", "text": " ".join(words), "label": labels, "split": split})
    return cases


class KindTest(ScoringTest):
    def lines(self, name, rows):
        return self.write(name, "".join(json.dumps(row) + "\n" for row in rows))

    def table(self, name, header, rows):
        with open(self.folder / name, "w", newline="") as file:
            csv.writer(file).writerows([header, *rows])
        return name

    def json(self, *arguments, status=0):
        result = json.loads(self.assay(*map(str, arguments), "--json", status=status))
        schema = {"score": "eval", "corpus": "corpus-audit"}.get(arguments[0], arguments[0])
        if schema not in ("history", "train"):
            self.assertEqual(faults(schema, result), [])
        return result

    def run_of(self, *arguments):
        (run,) = self.json(*arguments)["runs"]
        return run

    def stored_rows(self, run):
        lines = (self.folder / run["path"] / "predictions.jsonl").read_text().splitlines()
        rows = sorted(map(json.loads, lines), key=lambda row: row["id"])
        metrics = json.loads((self.folder / run["path"] / "metrics.json").read_text())
        self.assertEqual(faults("metrics", metrics), [])
        return rows

    def exported(self, name, *flags):
        self.assay("corpus", "export", name, "-o", "out.jsonl", "--force", *flags)
        return [json.loads(line) for line in (self.folder / "out.jsonl").read_text().splitlines()]

    def refusal(self, *arguments):
        self.assay(*arguments, status=2)
        return self.said
