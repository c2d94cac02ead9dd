"""The schemas against what the program writes, and against the samples of stored formats."""

import json
import sys
import unittest

from conformance import FORMATS, SOURCE, ProgramTest, faults, lines_of, published, schema_names
from jsonschema import Draft202012Validator
from stand_ins import TOKEN, Model
from workflow_runs import NETWORK, Runs

SAMPLES = {
    "batch-note-*/**/*.json": "batch-note",
    "fetched-corpus-*/**/.assay-fetched.json": "fetched-corpus",
    "fetched-corpus-*/**/cases.jsonl": "case",
    "gate-mark-*/gate.json": "gate-mark",
    "hub-model-*/assay-files.json": "downloaded-model",
    "model-*/*.jsonl": "case",
    "outcome-digest-*/*.json": "outcome-digest",
    "quarantine-*/*.json": "quarantine",
    "rerun-journal-*/*.reruns": "rerun-journal",
    "run-*/metrics.json": "metrics",
    "run-*/predictions.jsonl": "prediction",
    "run-*/run.json": "run",
    "scan-*/*.json": "scan",
    "suite-*/*.json": "suite",
    "test-baseline-*/*.json": "test-baseline",
    "test-history-*/*/*.meta.json": "report-meta",
}

ANSWERER = """
import json, sys
for line in sys.stdin:
    case = json.loads(line)
    number = int(case["id"][1:])
    label = ["billing", "refund"][(number + (number % 5 == 0)) % 2]
    chance = 0.55 + number % 9 / 20
    verdict = {"id": case["id"], "label": label, "confidence": chance, "explanation": "why",
               "citations": [case["text"], "not in the text at all"],
               "probabilities": {"billing": 1 - chance, "refund": 1 - chance} | {label: chance}}
    verdict = {3: {"error": "no"}, 4: {"label": None}}.get(number, verdict)
    with open("verdicts.jsonl", "a") as kept:
        print(json.dumps(verdict), file=kept)
    print(json.dumps(verdict), flush=True)
"""


def without_slices(row):
    return {key: value for key, value in row.items() if key not in ("team", "slices.seconds")}


def tickets(count=40):
    texts = [f"{['card charged twice', 'want my money back'][n % 2]} no {n}" for n in range(count)]
    return [
        {"id": f"t{n}", "text": text, "label": ["billing", "refund"][n % 2], "group": f"g{n // 2}"}
        | {"team": "ab"[n % 3 == 0], "evidence": [text], "features": {"age": n}, "note": "seen"}
        | {"time": f"2026-01-{n % 28 + 1:02}", "must_pass": n == 5, "slices": {"seconds": "few"}}
        for n, text in enumerate(texts)
    ]


def samples():
    for pattern, name in SAMPLES.items():
        for path in FORMATS.glob(pattern):
            whole = path.suffix == ".json"
            for value in [json.loads(path.read_text())] if whole else lines_of(path):
                yield path, name, without_slices(value)


class Published(ProgramTest):
    def test_each_is_a_sound_schema_that_the_docs_list(self):
        listing = (SOURCE / "docs" / "formats.md").read_text()
        for name in schema_names():
            Draft202012Validator.check_schema(published(name))
            self.assertIn(f"{name}.schema.json", listing)
            self.assertTrue(published(name)["description"])

    def test_the_digest_inside_metrics_is_the_digest(self):
        inside = published("metrics")["$defs"]["outcome_digest"]
        self.assertEqual(published("outcome-digest") | inside, published("outcome-digest"))

    def test_every_sample_in_json_holds(self):
        checked = set()
        for path, name, value in samples():
            self.holds(name, value)
            checked.add(path)
        in_json = (".json", ".jsonl", ".reruns")
        self.assertEqual(checked, {path for path in FORMATS.rglob("*") if path.suffix in in_json})

    def test_an_added_key_passes_the_published_schema_and_fails_these_tests(self):
        for _, name, value in samples():
            Draft202012Validator(published(name)).validate(value | {"later": "on"})
            self.assertTrue(faults(name, value | {"later": "on"}), name)

    def test_a_wrong_type_or_a_missing_key_fails(self):
        for _, name, value in samples():
            is_valid = Draft202012Validator(published(name)).is_valid
            self.assertFalse(is_valid({}), name)
            for key in value:
                self.assertFalse(is_valid(value | {key: [[[]]]}), (name, key))

    def test_a_value_out_of_its_range_fails(self):
        run = json.loads((FORMATS / "run-1" / "run.json").read_text())
        for change in {"status": "done"}, {"format": 2}, {"time": "noon"}, {"rows": -1}:
            self.assertTrue(faults("run", run | change), change)
        row = {"label": "a", "text": "", "predicted": "a"}
        self.holds("prediction", row)
        self.assertTrue(faults("prediction", row | {"confidence": 1.5}))
        self.assertTrue(faults("prediction", row | {"error": "no", "error_kind": "reported"}))
        self.assertTrue(faults("rerun-journal", {"format": 1, "event": "request"}))


class Evaluations(ProgramTest):
    def evaluated(self, *words):
        """The folders, and the keys that their figures and rows have between them."""
        runs = self.printed("eval", *words)["runs"]
        keys = set()
        for folder in (self.home / run["path"] for run in runs):
            self.stored("run", folder / "run.json")
            keys.update(self.stored("metrics", folder / "metrics.json"))
            for row in lines_of(folder / "predictions.jsonl"):
                keys.update(self.holds("prediction", without_slices(row)))
        return [run["path"] for run in runs], keys

    def setUp(self):
        super().setUp()
        self.write("cases.jsonl", tickets())
        self.write("answerer.py", ANSWERER)
        self.answerer = f"exec:{sys.executable} answerer.py"

    def test_a_suite_with_its_record_and_gate(self):
        self.write("other.jsonl", tickets(30))
        words = ["cases.jsonl", "other.jsonl", "--per-label", "2,all", "--draws", 2]
        words += ["-c", "majority", "-c", "knn:lexical", "-c", self.answerer]
        for seed in 1, 0, 0:
            self.evaluated("eval", *words, "--seed", seed)
        for record in self.home.glob("results/suite-*.json"):
            self.stored("suite", record)
        self.printed("gate", "gate", "results", "--baseline", "results", "--accept", status=1)

    def test_rich_runs_and_all_that_is_made_of_them(self):
        model = self.serve(Model())
        runs, keys = self.evaluated(
            *("eval", "cases.jsonl", "--repeats", 3, "--min-confidence", 0.6),
            *("--positive", "refund", "--learning-curve", "-c", self.answerer, "-c", "knn:lexical"),
            *("-c", f"openai:any,url={model.url},price_in=1,price_out=1"),
        )
        rich = "error repeat group probabilities neighbours usage must_pass evidence_hit outcomes"
        self.assertLessEqual(set(rich.split()), keys)
        for verdict in lines_of(self.home / "verdicts.jsonl"):
            self.holds("verdict", verdict)
        scored = self.printed(
            *("eval", "score", runs[0], "--positive", "refund"),
            *("--target-accuracy", 0.6, "--recalibrate"),
        )
        self.assertLessEqual({"curves", "threshold", "recalibration"}, set(scored["runs"][0]))
        self.assertTrue(self.printed("compare", "compare", *runs)["pairs"][0]["fixed"])
        gate = self.printed("gate", "gate", runs[2], "--baseline", runs[1], status=1)
        self.assertTrue(gate["runs"][0]["comparison"]["broken"])
        self.stored("gate-mark", self.home / runs[2] / "gate.json")
        self.printed("gate", "gate", runs[1], "--min", "accuracy=0.5")
        self.printed("stability", "stability", runs[0])

    def test_shards_and_their_merge(self):
        shards = []
        for shard in "1/2", "2/2":
            shards += self.evaluated(
                *("eval", "cases.jsonl", "-c", "majority", "--shard", shard, "--limit", 12),
                *("--where", "team=a", "--train", self.write("more.jsonl", tickets(50)[40:])),
            )[0]
        self.evaluated("merge", *shards, "--out", "merged")

    def test_files_from_elsewhere(self):
        self.write("bare.csv", "label,predicted\na,a\na,a\n")
        self.assertIsNone(self.printed("eval", "score", "bare.csv")["runs"][0]["kappa"]["value"])
        self.printed("compare", "compare", "bare.csv", "bare.csv")
        self.write("scores.csv", "id,score\na,0.1\na,0.9\na,0.5\n")
        self.assertTrue(self.printed("stability", "stability", "scores.csv", status=1)["flakes"])

    def test_verdicts(self):
        self.write("job.log", NETWORK)
        self.printed("classify", "classify", "job.log", "-c", "regex")
        self.printed(
            "classify", "classify", "job.log", "-c", "knn:lexical", "--train", "cases.jsonl"
        )

    def test_a_corpus_and_its_audit(self):
        cases = [case | {"split": "train"} for case in tickets()]
        cases.append(cases[0] | {"id": "t99", "split": "test", "label": "refund"})
        self.write("cases.jsonl", cases)
        audit = self.printed("corpus-audit", "corpus", "audit", "cases.jsonl", status=1)
        for found in "leaked_cases", "conflicts", "suspect_labels", "giveaways":
            self.assertTrue(audit[found], found)
        self.assay("corpus", "export", "cases.jsonl", "-o", "out.jsonl")
        for case in cases + lines_of(self.home / "out.jsonl"):
            self.holds("case", {key: case[key] for key in case if key not in ("team", "seconds")})


class Flakes(ProgramTest):
    def test_a_scan_before_and_after_its_diagnoses(self):
        self.printed("scan", "ci", "scan", "--demo", "-o", "scan.json")
        self.stored("scan", "scan.json")
        self.assay("ci", "classify", "scan.json", "-c", "regex")
        self.assertTrue(self.stored("scan", "scan.json")["flaky"][0]["diagnosis"])

    def test_the_journal_of_a_refused_rerun(self):
        github = self.serve(Runs())
        github.add_run(NETWORK)
        self.environment |= {"GITHUB_API_URL": github.url, "GITHUB_TOKEN": TOKEN}
        self.printed("scan", "ci", "scan", "--repo", "acme/tickets", "-o", "scan.json")
        github.read_only = True
        self.start("ci", "rerun", "scan.json", "--apply", "--poll", 0.01).communicate()
        lines = lines_of(self.home / "scan.json.reruns")
        self.assertIn("request", [self.holds("rerun-journal", line)["event"] for line in lines])

    def test_a_history_of_tests_and_its_quarantine(self):
        self.write(
            "test_cart.py", "def test_flaky():\n    pass\n\n\ndef test_broken():\n    pass\n"
        )
        for day, (commit, *results) in enumerate(["aPP", "aFP", "aPP", "bFF", "bPF"], 1):
            cases = "".join(
                f'<testcase classname="test_cart" name="{name}">'
                + ('<failure message="no">no</failure>' if result == "F" else "")
                + "</testcase>"
                for name, result in zip(["test_flaky", "test_broken"], results, strict=True)
            )
            self.write("report.xml", f'<testsuite name="pytest">{cases}</testsuite>')
            self.assay(
                *("tests", "record", "report.xml", "--commit", commit * 40, "--seed", day),
                *("--timestamp", f"2026-07-0{day}T10:00:00.5Z", "--runner", "linux"),
            )
        sidecars = (self.home / "test-history").glob("*/*.meta.json")
        self.assertEqual(len([self.stored("report-meta", path) for path in sidecars]), 5)
        self.start("tests", "analyze", "--save-baseline", "baseline.json").communicate()
        self.assertTrue(self.stored("test-baseline", "baseline.json")["regressions"])
        self.environment |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        pytest = f"{sys.executable} -B -m pytest"
        self.assay(
            "tests", "quarantine", "--apply", "--no-issues", "--pytest-command", pytest, status=1
        )
        self.assertTrue(self.stored("quarantine", "assay-quarantine.json")["tests"])
        analysis = self.printed(
            "tests-analyze", "tests", "analyze", "--baseline", "baseline.json", "-c", "regex"
        )
        self.assertTrue(analysis["quarantined"] and analysis["clusters"] and analysis["baseline"])


if __name__ == "__main__":
    unittest.main()
