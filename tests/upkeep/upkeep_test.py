"""`assay doctor` and `assay cache`. Whatever they print as JSON is held to its schema too."""

import fcntl
import hashlib
import json
import os
import shutil
import socket
import sqlite3
import threading
import time
import unittest
from contextlib import closing

from conformance import FORMATS, SOURCE, ProgramTest
from stand_ins import Model, StandIn

KEY = "plain-words-for-a-key"
DAY = 86400
MODEL = "models/acme/tiny"
BATCH = "batches/63bd70c1c88634fc/d3dd3e5efb031377.json"


class Services(StandIn):
    """The free routes of Ollama, Anthropic, OpenAI and GitHub."""

    def __init__(self):
        self.asked, self.together = [], None
        super().__init__()

    def respond(self, request, sent):
        self.asked.append(f"{request.command} {request.path}")
        if self.together:
            self.together.wait(20)
        path = request.path.split("?")[0]
        if path == "/api/tags":
            return 200, {"models": [{"name": "small:latest"}]}
        if path == "/api/version":
            return 200, {"version": "0.9.1"}
        given = request.headers["x-api-key"] or request.headers["Authorization"] or ""
        if given.removeprefix("Bearer ") != KEY:
            return 401, {"error": {"message": f"Incorrect API key provided: {given}"}}
        if path == "/rate_limit":
            return 200, {"resources": {"core": {"remaining": 4999}}}
        return (200, {"data": [{"id": "big"}]}) if path == "/v1/models" else (404, {})


class Upkeep(ProgramTest):
    def fill_cache(self):
        for sample in (
            "reply-cache-2-ownerless",
            "embedding-cache-2",
            "fetched-corpus-1",
            "batch-note-1",
        ):
            shutil.copytree(FORMATS / sample, self.cache, dirs_exist_ok=True)
        (self.cache / "github").mkdir()
        github = self.cache / "github" / "acme-shop-0123456789ab.sqlite"
        shutil.copy(FORMATS / "github-cache-2" / "repository.sqlite", github)
        files = {"model.safetensors": "weights", "1_Pooling/config.json": "{}"}
        for name, content in files.items():
            self.write(self.cache / MODEL / name, content)
        digests = {name: hashlib.sha256(files[name].encode()).hexdigest() for name in files}
        manifest = {"format": 1, "commit": "", "sha256": digests | {"vocab.txt": ""}}
        self.write(self.cache / MODEL / "assay-files.json", json.dumps(manifest))

    def snapshot(self):
        return {path: path.is_file() and path.read_bytes() for path in self.home.rglob("*")}

    def make_read_only(self):
        for path in [self.cache, *self.cache.rglob("*")]:
            self.addCleanup(path.chmod, path.stat().st_mode)
            path.chmod(0o555)
        if os.geteuid() == 0:
            self.launcher = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]


class Doctor(Upkeep):
    def setUp(self):
        super().setUp()
        self.services = self.serve(Services())
        # Nothing listens there, and nobody else can take the port.
        unused = self.enterContext(socket.socket())
        unused.bind(("127.0.0.1", 0))
        self.nowhere = f"http://127.0.0.1:{unused.getsockname()[1]}"
        self.environment |= {"https_proxy": self.nowhere, "OLLAMA_HOST": self.nowhere}

    def direct(self, url, key=KEY):
        self.environment |= dict.fromkeys(["OLLAMA_HOST", "ANTHROPIC_BASE_URL"], url)
        self.environment |= {"OPENAI_BASE_URL": f"{url}/v1", "GITHUB_API_URL": url}
        self.environment |= dict.fromkeys(["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GH_TOKEN"], key)

    def checks(self, area, *words, status=0):
        before = self.snapshot()
        report = self.printed("doctor", "doctor", "--timeout", 30, *words, status=status)
        self.assertEqual(self.snapshot(), before)
        self.assertNotIn(KEY, json.dumps(report))
        for check in report["checks"]:
            self.assertTrue(check["mends"] or check["status"] in ("ok", "unchecked"), check)
        return {check["name"]: check for check in report["checks"] if check["area"] == area}

    def statuses(self, *words, **options):
        return {name: check["status"] for name, check in self.checks(*words, **options).items()}

    def test_a_bare_machine_is_sound_and_only_ollama_is_looked_for(self):
        self.environment["PATH"] = str(self.home)
        services = self.checks("services").values()
        self.assertEqual(
            [check["service"]["answers"] for check in services], [False, None, None, None]
        )
        self.assertEqual(self.statuses("program"), {"assay": "ok", "git": "absent"})
        self.assertIn("set ANTHROPIC_API_KEY", self.assay("doctor")[0])

    def test_services_are_asked_at_once_and_for_free(self):
        self.direct(self.services.url)
        self.services.together = threading.Barrier(5)
        found = {name: check["service"] for name, check in self.checks("services").items()}
        self.assertEqual(found["Ollama"]["version"], "0.9.1")
        self.assertEqual(found["Ollama"]["models"], ["small:latest"])
        self.assertEqual([found[name]["takes_key"] for name in found], [None, True, True, True])
        self.assertEqual(found["GitHub"]["key_variable"], "GH_TOKEN")
        self.assertEqual({route.split()[0] for route in self.services.asked}, {"GET"})

    def test_offline_contacts_nothing(self):
        self.direct(self.services.url)
        self.write("assay.toml", f'classifiers = ["ollama:small", "http:{self.nowhere}"]')
        self.assertEqual(set(self.statuses("classifiers", "--offline").values()), {"unchecked"})
        self.assertEqual(self.services.asked, [])

    def test_a_refused_key_is_broken_and_never_shown(self):
        self.direct(self.services.url, key=f"{KEY}-old")
        self.assertEqual(
            list(self.statuses("services", status=1).values()), ["ok", *["broken"] * 3]
        )

    def test_a_service_that_is_down_or_silent_is_optional(self):
        self.direct(self.nowhere)
        self.environment["OPENAI_BASE_URL"] = self.nowhere.replace("//", f"//{KEY}:pw@") + "/v1"
        silent = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        self.environment["OLLAMA_HOST"] = f"127.0.0.1:{silent.getsockname()[1]}"
        checks = self.checks("services", "--timeout", 0.2)
        self.assertEqual({check["status"] for check in checks.values()}, {"absent"})
        self.assertEqual(checks["OpenAI"]["service"]["url"], f"{self.nowhere}/v1")

    def test_each_classifier_of_the_config_is_checked(self):
        url = self.services.url
        self.environment |= {"OWN_KEY": KEY, "OPENAI_BASE_URL": f"{url}/v1"}
        cases = {
            f"openai:big,url={url}/v1,key_env=OWN_KEY": ("ok", "takes the key"),
            f"openai:bog,url={url}/v1,key_env=OWN_KEY": ("limited", "not among"),
            f"openai:big,url={url}/v1,key_env=UNSET": ("broken", "UNSET is not set"),
            f"ollama:small,url={url}": ("ok", "0.9.1"),
            f"knn:ollama:large,url={url}": ("broken", "ollama pull large"),
            f"ollama:small,url={self.nowhere}": ("broken", "ollama serve"),
            f"ollama:small,url={url},temperature=9": ("broken", "from 0 to 2"),
            f"ollama:small,url={url},temprature=0": ("broken", "temperature"),
            f"http:{url}/classify": ("ok", "no case was sent"),
            "regex,wieght=2": ("broken", "unknown setting"),
            "regex:absent.toml": ("broken", "cannot read"),
            "exec:touch started": ("ok", "not started"),
            "knn": ("ok", "valid"),
        }
        self.write("assay.toml", f"classifiers = {json.dumps(list(cases))}")
        checks = self.checks("classifiers", status=1).values()
        for (spec, (status, words)), check in zip(cases.items(), checks, strict=True):
            self.assertEqual(check["status"], status, check)
            self.assertIn(words, check["detail"] + str(check["mends"]), spec)
        # Once as a service, and once for all the classifiers that use it.
        self.assertEqual(self.services.asked.count("GET /v1/models"), 2)

    def test_an_address_from_the_config_is_sent_no_key(self):
        self.environment["OWN_KEY"] = KEY
        spec = f"openai:big,url={self.services.url}/v1,key_env=OWN_KEY"
        self.write("assay.toml", f'classifiers = ["{spec}"]')
        (check,) = self.checks("classifiers").values()
        self.assertIn("it answers, and asks for a key", check["detail"])

    def test_a_faulty_config_is_a_finding(self):
        for text, words in ("jbos = 2", "jobs"), ('jobs = "many"', "whole number"), ("[", ":1"):
            self.write("assay.toml", text)
            self.assertIn(words, str(self.checks("config", status=1)["assay.toml"]))
        self.write("assay.toml", '[classifiers.unused]\nspec = "majority"\nkk = 3\n')
        self.assertIn('"kk"', self.checks("classifiers", status=1)["unused"]["detail"])

    def test_the_starter_config_is_valid(self):
        self.assay("init")
        self.assertEqual(self.statuses("config", "--offline"), {"assay.toml": "ok"})

    def test_damage_to_what_is_stored_is_found(self):
        self.fill_cache()
        self.assertEqual(self.statuses("models"), {"acme/tiny": "ok"})
        self.write(self.cache / MODEL / "model.safetensors", "weighty")
        self.write(self.cache / "corpora/sample/cases.jsonl", "{}")
        self.write(self.cache / "replies.sqlite", "no database")
        self.assertIn("model.safetensors", self.checks("models", status=1)["acme/tiny"]["detail"])
        self.assertEqual(self.statuses("corpora", status=1), {"sample": "broken"})
        self.assertEqual(self.statuses("cache", status=1)["replies"], "limited")

    def test_a_read_only_cache_is_only_limited(self):
        self.fill_cache()
        self.make_read_only()
        self.assertIn("not writable", self.checks("cache")["folder"]["detail"])


class Cache(Upkeep):
    def entries(self):
        parts = self.printed("cache-show", "cache")["parts"]
        return {(part["part"], part["name"]): part["entries"] for part in parts}

    def parts(self):
        return {part for part, _ in self.entries()}

    def prune(self, *words, status=0):
        return self.printed("cache-prune", "cache", "prune", *words, status=status)

    def asking(self, server, *models, cases=6):
        rows = [{"text": f"ticket {n}", "label": ["billing", "other"][n % 2]} for n in range(cases)]
        self.write("cases.jsonl", rows)
        return ["eval", "cases.jsonl", *(f"-copenai:{name},url={server.url}" for name in models)]

    def store(self, name="replies.sqlite"):
        return closing(sqlite3.connect(self.cache / name, isolation_level=None))

    def add_days(self, days, size, name="replies.sqlite"):
        """Ten entries a day, of which the newest are half a day old."""
        with self.store(name) as store:
            store.execute("BEGIN")
            store.executemany(
                "INSERT INTO entries (key, value, checksum, time) VALUES (?, zeroblob(?), 0, ?)",
                [(n, size, int(time.time() - (n // 10 + 0.5) * DAY)) for n in range(10 * days)],
            )
            store.execute("COMMIT")

    def test_an_absent_cache_is_empty_and_is_not_made(self):
        self.assertIn("empty", self.assay("cache")[0])
        self.assertEqual(self.prune("--all")["removed"], [])
        self.assertFalse(self.cache.exists())

    def test_showing_a_dry_run_and_a_refusal_change_nothing(self):
        self.fill_cache()
        before = self.snapshot()
        entries = self.entries()
        self.assertEqual(sum(entries[key] for key in entries if key[0] == "replies"), 6)
        self.assertNotIn(("replies", None), entries)
        self.assertLessEqual({("models", "acme/tiny"), ("batches", "msgbatch_001")}, set(entries))
        self.assertEqual(self.assay("cache")[0], self.assay("cache", "show")[0])
        self.assertEqual(len(self.prune("--all", "--dry-run")["removed"]), len(entries) - 1)
        for words in "", "--older-than 30", "--older-than 3m", "--part all", "--all --max-size 1G":
            self.assay("cache", "prune", *words.split(), status=2)
        self.assertEqual(self.snapshot(), before)

    def test_one_models_replies_go_and_only_they_are_asked_for_again(self):
        server = self.serve(Model())
        command = self.asking(server, "big", "big-2")
        self.assay(*command)
        self.assertEqual(
            self.entries(), {("replies", "openai:big"): 6, ("replies", "openai:big-2"): 6}
        )
        self.assertIn("openai:big", self.assay("cache", "prune", "--model", "openai:bog")[1])
        self.prune("--model", "big")
        server.requests.clear()
        self.assay(*command, "--out", "again")
        self.assertEqual([request["model"] for request in server.requests], ["big"] * 6)

    def test_embeddings_are_listed_by_embedder_beside_those_with_no_owner(self):
        self.fill_cache()
        earlier = self.entries()["embeddings", None]
        for part in "encoder", "embedders":
            tiny = SOURCE / "tests" / "classifiers" / part / "tiny"
            shutil.copytree(tiny, self.home / "encoder", dirs_exist_ok=True)
        self.assay(*self.asking(None, cases=10), "-c", "knn:encoder")
        self.assertGreaterEqual(self.entries()["embeddings", "encoder"], 10)
        self.prune("--model", "encoder")
        self.assertEqual(
            {k: n for k, n in self.entries().items() if k[0] == "embeddings"},
            {("embeddings", None): earlier},
        )

    def test_the_sample_of_the_second_format_has_its_owners(self):
        shutil.copytree(FORMATS / "reply-cache-2", self.cache)
        self.assertEqual(self.entries(), {("replies", "openai:sample"): 2})

    def test_age_and_size_take_the_oldest_and_free_the_disk(self):
        self.fill_cache()
        self.prune("--part", "replies")
        for path in (self.cache / MODEL).rglob("*"):
            os.utime(path, (time.time() - 70 * DAY,) * 2)
        self.add_days(100, 2000)
        self.prune("--older-than", "60d", "--part", "replies,models")
        self.assertEqual(self.entries()["replies", None], 600)
        self.assertFalse((self.cache / "models" / "acme").exists())
        self.prune("--max-size", "500KiB")
        on_disk = sum(path.stat().st_size for path in self.cache.rglob("*") if path.is_file())
        self.assertTrue(400 * 1024 < on_disk <= 512 * 1024, on_disk)
        with self.store() as store:
            days = {int(key) // 10 for (key,) in store.execute("SELECT key FROM entries")}
        self.assertEqual(days, set(range(len(days))))

    def test_a_large_store_shrinks_in_steps(self):
        self.assay(*self.asking(self.serve(Model()), "big"))
        self.add_days(40, 100_000)
        pruned = self.prune("--older-than", "36d")
        self.assertGreater(pruned["bytes_before"] - pruned["bytes_after"], 40 * 100_000)
        self.assertEqual((self.cache / "replies.sqlite").stat().st_size, pruned["bytes_after"])

    def test_all_spares_batches_links_and_what_is_not_ours(self):
        self.fill_cache()
        shutil.copytree(self.cache / MODEL, self.home / "outside")
        (self.cache / "models/acme/linked").symlink_to(self.home / "outside")
        (self.cache / "digests.sqlite").symlink_to(self.write("outside/mine.sqlite", "mine"))
        listed = {
            "../../../../outside/mine.sqlite": "0",
            str(self.home / "outside/mine.sqlite"): "0",
        }
        self.write(self.cache / "models/acme/odd/assay-files.json", json.dumps({"sha256": listed}))
        for name in "notes.txt", f"{MODEL}/mine", "github/mine.sqlite", "corpora/sample/mine":
            self.write(self.cache / name, "mine")
        self.write(self.cache / "models/acme/new/.draft-12-0", "under way")
        spared = {
            k: v
            for k, v in self.snapshot().items()
            if v in (b"mine", b"under way") or "outside" in k.parts
        }
        for name in (
            "replies.sqlite.damaged-1-2",
            "corpora/.fetching-7/downloads/a",
            f"{MODEL}/.draft-7-0",
        ):
            os.utime(self.write(self.cache / name, "left"), (0, 0))
        self.assertEqual(len(self.prune("--all")["kept"]), 2)
        self.assertEqual(
            self.entries(),
            {("batches", "msgbatch_001"): 1, ("leftovers", "unfinished downloads"): 1},
        )
        self.assertLessEqual(spared.items(), self.snapshot().items())
        self.prune("--part", "batches")
        self.assertFalse((self.cache / BATCH).exists())

    def test_an_edited_corpus_a_later_store_and_a_model_in_use_stay(self):
        self.fill_cache()
        self.write(self.cache / "corpora/sample/cases.jsonl", [{"text": "a", "label": "mended"}])
        self.write(self.cache / "embeddings.sqlite", "no database")
        with self.store() as store:
            store.execute("PRAGMA user_version = 99")
        for folder in "models", MODEL:
            lock = os.open(self.cache / folder, os.O_RDONLY)
            fcntl.flock(lock, fcntl.LOCK_SH)
            self.prune("--all")
            os.close(lock)
            self.assertEqual(self.parts(), {"replies", "corpora", "models", "batches"})

    def test_a_read_only_cache_is_shown_and_pruning_it_says_why_not(self):
        self.fill_cache()
        entries = self.entries()
        self.make_read_only()
        self.assertIn("replies.sqlite", self.assay("cache", "prune", "--all", status=2)[1])
        self.assertEqual(self.entries(), entries)

    def test_a_running_eval_loses_nothing_to_a_prune(self):
        self.fill_cache()
        self.add_days(50, 2000)
        server = self.serve(Model())
        answer, permits = server.respond, threading.Semaphore(0)
        server.respond = lambda *request: permits.acquire(timeout=60) and answer(*request)
        with self.start(*self.asking(server, "big", cases=100)) as run:
            for days in range(40, -1, -10):
                permits.release(20)
                self.prune("--older-than", f"{days}.4d", "--part", "replies")
            self.assertNotIn("cache", run.communicate()[1])
        self.assertEqual(run.returncode, 0)
        self.assertEqual(self.entries()["replies", "openai:big"], 100)
        self.assertNotIn(("replies", None), self.entries())


if __name__ == "__main__":
    unittest.main()
