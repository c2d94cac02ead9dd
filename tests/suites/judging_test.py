"""`gate` and `history` on a suite: python3 judging_test.py [CLASS]"""

import shutil
import unittest

from suites import SuiteTest


class Judging(SuiteTest):
    def evaluate(self, out, corpora="abc", *more, status=0, **wrong):
        self.slip(**wrong)
        files = [f"{name}.csv" for name in corpora]
        self.json("eval", *files, "-c", self.program, "--out", out, *more, status=status)

    def verdicts(self, *arguments, status):
        runs = self.json("gate", *arguments, status=status)["runs"]
        return {run["corpus"]: run["verdict"] for run in runs}


class Gate(Judging):
    def test_a_drop_on_any_corpus_fails(self):
        self.evaluate("old")
        self.evaluate("new", a=20)
        self.assertEqual(
            self.verdicts("new", "--baseline", "old", status=1),
            {"a": "failed", "b": "passed", "c": "passed"},
        )

    def test_so_it_does_where_each_was_evaluated_alone(self):
        for name in "abc":
            self.evaluate("old", name)
            self.evaluate("new", name, a=20)
        self.assertEqual(self.verdicts("new", "--baseline", "old", status=1)["a"], "failed")

    def test_the_runs_share_the_chance_of_a_false_alarm(self):
        self.evaluate("old")
        self.evaluate("alone", "a", a=6)  # p is 1/64, which is under 0.025 but not a third of it.
        self.json("gate", "alone", "--baseline", "old", "--margin", 1, status=1)
        self.evaluate("new", a=6)
        result = self.json("gate", "new", "--baseline", "old", "--margin", 1)
        self.assertAlmostEqual(result["alpha_a_run"], 0.05 / 3)

    def test_a_lost_corpus_or_a_failed_cell_is_no_pass(self):
        self.evaluate("old")
        self.evaluate("fewer", "ab")
        self.assertIn("no longer has c", self.assay("gate", "fewer", "--baseline", "old", status=2))
        self.json("gate", "fewer", "--baseline", "old", "--accept")
        self.evaluate("old", "abc", "-c", "regex", status=2)
        self.assay("gate", "old", "--baseline", "old", status=2)
        self.assertIn("no score of regex", self.said)

    def test_nor_is_a_suite_that_shrank_to_one_corpus_size_or_draw(self):
        self.evaluate("old")
        self.evaluate("one", "a")
        self.assertIn(
            "no longer has b, c", self.assay("gate", "one", "--baseline", "old", status=2)
        )
        words = ["eval", "a.csv", "-c", "knn:lexical", "--per-label"]
        self.json(*words, "1,9", "--draws", 2, "--out", "whole")
        for sizes, draws, lost in (
            ("9", 2, "draw 1 of 1 a label"),
            ("1,9", 1, "draw 2 of 9 a label"),
        ):
            self.json(*words, sizes, "--draws", draws, "--out", sizes)
            self.assertIn(
                lost, str(self.json("gate", sizes, "--baseline", "whole", status=2)["reasons"])
            )

    def test_a_draw_is_judged_against_the_same_draw(self):
        words = ["eval", "a.csv", "-c", "knn:lexical", "--per-label", "1,9", "--draws", 4]
        for out, seed in ("old", 0), ("new", 0), ("reseeded", 1):
            self.json(*words, "--out", out, "--seed", seed)
        runs = self.json("gate", "new", "--baseline", "old")["runs"]
        self.assertEqual([run["comparison"]["accuracy"]["value"] for run in runs], [0] * 8)
        self.assertIn("another draw", self.assay("gate", "reseeded", "--baseline", "old", status=2))

    def test_translations_are_not_each_others_baselines(self):
        text = (self.folder / "a.csv").read_text()
        self.write("b.csv", text.replace(" ", " x"))
        self.evaluate("old", "a")
        self.evaluate("old", "b", a=30)
        self.evaluate("new", "a", a=30)
        self.json("gate", "new", "--baseline", "old", status=1)

    def test_a_folder_of_files_is_judged_against_its_namesakes(self):
        for name in "xy":
            self.table(f"old/{name}.csv", ["label", "predicted"], ["aa", "bb"] * 20)
        shutil.copytree(self.folder / "old", self.folder / "new")
        self.json("gate", "new", "--baseline", "old")
        self.table("new/y.csv", ["label", "predicted"], ["aa", "ba"] * 20)
        self.json("gate", "new", "--baseline", "old", status=1)
        (self.folder / "new/y.csv").unlink()
        self.assertIn(
            "missing here: y.csv", self.assay("gate", "new", "--baseline", "old", status=2)
        )


class History(Judging):
    def test_each_corpus_has_a_line_and_a_share_of_alpha(self):
        self.evaluate("results", a=1, b=30)
        self.evaluate("results", a=1, b=30)
        self.assertAlmostEqual(self.json("history")["alpha_a_line"], 0.05 / 3)
        self.evaluate("results", a=25, b=30)
        lines = self.json("history", status=1)["classifiers"]
        self.assertEqual(
            [(line["corpus"], len(line["runs"]), line["standing_drop"]) for line in lines],
            [("a", 3, True), ("b", 3, False), ("c", 3, False)],
        )
        self.json("gate", "results", "--baseline", "results", "--accept")
        self.json("history")


if __name__ == "__main__":
    unittest.main()
