"""The commands in the project's Markdown.

A block fenced as `sh` is run, after those above it on its page. A comment on the line before a
fence, which readers do not see, may say:

    <!-- given: COMMAND -->    what the reader is taken to have done before
    <!-- file: NAME -->        that the block, in any language, is added to that file
    <!-- not run: REASON -->   that its commands' names and flags are only looked up
"""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(
    r"^(?:<!-- (given|file|not run): ([^\n]*) -->\n)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL
)
# They build, test or time the project itself, which CI does apart or not at all.
TOOLING = re.compile(r"^(?:\w+=\S* +)*(?:scripts|tests|build|\.ci)/", re.MULTILINE)


@dataclass
class Block:
    mark: str
    note: str
    language: str
    text: str

    @property
    def is_run(self):
        return self.language == "sh" and self.mark != "not run" and not TOOLING.search(self.text)


def pages():
    return sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("results/*.md")])


def blocks(page):
    return [Block(*found) for found in BLOCK.findall(page.read_text())]


def script(page):
    """Empty if the page has nothing to run."""
    steps = []
    for block in blocks(page):
        if block.mark == "file":
            steps.append(f"printf %s {shlex.quote(block.text)} >>{block.note}")
        elif block.is_run:
            steps += [block.note, block.text]
    return "\n".join(steps)
