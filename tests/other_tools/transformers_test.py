"""The example for transformers, against its stored answers: python3 transformers_test.py"""

import json
import shutil
import unittest

from scoring import PROJECT, ScoringTest, python_with_transformers

FAMILY = PROJECT / "tests/classifiers/family"


@unittest.skipUnless(shutil.which("micromamba"), "transformers is installed with micromamba")
class Transformers(ScoringTest):
    def rows(self, cases, arguments, *flags):
        python = python_with_transformers()
        example = PROJECT / "examples/python/transformers_model.py"
        command = f"exec:'{python}' '{example}' '{FAMILY}/roberta' {arguments}"
        self.write("cases.jsonl", "".join(json.dumps(case) + "\n" for case in cases))
        shown = self.assay("eval", "cases.jsonl", "-c", command, "--timeout=600", "--json", *flags)
        stored = self.folder / json.loads(shown)["runs"][0]["path"] / "predictions.jsonl"
        return {row["id"]: row for row in map(json.loads, stored.read_text().splitlines())}

    def setUp(self):
        super().setUp()
        self.known = json.loads((FAMILY / "reference.json").read_text())

    def test_a_fine_tuned_model_reads_pairs(self):
        labels = self.known["labels"]
        cases = [
            {"id": str(at), "a": a, "b": b, "label": labels[at % 3]}
            for at, (a, b) in enumerate(self.known["pairs"])
        ]
        rows = self.rows(cases, "", "--text-column=a", "--text-column=b")
        for at, chances in enumerate(self.known["roberta"]["pairs"]):
            for label, chance in zip(labels, chances, strict=True):
                self.assertAlmostEqual(rows[str(at)]["probabilities"][label], chance, 4)

    def test_an_entailment_model_chooses_among_any_labels(self):
        known = self.known["roberta"]["zero_shot"]
        text = self.known["texts"][0]
        cases = [{"id": label, "text": text, "label": label} for label in known]
        rows = self.rows(cases, "--labels " + " ".join(known))
        for label, chance in known.items():
            self.assertAlmostEqual(rows[label]["probabilities"][label], chance, 4)
            self.assertEqual(rows[label]["predicted"], max(known, key=known.get))


if __name__ == "__main__":
    unittest.main()
