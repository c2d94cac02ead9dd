"""`assay tests quarantine`, with real pytest, Playwright and git."""

import json
import re
import shutil
import subprocess
import time
import unittest
from pathlib import Path
from xml.etree import ElementTree

from project import PROGRAM, PYTEST, SOURCE, STATE, TOKEN, Issues, Project

CART = "def test_total():\n    pass\n"
TOTAL = "test_cart::test_total"


class Lanes(Project):
    """From the first report to the release, for a suite with a flake, a regression and neither."""

    def lane(self, name, flake="no", status=None, record=True):
        report = self.home / "report.xml"
        self.run_suite(name, report, status=status, FLAKE=flake)
        if record:
            self.call(PROGRAM, "tests", "record", report, "--history", self.history)
        return sorted(case.get("name") for case in ElementTree.parse(report).iter("testcase"))

    def go_through(self, flake, others):
        self.commit_all()
        before = self.files()
        for fails in ("no", "yes", "no"):
            self.assertEqual(self.lane("all", fails), sorted([flake, *others]))
        analysis = self.call(PROGRAM, "tests", "analyze", self.history, status=1)
        self.assertRegex(analysis, "(?i)regression")
        outcome = self.quarantine("--apply", "--release-after=2")
        self.assert_actions(outcome, "quarantine", [flake])
        self.assertIn("GITHUB_TOKEN is not set", self.warnings)
        time.sleep(1)  # A report's time may be in whole seconds.
        self.assertEqual(self.lane("blocking", "yes", status=1, record=False), others)
        self.assertEqual(self.lane("quarantined", status=0), [flake])
        analysis = self.call(PROGRAM, "tests", "analyze", self.history, "--json", status=1)
        self.assertEqual(
            [test["clean_passes"] for test in json.loads(analysis)["quarantined"]], [1]
        )
        self.quarantine("--apply", status=0)
        self.lane("quarantined", status=0)
        self.assert_actions(self.quarantine("--apply"), "release", [flake])
        self.assertEqual(self.files(), before)
        self.quarantine("--apply", status=0)


class Pytest(Lanes):
    def run_suite(self, lane, report, **options):
        chosen = {"all": "", "blocking": "not quarantined"}.get(lane, lane)
        flags = ["--strict-markers", "-Werror", "-m", chosen, f"--junitxml={report}"]
        self.call(*PYTEST.split(), *flags, **options)

    def test_a_flake_goes_through_both_lanes_and_is_released(self):
        suite = (
            "import os\n\ndef test_flake():\n    assert os.environ['FLAKE'] == 'no'\n\n"
            "def test_broken():\n    assert 1 == 2\n\ndef test_stable():\n    pass\n"
        )
        self.write({"tests/test_shop.py": suite})
        self.go_through("test_flake", ["test_broken", "test_stable"])

    def test_files_as_people_save_them_come_back_byte_for_byte(self):
        classes = (
            "import pytest as pt\r\n# def test_b(self):\r\nclass TestA:\r\n\tclass TestB:\r\n"
            "\t\t@pt.mark.slow\r\n\t\t@pt.mark.skipif(\r\n\t\t\tFalse, reason='é')\r\n"
            "\t\tdef test_b(self): pass\r\n\t@staticmethod\r\n\tdef test_c(): pass\r\n"
            "def test_b(): pass"
        )
        config = "[pytest]\r\nmarkers = slow\r\naddopts = -m 'not quarantined' --junitxml=own.xml"
        before = {"test_a.py": "\ufeffdef test_a(): pass", "test_b.py": classes, "tox.ini": config}
        self.write(before)
        (self.root / "test_a.py").chmod(0o755)
        tests = ["test_a::test_a", "test_b.TestA.TestB::test_b", "test_b.TestA::test_c"]
        self.add_flakes(*tests)
        self.assertEqual(len(self.quarantine()["actions"]), 3)
        self.assertEqual((self.files(), (self.root / STATE).exists()), (before, False))
        self.quarantine("--apply")
        self.assertEqual(
            self.lane("quarantined", status=0, record=False), ["test_a", "test_b", "test_c"]
        )
        tagged = self.files()["test_b.py"]
        self.assertRegex(tagged, r"\r\n\t\t@pt.mark.quarantined  # assay-quarantine \w+\r\n\t\t@pt")
        self.write({"test_b.py": f"# Above\r\n{tagged}\r\n# Below"})
        self.add_later_runs(dict.fromkeys(tests, "P" * 10))
        self.quarantine("--apply")
        self.assertEqual(self.files(), before | {"test_b.py": f"# Above\r\n{classes}\r\n# Below"})
        self.assertEqual((self.root / "test_a.py").stat().st_mode & 0o777, 0o755)

    def test_the_marker_is_registered_in_each_kind_of_config(self):
        for name, config in [
            ("pytest.ini", ""),
            ("setup.cfg", "[tool:pytest]\naddopts = -q\n[other]\nmarkers = x\n"),
            ("pyproject.toml", "[tool.pytest.ini_options]"),
            ("pyproject.toml", "[tool.pytest.ini_options]\nmarkers = [  # Ours\n  'slow',\n]\n"),
        ]:
            with self.subTest(config):
                self.setUp()
                self.write({name: config, "test_cart.py": CART})
                self.add_flakes(TOTAL)
                self.quarantine("--apply")
                self.lane("quarantined", status=0, record=False)
                self.add_later_runs({TOTAL: "P" * 10})
                self.quarantine("--apply")
                self.assertEqual(self.files(), {name: config, "test_cart.py": CART})

    def test_what_cannot_be_tagged_alone_is_left_alone(self):
        source = (
            "import pytest\n@pytest.mark.parametrize('n', [1])\ndef test_each(n): pass\n"
            "def test_twice(): pass\ndef test_twice(): pass\ntest_made = lambda: None\n"
            "class TestBase:\n  def test_shared(self): pass\nclass TestChild(TestBase): pass\n"
            "def test_pay(): pass\ndef test_hidden(): pass\n"
        )
        hook = (
            "def pytest_itemcollected(item):\n"
            "  if item.get_closest_marker('quarantined'): item.add_marker('skip')\n"
        )
        self.write({"test_a.py": source, "conftest.py": hook, "../test_far.py": CART})
        (self.root / "test_link.py").symlink_to("../test_far.py")
        before = self.files()
        reasons = {
            "test_a::test_each[1]": "parametrised",
            "test_a::test_twice": "repeated",
            "test_a::test_made": "computed",
            "test_a.TestChild::test_shared": "one place declares",
            "test_a::test_pay": "critical",
            "test_a::test_hidden": "undone",
            "test_a::test_absent": "no such test",
            "test_link::test_total": "outside --root",
        }
        self.add_flakes(*reasons)
        outcome = self.quarantine("--apply", "--critical=*::test_p*", status=0)
        self.assert_left_alone(outcome, {test.split("::")[1]: why for test, why in reasons.items()})
        self.assertEqual(self.files(), before)


class Playwright(Lanes):
    def setUp(self):
        super().setUp()
        if not shutil.which("playwright") and not shutil.which("micromamba"):
            self.skipTest("there is no Playwright, and no micromamba to get it with")
        found = subprocess.check_output([SOURCE / "scripts/conda-tool", "playwright", "1.60"])
        program = Path(found.decode().strip())
        self.environment["PATH"] = f"{program.parent}:{self.environment['PATH']}"
        self.environment["NODE_PATH"] = str(program.resolve().parents[1])
        self.environment["ASSAY_PLAYWRIGHT_COMMAND"] = "playwright test"
        self.write({"playwright.config.js": "module.exports = {outputDir: '../out', workers: 1};"})

    def run_suite(self, lane, report, **options):
        chosen = {
            "blocking": ["--grep-invert=@quarantined"],
            "quarantined": ["--grep=@quarantined"],
        }
        options["PLAYWRIGHT_JUNIT_OUTPUT_FILE"] = str(report)
        self.call("playwright", "test", "--reporter=junit", *chosen.get(lane, []), **options)

    def test_a_flake_goes_through_both_lanes_and_is_released(self):
        suite = """const { test, expect } = require('playwright/test');
test.describe('cart', () => {
  test('flake', async () => { expect(process.env.FLAKE).toBe('no'); });
});
test('broken', () => { expect(1).toBe(2); });
test('stable', () => {});
"""
        self.write({"e2e/shop.spec.js": suite})
        self.go_through("cart › flake", ["broken", "stable"])

    def test_each_form_of_call_is_tagged_or_left_alone(self):
        source = (
            '\ufeff/*é😀*/ import { test } from "playwright/test"; test("one", () => {});\r\n'
            "// test('two', () => {})\r\nconst details = {}, wrap = (_: RegExp, f: any) => f;\r\n"
            "\ttest(\r\n\t\t'two', // it's\r\n\t\t{ tag: '@a' }, async () => {});\r\n"
            "test(`three`, { annotation: { type: 'tag: }' }, 'tag': ['@a'] }, () => {});\r\n"
            "test('four', {}, () => {}); test('fi\\'ve', wrap(/[,)'/]/, () => {}),);\r\n"
            "test('held', details, () => {}); test('su' + 'm', () => {});\r\n"
            "for (const n of [1, 2]) test.describe(`g${n}`, () => { test('loop', () => {}); });"
        )
        projects = "module.exports = {outputDir: '../out', projects: [{name: 'a'}, {name: 'b'}]};"
        self.write({"a.spec.ts": source, "playwright.config.js": projects})
        names = ["one", "two", "three", "four", "fi've"]
        reasons = {"held": "details are computed", "sum": "computed", "g1 › loop": "repeated"}
        self.add_flakes(*(f"a.spec.ts::{name}" for name in [*names, *reasons]))
        outcome = self.quarantine("--apply")
        self.assert_actions(outcome, "quarantine", names)
        self.assert_left_alone(outcome, reasons)
        self.assertEqual(self.lane("quarantined", status=0, record=False), sorted(names * 2))
        reformatted, count = re.subn(
            r", \{ tag: '@quarantined' (/[^/]*/) \}",
            r',\r\n{\r\n  tag: "@quarantined" \1,\r\n}',
            self.files()["a.spec.ts"],
        )
        self.assertEqual(count, 1)
        self.write({"a.spec.ts": reformatted + "\r\n// Later"})
        self.add_later_runs({f"a.spec.ts::{name}": "P" * 10 for name in names})
        self.assert_actions(self.quarantine("--apply"), "release", names)
        self.assertEqual(self.files()["a.spec.ts"], source + "\r\n// Later")


class Release(Project):
    def setUp(self):
        super().setUp()
        self.write({"test_cart.py": CART})

    def test_only_later_clean_passes_in_a_row_count(self):
        self.add_runs({TOTAL: "PFPFPF" + "P" * 10})
        self.quarantine("--apply")
        for letters, passes in [("", 0), ("PPFP", 1), ("PS", 0), ("PPRPP", 2), ("P-PPPPPP", 9)]:
            self.add_later_runs({TOTAL: letters, "other::test": "P" * len(letters)})
            waiting = self.quarantine("--apply", status=0)["waiting"]
            self.assertEqual([test["clean_passes"] for test in waiting], [passes])
        self.clock += 30 * 86400  # The nine leave the window, and still count.
        self.add_later_runs({TOTAL: "P"})
        self.assert_actions(self.quarantine("--apply"), "release", ["test_total"])
        self.quarantine("--days=99", "--flake-threshold=0.01", status=0)
        self.add_later_runs({TOTAL: "FPFP"})
        self.assert_actions(self.quarantine("--apply"), "quarantine", ["test_total"])

    def test_a_flake_that_became_a_regression_is_never_tagged(self):
        self.add_flakes(TOTAL)
        self.add_runs({TOTAL: "FFF"}, commit="b2c3d4e")
        self.quarantine("--apply", status=0)

    def test_the_first_format_is_read_and_a_newer_or_damaged_one_refused(self):
        sample = (SOURCE / "tests/formats/quarantine-1" / STATE).read_text()
        self.write({STATE: sample, "test_cart.py": "# assay-quarantine 5d1c09ab"})
        self.add_runs({TOTAL: "FPP"})
        (waiting,) = self.quarantine(status=0)["waiting"]
        self.assertEqual((waiting["clean_passes"], waiting["issue"][-9:]), (2, "/issues/4"))
        for old, new, said in [('format": 1', 'format": 2', "newer"), ("acme/shop", "..", "issue")]:
            self.write({STATE: sample.replace(old, new)})
            self.quarantine("--apply", status=2)
            self.assertRegex(self.warnings, f"{STATE}.*{said}")

    def test_a_runner_that_cannot_start_is_an_error(self):
        self.add_flakes(TOTAL)
        self.quarantine("--apply", "--pytest-command=./absent", status=2)
        self.assertIn("--pytest-command", self.warnings)


class Publishing(Project):
    def setUp(self):
        super().setUp()
        self.github = Issues()
        self.addCleanup(self.github.close)
        self.environment |= {
            "GITHUB_API_URL": self.github.url,
            "GITHUB_TOKEN": TOKEN,
            "GITHUB_REPOSITORY": "acme/shop",
        }
        self.write({"test_cart.py": CART, "staged": "1", "unstaged": "1"})
        self.commit_all()
        self.git("init", "--quiet", "--bare", "../origin")
        self.git("remote", "add", "origin", "../origin")
        self.add_flakes(TOTAL)

    def test_a_pull_request_holds_only_its_own_files(self):
        self.write({"staged": "2", "unstaged": "2", "new": "2"})
        self.git("add", "staged")
        work = self.git("status", "--porcelain")
        self.quarantine()
        self.assertEqual(self.github.issues, [])
        branch = self.quarantine("--pr")["branch"]
        self.assertEqual(self.git("status", "--porcelain"), work)
        pushed = self.git("-C", "../origin", "show", "--name-only", "--format=", branch)
        self.assertEqual(pushed.split(), [STATE, "pytest.ini", "test_cart.py"])
        (pull,) = self.github.pulls
        self.assertEqual((pull["head"], pull["base"]), (branch, "main"))

        self.git("switch", "main")
        self.assertFalse(self.quarantine("--pr")["applied"])
        self.assertEqual(self.git("status", "--porcelain"), work)
        self.quarantine("--commit", "--branch=again")
        self.assertEqual((len(self.github.issues), len(self.github.pulls)), (1, 1))

        self.add_later_runs({TOTAL: "P" * 10})
        self.quarantine("--commit")
        self.assertEqual(self.git("diff", "--name-only", "main", "HEAD"), STATE)
        self.assertEqual(self.github.issues[0]["state"], "closed")

    def test_a_file_with_the_users_changes_is_not_committed(self):
        self.write({"test_cart.py": CART + "# Mine\n"})
        self.assert_left_alone(self.quarantine("--commit", status=0), {"total": "not committed"})

    def test_a_refused_commit_leaves_nothing_behind(self):
        self.write({".git/hooks/pre-commit": "#!/bin/sh\necho not today; exit 1"})
        (self.root / ".git/hooks/pre-commit").chmod(0o755)
        self.quarantine("--commit", "--no-issues", status=2)
        self.assertIn("not today", self.warnings)
        self.assertEqual((self.git("status", "--porcelain"), self.git("branch")), ("", "* main"))
        self.assertEqual(self.github.issues, [])

    def test_an_issue_is_opened_late_and_names_stay_text(self):
        shutil.move(self.root / "test_cart.py", self.root / "test_@team<b>.py")
        self.add_flakes("test_@team<b>::test_total")
        self.github.down = True
        self.quarantine("--apply")
        self.assertIn("left for the next run", self.warnings)
        self.github.down = False
        self.assert_actions(self.quarantine("--apply"), "open_issue", ["@team"])
        self.quarantine("--apply", status=0)
        (issue,) = self.github.issues
        self.assertNotIn("test_@team<b>", issue["body"].replace("`test_@team<b>", ""))
        self.assertNotIn(TOKEN, (self.root / STATE).read_text())


if __name__ == "__main__":
    unittest.main()
