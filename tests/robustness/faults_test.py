"""Kills each writing command, and fills its disk, at seeded moments. See faults.cpp.

ASSAY_TEST_MOMENTS says at how many; one above a command's number of changes tries them all.
"""

import hashlib
import json
import os
import random
import re
import shutil
import signal
import sqlite3
import sys
import unittest
from contextlib import closing

from workplace import REPORT, SOURCE, TICKETS, Workplace

sys.path.insert(0, str(SOURCE / "tests" / "action"))
from stand_ins import Model

MOMENTS = int(os.environ.get("ASSAY_TEST_MOMENTS", "2"))
SPARE_CHANGES = 3
PRELOAD = {
    "LD_PRELOAD": os.environ["ASSAY_TEST_FAULTS"],
    "ASAN_OPTIONS": "verify_asan_link_order=0",
}
TIMES = re.compile(rb"\d{4}-\d\d-\d\dT[\d:.]+Z|\"(time|\w*seconds|since)\": ?[\d.e-]+|local-\w+")


def cache_keys(file):
    # In a copy, so that the program and not the test is the first to meet an unfinished log.
    copy = file.parents[2] / "cache-copy"
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(file.parent, copy)
    with closing(sqlite3.connect(copy / file.name)) as cache:
        assert cache.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return set(cache.execute("SELECT key FROM entries"))


class Faults(Workplace):
    def contents(self):
        """By name, without the times in them, and without the caches."""
        return {
            str(path.relative_to(self.folder)): TIMES.sub(b"", path.read_bytes())
            for path in self.folder.rglob("*")
            if path.is_file() and path.relative_to(self.folder).parts[0] != "cache"
        }

    def litter(self):
        hidden = [path for path in self.folder.rglob(".*") if path.name != ".assay-fetched.json"]
        empty = [path for path in self.folder.glob("results/*") if not any(path.iterdir())]
        return hidden + empty

    def each_fault(self, command, status=0):
        """Yields the files before, and those that a whole run leaves, after each fault."""
        start = self.home / "start"
        shutil.rmtree(start, ignore_errors=True)
        shutil.copytree(self.folder, start)
        before = self.contents()
        cached = {file: cache_keys(file) for file in self.folder.glob("cache/*.sqlite")}
        counted = self.assay(command, status, PRELOAD).stderr
        changes = int(re.search(rb"changes: (\d+)", counted)[1])
        after = self.contents()
        self.assertNotEqual(before, after)
        seeded = random.Random(command)
        for kind in ("kill", "full"):
            for moment in sorted(seeded.sample(range(1, changes + 1), min(MOMENTS, changes))):
                shutil.rmtree(self.folder)
                shutil.copytree(start, self.folder)
                self.fault = f"{kind}:{moment}"
                done = self.assay(command, None, PRELOAD | {"ASSAY_FAULT": self.fault})
                # A second run within one second tries one more name, so the count may be too high.
                if moment <= changes - SPARE_CHANGES or done.returncode != status:
                    self.check_ending(done, kind, status)
                for file, keys in cached.items():
                    self.assertLessEqual(keys, cache_keys(file), self.fault)
                yield before, after

    def check_ending(self, done, kind, status):
        if kind == "kill":
            self.assertEqual(done.returncode, -signal.SIGKILL, self.fault)
        elif done.returncode != status or b"error:" in done.stderr:
            self.assertEqual(done.returncode, 2, (self.fault, done.stderr))
            self.assertRegex(done.stderr, rb"error: .*No space left on device", self.fault)

    def check_files(self, command, status=0, refused_once_done=False, check=lambda *_: None):
        """Each file is the old or the new, and the command then leaves what it would have left."""
        for before, after in self.each_fault(command, status):
            found = self.contents()
            for name in before.keys() & after.keys():
                self.assertIn(found.get(name), (before[name], after[name]), (self.fault, name))
            check(before, after)
            if not (refused_once_done and found == after):
                self.assay(command, None if found == after else status)
            self.assertEqual(self.contents(), after, self.fault)
            self.assertEqual(self.litter(), [], self.fault)

    def check_runs(self, command):
        """Earlier runs can be read throughout, and the command then gives the right figures."""
        self.assay("eval tickets.csv -c majority")
        earlier = json.loads(self.assay("eval tickets.csv -c majority --json").stdout)["runs"][0]
        reference = self.assay(f"{command} --json --out elsewhere")
        right = json.loads(reference.stdout)["runs"][0]["accuracy"]
        self.forget_newest_cached()
        for before, _ in self.each_fault(command):
            self.assertLessEqual(before.items(), self.contents().items(), self.fault)
            self.assay("history results")
            self.assay(f"gate {earlier['path']} --baseline results")
            self.assay("report results --format markdown")
            again = self.assay(f"{command} --json")
            self.assertNotIn(b"damaged", again.stderr, self.fault)
            self.assertEqual(json.loads(again.stdout)["runs"][0]["accuracy"], right, self.fault)
            for record in self.folder.glob("results/*/run.json"):
                self.assertEqual(json.loads(record.read_text())["status"], "finished", self.fault)
            self.assertEqual(self.litter(), [], self.fault)

    def forget_newest_cached(self):
        for file in self.folder.glob("cache/*.sqlite"):
            with closing(sqlite3.connect(file)) as cache, cache:
                cache.execute("DELETE FROM entries WHERE rowid > 7")


class Runs(Faults):
    def test_eval(self):
        self.check_runs("eval tickets.csv -c majority")

    def test_a_gate_does_not_pass_on_an_older_run_in_place_of_a_killed_one(self):
        command = "eval tickets.csv -c majority"
        self.assay(command)
        for moment in range(1, 30):
            if len(list(self.folder.glob("results/*/run.json"))) == 1:
                self.assay(command, -signal.SIGKILL, PRELOAD | {"ASSAY_FAULT": f"kill:{moment}"})
        self.assertIn(b"is unfinished", self.assay("gate results --baseline results", 2).stderr)
        self.assertIn(b"left out", self.assay("report results --format csv").stderr)

    def test_merge(self):
        for shard in ("1/2", "2/2"):
            self.assay(f"eval tickets.csv -c majority --shard {shard} --out shards")
        self.check_runs("merge shards")

    def test_reply_cache(self):
        model = Model()
        self.addCleanup(model.close)
        self.check_runs(f"eval tickets.csv -j 1 -c openai:m,url={model.url}/v1")

    def test_embedding_cache(self):
        for part in ("embedders", "encoder"):
            tiny = SOURCE / "tests" / "classifiers" / part / "tiny"
            shutil.copytree(tiny, self.folder / "tiny", dirs_exist_ok=True)
        self.check_runs("eval tickets.csv -j 1 --folds 2 -c knn:./tiny")


class Files(Faults):
    def test_train(self):
        self.write("a.model", "the earlier model")
        self.check_files("train tickets.csv -c knn:lexical -o a.model")

    def test_report(self):
        self.assay("eval tickets.csv -c majority")
        self.write("report.md", "the earlier report")
        self.check_files("report results -o report.md")

    def test_init(self):
        self.check_files("init new", refused_once_done=True)

    def test_export(self):
        self.write("cases.csv.gz", "the earlier corpus")
        self.check_files("corpus export tickets.csv -o cases.csv.gz")

    def test_split_never_lets_old_and_new_parts_be_read_together(self):
        def check(before, after):
            visible = {name: text for name, text in self.contents().items() if "/." not in name}
            if visible not in (before, after):
                self.assertIn("kill", self.fault)
                for corpus in ("parts", "parts/test.jsonl"):
                    self.assertIn(b"unfinished", self.assay(f"corpus export {corpus}", 2).stderr)

        self.assay("corpus split tickets.csv --validation 2 -o parts/")
        self.check_files("corpus split tickets.csv --seed 1 --force -o parts/", check=check)

    def test_first_split(self):
        self.check_files("corpus split tickets.csv -o parts/", refused_once_done=True)

    def publish(self, text):
        self.write("mirror/t/t.csv", text)
        digest = hashlib.sha256(text.encode()).hexdigest()
        file = f'{{url = "https://example.org/t.csv", sha256 = "{digest}"}}'
        self.write("m.toml", f'format = 1\n[corpora.t]\nlicence="x"\ncredit="y"\nfiles=[{file}]\n')
        return "corpus fetch t --manifest m.toml --mirror mirror -o fetched"

    def test_fetch(self):
        self.check_files(self.publish(TICKETS))

    def test_fetch_of_a_new_release(self):
        self.assay(self.publish(TICKETS))
        command = self.publish(TICKETS + "one more,billing\n")
        for before, after in self.each_fault(command):
            cases = "fetched/t/cases.jsonl"
            self.assertIn(self.contents().get(cases), (before[cases], None, after[cases]))
            self.assay(command)
            self.assertEqual((self.contents(), self.litter()), (after, []), self.fault)


class Flaky(Faults):
    def test_scan_classify_and_export(self):
        self.write("scan.json", "the earlier scan")
        self.check_files("ci scan --demo -o scan.json")
        self.check_files("ci classify scan.json -c regex")
        self.check_files("ci export scan.json -o cases.jsonl")

    def test_rerun(self):
        self.write("cases.jsonl", '{"text": "earlier", "label": "real"}\n')
        command = "ci rerun --apply --budget 3 --append cases.jsonl -- false"
        for before, after in self.each_fault(command, 1):
            self.assertIn(self.contents()["cases.jsonl"].count(b"\n"), (1, 2), self.fault)
            self.assertTrue(self.contents()["cases.jsonl"].startswith(before["cases.jsonl"]))
            self.assay(command, 1)
            self.assertEqual((self.contents().keys(), self.litter()), (after.keys(), []))

    def record(self, days):
        for day in days:
            self.write("report.xml", REPORT.format('<failure message="no"/>' * (day % 2)))
            self.assay(f"tests record report.xml --commit a1b2c3d --timestamp 2026-07-0{day}")

    def test_record_and_analyze(self):
        self.record([1, 2])
        self.check_files(
            "tests record report.xml --commit a1b2c3d --timestamp 2026-07-03",
            check=lambda *_: self.assertLess(self.assay("tests analyze", None).returncode, 2),
        )
        self.write("known.md", "the earlier summary")
        self.check_files("tests analyze --markdown known.md --save-baseline known.json")

    def test_quarantine(self):
        self.record([1, 2, 3, 4])
        self.write("test_a.py", "def test_b():\n    pass\n")
        self.write("pytest.ini", "[pytest]\naddopts = -p no:cacheprovider\n")
        self.environment |= {
            "PYTHONDONTWRITEBYTECODE": "1",
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "ASSAY_PYTEST_COMMAND": f"{sys.executable} -m pytest",
        }
        self.check_files("tests quarantine --apply --no-issues", 1)


if __name__ == "__main__":
    unittest.main()
