"""Tables, labels and scores as people have them: python3 text_test.py [CLASS]"""

import csv
import gzip
import json
import math
import os
import shutil
import unittest
import zipfile

from reading import HERE, Reading

EXPORT = ("corpus", "export")


def figures_in(printed):
    if "totals" in printed:
        return printed["totals"]
    run = printed["runs"][0]
    supports = sorted(each["support"] for each in run["per_class"].values() if each["support"])
    return {
        "n": run["n"],
        "accuracy": run["accuracy"]["value"],
        "log_loss": run["calibration"]["log_loss"],
        "supports": supports,
        "classes": len(run["per_class"]),
    }


class Samples(Reading):
    def test_each_file_is_read_right_or_refused_for_its_cause(self):
        shutil.copytree(HERE / "files", self.home, dirs_exist_ok=True)
        for line in (HERE / "files/cases.jsonl").read_text().splitlines():
            case = json.loads(line)
            if case["args"][0] == "tests" and os.environ.get("ASSAY_FLAKY") == "OFF":
                continue
            with self.subTest(" ".join(case["args"])):
                if "refusal" in case:
                    self.assertRegex(self.refusal(*case["args"]), case["refusal"])
                    continue
                out, _ = self.assay(*case["args"], status=case.get("status", 0))
                for text in case["want"].pop("prints", []):
                    self.assertIn(text, out)
                for key, value in case["want"].items():
                    self.assertAlmostEqual(figures_in(json.loads(out))[key], value, msg=key)


class Forms(Reading):
    def test_lines_of_a_label_and_a_text(self):
        wanted = [("how, then?", "DESC:manner"), ("who?", "HUM:ind")] * 2
        self.write("c.txt", "DESC:manner how, then?\r\nHUM:ind who?\r\n\r\n" * 2)
        self.assertEqual(self.pairs("c.txt"), wanted)
        self.write("c.txt", "spam win now\nham see you\n" * 2)
        self.assertIn("--no-header", self.refusal(*EXPORT, "c.txt"))
        self.assertEqual(self.pairs("c.txt", "--no-header")[0], ("win now", "spam"))
        self.write("c.txt", "__label__1 , a text\nanother __label__2\n")
        self.assertEqual(self.pairs("c.txt"), [("a text", "1"), ("another", "2")])

    def test_the_first_row_of_a_table_with_no_header_is_never_lost(self):
        numbered = ("--label-column", 1, "--predicted-column", 2)
        self.assert_refused("1,2\n1,1\n2,2\n", "--no-header", *numbered)
        self.assertEqual(self.scored("1,2\n1,1\n2,2\n", "--no-header", *numbered)["n"], 3)

    def test_parallel_files(self):
        self.write("d/train_text.txt", "one\n\nthree\n\n")
        self.write("d/train_labels.txt", "0\n1\n0\n")
        flag = ("--label-file", "d/train_labels.txt")
        self.assertEqual(
            self.pairs("d/train_text.txt", *flag), [("one", "0"), ("", "1"), ("three", "0")]
        )
        self.write("d/mapping.txt", "0\tjoy\n1\tanger\n")
        self.assertEqual([(c["label"], c["split"]) for c in self.cases("d")][1], ("anger", "train"))
        self.write("d/train_text.txt", "one\ntwo\n")
        self.assertRegex(self.refusal(*EXPORT, "d"), "train_labels.txt:3: .*ends before")

    def test_chats_exports_and_paths(self):
        turns = [("system", "Route it."), ("user", "late"), ("assistant", "delivery")]
        self.write("c.jsonl", [{"messages": [{"role": r, "content": c} for r, c in turns]}])
        self.assertEqual(self.pairs("c.jsonl"), [("late", "delivery")])
        self.write("c.jsonl", [{"id": 1, "data": "late", "label": ["delivery"]}])
        self.assertEqual(self.pairs("c.jsonl"), [("late", "delivery")])
        self.write("c.jsonl", [{"in": {"body": "late"}, "out": [{"tag": "a"}, {"tag": "b"}]}])
        (case,) = self.cases("c.jsonl", "--text-column", "in.body", "--label-column", "out[1].tag")
        self.assertEqual((case.keys(), case["label"]), ({"id", "text", "label"}, "b"))
        votes = [{"result": [{"from_name": "q", "value": {"choices": [c]}}]} for c in "ab"]
        self.write("c.jsonl", [{"data": {"text": "late"}, "annotations": votes}])
        self.assertEqual(self.cases("c.jsonl")[0]["annotations"], {"#1": "a", "#2": "b"})

    def test_every_classifier_sees_both_texts_and_a_prompt_names_each(self):
        self.write("c.csv", "hypothesis,premise,label\nwet,rain,yes\ndry,rain,no\n")
        self.assay("eval", "c.csv", "-c", 'exec:tee -a seen | sed -u \'s/.*/{"label": "no"}/\'')
        seen = json.loads(
            min((self.home / "seen").read_text().splitlines(), key=lambda s: "wet" not in s)
        )
        self.assertEqual(seen["text"], "premise: rain\nhypothesis: wet")
        self.assertEqual(seen["texts"], {"premise": "rain", "hypothesis": "wet"})
        dry_run = ("eval", "c.csv", "-c", "claude:claude-haiku-5-5,prompt=p.txt", "--dry-run")
        self.write("p.txt", "Does {{premise}} mean {{Hypothesis}}?")
        self.assertRegex(self.assay(*dry_run)[0], "Does rain mean (wet|dry)")
        self.write("p.txt", "Is it {{hypothesis}}?")
        self.assertIn('no place for the text "premise"', self.refusal(*dry_run))
        self.assertRegex(self.assay(*dry_run, "--text-column", "hypothesis")[0], "Is it (wet|dry)")
        self.assay(*EXPORT, "c.csv", "-o", "again.csv")
        self.assertEqual(self.cases("again.csv"), self.cases("c.csv"))

    def test_numbers_and_dates_go_by_their_column(self):
        def column(name, cells, *flags):
            self.write("c.tsv", f"text\tlabel\t{name}\n" + "".join(f"{c}\ta\t{c}\n" for c in cells))
            cases = self.cases("c.tsv", *flags)
            return [
                case["time"][:10] if "time" in case else case["features"]["x"] for case in cases
            ]

        self.assertEqual(column("features.x", ["1,200", "3.5"]), [1200, 3.5])
        self.assertEqual(column("features.x", ["1,200", "3,5"]), [1.2, 3.5])
        self.assertEqual(column("features.x", ["1.200", "3.456"]), [1.2, 3.456])
        self.assertEqual(
            column("features.x", ["1.200", "950"], "--decimal-mark", "comma"), [1200, 950]
        )
        self.assertIn("--decimal-mark", self.refusal(*EXPORT, "c.tsv"))
        self.assertEqual(column("time", ["12.2023", "1.2024"]), ["2023-12-01", "2024-01-01"])
        self.assertEqual(column("time", ["15-Mar-24", "Oct 2023"]), ["2024-03-15", "2023-10-01"])
        self.assertEqual(column("time", ["15.01.24", "2.3.99"]), ["2024-01-15", "1999-03-02"])
        self.assertEqual(column("time", ["01/02/24"], "--date-order", "mdy"), ["2024-01-02"])
        self.assertIn("--date-order", self.refusal(*EXPORT, "c.tsv"))

    def test_classify_takes_a_table_as_cases(self):
        self.write("new.csv", "id,text\na,No space left on device\nb,connection timed out\n")
        verdicts = self.printed("classify", "classify", "new.csv")["verdicts"]
        self.assertEqual([v["label"] for v in verdicts], ["resource_exhaustion", "network_timeout"])
        self.assertEqual(
            len(self.printed("classify", "classify", "new.csv", "--whole")["verdicts"]), 1
        )

    def test_too_many_rows_are_refused_before_memory_runs_out(self):
        (self.home / "c.csv.gz").write_bytes(
            gzip.compress(b"text,label\n") + gzip.compress(b"a text,b\n" * 10**6) * 22
        )
        self.cap_memory(3000)
        self.assertRegex(
            self.refusal("eval", "c.csv.gz", "-c", "majority"), "2,000,000 rows\n.*--max-cases"
        )
        self.assert_refused("label,pred\n" + "a,a\n" * 11, "p.csv:12: .*10 rows", "--max-cases", 2)


class Labels(Reading):
    def accuracy(self, table, *flags):
        return self.scored(table, *flags)["accuracy"]["value"]

    def test_marks_and_separators_do_not_count_but_words_do(self):
        table = (
            "label,pred\ncard_lost,Card lost.\ncard_lost,*card-lost*\nsafe,unsafe\nsafe,not safe\n"
        )
        self.assertEqual(self.accuracy(table), 0.5)

    def test_an_id_and_its_name_meet_and_the_map_covers_the_rest(self):
        self.assertEqual(
            self.accuracy(
                "label,label_text,pred\n0,bad,bad\n1,good,good\n1,good,bad\n1,good,good\n"
            ),
            0.75,
        )
        table = "label,pred\n1,LABEL_0\n2,LABEL_1\n"
        self.assert_refused(table, "numbered otherwise(.|\n)*--predicted-map")
        self.assertEqual(
            self.accuracy(table, "--label-map", "LABEL_0=1", "--label-map", "LABEL_1=2"), 1
        )
        self.assert_refused("label,pred\na,0\nb,1\n", "no prediction is one of the gold labels")

    def test_predictions_that_count_from_zero_have_a_map_of_their_own(self):
        for table, flags in [
            ("label,pred\n1,0\n2,1\n3,2\n", ["0=1", "1=2", "2=3"]),
            ("label,pred\n0,0\n4,1\n", ["1=4"]),
            ("label,pred\n0,0\n2,1\n4,2\n", ["1=2", "2=4"]),
            ("label,0,1\n1,0.9,0.1\n2,0.2,0.8\n", ["0=1", "1=2"]),
        ]:
            self.assert_refused(table, "--predicted-map")
            self.assertEqual(
                self.accuracy(table, *(f"--predicted-map={each}" for each in flags)), 1
            )

    def test_a_grade_keeps_its_star_and_totals_are_no_case(self):
        self.assertEqual(self.accuracy("label,pred\nA,A*\nA,**A**\n"), 0.5)
        self.assert_refused("id,label,pred\n1,1,1\n2,0,0\nTotal,1,1\n", "p.csv:4: .*totals")

    def test_a_program_answers_in_any_of_those_ways(self):
        self.write(
            "c.csv", "text,label,label_text\none,0,bad\ntwo,1,good\nthree,1,good\nfour,1,good\n"
        )
        for answer, flags in (
            ("true", []),
            ('"LABEL_1"', []),
            ('"Good."', []),
            ('"up"', ["--label-map", "up=1"]),
        ):
            program = f"exec:sed -u 's/.*/{{\"label\": {answer}}}/'"
            self.assertEqual(
                self.run_of("eval", "c.csv", "-c", program, *flags)["accuracy"]["value"], 0.75
            )

    def test_what_may_mean_no_label(self):
        for mark in ("NA", "NaN", "#N/A", "", "-1", "-", "-100", "Total"):
            table = f"label,pred\n0,0\n1,1\n2,2\n{mark},0\n"
            self.assert_refused(table, "p.csv:5: (.|\n)*--skip-unlabelled(.|\n)*--label-map")
            run = self.scored(table, "--skip-unlabelled")
            self.assertEqual((run["n"], run["unlabelled"]), (3, 1))
            self.assertEqual(self.accuracy(table, f"--label-map={mark}={mark or 'blank'}"), 0.75)
        self.assertEqual(self.accuracy("label,pred\nNA,NA\nEU,NA\n"), 0.5)
        self.assertEqual(self.accuracy("label,pred\n-1,1\n1,1\n"), 0.5)
        self.write("t.toml", 'labels = ["NA", "EU"]')
        self.write("c.csv", "text,label,group\none,NA,NaN\ntwo,EU,NaN\n")
        self.assertEqual(
            [sorted(case) for case in self.cases("c.csv", "--task", "t.toml")],
            [["id", "label", "text"]] * 2,
        )

    def test_skipped_rows_are_counted_in_the_stored_run(self):
        run = self.run_of(
            "eval",
            HERE / "files/blank-labels.csv",
            "-c",
            "majority",
            "--folds",
            2,
            "--skip-unlabelled",
        )
        self.assertEqual(self.run_of("score", run["path"])["unlabelled"], 2)

    def test_two_columns_that_disagree_are_refused(self):
        table = "text,label,expected\none,a,a\ntwo,a,b\nthree,b,b\n"
        self.assert_refused(table, 'p.csv:3: .*"expected" has b', command=EXPORT)
        self.assert_refused(table, "--label-column expected --predicted-column label")
        self.assertAlmostEqual(
            self.accuracy(table, "--label-column", "expected", "--predicted-column", "label"), 2 / 3
        )
        self.assert_refused("label,y_true,pred\na,a,a\na,b,a\nb,b,b\n", "holds the gold label")
        self.assert_refused("label,pred,prediction\na,a,a\na,b,a\nb,b,b\n", "holds the prediction")
        self.assertEqual(self.accuracy("label,category,pred\na,x,a\na,y,a\nb,y,b\n"), 1)

    def test_an_annotators_label_is_shown_to_no_classifier(self):
        rows = [
            {
                "text": f"t{n}",
                "label": "ab"[n % 2],
                "kim": "ab"[n % 2],
                "rater_2": "?",
                "city": "Oslo",
            }
            for n in range(8)
        ]
        self.write("c.jsonl", rows)
        run = self.run_of(
            "eval", "c.jsonl", "-c", 'exec:tee -a seen | sed -u \'s/.*/{"label": "a"}/\''
        )
        self.assertEqual(
            json.loads((self.home / "seen").read_text().splitlines()[0])["slices"], {"city": "Oslo"}
        )
        self.assertIn("kim", run["slices"])


class Scores(Reading):
    def assert_chances_of_gold(self, table, chances, *flags):
        loss = -sum(map(math.log, chances)) / len(chances)
        self.assertAlmostEqual(self.scored(table, *flags)["calibration"]["log_loss"], loss)

    def test_logits(self):
        chances = [1 / (1 + math.exp(-2)), 1 / (1 + math.exp(1))]
        self.assert_chances_of_gold("label,logit_a,logit_b\na,3,1\nb,0.5,-0.5\n", chances)
        self.assert_chances_of_gold("label,logits\n0,[3. 1.]\n1,[ 0.5 -0.5]\n", chances)
        self.assert_chances_of_gold(
            "label,y_score\na,2\nb,-1\nb,1\n",
            [chances[0], 1 - chances[1], chances[1]],
            "--positive",
            "a",
        )

    def test_a_zero_shot_pipeline_names_its_scores(self):
        table = 'gold,labels,scores\n0,"[0, 1]","[0.9, 0.1]"\n1,"[1, 0]","[0.8, 0.2]"\n'
        self.assert_chances_of_gold(table, [0.9, 0.8])

    def test_a_score_does_not_displace_the_predictions(self):
        rows = "\n1,1,0.9\n0,0,0.1\n1,1,0.4\n0,0,0.2\n"
        self.assertEqual(self.scored("y_true,y_hat,y_proba" + rows)["accuracy"]["value"], 1)
        self.assert_refused("y_true,bert,y_proba" + rows, '"bert" or "y_proba"')
        self.assert_refused("label,score\npos,0.9\nneg,0.8\n", "pipeline", "--positive", "pos")
        self.assert_refused("label,y_score\n1,-0.1\n0,-2.3\n", "logs of probabilities")

    def test_a_confidence_that_is_of_one_label(self):
        table = "label,pred,confidence\n1,1,0.9\n0,0,0.1\n1,1,0.8\n0,0,0.2\n0,1,0.6\n1,0,0.4\n"
        self.assert_chances_of_gold(table, [0.9, 0.9, 0.8, 0.8, 0.4, 0.4])

    def test_a_lone_score_needs_its_label_and_its_scale(self):
        self.assert_refused("label,y_proba\nfraud,0.9\nlegit,0.2\n", "--positive")
        self.assert_refused("label,y_score\n1,90\n0,20\n", "percentages")
        self.assert_chances_of_gold("label,y_proba\nspam,0.9\nnot spam,0.2\n", [0.9, 0.8])
        self.assert_chances_of_gold(
            "label,pred,y_proba\nfraud,fraud,0.9\nlegit,legit,0.2\n", [0.9, 0.8]
        )

    def test_a_pipelines_answers(self):
        every = [[{"label": "LABEL_0", "score": 0.3}, {"label": "LABEL_1", "score": 0.7}]]
        ranked = {"labels": ["0", "1"], "scores": [0.6, 0.4]}
        self.assert_chances_of_gold(f'label,pred\n1,"{every}"\n0,"{ranked}"\n', [0.7, 0.6])

    def test_a_gap_in_the_first_row_leaves_the_columns_probabilities(self):
        self.assert_chances_of_gold(
            "y_true,y_pred,a,b\na,a,,\na,a,0.8,0.2\nb,b,0.3,0.7\n", [0.8, 0.7]
        )

    def test_hint3_needs_no_flag(self):
        files = sorted((HERE.parents[2] / "shared/data/hint3/predictions").glob("*.csv"))
        if not files:
            self.skipTest("../shared/data is absent")
        for file in files:
            with file.open(newline="") as lines:
                rows = list(csv.DictReader(lines))
            right = sum(row["label"] == row["predicted_node"] for row in rows)
            self.assertAlmostEqual(
                self.run_of("score", file)["accuracy"]["value"], right / len(rows)
            )


class Logs(Reading):
    def test_promptfoo_is_judged_by_its_answer_without_the_thinking(self):
        def result(gold, output):
            test = {"vars": {"text": output}, "assert": [{"type": "icontains", "value": gold}]}
            return {
                "provider": {"id": "m"},
                "prompt": {"raw": "p"},
                "testCase": test,
                "response": {"output": output},
                "success": True,
            }

        answers = {
            "<think>spam or ham?</think>ham": "ham",
            "Thinking: spam?\nSignature: x\n\nham": "ham",
            "This is not spam, it is ham.": "ham",
            "I doubt it: this is not spam at all": "(abstain)",
            "Could be ham.\nAnswer: **spam**": "spam",
        }
        self.write("out.jsonl", [result("spam", each) for each in answers] + [result("ham", "ham")])
        confusion = self.run_of("score", "out.jsonl")["confusion"]
        said = dict(
            zip(
                confusion["labels"],
                confusion["counts"][confusion["labels"].index("spam")],
                strict=True,
            )
        )
        self.assertEqual(said, {"ham": 3, "spam": 1, "(abstain)": 1})

    def test_an_inspect_log_is_what_its_central_directory_says(self):
        shutil.copy(HERE.parent / "other_tools/inspect/match.eval", self.home)
        whole = self.run_of("score", "match.eval")["n"]
        with zipfile.ZipFile(self.home / "match.eval", "a") as log:
            log.writestr("samples/x_epoch_1.json", "dropped from the directory, and not JSON")
            log.filelist.pop()
        self.assertEqual(self.run_of("score", "match.eval")["n"], whole)


if __name__ == "__main__":
    unittest.main()
