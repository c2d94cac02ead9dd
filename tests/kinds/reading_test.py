"""The ways in which people write several labels: python3 reading_test.py [CLASS]"""

import json
import unittest

from kinds import KindTest

NAMES = ["a b", "c", "d"]
GOLD = [["a b", "c"], [], ["d"], ["c", "d"]]
ANSWERS = [["c"], [], ["a b", "d"], ["c", "d"]]
TEXTS = ["one", "two", "three", "four"]


def flags(labels):
    return [int(name in labels) for name in NAMES]


CELLS = {
    "JSON": (json.dumps, []),
    "Python": (lambda labels: repr(labels[::-1]), []),
    "a tuple": (lambda labels: repr(tuple(labels)), []),
    "NumPy": (lambda labels: repr(labels).replace(",", ""), []),
    "typed": (lambda labels: f"[{', '.join(labels)}]", []),
    "joined": (lambda labels: " | ".join(labels), ["--label-separator", "|"]),
    "flags by name": (lambda labels: json.dumps({n: n in labels for n in NAMES}), []),
    "indicators": (
        lambda labels: str(flags(labels)).replace(",", ""),
        [f"--label-map={at}={n}" for at, n in enumerate(NAMES)],
    ),
}


class Corpora(KindTest):
    def labels(self, name, *options):
        return [case["label"] for case in self.exported(name, *options)]

    def test_a_cell_in_any_spelling(self):
        for form, (cell, options) in CELLS.items():
            self.table("c.csv", ["text", "labels"], zip(TEXTS, map(cell, GOLD), strict=True))
            self.assertEqual(self.labels("c.csv", *options), GOLD, form)

    def test_a_column_a_label(self):
        rows = [[text, *flags(labels)] for text, labels in zip(TEXTS, GOLD, strict=True)]
        self.assertEqual(self.labels(self.table("c.csv", ["text", *NAMES], rows)), GOLD)
        marked = [[row[0], "web", *["x" * flag for flag in row[1:]]] for row in rows]
        self.table("c.csv", ["text", "source", *NAMES], marked)
        self.assertIn("--kind multi", self.refusal("corpus", "audit", "c.csv"))
        self.assertEqual(self.labels("c.csv", "--kind", "multi"), GOLD)
        self.assertEqual(
            self.labels("c.csv", "--label-column", "c", "--label-column", "d")[0], ["c"]
        )

    def test_a_separator_at_the_end_of_each_row_is_no_label(self):
        self.write("c.csv", "text,a,b,c,\none,1,0,1,\n")
        self.assertEqual(self.labels("c.csv"), [["a", "c"]])

    def test_an_annotator_is_one_in_any_letter_case(self):
        self.write("c.csv", "id,annotator,text,label\n1,ann,x,a\n1,bob,x,a\n2,Ann,y,b\n2,bob,y,a\n")
        self.assertEqual(self.json("agreement", "c.csv")["annotators"], 2)

    def test_a_row_for_each_label(self):
        rows = [
            [text, label]
            for text, labels in zip(TEXTS, GOLD, strict=True)
            for label in labels or [""]
        ]
        self.assertEqual(
            self.labels(self.table("c.csv", ["text", "label"], rows), "--kind", "multi"), GOLD
        )

    def test_labels_between_spaces_are_not_taken_for_one(self):
        self.table("c.csv", ["text", "label"], [["one", "c"], ["two", "d"], ["three", "c d"]])
        self.assertIn(
            "--label-separator ' '", self.refusal("corpus", "audit", "c.csv", "--kind", "multi")
        )

    def test_fasttext_lines(self):
        self.write("c.txt", "__label__c __label__d one\n__label__c two\n")
        self.assertEqual(
            [(c["text"], c["label"]) for c in self.exported("c.txt")],
            [("one", ["c", "d"]), ("two", ["c"])],
        )

    def test_lists_of_at_most_one_are_single(self):
        self.lines(
            "c.jsonl",
            [{"text": text, "label": labels[:1]} for text, labels in zip(TEXTS, GOLD, strict=True)],
        )
        said = self.refusal("corpus", "audit", "c.jsonl")
        self.assertRegex(said, "c.jsonl:2.*--skip-unlabelled.*--kind multi")
        self.assertEqual(self.labels("c.jsonl", "--skip-unlabelled"), ["a b", "d", "c"])
        self.assertEqual(self.labels("c.jsonl", "--kind", "multi"), [["a b"], [], ["d"], ["c"]])

    def test_joined_cells_are_not_taken_for_labels(self):
        self.table("c.csv", ["text", "label"], [["one", "c;d"], ["two", "e;f"]])
        self.assertIn(
            "--label-separator ';'", self.refusal("corpus", "audit", "c.csv", "--kind", "multi")
        )

    def test_a_pair_is_read_by_the_rest_of_its_file(self):
        for labels, wanted in (
            ([[0, 1], [1, 1]], [["1"], ["0", "1"]]),
            ([[0, 1], [2]], [["0", "1"], ["2"]]),
        ):
            self.lines(
                "c.jsonl",
                [{"text": t, "label": each} for t, each in zip("xy", labels, strict=True)],
            )
            self.assertEqual(self.labels("c.jsonl"), wanted)

    def test_an_export_reads_back(self):
        cases = [
            {"id": t, "text": t, "label": labels, "sample_weight": 2.5}
            for t, labels in zip(TEXTS, GOLD, strict=True)
        ]
        cases[2]["label"] = ['say "no", twice']
        self.assay("corpus", "export", self.lines("c.jsonl", cases), "-o", "c.csv")
        self.assertEqual(self.exported("c.csv"), cases)


class Predictions(KindTest):
    def assert_read(self, *arguments):
        run = self.run_of("score", *arguments)
        self.assertEqual(
            (run["micro_f1"]["value"], run["accuracy"]["value"]), (0.8, 0.5), arguments
        )
        return run

    def test_cells_in_any_spelling(self):
        for cell, options in CELLS.values():
            rows = list(zip(range(4), map(cell, GOLD), map(cell, ANSWERS), strict=True))
            for index in "id", "":
                self.assert_read(self.table("p.csv", [index, "label", "predicted"], rows), *options)

    def test_a_row_that_may_be_a_case_without_labels_is_not_dropped(self):
        self.write("p.csv", "label,predicted\na;b,a\n,\nb,b\n")
        self.assertIn("p.csv:3", self.refusal("score", "p.csv", "--label-separator", ";"))

    def test_what_would_flatter_a_model_is_refused(self):
        for rows, cause in [
            ("a,b,c,pred_a,pred_b\n1,0,1,1,0\n", "pred_c"),
            ("y_true,y_pred\n[1 0 0 ... 0 0 0],[1 0 0 ... 0 0 0]\n", "lost its middle"),
            ("a,b,c,pred_a,pred_b,pred_c\n1,0,,1,0,1\n", "p.csv:2: a label's cell is blank"),
        ]:
            self.write("p.csv", rows)
            self.assertIn(cause, self.refusal("score", "p.csv"))

    def test_an_array_of_true_and_false(self):
        self.write("p.csv", "y_true,y_pred\n[1 0 1],[ True False  True]\n")
        self.assertEqual(self.run_of("score", "p.csv")["accuracy"]["value"], 1)

    def test_a_column_that_may_hold_weights_is_named(self):
        self.write("p.csv", "label,predicted,weight\na,a,1\nb,a,3\n")
        self.assertIn("--weight-column weight", str(self.run_of("score", "p.csv")["warnings"]))
        self.write("p.csv", "label,predicted,sample_weights\na,a,1\nb,a,3\n")
        self.assertEqual(self.run_of("score", "p.csv")["accuracy"]["value"], 0.25)

    def test_columns_of_answers_or_of_probabilities(self):
        for prefix, number in ("pred_", int), ("prob_", lambda flag: 0.2 + 0.7 * flag):
            rows = [
                flags(g) + list(map(number, flags(p))) for g, p in zip(GOLD, ANSWERS, strict=True)
            ]
            run = self.assert_read(self.table("p.csv", NAMES + [prefix + n for n in NAMES], rows))
        self.assertAlmostEqual(run["per_class"]["c"]["calibration"]["mean_probability"], 0.55)

    def test_each_labels_score_stands_alone(self):
        for key, scores in {
            "probabilities": lambda p: {n: 0.9 if n in p else 0.4 for n in NAMES},
            "logits": lambda p: {n: 2.5 if n in p else -1.5 for n in NAMES},
            "predicted": lambda p: [{"label": n, "score": 0.9 if n in p else 0.4} for n in NAMES],
        }.items():
            self.assert_read(
                self.lines(
                    "p.jsonl",
                    [{"label": g, key: scores(p)} for g, p in zip(GOLD, ANSWERS, strict=True)],
                )
            )

    def test_what_is_given_in_place_of_what(self):
        rows = [
            {"label": ["a", "b"], "predicted": ["B", "c"]},
            {"label": ["a"], "error": "timeout"},
        ]
        run = self.run_of("score", self.lines("p.jsonl", rows))
        self.assertEqual(
            [tuple(pair.values()) for pair in run["substitutions"]], [("a", "c", 1), ("a", None, 1)]
        )
        self.assertEqual((run["errors"], run["micro_f1"]["value"]), (1, 0.4))

    def test_a_ranking_is_not_taken_for_a_set(self):
        self.lines(
            "p.jsonl",
            [{"label": "a", "predicted": ["a", "b"]}, {"label": "b", "predicted": ["a", "b"]}],
        )
        self.assertIn("--kind multi", self.refusal("score", "p.jsonl"))

    def test_the_limit_counts_labels_and_not_sets(self):
        sets = [[n for at, n in enumerate("abcdef") if number >> at & 1] for number in range(64)]
        self.lines("p.jsonl", [{"label": each, "predicted": each} for each in sets])
        self.assertEqual(self.run_of("score", "p.jsonl", "--max-labels", 6)["micro_f1"]["value"], 1)
        self.assertIn("--max-labels", self.refusal("score", "p.jsonl", "--max-labels", "5"))


if __name__ == "__main__":
    unittest.main()
