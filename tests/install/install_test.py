"""assay works where it is installed, unpacked or linked with.

ASSAY_TEST_BUILD names a finished build. ASSAY_TEST_PACKAGES may name a folder of packages instead.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ASSAY_TEST_BUILD", PROJECT / "build"))
EXAMPLE = PROJECT / "examples/own-classifier"


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, f"{command}\n{done.stdout[-3000:]}{done.stderr[-3000:]}"
    return done.stdout


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.scratch = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="assay in ")))

    def evaluate(self, program, *arguments):
        """The one run, in an empty folder and a bare environment, after a look at its page."""
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        printed = run(
            program, "eval", *arguments, "--html", "--json", cwd=folder, env={"HOME": str(folder)}
        )
        (only,) = json.loads(printed)["runs"]
        self.assertIn(f'"classifier":"{only["classifier"]}"', (folder / "report.html").read_text())
        return only

    def assert_evaluates_the_built_in_corpus(self, program):
        only = self.evaluate(program, "-c", "majority")
        self.assertAlmostEqual(only["accuracy"]["value"], 1 / 9)
        only = self.evaluate(program, PROJECT / "tests/inputs/arrow/shards", "-c", "majority")
        self.assertEqual(only["accuracy"]["value"], 0.75)


class Library(Installed):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        run("cmake", "--install", BUILD, "--prefix", cls.scratch / "first")
        cls.prefix = (cls.scratch / "first").rename(cls.scratch / "moved")

    def configure(self, source, name, *settings):
        run("cmake", "-G", "Ninja", "-S", source, "-B", self.scratch / name, *settings)
        return self.scratch / name

    def test_the_program_brings_its_data_manual_completions_and_schemas(self):
        self.assert_evaluates_the_built_in_corpus(self.prefix / "bin/assay")
        for name in (
            "man/man1/assay.1",
            "bash-completion/completions/assay",
            "zsh/site-functions/_assay",
            "fish/vendor_completions.d/assay.fish",
            "assay/schemas/run.schema.json",
        ):
            self.assertIn("assay", (self.prefix / "share" / name).read_text(), name)

    def test_the_example_finds_the_package_and_runs_its_own_classifier(self):
        build = self.configure(EXAMPLE, "found", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        run("cmake", "--build", build)
        only = self.evaluate(build / "my-assay", EXAMPLE / "tickets.csv", "-c", "keywords")
        self.assertAlmostEqual(only["accuracy"]["value"], 0.9)
        self.assertIn("keywords", run(build / "my-assay", "eval", "--help"))
        self.assert_evaluates_the_built_in_corpus(build / "my-assay")
        printed = run(build / "in-memory", cwd=self.scratch)
        self.assertRegex(printed, r"^macro F1 1\np 0?\.\d+\nfailed\naccuracy 0.5\n$")

    def test_headers_need_only_each_other_and_the_package_names_no_checkout(self):
        headers = list(self.prefix.glob("include/**/*.h"))
        self.assertGreater(len(headers), 5)
        for header in headers:
            for name in re.findall(r'#include ["<]([^">]+\.h(?:pp)?)', header.read_text()):
                is_external = name in ("unistd.h", "nlohmann/json_fwd.hpp")
                self.assertTrue(is_external or (self.prefix / "include" / name).exists(), name)
        for file in self.prefix.glob("lib*/**/*.cmake"):
            self.assertNotIn(str(PROJECT), file.read_text())

    def test_fetch_content_configures_and_compiles_the_example(self):
        """Linking it would build assay again."""
        origin = self.scratch / "origin"
        origin.mkdir()
        for name in ("cmake", "support", "corpus", "classifiers", "harness", "flaky", "cli"):
            shutil.copytree(PROJECT / name, origin / name, ignore=shutil.ignore_patterns("recipes"))
        shutil.copy(PROJECT / "CMakeLists.txt", origin)
        git = ["git", "-C", origin, "-c", "user.name=CI", "-c", "user.email=ci@example.com"]
        for step in ("init -b main", "add .", "commit -m sources"):
            run(*git, *step.split())
        build = self.configure(EXAMPLE, "fetched", f"-DASSAY_GIT={origin}")
        run("ninja", "-C", build, "CMakeFiles/my-assay.dir/main.cpp.o")
        self.assertIn("CMAKE_BUILD_TYPE:STRING=\n", (build / "CMakeCache.txt").read_text())
        self.assertFalse((build / "CPackConfig.cmake").exists())


class Packages(Installed):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.packages = Path(os.environ.get("ASSAY_TEST_PACKAGES", cls.scratch / "packages"))
        if "ASSAY_TEST_PACKAGES" not in os.environ:
            run(PROJECT / "scripts/package", "--built", BUILD, cls.packages)

    def test_the_checksums_cover_every_file(self):
        checked = run("sha256sum", "--check", "--strict", "SHA256SUMS", cwd=self.packages)
        self.assertEqual(checked.count(": OK"), len(list(self.packages.iterdir())) - 1)

    def test_the_debian_package_names_its_libraries_and_works(self):
        (package,) = self.packages.glob("assay_*.deb")
        self.assertRegex(run("dpkg-deb", "--field", package, "Depends"), r"libcurl4.*libre2")
        run("dpkg-deb", "--extract", package, self.scratch / "root")
        self.assert_evaluates_the_built_in_corpus(self.scratch / "root/usr/bin/assay")
        version = run("dpkg-deb", "--field", package, "Version")
        self.assertEqual(run(self.scratch / "root/usr/bin/assay", "--version"), f"assay {version}")
        for name in ("man/man1/assay.1.gz", "doc/assay/copyright", "zsh/vendor-completions/_assay"):
            self.assertTrue((self.scratch / "root/usr/share" / name).exists(), name)

    def test_the_tarball_runs_from_any_folder_on_its_own_libraries(self):
        (tarball,) = self.packages.glob("*.tar.gz")
        folder = self.scratch / "any where"
        folder.mkdir()
        run("tar", "--extract", "--file", tarball, "--directory", folder, "--strip-components=1")
        link = self.scratch / "assay"
        link.symlink_to(folder / "bin/assay")
        self.assert_evaluates_the_built_in_corpus(link)
        loaded = run("ldd", folder / "bin/assay", folder / "lib/assay/libassay_arrow.so")
        self.assertRegex(loaded, rf"libparquet\.so\S* => {re.escape(str(folder))}")
        for library in ("re2", "fmt", "simdjson"):
            self.assertRegex(loaded, rf"lib{library}\.so\S* => {re.escape(str(folder))}")
            self.assertTrue(list(folder.glob(f"share/doc/assay/licences/lib{library}*")))


if __name__ == "__main__":
    unittest.main()
