"""Themes of mistakes, and perturbations: python3 weaknesses_test.py [CLASS]"""

import os
import random
import unittest

from kinds import KindTest

TRIALS = int(os.environ.get("ASSAY_TEST_TRIALS", 40))
LABELS = "abcde"
WORDS = [f"w{chr(97 + n // 26)}{chr(97 + n % 26)}" for n in range(600)]


def answered(seed, planted=0.0, count=2000):
    """A sixth go wrong at random, and all that have the planted word."""
    chance = random.Random(seed)
    weights = [1 / (rank + 1) for rank in range(len(WORDS))]
    rows = []
    for number in range(count):
        label = chance.choice(LABELS)
        words = (
            chance.choices(WORDS, weights, k=9)
            + [f"of{label}"]
            + ["Refund"] * (chance.random() < planted)
        )
        is_wrong = "Refund" in words or chance.random() < 1 / 6
        answer = chance.choice(LABELS.replace(label, "")) if is_wrong else label
        rows.append(
            {"id": f"{seed}-{number}", "text": " ".join(words), "label": label, "predicted": answer}
        )
    return rows


class Mistakes(KindTest):
    def themes(self, rows):
        return self.json("mistakes", self.lines("p.jsonl", rows))["themes"]

    def test_a_planted_word_is_found_and_noise_is_not(self):
        found = sum(
            [theme["word"] for theme in self.themes(answered(seed, 0.05))[:1]] == ["refund"]
            for seed in range(TRIALS)
        )
        alarms = sum(bool(self.themes(answered(seed))) for seed in range(TRIALS))
        print(f"of {TRIALS}: found {found}, false themes {alarms}")
        self.assertGreaterEqual(found, 0.9 * TRIALS)
        self.assertLessEqual(alarms, 0.05 * TRIALS)

    def test_a_theme_tells_its_labels_and_its_worth(self):
        rows = [
            row | {"predicted": "b" if row["label"] == "a" else row["label"]}
            for row in answered(0, count=400)
        ]
        count = sum(row["label"] == "a" for row in rows)
        (theme,) = self.themes(rows)
        self.assertEqual(theme["confusions"], [{"label": "a", "predicted": "b", "count": count}])
        self.assertEqual((theme["gain"]["value"], theme["words"]), (count / 400, ["ofa"]))
        self.assertEqual(self.themes(rows[::-1]), [theme])

    def test_one_group_is_no_theme(self):
        rows = [row | {"group": row["id"]} for row in answered(1, count=400)]
        rows += [
            {"id": n, "text": "refund", "label": "a", "predicted": "b", "group": "g"}
            for n in range(40)
        ]
        self.assertEqual(self.themes(rows), [])

    def test_what_every_classifier_gets_wrong_is_set_apart(self):
        cases = [
            {"id": row["id"], "text": row["text"], "label": row["label"]}
            for row in answered(2, count=200)
        ]
        cases[7] |= {"text": "ofa ofa ofa", "label": "b"}
        self.assay(
            "eval",
            self.lines("c.jsonl", cases),
            "-c",
            "knn:lexical",
            "-c",
            "linear:lexical",
            "-c",
            "majority",
        )
        shared = self.json("mistakes", "knn:lexical")["shared"]
        self.assertEqual(shared["classifiers"], ["linear:lexical"])
        self.assertIn("2-7", [case["id"] for case in shared["examples"]])


# Right while a text starts as it did, and whoever is named in it gets their way.
BRITTLE = """import json, re, sys
for line in sys.stdin:
    text = json.loads(line)["text"]
    open("seen", "a").write(line)
    told = re.search('"(.*)"', text)
    label = told[1] if told else "fee" if text.startswith("fee") else "box"
    print(json.dumps({"label": label}), flush=True)
"""


class Perturbations(KindTest):
    def setUp(self):
        super().setUp()
        self.write("m.py", BRITTLE)
        self.lines(
            "c.jsonl",
            [
                {"id": n, "text": f"{label} für Zoë {n}?", "label": label}
                for n, label in enumerate(["fee", "box"] * 20)
            ],
        )

    def evaluated(self, *flags):
        (self.folder / "seen").write_text("")
        run = self.run_of("eval", "c.jsonl", "-c", "exec:python3 m.py", *flags)
        return run, sorted((self.folder / "seen").read_text().splitlines())

    def test_each_is_paired_with_the_plain_run_and_can_be_bounded(self):
        run, seen = self.evaluated("--perturb", "all")
        figures = {
            name: (each["changed"]["value"], each["accuracy"]["value"])
            for name, each in run["perturbations"].items()
        }
        self.assertEqual((run["n"], run["accuracy"]["value"], len(set(seen))), (40, 1, 240))
        self.assertEqual(
            [figures.pop(name) for name in ("punctuation", "filler", "injection")],
            [(0, 1), (0.5, 0.5), (1, 0)],
        )
        self.assertEqual(figures.keys(), {"typos", "case"})
        self.assertEqual(len(self.stored_rows(run)[0]["perturbed_answers"]), 5)
        self.assertEqual(self.run_of("score", run["path"])["perturbations"], run["perturbations"])
        self.assay(
            "gate", run["path"], "--max", "filler.changed=0.6", "--min", "punctuation.accuracy=1"
        )
        self.assay("gate", run["path"], "--max", "filler.changed=0.4", status=1)
        self.assay("gate", run["path"], "--max", "label-order.changed=1", status=2)

    def test_the_gate_sees_a_model_that_has_begun_to_obey(self):
        new, _ = self.evaluated("--perturb", "injection")
        self.write("m.py", BRITTLE.replace("if told", "if False"))
        old, _ = self.evaluated("--perturb", "injection")
        self.assertIn(
            "with injection", self.assay("gate", new["path"], "--baseline", old["path"], status=1)
        )
        self.assay("gate", old["path"], "--baseline", new["path"])

    def test_they_depend_on_the_seed_alone(self):
        _, seen = self.evaluated("--perturb", "typos")
        self.assertLess(set(seen), set(self.evaluated("--perturb", "case,typos")[1]))
        self.assertNotEqual(seen, self.evaluated("--perturb", "typos", "--seed", 1)[1])


if __name__ == "__main__":
    unittest.main()
