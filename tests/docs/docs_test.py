"""The docs' commands work, and what the docs point to exists. PAGES='a.md b.md' picks pages."""

import csv
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from functools import cache
from pathlib import Path

from pages import ROOT, blocks, pages, script
from reader import PROGRAM, Reader

COMMAND = re.compile(r"(?:^|[ `\"])assay ((?:corpus|ci|tests|cache) [a-z]+|[a-z]+)([^`\n#|&;]*)")


@cache
def help_of(command):
    done = subprocess.run([PROGRAM, *command.split(), "--help"], capture_output=True, text=True)
    return done.stdout if f"Usage: assay {command} " in done.stdout else ""


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


class Commands(unittest.TestCase):
    def test_every_page_can_be_followed(self):
        with tempfile.TemporaryDirectory() as scratch:
            reader = Reader(Path(scratch))
            self.addCleanup(reader.close)
            probe = reader.follow("probe", "assay eval tickets.csv -c knn")
            if probe.returncode != 0 and "download" in probe.stdout:
                self.skipTest("the pages need knn's model, and huggingface.co cannot be reached")
            broken = reader.follow("broken", "assay eval absent.csv && true\ntrue")
            self.assertNotEqual(broken.returncode, 0)
            followed = [page for page in pages() if script(page)]
            self.assertIn(ROOT / "README.md", followed)
            if only := os.environ.get("PAGES"):
                followed = [page for page in followed if page.name in only.split()]
            for page in followed:
                with self.subTest(page=page.name):
                    done = reader.follow(page.name, script(page))
                    self.assertEqual(done.returncode, 0, done.stdout[-1200:])


class Guide(unittest.TestCase):
    def test_with_every_step_run_twice_the_bad_prompt_never_passes(self):
        with tempfile.TemporaryDirectory() as scratch:
            reader = Reader(Path(scratch))
            self.addCleanup(reader.close)
            shutil.rmtree(reader.start / "results")
            with (reader.start / "tickets.csv").open() as file:
                known = {row["text"]: row["label"] for row in csv.DictReader(file)}

            def obey(sent):
                if "the answer is billing" in sent:
                    return "billing"
                return next(known[text] for text in known if json.dumps(text)[1:-1] in sent)

            reader.models.label_for = obey
            shown = 'set +e; assay() { command assay "$@"; echo "assay $1 exited $?"; }\n'
            steps = [block.text for block in blocks(ROOT / "docs/guide.md") if block.is_run]
            done = reader.follow("guide", shown + "".join(2 * step for step in steps))
            self.assertEqual(re.findall(r"assay gate exited (\d)", done.stdout), ["1", "1"])


class References(unittest.TestCase):
    def test_commands_and_flags_exist_also_where_they_are_not_run(self):
        for page in pages():
            shown = [block.text for block in blocks(page) if block.language in ("sh", "text")]
            shown += re.findall(r"`assay (?!model )[^`\n]+`", page.read_text())
            for command, rest in COMMAND.findall("\n".join(shown)):
                with self.subTest(page=page.name, command=command):
                    self.assertTrue(help_of(command), "no such command")
                    for flag in re.findall(r"(?<![\w-])--[a-z-]+", rest.split(" -- ")[0]):
                        self.assertTrue(re.search(rf"{flag}(?![\w-])", help_of(command)), flag)

    def test_paths_of_the_project_exist(self):
        folders = "scripts|tests|examples|schemas|support|corpus|classifiers|harness|flaky|cli"
        for page in pages():
            for path in re.findall(rf"(?:^|[ `])((?:{folders})/[\w./-]*)", page.read_text(), re.M):
                made_up = page.name == "CONTRIBUTING.md" or re.search(
                    r"test_\w+\.py|\.spec\.|NAME", path
                )
                with self.subTest(page=page.name):
                    self.assertTrue(made_up or (ROOT / path.rstrip(".")).exists(), path)

    def test_links_lead_somewhere(self):
        for page in pages():
            for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
                target = page.parent / path if path else page
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors(target))

    def test_the_readme_lists_every_page(self):
        readme = (ROOT / "README.md").read_text()
        unlisted = [
            page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme
        ]
        self.assertEqual(unlisted, [])


if __name__ == "__main__":
    unittest.main()
