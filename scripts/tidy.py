#!/usr/bin/env python3
"""Runs clang-tidy on the sources named, but for those that passed before with the same content.

A header is checked through the sources that include it. Sources that the build joins are checked as
one, in a quarter of the time, and apart only if that fails. With --apart they always are, which
also shows a missing include.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "assay-lint" / "tidy"
TIDY, COMPILER = "clang-tidy-22", "clang++-22"

# Parsing these takes longer than checking a source, so they are parsed once. Loading them has a
# price too, so a source gets the shortest of these lists that serves it.
STANDARD = """algorithm chrono filesystem functional map memory mutex optional set span string
thread unordered_map vector fmt/core.h""".split()
WITH_JSON = [*STANDARD, "nlohmann/json.hpp"]
WITH_TESTS = [*WITH_JSON, "gmock/gmock.h"]


@cache
def included_by(file: Path) -> list[Path]:
    names = re.findall(r'^#include "([^"]+)"', file.read_text(), re.MULTILINE)
    return [ROOT / name for name in names if (ROOT / name).is_file()]


def text_reached(source: Path) -> bytes:
    """The source and the project's headers that it includes."""
    reached, waiting = {source}, [source]
    while waiting:
        new = set(included_by(waiting.pop())) - reached
        reached |= new
        waiting += new
    return b"".join(file.read_bytes() for file in sorted(reached))


def compile_units() -> list[tuple[list[Path], list[str]]]:
    """The sources of each, with its include paths and definitions."""
    units = []
    files = [
        *ROOT.glob("build/wheel-*/module/compile_commands.json"),
        ROOT / "build/compile_commands.json",
    ]
    for entry in (entry for file in files for entry in json.loads(file.read_text())):
        words = shlex.split(entry["command"].replace("-isystem ", "-isystem"))
        kept = [word for word in words if word.startswith(("-I", "-isystem", "-D"))]
        unit = Path(entry["file"])
        joined = re.findall(r'#include "(.+)"', unit.read_text()) if "Unity" in unit.parts else []
        units.append(([Path(source).resolve() for source in joined or [unit]], kept))
    return units


def joined_text(sources: list[Path]) -> str:
    """Pasted and not included, since some checks look only at the main file."""
    lines: list[str] = []
    for source in sources:
        earlier = {line for line in lines if line.startswith("#include")}
        lines += [line for line in source.read_text().split("\n") if line not in earlier]
    return "\n".join(lines)


def precompile(headers: list[str], version: bytes) -> Path:
    text = "".join(f"#include <{name}>\n" for name in headers)
    header = CACHE / f"{hashlib.sha256(version + text.encode()).hexdigest()}.h"
    compiled = header.with_suffix(".pch")
    if not compiled.exists():
        header.write_text(text)
        draft = header.with_suffix(f".{os.getpid()}")
        command = [COMPILER, "-std=c++20", "-DFMT_SHARED", "-fpch-instantiate-templates"]
        subprocess.run([*command, "-x", "c++-header", header, "-o", draft], check=True)
        draft.rename(compiled)
    return compiled


def main() -> int:
    CACHE.mkdir(parents=True, exist_ok=True)
    version = subprocess.check_output([TIDY, "--version"]) + subprocess.check_output(
        ["dpkg-query", "--show", "libc6-dev", "libstdc++*-dev", "libfmt-dev", "libgmock-dev"]
    )
    settings = version + (ROOT / ".clang-tidy").read_bytes()
    # Clang refuses a precompiled header once any header in it has been replaced.
    others = subprocess.check_output(
        ["dpkg-query", "--show", "linux-libc-dev", "nlohmann-json3-dev"]
    )
    standard, with_json, with_tests = (
        precompile(headers, version + others) for headers in (STANDARD, WITH_JSON, WITH_TESTS)
    )

    is_apart = "--apart" in sys.argv

    def stamp(source: Path) -> Path:
        return CACHE / hashlib.sha256(settings + text_reached(source)).hexdigest()

    def passes(file: Path, sources: list[Path], flags: list[str]) -> bool:
        text = b"".join(map(text_reached, sources))
        stamps = list(map(stamp, sources))
        precompiled = with_json if b"<nlohmann/json.hpp>" in text else standard
        if b"<gmock/" in text or b"<gtest/" in text:
            precompiled = with_tests
        command = [TIDY, "--quiet", f"--config-file={ROOT / '.clang-tidy'}", str(file), "--"]
        command += ["-std=c++20", *flags, "-w", "-include-pch", str(precompiled)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode == 0:
            for each in stamps:
                each.touch()
        elif file in sources:
            print(done.stdout + done.stderr, flush=True)
        return done.returncode == 0

    def unit_passes(sources: list[Path], flags: list[str]) -> bool:
        if len(sources) > 1 and not is_apart:
            with tempfile.NamedTemporaryFile("w", suffix=".cpp") as joined:
                print(joined_text(sources), file=joined, flush=True)
                if passes(Path(joined.name), sources, flags):
                    return True
        return all([passes(source, [source], flags) for source in sources])

    named = {Path(name).resolve() for name in sys.argv[1:] if name.endswith(".cpp")}
    waiting = {source for source in named if is_apart or not stamp(source).exists()}
    work = []
    for sources, flags in reversed(compile_units()):
        work.append(([source for source in sources if source in waiting], flags))
        waiting -= set(sources)
    for source in sorted(waiting):
        print(f"{source}: not in the build; run scripts/build --tests --bench, and scripts/wheel")
    work.sort(key=lambda unit: -len(unit[0]))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(pool.map(lambda unit: unit_passes(*unit), work))
    return 0 if all(passed) and not waiting else 1


if __name__ == "__main__":
    sys.exit(main())
