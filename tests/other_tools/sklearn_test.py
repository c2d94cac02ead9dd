"""Files as pandas writes them, against scikit-learn's figures: python3 sklearn_test.py [CLASS]"""

import json
import subprocess
import sys
import unittest
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import numpy as np
import pandas as pd
from scoring import PROJECT, ScoringTest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

EXAMPLES = PROJECT / "examples/python"


def predictions(labels, rows=200):
    random = np.random.default_rng(0)
    chances = random.dirichlet(np.ones(len(labels)), rows)
    labels = np.array(labels)
    gold = np.array([random.choice(labels, p=row) for row in chances])
    return gold, labels[chances.argmax(axis=1)], chances


class Tables(ScoringTest):
    def check(self, table, gold, predicted, chances, *arguments):
        table.to_csv(self.folder / "p.csv")
        run = self.score("p.csv", *arguments)
        right, confidence = gold == predicted, chances.max(axis=1)
        for ours, theirs in [
            (run["accuracy"]["value"], metrics.accuracy_score(gold, predicted)),
            (run["macro_f1"]["value"], metrics.f1_score(gold, predicted, average="macro")),
            (run["mcc"]["value"], metrics.matthews_corrcoef(gold, predicted)),
            (run["calibration"]["log_loss"], metrics.log_loss(gold, chances)),
            (run["calibration"]["brier"], metrics.brier_score_loss(right, confidence)),
        ]:
            self.assertAlmostEqual(ours, theirs, places=9)
        return run

    def test_a_column_a_class_however_it_is_named(self):
        forms = ["proba_{}", "prob_{}", "p_{}", "{}_proba", "y_proba_{}", "P({})", "{}", None]
        for labels in [["error", "not spam", "text"], [0, 1, 2], [1, 2, 10], [False, True]]:
            gold, predicted, chances = predictions(labels)
            for form in forms:
                names = form and [form.format(label) for label in labels]
                table = pd.DataFrame(chances, columns=names)
                table.insert(0, "weight", np.linspace(0, 1, len(gold)))
                table = table.assign(y_true=gold, y_pred=predicted, fold=0)
                with self.subTest(labels=labels, form=form):
                    self.check(table, gold, predicted, chances)
                    if form:
                        self.check(table.drop(columns="y_pred"), gold, predicted, chances)

    def test_one_column_for_two_labels(self):
        for labels in [[0, 1], ["ham", "spam"]]:
            gold, predicted, chances = predictions(labels)
            for name in ["y_proba", "y_score", "probability", f"p_{labels[1]}"]:
                table = pd.DataFrame({"y_true": gold, "y_pred": predicted, name: chances[:, 1]})
                with self.subTest(name):
                    side = ["--positive", "spam"] if labels[1] == "spam" else []
                    self.check(table.drop(columns="y_pred"), gold, predicted, chances, *side)
                    self.check(table, gold, predicted, chances)
        table["y_proba"] = 1 - table.pop(name)
        run = self.check(table, gold, predicted, chances, "--positive", "spam")
        area = metrics.roc_auc_score(gold == "spam", chances[:, 1])
        self.assertAlmostEqual(run["curves"]["roc_auc"]["value"], area)

    def test_floats_against_integers_through_a_pipe(self):
        gold, predicted, chances = predictions([0, 1, 2], rows=6000)
        table = pd.DataFrame(chances).assign(y_true=gold.astype(float), y_pred=predicted)
        run = self.score("-", feed=table.to_csv().encode())
        self.assertAlmostEqual(run["calibration"]["log_loss"], metrics.log_loss(gold, chances))

    def test_a_slip_in_a_probability_is_refused_by_its_line(self):
        self.write("p.csv", "y_true,y_pred,a,b\na,a,0.9,0.1\nb,a,#DIV/0!,0.4\nb,b,0.2,0.8\n")
        self.assay("score", "p.csv", status=2)
        self.assertIn('p.csv:3: "a" must be a number from 0 to 1', self.said)

    def test_other_numbers_stay_slices(self):
        gold, predicted, chances = predictions(["a", "b", "c"])
        table = pd.get_dummies(gold, dtype=int).assign(y_true=gold, y_pred=predicted)
        table.assign(p_value=chances[:, 0], score=chances[:, 1]).to_csv(self.folder / "p.csv")
        calibration = self.score("p.csv")["calibration"]
        self.assertEqual((calibration["log_loss"], calibration["brier"]), (None, None))


class Linear(ScoringTest):
    """The vectors are known, since a server on loopback hands them out."""

    def test_it_is_scikit_learns_regression_on_the_same_vectors(self):
        random = np.random.default_rng(0)
        gold = np.minimum(random.integers(0, 24, 700), 19)
        vectors = normalize(
            random.normal(size=(20, 110))[gold] + 4 * random.normal(2, 1, (700, 110))
        )

        class Embeddings(BaseHTTPRequestHandler):
            def do_POST(self):
                texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
                rows = [vectors[int(text)].tolist() for text in texts]
                data = [{"index": at, "embedding": row} for at, row in enumerate(rows)]
                self.send_response(200)
                self.end_headers()
                self.wfile.write(json.dumps({"data": data}).encode())

            def log_message(self, *arguments):
                pass

        server = self.enterContext(ThreadingHTTPServer(("127.0.0.1", 0), Embeddings))
        Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.shutdown)
        spec = f"linear:openai:m,url=http://127.0.0.1:{server.server_port}/v1"
        for labels, c, weights in [(gold, 1, None), (gold, 50, "balanced"), (gold > 17, 1, None)]:
            names = np.array([f"l{int(label)}" for label in labels])
            table = {"id": range(700), "text": range(700), "label": names}
            table["split"] = ["train"] * 600 + ["test"] * 100
            pd.DataFrame(table).to_csv(self.folder / "cases.csv", index=False)
            chosen = f"{spec},c={c},class_weights={weights or 'none'}"
            shown = self.assay("eval", "cases.csv", "-c", chosen, "--keep-leaks", "--json")
            stored = self.folder / json.loads(shown)["runs"][0]["path"] / "predictions.jsonl"
            rows = sorted(map(json.loads, stored.read_text().splitlines()), key=lambda r: r["id"])
            model = LogisticRegression(C=c, class_weight=weights, tol=1e-10, max_iter=10_000)
            expected = model.fit(vectors[:600], names[:600]).predict_proba(vectors[600:])
            found = [[row["probabilities"][label] for label in model.classes_] for row in rows]
            np.testing.assert_allclose(found, expected, atol=2e-4)


class Examples(ScoringTest):
    def test_a_model_plugs_in_and_its_run_loads_into_pandas(self):
        words = {"01": ["charged", "refund", "invoice"], "02": ["crash", "broken", "error"]}
        rows = [(f"{word} {at}", label) for label in words for word in words[label] for at in "xy"]
        pd.DataFrame(rows, columns=["text", "label"]).to_csv(self.folder / "train.csv")
        self.write("test.csv", "text,label\nmy refund,01\na crash,02\nan error,02\nan invoice,02\n")
        command = f"exec:'{sys.executable}' '{EXAMPLES}/sklearn_model.py' train.csv"
        (run,) = json.loads(self.assay("eval", "test.csv", "-c", command, "--json"))["runs"]
        self.assertEqual(self.cells(run), {("01", "01"): 1, ("02", "02"): 2, ("02", "01"): 1})
        self.assertIsNotNone(run["calibration"]["log_loss"])
        shown = subprocess.check_output(
            [sys.executable, EXAMPLES / "load_run.py", run["path"]], cwd=self.folder, text=True
        )
        self.assertIn("accuracy 0.7500 on 4 rows", shown)
        self.assertRegex(shown, r"02 +01 +1")


if __name__ == "__main__":
    unittest.main()
