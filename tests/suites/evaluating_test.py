"""`assay eval` on several corpora and draws: python3 evaluating_test.py [CLASS]"""

import json
import re
import shutil
import statistics
import unittest
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from scoring import PROJECT
from suites import SuiteTest, accuracies


def serve(test):
    """An OpenAI-compatible server. Gives its address, and the list of what it is sent."""
    bodies = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            texts = bodies[-1].get("input", [])
            vectors = [[text.count(letter) + 0.1 for letter in "aeiou"] for text in texts]
            reply = {
                "data": [{"index": at, "embedding": each} for at, each in enumerate(vectors)],
                "choices": [{"message": {"content": "- billing"}, "finish_reason": "stop"}],
                "usage": {"prompt_tokens": 10, "completion_tokens": 1},
            }
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    Thread(target=server.serve_forever, daemon=True).start()
    test.addCleanup(server.server_close)
    test.addCleanup(server.shutdown)
    return f"url=http://127.0.0.1:{server.server_port}/v1", bodies


class Corpora(SuiteTest):
    def test_a_cell_is_the_run_that_eval_makes_alone(self):
        both = self.json("eval", "a.csv", "b.csv", "-c", "knn:lexical", "-c", "majority")
        self.assertEqual([run["corpus"] for run in both["runs"]], ["a", "a", "b", "b"])
        alone = self.json("eval", "b.csv", "-c", "knn:lexical")
        self.assertNotIn("suite", alone)
        self.assertEqual(both["suite"]["cells"][2]["accuracy"], alone["runs"][0]["accuracy"])
        self.assertEqual(self.score(both["runs"][2]["path"])["kappa"], alone["runs"][0]["kappa"])

    def test_files_of_one_name_are_known_by_their_folders(self):
        files = [self.corpus(f"{name}/test.csv", name) for name in ("imdb", "sst")]
        names = ["imdb/test", "sst/test"]
        self.assertEqual(self.suite("eval", *files, "-c", "majority")["corpora"], names)
        for file in files:
            self.json("eval", file, "-c", "majority", "--out", "apart")
        self.assertEqual(self.suite("score", "apart")["corpora"], names)

    def test_each_corpus_of_the_config_has_its_own_options(self):
        rows = [[f"note {n} {'xyz'[n % 3] * 5}", "ab"[n % 2], "cd"[n < 9]] for n in range(12)]
        self.table("odd.csv", ["remark", "first", "second"], rows)
        self.write(
            "assay.toml",
            """limit = 30
            classifiers = ["majority"]
            [corpora.plain]
            path = "a.csv"
            [corpora.odd]
            corpus = "odd.csv"
            text_column = "remark"
            label_column = "second"
            limit = 8
            classifiers = ["majority", "knn:lexical"]
            """,
        )
        runs = self.json("eval")["runs"]
        self.assertEqual([(r["corpus"], r["n"]) for r in runs], [("plain", 30), *[("odd", 8)] * 2])
        self.assertEqual(set(runs[1]["per_class"]), {"c", "d"})
        runs = self.json("eval", "odd", "--limit", 4, "-c", "majority")["runs"]
        self.assertEqual([(run["corpus"], run["n"]) for run in runs], [("odd", 4)])
        self.write("assay.toml", '[corpora.a]\npath = "a.csv"\nlable_column = "x"\n')
        self.assay("eval", status=2)
        self.assertRegex(self.said, "assay.toml:3.*label_column")

    def test_a_slip_in_the_last_corpus_or_spec_costs_nothing(self):
        self.assay("eval", "a.csv", "absent.csv", "-c", self.program, status=2)
        self.assay("eval", "a.csv", "b.csv", "-c", self.program, "-c", "knn,kk=1", status=2)
        self.assertEqual(self.asked(), set())

    def test_a_text_is_embedded_once_even_with_no_cache(self):
        url, bodies = serve(self)
        shutil.copy(self.folder / "a.csv", self.folder / "copy.csv")
        specs = ["-c", f"linear:openai:m,{url}", "-c", f"knn:openai:m,{url}"]
        self.json("eval", "a.csv", "copy.csv", *specs, "--per-label", "3,all", "--no-cache")
        sent = Counter(text for body in bodies for text in body["input"])
        self.assertGreaterEqual(len(sent), 120)
        self.assertEqual(set(sent.values()), {1})

    def test_a_dry_run_gives_the_whole_cost(self):
        url, bodies = serve(self)
        spec = f"openai:m,{url},shots=2,price_in=1,price_out=1"
        words = ["eval", "a.csv", "b.csv", "-c", spec, "--per-label", 2, "--draws", 3, "--dry-run"]
        forecast = self.json(*words)
        self.assertEqual(forecast["usage"]["requests"], 2 * 3 * 60)
        costs = [run["usage"]["cost_usd"] for run in forecast["runs"]]
        self.assertAlmostEqual(forecast["usage"]["cost_usd"], sum(costs))
        self.assertGreater(min(costs), 0)
        self.assertEqual((bodies, list(self.folder.glob("results"))), ([], []))

    def test_a_grid_goes_without_settings_that_do_not_apply(self):
        def names(table):
            self.write("assay.toml", f"[classifiers.m]\n{table}")
            return [run["classifier"] for run in self.json("eval", "a.csv", "--dry-run")["runs"]]

        model = f'spec = "openai:m,{serve(self)[0]}"\nshots = [0, 2]\n'
        self.assertEqual(
            names(model + 'pick = ["nearest", "fixed"]'),
            ["m,shots=0,pick=fixed", "m,shots=2,pick=nearest", "m,shots=2,pick=fixed"],
        )
        self.assertEqual(names(model + 'pick = "nearest"'), ["m,shots=0", "m,shots=2"])
        self.assertEqual(
            names('spec = ["majority", "knn:lexical"]\nk = [1, 3]'),
            ["m/majority", "m/knn:lexical,k=1", "m/knn:lexical,k=3"],
        )
        self.assay("eval", "a.csv", "-c", "openai:m,pick=nearest", status=2)


class Draws(SuiteTest):
    def test_a_cell_is_the_mean_and_sd_of_its_draws(self):
        words = ["a.csv", "-c", "knn:lexical", "-c", self.program, "--per-label", 1, "--draws", 6]
        result = self.json("eval", *words)
        learner, program = result["suite"]["cells"]
        self.assertEqual([run.get("draw") for run in result["runs"]], [1, 2, 3, 4, 5, 6, None])
        values = [run["accuracy"]["value"] for run in result["runs"][:6]]
        self.assertAlmostEqual(learner["accuracy"]["value"], statistics.mean(values), places=12)
        self.assertAlmostEqual(learner["sd"], statistics.stdev(values), places=12)
        by_draws = 2.5706 * learner["sd"] / 6**0.5  # Student's t
        self.assertLess(learner["accuracy"]["low"], statistics.mean(values) - by_draws - 0.01)
        self.assertEqual((program["draws"], program["sd"]), (1, None))
        self.assertEqual(self.suite("score", "results")["cells"][1]["sd"], learner["sd"])

    def test_a_language_model_has_its_shots_from_the_draw_that_others_learn_from(self):
        url, bodies = serve(self)
        specs = ["-c", f"openai:m,{url},shots=all,reply=label", "-c", "knn:lexical"]
        runs = self.json("eval", "a.csv", *specs, "--per-label", "1,2", "--draws", 2)["runs"]
        cases = [line.split(",") for line in (self.folder / "a.csv").read_text().splitlines()[61:]]
        shown = [frozenset(c[0] for c in cases if c[1] in json.dumps(body)) for body in bodies]
        learnt = [
            frozenset(near["id"] for row in self.rows(run) for near in row["neighbours"])
            & {case[0] for case in cases}
            for run in runs[4:]
        ]
        self.assertEqual([len(ids) for ids in learnt], [3, 3, 6, 6])
        self.assertEqual(set(shown), set(learnt))
        self.assertEqual(runs[0]["accuracy"]["value"], 1 / 3)  # A bullet is no part of a label.
        self.assertTrue(learnt[0] < learnt[2] and learnt[1] < learnt[3] and learnt[0] != learnt[1])

    def test_a_list_makes_a_column_a_size(self):
        words = ["eval", "a.csv", "-c", "knn:lexical", "-c", self.program, "--per-label", "all,5,1"]
        cells = self.suite(*words)["cells"]
        self.assertEqual(
            [(cell["per_label"], cell["draws"]) for cell in cells],
            [(1, 5), (1, 1), (5, 5), (5, 1), (None, 1), (None, 1)],
        )
        self.assertRegex(self.assay(*words), "(?s)classifier +1 a label +5 a label.*all cases")
        self.assay("eval", "a.csv", "--draws", "3", status=2)
        self.assertIn("--per-label", self.said)

    def test_compare_pairs_on_the_draws(self):
        specs = ["-c", "knn:lexical,name=one", "-c", "knn:lexical,name=same", "-c", "majority"]
        self.json("eval", "a.csv", *specs, "--per-label", 2)
        same, worse, _ = self.suite("compare", "one", "same", "majority")["comparisons"]
        self.assertEqual((same["difference"]["value"], same["p_value"]), (0, 1))
        self.assertLess(same["difference"]["high"], 0.05)
        self.assertEqual(worse["verdict"], "worse")


class Stopping(SuiteTest):
    def test_a_killed_suite_goes_on_where_it_stopped(self):
        words = ["eval", "a.csv", "b.csv", "c.csv", "-c", self.program]
        self.slip(b="kill")
        self.assay(*words, status=-9)
        self.assertIn("unfinished", self.assay("report", "results"))
        self.asked()
        self.slip()
        self.assertEqual(len(self.suite(*words)["cells"]), 3)
        self.assertEqual(self.asked(), {"b", "c"})
        self.assertEqual(len(list(self.folder.glob("results/*"))), 4)
        self.json(*words)
        self.assertEqual(self.asked(), {"a", "b", "c"})

    def test_a_failed_cell_ends_nothing_and_alone_is_tried_again(self):
        self.corpus("b.csv", "b", train=0)
        words = ["eval", "a.csv", "b.csv", "c.csv", "-c", "majority", "-c", self.program]
        suite = self.suite(*words, status=2)
        self.assertEqual(len(suite["cells"]), 5)
        self.assertEqual(
            [(f["corpus"], f["classifier"]) for f in suite["failures"]], [("b", "majority")]
        )
        self.assertEqual([each["classifier"] for each in suite["ranking"]], [self.program])
        self.assertIn(
            "majority has no score on b", self.assay("report", "results", "--format", "latex")
        )
        self.asked()
        self.corpus("b.csv", "b")
        self.assertEqual(len(self.suite(*words)["cells"]), 6)
        self.assertEqual(self.asked(), {"b"})


class Shards(SuiteTest):
    def test_merged_shards_are_the_whole_suite(self):
        words = ["eval", "a.csv", "b.csv", "-c", "knn:lexical", "-c", self.program]
        words += ["--per-label", 2, "--draws", 3]
        whole = self.json(*words, "--out", "whole")
        counts = []
        for index in 1, 2, 3:
            self.assay("merge", "shards", status=2)
            runs = self.json(*words, "--shard", f"{index}/3", "--out", f"shards/{index}")["runs"]
            self.assertEqual({run["n"] for run in runs}, {60})
            counts.append(len(runs))
        self.assertEqual((sum(counts), max(counts)), (len(whole["runs"]), 3))
        self.assay("gate", "shards/1", "--min", "accuracy=0", status=2)
        self.assertEqual(accuracies(self.suite("merge", "shards")), accuracies(whole["suite"]))
        self.assertEqual(accuracies(self.suite("score", "results")), accuracies(whole["suite"]))
        self.assertEqual(self.suite(*words)["since"]["changes"], [])

    def test_shards_of_two_suites_are_refused(self):
        for index in 1, 2:
            words = ["a.csv", "b.csv", "-c", "majority", "--seed", index, "--out", "shards"]
            self.json("eval", *words, "--shard", f"{index}/2")
        self.assay("merge", "shards", status=2)
        self.assertIn("not a shard of the same suite", self.said)


class Records(SuiteTest):
    def test_running_it_again_says_what_differs(self):
        first = self.json("eval", "a.csv", "b.csv", "-c", self.program, "--limit", 50)
        record = first["suite"]["record"]
        self.assertIn(first["runs"][1]["run"]["corpus"]["hash"], (self.folder / record).read_text())
        self.assertIn("Nothing differs", self.assay("reproduce", record, "--out", "again"))
        self.corpus("b.csv", "b", train=61)
        self.slip(a=60)
        changes = self.suite("reproduce", record, status=1)["since"]["changes"]
        self.assertEqual(
            [(change["what"], change["cells"][0][-4:]) for change in changes],
            [("answers, and accuracy", "on a"), ("corpus", "on b")],
        )

    def test_it_holds_no_secret(self):
        spec = f"openai:m,{serve(self)[0]},reply=label,headers.X-Pass=open-sesame,name=m"
        record = self.suite("eval", "a.csv", "b.csv", "-c", spec, "--limit", 3)["record"]
        self.assertNotIn("sesame", (self.folder / record).read_text())

    def test_a_record_of_the_first_format_opens(self):
        (record,) = (PROJECT / "tests/formats/suite-1").glob("*.json")
        changes = self.suite("reproduce", record, status=1)["since"]["changes"]
        self.assertIn("corpus", [change["what"] for change in changes])
        self.write("suite-2.json", re.sub('"format": 1', '"format": 9', record.read_text()))
        self.assay("reproduce", "suite-2.json", status=2)
        self.assertIn("upgrade assay", self.said)


if __name__ == "__main__":
    unittest.main()
