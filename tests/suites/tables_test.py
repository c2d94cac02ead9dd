"""Suites made of files, their rank tests and their reports: python3 tables_test.py [CLASS]"""

import csv
import io
import random
import shutil
import statistics
import subprocess
import unittest

import numpy as np
from scipy import stats
from scoring import PROJECT
from suites import SuiteTest, accuracies

HINT3 = PROJECT.parent / "shared/data/hint3"
HEADER = ["id", "text", "label", "predicted"]


def answers(corpus, right, size=64):
    return [[n, f"{corpus} {n}", "ab"[n % 2], "ab"[(n + (n >= right)) % 2]] for n in range(size)]


class Files(SuiteTest):
    def test_paths_name_the_corpus_and_the_model_in_any_layout(self):
        right = {("sst_2", "bert-base"): 32, ("sst_2", "bert-large"): 40}
        right |= {("imdb", "bert-base"): 48, ("imdb", "bert-large"): 56}
        for at, layout in enumerate(["{1}_{0}.csv", "{0}/{1}.csv", "{1}/{0}/predictions.csv"]):
            for key, count in right.items():
                self.table(f"{at}/" + layout.format(*key), HEADER, answers(key[0], count))
            found = accuracies(self.suite("score", str(at)))
            self.assertEqual(found, {key: count / 64 for key, count in right.items()}, layout)

    def test_the_seeds_of_a_model_are_no_rivals(self):
        for model, rights in ("bert", [30, 40, 50]), ("svm", [38, 39]):
            for seed, right in enumerate(rights):
                self.table(f"p/{model}_seed{seed}.csv", HEADER, answers("x", right))
        suite = self.suite("score", "p")
        self.assertEqual(
            [(c["classifier"], c["draws"]) for c in suite["cells"]], [("bert", 3), ("svm", 2)]
        )
        self.assertAlmostEqual(suite["cells"][0]["sd"], 10 / 64)
        self.assertEqual(suite["comparisons"][0]["verdict"], "no_evidence")

    def test_nor_are_those_of_stored_runs(self):
        words = ["eval", "a.csv", "--on", "train", "-c", "knn:lexical", "--seed"]
        runs = [self.json(*words, seed)["runs"][0] for seed in range(3)]
        (cell,) = self.suite("score", *[run["path"] for run in runs])["cells"]
        mean = statistics.mean(run["accuracy"]["value"] for run in runs)
        self.assertEqual((cell["classifier"], cell["draws"]), ("knn:lexical", 3))
        self.assertAlmostEqual(cell["accuracy"]["value"], mean)
        self.assay("score", "results")
        self.assertIn("left out 2 older runs", self.said)

    def test_one_file_with_a_column_of_models_is_several_runs(self):
        right = {("x", "m"): 16, ("x", "n"): 32, ("y", "m"): 48, ("y", "n"): 64}
        rows = [[*row, *key] for key, count in right.items() for row in answers(key[0], count)]
        self.table("all.csv", [*HEADER, "dataset", "Model"], rows)
        wanted = {key: count / 64 for key, count in right.items()}
        self.assertEqual(accuracies(self.suite("score", "all.csv")), wanted)
        self.table("bare.csv", [*HEADER[2:], "dataset", "who"], [row[2:] for row in rows])
        self.assertEqual(
            accuracies(self.suite("score", "bare.csv", "--by", "dataset", "--by", "who")), wanted
        )

    def test_files_whose_columns_agree_are_told_apart_by_their_paths(self):
        for shots, right in (4, 16), (16, 48):
            for seed in range(2):
                rows = [[*row, "bert", seed] for row in answers("x", right)]
                self.table(f"p/bert_{shots}shot_seed{seed}.csv", [*HEADER, "model", "seed"], rows)
        found = {c["classifier"]: c["accuracy"]["value"] for c in self.suite("score", "p")["cells"]}
        self.assertEqual(found, {"bert_4shot": 0.25, "bert_16shot": 0.75})

    def test_a_cell_with_a_truncated_seed_is_not_best(self):
        for name, rows in ("m_seed0", 64), ("m_seed1", 40), ("n_seed0", 64), ("o_seed0", 64):
            self.table(f"p/{name}.csv", HEADER, answers("x", 40)[:rows])
        self.write("p/notes.txt", "a")
        self.assertEqual(
            [c["comparable"] for c in self.suite("score", "p")["cells"]], [False, True, True]
        )
        self.assertIn("notes.txt", self.said)

    def test_a_column_that_describes_the_cases_stays_a_slice(self):
        self.table("one.csv", [*HEADER, "model"], [[*row, row[0] // 32] for row in answers("x", 9)])
        self.assertEqual(set(self.score("one.csv")["slices"]["model"]), {"0", "1"})

    def test_files_join_the_stored_runs_of_their_corpus(self):
        self.json("eval", "a.csv", "b.csv", "-c", "majority")
        for name in "ab":
            with open(self.folder / f"{name}.csv") as file:
                rows = [[row[1], row[2], row[2]] for row in csv.reader(file) if row[3] == "test"]
            self.table(f"p/oracle_{name}.csv", HEADER[1:], rows[::-1])
        suite = self.suite("score", "results", "p")
        self.assertEqual(suite["corpora"], ["a", "b"])
        self.assertEqual(
            (suite["ranking"][0]["classifier"], suite["ranking"][0]["wins"]), ("oracle", 2)
        )

    def test_a_cell_on_fewer_cases_is_neither_best_nor_ranked(self):
        for corpus in "xy":
            for model, rows in ("m", 64), ("n", 64), ("part", 40 if corpus == "x" else 64):
                self.table(f"p/{model}_{corpus}.csv", HEADER, answers(corpus, 40)[:rows])
        suite = self.suite("score", "p")
        part = suite["cells"][2]
        self.assertEqual(
            (part["accuracy"]["value"], part["comparable"], part["best"]), (1, False, False)
        )
        self.assertEqual([each["classifier"] for each in suite["ranking"]], ["m", "n"])


def scipy_signed_rank(differences):
    """What `wilcoxon` gives by default from SciPy 1.15 on, in words that earlier ones know."""
    sizes = np.abs(differences)
    if not sizes.any():
        return 1
    if sizes.all() and len(set(sizes)) == len(sizes):
        return stats.wilcoxon(differences, method="exact").pvalue
    if len(sizes) > 13:
        return stats.wilcoxon(differences, method="approx").pvalue
    kept = differences[sizes > 0]

    def rank_sum(signed, axis):
        return (stats.rankdata(np.abs(kept)) * (signed > 0)).sum(axis)

    return stats.permutation_test((kept,), rank_sum, permutation_type="samples").pvalue


class Ranks(SuiteTest):
    def test_they_equal_scipys(self):
        for corpora, spread in (3, 200), (8, 250), (11, 6), (13, 9), (20, 12), (9, 250):
            chance = random.Random(corpora)
            right = [[chance.randrange(spread) + 2 * m for m in range(3)] for _ in range(corpora)]
            for corpus, counts in enumerate(right):
                for model, count in zip("mno", counts, strict=True):
                    name = f"{corpora}/c{corpus}/{model}.csv"
                    self.table(name, HEADER, answers(corpus, count, 256))
            suite = self.suite("score", str(corpora))
            of = dict(zip("mno", np.array(right).T / 256, strict=True))
            ranks = stats.rankdata(-np.array(right), axis=1).mean(axis=0)
            for standing in suite["ranking"]:
                self.assertAlmostEqual(standing["mean"], of[standing["classifier"]].mean(), 12)
                self.assertAlmostEqual(
                    standing["mean_rank"], ranks["mno".index(standing["classifier"])], 12
                )
                self.assertEqual(sum(standing[k] for k in ("wins", "ties", "losses")), 2 * corpora)
            (tests,) = suite["rank_tests"]
            self.assertAlmostEqual(
                tests["friedman_p"], stats.friedmanchisquare(*of.values()).pvalue, 10
            )
            self.assertEqual(tests["too_few_corpora"], corpora < 7)  # 3 * 2 / 2**7 < 0.05
            holm = 0
            for rank, pair in enumerate(sorted(tests["pairs"], key=lambda pair: pair["p_value"])):
                wanted = scipy_signed_rank(of[pair["a"]] - of[pair["b"]])
                holm = max(holm, min(1, (3 - rank) * wanted))
                self.assertAlmostEqual(pair["p_value"], wanted, 10)
                self.assertAlmostEqual(pair["p_holm"], holm, 10)


class Reports(SuiteTest):
    def setUp(self):
        super().setUp()
        for name, right in {"m_easy": 60, "n_easy": 56, "m_hard&": 16, "n_hard&": 40}.items():
            self.table(f"p/{name}.csv", HEADER, answers(name[2:], right))

    def test_bold_compares_only_within_a_column(self):
        latex = self.assay("report", "p", "--format", "latex")
        self.assertIn(r"Classifier & easy & hard\& & Mean & Rank & W/T/L", latex)
        self.assertIn(r"m & \textbf{93.8} & 25.0 & 59.4 & 1.50 & 0/1/1", latex)
        self.assertIn(r"n & 87.5\rlap{$^\dagger$} & \textbf{62.5} & 75.0", latex)
        self.assertIn("made elsewhere", latex)
        self.assertRegex(self.assay("report", "p"), r"\| m \| \*\*★ 93.8%[^|]*\*\* \| 25.0%")

    def test_csv_is_the_grid_of_any_figure(self):
        sheet = self.assay("report", "p", "--format", "csv", "--figure", "mcc")
        rows = {row["classifier"]: row for row in csv.DictReader(io.StringIO(sheet))}
        self.assertEqual([float(rows["m"][key]) for key in ("easy", "hard&")], [0.875, -0.5])

    def test_the_caption_says_how_each_was_trained(self):
        self.json("eval", "a.csv", "-c", "majority", "-c", self.program, "--keep-leaks")
        self.json("eval", "b.csv", "--on", "train", "-c", "majority", "--per-label", 2)
        latex = self.assay("report", "results", "--format", "latex").replace("\\allowbreak{}", "")
        self.assertRegex(latex, r"a: 60 cases.*train split, with any copies")
        self.assertRegex(latex, r"b: 60 cases.*5 stratified folds, with no copy")
        self.assertRegex(latex, r"5 seeded samples.*\(majority\)")
        self.assertRegex(latex, r"Not trained on these corpora \(exec")

    def test_nor_does_it_claim_one_command_or_draw_for_two(self):
        for seed, classifier in enumerate(["majority", "knn:lexical"]):
            self.json("eval", "a.csv", "-c", classifier, "--per-label", 2, "--seed", seed)
        latex = self.assay("report", "results", "--format", "latex")
        self.assertIn("not the same for every classifier", latex)
        self.assertNotIn("Made by", latex)

    def test_a_wide_grid_stays_within_the_terminal(self):
        for corpus in range(9):
            self.table(f"p/m_corpus{corpus}.csv", HEADER, answers(corpus, 30))
        screen = self.assay("score", "p")
        self.assertLessEqual(max(map(len, screen.splitlines())), 100)
        self.assertEqual(screen.count("46.9% [35.2, 58.9]"), 9)

    @unittest.skipUnless(shutil.which("pdflatex"), "pdflatex is not installed")
    def test_the_latex_compiles(self):
        self.json(
            "eval", "a.csv", "b.csv", "-c", "knn:lexical,name=[50%]_#1", "--per-label", "2,all"
        )
        for runs in "p", "results":
            self.assay("report", runs, "-o", f"{runs}.tex")
        body = r"\begin{document}\input{p}\input{results}\end{document}"
        self.write("paper.tex", r"\documentclass{article}\usepackage{booktabs,graphicx}" + body)
        command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "paper.tex"]
        self.assertEqual(subprocess.run(command, cwd=self.folder, check=False).returncode, 0)


@unittest.skipUnless(HINT3.is_dir(), "../shared/data/hint3 is absent")
class Published(SuiteTest):
    def test_hint3s_fifteen_files_give_its_table(self):
        floor = ["--min-confidence", 0.5, "--abstain", "NO_NODES_DETECTED"]
        found = accuracies(self.suite("score", HINT3 / "predictions", *floor))
        self.assertEqual(len(found), 15)
        for (corpus, system), accuracy in found.items():
            with open(HINT3 / f"published/{system}_{corpus}.csv") as file:
                (row,) = (r for r in csv.DictReader(file) if float(r["Threshold"]) == 0.5)
            self.assertAlmostEqual(accuracy, float(row["Accuracy"]), places=9)


if __name__ == "__main__":
    unittest.main()
