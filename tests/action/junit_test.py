"""The Action's mode for tests, run with the real program: python3 junit_test.py [CLASS]"""

import functools
import json
import os
import re
import shutil
import subprocess
import time
import unittest
from pathlib import Path
from xml.sax.saxutils import quoteattr

import yaml
from repository import PROGRAM, PROJECT, RepositoryTest


class SuiteTest(RepositoryTest):
    def setUp(self):
        super().setUp()
        (self.workspace / "test reports").mkdir()
        self.commits = 0
        self.commit()

    def commit(self):
        self.commits += 1
        self.variables["GITHUB_SHA"] = f"{self.commits:x}" * 40

    def run_suite(self, failing=(), folder="test reports"):
        """Two lanes: `cart` and `total` block, and `clock` does not."""
        for lane, names in [
            ("blocking", {"cart", "total", *failing} - {"clock"}),
            ("b", {"clock"}),
        ]:
            cases = "".join(
                f'<testcase classname="shop" name={quoteattr(name)}>'
                + (f"<failure message={quoteattr(name + ' broke')}/>" if name in failing else "")
                + "</testcase>"
                for name in sorted(names)
            )
            self.write(f"{folder}/{lane}.xml", f'<testsuite name="shop">{cases}</testsuite>')

    def on(self, start, *failing, **inputs):
        self.run_suite(failing)
        defaults = {"mode": "tests", "reports": "**/*.xml\nabsent/*.xml", "quarantine": "false"}
        return start(**defaults | inputs)

    def verdicts(self, job):
        found = json.loads(Path(job.outputs["json"]).read_text())["tests"]
        return {re.search(r"\w+$", test["id"])[0]: test["verdict"] for test in found}

    def runs_in(self, job):
        return len(list(Path(job.outputs["history"]).rglob("blocking.xml")))


class TestHistory(SuiteTest):
    def test_a_pull_request_is_not_blamed_for_mains_first_failure(self):
        self.on(self.push, "cart")
        self.commit()
        self.assertEqual(self.on(self.pull_request, "cart").outputs["result"], "passed")
        self.on(self.push, "cart", status=1)

    def test_a_regression_fails_main_once_and_is_not_laid_on_pull_requests(self):
        self.assertEqual(self.on(self.push).outputs["compared"], "false")
        self.commit()
        self.assertEqual(self.verdicts(self.on(self.push, "cart"))["cart"], "needs_data")
        self.assertEqual(self.on(self.push, "cart", status=1).outputs["result"], "failed")
        self.commit()
        job = self.on(self.pull_request, "cart")
        self.assertEqual(
            (self.verdicts(job)["cart"], job.outputs["compared"]), ("regression", "true")
        )

    def test_a_branch_keeps_its_failures_to_itself_and_main_does_not_cut_them_short(self):
        self.on(self.push)
        topic = functools.partial(self.push, "main-2,topic")
        for on_main, start in enumerate([self.pull_request, topic], 2):
            self.commit()
            self.on(start, "cart")
            self.commit()
            job = self.on(self.push)
            self.assertEqual(self.runs_in(job), on_main)
            self.commit()
            self.on(start, "cart", status=1)
            self.on(start, "cart", status=1)  # It has not become known.

    def test_a_pull_request_run_in_the_name_of_main_saves_nothing(self):
        self.on(self.pull_request, event="pull_request_target")
        self.assertEqual(self.cache.entries, [])

    def test_a_rerun_shows_a_flake_and_legs_do_not(self):
        self.variables["GITHUB_RUN_ID"] = "1"
        linux, other = '{"os": "linux"}', '{"os": "other"}'
        for attempt, failing in enumerate([["clock"], [], ["clock"], []], 1):
            self.variables["GITHUB_RUN_ATTEMPT"] = str(attempt)
            job = self.on(self.push, *failing, leg=linux)
        self.assertEqual(
            self.verdicts(job), {"cart": "stable", "total": "stable", "clock": "flaky"}
        )
        second = self.on(self.push, "cart", leg=other)
        self.assertEqual(self.runs_in(second), 1)
        self.assertNotEqual(job.artifacts.keys(), second.artifacts.keys())
        self.variables["GITHUB_JOB"] = "another"
        self.assertEqual(self.runs_in(self.on(self.push, leg=other)), 1)

    def test_runs_before_the_window_leave_the_cache(self):
        self.on(self.push)
        then = time.strftime("%FT%TZ", time.gmtime(time.time() - 10 * 86400))
        for sidecar in self.cache.folder.rglob("*.meta.json"):
            sidecar.write_text(json.dumps(json.loads(sidecar.read_text()) | {"timestamp": then}))
        self.assertEqual(self.runs_in(self.on(self.push)), 2)
        self.on(self.push, days="9")
        self.assertEqual(self.runs_in(self.on(self.push)), 3)


class TestReport(SuiteTest):
    def test_one_comment_follows_the_pull_request(self):
        self.on(self.pull_request, "cart")
        job = self.on(self.pull_request, "cart", status=1)
        [comment] = self.github.comments
        [attached] = job.artifacts.values()
        self.assertIn("cart broke", attached["flaky-tests.html"])
        for text in (comment["body"], job.summary):
            self.assertRegex(text, r"(?s)`check`: a new regression.*\[dashboard\].*cart")
        self.commit()
        self.on(self.pull_request)
        self.assertEqual((len(self.github.comments), comment["body"].count("<!--")), (1, 1))
        self.assertIn("no new regression", comment["body"])

    def test_a_leg_comments_only_once_it_has_bad_news(self):
        leg = '{"python": 3.13, "os": "linux"}'
        self.on(self.pull_request, "cart", leg=leg)
        self.assertEqual(self.github.comments, [])
        self.on(self.pull_request, "cart", leg=leg, status=1)
        self.commit()
        self.on(self.pull_request, leg=leg)
        [comment] = self.github.comments
        self.assertIn("`check (3.13, linux)`: no new regression", comment["body"])

    def test_observing_only_warns_and_a_name_stays_text(self):
        name = "x\n::notice::obeyed <img src=x>"
        self.on(self.pull_request, name)
        job = self.on(self.pull_request, name, observe_only="true")
        self.assertEqual(job.outputs["result"], "failed")
        self.assertRegex("\n".join(job.commands()), r"^::warning[^\n]*new regression[^\n]*$")
        self.assertIn("observing only", job.summary)

    def test_a_classifier_that_fails_leaves_the_verdict(self):
        job = self.on(self.push, "cart", classifier="absent")
        self.assertRegex(job.log, "warning: .*absent")

    def test_missing_or_broken_reports_are_no_pass(self):
        job = self.on(self.pull_request, reports="absent.xml", status=2)
        self.assertIn("no file matches", job.log)
        self.assertIn("could not be judged", self.github.comments[0]["body"])
        self.write("cut.xml", "<testsuite><testcase")
        job = self.on(self.push, observe_only="true")
        self.assertIn("cut.xml:1", job.log)
        self.assertEqual((job.outputs["result"], self.cache.entries), ("error", []))
        for name, value in [("reports", " "), ("days", "0"), ("observe_only", "yes")]:
            job = self.on(self.push, **{name: value}, status=2)
            self.assertIn(name.replace("_", "-"), job.commands()[0])

    @unittest.skipUnless(shutil.which("pytest"), "pytest is not installed")
    def test_the_quarantine_is_a_dry_run_that_cannot_fail_the_job(self):
        source = "def test_clock():\n    pass\n"
        self.write("test_shop.py", source)
        case = '<testcase classname="test_shop" name="test_clock">{}</testcase>'
        for outcome in ("", "<failure/>", ""):
            self.write("pytest.xml", f'<testsuite name="pytest">{case.format(outcome)}</testsuite>')
            job = self.push(mode="tests", reports="pytest.xml")
        self.assertEqual((job.outputs["quarantine-pending"], job.commands()), ("true", []))
        self.assertRegex(job.summary, r"(?is)# quarantine.*test\\?_clock")
        self.assertEqual((self.workspace / "test_shop.py").read_text(), source)
        job = self.on(self.push, quarantine="true", quarantine_options="--no-such-flag")
        self.assertRegex("\n".join(job.commands()), r"^::warning.*no quarantine dry run[^\n]*$")


class TestExamples(SuiteTest):
    """Runs the examples' scripts in a shell. `kept` stands for the cache or the artifacts."""

    def shell(self, script, failing, brought, variables):
        shutil.rmtree(self.workspace)
        (self.workspace / "reports").mkdir(parents=True)
        self.run_suite(failing, "reports")
        for name, source in brought.items():
            if source.exists():
                shutil.copytree(source, self.workspace / name)
        commit = self.variables["GITHUB_SHA"]
        variables |= {"CI_COMMIT_SHA": commit, "GIT_COMMIT": commit, "HOME": str(self.root)}
        path = {"PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"}
        done = subprocess.run(
            ["sh", "-ec", script], cwd=self.workspace, env=path | variables, capture_output=True
        )
        for name in ("tests.md", "quarantine.md", "flaky-tests.html"):
            self.assertTrue((self.workspace / name).exists(), done.stderr)
        shutil.rmtree(self.root / variables["BRANCH"], ignore_errors=True)
        return done.returncode

    def gitlab(self, branch, failing, observe="false"):
        jobs = yaml.safe_load((PROJECT / "examples/gitlab/flaky-tests.yml").read_text())
        job = jobs["verdicts" if branch == "main" else "merge-request-verdicts"]
        kept = job["variables"]["KEPT"]
        brought = {".assay-default": self.root / "main", kept: self.root / branch}
        variables = {"KEPT": kept, "OBSERVE_ONLY": observe, "BRANCH": branch, "GITLAB_CI": "true"}
        status = self.shell("\n".join(jobs[".verdicts"]["script"]), failing, brought, variables)
        (self.workspace / kept).rename(self.root / branch)
        return status

    def jenkins(self, branch, failing, observe="false"):
        script = (PROJECT / "examples/jenkins/flaky-tests.Jenkinsfile").read_text().split("'''")[1]
        brought = {".assay-default": self.root / "main", ".assay-branch": self.root / branch}
        variables = {"OBSERVE_ONLY": observe, "BRANCH": branch, "BRANCH_NAME": branch}
        status = self.shell(script, failing, brought, variables)
        (self.root / branch).mkdir()
        shutil.move(self.workspace / "history.tgz", self.root / branch)
        return status

    def check(self, build):
        self.assertEqual([build("main", ["total"]) for _ in range(3)], [0, 1, 0])
        self.commit()
        self.assertEqual([build("topic", ["total", "cart"]) for _ in range(3)], [0, 1, 1])
        self.assertEqual(build("topic", ["total", "cart"], observe="true"), 0)
        self.commit()
        self.assertEqual(
            build("main", ["total", "cart"]), 0
        )  # The first failure that main has seen.
        self.commit()
        self.assertEqual([build("other", ["total", "cart"]) for _ in range(2)], [0, 0])
        self.assertEqual(build("main", ["total", "cart"]), 1)

    def test_gitlab_fails_only_for_a_new_regression(self):
        self.check(self.gitlab)

    def test_jenkins_fails_only_for_a_new_regression(self):
        self.check(self.jenkins)


if __name__ == "__main__":
    unittest.main()
