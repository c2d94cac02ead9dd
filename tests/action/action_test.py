"""The steps of action.yml, run with the real program: python3 action_test.py [CLASS]"""

import json
import shutil
import unittest
from pathlib import Path

from composite import read_action
from repository import CASES, CONFIG, PROGRAM, PROJECT, RepositoryTest
from stand_ins import TOKEN, Model

MARKER = "<!-- assay: assay -->"
PERSON = {"login": "someone", "type": "User"}


class Baseline(RepositoryTest):
    def test_a_first_run_passes_and_says_that_it_had_no_baseline(self):
        job = self.push(wrong=5)
        self.assertEqual((job.outputs["result"], job.outputs["compared"]), ("passed", "false"))
        self.assertEqual(json.loads(job.outputs["accuracy"]), {"router": 0.75})
        self.assertIn("a baseline is missing", job.summary)
        self.assertRegex("\n".join(job.commands()), r"^::warning.*baseline: router[^\n]*$")
        self.push(name="other", allow_missing_baseline="false", status=2)

    def test_a_second_push_is_judged_against_main_and_not_against_the_first(self):
        self.push()
        # Five broken cases could be chance, and so could five more. Ten could not.
        for name, start in [("pull request", self.pull_request), ("branch", self.push_to_topic)]:
            with self.subTest(name):
                doubted = start(wrong=5, status=2).outputs
                self.assertEqual((doubted["result"], doubted["compared"]), ("inconclusive", "true"))
                self.assertEqual(
                    start(wrong=5, gate_options="--margin 0.5").outputs["result"], "passed"
                )
                self.assertEqual(start(wrong=10, status=1).outputs["result"], "failed")

    def push_to_topic(self, **inputs):
        return self.push("main-2,topic", **inputs)

    def test_a_failed_run_is_no_baseline_until_it_is_accepted(self):
        self.push()
        self.push(wrong=10, status=1)
        self.push(wrong=10, status=1)
        self.push(wrong=10, event="workflow_dispatch", reset_baseline="true")
        self.assertEqual(self.pull_request(wrong=10).outputs["compared"], "true")

    def test_a_pull_request_run_in_the_name_of_main_writes_no_baseline(self):
        self.pull_request(event="pull_request_target")
        self.assertEqual(self.cache.entries, [])

    def test_a_pull_request_is_judged_against_its_own_base(self):
        self.push()
        self.push("release", wrong=10, reset_baseline="true")
        self.assertEqual(self.pull_request("release", wrong=10).outputs["compared"], "true")
        self.pull_request("has-no-runs", wrong=10, status=1)

    def test_the_history_keeps_the_oldest_run_and_the_newest(self):
        for wrong in (1, 2, 3):
            job = self.push(wrong=wrong, keep="1")
        kept = [path.read_text() for path in Path(job.outputs["history"]).glob("*/metrics.json")]
        self.assertEqual(sorted(json.loads(m)["accuracy"]["value"] for m in kept), [0.85, 0.95])

    def test_the_history_keeps_the_anchor_so_a_slide_from_it_fails(self):
        for wrong in (19, 0, 4):
            self.push(wrong=wrong, keep="1", gate_options="--margin 0.5")
        self.assertIn("since the anchor", self.push(wrong=8, keep="1", status=1).summary)

    def test_a_model_under_a_new_name_is_judged_against_the_one_it_replaced(self):
        self.push()
        self.write("assay.toml", CONFIG.replace("router", "cheaper"))
        for _ in range(2):
            self.assertIn("replaced: router", self.push(wrong=10, status=1).summary)
        for _ in range(3):
            self.push(keep="1")
        self.write("assay.toml", CONFIG.replace("router", "cheapest"))
        self.assertIn("replaced: cheaper", self.pull_request(wrong=10, status=1).summary)

    def test_a_gate_that_cannot_tell_says_why_and_does_not_pass(self):
        self.push(classifiers="router\nmajority")
        self.write("assay.toml", CONFIG.replace("router", "cheaper"))
        job = self.pull_request(wrong=10, status=2)
        self.assertEqual(job.outputs["result"], "inconclusive")
        self.assertIn("may have replaced any of", job.summary)
        self.pull_request(wrong=10, gate_options="--accept")

    def test_a_committed_baseline_takes_the_place_of_the_cache(self):
        shutil.copytree(self.push(name="other").outputs["runs"], self.workspace / "reference")
        self.push(wrong=10, baseline="reference", status=1)


class Comment(RepositoryTest):
    def test_two_runs_leave_one_comment_with_the_latest_result(self):
        self.push()
        failed = self.pull_request(wrong=10, status=1)
        self.assertIn("# assay: failed", self.github.comments[0]["body"])
        self.assertIn("accuracy fell by 50.0 points", failed.summary)
        self.assertIn("Confusion matrix", failed.summary)
        self.assertIn("<failure", Path(failed.outputs["junit"]).read_text())
        passed = self.pull_request()
        [comment] = self.github.comments
        self.assertIn("# assay: passed\n\nCommit " + "b" * 40, comment["body"])
        self.assertEqual(passed.outputs["comment-url"], comment["html_url"])
        self.assertEqual(passed.commands(), [])
        self.assertNotIn(TOKEN, passed.log)

    def test_it_is_found_on_a_later_page_and_a_pasted_marker_is_left_alone(self):
        for _ in range(205):
            self.github.add_comment(MARKER, PERSON)
        self.pull_request()
        self.pull_request()
        self.assertEqual([c["id"] for c in self.github.comments if c["body"] != MARKER], [206])

    def test_each_name_has_its_own_also_with_a_personal_token(self):
        self.github.user = PERSON
        for name in ("assay", "other", "assay"):
            self.pull_request(name=name)
        markers = [comment["body"].splitlines()[0] for comment in self.github.comments]
        self.assertEqual(markers, [MARKER, "<!-- assay: other -->"])

    def test_a_read_only_token_costs_the_comment_and_not_the_verdict(self):
        self.github.read_only = True
        job = self.pull_request()
        self.assertRegex(job.commands()[-1], "^::warning.*403")
        self.assertIn("# assay: passed", job.summary)
        self.pull_request(wrong=10, gate_options="--min accuracy=0.9", status=1)
        self.assertEqual(self.github.comments, [])

    def test_a_run_that_breaks_takes_down_the_earlier_pass(self):
        self.pull_request()
        job = self.pull_request(corpus="absent.csv", status=2)
        self.assertEqual(job.outputs["result"], "error")
        self.assertIn("absent.csv", job.log)
        self.assertIn("could not judge", self.github.comments[0]["body"])

    def test_a_long_report_is_cut_to_the_limits(self):
        wrapper = f"""#!/bin/sh
            '{PROGRAM}' "$@" || exit
            [ "$1" != gate ] || yes 'ééé ✓' | head -n 120000 >>"$WORK/gate.md"
            """
        self.write("wordy", wrapper)
        (self.workspace / "wordy").chmod(0o755)
        job = self.pull_request(binary="wordy")
        self.assertGreater(Path(job.outputs["markdown"]).stat().st_size, 2**20)
        for text, limit in [(job.summary, 2**20), (self.github.comments[0]["body"], 65536)]:
            self.assertIn(len(text.encode()), range(limit - 100, limit + 1))
            self.assertIn("# assay: passed", text[:100])
            self.assertIn("ééé ✓\n\n**The report is cut here.**", text[-200:])


class Monitor(RepositoryTest):
    def test_drift_in_the_newest_file_fails_the_job(self):
        for name, billing in ("reference", 50), ("week 9", 50), ("week 10", 95):
            self.write(
                f"{name}.csv", "predicted\n" + "billing\n" * billing + "other\n" * (100 - billing)
            )
        inputs = {"mode": "monitor", "event": "schedule", "reference": "reference.csv"}
        self.assertEqual(self.push(verdicts="week 9.csv", **inputs).outputs["result"], "steady")
        job = self.push(verdicts="week *.csv", status=1, **inputs)
        self.assertEqual(job.outputs["result"], "drifted")
        self.assertIn("has drifted", job.summary)
        self.push(verdicts="absent*.csv", status=2, **inputs)
        self.push(verdicts="week 9.csv", monitor_options="--by week", status=2, **inputs)


class Inputs(RepositoryTest):
    HOSTILE = "$(touch ran) `touch ran`'; touch ran; '\"; touch ran; \" *"

    def test_no_expression_stands_in_a_script(self):
        for step in read_action(PROJECT)["runs"]["steps"]:
            self.assertNotIn("${{", step.get("run", ""))

    def test_hostile_inputs_stay_text(self):
        corpus = f"-{self.HOSTILE}.jsonl"
        self.write_cases(corpus)
        job = self.pull_request(
            self.HOSTILE,
            corpus=corpus,
            classifiers=f"\n  majority,name={self.HOSTILE} \r\nrouter\n",
            baseline_branch=self.HOSTILE,
        )
        self.assertEqual(json.loads(job.outputs["accuracy"]).keys(), {self.HOSTILE, "router"})
        for name in "task eval_options gate_options merge binary name keep mode".split():
            with self.subTest(name):
                job = self.push(**{name: self.HOSTILE + "\n::notice::obeyed"}, status=2)
                self.assertRegex("\n".join(job.commands()), r"^::error[^\n]*$")
        self.assertEqual(list(self.root.rglob("ran")), [])

    def test_a_case_cannot_speak_to_the_runner_or_mention_anyone(self):
        self.write_cases(text="\n::notice::obeyed\n##[error]x <img src=x> @someone")
        self.push()
        job = self.pull_request(wrong=10, status=1)
        self.assertRegex("\n".join(job.commands()), r"^::error[^\n]*The gate failed[^\n]*$")
        self.assertIn("someone", self.github.comments[0]["body"])
        self.assertNotRegex(self.github.comments[0]["body"], "<img|@someone")

    def test_flags_may_share_a_line_and_their_values_may_hold_spaces(self):
        self.write("my task.toml", "[labels.billing]\n[labels.delivery]\n")
        flags = "--repeats 2 --task my task.toml\n--no-cache"
        job = self.push(eval_options=flags, gate_options="--min 'accuracy=0.9'", wrong=5, status=1)
        [record] = Path(job.outputs["runs"]).glob("*/run.json")
        run = json.loads(record.read_text())
        self.assertEqual((run["rows"], run["task"]["origin"]), (2 * CASES, "my task.toml"))


class Evaluation(RepositoryTest):
    def test_replies_are_paid_for_once_but_a_scheduled_run_asks_afresh(self):
        model = Model()
        self.addCleanup(model.close)

        def requests_of(start, settings="", **inputs):
            model.requests.clear()
            start(classifiers=f"openai:m,name=m,key_env=,url={model.url}{settings}", **inputs)
            return len(model.requests)

        self.assertEqual(requests_of(self.push), CASES)
        self.assertEqual(requests_of(self.pull_request), 0)
        self.assertEqual(requests_of(self.pull_request, ",max_tokens=99"), CASES)
        self.assertEqual(requests_of(self.pull_request, ",max_tokens=99"), 0)
        model.label = "delivery"
        self.assertEqual(requests_of(self.push, event="schedule", status=1), CASES)
        self.assertEqual(requests_of(self.push, event="schedule", reset_baseline="true"), CASES)
        # The replies from before the drift would now fail it.
        self.assertEqual(requests_of(self.pull_request), CASES)

    def test_the_html_report_is_attached_with_or_without_the_text(self):
        self.write_cases(text="confidential")
        self.push()
        job = self.pull_request(wrong=10, status=1)
        self.assertIn("confidential", job.artifacts["assay-report"]["report.html"])
        self.assertIn(job.outputs["artifact-url"], self.github.comments[0]["body"])
        page = self.push(report_text="false").artifacts["assay-report"]["report.html"]
        self.assertIn("router", page)
        self.assertNotIn("confidential", page)
        self.assertEqual(self.push(artifact="false").artifacts, {})

    def test_shards_are_judged_once_merged_and_a_missing_one_is_an_error(self):
        self.push()
        for shard in (1, 2):
            job = self.pull_request(wrong=10, shard=f"{shard}/2")
            self.assertEqual((job.outputs["result"], job.summary), ("evaluated", ""))
            shutil.copytree(job.outputs["runs"], self.workspace / f"shards/shard-{shard}")
            job = self.pull_request(merge="shards", status=2 if shard == 1 else 1)
        self.assertEqual(json.loads(job.outputs["accuracy"]), {"router": 0.5})


if __name__ == "__main__":
    unittest.main()
