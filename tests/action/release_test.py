"""The Action takes a release's program, and builds one only when there is none."""

import hashlib
import io
import platform
import re
import shutil
import subprocess
import tarfile
import unittest

from repository import PROGRAM, PROJECT, RepositoryTest
from stand_ins import GitHub

VERSION = re.search(r"project\(assay VERSION (\S+)", (PROJECT / "CMakeLists.txt").read_text())[1]
TARBALL = f"assay-{VERSION}-linux-{platform.machine()}.tar.gz"
WORKING = f"#!/bin/sh\nexec '{PROGRAM}' \"$@\"\n"


class Releases(GitHub):
    def __init__(self):
        self.files = {}
        super().__init__()

    def respond(self, request, sent):
        folder, _, name = request.path.rpartition("/")
        if folder != f"/owner/assay/releases/download/v{VERSION}":
            return super().respond(request, sent)
        return (200, self.files[name]) if name in self.files else (404, b"")


def tarball_with(program):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        entry = tarfile.TarInfo("assay/bin/assay")
        entry.size, entry.mode = len(program), 0o755
        archive.addfile(entry, io.BytesIO(program.encode()))
    return packed.getvalue()


class Release(RepositoryTest):
    stand_in = Releases

    def setUp(self):
        super().setUp()
        self.variables = {"GITHUB_ACTION_REPOSITORY": "owner/assay"}
        copy = self.action_path = self.root / "action"
        shutil.copytree(PROJECT / "action", copy / "action")
        for name in ("action.yml", "CMakeLists.txt", "CMakePresets.json"):
            shutil.copy(PROJECT / name, copy)
        for name in (
            "cmake",
            "scripts",
            "support",
            "corpus",
            "classifiers",
            "harness",
            "flaky",
            "cli",
            "build",
        ):
            (copy / name).mkdir()
        scripts = {"build/assay": WORKING, "scripts/install-packages": "#!/bin/sh\n"}
        for name, text in (scripts | {"scripts/build": "#!/bin/sh\necho ran build\n"}).items():
            (copy / name).write_text(text)
            (copy / name).chmod(0o755)

    def publish(self, program=WORKING, tarball=TARBALL):
        sources = subprocess.check_output([self.action_path / "action/sources-digest.sh"])
        files = {"SOURCES": sources, tarball: tarball_with(program)}
        sums = "".join(f"{hashlib.sha256(v).hexdigest()}  {k}\n" for k, v in files.items())
        self.github.files = files | {"SHA256SUMS": sums.encode()}

    def assert_builds(self, reason):
        log = self.push(binary="").log
        self.assertIn(reason, log)
        self.assertIn("ran build", log)

    def test_a_release_of_the_same_sources_is_used(self):
        self.publish()
        log = self.push(binary="").log
        self.assertIn(f"Using {TARBALL}", log)
        self.assertNotIn("ran build", log)

    def test_with_no_release_it_builds_once_for_the_same_sources(self):
        self.assert_builds("has no release")
        self.assertNotIn("ran build", self.push(binary="").log)
        (self.action_path / "harness/new.cpp").touch()
        self.assert_builds("has no release")

    def test_used_from_a_folder_it_builds(self):
        self.variables = {}
        self.assert_builds("used from a folder")

    def test_with_none_for_this_processor_it_builds(self):
        self.publish(tarball="assay-other.tar.gz")
        self.assert_builds(f"has no {TARBALL}")

    def test_after_a_change_to_the_sources_it_builds(self):
        self.publish()
        (self.action_path / "harness/new.cpp").touch()
        self.assert_builds("are not those of release")

    def test_if_the_program_does_not_run_it_warns_and_builds(self):
        self.publish(program="#!/bin/sh\nexit 127\n")
        self.assert_builds("::warning")

    def test_a_wrong_checksum_fails_the_job(self):
        self.publish()
        self.github.files[TARBALL] = tarball_with(WORKING + "# altered\n")
        log = self.push(binary="", status=2).log
        self.assertIn("does not match its checksum", log)
        self.assertNotIn("ran build", log)


if __name__ == "__main__":
    unittest.main()
