"""What the docs take a reader to have: some files, a git repository, models and GitHub."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "action"))

from stand_ins import TOKEN, StandIn  # noqa: E402
from workflow_runs import ASSERTION, NETWORK, Runs  # noqa: E402

PROGRAM = os.environ["ASSAY_TEST_PROGRAM"]
PLACEHOLDERS = {"OWNER/NAME": "acme/tickets", "RUN_ID": "100"}

# Status 1 is a finding, such as a failed gate. Status 2 ends the page, even inside `a && b`.
PRELUDE = """
set -eEu
trap 'echo "failed: $BASH_COMMAND" >&2' ERR
assay() {
  local status=0
  command assay "$@" || status=$?
  ((status <= 1)) || { echo "failed: assay $*" >&2; kill $$; }
}
gh() { [[ $* == "auth token" ]] && echo "$GITHUB_TOKEN"; }
pytest() { /usr/bin/python3 -m pytest -q -p no:cacheprovider "$@" || (($? == 1)); }
"""

FILES = {
    "model.py": 'import sys\nfor _ in sys.stdin: print(\'{"label": "billing"}\', flush=True)\n',
    "build.log": f"$ make\n{NETWORK}\nmake: *** [fetch] Error 6\n",
    "job.log": f"{NETWORK}\n",
    "new.txt": "I was charged twice.\n",
    "Makefile": "test:\n\t@test -e tried || { touch tried; echo 'error: timed out'; false; }\n",
    "test_shop.py": "import os\n\ndef test_checkout():\n    assert not os.environ.get('FAIL')\n",
    "system.txt": "Sort tickets.\n",
    **dict.fromkeys(("v1.txt", "v2.txt", "user.txt"), "{{labels}}\n{{fenced_text}}\n"),
}

SETUP = """
git init -q -b main . && git init -q --bare .origin && git remote add origin ./.origin
echo .origin >>.git/info/exclude
git add test_shop.py && git commit -qm "Add a test" && git push -q origin main
assay eval tickets.csv -c knn:lexical --out results
assay eval tickets.csv -c majority --out old && cp -r old/* OLD
assay eval tickets.csv -c knn:lexical --out new && cp -r new/* NEW && cp -r new/* RUN
rm -r old new
cp -r OLD results/CHEAP && cp -r NEW results/DEAR
assay report NEW --format csv -o predictions.csv
jq -c 'select(.label != "billing") | {id, "label": "billing"}' NEW/*.jsonl >corrections.jsonl
pytest --junitxml=reports/unit/passed.xml
FAIL=1 pytest --junitxml=reports/unit/failed.xml
for day in 1 2 3 4 5 6; do
  assay tests record reports/unit/$( ((day % 2)) && echo passed || echo failed).xml \
    --timestamp "$(date -u -d "$day days ago" +%FT%TZ)"
done
"""


class Models(StandIn):
    """Ollama, Anthropic and OpenAI at one address, with one answer."""

    def label_for(self, sent):
        labels = ("billing", "network_timeout", "urgent")
        return next((name for name in labels if name in sent), "unknown")

    def respond(self, request, sent):
        label = self.label_for(json.dumps(sent))
        verdict = {"label": label, "category": label, "confidence": 0.9, "citations": []}
        text = json.dumps(verdict | {"explanation": "It says so."})
        message = {"role": "assistant", "content": text}
        replies = {
            "/api/version": {"version": "0.12.0"},
            "/api/tags": {"models": [{"name": "llama3.2:3b", "digest": "0" * 64, "size": 2**31}]},
            "/api/show": {"capabilities": ["completion"], "model_info": {}},
            "/api/chat": {"message": message, "done": True, "done_reason": "stop"},
            "/v1/messages": {
                "content": [{"type": "text", "text": text}],
                "stop_reason": "end_turn",
            },
            "/v1/chat/completions": {"choices": [{"message": message, "finish_reason": "stop"}]},
            "/v1/models": {"data": []},
        }
        reply = replies.get(request.path.split("?")[0])
        return (200, reply) if reply else (404, {"error": "not found"})


class Reruns(Runs):
    """A job that is rerun passes at once."""

    def respond(self, request, sent):
        rerun = re.search(r"/actions/jobs/(\d+)/rerun$", request.path)
        if not rerun:
            return super().respond(request, sent)
        number = int(rerun[1]) // 100
        passed = {"conclusion": "success", "run_attempt": len(self.runs[number]) + 1}
        self.runs[number].append(self.runs[number][-1] | passed)
        self.jobs[number].append(self.jobs[number][-1] | passed | {"id": int(rerun[1]) + 1})
        return 201, {}


class Reader:
    def __init__(self, scratch):
        self.scratch, self.models, self.github = scratch, Models(), Reruns()
        self.start = scratch / "start"
        self.start.mkdir()
        kept = {k: v for k, v in os.environ.items() if k.startswith(("HF_", "SSL_", "CURL_"))}
        self.environment = kept | {
            "PATH": f"{Path(PROGRAM).parent}:/usr/bin:/bin",
            "HOME": str(scratch),
            "PROJECT": str(Path(__file__).resolve().parents[2]),
            "ASSAY_CACHE_DIR": str(scratch / "cache"),
            "OLLAMA_HOST": self.models.url,
            "ANTHROPIC_BASE_URL": self.models.url,
            "OPENAI_BASE_URL": self.models.url + "/v1",
            "GITHUB_API_URL": self.github.url,
            **dict.fromkeys(("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GITHUB_TOKEN"), TOKEN),
        }
        (scratch / ".gitconfig").write_text("[user]\nname = CI\nemail = ci@example.com\n")
        self.write_files()
        done = self.run(SETUP, self.start)
        assert done.returncode == 0, done.stdout
        self.add_workflow_runs()

    def write_files(self):
        for name, text in FILES.items():
            (self.start / name).write_text(text)
        self.run("assay init", self.scratch)
        with (self.scratch / "example-cases.csv").open() as file:
            header, *rows = csv.reader(file)
        for name, part in (("tickets", rows), ("train", rows[::2]), ("test", rows[1::2])):
            with (self.start / f"{name}.csv").open("w") as file:
                csv.writer(file).writerows([header, *part])

    def add_workflow_runs(self):
        self.github.add_run(NETWORK)
        for number in range(8):
            self.github.add_run(f"{NETWORK} ({number})", None, days_ago=2 + number)
            self.github.add_run(*[f"{ASSERTION}{number}"] * 4, days_ago=2 + number)

    def run(self, script, folder):
        for placeholder, value in PLACEHOLDERS.items():
            script = script.replace(placeholder, value)
        return subprocess.run(
            ["bash", "-c", PRELUDE + script],
            cwd=folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )

    def follow(self, name, script):
        """Each page starts from the same files."""
        return self.run(script, shutil.copytree(self.start, self.scratch / name))

    def close(self):
        self.models.close()
        self.github.close()
