"""Runs a composite action as GitHub's runner would, with stand-ins for its cache and artifacts."""

import functools
import glob
import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import yaml


@functools.cache
def read_action(folder):
    return yaml.safe_load((folder / "action.yml").read_text())


def evaluate(expression, context):
    """Knows what action.yml uses: properties, strings, ==, !=, && and ||, outside a matrix."""
    operators = {"&&": "and", "||": "or", "==": "==", "!=": "!="}
    words = []
    for word in re.findall(r"'[^']*'|\S+", expression):
        if word == "toJSON(matrix)":
            words.append("'null'")
        elif re.fullmatch(r"(inputs|steps|github)(\.[\w-]+)+", word):
            words.append(repr(context.get(word, "")))
        else:
            words.append(word if word.startswith("'") else operators[word])
    return eval(" ".join(words))


def expand(template, context):
    def text_of(found):
        value = evaluate(found[1], context)
        return str(value).lower() if isinstance(value, bool) else value

    return re.sub(r"\$\{\{(.*?)\}\}", text_of, str(template))


class Cache:
    """Entries never change. A run writes to its own ref, and reads that, its base and main."""

    def __init__(self, folder):
        self.folder = folder
        self.entries = []

    def save(self, settings, refs):
        identity = (refs[0], settings["path"], settings["key"])
        assert "," not in settings["key"] and 0 < len(settings["key"]) <= 512, settings["key"]
        assert identity not in self.entries, f"{identity} is saved twice"
        paths = [path for line in settings["path"].splitlines() for path in glob.glob(line)]
        assert paths, f"nothing at {settings['path']}"
        entry = self.folder / str(len(self.entries))
        entry.mkdir(parents=True)
        for path in map(Path, paths):
            (shutil.copytree if path.is_dir() else shutil.copy)(path, entry / path.name)
        self.entries.append(identity)
        return {}

    def restore(self, settings, refs):
        outputs = {"cache-primary-key": settings["key"]}
        for ref in refs:
            for prefix in [settings["key"], *settings.get("restore-keys", "").splitlines()]:
                for number, (scope, path, key) in reversed(list(enumerate(self.entries))):
                    if (scope, path) == (ref, settings["path"]) and key.startswith(prefix):
                        source = self.folder / str(number)
                        shutil.copytree(
                            source, Path(path.splitlines()[0]).parent, dirs_exist_ok=True
                        )
                        hit = str(key == settings["key"]).lower()
                        return outputs | {"cache-matched-key": key, "cache-hit": hit}
        return outputs


@dataclass
class Job:
    status: int = 0
    log: str = ""
    summary: str = ""
    outputs: dict = field(default_factory=dict)
    artifacts: dict = field(default_factory=dict)

    def upload(self, settings):
        path = Path(settings["path"])
        files = path.iterdir() if path.is_dir() else [path]
        self.artifacts[settings["name"]] = {file.name: file.read_text() for file in files}
        return {"artifact-url": f"http://127.0.0.1/artifacts/{settings['name']}"}

    def commands(self):
        """The lines of the log that the runner would obey."""
        heeded = re.sub(r"(?ms)^::stop-commands::(\w+)$.*?^::\1::$", "", self.log)
        return [line for line in heeded.splitlines() if re.match(r"\s*::|.*##\[", line)]


def run_script(step, context, variables, job):
    with tempfile.NamedTemporaryFile("r") as output, tempfile.NamedTemporaryFile("r") as summary:
        own = {name: expand(value, context) for name, value in step.get("env", {}).items()}
        files = {"GITHUB_OUTPUT": output.name, "GITHUB_STEP_SUMMARY": summary.name}
        folder = expand(step.get("working-directory", "."), context)
        done = subprocess.run(
            [step["shell"], "--noprofile", "--norc", "-eo", "pipefail", "-c"]
            + [expand(step["run"], context)],
            cwd=Path(variables["GITHUB_WORKSPACE"]) / folder,
            env={"PATH": os.environ["PATH"], "LANG": "C.UTF-8"} | variables | own | files,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        job.status = done.returncode
        job.log += done.stdout
        job.summary += summary.read()
        pairs = re.findall(r"(?ms)^([\w-]+)<<(\w+)\n(.*?)\n\2$", output.read())
        return {name: value for name, _, value in pairs}


def run_action(inputs, variables, token, cache, refs):
    action = read_action(Path(variables["GITHUB_ACTION_PATH"]))
    assert inputs.keys() <= action["inputs"].keys()
    context = {"github.token": token}
    context["github.action_repository"] = variables.get("GITHUB_ACTION_REPOSITORY", "")
    for name, declared in action["inputs"].items():
        context[f"inputs.{name}"] = inputs.get(name, expand(declared.get("default", ""), context))

    job = Job()
    for step in action["runs"]["steps"]:
        if job.status != 0 or ("if" in step and not evaluate(step["if"], context)):
            continue
        if "run" in step:
            outputs = run_script(step, context, variables, job)
        elif step["uses"].startswith("actions/upload-artifact@"):
            outputs = job.upload({k: expand(value, context) for k, value in step["with"].items()})
        else:
            verb = re.fullmatch(r"actions/cache/(save|restore)@v\d+", step["uses"])[1]
            settings = {name: expand(value, context) for name, value in step["with"].items()}
            outputs = getattr(cache, verb)(settings, refs)
        prefix = f"steps.{step.get('id')}"
        context[f"{prefix}.outcome"] = "success" if job.status == 0 else "failure"
        context |= {f"{prefix}.outputs.{name}": value for name, value in outputs.items()}
    job.outputs = {name: expand(o["value"], context) for name, o in action["outputs"].items()}
    return job
