"""Classifiers on sets and scales: python3 classifying_test.py [CLASS]"""

import json
import sys
import threading
import unittest
from http.server import BaseHTTPRequestHandler, HTTPServer

from kinds import WORDS, KindTest, tagged_cases
from scoring import PROJECT

PROGRAM = f"""
import json, sys
for line in sys.stdin:
    text = json.loads(line)["text"]
    found = [label for label, words in {WORDS}.items() if set(words.split()) & set(text.split())]
    print(json.dumps({{"label": found + open("more.txt").read().split()}}), flush=True)
"""


class Sets(KindTest):
    def setUp(self):
        super().setUp()
        self.cases = tagged_cases(160)
        self.lines("c.jsonl", self.cases)
        self.write("program.py", PROGRAM)
        self.write("more.txt", "")
        self.program = f"exec:{sys.executable} program.py"

    def test_each_classifier_gives_sets(self):
        rules = "".join(
            f'[[rule]]\nlabel = "{label}"\npattern = "{words.replace(" ", "|")}"\n'
            for label, words in WORDS.items()
        )
        for spec in (
            "knn:lexical",
            "linear:lexical",
            "regex:" + self.write("rules.toml", rules),
            self.program,
        ):
            run = self.run_of("eval", "c.jsonl", "-c", spec)
            self.assertGreater(run["accuracy"]["value"], 0.9, spec)
            self.assertIn([], [row["predicted"] for row in self.stored_rows(run)])
            self.assertEqual(self.run_of("score", run["path"])["micro_f1"], run["micro_f1"])
        sets = [case["label"] for case in self.cases if case["split"] == "train"]
        rows = self.stored_rows(self.run_of("eval", "c.jsonl", "-c", "majority"))
        self.assertEqual(rows[0]["predicted"], max(sets, key=sets.count))

    def test_a_stored_model_answers_as_the_trained_one(self):
        trained = self.run_of("eval", "c.jsonl", "-c", "knn:lexical")
        self.assertEqual(set(json.loads(trained["run"]["findings"]["thresholds"])), set(WORDS))
        self.assay("train", "c.jsonl", "-c", "knn:lexical", "-o", "m.model")
        stored = self.run_of("eval", "c.jsonl", "-c", "knn,model=m.model")
        self.assertEqual(self.stored_rows(stored), self.stored_rows(trained))
        self.write("t.txt", "the courier is a fool and an idiot, and lost my parcel")
        for model in "m.model", PROJECT / "tests/formats/model-3/tags.model":
            (verdict,) = self.json("classify", "t.txt", "-c", f"knn,model={model}")["verdicts"]
            self.assertEqual(verdict["label"], ["delivery", "rude"])

    def test_a_language_model_is_asked_for_a_list(self):
        asked = []

        class Model(BaseHTTPRequestHandler):
            def do_POST(self):
                asked.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                verdict = {
                    "label": ["Rude", "billing"],
                    "confidence": 0.5,
                    "citations": ["not in the text at all"],
                    "explanation": "",
                }
                reply = json.dumps(verdict) if "response_format" in asked[-1] else "rude, billing."
                self.send_response(200)
                self.end_headers()
                self.wfile.write(
                    json.dumps({"choices": [{"message": {"content": reply}}]}).encode()
                )

            def log_message(self, *_):
                pass

        server = self.enterContext(HTTPServer(("127.0.0.1", 0), Model))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.shutdown)
        for reply, dropped in ("verdict", 4), ("label", 0):
            spec = f"openai:m,url=http://127.0.0.1:{server.server_port},reply={reply},jobs=1"
            run = self.run_of("eval", "c.jsonl", "-c", spec, "--limit", 4)
            self.assertEqual(
                [row["predicted"] for row in self.stored_rows(run)], [["billing", "rude"]] * 4
            )
            self.assertEqual(run["citations"]["dropped"], dropped)
        schema = asked[0]["response_format"]["json_schema"]["schema"]["properties"]["label"]
        self.assertEqual(
            schema, {"type": "array", "items": {"type": "string", "enum": list(WORDS)}}
        )
        self.assertIn("none, one or several", asked[0]["messages"][0]["content"])

    def test_every_fold_can_learn_a_rare_label(self):
        cases = [{"text": case["text"], "label": case["label"]} for case in self.cases]
        for case in cases[:5]:
            case |= {
                "text": case["text"] + " refund chargeback dispute",
                "label": [*case["label"], "rare"],
            }
        for seed in range(3):
            run = self.run_of(
                "eval", self.lines("f.jsonl", cases), "-c", "knn:lexical", "--seed", seed
            )
            self.assertEqual(run["per_class"]["rare"]["found"], 5)

    def test_history_and_the_gate_need_no_old_predictions(self):
        old = self.run_of("eval", "c.jsonl", "-c", self.program)
        (self.folder / old["path"] / "predictions.jsonl").unlink()
        self.write("more.txt", "rude")
        new = self.run_of("eval", "c.jsonl", "-c", self.program)
        self.assertRegex(self.assay("history", status=1), "micro F1 fell from 1.000")
        (judged,) = self.json("gate", new["path"], "--baseline", "results", status=1)["runs"]
        self.assertIn("precision:rude", [check["name"] for check in judged["checks"]])

    def test_a_suite_ranks_by_micro_f1(self):
        suite = self.json(
            "eval", "c.jsonl", "-c", "knn:lexical", "-c", "majority", "--per-label", 8, "--draws", 2
        )["suite"]
        self.assertEqual(
            (suite["figure"], suite["ranking"][0]["classifier"]), ("micro_f1", "knn:lexical")
        )

    def test_the_audit_finds_a_label_that_was_left_out(self):
        slip = next(case for case in self.cases if case["label"] == ["billing", "rude"])
        slip["label"] = ["billing"]
        audit = self.json("corpus", "audit", self.lines("c.jsonl", self.cases), "-c", "knn:lexical")
        self.assertEqual(set(audit["labels"]), set(WORDS))
        first = audit["suspect_labels"][0]
        self.assertEqual((first["id"], first["suggested"]), (slip["id"], ["billing", "rude"]))
        self.lines(
            "fix.jsonl", [{"id": slip["id"], "label": first["suggested"], "was": ["billing"]}]
        )
        fixed = self.exported("c.jsonl", "--corrections", "fix.jsonl")
        self.assertEqual(fixed, tagged_cases(160))


class Scales(KindTest):
    def test_a_tasks_order_is_kept_with_the_run_and_the_model(self):
        order = ["low", "medium", "high"]
        self.write("task.toml", f'kind = "ordinal"\nlabels = {json.dumps(order)}\n')
        cases = tagged_cases(40)
        for at, case in enumerate(cases):
            case |= {
                "label": "low" if case["split"] == "train" and at > 3 else order[at % 3],
                "weight": 1 + (at == 8),
            }
        self.lines("c.jsonl", cases)
        run = self.run_of(
            "eval", "c.jsonl", "--task", "task.toml", "-c", "majority", "--weight-column", "weight"
        )
        self.assertAlmostEqual(run["mae"]["value"], (3 * 1 + 4 * 2) / 11)
        self.stored_rows(run)
        again = self.run_of("score", run["path"])
        self.assertEqual((again["mae"], again["confusion"]["labels"]), (run["mae"], order))
        self.assay("train", "c.jsonl", "--task", "task.toml", "-c", "knn:lexical", "-o", "m.model")
        self.assertEqual(
            self.run_of("eval", "c.jsonl", "-c", "knn,model=m.model")["run"]["task"]["order"], order
        )


if __name__ == "__main__":
    unittest.main()
