"""Closed and full streams, folders that cannot be written, and locales that are not UTF-8."""

import json
import os
import shutil
import unittest

from workplace import REPORT, SOURCE, TICKETS, Workplace

EVAL = "eval tickets.csv -c majority"


def built(*commands):
    """Without those of flaky CI, if the build left them out."""
    has_flaky = os.environ.get("ASSAY_FLAKY") != "OFF"
    return [each for each in commands if has_flaky or not each.startswith(("ci ", "tests "))]


PRINTING = built("--help", EVAL, f"{EVAL} --json", "corpus export tickets.csv", "ci scan --demo")


class Streams(Workplace):
    def setUp(self):
        super().setUp()
        # Stands for /dev/stdout, which a fault here would replace for the whole machine.
        (self.folder / "stdout.csv").symlink_to("/proc/self/fd/1")

    def test_a_closed_pipe_is_no_fault(self):
        reading, writing = os.pipe()
        os.close(reading)
        self.addCleanup(os.close, writing)
        for command in (*PRINTING, "corpus export tickets.csv -o stdout.csv"):
            self.assertEqual(self.assay(f"{command} -q", stdout=writing, timeout=60).stderr, b"")

    def test_a_full_standard_output_is_an_error(self):
        with open("/dev/full", "wb") as full:
            for command in PRINTING:
                said = self.assay(command, 2, stdout=full).stderr
                self.assertIn(b"error: standard output: cannot write: No space left", said)

    def test_no_file_takes_the_place_of_a_closed_stream(self):
        def close_errors():
            self.write("pid", str(os.getpid()))
            os.close(2)

        self.write("model", "#!/bin/sh\nreadlink /proc/$(cat pid)/fd/2 >seen\n")
        (self.folder / "model").chmod(0o755)
        self.assay("eval tickets.csv -c exec:./model", None, preexec_fn=close_errors)
        self.assertEqual((self.folder / "seen").read_text(), "/dev/null\n")

    def test_a_link_is_written_through_and_never_replaced(self):
        export = "corpus export tickets.csv -o"
        self.assay(f"{export} stdout.csv", 2, preexec_fn=lambda: os.close(1))
        self.assertTrue((self.folder / "stdout.csv").is_symlink())

        (self.folder / "link.csv").symlink_to("not-yet.csv")
        self.assay(f"{export} link.csv")
        self.assertIn("refund invoice 0", (self.folder / "not-yet.csv").read_text("utf-8"))

        (self.folder / "loop.csv").symlink_to("loop.csv")
        self.assertIn(b"symbolic links", self.assay(f"{export} loop.csv", 2).stderr)

    def test_what_the_shell_appends_to_is_kept(self):
        self.write("log", "earlier\n")
        with open(self.folder / "log", "ab") as log:
            self.assay("corpus export tickets.csv -o stdout.csv", stdout=log)
        self.assertRegex((self.folder / "log").read_text("utf-8"), "^earlier\nid,")


class Permissions(Workplace):
    def setUp(self):
        super().setUp()
        self.write("report.xml", REPORT.format(""))
        for command in built(EVAL, "ci scan --demo -o scan.json"):
            self.assay(command)
        for part in ("embedders", "encoder"):
            tiny = SOURCE / "tests" / "classifiers" / part / "tiny"
            shutil.copytree(tiny, self.folder / "tiny", dirs_exist_ok=True)
        self.program = shutil.copy(self.program, self.home)
        self.user = {"user": 65534} if os.geteuid() == 0 else {}  # Root may write anywhere.
        self.home.chmod(0o755)
        (self.home / "tmp").chmod(0o777)
        for folder in (self.folder, self.folder / "results"):
            folder.chmod(0o555)

    def test_a_read_only_folder_is_an_error_that_names_the_mend(self):
        for command in built(
            EVAL,
            "train tickets.csv -c knn:lexical -o a.model",
            "report results -o a.md",
            "init",
            "corpus split tickets.csv -o parts/",
            "ci scan --demo -o scan.json",
            "ci classify scan.json -c regex",
            "ci export scan.json -o cases.jsonl",
            "tests record report.xml --commit a1b2c3d",
        ):
            said = self.assay(command, 2, **self.user).stderr
            self.assertRegex(said, rb"error: .+: Permission denied\n  check the permissions")

    def test_reading_needs_no_right_to_write(self):
        for command in built("history results", "report results --format csv", "tests analyze ."):
            self.assay(command, **self.user)

    def test_a_cache_that_cannot_be_written_costs_a_warning(self):
        command = "eval tickets.csv --folds 2 -c knn:./tiny --out ../tmp/results"
        for cache in ({}, {"ASSAY_CACHE_DIR": ""}):  # The second leaves it without a home.
            self.assertIn(b"going on without it", self.assay(command, 0, cache, **self.user).stderr)


class Locales(Workplace):
    def report(self, **variables):
        return self.assay(f"score {self.run_folder}", variables=variables).stdout

    def setUp(self):
        super().setUp()
        self.write("tickets.csv", TICKETS.replace("delivery", "livré").replace("billing", "請求"))
        self.run_folder = json.loads(self.assay(f"{EVAL} --json").stdout)["runs"][0]["path"]

    def test_the_terminal_gets_utf8_in_any_locale(self):
        plain = self.report()
        self.assertIn("請求".encode(), plain)
        for locale in ("C", "C.UTF-8", "de_DE.ISO-8859-1"):
            self.assertEqual(self.report(LC_ALL=locale), plain)

    def test_data_is_utf8_in_any_locale(self):
        for command in (f"score {self.run_folder} --json", "report results --format markdown"):
            shown = self.assay(command, variables={"LC_ALL": "de_DE.ISO-8859-1"}).stdout
            self.assertEqual(shown, self.assay(command).stdout)

    def test_names_that_are_not_utf8_work_and_are_written_as_utf8(self):
        name = os.fsdecode(b"caf\xe9")
        self.write(f"{name}.csv", TICKETS)
        for command in (
            f"eval {name}.csv -c majority,name={name} --out {name} --html {name}.html",
            f"report {name} -o {name}.md",
            f"report {name} -o {name}.xml",
            f"corpus split {name}.csv -o {name}.parts/",
        ):
            json.loads(self.assay(f"{command} --json", variables={"LC_ALL": "C"}).stdout.decode())
        for file in self.folder.rglob("*"):
            if file.is_file():
                file.read_text("utf-8")


if __name__ == "__main__":
    unittest.main()
