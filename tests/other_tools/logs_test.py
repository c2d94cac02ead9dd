"""The logs of Inspect and promptfoo as runs: python3 logs_test.py [CLASS]

Inspect wrote the logs in inspect/. promptfoo's are built here, after the types in its source.
"""

import gzip
import json
import unittest
import zipfile

from scoring import HERE, ScoringTest

LOGS = HERE / "inspect"


def inspect_log(name):
    return json.loads(gzip.decompress((LOGS / f"{name}.json.gz").read_bytes()))


class Inspect(ScoringTest):
    def test_accuracy_is_inspects_own_in_both_formats(self):
        for name in ["match", "choice"]:
            own = inspect_log(name)["results"]["scores"][0]["metrics"]["accuracy"]["value"]
            for form in ["eval", "json.gz"]:
                run = self.score(LOGS / f"{name}.{form}")
                self.assertAlmostEqual(run["accuracy"]["value"], own)
                self.assertEqual((run["classifier"], run["n"]), ("mockllm/small", 6))
                self.assertEqual(list(run["per_class"]), ["billing", "bug", "feature"])
                self.assertNotIn("Inspect", self.said)

    def test_answers_become_labels_and_metadata_slices(self):
        run = self.score(LOGS / "match.eval")
        self.assertEqual(
            self.cells(run),
            {
                ("billing", "billing"): 2,
                ("bug", "bug"): 2,
                ("feature", "bug"): 1,
                ("feature", "(abstain)"): 1,
            },
        )
        self.assertIn('t6 ("I cannot tell" for "feature")', self.said)
        self.assertIn("channel", json.dumps(run["slices"]))
        self.assertEqual(run["usage"]["input_tokens"], 60)

    def test_epochs_are_repeats_and_an_error_stays_in_the_denominator(self):
        log = LOGS / "epochs.eval"
        run = self.score(log)
        self.assertEqual((run["n"], run["errors"], run["accuracy"]["value"]), (12, 1, 8 / 12))
        self.assertIn("1 sample with an error, left out of Inspect's accuracy", self.said)
        self.assertIn("t4", self.assay("stability", log, "--min-runs", "2", status=1))
        self.assertIn("The app crashes", self.assay("report", log, "--format", "csv"))

    def test_the_answer_is_judged_whatever_the_scorer_made_of_it(self):
        for scorer in ["includes", "pattern", "exact"]:
            run = self.score(LOGS / "epochs.eval", "--predicted-column", scorer)
            self.assertAlmostEqual(run["accuracy"]["value"], 8 / 12)
        self.assertIn("Inspect failed, counted as right by the label: t3", self.said)
        self.assay("score", LOGS / "epochs.eval", "--predicted-column", "other", status=2)
        self.assertIn("scorers: match, exact", self.said)

    def test_an_unfinished_log_says_so(self):
        self.score(LOGS / "stopped.eval")
        self.assertIn('did not finish (its status is "error")', self.said)
        log = inspect_log("match")
        with zipfile.ZipFile(self.folder / "killed", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("_journal/start.json", json.dumps({"eval": log["eval"]}))
            for sample in log["samples"][:2]:
                archive.writestr(f"samples/{sample['id']}_epoch_1.json", json.dumps(sample))
        self.assertEqual(self.score("killed")["n"], 2)
        self.assertIn('its status is "started"', self.said)

    def test_json_as_python_and_windows_write_it(self):
        log = inspect_log("match")
        log["samples"][0]["metadata"] |= {"weight": float("nan"), "cut": ["\ud83d"]}
        text = json.dumps(log, sort_keys=True)
        self.assertEqual(self.score("-", feed=text.encode("utf-8-sig"))["n"], 6)
        self.assay("score", self.write("cut.json", json.dumps(log, indent=1)[:9000]), status=2)
        self.assertRegex(self.said, r"cut.json:\d+: not valid JSON")

    def test_a_verdict_that_the_labels_contradict_is_reported(self):
        log = inspect_log("match")
        log["samples"][3]["scores"]["match"]["value"] = "C"
        self.score(self.write("log.json", json.dumps(log)))
        self.assertIn("1 answer that Inspect passed, counted as wrong by the label: t4", self.said)


def result(text, gold, output, *, provider="small", prompt="Label {{text}}", check="icontains"):
    assertion = {"type": check, "value": gold}
    spelled = output if isinstance(output, str) else json.dumps(output)
    passed = gold == spelled if check == "equals" else gold in spelled.lower()
    row = {
        "cost": 0.001,
        "gradingResult": {
            "pass": passed,
            "componentResults": [{"pass": passed, "assertion": assertion}],
        },
        "latencyMs": 250,
        "prompt": {"raw": f"Label {text}", "label": prompt},
        "provider": {"id": provider, "label": ""},
        "response": {"output": output, "tokenUsage": {"prompt": 7, "completion": 1}},
        "success": passed,
        "testCase": {"vars": {"text": text}, "assert": [assertion], "metadata": {}},
        "vars": {"text": text},
        "failureReason": 0 if passed else 1,
    }
    if not passed:
        row["error"] = f'Expected output to contain "{gold}"'
    if output is None:
        row |= {"error": "429", "failureReason": 2, "gradingResult": None}
        row["response"] = {"error": "429"}
    return row


def output_file(results):
    numbered = [row | {"promptIdx": 0, "testIdx": at} for at, row in enumerate(results)]
    return json.dumps({"evalId": "e", "results": {"version": 3, "results": numbered}}, indent=2)


def tickets(wrong, **options):
    golds = ["spam", "ham"] * 20
    return [
        result(f"ticket {at}", gold, golds[at - (at < wrong)], **options)
        for at, gold in enumerate(golds)
    ]


class Promptfoo(ScoringTest):
    def test_outputs_are_read_as_labels(self):
        outputs = [" Spam\n", '"spam".', "**SPAM**", '```json\n{"label": "spam"}\n```']
        outputs += [{"category": "spam", "confidence": 0.9}, "I would call it spam.", "not spam"]
        outputs += ["other", "There is no way to know", None]
        rows = [result(f"t {at}", "spam", each) for at, each in enumerate(outputs)]
        rows.append(result("hello", "not spam", '{"why": "spam? no", "kind": "Not spam"}'))
        run = self.score(self.write("out.json", output_file(rows)))
        wrong = {("spam", each): 1 for each in ["not spam", "other", "(abstain)", "(error)"]}
        self.assertEqual(self.cells(run), wrong | {("spam", "spam"): 6, ("not spam",) * 2: 1})
        self.assertEqual((run["errors"], run["usage"]["input_tokens"]), (1, 70))
        self.assertAlmostEqual(run["usage"]["cost_usd"], 0.01)
        self.assertIn("1 answer that promptfoo passed, counted as wrong", self.said)

    def test_a_label_that_a_strict_assertion_failed_is_right_and_reported(self):
        rows = [result("a", "spam", "Spam", check="equals"), result("b", "ham", "ham")]
        self.assertEqual(self.score(self.write("o", output_file(rows)))["accuracy"]["value"], 1)
        self.assertIn("1 answer that promptfoo failed, counted as right", self.said)

    def test_each_provider_and_prompt_is_a_run(self):
        rows = tickets(0) + tickets(10, provider="large") + tickets(20, prompt="terse")
        self.write("out.json", output_file(rows))
        self.assertEqual(
            {run["classifier"]: run["accuracy"]["value"] for run in self.runs("out.json")},
            {"small / prompt 1": 1, "large / prompt 1": 0.75, "small / terse": 0.5},
        )
        self.assertEqual(self.score("out.json#small / terse")["accuracy"]["value"], 0.5)
        self.assertIn("small / terse", self.assay("compare", "out.json"))
        self.assay("report", "out.json", "-o", "page.html")
        self.assertIn("ticket 39", (self.folder / "page.html").read_text())
        self.assay("stability", "out.json", status=2)
        self.assertIn("choose one, such as 'out.json#1'", self.said)
        self.assay("score", "out.json#9", status=2)

    def test_the_gate_pairs_runs_by_name_and_tests_by_content(self):
        self.write("old.json", output_file(tickets(0) + tickets(15, provider="large")))
        self.write("same.json", output_file((tickets(0) + tickets(15, provider="large"))[::-1]))
        self.write("worse.json", output_file(tickets(15) + tickets(15, provider="large")))
        self.assay("gate", "same.json", "--baseline", "old.json", "--max-broken", "0")
        self.assay("gate", "worse.json", "--baseline", "old.json", status=1)
        self.assay("gate", "worse.json#large", "--baseline", "old.json#large")

    def test_repeats_count_as_one_case(self):
        self.write("out.json", output_file(tickets(0) + tickets(1) + tickets(0)))
        self.assertEqual(self.score("out.json")["n"], 120)
        cases = json.loads(self.assay("stability", "out.json", "--json", status=1))["cases"]
        self.assertEqual(sorted(each["pass_rate"] for each in cases), [2 / 3] + [1] * 39)

    def test_version_2_and_json_lines_give_the_same_figures(self):
        rows = [*tickets(5), result("late", "ham", None)]
        expected = self.cells(self.score(self.write("3.json", output_file(rows))))
        self.write("o.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
        self.assertEqual(self.cells(self.score("o.jsonl")), expected)
        body = [{"test": row.pop("testCase")} for row in rows]
        for row in rows:
            del row["failureReason"]
        old = {"version": 2, "results": rows, "table": {"body": body}}
        for log in [old, {"results": old}]:
            self.assertEqual(self.cells(self.score(self.write("2", json.dumps(log)))), expected)

    def test_gold_from_a_variable(self):
        def with_variable(name, assertion):
            rows = tickets(10)
            for row in rows:
                row["vars"][name] = row["testCase"]["assert"][0]["value"]
                row["testCase"] = {"vars": row["vars"], "assert": [assertion]}
                row["gradingResult"]["componentResults"][0]["assertion"] = assertion
            return self.write("out.json", output_file(rows))

        for name, assertion in [
            ("kind", {"type": "equals", "value": "{{ kind }}"}),
            ("expected", {"type": "contains", "value": "am"}),
            ("label", {"type": "javascript", "value": "output === context.vars.label"}),
        ]:
            self.assertEqual(self.score(with_variable(name, assertion))["accuracy"]["value"], 0.75)
        self.assay("score", with_variable("kind", {"type": "is-json"}), status=2)
        self.assertIn("variables: text, kind", self.said)
        self.assertEqual(self.score("out.json", "--label-column", "kind")["errors"], 0)


if __name__ == "__main__":
    unittest.main()
