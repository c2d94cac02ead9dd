"""The help, the man page, and completion in real shells."""

import os
import pty
import re
import select
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

PROGRAM = os.environ["ASSAY_TEST_PROGRAM"]

# What is typed, and what Tab makes of it.
COMPLETIONS = {
    "assay ev": "assay eval",
    "assay corpus au": "assay corpus audit",
    "assay cache pr": "assay cache prune",
    "assay eval --min-c": "assay eval --min-confidence",
    "assay eval -c maj": "assay eval -c majority",
    "assay eval --task ci-": "assay eval --task ci-failures",
    "assay report --format mar": "assay report --format markdown",
    "assay eval tick": "assay eval tickets.csv",
    "assay gate run --baseline tick": "assay gate run --baseline tickets.csv",
}


def assay(*arguments):
    return subprocess.check_output([PROGRAM, *arguments], text=True)


def every_help(*command):
    text = assay(*command, "--help")
    yield " ".join(command), text
    below = text.partition("Subcommands:\n")[2].partition("\n\n")[0]
    for name in re.findall(r"^  (\w+)", below, re.MULTILINE):
        yield from every_help(*command, name)


class Reference(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "tickets.csv").touch()
        self.environment = {"HOME": str(self.folder), "PATH": "/usr/bin:/bin", "TERM": "dumb"}

    def test_each_help_ends_with_an_example_whose_flags_it_lists(self):
        helps = dict(every_help())
        self.assertIn("tests quarantine", helps)
        for command, text in helps.items():
            with self.subTest(command=command):
                listed, _, example = text.rstrip().rpartition("\nExample:\n")
                self.assertIn(f"assay {command}", example)
                for flag in re.findall(r" (--[a-z-]+)", example.split(" -- ")[0]):
                    self.assertTrue(flag in listed or "Subcommands:" in listed, flag)

    def test_the_man_page_is_clean_and_has_every_command_and_flag(self):
        formatter = ["groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rHY=0", "-rLL=200n"]
        page = subprocess.run(formatter, input=assay("manual"), capture_output=True, text=True)
        self.assertEqual(page.stderr, "")
        for command, text in every_help():
            self.assertIn(f"assay {command}", page.stdout)
            for flag in re.findall(r"^  (?:-\w,)?(--[a-z-]+)", text, re.MULTILINE):
                self.assertIn(flag, page.stdout)

    def assert_completes_at_a_terminal(self, shell, *setup):
        """`assay` is a function that prints its command line."""
        script = self.folder / "completions"
        script.write_text(assay("completions", shell[0]))
        child, terminal = pty.fork()
        if child == 0:
            os.chdir(self.folder)
            os.execvpe(shell[0], shell, self.environment | {"TERM": "xterm"})
        self.addCleanup(os.waitpid, child, 0)
        self.addCleanup(os.close, terminal)

        def answer_to(keys):
            os.write(terminal, keys.encode())
            shown = ""
            while not (found := re.search(r"<<(assay.*?)>>", shown)):
                self.assertTrue(select.select([terminal], [], [], 60)[0], shown)
                shown += os.read(terminal, 4096).decode(errors="replace")
            return found[1]

        function = 'assay() { printf "<<%s>>" "assay $*"; }'
        answer_to("; ".join([*setup, function, "source ./completions", "assay\n"]))
        for typed, whole in COMPLETIONS.items():
            self.assertEqual(answer_to(typed + "\t\n").rstrip("="), whole)

    def test_bash_completes(self):
        self.assert_completes_at_a_terminal(["bash", "--norc"])

    def test_zsh_completes(self):
        self.assert_completes_at_a_terminal(["zsh", "-f"], "autoload compinit", "compinit -u -D")

    def test_fish_completes(self):
        (self.folder / "completions").write_text(assay("completions", "fish"))
        asked = "".join(f"complete -C {shlex.quote(typed)}; echo; " for typed in COMPLETIONS)
        script = f"function assay; end; source completions; {asked}"
        offers = subprocess.check_output(
            ["fish", "--no-config", "-c", script], cwd=self.folder, env=self.environment, text=True
        )
        firsts = [re.match(r"\S*", offer)[0] for offer in offers.strip().split("\n\n")]
        self.assertEqual(firsts, [whole.split()[-1] for whole in COMPLETIONS.values()])


if __name__ == "__main__":
    unittest.main()
