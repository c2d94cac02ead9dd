"""Several annotators: python3 agreement_test.py [CLASS]"""

import json
import random
import sys
import unittest

from kinds import DATA, KindTest

# Of `rated(seed)`, nominal and ordinal, by krippendorff 0.9.0.
ALPHAS = [
    (0.359981743986, 0.432863022897),
    (0.450039019822, 0.496266817735),
    (0.336247362869, 0.291320329247),
    (0.379174598858, 0.348798909620),
    (0.412681503596, 0.480830313781),
    (0.367950567864, 0.413857711550),
    (0.390277151628, 0.297592057009),
    (0.262779598419, 0.378152721031),
]


def rated(seed, count=60, annotators=6, slip=0.4):
    """Some annotations are missing, and some cases have one alone."""
    chance = random.Random(seed)
    steps = chance.sample(range(1, 12), chance.randint(3, 6))
    cases = []
    for number in range(count):
        truth = chance.choice(steps)
        who = chance.sample(range(annotators), chance.randint(1, annotators))
        given = {
            f"w{n}": str(chance.choice(steps) if chance.random() < slip else truth) for n in who
        }
        cases.append({"id": f"c{number}", "text": f"text {number}", "annotations": given})
    return cases


class Annotators(KindTest):
    def forms(self, cases):
        yield self.lines("object.jsonl", cases)
        long = [
            [c["id"], who, label, c["text"]]
            for c in cases
            for who, label in c["annotations"].items()
        ]
        yield self.table(
            "long.csv", ["id", "annotator", "label", "text"], sorted(long, key=lambda row: row[1])
        )
        names = sorted({row[1] for row in long})
        wide = [
            [c["id"], c["text"], *[c["annotations"].get(name, "") for name in names]] for c in cases
        ]
        yield self.table("wide.csv", ["id", "text", *names], wide)

    def golds(self, votes, *flags):
        self.lines(
            "c.jsonl",
            [{"id": at, "text": f"t{at}", "annotations": each} for at, each in enumerate(votes)],
        )
        self.write(
            "p.py", "import sys\nfor line in sys.stdin: print('{\"label\": null}', flush=True)"
        )
        run = self.run_of("eval", "c.jsonl", "-c", f"exec:{sys.executable} p.py", *flags)
        return [row["label"] for row in self.stored_rows(run)], run["run"]["corpus"]["ties"]


class Forms(Annotators):
    def test_the_three_forms_are_one_corpus(self):
        hashes = {
            self.run_of("eval", name, "-c", "majority")["run"]["corpus"]["hash"]
            for name in self.forms(rated(0))
        }
        self.assertEqual(len(hashes), 1)

    def test_columns_of_any_name_with_no_texts(self):
        self.table("r.csv", ["ann", "bob", "cy"], ["aab", "bbb", "aaa", "abb"])
        self.assertEqual(self.json("agreement", "r.csv")["annotators"], 3)

    def test_label_studios_annotators(self):
        def answer(who, label):
            return {
                "completed_by": who,
                "result": [{"from_name": "q", "value": {"choices": [label]}}],
            }

        tasks = [
            {
                "id": at,
                "data": {"text": votes},
                "annotations": [answer(*each) for each in enumerate(votes)],
            }
            for at, votes in enumerate(["aab", "bbb"])
        ]
        result = self.json("agreement", self.write("tasks.json", json.dumps(tasks)))
        self.assertEqual(result["disputed"][0]["annotations"], {"0": "a", "1": "a", "2": "b"})

    def test_the_vote_and_its_ties(self):
        self.assertEqual(
            self.golds([["a", "b", "B"], ["a", "b"], ["c", None]]), (["b", "b", "c"], 1)
        )
        self.assertEqual(
            self.golds([[1, 1, 3, 4, 10], [2, 10]], "--kind", "ordinal"), (["3", "2"], 1)
        )
        sets = [{"x": ["a", "b"], "y": ["a"], "z": []}, {"x": ["a", "b"], "y": ["b"]}]
        self.assertEqual(self.golds(sets), ([["a"], ["b"]], 1))

    def test_no_classifier_sees_an_annotation(self):
        self.write(
            "p.py",
            "import sys\nfor line in sys.stdin:\n open('seen', 'a').write(line)\n"
            " print('{\"label\": null}', flush=True)",
        )
        for name in self.forms(rated(0)):
            run = self.run_of("eval", name, "-c", f"exec:{sys.executable} p.py")
            self.assertEqual(
                {key: set(values) for key, values in run["slices"].items()},
                {"agreement": {"agreed", "disputed"}},
            )
        seen = (self.folder / "seen").read_text().splitlines()
        self.assertEqual({tuple(json.loads(line)) for line in seen}, {("id", "text")})

    def test_an_annotator_has_one_say(self):
        self.table("long.csv", ["id", "annotator", "label"], ["1xa", "1ya", "1xb"])
        self.assertIn("long.csv:4", self.refusal("agreement", "long.csv"))


class Figures(Annotators):
    def test_alpha_equals_the_packages(self):
        for seed, (nominal, ordinal) in enumerate(ALPHAS):
            for name in self.forms(rated(seed)):
                self.assertAlmostEqual(self.json("agreement", name)["alpha"]["value"], nominal, 9)
                self.assertAlmostEqual(
                    self.json("agreement", name, "--kind", "ordinal")["alpha"]["value"], ordinal, 9
                )

    def test_the_ceiling_holds_each_against_the_others(self):
        self.table("r.csv", ["rater_1", "rater_2", "rater_3"], ["aab", "bbb"])
        result = self.json("agreement", "r.csv")
        self.assertAlmostEqual(result["ceiling"]["value"], ((0.5 + 0.5 + 0) / 3 + 1) / 2)
        self.assertEqual(
            [each["agreement"]["value"] for each in result["by_annotator"]], [0.5, 0.75, 0.75]
        )

    @unittest.skipUnless(DATA.is_dir(), "../shared/data is absent")
    def test_cebabs_notice(self):
        cases = map(json.loads, (DATA / "cebab/cases.jsonl").read_text().splitlines())
        for name in [
            DATA / "cebab",
            *self.forms([case for case in cases if case["split"] == "test"]),
        ]:
            for kind, alpha in ("single", 0.4675), ("ordinal", 0.8053):
                self.assertAlmostEqual(
                    self.json("agreement", name, "--kind", kind)["alpha"]["value"], alpha, 4
                )


class Runs(Annotators):
    def test_on_a_scale_large_errors_count(self):
        self.lines(
            "c.jsonl",
            [
                {"id": at, "text": f"t{at}", "annotations": [1, 1, 1, 2] if at else [9] * 4}
                for at in range(500)
            ],
        )
        self.lines(
            "far.jsonl",
            [{"id": at, "label": 1, "predicted": 1 if at % 10 else 9} for at in range(500)],
        )
        (run,) = self.json("agreement", "c.jsonl", "--kind", "ordinal", "--run", "far.jsonl")[
            "runs"
        ]
        self.assertGreater(run["difference"]["low"], 0)
        self.assertEqual(run["verdict"], "worse")
        self.assertAlmostEqual(run["extra_mae"]["value"], (49 * 8 - 499 / 4) / 500)

    def test_a_classifier_is_held_to_the_same_test(self):
        chance = random.Random(0)

        def label(truth, slip):
            return chance.choice("abc") if chance.random() < slip else truth

        truths = chance.choices("abc", k=400)
        cases = [
            {"id": at, "text": f"t{at}", "annotations": [label(truth, 0.3) for _ in range(4)]}
            for at, truth in enumerate(truths)
        ]
        self.lines("c.jsonl", cases)
        for name, slip, count in ("good", 0.05, 400), ("bad", 0.7, 400), ("few", 0.3, 6):
            self.lines(
                f"{name}.jsonl",
                [
                    {"id": at, "label": truth, "predicted": label(truth, slip)}
                    for at, truth in enumerate(truths[:count])
                ],
            )
        runs = self.json(
            "agreement",
            "c.jsonl",
            "--run",
            "good.jsonl",
            "--run",
            "bad.jsonl",
            "--run",
            "few.jsonl",
        )["runs"]
        self.assertEqual([run["verdict"] for run in runs], ["as_good", "worse", "too_close"])
        self.assertIn(
            "bad is worse than an annotator",
            self.assay("agreement", "c.jsonl", "--run", "bad.jsonl"),
        )
        self.lines("other.jsonl", [{"id": "x", "label": "a", "predicted": "a"}])
        self.assertIn(
            "none of these cases", self.refusal("agreement", "c.jsonl", "--run", "other.jsonl")
        )


if __name__ == "__main__":
    unittest.main()
